package paper

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"kernelscope/core/bound"
	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
	"kernelscope/core/symmetry"
)

// ownGroup is the choice of a user who brings the dimension of a representation, and no kernel.
var ownGroup = &input.MeasureKind{
	Name: "other", Title: "Another group",
	Symmetry: "You know a group that leaves the kernel unchanged.",
	Support:  "Take any measure with that symmetry whose support holds the data.",
	Irrep:    "The feature lies in one irreducible representation of that group.", Dimension: "given",
}

func normParam(name, label, help string) param.Handle[float64] {
	spec := param.Spec{Name: name, Label: label, Help: help, Group: input.TargetGroup, Default: "1", Min: 1e-100, Max: 1e100, Slider: [2]float64{0.1, 10}, Log: true}
	return param.NewNumber(spec).When(input.Ridge.IsNot(0))
}

var (
	hasOwnGroup = param.Condition{Text: "measure is other", Test: func(v param.Values) bool {
		return input.Measure.AsGiven(v) == ownGroup.Name || !input.Measure.Given(v) && irrepDim.Given(v)
	}}
	hasKnownGroup = hasOwnGroup.Not("measure is not other")

	irrepDim = param.NewNumber(param.Spec{
		Name: "irrep-dim", Label: "Irrep dimension", Group: input.SymmetryGroup, Default: "1000", Min: 1, Max: 1e300, Slider: [2]float64{1, 1e12}, Log: true,
		Help: "The dimension of the irreducible representation that your feature lies in.",
	})
	isEigenfunction = param.NewFlag(param.Spec{
		Name: "eigenfunction", Label: "Known eigenfunction", Group: input.SymmetryGroup,
		Help: "Set this only if the feature is an eigenfunction of the kernel, as it is when its representation occurs once. Otherwise the norm bound answers.",
	})
	anyGroup = input.SuitedMeasure.With(func(s *param.Spec) {
		s.Choices = slices.Concat(s.Choices, input.MeasureOptions(ownGroup))
		s.DefaultFor = func(v param.Values) string {
			if irrepDim.Given(v) {
				return ownGroup.Name
			}
			return input.SuitedMeasure.DefaultFor(v)
		}
	})
	degree = param.NewInteger(param.Spec{
		Name: "degree", Label: "Degree", Group: input.TargetGroup, Default: "3", Min: 0, Max: symmetry.MaxDegree, Slider: [2]float64{0, 20},
		Help: "The degree of the feature.",
	})
	overlap     = normParam("overlap", "Overlap", "The mean of feature × target under the measure, for a feature of unit norm.")
	featureNorm = normParam("feature-norm", "Feature norm", "The root mean square of the feature over the training data.")
	targetNorm  = normParam("target-norm", "Target norm", "The root mean square of the target over the training data.")
)

// Bound is the calculator.
var Bound = &study.Study{
	Name: "bound", Title: "Calculator", Run: runBound,
	About: "The paper’s five steps from a symmetry to a least number of samples, with your numbers in each.",
	Params: param.Join(
		anyGroup, input.MeasureDim.When(hasKnownGroup), input.MeasureParams, param.Join(irrepDim, isEigenfunction).When(hasOwnGroup),
		withTokenKernels.Params().When(hasKnownGroup), trace, input.Ridge,
		degree.When(hasKnownGroup), input.Level, overlap, featureNorm, targetNorm),
	Presets: []study.Preset{
		{Title: "Cubic at d = 14"},
		{Title: "MNIST’s 784 pixels", Query: "dim=784"},
		{Title: "Hypercube", Query: "measure=cube&dim=30&degree=5"},
		{Title: "Tokens", Query: "measure=tokens&context=512&vocabulary=50000&degree=2"},
		{Title: "Convolution", Query: "architecture=conv&dim=30&filter=5"},
		{Title: "No ridge", Query: "ridge=0"},
		{Title: "Your own group", Query: "measure=other"},
	},
}

