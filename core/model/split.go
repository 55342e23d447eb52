package model

import (
	"context"
	"errors"
	"math"
	"slices"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
	"kernelscope/core/table"
	"kernelscope/core/work"
)

// A Split is some rows prepared for fitting, and others by the same preparation for predicting.
type Split struct {
	Transform       *dataset.Transform
	X, Y            linalg.Matrix
	Queries         linalg.Matrix
	Rows, QueryRows []int // of their tables
	Groups          []int // of each held-out row, counted from 0: its copies, or the rows of its individual
	Repeats               // after HoldOut
}

// Repeats counts the rows that have the features of an earlier one.
type Repeats struct {
	Copies     int  // with its target too
	Replicates int  // as further observations there
	ByChance   bool // the target has few values, and rows with equal features often differ in it, so none is a copy
}

// ErrTooLarge reports data whose squares would overflow.
var ErrTooLarge = errors.New("the data holds numbers too large to square; rescale them")

// One row in heldOutShare is held out, but no more than mostHeldOut.
const heldOutShare, mostHeldOut = 5, 5000

// HoldOut sets some rows aside as the queries, with every copy of each, and prepares all by the rest alone.
func (p Problem) HoldOut(ctx context.Context, pool work.Pool) (Split, error) {
	first, repeats, err := p.findCopies()
	if err != nil {
		return Split{}, err
	}
	if by := p.Selection.SplitBy; by != nil {
		first = p.groupsBy(by)
	}
	s, err := p.holdOutGroups(ctx, pool, first)
	s.Repeats = repeats
	return s, err
}

// findCopies returns, for each row, the place of the first of its copies.
func (p Problem) findCopies() (first []int, r Repeats, err error) {
	const often = 20 // one in so many
	alike, err := p.Selection.Groups(p.Rows)
	if err != nil {
		return nil, r, err
	}
	targets := p.Truth(p.Rows)
	first = dataset.Groups(linalg.FromRows(list.Floats(alike), targets).Transpose())
	differing := 0
	for i, original := range alike {
		switch {
		case first[i] != i:
			r.Copies++
		case original != i:
			r.Replicates++
		}
		if targets[i] != targets[original] {
			differing++
		}
	}
	if often*differing > r.Copies+r.Replicates && len(dataset.Distinct(p.Selection.Target, p.Rows)) <= dataset.MaxClasses {
		return list.Count(len(first)), Repeats{Replicates: r.Copies + r.Replicates, ByChance: true}, nil
	}
	return first, r, nil
}

// groupsBy returns, for each row, the place of the first with its value in a column. A row with none stands alone.
func (p Problem) groupsBy(c *table.Column) []int {
	values := list.Map(p.Rows, c.At)
	first := dataset.Groups(linalg.Shape(values, len(values), 1))
	for i, value := range values {
		if math.IsNaN(value) {
			first[i] = i
		}
	}
	return first
}

// holdOutGroups takes, for each row, the place of the first of its group.
func (p Problem) holdOutGroups(ctx context.Context, pool work.Pool, first []int) (Split, error) {
	sizes := make([]int, len(p.Rows))
	for _, group := range first {
		sizes[group]++
	}
	isHeld, room := make([]bool, len(p.Rows)), min(len(p.Rows)/heldOutShare, mostHeldOut)
	if groups := list.Filter(sizes, func(size int) bool { return size > 0 }); p.Selection.SplitBy != nil && len(groups) > 1 {
		room = max(room, slices.Min(groups)) // a few large groups still give a score
	}
	// The groups are drawn afresh: by first appearance, those with many rows would always be trained on.
	for _, group := range slices.Backward(p.Order.Of(list.Count(len(p.Rows)), "held-out", 0)) {
		if sizes[group] > 0 && sizes[group] <= room {
			isHeld[group] = true
			room -= sizes[group]
		}
	}
	var train, held []int
	numbers, groupOf := map[int]int{}, map[int]int{}
	for i, row := range p.Rows {
		if isHeld[first[i]] {
			if first[i] == i {
				numbers[i] = len(numbers)
			}
			held, groupOf[row] = append(held, row), numbers[first[i]]
		} else {
			train = append(train, row)
		}
	}
	slices.Sort(held)
	s, err := p.prepare(ctx, pool, train, p.Selection, held)
	s.Groups = list.Map(held, func(row int) int { return groupOf[row] })
	return s, err
}

// holdOutIndividuals sets aside all rows of some individuals, if rows repeat those. Otherwise the split is empty.
func (p Problem) holdOutIndividuals(ctx context.Context, pool work.Pool) (Split, error) {
	if s := p.Selection; s.Individuals == nil || s.Individuals == s.SplitBy {
		return Split{}, nil
	}
	return p.holdOutGroups(ctx, pool, p.groupsBy(p.Selection.Individuals))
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

// sample merges the training rows, and returns each one's place among the points.
func (s Split) sample() (Sample, []int) {
	sample, place := Merge(s.X, s.Y)
	sample.ByChance = s.ByChance
	return sample, place
}
