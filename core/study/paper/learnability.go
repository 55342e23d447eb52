package paper

import (
	"context"
	"errors"
	"math"
	"slices"

	"kernelscope/core/learnability"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
)

const ratioView, learnabilityView = "ratio", "learnability"

var (
	combine = param.NewFlag(param.Spec{
		Name: "combine", Label: "As one feature", Group: input.TargetGroup, More: true,
		Help: "Treat the sum of these degrees as one feature, as the paper's Appendix C does for a target that is spread over many.",
	})
	view = param.NewChoice(param.Spec{
		Name: "view", Label: "Figure shows", Group: input.TargetGroup, More: true, Auto: "the ratio if no overlap is known",
		Help:    "Learnability beside its bounds (Figures 1 and 2), or their ratio (Figures 3 and 4).",
		Choices: []param.Option{{Value: learnabilityView, Label: "Learnability"}, {Value: ratioView, Label: "Ratio to the bound"}},
	}).Needing(target)
)

const (
	threeDatasets   = "&compare=data=fashion-mnist&compare=data=mnist&compare=data=cifar10"
	onSixteenSigns  = "data=cube&measure=cube&dim=16&samples=3000&ridge=0.1"
	twoConvolutions = "compare=architecture=conv,filter=4,series=convolutional&compare=architecture=conv,filter=4,pool=16,series=pooled"
	// neighbourTriples is the sum of all products of three neighbours on a ring of 16.
	neighbourTriples = "x1*x2*x3+x2*x3*x4+x3*x4*x5+x4*x5*x6+x5*x6*x7+x6*x7*x8+x7*x8*x9+x8*x9*x10+" +
		"x9*x10*x11+x10*x11*x12+x11*x12*x13+x12*x13*x14+x13*x14*x15+x14*x15*x16+x15*x16*x1+x16*x1*x2"
)

// Learnability is the paper's main experiment.
var Learnability = &study.Study{
	Name: "learnability", Title: "Learnability", Run: runLearnability,
	About: "Exact kernel ridge regression, beside the bounds that symmetry puts on how fast it can learn each feature.",
	Params: param.Join(
		input.Data.With(input.CubeForConvolutions), input.StandIn, input.GeneratedDim, input.Samples.Automatic("10,000, or all rows if fewer"),
		input.UnitTableParams, input.Sizes.Needing(input.HeldOut), input.Repeats, input.Seed, input.HeldOut,
		input.AnyKernel.Params(), input.Ridge,
		target, degrees, input.Level, combine, view, input.SuitedMeasure.Folded(), input.PointMeasureParams),
	Presets: []study.Preset{
		{Title: "Figure 1: sphere"},
		{Title: "Figure 1: Fashion-MNIST", Query: "data=fashion-mnist"},
		{Title: "Figure 2: three datasets", Query: "data=fashion-mnist&stand-in=true&classes=0,1&pca=20&whiten=true&degrees=1" + threeDatasets},
		{Title: "Figure 2: whitening", Query: "data=fashion-mnist&stand-in=true&classes=0,1&pca=20&degrees=2&compare=data=fashion-mnist&compare=data=fashion-mnist,whiten" +
			"&compare=data=mnist&compare=data=mnist,whiten&compare=data=cifar10&compare=data=cifar10,whiten"},
		{Title: "Figure 3: sphere", Query: "dim=10&ridge=100&target=quadratic&view=ratio"},
		{Title: "Figure 3: CIFAR-10", Query: "data=cifar10&stand-in=true&classes=0,1&pca=10&repeats=10&ridge=100&target=label"},
		{Title: "Figure 4: MNIST", Query: "data=mnist&stand-in=true&classes=0,1&pca=10&repeats=10&ridge=100&target=label"},
		{Title: "Figure 4: Fashion-MNIST", Query: "data=fashion-mnist&pca=10&repeats=5&ridge=100&target=label"},
		{Title: "Held-out rows", Query: "data=fashion-mnist&held-out=2000&hide=fit-to-training-points,predicted-for-symmetric-data,papers-bound,papers-bound-from-0.3-to-1"},
		{Title: "PCA dimension", Query: "data=fashion-mnist&degrees=2&compare=pca=6&compare=pca=10&compare=pca=14&compare=pca=20"},
		{Title: "Many degrees", Query: "dim=8&samples=5000&degrees=2,3,4&combine=true"},
		{Title: "Dense, convolutional, pooled", Query: onSixteenSigns + "&degrees=3&target=" + neighbourTriples + "&compare=series=dense&" + twoConvolutions},
		{Title: "Beyond the filter", Query: onSixteenSigns + "&degrees=2&target=x1*x9&compare=series=dense&compare=architecture=conv,filter=4,series=filter 4"},
	},
}

