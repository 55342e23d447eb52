package learnability

import (
	"math"
	"slices"

	"kernelscope/core/bound"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// With fewer rows than this for each column of the low-rank bound, their averages say too little to extrapolate from.
const rowsPerColumn = 5

// bounds computes all of a feature's curve that needs no solve. The low-rank bound holds the degrees up to topDegree.
func (r *repeat) bounds(f *Feature, fn functions, own rows, lowRank *bound.LowRank, topDegree int) *Curve {
	c := newCurve(len(r.Sizes))
	if !f.IsBounded() {
		return c
	}
	sums := bound.Running(fn.values.Row(own.shape), fn.values.Row(own.target))
	var extra []bound.Term
	for i, t := range f.terms {
		if t.Degree > topDegree {
			extra = append(extra, bound.Term{Vector: own.terms[i], Eigenvalue: t.Gain})
		}
	}
	paper := func(size int) float64 { return f.Paper(sums[size]) }
	sharp := func(size int) float64 {
		return min(f.Sharp(sums[size]), lowRank.Bound(f.Feature, own.shape, own.target, extra, size))
	}
	c.Paper, c.Sharp = list.Map(r.Sizes, paper), list.Map(r.Sizes, sharp)
	c.PaperSamples, c.SharpSamples = r.firstReach(paper), r.firstReach(sharp)

	whole := sums[r.Samples]
	c.Saturation = float64(r.Samples) / f.Paper(whole)
	c.Extrapolated = c.SharpSamples
	saturatesAtLevel := r.Level == 1 && whole.PhiY == whole.YY
	if math.IsNaN(c.SharpSamples) && f.Eigenvalue > 0 && !saturatesAtLevel {
		c.Extrapolated = float64(r.Samples) * bound.CopiesToReach(r.Level, func(copies float64) float64 {
			copied := f.Feature
			copied.Ridge /= copies
			if r.Samples < rowsPerColumn*lowRank.Columns() {
				return copied.Sharp(whole)
			}
			return min(copied.Sharp(whole), lowRank.WithRidge(copied.Ridge).Bound(copied, own.shape, own.target, extra, r.Samples))
		})
	}

	if f.Degree == Combined {
		for at, size := range r.Sizes {
			squares := list.Map(own.terms, func(row int) float64 { return linalg.Dot(fn.values.Row(row)[:size], fn.values.Row(row)) })
			c.SpreadEstimate[at], c.Spread[at] = bound.Spread(f.Ridge, f.components(), squares, sums[size].YY)
		}
	}
	return c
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
