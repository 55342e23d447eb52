// Package input declares the parameters that studies share, and turns them into what experiments take: kernels,
// measures, tables and points.
package input

import (
	"errors"

	"kernelscope/core/internal/list"
	"kernelscope/core/param"
	"kernelscope/core/random"
	"kernelscope/core/report"
	"kernelscope/core/solve"
	"kernelscope/core/study"
)

// The groups of the form.
const (
	DataGroup     = "Data"
	FileGroup     = "File"
	KernelGroup   = "Kernel"
	TargetGroup   = "Target"
	SymmetryGroup = "Symmetry"
)

// The limits of the points' dimension and number.
const (
	MaxDim     = 20000
	MaxSamples = 100000
)

// The parameters of most studies.
var (
	Ridge = param.NewNumber(param.Spec{
		Name: "ridge", Label: "Ridge σ²", Group: KernelGroup, Default: "1", Min: 0, Max: 1e12, Slider: [2]float64{0.001, 1000}, Log: true,
		Help: "Added to the kernel matrix's diagonal as it is; the noise variance of a Gaussian process. A larger ridge learns more slowly.",
	})
	Dim = param.NewInteger(param.Spec{
		Name: "dim", Label: "Dimension d", Group: DataGroup, Default: "14", Min: 1, Max: MaxDim, Slider: [2]float64{2, 1000}, Log: true,
		Help: "The number of coordinates of an input.",
	})
	Samples = param.NewInteger(param.Spec{
		Name: "samples", Label: "Samples P", Group: DataGroup, Min: 1, Max: MaxSamples, Slider: [2]float64{10, 60000}, Log: true,
		Help: "The size of the largest training set, at most the rows there are.",
	})
	Sizes = param.NewIntegers(param.Spec{
		Name: "sizes", Label: "Sizes", Group: DataGroup, Min: 1, Max: MaxSamples, More: true, Auto: "25 log-spaced values from 1 to samples",
		Help: "The training-set sizes at which to measure. Each is a prefix of the largest.",
	}).Needing(Samples, oneTable, Classes)
	Seed = param.NewInteger(param.Spec{
		Name: "seed", Label: "Seed", Group: DataGroup, Default: "1", Min: 0, Max: 1 << 32, More: true,
		Help: "Fixes every random draw. The same seed gives the same figure in any browser and in the command.",
	})
	Repeats = param.NewInteger(param.Spec{
		Name: "repeats", Label: "Repeats", Group: DataGroup, Default: "1", Min: 1, Max: 200, Slider: [2]float64{1, 20}, More: true,
		Help: "How many times the training set is drawn afresh.",
	})
	Level = param.NewNumber(param.Spec{
		Name: "level", Label: "Learned at", Group: TargetGroup, Default: "0.5", Min: 0.001, Max: 1, Slider: [2]float64{0.05, 0.95},
		Help: "The share of a feature that counts as having learned it: the paper's 1 − ε.",
	})
)

// The learners, and the parameters that choose and set one.
const (
	RidgeLearner = "ridge"
	SVMLearner   = "svm"
)

var (
	Learner = param.NewChoice(param.Spec{
		Name: "learner", Label: "Learner", Group: KernelGroup, Default: RidgeLearner,
		Help:    "Kernel ridge regression, or a support vector machine, which classifies.",
		Choices: []param.Option{{Value: RidgeLearner, Label: "Ridge regression"}, {Value: SVMLearner, Label: "Support vector machine"}},
	})
	Cost = param.NewNumber(param.Spec{
		Name: "cost", Label: "Cost C", Group: KernelGroup, Min: 1e-9, Max: 1e15, Slider: [2]float64{0.01, 1e4}, Log: true, Auto: "a hard margin",
		Help: "What the support vector machine pays for a point on the wrong side of its margin.",
	})
	UsesRidge, UsesSVM = Learner.Is(RidgeLearner), Learner.Is(SVMLearner)
)

// SeedOf returns the seed of a run's draws.
func SeedOf(v param.Reader) random.Seed { return random.Seed(Seed.Of(v)) }

// SamplesUpTo resolves Samples for data of the given number of rows.
func SamplesUpTo(r *study.Run, usual, available int) int {
	if Samples.OrElse(r, min(usual, available)) > available {
		r.Caveat("The data has only %s to train on, so ‹samples› is that.", report.Rows.Count(available))
		Samples.Resolve(r, available)
	}
	return Samples.Of(r)
}

// PrefixSizes resolves Samples and Sizes together, for data of the given number of rows. They are nil for 0 samples.
func PrefixSizes(r *study.Run, usual, available int) ([]int, error) {
	const usualSizes = 25
	sizes := Sizes.Of(r)
	if sizes != nil {
		usual = max(usual, list.Last(sizes))
	}
	samples := SamplesUpTo(r, usual, available)
	if sizes == nil && samples > 0 {
		sizes = list.LogSpaced(1, samples, usualSizes)
	}
	if sizes != nil && list.Last(sizes) > samples {
		return nil, Sizes.Blame("‹sizes› goes up to %d, past the %d of ‹samples›", list.Last(sizes), samples)
	}
	Sizes.Resolve(r, sizes)
	return sizes, nil
}

// BlameRidge turns a refusal of the solver into bad input, for a study that has no result without the solution.
func BlameRidge(err error) error {
	if refusal, refused := errors.AsType[*solve.Refusal](err); refused {
		return Ridge.Blame("%s", refusal)
	}
	return err
}
