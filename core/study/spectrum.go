package study

import (
	"fmt"
	"math"
	"slices"

	"kernelscope/core/bound"
	"kernelscope/core/chart"
	"kernelscope/core/linalg"
	"kernelscope/core/symmetry"
)

var (
	hasOverlay = not(is("data", "none"))

	// anyFamily adds the two token kernels of the copying task.
	anyFamily = family.with(func(p *Param) {
		p.Choices = append(slices.Clone(p.Choices), Option{"match", "Match (tokens)"}, Option{"bag", "Bag (tokens)"})
	})
	measureDim = dim.when(not(is("measure", "tokens"))).with(func(p *Param) { p.Group, p.Slider[1] = symmetryGroup, maxDim })
)

const bagNote = "The bag kernel mixes copies of the same representation, so its eigenfunctions are not fixed by symmetry. The copying study bounds it by the norm bound."

func spectrumStudy() *Study {
	return &Study{
		Name: "spectrum", Title: "Spectrum", run: runSpectrum,
		About: "A kernel’s eigenvalues under a symmetric measure, beside the bound that symmetry alone puts on them.",
		Params: slices.Concat(
			[]Param{measure, measureDim.when(not(isTable)), variance}, tokenParams,
			[]Param{{
				Name: "max-degree", Label: "Highest degree", Group: symmetryGroup, Kind: Integer, Default: "10", Min: 0, Max: symmetry.MaxDegree, Slider: [2]float64{1, 50},
				Help: "The spectrum is listed from degree 0 to this.",
			}},
			replace(kernelParams, anyFamily),
			[]Param{data.byDefault("none").with(func(p *Param) {
				p.Label, p.Help = "Overlay", "A dataset whose own kernel matrix is diagonalised, to show what broken symmetry does to the spectrum."
				p.Choices = append([]Option{{"none", "None"}}, p.Choices...)
			}), standIn},
			allWhen(hasOverlay, samples.byDefault("400").with(func(p *Param) { p.Max, p.Slider[1] = 2000, 1000 }), seed),
			replace(tableParams, unitPCA)),
		Presets: []Preset{
			{"Sphere", ""}, {"Broken symmetry", "data=fashion-mnist"}, {"No bias", "bias-var=0"}, {"Hypercube", "measure=cube&max-degree=14"},
			{"Gaussian measure", "measure=gaussian&dim=4&kernel=gaussian"}, {"Tokens", "measure=tokens&max-degree=8"},
			{"Dimension", "compare=dim=3&compare=dim=30&compare=dim=784&compare=dim=20000"},
		},
	}
}

func runSpectrum(r *run) (err error) {
	if r.Values.Text("kernel") == "bag" {
		return uncoveredError(bagNote)
	}
	p := points{dim: r.int("dim")}
	overlay := hasOverlay(r.Values) && r.Values.Text("measure") != "tokens"
	if overlay {
		if p, err = r.points(""); err != nil {
			return err
		}
	} else if hasOverlay(r.Values) {
		r.note("A dataset of points cannot be laid over token sequences.")
	}
	if r.Values.Text("measure") == "tokens" {
		p.dim = 1
	}
	k, err := r.kernel(p.dim)
	if err != nil {
		return err
	}
	m, err := r.measureFor(p.dim, k)
	if err != nil {
		return err
	}
	spectrum, err := r.spectrum(m, k, p.dim, r.int("max-degree"))
	if err != nil {
		return err
	}
	r.describeSpectrum(m, spectrum)
	if !overlay {
		return nil
	}
	r.publish()
	r.resolve("samples", float64(min(r.int("samples"), p.available)))
	eigenvalues, err := r.empirical.get(fmt.Sprint(slices.DeleteFunc(r.spelledOut(), func(s Setting) bool { return s.Name == "max-degree" })), 6, func() ([]float64, error) {
		r.progress("Diagonalising the data’s kernel matrix", 0)
		d, err := r.draw(p, r.int("samples"), 0)
		if err != nil {
			return nil, err
		}
		matrix := k.Matrix(d.x, d.x)
		linalg.Scale(1/float64(d.x.Rows), matrix.Data)
		return linalg.Eigenvalues(matrix)
	})
	if err == nil {
		r.overlaySpectrum(m, spectrum, eigenvalues, p.dim)
	}
	return err
}

