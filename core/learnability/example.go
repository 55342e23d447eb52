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

// Measured returns where the learnability reaches a level, or NaN, and the largest size with a measurement, or 0.
func (e Example) Measured(level float64) (crossing float64, upTo int) {
	return Crossing(e.Sizes, e.Cross, level), lastKnown(e.Sizes, e.Cross)
}
