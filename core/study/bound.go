package study

import (
	"fmt"
	"math"
	"slices"

	"kernelscope/core/bound"
	"kernelscope/core/chart"
	"kernelscope/core/symmetry"
)

var (
	isBare = is("measure", "other")
	trace  = Param{
		Name: "trace", Label: "Trace", Group: kernelGroup, Default: "1", Min: 1e-100, Max: 1e100, Slider: [2]float64{0.1, 100}, Log: true,
		Help: "The mean of k(x, x) under the measure, which is the sum of all eigenvalues.",
	}
)

func normParam(name, label, help string) Param {
	return Param{Name: name, Label: label, Help: help, Group: targetGroup, Default: "1", Min: 1e-100, Max: 1e100, Slider: [2]float64{0.1, 10}, Log: true}
}

func boundStudy() *Study {
	return &Study{
		Name: "bound", Title: "Calculator", run: runBound,
		About: "The paper’s five steps from a symmetry to a least number of samples, with your numbers in each.",
		Params: slices.Concat(
			[]Param{
				measure.with(func(p *Param) {
					p.Choices = append(slices.Clone(p.Choices), Option{"other", "Another group"})
					p.DefaultFor = func(v Values) string {
						if v.Given("irrep-dim") {
							return "other"
						}
						return measure.Default
					}
				}),
				measureDim.when(not(isBare)), variance,
			}, tokenParams,
			allWhen(isBare, Param{
				Name: "irrep-dim", Label: "Irrep dimension", Group: symmetryGroup, Default: "1000", Min: 1, Max: 1e300, Slider: [2]float64{1, 1e12}, Log: true,
				Help: "The dimension of the irreducible representation that your feature lies in.",
			}, Param{
				Name: "eigenfunction", Label: "Known eigenfunction", Group: symmetryGroup, Kind: Flag,
				Help: "Set this only if the feature is an eigenfunction of the kernel, as it is when its representation occurs once. Otherwise the norm bound answers.",
			}),
			allWhen(not(isBare), replace(kernelParams, anyFamily)...),
			[]Param{
				trace.auto("the kernel’s own, or 1").with(func(p *Param) { p.Follows = []string{"measure", "kernel"} }), ridge,
				{
					Name: "degree", Label: "Degree", Group: targetGroup, Kind: Integer, Default: "3", Min: 0, Max: symmetry.MaxDegree, Slider: [2]float64{0, 20},
					Help: "The degree of the feature.", Applies: not(isBare),
				},
				level,
				normParam("overlap", "Overlap", "The mean of feature × target under the measure, for a feature of unit norm."),
				normParam("feature-norm", "Feature norm", "The root mean square of the feature over the training data."),
				normParam("target-norm", "Target norm", "The root mean square of the target over the training data."),
			}),
		Presets: []Preset{
			{"Cubic at d = 14", ""}, {"MNIST’s 784 pixels", "dim=784"}, {"Hypercube", "measure=cube&dim=30&degree=5"},
			{"Tokens", "measure=tokens&context=512&vocabulary=50000&degree=2"}, {"Your own group", "measure=other"},
		},
	}
}

// A calculation is the three lower bounds at one dimension and degree, as natural logarithms.
type calculation struct {
	logCount, logEigenvalue, trace float64
	paper, irrep, norm             float64
}

func (r *run) demand() bound.Demand {
	return bound.Demand{Ridge: r.Float("ridge"), Level: r.Float("level"), Overlap: r.Float("overlap"), FeatureNorm: r.Float("feature-norm"), TargetNorm: r.Float("target-norm")}
}

func (r *run) calculation(logCount, logEigenvalue, trace float64) calculation {
	if r.Given("trace") { // the kernel is rescaled to it
		logEigenvalue, trace = logEigenvalue+math.Log(r.Float("trace")/trace), r.Float("trace")
	}
	d, irrep := r.demand(), bound.LogIrrep(trace, logCount)
	if math.IsInf(logCount, -1) {
		logEigenvalue, irrep = nan, nan
	}
	return calculation{logCount, logEigenvalue, trace, d.LogPaperSamples(logEigenvalue), d.LogPaperSamples(irrep), d.LogNormSamples(irrep)}
}

// calculate returns every degree up to maxDegree, at a size: the dimension, or the context of token sequences.
func (r *run) calculate(size, maxDegree int) ([]calculation, error) {
	d := size
	if r.Values.Text("measure") == "tokens" {
		d = 1
	}
	k, err := r.kernel(d)
	if err != nil {
		return nil, err
	}
	m, err := r.measureFor(d, k)
	if tokens, is := m.(symmetry.Tokens); is {
		tokens.Context = size
		m = tokens
	}
	if err != nil {
		return nil, err
	}
	spectrum, err := r.spectrum(m, k, size, maxDegree)
	calculations := make([]calculation, len(spectrum.LogEigenvalues))
	for degree, log := range spectrum.LogEigenvalues {
		calculations[degree] = r.calculation(m.LogMultiplicity(degree), log, spectrum.Trace)
	}
	return calculations, err
}

