package learnability

import (
	"math"
	"slices"
	"sync"

	"kernelscope/core/bound"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// Averages over fewer rows than this for each column of the sharp bound say too little to extrapolate from.
const rowsPerColumn = 5

// bounds computes all of each feature's curve that needs no solve.
func (r *repeat) bounds(fn functions, sharp sharpBound) {
	narrower := sync.OnceValue(func() sharpBound {
		if columns := max(1, r.Samples/rowsPerColumn); columns < sharp.mercer.U.Cols {
			return r.newSharpBound(fn, columns, []int{r.Samples})
		}
		return sharp
	})
	for i, f := range r.outcome.Features {
		if f.IsBounded() {
			r.boundFeature(i, fn, sharp, narrower)
		}
	}
}

// boundFeature fills in the bounds of the feature of an index. It extrapolates from the narrower sharp bound.
func (r *repeat) boundFeature(index int, fn functions, sharp sharpBound, narrower func() sharpBound) {
	f, own := r.outcome.Features[index], fn.of[index]
	c := f.Curves[r.index]
	sums := bound.Running(fn.values.Row(own.shape), fn.values.Row(own.target))
	paperAt := func(size int) float64 { return f.Paper(sums[size]) }
	sharpAt := func(size int) float64 { return sharp.at(index, f.Feature, sums[size], size) }
	c.Paper, c.Sharp = list.Map(r.Sizes, paperAt), list.Map(r.Sizes, sharpAt)
	c.PaperSamples, c.SharpSamples = r.firstReach(paperAt), r.firstReach(sharpAt)

	whole := sums[r.Samples]
	c.Extrapolated = c.SharpSamples
	saturatesAtLevel := r.Level == 1 && whole.PhiY == whole.YY
	if math.IsNaN(c.SharpSamples) && f.Eigenvalue > 0 && !saturatesAtLevel {
		c.Extrapolated = float64(r.Samples) * bound.CopiesToReach(r.Level, func(copies float64) float64 {
			copied := f.Feature
			copied.Ridge /= copies
			return narrower().withRidge(copied.Ridge).at(index, copied, whole, r.Samples)
		})
	}

	if f.Degree == Combined {
		for at, size := range r.Sizes {
			squares := list.Map(own.terms, func(row int) float64 { return linalg.Dot(fn.values.Row(row)[:size], fn.values.Row(row)) })
			c.SpreadEstimate[at], c.Spread[at] = bound.Spread(f.Ridge, f.components(), squares, sums[size].YY)
		}
	}
}

// firstReach returns the first prefix of the draw on which a bound reaches the level, or NaN.
func (r *repeat) firstReach(curve func(size int) float64) float64 {
	low := 0
	for _, high := range append(slices.Clone(r.Sizes), r.Samples) {
		if curve(high) >= r.Level {
			return float64(bound.FirstReach(curve, r.Level, low, high))
		}
		low = high
	}
	return math.NaN()
}
