package study

import (
	"math"
	"slices"

	"kernelscope/core/kernel"
	"kernelscope/core/symmetry"
)

// The groups of the form.
const (
	dataGroup     = "Data"
	kernelGroup   = "Kernel"
	targetGroup   = "Target"
	symmetryGroup = "Symmetry"
	teacherGroup  = "Teacher"
)

const maxDim = 20000

var (
	family = Param{
		Name: "kernel", Label: "Family", Group: kernelGroup, Kind: Choice, Default: "ntk",
		Help: "The similarity between inputs that regression works with. The first two are infinitely wide networks: trained by gradient descent (ntk), or Bayesian (nngp).",
		Choices: []Option{
			{"ntk", "Neural tangent"}, {"nngp", "Network GP"}, {"gaussian", "Gaussian"}, {"laplace", "Laplace"}, {"matern", "Matérn"},
			{"polynomial", "Polynomial"}, {"surrogate", "(1 + t + t²)/3"}, {"linear", "Linear"}, {"series", "Power series"},
		},
	}
	radialFamily = family.only("gaussian", "laplace", "matern").byDefault("laplace").with(func(p *Param) {
		p.Help = "The learner's kernel. Laplace is rough, Gaussian is infinitely smooth, and Matérn lies anywhere between."
	})
	isNetwork = is("kernel", "ntk", "nngp")

	length = Param{
		Name: "length", Label: "Length σ", Group: kernelGroup, Default: "1", Min: 1e-9, Max: 1e12, Slider: [2]float64{0.1, 100}, Log: true,
		Help: "The distance over which the kernel falls off.", Applies: is("kernel", "gaussian", "laplace", "matern"),
	}
	nu = Param{
		Name: "nu", Label: "Smoothness ν", Group: kernelGroup, Default: "1.5", Min: 0.1, Max: 200, Slider: [2]float64{0.1, 10}, Log: true,
		Help: "How many derivatives the Matérn kernel's functions have. 0.5 is Laplace; large values approach Gaussian.", Applies: is("kernel", "matern"),
	}
	inputScale = Param{
		Name: "input-scale", Label: "Input scale", Group: kernelGroup, Default: "1", Min: 1e-6, Max: 1e9, Slider: [2]float64{0.1, 1000}, Log: true,
		Help: "The first layer sees x·x′ divided by this: 1 suits unit vectors, the dimension suits standardised data.", Applies: isNetwork, More: true,
	}
	gamma = Param{
		Name: "gamma", Label: "Gain γ", Group: kernelGroup, Default: "1", Min: 1e-9, Max: 1e6, Slider: [2]float64{0.01, 10}, Log: true,
		Help: "The γ in (γ x·x′ + offset)^power.", Applies: is("kernel", "polynomial"),
	}
	ridge = Param{
		Name: "ridge", Label: "Ridge σ²", Group: kernelGroup, Default: "1", Min: 0, Max: 1e12, Slider: [2]float64{0.001, 1000}, Log: true,
		Help: "Added to the kernel matrix's diagonal as it is; the noise variance of a Gaussian process. A larger ridge learns more slowly.",
	}

	// kernelParams describes any kernel; a study replaces those whose default it changes.
	kernelParams = []Param{
		family,
		{
			Name: "activation", Label: "Activation", Group: kernelGroup, Kind: Choice, Default: "relu", Applies: isNetwork,
			Help: "The network's nonlinearity.", Choices: []Option{{"relu", "ReLU"}, {"erf", "erf"}},
		},
		{
			Name: "depth", Label: "Hidden layers", Group: kernelGroup, Kind: Integer, Default: "1", Min: 1, Max: 200, Slider: [2]float64{1, 20},
			Help: "The number of hidden layers, before a linear readout.", Applies: isNetwork,
		},
		{
			Name: "weight-var", Label: "Weight variance", Group: kernelGroup, Default: "2", Min: 0.001, Max: 1000, Slider: [2]float64{0.25, 4},
			Help: "The variance (not the standard deviation) of the weights of every layer, times its width.", Applies: isNetwork, More: true,
		},
		{
			Name: "bias-var", Label: "Bias variance", Group: kernelGroup, Default: "1", Min: 0, Max: 1000, Slider: [2]float64{0, 2},
			Help: "The variance of the biases of every layer. With 0, some degrees can never be learned.", Applies: isNetwork,
		},
		inputScale, length, nu,
		{
			Name: "power", Label: "Power", Group: kernelGroup, Kind: Integer, Default: "3", Min: 1, Max: 100, Slider: [2]float64{1, 10},
			Help: "The power in (γ x·x′ + offset)^power.", Applies: is("kernel", "polynomial"),
		},
		gamma,
		{
			Name: "offset", Label: "Offset", Group: kernelGroup, Default: "1", Min: 0, Max: 1e6, Slider: [2]float64{0, 4},
			Help: "The offset in (γ x·x′ + offset)^power.", Applies: is("kernel", "polynomial"),
		},
		{
			Name: "coefficients", Label: "Coefficients", Group: kernelGroup, Kind: Numbers, Default: "1,1,1,1", Min: 0, Max: 1e12,
			Help: "Your own a₀, a₁, … in the sum of aₙ tⁿ, where t = x·x′. None may be negative.", Applies: is("kernel", "series"),
		},
	}

	dim = Param{
		Name: "dim", Label: "Dimension d", Group: dataGroup, Kind: Integer, Default: "14", Min: 1, Max: maxDim, Slider: [2]float64{2, 1000}, Log: true,
		Help: "The number of coordinates of an input.",
	}
	samples = Param{
		Name: "samples", Label: "Samples P", Group: dataGroup, Kind: Integer, Min: 1, Max: 100000, Slider: [2]float64{10, 60000}, Log: true,
		Help: "The size of the largest training set, at most the rows there are.",
	}
	sizes = Param{
		Name: "sizes", Label: "Sizes", Group: dataGroup, Kind: Integers, Min: 1, Max: 100000, More: true,
		Help: "The training-set sizes at which to measure. Each is a prefix of the largest.",
		Auto: "25 log-spaced values from 1 to samples", Follows: []string{"samples", "data", "classes", "held-out"},
	}
	seed = Param{
		Name: "seed", Label: "Seed", Group: dataGroup, Kind: Integer, Default: "1", Min: 0, Max: 1 << 32, More: true,
		Help: "Fixes every random draw. The same seed gives the same figure in any browser and in the command.",
	}
	repeats = Param{
		Name: "repeats", Label: "Repeats", Group: dataGroup, Kind: Integer, Default: "1", Min: 1, Max: 200, Slider: [2]float64{1, 20}, More: true,
		Help: "How many times the training set is drawn afresh.",
	}
	level = Param{
		Name: "level", Label: "Learned at", Group: targetGroup, Default: "0.5", Min: 0.001, Max: 1, Slider: [2]float64{0.05, 0.95},
		Help: "The share of a feature that counts as having learned it: the paper's 1 − ε.",
	}

	measure = Param{
		Name: "measure", Label: "Judged on", Group: symmetryGroup, Kind: Choice, Default: "sphere",
		Help: "The symmetric measure on which learning is judged. It must contain the data. The sphere suits any data, once each row is scaled " +
			"to length 1, and every kernel. The cube suits data whose coordinates are all ±1. The Gaussian measure takes any rows as they are, " +
			"but only a linear or Gaussian kernel. Each gives a valid bound, and the one most like the data gives the tightest.",
		Choices: []Option{{"sphere", "The sphere"}, {"cube", "The hypercube"}, {"gaussian", "A Gaussian"}, {"tokens", "Token sequences"}},
	}
	variance = Param{
		Name: "variance", Label: "Variance", Group: symmetryGroup, Default: "1", Min: 1e-6, Max: 1e6, Slider: [2]float64{0.01, 10}, Log: true,
		Help: "The variance of each coordinate under the Gaussian measure.", Applies: is("measure", "gaussian"),
	}
	contextLength = Param{
		Name: "context", Label: "Context L", Group: symmetryGroup, Kind: Integer, Default: "8", Min: 2, Max: 1e7, Slider: [2]float64{2, 8192}, Log: true,
		Help: "The number of tokens in a sequence.",
	}
	vocabulary = Param{
		Name: "vocabulary", Label: "Vocabulary V", Group: symmetryGroup, Kind: Integer, Default: "27", Min: 2, Max: 1e7, Slider: [2]float64{2, 65536}, Log: true,
		Help: "The number of different tokens.",
	}
	tokenParams = allWhen(is("measure", "tokens"), contextLength, vocabulary)
)

