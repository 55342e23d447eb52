package scaling

import (
	"context"
	"math"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/solve"
)

// A Classifier is a support vector machine with a radial kernel, which works from squared distances. With a bias it
// uses K - 1, which has the same solution and keeps its digits when the kernel is wide.
type Classifier struct {
	Kernel kernel.Kernel
	solve.SVM
}

func (c Classifier) toKernel(squares []float64) {
	if !c.Bias {
		c.Kernel.OfSquaredDistances(squares)
		return
	}
	c.Kernel.GapOfSquaredDistances(squares)
	linalg.Scale(-1, squares)
}

// TrainPrefixes trains on each of the ascending sizes, starting from the solution before. squares fills one row of
// the squared distances among the training points. After a failure the sizes before it come back with the error.
func (c Classifier) TrainPrefixes(ctx context.Context, squares func(i int, row []float64), y []float64, sizes []int) ([]solve.Margin, error) {
	n := sizes[len(sizes)-1]
	rows := solve.CacheRows(n, 1<<28, func(i int, row []float64) {
		squares(i, row)
		c.toKernel(row)
	})
	diagonal := make([]float64, n)
	c.toKernel(diagonal)
	var margins []solve.Margin
	var start []float64
	for _, size := range sizes {
		margin, err := c.Train(ctx, rows, diagonal, y[:size], start)
		if err != nil {
			return margins, err
		}
		margins, start = append(margins, margin), margin.C
	}
	return margins, nil
}

// Decide returns the decision function at a point, from its squared distances to training points with coefficients
// weights, and spoils those distances. Where every term would underflow it returns a positive multiple instead.
func (c Classifier) Decide(squares, weights []float64, bias float64) float64 {
	if c.Bias {
		c.toKernel(squares)
		return linalg.Dot(weights, squares) + bias
	}
	nearest := math.Inf(1)
	for j, square := range squares {
		if square < nearest && weights[j] != 0 {
			nearest = square
		}
	}
	top := c.Kernel.LogOfDistance(math.Sqrt(nearest))
	if top > -10 {
		c.toKernel(squares)
		return linalg.Dot(weights, squares)
	}
	// Terms e^-40 below the nearest one cannot change its sign.
	sum, reach := 0.0, math.Sqrt(nearest)+c.Kernel.Length*40/math.Sqrt(min(1, 2*c.Kernel.Smoothness()))
	for j, square := range squares {
		if square < reach*reach && weights[j] != 0 {
			sum += weights[j] * math.Exp(c.Kernel.LogOfDistance(math.Sqrt(square))-top)
		}
	}
	return sum * math.Exp(max(top, -600))
}
