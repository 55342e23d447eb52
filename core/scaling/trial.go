package scaling

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
	"kernelscope/core/solve"
	"kernelscope/core/svm"
	"kernelscope/core/work"
)

// TypicalPoints is how many stand for a distribution, to take the mean of a kernel over.
const TypicalPoints = 500

// A Trial is one repeat: its error at as many of the sizes as could be solved, and why not at the rest.
type Trial struct {
	Errors, Neighbours linalg.Vector
	Failure            *work.Failure // a solve.Refusal or an svm.Error
}

// ended records a failure that leaves the smaller sizes valid, and passes on any other.
func (t Trial) ended(err error) (Trial, error) {
	_, refused := errors.AsType[*solve.Refusal](err)
	_, untrained := errors.AsType[svm.Error](err)
	if refused || untrained {
		t.Failure = work.Pack(err)
		return t, nil
	}
	return t, err
}

// A Watcher is shown the curve of the repeats that are done, whenever there is one more.
type Watcher func(Curve)

// runTrials spreads the repeats over the workers. The curve's own order of repeats does not depend on them.
func runTrials[In any](ctx context.Context, pool work.Pool, task work.Task[In, Trial], repeats int, input func(repeat int) In, summarise func([]Trial) Curve, watch Watcher) (Curve, error) {
	trials := make([]*Trial, repeats)
	var curve Curve
	err := task.Each(ctx, pool, repeats, input, func(repeat int, t Trial) {
		trials[repeat] = &t
		done := list.Filter(trials, func(t *Trial) bool { return t != nil })
		curve = summarise(list.Map(done, func(t *Trial) Trial { return *t }))
		watch(curve)
	})
	return curve, err
}

// A Curve is the trials' mean error, with its power law if it has one.
type Curve struct {
	Sizes   []int
	Repeats int
	Errors  []float64 // NaN where some trial has none, or where it is lost in rounding
	Spreads []float64 // the standard error of each, or NaN if there is one trial
	Lost    bool      // some error is lost in rounding
	Failure error     // why the last sizes have no error

	Law    PowerLaw
	Fitted bool

	Neighbours []float64 // the mean distance to the nearest one, if that was measured
	Closing    PowerLaw  // of those distances, if they fall
}

// Summarise averages the trials. A mean above 0 but not above floor is rounding. Where each trial uses a share of one
// pool of points, their spread misses that of the pool itself, and the uncertainties are widened for it.
func Summarise(sizes []int, trials []Trial, floor, poolShare float64) Curve {
	c := Curve{Sizes: sizes, Repeats: len(trials), Errors: list.NaNs(len(sizes)), Spreads: list.NaNs(len(sizes))}
	widening := math.Sqrt(1 + float64(len(trials))*poolShare) // the variance is (1/repeats + share) of one trial's
	solved := len(sizes)
	for _, t := range trials {
		if len(t.Errors) < solved {
			solved, c.Failure = len(t.Errors), t.Failure.Err()
		}
	}
	curves := list.Map(trials, func(t Trial) []float64 { return t.Errors[:solved] })
	for i, mean := range Mean(curves, -1) {
		c.Errors[i] = mean
		c.Spreads[i] = widening * stat.StdErr(stat.StdDev(list.Map(curves, func(curve []float64) float64 { return curve[i] }), nil), float64(len(curves)))
		if mean != 0 && mean <= floor {
			c.Errors[i], c.Lost = math.NaN(), true
		}
	}
	c.Law, c.Fitted = FitPowerLaw(sizes[:solved], curves, floor)
	if c.Fitted && poolShare > 0 && len(trials) > 1 {
		c.Law.PoolError = c.carriedError() / widening
	}
	if distances := list.Map(trials, func(t Trial) []float64 { return t.Neighbours }); distances[0] != nil {
		c.Neighbours = Mean(distances, -1)
		c.Closing, _ = FitPowerLaw(sizes, distances, 0) // without a fit its exponent is 0
		c.Closing.PoolError = widening * c.Closing.JackknifeError
	}
	return c
}

// carriedError is the error of the exponent if each size's mean erred on its own. It rests on the spread at every
// size, so it does not come out small by chance, as the jackknife of a few repeats does.
func (c Curve) carriedError() float64 {
	x := list.Map(list.Floats(c.Law.Sizes), math.Log)
	mean, variance := stat.PopMeanVariance(x, nil)
	sum := 0.0
	for j, size := range c.Law.Sizes {
		at := slices.Index(c.Sizes, size)
		moved := (x[j] - mean) / (variance * float64(len(x))) * c.Spreads[at] / c.Errors[at]
		sum += moved * moved
	}
	return math.Sqrt(sum)
}

// sampled summarises trials whose errors come from random points.
func sampled(sizes []int, poolShare float64) func([]Trial) Curve {
	return func(trials []Trial) Curve { return Summarise(sizes, trials, ErrorFloor, poolShare) }
}
