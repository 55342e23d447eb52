package paper

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"kernelscope/core/bound"
	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/learnability"
	"kernelscope/core/linalg"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
	"kernelscope/core/symmetry"
)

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
	overlaySamples = input.Samples.ByDefault(400).Sliding(10, 1000).With(func(s *param.Spec) { s.Max = 2000 })
)

// Spectrum lists a kernel's eigenvalues.
var Spectrum = &study.Study{
	Name: "spectrum", Title: "Spectrum", Run: runSpectrum,
	About: "A kernel’s eigenvalues under a symmetric measure, beside the bound that symmetry alone puts on them.",
	Params: param.Join(
		input.Measure, input.MeasureDim.When(input.IsTable.Not("the overlay is no dataset")), input.MeasureParams, maxDegree, withTokenKernels.Params(),
		overlay, input.StandIn, param.Join(overlaySamples, input.Seed).When(hasOverlay), input.UnitTableParams),
	Presets: []study.Preset{
		{Title: "Sphere"},
		{Title: "Broken symmetry", Query: "data=fashion-mnist"},
		{Title: "No bias", Query: "bias-var=0"},
		{Title: "Hypercube", Query: "measure=cube&max-degree=14"},
		{Title: "Gaussian measure", Query: "measure=gaussian&dim=4&kernel=gaussian"},
		{Title: "Tokens", Query: "measure=tokens&max-degree=8"},
		{Title: "Dimension", Query: "compare=dim=3&compare=dim=30&compare=dim=784&compare=dim=20000"},
	},
}

func runSpectrum(ctx context.Context, r *study.Run) (_ *report.Result, err error) {
	size := input.ChosenMeasure(r).Size().Of(r)
	var points input.Points
	if hasOverlay.Holds(r) {
		if points, err = input.LoadPoints(ctx, r, ""); err != nil {
			return nil, err
		}
		size = points.Dim()
	}
	setting, err := input.Judge(r, withTokenKernels, size)
	if err != nil {
		return nil, err
	}
	spectrum, err := setting.Spectrum(r, maxDegree.Of(r))
	if err != nil {
		return nil, err
	}
	if !hasOverlay.Holds(r) {
		return describeSpectrum(r, spectrum, size), nil
	}
	r.Publish(func() *report.Result { return describeSpectrum(r, spectrum, size) })

	overlaySamples.Resolve(r, min(overlaySamples.Of(r), points.Available()))
	draw, err := points.Draw(setting.Space(), overlaySamples.Of(r), 0)
	if err != nil {
		return nil, points.BlameRow(err)
	}
	type key struct {
		kernel kernel.Kernel
		x      linalg.Matrix
	}
	eigenvalues, err := study.Cached(r, 6, key{setting.Kernel, draw.X}, func(k key) ([]float64, error) {
		r.Stage("Diagonalising the data’s kernel matrix")
		return learnability.EmpiricalSpectrum(k.kernel, k.x)
	})
	if err != nil {
		return nil, err
	}
	result := describeSpectrum(r, spectrum, size)
	overlaySpectrum(result, spectrum, eigenvalues, draw.X.Rows, points.Title)
	if symmetry.AreCorners(draw.X) {
		result.Note(input.ChosenMeasure(r).ForCorners...)
	}
	return result, nil
}

var (
	eigenspaceTerm   = report.Term{Label: "Eigenspace", Help: "Polynomials of one degree, less those of lower degree."}
	multiplicityTerm = report.Term{Label: "Multiplicity", Help: "How many independent features share the eigenvalue."}
	irrepTerm        = report.Term{Label: "Irrep bound", Help: "Trace ÷ multiplicity: no kernel with this symmetry and trace can have a larger eigenvalue here."}
	traceShareTerm   = report.Term{Label: "Share of trace", Help: "Eigenvalue × multiplicity ÷ trace."}
)

