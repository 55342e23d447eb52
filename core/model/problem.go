package model

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
	"kernelscope/core/random"
	"kernelscope/core/work"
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

// Score returns the mean squared error, or the accuracy.
func (c Classes) Score(outputs linalg.Matrix, truth []float64) float64 {
	sum := 0.0
	for i, decided := range c.Decide(outputs) {
		if c == nil {
			sum += (decided - truth[i]) * (decided - truth[i])
		} else if decided == truth[i] {
			sum++
		}
	}
	return sum / float64(len(truth))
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

// A Split is some rows prepared for fitting, and others by the same preparation for predicting.
type Split struct {
	Transform       *dataset.Transform
	X, Y            linalg.Matrix
	Queries         linalg.Matrix
	Rows, QueryRows []int // of their tables
	Copies          int   // after HoldOut, the rows on either side that equal an earlier one
}

// ErrTooLarge reports data whose squares would overflow.
var ErrTooLarge = errors.New("the data holds numbers too large to square; rescale them")

// One row in heldOutShare is held out, but no more than mostHeldOut.
const heldOutShare, mostHeldOut = 5, 5000

// HoldOut sets some rows aside as the queries, with every copy of each, and prepares all by the rest alone.
func (p Problem) HoldOut(ctx context.Context, pool work.Pool) (Split, error) {
	first, err := p.Selection.Groups(p.Rows)
	if err != nil {
		return Split{}, err
	}
	sizes := make([]int, len(p.Rows))
	for _, group := range first {
		sizes[group]++
	}
	// The groups are drawn afresh: by first appearance, those with many copies would always be trained on.
	isHeld, room := make([]bool, len(p.Rows)), min(len(p.Rows)/heldOutShare, mostHeldOut)
	for _, group := range slices.Backward(p.Order.Of(list.Count(len(p.Rows)), "held-out", 0)) {
		if sizes[group] > 0 && sizes[group] <= room {
			isHeld[group] = true
			room -= sizes[group]
		}
	}
	var train, held []int
	for i, row := range p.Rows {
		if isHeld[first[i]] {
			held = append(held, row)
		} else {
			train = append(train, row)
		}
	}
	slices.Sort(held)
	s, err := p.prepare(ctx, pool, train, p.Selection, held)
	s.Copies = len(p.Rows) - len(list.Filter(sizes, func(size int) bool { return size > 0 }))
	return s, err
}

// Whole prepares all rows, with the further ones as the queries.
func (p Problem) Whole(ctx context.Context, pool work.Pool) (Split, error) {
	if p.Query == nil {
		return p.prepare(ctx, pool, p.Rows, p.Selection, nil)
	}
	return p.prepare(ctx, pool, p.Rows, p.Query, p.Query.Rows)
}

func (p Problem) prepare(ctx context.Context, pool work.Pool, rows []int, other *dataset.Selection, otherRows []int) (s Split, err error) {
	const moderate = 1e200 // a sum of squares that leaves room for products
	s.Transform, s.X, err = p.Preparation.Coordinates(ctx, pool, p.Selection, rows)
	if err != nil {
		return s, err
	}
	s.Y, s.Rows, s.QueryRows = p.Classes.Encode(p.Truth(rows)), rows, otherRows
	if !(linalg.Dot(s.Y.Data, s.Y.Data)+linalg.Dot(s.X.Data, s.X.Data) < moderate) {
		return s, ErrTooLarge
	}
	s.Queries, err = s.Transform.Coordinates(ctx, other, otherRows)
	return s, err
}

// Truth returns the target in some rows.
func (p Problem) Truth(rows []int) []float64 { return list.Map(rows, p.Selection.Target.At) }
