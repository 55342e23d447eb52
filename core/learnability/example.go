package learnability

import (
	"errors"

	"kernelscope/core/bound"
	"kernelscope/core/internal/list"
	"kernelscope/core/solve"
)

// An Example is the outcome of one of the paper's worked examples: one feature's learnability and bounds, by size.
type Example struct {
	Sizes              []int
	Cross              []float64 // NaN where it is not measured
	Paper, Sharp, Norm []float64 // the first two are NaN unless the feature is an eigenfunction
	Learned            Crossing  // where Cross reaches the level
	Refusal            *solve.Refusal
}

// newExample computes the bounds from the sums at each size.
func newExample(f bound.Feature, eigenfunction bool, sizes []int, sums []bound.Sums) Example {
	e := Example{Sizes: sizes, Cross: list.NaNs(len(sizes)), Paper: list.NaNs(len(sizes)), Sharp: list.NaNs(len(sizes))}
	e.Norm = list.Map(sums, func(s bound.Sums) float64 { return f.Norm(s.YY) })
	if eigenfunction {
		e.Paper, e.Sharp = list.Map(sums, f.Paper), list.Map(sums, f.Sharp)
	}
	return e
}

// ended records a refusal, and passes on any other error.
func (e *Example) ended(err error) error {
	if refusal, refused := errors.AsType[*solve.Refusal](err); refused {
		e.Refusal = refusal
		return nil
	}
	return err
}

// locate sets Learned, by a search that runs the same example at further sizes. Those up to cheap cost next to nothing.
func (e *Example) locate(level float64, cheap int, run func(sizes []int) (Example, error)) error {
	e.Learned = newCrossing(level, readingsOf(e.Sizes, e.Cross, nil))
	return search([]*Crossing{&e.Learned}, cheap, func(sizes []int) ([][]reading, error) {
		further, err := run(sizes)
		if err != nil {
			return nil, err
		}
		return [][]reading{readingsOf(sizes, further.Cross, nil)}, nil
	})
}