func describeSpectrum(v param.Reader, spectrum symmetry.Spectrum, size int) *report.Result {
	const mostSummarised = 13
	r, t := &report.Result{}, report.NewTable("spectrum")
	for _, e := range spectrum.Spaces {
		irrep := bound.LogIrrep(spectrum.Trace, e.LogDimension)
		t.AddRow(report.Named("degree", float64(e.Degree)), report.Named("log10_eigenvalue", inLog10(e.LogEigenvalue)),
			report.Named("log10_multiplicity", inLog10(e.LogDimension)), report.Named("log10_irrep_bound", inLog10(irrep)))
		if e.Exists() && len(r.Summary.Rows) < mostSummarised {
			r.Summary.Add(chart.Ink, eigenspaceTerm.Text(e.Label), eigenvalueTerm.Claim(report.ExactLog(e.LogEigenvalue)), multiplicityTerm.Claim(report.ExactLog(e.LogDimension)),
				irrepTerm.Claim(report.ExactLog(irrep)), traceShareTerm.Claim(report.Measured(math.Exp(e.LogEigenvalue-irrep), report.Share)))
		}
	}
	figure := chart.Figure{Title: spectrumTitle(v) + ", " + sizeText(v, size), X: chart.Axis{Label: "Degree", Whole: true}, Y: chart.Axis{Label: "Eigenvalue", Log: true, Exponents: true}}
	figure.Add("", "exact eigenvalue", 0, chart.Dot, t.Column("degree").Numbers, t.Column("log10_eigenvalue").Numbers)
	figure.Add("", "most that symmetry allows (proved)", 0, chart.Dashed, t.Column("degree").Numbers, t.Column("log10_irrep_bound").Numbers)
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
		r.Notef("This measure has no features past %s.", list.Last(existing).Label)
	}
	if unresolved != nil {
		r.Note("Some eigenvalues are above 0 but too small for the computation to resolve, and are left out.")
	}
	if slices.ContainsFunc(existing, symmetry.Eigenspace.Vanishes) {
		r.Note("Some eigenvalues are exactly 0, so they have no logarithm, and features of those degrees are never learned.")
	}
	switch {
	case positive == nil && unresolved == nil:
		r.Say("Every eigenvalue up to this degree is 0.")
	case positive == nil:
		r.Say("Every eigenvalue up to this degree is 0 or too small to compute.")
	default:
		last := list.Last(positive)
		r.Say("At %s the eigenvalue is %s, with multiplicity %s.", last.Label, report.ExactLog(last.LogEigenvalue), report.ExactLog(last.LogDimension))
		r.Add("On %s.", input.ChosenMeasure(v).Whole)
		r.Add("Symmetry alone caps it at %s, the trace %s over that multiplicity.", report.ExactLog(bound.LogIrrep(spectrum.Trace, last.LogDimension)), report.Exact(spectrum.Trace))
		r.Headlines = []report.Headline{{Topic: "The eigenvalue at " + last.Label, Claim: report.ExactLog(last.LogEigenvalue)}}
	}
}

// overlaySpectrum plots the data's eigenvalues by rank, over the staircase that symmetry gives.
func overlaySpectrum(r *report.Result, spectrum symmetry.Spectrum, eigenvalues []float64, samples int, title string) {
	ranks := list.Floats(list.Count(len(eigenvalues) + 1)[1:])
	spaces := list.Filter(spectrum.Spaces, func(e symmetry.Eigenspace) bool { return e.Eigenvalue() > 0 })
	slices.SortStableFunc(spaces, func(a, b symmetry.Eigenspace) int { return cmp.Compare(b.LogEigenvalue, a.LogEigenvalue) })
	var edges, steps []float64
	start := 1.0
	for _, e := range spaces {
		if start >= float64(samples) {
			break
		}
		end := start + math.Exp(e.LogDimension)
		edges, steps = append(edges, start, min(end, float64(samples))), append(steps, e.Eigenvalue(), e.Eigenvalue())
		start = end
	}
	figure := chart.Figure{Title: title, X: chart.Axis{Label: "Rank", Log: true}, Y: chart.Axis{Label: "Eigenvalue", Log: true}, Joint: true}
	figure.Add("data", "measured on the kernel matrix, per sample", 1, chart.Dot, ranks, eigenvalues)
	figure.Add("symmetric", "exact, under the measure", 0, chart.Solid, edges, steps)
	r.Tables = append(r.Tables, report.NewTable("empirical", report.Numbers("rank", ranks), report.Numbers("eigenvalue", eigenvalues)))
	r.Figures = slices.Insert(r.Figures, 0, figure)
	answerOverlay(r, spaces, eigenvalues)
	r.Note("Symmetry makes whole groups of eigenvalues equal. Data without it splits each step, and so does a finite sample of symmetric data.")
}

// answerOverlay says what the data makes of the first step of the staircase that is wider than one rank.
func answerOverlay(r *report.Result, descending []symmetry.Eigenspace, eigenvalues []float64) {
	first := 0
	for _, e := range descending {
		width := math.Round(math.Exp(e.LogDimension))
		if float64(first)+width > float64(len(eigenvalues)) {
			return
		}
		end := first + int(width)
		if width > 1 {
			high, low := report.Measured(eigenvalues[first], report.Plain), report.Measured(eigenvalues[end-1], report.Plain)
			r.Say("Symmetry gives the %s features of %s one eigenvalue, %s; at their ranks, the data’s fall from %s to %s.",
				report.Whole(int(width)), e.Label, report.ExactLog(e.LogEigenvalue), high, low)
			topic := "The data’s eigenvalue at the %s rank of " + e.Label
			r.Headlines = []report.Headline{{Topic: fmt.Sprintf(topic, "first"), Claim: high}, {Topic: fmt.Sprintf(topic, "last"), Claim: low}}
			return
		}
		first = end
	}
}
