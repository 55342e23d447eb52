package scaling

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"kernelscope/core/linalg"
)

// NeighbourDistances returns, for each of the ascending sizes from 2 up, the mean distance from one of the first
// points to the closest other one among them. It reads the lower triangle of the squared distances.
func NeighbourDistances(squares linalg.Matrix, sizes []int) []float64 {
	var nearest, means []float64
	for _, size := range sizes {
		for i := len(nearest); i < size; i++ {
			own := math.Inf(1)
			for j, square := range squares.Row(i)[:i] {
				if square < own {
					own = square
				}
				if square < nearest[j] {
					nearest[j] = square
				}
			}
			nearest = append(nearest, own)
		}
		sum := 0.0
		for _, square := range nearest {
			sum += math.Sqrt(square)
		}
		means = append(means, sum/float64(size))
	}
	return means
}

// EffectiveDimension returns the d for which the neighbour distances fall as n^(-1/d), or NaN if they do not fall.
func EffectiveDimension(sizes []int, distances []float64) float64 {
	x, y := make([]float64, len(sizes)), make([]float64, len(sizes))
	for i, size := range sizes {
		x[i], y[i] = math.Log(float64(size)), math.Log(distances[i])
	}
	if _, slope := stat.LinearRegression(x, y, nil, false); slope < 0 && !math.IsInf(slope, 0) {
		return -1 / slope
	}
	return math.NaN()
}

// EffectiveSmoothness returns the smoothness of a Gaussian field that would be learned with this exponent.
func EffectiveSmoothness(beta, dimension float64) float64 { return beta * dimension / 2 }
