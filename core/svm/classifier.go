package svm

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
)

// A Classifier is a machine with its kernel.
type Classifier struct {
	Kernel kernel.Kernel
	Machine
}

// Working returns the kernel that the machine is trained on. With a bias, a radial one gives way to k - 1, which has
// the same solution and keeps its digits when the kernel is wide.
func (c Classifier) Working() kernel.Kernel {
	radial, isRadial := c.Kernel.(kernel.Radial)
	if !isRadial || !c.Bias {
		return c.Kernel
	}
	return kernel.Metric(func(squares []float64) {
		radial.GapFromSquares(squares)
		linalg.Scale(-1, squares)
	})
}

// TrainPrefixes trains on each of the ascending sizes, starting from the solution before. After a failure the sizes
// before it come back with the error.
func (m Machine) TrainPrefixes(ctx context.Context, k Matrix, y []float64, sizes []int) ([]Margin, error) {
	rows, diagonal := Rows(k), k.Diagonal()
	var margins []Margin
	var start []float64
	for _, size := range sizes {
		margin, err := m.Train(ctx, rows, diagonal, y[:size], start)
		if errors.Is(err, ErrOneClass) { // a machine that has seen one class answers with it
			margin, err = Margin{C: make([]float64, size), Bias: y[0]}, nil
		}
		if err != nil {
			return margins, err
		}
		margins, start = append(margins, margin), margin.C
	}
	return margins, nil
}

// Decide returns each margin's decision function at the queries, one margin to a row. Where every term would
// underflow it gives a positive multiple instead.
func (c Classifier) Decide(ctx context.Context, train linalg.Matrix, margins []Margin, queries linalg.Matrix) (linalg.Matrix, error) {
	if radial, isRadial := c.Kernel.(kernel.Radial); isRadial && !c.Bias {
		return decideByNearest(ctx, radial, train, margins, queries)
	}
	weights := linalg.New(len(margins), train.Rows)
	for i, margin := range margins {
		copy(weights.Row(i), margin.C)
	}
	decisions, err := operator.Predict(ctx, c.Working(), train, weights, queries)
	for i, margin := range margins {
		floats.AddConst(margin.Bias, decisions.Row(i))
	}
	return decisions, err
}

func decideByNearest(ctx context.Context, k kernel.Radial, train linalg.Matrix, margins []Margin, queries linalg.Matrix) (linalg.Matrix, error) {
	squaredDistance := kernel.Metric(func([]float64) {})
	decisions := linalg.New(len(margins), queries.Rows)
	for i, margin := range margins {
		support, weights := margin.Support()
		if support == nil {
			floats.AddConst(margin.Bias, decisions.Row(i))
			continue
		}
		err := operator.Cross(ctx, squaredDistance, queries, train.Pick(support), func(first int, squares linalg.Matrix) error {
			for j := range squares.Rows {
				decisions.Set(i, first+j, scaledSum(k, squares.Row(j), weights))
			}
			return nil
		})
		if err != nil {
			return decisions, err
		}
	}
	return decisions, nil
}

// scaledSum returns the weighted sum of the kernel at these squared distances, which it spoils, or a positive
// multiple of that.
func scaledSum(k kernel.Radial, squares, weights []float64) float64 {
	const (
		plainLog   = -10  // above this logarithm of the nearest term, the sum is taken as it is
		leastLog   = -600 // of the result, which must not underflow
		negligible = 40   // terms e^-40 below the nearest one cannot change the sign
	)
	nearest := math.Sqrt(floats.Min(squares))
	top := k.LogAt(nearest)
	if top > plainLog {
		k.FromSquares(squares)
		return linalg.Dot(weights, squares)
	}
	reach := nearest + k.Scale()*negligible/math.Sqrt(min(1, 2*k.Smoothness()))
	sum := 0.0
	for j, square := range squares {
		if square < reach*reach {
			sum += weights[j] * math.Exp(k.LogAt(math.Sqrt(square))-top)
		}
	}
	return sum * math.Exp(max(top, leastLog))
}
