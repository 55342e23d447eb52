package scaling

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// neighbours follows, as points are added, the mean distance from one of them to the closest other.
type neighbours struct {
	sizes   []int     // ascending, from 2 up, at which the mean is recorded
	nearest []float64 // squared, for each point so far
	means   []float64
}

// add takes the squared distances from a new point to those before it.
func (n *neighbours) add(squares []float64) {
	own := math.Inf(1)
	for j, square := range squares {
		if square < own {
			own = square
		}
		if square < n.nearest[j] {
			n.nearest[j] = square
		}
	}
	n.nearest = append(n.nearest, own)
	if slices.Contains(n.sizes, len(n.nearest)) {
		n.means = append(n.means, stat.Mean(list.Map(n.nearest, math.Sqrt), nil))
	}
}

// NeighbourDistances returns, for each of the ascending sizes from 2 up, the mean distance from one of the first
// points to the closest other one among them. It reads the lower triangle of the squared distances.
func NeighbourDistances(squares linalg.Matrix, sizes []int) []float64 {
	n := neighbours{sizes: sizes}
	for i := range list.Last(sizes) {
		n.add(squares.Row(i)[:i])
	}
	return n.means
}

// streamNeighbours is NeighbourDistances for points whose distances do not fit in memory.
func streamNeighbours(ctx context.Context, points linalg.Matrix, sizes []int) ([]float64, error) {
	const band = 128
	n, distances, buffer := neighbours{sizes: sizes}, kernel.NewDistances(points), linalg.New(band, points.Rows)
	for from := 0; from < points.Rows; from += band {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		to := min(from+band, points.Rows)
		distances.Squared(buffer.View(0, 0, to-from, to), points.RowRange(from, to), 0)
		for i := from; i < to; i++ {
			n.add(buffer.Row(i - from)[:i])
		}
	}
	return n.means, nil
}

// EffectiveDimension returns the d for which the neighbour distances fall as n^(-1/d), with its standard error, or NaN
// if they do not clearly fall.
func (c Curve) EffectiveDimension() (dimension, standardError float64) {
	if !(c.Closing.Beta > 2*c.Closing.Error()) {
		return math.NaN(), 0
	}
	dimension = 1 / c.Closing.Beta
	return dimension, c.Closing.Error() * dimension * dimension
}

// EffectiveSmoothness returns the smoothness of a Gaussian field that would be learned with this exponent.
func EffectiveSmoothness(beta, dimension float64) float64 { return beta * dimension / 2 }