// replace returns params with those of the same names swapped for the given ones.
func replace(params []Param, with ...Param) []Param {
	params = slices.Clone(params)
	for _, p := range with {
		params[slices.IndexFunc(params, func(old Param) bool { return old.Name == p.Name })] = p
	}
	return params
}

// kernel builds the kernel for points of a dimension.
func (r *run) kernel(dim int) (kernel.Kernel, error) {
	k := kernel.Kernel{Family: kernel.Family(r.Values.Text("kernel"))}
	switch k.Family {
	case "linear":
		return kernel.Linear(dim), nil
	case "surrogate", "match":
		return kernel.Surrogate(), nil
	case kernel.NTK, kernel.NNGP:
		k.Activation, k.Depth = kernel.Activation(r.Values.Text("activation")), r.int("depth")
		k.WeightVar, k.BiasVar, k.InputScale = r.Float("weight-var"), r.Float("bias-var"), r.Float("input-scale")
	case kernel.Polynomial:
		k.Power, k.Gamma, k.Offset = r.int("power"), r.Float("gamma"), r.Float("offset")
	case kernel.Series:
		if k.Coefficients = r.Floats("coefficients"); slices.Max(k.Coefficients) == 0 {
			return k, blame("coefficients", "coefficients are all 0, which is no kernel")
		}
	default:
		k.Length, k.Nu = r.Float("length"), r.Float("nu")
	}
	if size := k.Diagonal(1); !(size > 1e-100 && size < 1e100) {
		return k, blame("kernel", "with these settings the kernel's size k(x, x) is %g, outside the limits of 1e-100 and 1e100", size)
	}
	return k, nil
}

