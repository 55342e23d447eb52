// Package network follows learnability through training time: of an infinitely wide network by the exact gradient flow
// of its kernel, and of finite ones by gradient descent.
package network

import (
	"context"
	"errors"
	"math"
	"slices"

	"kernelscope/core/bound"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/learnability"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/random"
	"kernelscope/core/solve"
	"kernelscope/core/symmetry"
	"kernelscope/core/work"
)

// An Experiment is training on one draw of the data. The flow is on (sum (f - y)^2 + ridge |f|^2)/(2P), from f = 0.
type Experiment struct {
	Kernel   kernel.Kernel
	Ridge    float64
	Space    symmetry.Space
	Spectrum symmetry.Spectrum // of the kernel on the space

	Train  learnability.Draw
	Target learnability.Target
	Times  []float64 // ascending, and above 0
	Level  float64   // the share of a feature that counts as having learned it

	Widths   []int // of the finite networks, for a kernel that is a kernel.Network's tangent kernel
	Laziness float64
	Seed     random.Seed
}

// A Feature is a part of the target, with what the kernel makes of it.
type Feature struct {
	learnability.Part
	Eigenvalue float64
	// Divisor turns the mean of feature times prediction into what is plotted: the overlap, or 1 if that is not known.
	Divisor float64
	Flow    []float64 // by time; NaN until it is known
	// Reached is the first time at which the flow reaches the level; NaN if that is not within the certified times.
	Reached float64
	// Speed is the most that the flow can gain in a unit of time: the paper's bound, with time in place of samples/ridge.
	Speed float64

	target int
}

// An Outcome is what is known so far.
type Outcome struct {
	Features  []*Feature
	Uncertain bool       // the flow's last times could not be certified
	Step      float64    // of the finite networks
	Networks  []*Network // by width, and then by target
}

// A Watcher follows a run. The outcome that it is shown changes once it has returned.
type Watcher struct {
	Partial        func(*Outcome)
	Flow, Training func(fraction float64)
}

// Run computes first the bounds, then the flow, and then trains the finite networks.
func (e Experiment) Run(ctx context.Context, pool work.Pool, watch Watcher) (*Outcome, error) {
	o := &Outcome{}
	targets, probes, err := e.evaluate(o)
	if err != nil {
		return nil, err
	}
	watch.Partial(o)
	if err := e.flow(ctx, pool, o, targets, probes, watch); err != nil || len(e.Widths) == 0 {
		return o, err
	}
	return o, e.train(ctx, pool, o, targets, watch)
}

// evaluate sets the features, and returns their targets, one to a row, and what the flow is to be asked.
func (e Experiment) evaluate(o *Outcome) (targets linalg.Matrix, probes []solve.Probe, err error) {
	const moderate = 1e200 // a sum of squares that leaves room for products
	var all [][]float64
	if e.Target.Values != nil {
		all = append(all, e.Target.Values(e.Train))
	}
	for _, part := range e.Target.Parts {
		smoothed, shape := e.Space.Smooth(e.Spectrum, part.Feature), part.At(e.Train.X)
		if e.Target.Values == nil {
			all = append(all, shape)
		}
		if smoothed.Shape != nil {
			shape = smoothed.Shape(e.Train.X)
		}
		f := &Feature{Part: part, Eigenvalue: smoothed.Gain, Divisor: part.Overlap, target: len(all) - 1}
		f.Flow, f.Reached = list.NaNs(len(e.Times)), math.NaN()
		y := all[f.target]
		sums := bound.Sums{}.PlusAll(shape, y)
		if !(sums.YY+sums.PhiPhi < moderate) {
			return targets, nil, learnability.ErrNotFinite
		}
		scale := math.Abs(f.Overlap)
		if math.IsNaN(f.Overlap) {
			f.Divisor, scale = 1, math.Sqrt(sums.YY/float64(len(y)))
		}
		f.Speed = bound.Feature{Eigenvalue: f.Eigenvalue, Overlap: f.Divisor, Ridge: float64(len(y))}.Paper(sums)
		probe := solve.Probe{Vector: shape, Target: f.target, Tolerance: math.Inf(1)}
		if f.Eigenvalue > 0 {
			probe.Tolerance = learnability.Accuracy * scale / f.Eigenvalue
		}
		o.Features, probes = append(o.Features, f), append(probes, probe)
	}
	return linalg.FromRows(all...), probes, nil
}

func (e Experiment) flow(ctx context.Context, pool work.Pool, o *Outcome, targets linalg.Matrix, probes []solve.Probe, watch Watcher) error {
	var k solve.Operator
	if x := e.Train.X; x.Rows <= solve.SmallSize { // a pass takes less time than a message to a worker
		k = operator.NewDense(kernel.Matrix(e.Kernel, x, x), pool.Budget())
	} else {
		sharded := operator.New(pool, e.Kernel, x)
		defer sharded.Close()
		k = sharded
	}
	samples := float64(k.Size())
	perSample := list.Map(e.Times, func(time float64) float64 { return time / samples })
	solver := solve.New(solve.System{K: k, Ridge: e.Ridge, Progress: watch.Flow})
	err := solver.Flow(ctx, targets, probes, perSample, func(at solve.FlowAt) {
		for i, f := range o.Features {
			e.record(f, func(time float64) float64 {
				forms := at(time / samples)
				if forms == nil {
					return math.NaN()
				}
				return f.Eigenvalue * forms[i] / f.Divisor
			})
		}
		watch.Partial(o)
	})
	if _, o.Uncertain = errors.AsType[*solve.Refusal](err); o.Uncertain {
		return nil
	}
	return err
}

// record takes what is new from a feature's flow, which is NaN where it is not certified.
func (e Experiment) record(f *Feature, flow func(time float64) float64) {
	for at, time := range e.Times {
		if math.IsNaN(f.Flow[at]) {
			f.Flow[at] = flow(time)
		}
	}
	if math.IsNaN(f.Reached) && !math.IsNaN(f.Overlap) {
		f.Reached = firstRoot(flow, e.Level, e.Level/f.Speed, list.Last(e.Times))
	}
}

// firstRoot returns the first time up to last at which a flow reaches a level, or NaN. It cannot do so before earliest.
// The flow is a sum of exponentials, which need not rise, so it is scanned in short steps before it is bisected.
func firstRoot(flow func(time float64) float64, level, earliest, last float64) float64 {
	const step, bisections = 1.05, 40
	for low := earliest; low > 0 && low < last; low *= step {
		high := min(low*step, last)
		if !(flow(high) >= level) {
			continue
		}
		for range bisections {
			if middle := (low + high) / 2; flow(middle) >= level {
				high = middle
			} else {
				low = middle
			}
		}
		return high
	}
	return math.NaN()
}

// FlowFlops estimates the work of the flow: some dozens of passes.
func (e Experiment) FlowFlops() float64 {
	n := float64(e.Train.X.Rows)
	return n * n * (400*float64(e.targetCount()) + float64(e.Train.X.Cols) + kernel.ExtraFlops(e.Kernel)) * max(1, n/10000)
}

func (e Experiment) targetCount() int {
	if e.Target.Values != nil {
		return 1
	}
	return len(e.Target.Parts)
}

// featuresOf lists the indices of the features of one target.
func (o *Outcome) featuresOf(target int) []int {
	return slices.DeleteFunc(list.Count(len(o.Features)), func(i int) bool { return o.Features[i].target != target })
}