// A calculation is the lower bounds for one eigenspace, as logarithms. Each is NaN where it is not proved.
type calculation struct {
	symmetry.Eigenspace
	bound.Least
	counting      float64
	trace         float64
	eigenfunction bool // the feature is known to be one; otherwise Irrep is not proved, though it has a value
}

// chosen returns the largest bound on one chosen feature.
func (c calculation) chosen() float64 {
	if c.eigenfunction {
		return c.Sharp
	}
	return c.Norm
}

// countingLeads reports whether the counting bound is the largest of all.
func (c calculation) countingLeads() bool {
	const rounding = 1e-9 // on a tie the bound on a chosen feature says more
	return math.IsNaN(c.chosen()) || c.counting > c.chosen()+rounding
}

func (c calculation) best() float64 {
	if c.countingLeads() {
		return c.counting
	}
	return c.chosen()
}

func demandOf(v param.Reader) bound.Demand {
	return bound.Demand{Ridge: input.Ridge.Of(v), Level: input.Level.Of(v), Overlap: overlap.Of(v), FeatureNorm: featureNorm.Of(v), TargetNorm: targetNorm.Of(v)}
}

// calculate takes an eigenspace of a kernel with some trace, which a given trace rescales.
func calculate(v param.Reader, e symmetry.Eigenspace, ownTrace float64, eigenfunction bool) calculation {
	c := calculation{Eigenspace: e, trace: ownTrace, eigenfunction: eigenfunction, counting: math.NaN()}
	c.Least = bound.Least{Paper: math.NaN(), Irrep: math.NaN(), Norm: math.NaN(), Sharp: math.NaN()}
	if trace.HasValue(v) {
		c.trace = trace.Of(v)
		c.LogEigenvalue += math.Log(c.trace / ownTrace)
	}
	if !e.Exists() {
		return c
	}
	demand := demandOf(v)
	if demand.Ridge > 0 {
		c.Least = demand.Least(c.LogEigenvalue, c.LogIrrep, c.trace)
	}
	if !eigenfunction {
		c.Sharp = math.NaN()
		return c
	}
	counting := bound.Counting{Eigenspace: e, Ridge: demand.Ridge}
	counting.LogEigenvalue = bound.BestKnown(c.LogEigenvalue, bound.LogIrrep(c.trace, c.LogIrrep))
	c.counting = counting.LogSamples(demand.Level)
	return c
}

// calculateDegrees returns every degree up to top, at a size of the measure.
func calculateDegrees(r *study.Run, size, top int) ([]calculation, error) {
	setting, err := input.Judge(r, withTokenKernels, kernel.Shape{Dim: size})
	if err != nil {
		return nil, err
	}
	spectrum, err := setting.Spectrum(r, top)
	if err = cmp.Or(err, spectrum.Unlisted); err != nil {
		return nil, err
	}
	return list.Map(list.Count(top+1), func(l int) calculation { return calculate(r, spectrum.Of(l), spectrum.Trace, true) }), nil
}

// calculateSizes returns one degree at sizes around the user's. It leaves out those at which the kernel has no
// spectrum, as a convolution has none below its filter, and a formula may have none in more dimensions.
func calculateSizes(r *study.Run, own, degree int) (sizes []int, calculations []calculation) {
	const reach, count = 1000, 10
	step := max(1, input.Stride.Of(r))
	tried := list.Map(list.LogSpaced(2, max(reach, own), count), func(size int) int { return linalg.RoundUp(size, step) })
	for _, size := range slices.Compact(slices.Sorted(slices.Values(append(tried, own)))) {
		if all, err := calculateDegrees(r, size, degree); err == nil {
			sizes, calculations = append(sizes, size), append(calculations, all[degree])
		}
	}
	return sizes, calculations
}