func runBound(r *run) error {
	switch {
	case r.Float("ridge") == 0:
		return uncoveredError(noRidgeNote)
	case r.active("kernel") == "bag":
		return uncoveredError(bagNote)
	case isBare(r.Values):
		r.bareBound()
		return nil
	}
	sizeParam, degree := r.study.Param("dim"), r.int("degree")
	if r.Values.Text("measure") == "tokens" {
		sizeParam = r.study.Param("context")
	}
	size := r.int(sizeParam.Name)
	byDegree, err := r.calculate(size, max(degree, 10))
	if err != nil {
		return err
	}
	c := byDegree[degree]
	if math.IsInf(c.logCount, -1) {
		return blame("degree", "degree %d does not exist here: it cannot exceed %s, %d", degree, sizeParam.Name, size)
	}
	r.explain(c, true)
	sizes := slices.Compact(slices.Sorted(slices.Values(append(logSpaced(2, min(int(sizeParam.Max), max(1000, size)), 10), size))))
	bySize := make([]calculation, len(sizes))
	for i, size := range sizes {
		all, err := r.calculate(size, degree)
		if err != nil {
			return err
		}
		bySize[i] = all[degree]
	}
	degrees := make([]float64, len(byDegree))
	for i := range degrees {
		degrees[i] = float64(i)
	}
	r.plotBounds(sizeParam.Name, chart.Axis{Label: sizeParam.Label, Log: true}, toFloats(sizes), bySize, float64(size), true)
	r.plotBounds("degree", chart.Axis{Label: "Degree", Whole: true}, degrees, byDegree, float64(degree), true)
	return nil
}

func (r *run) bareBound() {
	size, trace := r.Float("irrep-dim"), r.orElse("trace", 1)
	r.explain(r.calculation(math.Log(size), nan, trace), r.flag("eigenfunction"))
	sizes := []float64{1, size, max(1e6, min(1e300, size*1000))}
	calculations := mapOver(sizes, func(size float64) calculation { return r.calculation(math.Log(size), nan, trace) })
	r.plotBounds("irrep_dim", chart.Axis{Label: "Irrep dimension", Log: true}, sizes, calculations, size, r.flag("eigenfunction"))
}

var neededAxis = chart.Axis{Label: "Samples needed at the least, P*", Log: true, Exponents: true}

func (r *run) plotBounds(name string, axis chart.Axis, x []float64, calculations []calculation, here float64, eigenfunction bool) {
	t := newTable("by_"+name, name, "log10_paper_samples", "log10_irrep_samples", "log10_norm_samples")
	for i, c := range calculations {
		if !eigenfunction {
			c.irrep = nan
		}
		t.add(x[i], c.paper/math.Ln10, c.irrep/math.Ln10, c.norm/math.Ln10)
	}
	figure := chart.Figure{X: axis, Y: neededAxis, Rules: []chart.Rule{{Kind: "your setting", Color: chart.Ink, At: here}}}
	for i, group := range []string{"exact λ", "irrep bound", "norm bound"} {
		y, mark := t.Columns[i+1].Numbers, chart.Solid
		if i == 0 && axis.Whole { // a line would vanish between the zeros of alternate degrees
			mark = chart.Dot
		}
		if defined(y) {
			figure.Add(group, "", i, mark, x, y)
		}
	}
	r.Tables, r.Figures = append(r.Tables, t), append(r.Figures, figure)
}

// symmetries holds the first three steps in words, and the formula of the irrep's dimension.
var symmetries = map[string][4]string{
	"sphere": {"The kernel is unchanged when both inputs are rotated.", "The uniform measure on the unit sphere has that symmetry, and holds any data once its rows are scaled to length 1.",
		"The spherical harmonics of one degree form one irreducible representation.", "(2l + d − 2)/l × C(l + d − 3, l − 1)"},
	"cube": {"The kernel is unchanged when coordinates are permuted or their signs flipped.", "The uniform measure on the hypercube has that symmetry, and holds data whose coordinates are all ±1/√d.",
		"The products of l coordinates form one irreducible representation.", "C(d, l)"},
	"gaussian": {"The kernel is unchanged by rotations, and is a product or a sum over coordinates.", "The Gaussian measure has that symmetry, and holds any data.",
		"The Hermite functions of one total degree share one eigenvalue.", "C(l + d − 1, l)"},
	"tokens": {"The kernel is unchanged when positions are permuted, or the symbols at any one position.", "Uniform tokens have that symmetry, and hold any text.",
		"The functions of exactly l positions form one irreducible representation.", "C(L, l) (V − 1)^l"},
	"other": {"You know a group that leaves the kernel unchanged.", "Take any measure with that symmetry whose support holds the data.",
		"The feature lies in one irreducible representation of that group.", "given"},
}

