// Package learnability measures how much of a feature exact kernel regression has learned on the whole of a symmetric
// measure, beside the bounds on that. It holds the paper's main experiment and its three worked examples.
package learnability

import (
	"context"
	"errors"
	"math"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/solve"
	"kernelscope/core/symmetry"
	"kernelscope/core/work"
)

const (
	// SpectrumDegree is how far an experiment needs the spectrum. The prediction lumps the rest with the ridge.
	SpectrumDegree = 30
	// Accuracy is that of every measured learnability.
	Accuracy       = 1e-6
	lowRankColumns = 256
)

// An Experiment is regression on the prefixes of some draws of the data.
type Experiment struct {
	Kernel   kernel.Kernel
	Ridge    float64
	Space    symmetry.Space
	Spectrum symmetry.Spectrum // of the kernel on the space, up to SpectrumDegree

	Points           Points
	Samples, Repeats int
	Sizes            []int // ascending, and at most Samples

	Target  Target
	Combine bool    // the parts of known overlap are followed as one feature
	Level   float64 // the share of a feature that counts as having learned it
	Method  solve.Method
}

// An Outcome is what is known so far.
type Outcome struct {
	Features  []*Feature
	Refusal   *solve.Refusal // why the last sizes are not measured
	OnCorners bool           // the training points are corners of the cube
	HeldOut   bool           // some points are
}

// A Watcher follows a run. The outcome that it is shown changes once it has returned.
type Watcher struct {
	Partial  func(*Outcome)
	Progress func(fraction float64)
}

// The ways in which a target does not suit the experiment.
var (
	ErrNoOverlap = errors.New("no overlap of the target is known")
	ErrNotFinite = errors.New("the target is not a finite number of moderate size on every row")
)

// Run computes, for each repeat, first the bounds, which need no solve, and then the measurements. At the end it
// searches between the sizes for where each feature is learned.
func (e Experiment) Run(ctx context.Context, pool work.Pool, watch Watcher) (*Outcome, error) {
	features, err := e.features()
	if err != nil {
		return nil, err
	}
	held, err := e.Points.HeldOut(e.Space)
	if err != nil {
		return nil, err
	}
	outcome := &Outcome{Features: features, HeldOut: held.X.Rows > 0}
	if err := e.runRepeats(ctx, pool, repeat{outcome: outcome, held: held, watch: watch}); err != nil {
		return nil, err
	}
	return outcome, e.searchCrossings(ctx, pool, features)
}

// runRepeats runs a repeat like the given one on each draw.
func (e Experiment) runRepeats(ctx context.Context, pool work.Pool, r repeat) error {
	r.Experiment = e
	for r.index = range e.Repeats {
		err := r.run(ctx, pool)
		if refusal, refused := errors.AsType[*solve.Refusal](err); refused {
			r.outcome.Refusal = refusal
		} else if err != nil {
			return err
		}
	}
	return nil
}

// A repeat is the experiment on one draw.
type repeat struct {
	Experiment
	outcome      *Outcome
	index        int
	train, held  Draw
	watch        Watcher
	measuresOnly bool // no bounds are wanted
}

func (r *repeat) run(ctx context.Context, pool work.Pool) (err error) {
	r.train, err = r.Points.Draw(r.Space, r.Samples, r.index)
	if err != nil {
		return err
	}
	r.outcome.OnCorners = symmetry.AreCorners(r.train.X)
	k := operator.New(pool, r.Kernel, r.train.X.RowRange(0, list.Last(r.Sizes)))
	defer k.Close()
	solver := solve.New(solve.System{K: k, Ridge: r.Ridge, Method: r.Method, Progress: r.progress})
	solver.Prepare(ctx)

	functions, err := r.evaluate(r.train)
	if err != nil {
		return err
	}
	for _, f := range r.outcome.Features {
		f.Curves = append(f.Curves, newCurve(len(r.Sizes)))
	}
	if r.measuresOnly {
		solver.Known, _ = symmetry.MercerColumns(r.Space, r.Spectrum, r.train.X, lowRankColumns)
	} else {
		sharp := r.newSharpBound(functions, lowRankColumns, r.Sizes)
		solver.Known, solver.KnownGram = sharp.mercer.Whole(), sharp.wholeGram
		r.bounds(functions, sharp)
	}
	solver.MoreKnown = func(mostColumns int) (more linalg.Matrix) {
		if none, _ := symmetry.MercerColumns(r.Space, r.Spectrum, r.train.X.RowRange(0, 0), mostColumns); none.Cols > solver.Known.Cols {
			more, _ = symmetry.MercerColumns(r.Space, r.Spectrum, r.train.X, mostColumns)
		}
		return more
	}
	r.watch.Partial(r.outcome)
	r.progress(0)
	return r.measure(ctx, solver, functions)
}

func (r *repeat) progress(fraction float64) {
	r.watch.Progress((float64(r.index) + fraction) / float64(r.Repeats))
}

// Flops estimates the work: passes that grow in number as the ridge falls, and dearer once the tiles no longer fit.
func (e Experiment) Flops() float64 {
	n := float64(list.Last(e.Sizes))
	perEntry := (150+3*float64(e.Points.Dim()))*max(1, n/30000)/math.Sqrt(min(1, e.Ridge+1e-3)) + kernel.ExtraFlops(e.Kernel)/2
	return float64(e.Repeats) * n * n * perEntry
}