func runBound(_ context.Context, r *study.Run) (*report.Result, error) {
	const plottedDegrees = 10
	if input.Ridge.Of(r) == 0 && hasOwnGroup.Holds(r) && !isEigenfunction.Of(r) {
		return nil, errNoRidge
	}
	if hasOwnGroup.Holds(r) {
		return boundForOwnGroup(r), nil
	}
	sizeParam, l := input.ChosenMeasure(r).Size(), degree.Of(r)
	size := sizeParam.Of(r)
	byDegree, err := calculateDegrees(r, size, max(l, plottedDegrees))
	if err != nil {
		return nil, err
	}
	if !byDegree[l].Exists() {
		return nil, degree.Blame("degree %d does not exist here: it cannot exceed %s, %d", l, sizeParam.Marked(), size)
	}
	sizes, bySize := calculateSizes(r, size, l)
	result := explain(r, input.StepsOf(r), byDegree[l])
	plotBounds(result, spectrumTitle(r)+", degree "+report.Whole(l), sizeParam.Name, chart.Axis{Label: sizeParam.Label, Log: true}, list.Floats(sizes), bySize, float64(size))
	plotBounds(result, spectrumTitle(r)+", "+sizeText(r, size), degree.Name, chart.Axis{Label: degree.Label, Whole: true}, list.Floats(list.Count(len(byDegree))), byDegree, float64(l))
	return result, nil
}

func boundForOwnGroup(v param.Reader) *report.Result {
	ownTrace, size := trace.OrElse(v, 1), irrepDim.Of(v)
	at := func(dimension float64) calculation {
		// Another group need not carry every point to every other, so the eigenspace may be uneven.
		e := symmetry.Eigenspace{LogEigenvalue: math.NaN(), LogDimension: math.Log(dimension), LogIrrep: math.Log(dimension), Uneven: true}
		return calculate(v, e, ownTrace, isEigenfunction.Of(v))
	}
	result := explain(v, ownGroup, at(size))
	sizes := []float64{1, size, max(1e6, min(irrepDim.Max, 1000*size))}
	calculations := list.Map(sizes, at)
	for i := 0; i < len(calculations) && !isEigenfunction.Of(v); i++ {
		calculations[i].Irrep = math.NaN()
	}
	plotBounds(result, "Any symmetry, trace "+report.Exact(ownTrace).String(), "irrep_dim", chart.Axis{Label: irrepDim.Label, Log: true}, sizes, calculations, size)
	return result
}

func plotBounds(r *report.Result, title, name string, axis chart.Axis, x []float64, calculations []calculation, here float64) {
	paper := list.Map(calculations, func(c calculation) float64 { return inLog10(c.Paper) })
	irrep := list.Map(calculations, func(c calculation) float64 { return inLog10(c.Irrep) })
	norm := list.Map(calculations, func(c calculation) float64 { return inLog10(c.Norm) })
	counting := list.Map(calculations, func(c calculation) float64 { return inLog10(c.counting) })
	sharp := list.Map(calculations, func(c calculation) float64 { return inLog10(c.Sharp) })
	best := list.Map(calculations, func(c calculation) float64 { return inLog10(c.best()) })
	exactMark, bestMark := chart.Solid, chart.Dotted
	if axis.Whole { // a line would vanish between the zeros of alternate degrees
		exactMark, bestMark = chart.Dot, chart.Ring
	}
	figure := chart.Figure{Name: "by-" + strings.ReplaceAll(name, "_", "-"), Title: title, X: axis, Y: neededAxis}
	figure.Mark(yourSetting, chart.Ink, here)
	addKnown(&figure, "", "for this kernel (proved)", 0, exactMark, x, paper)
	addKnown(&figure, "", "from symmetry alone (proved)", 0, chart.Dashed, x, irrep)
	addKnown(&figure, "", "for any feature (proved)", 0, chart.Thin, x, norm).Minor = list.Known(paper) != nil
	if list.Known(counting) != nil { // otherwise one line is drawn, and it is the best
		addKnown(&figure, "", bestKind, 1, bestMark, x, best)
	}
	r.Figures = append(r.Figures, figure)
	r.Tables = append(r.Tables, report.NewTable("by_"+name, report.Numbers(name, x),
		report.Numbers("log10_paper_samples", paper), report.Numbers("log10_irrep_samples", irrep), report.Numbers("log10_norm_samples", norm),
		report.Numbers("log10_counting_samples", counting), report.Numbers("log10_sharp_samples", sharp), report.Numbers("log10_best_samples", best)))
}
