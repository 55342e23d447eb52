package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// logChances returns the log of the softmax of a column's scores times a sharpness.
func (c Classes) logChances(outputs linalg.Matrix, column int, sharpness float64) []float64 {
	logs := c.scores(outputs, column)
	floats.Scale(sharpness, logs)
	floats.AddConst(-floats.LogSumExp(logs), logs)
	return logs
}

// Probabilities returns, for each column of outputs, the probability of the class that it decides for.
func (c Classes) Probabilities(outputs linalg.Matrix, sharpness float64) []float64 {
	if c == nil {
		return nil
	}
	return list.Map(list.Count(outputs.Cols), func(i int) float64 { return math.Exp(floats.Max(c.logChances(outputs, i, sharpness))) })
}

// calibrate returns the sharpness that makes the true classes of unseen rows most likely, or NaN if there are none.
// As in Platt's method one row is taken to be wrong, so that a few right ones never give certainty.
func (c Classes) calibrate(outputs linalg.Matrix, truth []float64) float64 {
	const least, most, halvings, mostRows = 1e-3, 1e3, 30, 2000
	rows := min(len(truth), mostRows)
	if rows == 0 {
		return math.NaN()
	}
	doubt := 1 / float64(rows+2)
	slope := func(sharpness float64) (sum float64) { // of the log likelihood, which is concave
		for i := range rows {
			scores, chances := c.scores(outputs, i), list.Map(c.logChances(outputs, i, sharpness), math.Exp)
			sum += (1-doubt)*scores[slices.Index(c, truth[i])] + doubt*floats.Sum(scores)/float64(len(c)) - floats.Dot(chances, scores)
		}
		return sum
	}
	low, high := least, most
	for range halvings {
		if middle := math.Sqrt(low * high); slope(middle) > 0 {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}
