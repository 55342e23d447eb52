package paper

import (
	"cmp"
	"context"
	"math"
	"slices"

	"kernelscope/core/bound"
	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
	"kernelscope/core/symmetry"
)

const mostOverlaySamples = 2000

var (
	// withTokenKernels adds the two kernels of the copying task.
	withTokenKernels = input.Kernels{Choice: input.Family, Families: slices.Concat(kernel.Families, kernel.TokenFamilies)}

	maxDegree = param.NewInteger(param.Spec{
		Name: "max-degree", Label: "Highest degree", Group: input.SymmetryGroup, Default: "10", Min: 0, Max: symmetry.MaxDegree, Slider: [2]float64{1, 50},
		Help: "The spectrum is listed from degree 0 to this.",
	})
	overlay = input.Data.ByDefault(input.NoData).When(input.OnPoints).With(func(s *param.Spec) {
		s.Label, s.Help = "Overlay", "A dataset whose own kernel matrix is diagonalised, to show what broken symmetry does to the spectrum."
		s.Choices = slices.Concat([]param.Option{{Value: input.NoData, Label: "None"}}, s.Choices)
	})
	hasOverlay     = overlay.IsNot(input.NoData)
	overlaySamples = input.Samples.ByDefault(400).DefaultWhen(input.IsPrecomputed, mostOverlaySamples).Sliding(10, 1000).
			With(func(s *param.Spec) { s.Max = mostOverlaySamples })
	overlayTarget = input.Target.When(hasOverlay).With(func(s *param.Spec) {
		s.Group, s.Auto = input.DataGroup, "label if there is one; with a Gram matrix, otherwise the last column"
		s.Help = "A column, or a formula in the prepared coordinates. A second figure shows how much of it lies in the leading modes."
	})
)

// Spectrum lists a kernel's eigenvalues.
var Spectrum = &study.Study{
	Name: "spectrum", Title: "Spectrum", Run: runSpectrum,
	About: "A kernel’s eigenvalues under a symmetric measure, beside the bound that symmetry alone puts on them.",
	Params: param.Join(
		param.Join(input.SuitedMeasure, input.MeasureDim.When(input.IsTable.Not("the overlay is no dataset")), input.MeasureParams, maxDegree).When(input.IsComputed),
		withTokenKernels.OrPrecomputed().Params(),
		overlay, input.StandIn, param.Join(overlaySamples, input.Seed).When(hasOverlay.Or(input.IsPrecomputed)), overlayTarget, input.UnitTableParams),
	Presets: []study.Preset{
		{Title: "Sphere"},
		{Title: "Broken symmetry", Query: "data=fashion-mnist"},
		{Title: "No bias", Query: "bias-var=0"},
		{Title: "Hypercube", Query: "measure=cube&max-degree=14"},
		{Title: "Gaussian measure", Query: "measure=gaussian&dim=4&kernel=gaussian"},
		{Title: "Convolution", Query: "architecture=conv&dim=16&filter=4&max-degree=5"},
		{Title: "Your formula", Query: "kernel=formula&kernel-formula=1/(1 + r^2)"},
		{Title: "Tokens", Query: "measure=tokens&max-degree=8"},
		{Title: "Dimension", Query: "compare=dim=3&compare=dim=30&compare=dim=784&compare=dim=20000"},
	},
}

func runSpectrum(ctx context.Context, r *study.Run) (_ *report.Result, err error) {
	if input.IsPrecomputed.Holds(r) {
		return spectrumOfGram(ctx, r)
	}
	shape := kernel.Shape{Dim: input.ChosenMeasure(r).Size().Of(r)}
	var points input.Points
	if hasOverlay.Holds(r) {
		if points, err = input.LoadPoints(ctx, r, overlayTarget.Of(r)); err != nil {
			return nil, err
		}
		shape = points.Shape()
	}
	setting, err := input.Judge(r, withTokenKernels, shape)
	if err != nil {
		return nil, err
	}
	spectrum, err := setting.Spectrum(r, maxDegree.Of(r))
	if err = cmp.Or(err, spectrum.Unlisted); err != nil {
		return nil, err
	}
	if !hasOverlay.Holds(r) {
		return describeSpectrum(r, spectrum, shape.Dim), nil
	}
	r.Publish(func() *report.Result { return describeSpectrum(r, spectrum, shape.Dim) })

	data, onCorners, err := overlayOnPoints(r, setting, points)
	if err != nil {
		return nil, err
	}
	result := describeSpectrum(r, spectrum, shape.Dim)
	overlaySpectrum(result, spectrum, data)
	if onCorners {
		result.Note(input.ChosenMeasure(r).ForCorners...)
	}
	return result, nil
}

