package learnability

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"kernelscope/core/internal/list"
	"kernelscope/core/solve"
	"kernelscope/core/work"
)

// Needs are the samples that the bounds ask for a feature, averaged over the repeats.
type Needs struct {
	Paper, Sharp float64 // proved; NaN if the bound stays below the level on every draw
	Extrapolated float64 // only where Sharp is NaN
}

// Needs returns those of one of the experiment's features.
func (e Experiment) Needs(f *Feature) Needs {
	// A draw on which a bound stays below the level needs at least one sample more than it has.
	least := func(of func(*Curve) float64) float64 {
		reached := list.Known(list.Map(f.Curves, of))
		if reached == nil {
			return math.NaN()
		}
		beyond := float64(len(f.Curves)-len(reached)) * float64(e.Samples+1)
		return math.Floor((floats.Sum(reached) + beyond) / float64(len(f.Curves)))
	}
	n := Needs{
		Paper:        least(func(c *Curve) float64 { return c.PaperSamples }),
		Sharp:        least(func(c *Curve) float64 { return c.SharpSamples }),
		Extrapolated: math.NaN(),
	}
	if math.IsNaN(n.Sharp) {
		n.Extrapolated = math.Round(stat.Mean(list.Map(f.Curves, func(c *Curve) float64 { return c.Extrapolated }), nil))
	}
	return n
}

// OnsetLevel is the share of a feature at which learning counts as having begun.
const OnsetLevel = 0.1

// readings returns the mean curves that Learned and Onset follow. Without the overlap the onset goes by the numerator.
func (f *Feature) readings(sizes []int) (learned, onset []reading) {
	ratios := f.Mean(func(c *Curve) []float64 { return c.Ratio })
	learned = readingsOf(sizes, f.Mean(func(c *Curve) []float64 { return c.Cross }), ratios)
	if math.IsNaN(f.Overlap) {
		return learned, readingsOf(sizes, f.Mean(func(c *Curve) []float64 { return c.Numerator }), ratios)
	}
	return learned, learned
}

// bracket sets a feature's crossings from the listed sizes.
func (e Experiment) bracket(f *Feature) {
	learned, onset := f.readings(e.Sizes)
	onsetLevel := OnsetLevel
	if math.IsNaN(f.Overlap) {
		onsetLevel *= list.Last(onset).value
	}
	if onsetLevel <= 0 { // nothing is learned in the end, so nothing counts as its onset
		onsetLevel = math.NaN()
	}
	f.Learned, f.Onset = newCrossing(e.Level, learned), newCrossing(onsetLevel, onset)
}

// searchCrossings narrows those of all features, on the same draws.
func (e Experiment) searchCrossings(ctx context.Context, pool work.Pool, features []*Feature) error {
	var crossings []*Crossing
	for _, f := range features {
		crossings = append(crossings, &f.Learned, &f.Onset)
	}
	return search(crossings, solve.SmallSize, func(sizes []int) (readings [][]reading, err error) {
		further := e
		further.Sizes, further.Samples = sizes, list.Last(sizes)
		outcome := &Outcome{Features: list.Map(features, (*Feature).withoutCurves)}
		if err := further.runRepeats(ctx, pool, repeat{outcome: outcome, watch: unwatched, measuresOnly: true}); err != nil {
			return nil, err
		}
		for _, f := range outcome.Features {
			learned, onset := f.readings(sizes)
			readings = append(readings, learned, onset)
		}
		return readings, nil
	})
}

var unwatched = Watcher{Partial: func(*Outcome) {}, Progress: func(float64) {}}

func (f *Feature) withoutCurves() *Feature {
	bare := *f
	bare.Curves = nil
	return &bare
}
