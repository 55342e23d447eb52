package model

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
	"kernelscope/core/random"
)

// Classes are the values of a target that is classified, or nil for one that is regressed.
type Classes []float64

// Encode returns the values as one output, or their classes as +-1: one output for two classes, and otherwise one for each.
func (c Classes) Encode(values []float64) linalg.Matrix {
	if c == nil {
		return linalg.FromRows(values)
	}
	if len(c) == 2 {
		c = c[1:]
	}
	outputs := linalg.New(len(c), len(values))
	for output, class := range c {
		for i, value := range values {
			outputs.Set(output, i, -1)
			if value == class {
				outputs.Set(output, i, 1)
			}
		}
	}
	return outputs
}

// Decide turns outputs into a value or a class for each column.
func (c Classes) Decide(outputs linalg.Matrix) []float64 {
	return list.Map(list.Count(outputs.Cols), func(i int) float64 {
		if c == nil {
			return outputs.At(0, i)
		}
		return c[floats.MaxIdx(c.scores(outputs, i))]
	})
}

// scores returns one for each class, from a column of outputs.
func (c Classes) scores(outputs linalg.Matrix, column int) []float64 {
	if len(c) == 2 {
		return []float64{0, outputs.At(0, column)}
	}
	return outputs.Column(column)
}

// losses returns each row's squared error, or 1 where its class is wrong.
func (c Classes) losses(outputs linalg.Matrix, truth []float64) []float64 {
	losses := c.Decide(outputs)
	for i, decided := range losses {
		losses[i] = (decided - truth[i]) * (decided - truth[i])
		if c != nil && decided != truth[i] {
			losses[i] = 1
		}
	}
	return losses
}

// Score returns the mean squared error, or the accuracy.
func (c Classes) Score(outputs linalg.Matrix, truth []float64) float64 {
	sum, n := floats.Sum(c.losses(outputs, truth)), float64(len(truth))
	if c != nil {
		return (n - sum) / n
	}
	return sum / n
}

// beats reports whether some outputs lose less than others by more than two standard errors. The rows of one group
// count as one observation.
func (c Classes) beats(outputs, others linalg.Matrix, truth []float64, groups []int) bool {
	if len(groups) == 0 {
		return false
	}
	gains, own := make([]float64, slices.Max(groups)+1), c.losses(outputs, truth)
	for i, loss := range c.losses(others, truth) {
		gains[groups[i]] += loss - own[i]
	}
	mean, deviation := stat.MeanStdDev(gains, nil)
	return mean > 2*stat.StdErr(deviation, float64(len(gains)))
}

// A Problem is the rows of a table whose target is to be predicted.
type Problem struct {
	Selection   *dataset.Selection
	Rows        []int // in random order
	Classes     Classes
	Preparation dataset.Preparation
	Query       *dataset.Selection // further rows to predict for, or nil
	Order       random.Order
	IsNumbered  bool // the one feature is a row's number in a given kernel matrix
	Keep        bool // the fit on all rows is wanted, even with nothing to predict
}

// Truth returns the target in some rows.
func (p Problem) Truth(rows []int) []float64 { return list.Map(rows, p.Selection.Target.At) }
