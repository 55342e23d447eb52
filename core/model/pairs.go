package model

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/solve"
	"kernelscope/core/svm"
	"kernelscope/core/work"
)

// Several classes are separated one against one: the pairs are small, and independent. A point's weight in the machine
// against class c is in row c of the weights, and the biases are a square, with that of (a, b) for a against b.

func (l Machine) classifier(m *Model) svm.Classifier {
	return svm.Classifier{Kernel: m.Kernel, Machine: svm.Machine{Cost: l.Cost, Bias: true}}
}

func (Machine) takesAllWorkers(_ work.Pool, s Sample) bool { return s.Y.Rows > 1 }

func (l Machine) predict(ctx context.Context, m *Model, x linalg.Matrix, _ bool) (p Prediction, err error) {
	if m.Y.Rows == 1 { // a weighted sum of the kernel, as in regression
		return Exact{}.predict(ctx, m, x, false)
	}
	p.Means, err = l.duel(ctx, m, x)
	return p, err
}

func (Machine) predictOn(ctx context.Context, pool work.Pool, m *Model, x linalg.Matrix, progress func(float64)) (Prediction, error) {
	return Exact{}.predictOn(ctx, pool, m, x, progress)
}

type marginJob struct {
	Classifier svm.Classifier
	X          linalg.Matrix
	Y          linalg.Vector
	Budget     int
}

var marginTask = work.Define("margin", func(ctx context.Context, memory *work.Memory, j marginJob) (svm.Margin, error) {
	memory.Release()
	if j.X.Rows == 0 { // two rare classes are absent from this split
		return svm.Margin{}, nil
	}
	margins, err := j.Classifier.TrainPrefixes(ctx, operator.Local(j.Classifier.Working(), j.X, j.Budget), j.Y, []int{j.X.Rows})
	if err != nil {
		return svm.Margin{}, err
	}
	return margins[0], nil
})

// members lists the points of each class.
func (m *Model) members() [][]int {
	members := make([][]int, m.Y.Rows)
	for i := range m.Y.Cols {
		class := floats.MaxIdx(m.Y.Column(i))
		members[class] = append(members[class], i)
	}
	return members
}

func (l Machine) fit(ctx context.Context, pool work.Pool, m *Model, _ solve.Method, progress func(float64)) error {
	classes := m.Y.Rows
	m.Weights = linalg.New(classes, m.X.Rows)
	if classes == 1 {
		margin, err := marginTask.On(ctx, pool, 0, marginJob{l.classifier(m), m.X, m.Y.Row(0), pool.Budget()})
		copy(m.Weights.Row(0), margin.C)
		m.Intercepts, m.Objective = []float64{margin.Bias}, margin.Objective
		return err
	}
	var pairs [][2]int
	for a := range classes {
		for b := range a {
			pairs = append(pairs, [2]int{a, b})
		}
	}
	members, objectives, done := m.members(), make([]float64, len(pairs)), 0.0
	rowsOf := func(a, b int) []int { return slices.Sorted(slices.Values(slices.Concat(members[a], members[b]))) }
	m.Intercepts = make([]float64, classes*classes)
	err := marginTask.Each(ctx, pool, len(pairs), func(i int) marginJob {
		rows := rowsOf(pairs[i][0], pairs[i][1])
		return marginJob{l.classifier(m), m.X.Pick(rows), list.Pick(m.Y.Row(pairs[i][0]), rows), work.Share(pool)}
	}, func(i int, margin svm.Margin) {
		a, b := pairs[i][0], pairs[i][1]
		for at, row := range rowsOf(a, b) {
			opponent := a
			if m.Y.At(a, row) > 0 {
				opponent = b
			}
			m.Weights.Set(opponent, row, math.Abs(margin.C[at]))
		}
		m.Intercepts[a*classes+b], m.Intercepts[b*classes+a], objectives[i] = margin.Bias, -margin.Bias, margin.Objective
		if done++; progress != nil {
			progress(done / float64(len(pairs)))
		}
	})
	m.Objective = floats.Sum(objectives)
	return err
}

// duel returns, for each class and query, its worst decision against another class. A class that beats all others
// is the only one above 0.
func (l Machine) duel(ctx context.Context, m *Model, x linalg.Matrix) (linalg.Matrix, error) {
	classes := m.Y.Rows
	members, scores := m.members(), linalg.New(classes, x.Rows)
	height := max(256, (1<<22)/(classes*classes))
	for from := 0; from < x.Rows; from += height {
		queries, pulls := x.RowRange(from, min(from+height, x.Rows)), make([]linalg.Matrix, classes)
		var failure error
		for class, rows := range members { // pulls[a] row b is what the points of a add in the machine against b
			var err error
			pulls[class], err = operator.Predict(ctx, l.classifier(m).Working(), m.X.Pick(rows), m.Weights.PickCols(rows), queries)
			failure = errors.Join(failure, err)
		}
		if failure != nil {
			return scores, failure
		}
		for a := range classes {
			worst := scores.Row(a)[from:][:queries.Rows]
			floats.AddConst(math.Inf(1), worst)
			for b := range classes {
				for i := 0; i < len(worst) && a != b; i++ {
					worst[i] = min(worst[i], pulls[a].At(b, i)-pulls[b].At(a, i)+m.Intercepts[a*classes+b])
				}
			}
		}
	}
	return scores, nil
}

// SupportVectors counts the points that have a weight in some output.
func (m *Model) SupportVectors() (count int) {
	for i := range m.Weights.Cols {
		if linalg.Norm(m.Weights.Column(i)) > 0 {
			count++
		}
	}
	return count
}
