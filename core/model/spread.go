package model

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// A Spread sizes an interval by the errors that unseen rows nearby had. The zero value leaves it as it is.
type Spread struct {
	Factor float64 // on the deviation; 0 stands for 1

	// These are empty if the noise is the same everywhere.
	Nearest    int
	MeanWeight float64
	Places     linalg.Matrix // of those rows
	Errors     linalg.Vector // their sizes, in the model's own deviations
}

// Interval95 is the half width of a 95% interval, in standard deviations.
const Interval95 = 1.959964

// places returns where rows lie for their noise: at their prediction and, unless that is long, their point.
func places(x linalg.Matrix, means []float64, meanWeight float64) linalg.Matrix {
	const mostCoordinates = 60
	if x.Cols > mostCoordinates {
		x = x.ColRange(0, 0)
	}
	joined := linalg.New(x.Rows, x.Cols+1)
	for i, mean := range means {
		joined.Row(i)[0] = meanWeight * mean
		copy(joined.Row(i)[1:], x.Row(i))
	}
	return joined
}

// localErrors returns, for each count of nearest rows and each place, their mean error. A few rows' worth of the
// overall mean steadies it. With skipsOwn the places are the spread's own, and each is left out of its mean.
func (s Spread) localErrors(ctx context.Context, at linalg.Matrix, counts []int, skipsOwn bool) (linalg.Matrix, error) {
	const priorRows = 3
	local, overall := linalg.New(len(counts), at.Rows), stat.Mean(s.Errors, nil)
	return local, eachNearest(ctx, at, s.Places, list.Last(counts)+1, func(query int, rows []int) {
		if own := slices.Index(rows, query); skipsOwn && own >= 0 {
			rows = slices.Delete(rows, own, own+1)
		}
		for c, count := range counts {
			local.Set(c, query, (floats.Sum(list.Pick(s.Errors, rows[:count]))+priorRows*overall)/float64(count+priorRows))
		}
	})
}

// fitSpread takes the predictions for unseen rows at the points x.
func fitSpread(ctx context.Context, x linalg.Matrix, p Prediction, truth []float64) (Spread, error) {
	const (
		leastNarrowed = 200 // with fewer rows an interval is only ever widened
		clearGain     = 4   // in the log likelihood, for a noise that varies
	)
	means, errs := p.Means.Row(0), make([]float64, len(truth))
	for i, actual := range truth {
		errs[i] = math.Abs(actual-means[i]) / math.Sqrt(p.Variances[i]+p.Noises[i])
	}
	overall := stat.Mean(errs, nil)
	if !(overall > 0) || math.IsInf(overall, 0) {
		return Spread{}, nil
	}
	even := Spread{Factor: conformalFactor(errs)}
	if len(errs) < leastNarrowed {
		even.Factor = max(1, even.Factor)
	}
	counts := list.Filter([]int{20, 50, 120}, func(count int) bool { return 3*count <= len(errs) })
	deviation := stat.StdDev(means, nil)
	if counts == nil || !(deviation > 0) {
		return even, nil
	}
	varying := Spread{MeanWeight: medianDistance(x.RowRange(0, min(x.Rows, kernel.SpreadRows))) / deviation, Errors: errs}
	// Replicates share one place. The prediction of each, from the others, would tell how large its own error is.
	merged, place := Merge(x, p.Means)
	varying.Places = places(x, list.Pick(merged.Y.Row(0), place), varying.MeanWeight)
	local, err := varying.localErrors(ctx, varying.Places, counts, true)
	if err != nil {
		return even, err
	}
	winner, least := even, misfit(errs, slices.Repeat([]float64{overall}, len(errs)))-clearGain
	for c, count := range counts {
		if own := misfit(errs, local.Row(c)); own < least {
			winner, least = varying, own
			winner.Nearest, winner.Factor = count, conformalFactor(floats.DivTo(make([]float64, len(errs)), errs, local.Row(c)))
		}
	}
	return winner, nil
}

// misfit is minus the log likelihood of errors under Laplace laws with these means. One wild error sways it little.
func misfit(errs, means []float64) (sum float64) {
	for i, mean := range means {
		sum += math.Log(mean) + errs[i]/mean
	}
	return sum
}

// conformalFactor makes the interval hold 95% of the gaps between the errors, into one of which the next will fall.
func conformalFactor(errs []float64) float64 {
	const share = 0.95
	rank := min(len(errs), int(math.Ceil(share*float64(len(errs)+1))))
	return slices.Sorted(slices.Values(errs))[rank-1] / Interval95
}

// apply changes the noises of a prediction at the points x.
func (s Spread) apply(ctx context.Context, x linalg.Matrix, p Prediction) (Prediction, error) {
	if s.Factor == 0 || p.Variances == nil {
		return p, nil
	}
	factors := slices.Repeat([]float64{s.Factor}, x.Rows)
	if s.Nearest > 0 {
		local, err := s.localErrors(ctx, places(x, p.Means.Row(0), s.MeanWeight), []int{s.Nearest}, false)
		if err != nil {
			return p, err
		}
		floats.Mul(factors, local.Row(0))
	}
	p.Noises = slices.Clone(p.Noises)
	for i, factor := range factors {
		p.Noises[i] = factor*factor*(p.Variances[i]+p.Noises[i]) - p.Variances[i]
	}
	return p, nil
}