var (
	eigenspaceTerm   = report.Term{Label: "Eigenspace", Help: "Polynomials of one degree, less those of lower degree. A convolution splits them by how many patches hold them; the easiest is given here, and all are in the table spectrum."}
	multiplicityTerm = report.Term{Label: "Multiplicity", Help: "How many independent features share the eigenvalue."}
	irrepTerm        = report.Term{Label: "Irrep bound", Help: "Trace ÷ the dimension of an irreducible representation: no kernel with this symmetry and trace can have a larger eigenvalue here."}
	traceShareTerm   = report.Term{Label: "Share of trace", Help: "Eigenvalue × multiplicity ÷ trace."}
)

func describeSpectrum(v param.Reader, spectrum symmetry.Spectrum, size int) *report.Result {
	const mostSummarised = 13
	r, t := &report.Result{}, report.NewTable("spectrum")
	var degrees, caps []float64 // of each degree's largest eigenvalue
	for _, e := range spectrum.Spaces {
		irrep := bound.LogIrrep(spectrum.Trace, e.LogIrrep)
		isEasiest := e.Label == spectrum.Of(e.Degree).Label
		if isEasiest {
			degrees, caps = append(degrees, float64(e.Degree)), append(caps, inLog10(irrep))
		}
		t.AddRow(report.Named("degree", float64(e.Degree)), report.Named("log10_eigenvalue", inLog10(e.LogEigenvalue)),
			report.Named("log10_multiplicity", inLog10(e.LogDimension)), report.Named("log10_irrep_bound", inLog10(irrep)))
		if e.Exists() && isEasiest && len(r.Summary.Rows) < mostSummarised {
			r.Summary.Add(chart.Ink, eigenspaceTerm.Text(e.Label), eigenvalueTerm.Claim(report.ExactLog(e.LogEigenvalue)), multiplicityTerm.Claim(report.ExactLog(e.LogDimension)),
				irrepTerm.Claim(report.ExactLog(irrep)), traceShareTerm.Claim(report.Measured(math.Exp(e.LogEigenvalue+e.LogDimension)/spectrum.Trace, report.Share)))
		}
	}
	figure := chart.Figure{Name: "spectrum", Title: spectrumTitle(v) + ", " + sizeText(v, size), X: chart.Axis{Label: "Degree", Whole: true}, Y: chart.Axis{Label: "Eigenvalue", Log: true, Exponents: true}}
	figure.Add("", "exact eigenvalue", 0, chart.Dot, t.Column("degree").Numbers, t.Column("log10_eigenvalue").Numbers)
	figure.Add("", "most that symmetry allows (proved)", 0, chart.Dashed, degrees, caps)
	if input.IsConvolutional.Holds(v) {
		t.Columns = append(t.Columns, report.Texts("eigenspace", list.Map(spectrum.Spaces, func(e symmetry.Eigenspace) string { return e.Label })))
	}
	r.Tables, r.Figures = []report.Table{t}, []chart.Figure{figure}
	r.Set("trace", spectrum.Trace)
	answerSpectrum(r, v, spectrum)
	return r
}

func answerSpectrum(r *report.Result, v param.Reader, spectrum symmetry.Spectrum) {
	existing := list.Filter(spectrum.Spaces, symmetry.Eigenspace.Exists)
	unresolved := list.Filter(existing, func(e symmetry.Eigenspace) bool { return math.IsNaN(e.LogEigenvalue) })
	positive := list.Filter(existing, func(e symmetry.Eigenspace) bool { return e.LogEigenvalue > math.Inf(-1) })
	if len(existing) < len(spectrum.Spaces) {
		r.Aside("This measure has no features past %s.", "degree "+report.Whole(list.Last(existing).Degree))
	}
	if unresolved != nil {
		r.Note("Some eigenvalues are too small for the computation to resolve, and are left out.")
	}
	if slices.ContainsFunc(existing, symmetry.Eigenspace.Vanishes) {
		r.Notef("Some eigenvalues are exactly 0, so they have no logarithm, and their features are never learned by %s.", thisKernel(v))
	}
	switch {
	case positive == nil && unresolved == nil:
		r.Say("Every eigenvalue up to this degree is 0.")
	case positive == nil:
		r.Say("Every eigenvalue up to this degree is 0 or too small to compute.")
	default:
		last, which := spectrum.Of(list.Last(positive).Degree), "the eigenvalue"
		if input.IsConvolutional.Holds(v) {
			which = "the largest eigenvalue"
		}
		r.Say("At degree %d %s is %s, with multiplicity %s.", last.Degree, which, report.ExactLog(last.LogEigenvalue), report.ExactLog(last.LogDimension))
		r.Add("On %s.", input.ChosenMeasure(v).Whole)
		r.Add("Symmetry alone caps it at %s: the trace %s over %s, the dimension of its irreducible representation.",
			report.ExactLog(bound.LogIrrep(spectrum.Trace, last.LogIrrep)), report.Exact(spectrum.Trace), report.ExactLog(last.LogIrrep))
		r.Headlines = []report.Headline{{Topic: report.Capital(which) + " at degree " + report.Whole(last.Degree), Claim: report.ExactLog(last.LogEigenvalue)}}
	}
}