// explain gives the answer and the five steps.
func (r *run) explain(c calculation, eigenfunction bool) {
	d, words, n := r.demand(), symmetries[r.Values.Text("measure")], chart.Number
	irrep, exact := chart.Power(bound.LogIrrep(c.trace, c.logCount)/math.Ln10), chart.Power(c.logEigenvalue/math.Ln10)
	setting := "d = " + r.active("dim")
	if r.active("dim") == "" {
		setting = fmt.Sprintf("L = %s, V = %s", r.active("context"), r.active("vocabulary"))
	}
	if setting += ", l = " + r.active("degree"); isBare(r.Values) {
		setting = "supp q ⊇ data"
	}
	eigenvalue := fmt.Sprintf("λ ≤ trace / N = %s / %s = %s", n(c.trace), chart.Power(c.logCount/math.Ln10), irrep)
	best, used, how := c.irrep, irrep, "eq 8 with the irrep bound"
	if !math.IsNaN(c.paper) {
		best, used, how, eigenvalue = c.paper, exact, "eq 8 with this kernel’s exact eigenvalue", eigenvalue+";  exactly, λ = "+exact
	}
	last := Step{"Sample bound", "The theorem (eq 8) turns the eigenvalue into a number of samples.",
		fmt.Sprintf("P* ≥ σ² (1 − ε) |overlap| / (λ ‖φ‖ ‖y‖) = %s × %s × %s / (%s × %s × %s) = %s", n(d.Ridge), n(d.Level), n(d.Overlap), used, n(d.FeatureNorm), n(d.TargetNorm), chart.Power(best/math.Ln10))}
	if !eigenfunction {
		best, how = c.norm, "the norm bound, which does not need the feature to be an eigenfunction"
		last.Text = "Eq 8 needs an eigenfunction, and symmetry does not make one if the representation occurs more than once. The norm bound holds for any feature."
		last.Formula = fmt.Sprintf("P* ≥ 4 σ² (1 − ε)² overlap² / (λ ‖y‖²) = 4 × %s × %s² × %s² / (%s × %s²) = %s", n(d.Ridge), n(d.Level), n(d.Overlap), irrep, n(d.TargetNorm), chart.Power(best/math.Ln10))
		r.note("log10_irrep_samples holds only if the feature is an eigenfunction.")
	}
	r.Steps = []Step{
		{"Symmetry", words[0], "k(gx, gx′) = k(x, x′)"},
		{"Measure", words[1], "q(gx) = q(x);  " + setting},
		{"Irrep", words[2], "N = " + words[3] + " = " + chart.Power(c.logCount/math.Ln10)},
		{"Eigenvalue bound", "Its N features share one eigenvalue, and all eigenvalues sum to the trace.", eigenvalue},
		last,
	}
	name := "the feature"
	if !isBare(r.Values) {
		name = "a " + degreeName(r.int("degree")) + " feature"
	}
	r.Answer = fmt.Sprintf("%s of %s takes at least %s samples.", share(d.Level), name, atLeast(best))
	r.Detail = fmt.Sprintf("At ridge %s, for any training data with these norms, judged on the whole measure. From %s.", n(d.Ridge), how)
	switch {
	case math.IsInf(c.paper, 1):
		r.Answer, r.Detail = "This kernel never learns "+name+".", "Its eigenvalue is exactly 0, so no number of samples helps."
		r.note("The eigenvalue is 0, so the bound from it is infinite.")
	case math.IsNaN(c.paper):
		r.note("The exact eigenvalue is not known here, so only its irrep bound is used.")
	}
	r.set("log10_paper_samples", c.paper/math.Ln10)
	r.set("log10_irrep_samples", c.irrep/math.Ln10)
	r.set("log10_norm_samples", c.norm/math.Ln10)
	r.set("log10_eigenvalue", c.logEigenvalue/math.Ln10)
	r.set("log10_multiplicity", c.logCount/math.Ln10)
	r.set("trace", c.trace)
	r.trend = []metric{{neededAxis, "", "proved", chart.Solid, best / math.Ln10}}
}