// measureFor builds the measure in a dimension, which token sequences ignore.
func (r *run) measureFor(dim int, k kernel.Kernel) (symmetry.Measure, error) {
	switch r.Values.Text("measure") {
	case "cube":
		return symmetry.NewCube(dim), nil
	case "gaussian":
		return symmetry.NewGaussian(dim, r.Float("variance"), k), nil
	case "tokens":
		return symmetry.Tokens{Context: r.int("context"), Vocabulary: r.int("vocabulary")}, nil
	}
	if dim < 2 {
		return nil, blame("dim", "the sphere needs a dimension (dim) of at least 2")
	}
	return symmetry.Sphere{Dim: dim}, nil
}

var measureNames = map[string]string{"sphere": "the whole sphere", "cube": "the whole hypercube", "gaussian": "the whole Gaussian measure", "tokens": "all token sequences"}

type spectrumOrError struct {
	symmetry.Spectrum
	err error
}

// spectrum returns the kernel's spectrum, or the explanation of why it has none.
func (r *run) spectrum(m symmetry.Measure, k kernel.Kernel, dim, maxDegree int) (symmetry.Spectrum, error) {
	if k.IsRadial() && k.Length < 0.01 && r.Values.Text("measure") != "gaussian" {
		return symmetry.Spectrum{}, blame("length", "length must be at least 0.01 for a spectrum on unit vectors")
	}
	key := r.key(slices.Concat(kernelParams, tokenParams, []Param{measure, variance})...) + formatNumber(float64(dim*1000+maxDegree))
	s, _ := r.spectra.get(key, 64, func() (s spectrumOrError, _ error) {
		s.Spectrum, s.err = m.Spectrum(k, maxDegree)
		return s, nil
	})
	if s.err != nil {
		return s.Spectrum, uncoveredError("U" + s.err.Error()[1:] + ". Judge on the sphere instead, or change the kernel.")
	}
	return s.Spectrum, nil
}

// logSpaced returns up to n whole numbers from low to high, evenly spaced in their logarithm.
func logSpaced(low, high, n int) []int {
	values := make([]int, n)
	for i := range values {
		values[i] = int(math.Round(float64(low) * math.Pow(float64(high)/float64(low), float64(i)/float64(n-1))))
	}
	return slices.Compact(values)
}

// prefixSizes resolves samples and sizes together, for data of the given number of rows.
func (r *run) prefixSizes(usual, available int) ([]int, error) {
	given := r.ints("sizes")
	if given != nil {
		usual = max(usual, given[len(given)-1])
	}
	n := int(r.orElse("samples", float64(min(usual, available))))
	if n > available {
		r.caveats = append(r.caveats, "There are only "+count(available)+" rows to train on, so samples is that.")
		n = available
		r.resolve("samples", float64(n))
	}
	if given == nil && n > 0 {
		given = logSpaced(1, n, 25)
	}
	if given != nil && given[len(given)-1] > n {
		return nil, blame("sizes", "sizes goes up to %d, past the %d samples", given[len(given)-1], n)
	}
	r.resolveInts("sizes", given)
	return given, nil
}

const noRidgeNote = "With ridge 0 there is no bound: the theorem divides by the ridge. Use any positive ridge."

var degreeNames = []string{"constant", "linear", "quadratic", "cubic", "quartic", "quintic"}

func degreeName(degree int) string {
	if degree < len(degreeNames) {
		return degreeNames[degree]
	}
	return "degree-" + count(degree)
}