func runLearnability(ctx context.Context, r *study.Run) (*report.Result, error) {
	if !input.OnPoints.Holds(r) {
		return nil, errNoCoordinates
	}
	if input.Repeats.Of(r) > 1 && input.NoShuffle.Of(r) {
		return nil, input.Repeats.Blame("‹repeats› needs shuffled rows: with ‹no-shuffle› every repeat would be the same")
	}
	points, err := input.LoadPoints(ctx, r, target.Of(r))
	if err != nil {
		return nil, err
	}
	e, err := newExperiment(ctx, r, points)
	if err != nil {
		return nil, points.BlameRow(r, err)
	}
	view.OrElse(r, usualView(e.Target))
	word := func(outcome *learnability.Outcome) *report.Result {
		return learnabilityReport{Values: r.Values, Experiment: e, Outcome: outcome, points: points}.result()
	}
	outcome, err := e.Run(ctx, r.Pool, learnability.Watcher{
		Partial:  func(outcome *learnability.Outcome) { r.Publish(func() *report.Result { return word(outcome) }) },
		Progress: r.Stage("Solving"),
	})
	switch {
	case errors.Is(err, learnability.ErrNoOverlap):
		return nil, combine.Blame("‹combine› weighs each degree by its overlap, and %s", err)
	case errors.Is(err, learnability.ErrNotFinite):
		return nil, target.Blame("%s", err)
	case err != nil:
		return nil, points.BlameRow(r, err)
	}
	isUnseen := func(f *learnability.Feature) bool { return f.Eigenvalue == 0 }
	if input.IsConvolutional.Holds(r) && target.Of(r) == harmonicsTarget && slices.ContainsFunc(outcome.Features, isUnseen) && points.Dim() >= 3 {
		r.Offer(param.Fix{Param: target.Name, Value: "x1 + x1*x2 + x1*x2*x3", Effect: "use a local target", Cause: "random harmonics join coordinates that lie far apart"})
	}
	return word(outcome), nil
}

func newExperiment(ctx context.Context, r *study.Run, points input.Points) (e learnability.Experiment, err error) {
	const usualSamples = 10000
	e = learnability.Experiment{
		Points: points.Points, Ridge: input.Ridge.Of(r), Repeats: input.Repeats.Of(r), Level: input.Level.Of(r), Combine: combine.Of(r), Method: r.Session.Method,
	}
	if e.Sizes, err = input.PrefixSizes(r, usualSamples, points.Available()); err != nil {
		return e, err
	}
	setting, err := input.Judge(r, input.AnyKernel, points.Shape())
	if err != nil {
		return e, err
	}
	e.Samples, e.Kernel, e.Space = input.Samples.Of(r), setting.Kernel, setting.Space()
	if err := r.Expect(e.Flops()); err != nil {
		return e, err
	}
	if e.Spectrum, err = setting.Spectrum(r, learnability.SpectrumDegree); err != nil {
		return e, err
	}
	e.Target, err = buildTarget(ctx, r, e.Space, points)
	return e, err
}

func usualView(t learnability.Target) string {
	if slices.ContainsFunc(t.Parts, func(p learnability.Part) bool { return !math.IsNaN(p.Overlap) }) {
		return learnabilityView
	}
	return ratioView
}