func (r *run) describeSpectrum(m symmetry.Measure, spectrum symmetry.Spectrum) {
	t := newTable("spectrum", "degree", "log10_eigenvalue", "log10_multiplicity", "log10_irrep_bound")
	r.Summary.Head = []Term{
		{"Degree", "The eigenspace: polynomials of this degree, less those of lower degree."},
		{"Eigenvalue λ", "How strongly the kernel responds to each feature of this degree."},
		{"Multiplicity", "How many independent features share the eigenvalue."},
		{"Irrep bound", "Trace ÷ multiplicity: no kernel with this symmetry and trace can have a larger eigenvalue here."},
		{"Share of trace", "Eigenvalue × multiplicity ÷ trace."},
	}
	last := -1
	for degree, log := range spectrum.LogEigenvalues {
		logCount := m.LogMultiplicity(degree)
		irrep := bound.LogIrrep(spectrum.Trace, logCount)
		t.add(float64(degree), log/math.Ln10, logCount/math.Ln10, irrep/math.Ln10)
		switch {
		case math.IsInf(logCount, -1):
			r.notef("This measure has no features past degree %d.", slices.Index(t.Column("log10_multiplicity").Numbers, math.Inf(-1))-1)
			continue
		case math.IsNaN(log):
			r.note("Some eigenvalues are too small for the computation to resolve, and are left out.")
		case math.IsInf(log, -1):
			r.note("Some eigenvalues are exactly 0, so they have no logarithm, and features of those degrees are never learned.")
		default:
			last = degree
		}
		if degree <= 12 {
			r.Summary.add(chart.Ink, count(degree), chart.Power(log/math.Ln10), chart.Power(logCount/math.Ln10), chart.Power(irrep/math.Ln10), chart.Number(100*math.Exp(log-irrep))+"%")
		}
	}
	figure := chart.Figure{X: chart.Axis{Label: "Degree", Whole: true}, Y: chart.Axis{Label: "Eigenvalue", Log: true, Exponents: true}}
	figure.Add("", "eigenvalue (exact)", 0, chart.Dot, t.Column("degree").Numbers, t.Column("log10_eigenvalue").Numbers)
	figure.Add("", "irrep bound (proved)", 0, chart.Dashed, t.Column("degree").Numbers, t.Column("log10_irrep_bound").Numbers)
	r.Tables, r.Figures = []Table{t}, []chart.Figure{figure}
	r.set("trace", spectrum.Trace)
	r.Answer = "Every eigenvalue up to this degree is 0."
	if last >= 0 {
		logCount := m.LogMultiplicity(last)
		r.Answer = fmt.Sprintf("At degree %d the eigenvalue is %s, with multiplicity %s.", last, chart.Power(spectrum.LogEigenvalues[last]/math.Ln10), chart.Power(logCount/math.Ln10))
		r.Detail = fmt.Sprintf("On %s. Symmetry alone caps it at %s, the trace %s over that multiplicity.",
			measureNames[r.Values.Text("measure")], chart.Power(bound.LogIrrep(spectrum.Trace, logCount)/math.Ln10), chart.Number(spectrum.Trace))
	}
}

// overlaySpectrum plots the data's eigenvalues by rank, over the staircase that symmetry gives.
func (r *run) overlaySpectrum(m symmetry.Measure, spectrum symmetry.Spectrum, eigenvalues []float64, dim int) {
	n := float64(len(eigenvalues))
	t := newTable("empirical", "rank", "eigenvalue")
	for i, value := range eigenvalues {
		if value > 1e-13*eigenvalues[0] { // the rest is rounding
			t.add(float64(i+1), value)
		}
	}
	degrees := slices.DeleteFunc(mapOver(r.Tables[0].Column("degree").Numbers, func(d float64) int { return int(d) }), func(d int) bool { return spectrum.Eigenvalue(d) == 0 })
	slices.SortStableFunc(degrees, func(a, b int) int { return int(math.Copysign(1, spectrum.Eigenvalue(b)-spectrum.Eigenvalue(a))) })
	var ranks, steps []float64
	for start, i := 1.0, 0; i < len(degrees) && start < n; i++ {
		end := start + math.Exp(m.LogMultiplicity(degrees[i]))
		ranks, steps = append(ranks, start, min(end, n)), append(steps, spectrum.Eigenvalue(degrees[i]), spectrum.Eigenvalue(degrees[i]))
		start = end
	}
	figure := chart.Figure{Title: r.dataTitle(dim), X: chart.Axis{Label: "Rank", Log: true}, Y: chart.Axis{Label: "Eigenvalue", Log: true}}
	figure.Add("data", "eigenvalue of K ÷ P (measured)", 1, chart.Dot, t.Column("rank").Numbers, t.Column("eigenvalue").Numbers)
	figure.Add("symmetric", "eigenvalue (exact)", 0, chart.Solid, ranks, steps)
	r.Tables, r.Figures = append(r.Tables, t), append([]chart.Figure{figure}, r.Figures...)
	r.note("Symmetry makes whole groups of eigenvalues equal. Data without it splits each step, and so does a finite sample of symmetric data.")
}
