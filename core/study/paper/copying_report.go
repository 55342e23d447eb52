package paper

import (
	"cmp"
	"math"

	"kernelscope/core/bound"
	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study/input"
	"kernelscope/core/symmetry"
)

// Olsson et al. (2022), as the paper quotes them, saw induction heads form at this size after about this many tokens.
var olssonSize = symmetry.Tokens{Context: 8192, Vocabulary: 65536}

const olssonTokens = 2e9

var sequencesAxis = chart.Axis{Label: "Sequences needed at the least, P*", Log: true, Exponents: true}

type copyingReport struct {
	param.Values
	symmetry.Tokens
	layer         *kernel.Attention // nil for the paper's task, on whole sequences
	trace         float64
	logGain       float64 // the mean of Phi K Phi; NaN if it is not known
	eigenfunction bool    // the feature is known to be one, so that its gain is its eigenvalue
}

// scaling returns the factor that brings a kernel of some trace to the one that is asked for.
func (c copyingReport) scaling(ownTrace float64) float64 {
	if input.UnitTrace.Of(c) && !trace.HasValue(c) {
		return 1 / ownTrace
	}
	return cmp.Or(trace.Of(c), ownTrace) / ownTrace
}

// rescale records a kernel's spectrum after its scaling, and returns that. It is the same as dividing the ridge.
func (c *copyingReport) rescale(ownTrace, logGain float64) float64 {
	factor := c.scaling(ownTrace)
	c.trace, c.logGain = factor*ownTrace, logGain+math.Log(factor)
	return factor
}

// least returns the logarithms of sequences at any context and vocabulary. Irrep is the corrected eq 25, or for attention
// its counterpart. Only attention has its eigenvalue at every size.
func (c copyingReport) least(measure symmetry.Tokens) bound.Least {
	ridge, level := input.Ridge.Of(c), input.Level.Of(c)
	if c.layer == nil {
		demand := bound.CopyingDemand(ridge, level, measure.Context, measure.Vocabulary)
		least := demand.Least(math.NaN(), math.Log(symmetry.Copying{Tokens: measure}.Dimension()), c.trace)
		least.Sharp = math.NaN()
		return least
	}
	task := symmetry.PreviousToken{Tokens: measure}
	factor := c.scaling(task.Trace(*c.layer))
	logEigenvalue := task.LogEigenvalue(*c.layer) + math.Log(factor)
	return bound.AttentionDemand(ridge, level, task).Least(logEigenvalue, math.Log(task.Dimension()), factor*task.Trace(*c.layer))
}

// A copyingProof is the largest count that is proved, and its words.
type copyingProof struct {
	log         float64 // of sequences
	name, scope string
}

// prove sets the values of the bounds that need more than symmetry, and returns the largest of all.
func (c copyingReport) prove(r *report.Result, least bound.Least) copyingProof {
	ridge, level := input.Ridge.Of(c), input.Level.Of(c)
	demand, scope := bound.CopyingDemand(ridge, level, c.Context, c.Vocabulary), "this kernel and any text"
	switch {
	case math.IsNaN(c.logGain):
		return copyingProof{least.Norm, "the norm bound", "any text and any kernel with this symmetry and trace"}
	case !c.eigenfunction:
		return copyingProof{demand.LogNormSamples(c.logGain), "the norm bound", scope}
	case c.layer != nil:
		demand = bound.AttentionDemand(ridge, level, symmetry.PreviousToken{Tokens: c.Tokens})
		scope = "one infinitely wide attention layer and any text"
	}
	best := copyingProof{demand.LogSharpSamples(c.logGain), "the sharp bound", scope}
	r.Set("log10_paper_samples", inLog10(demand.LogPaperSamples(c.logGain)))
	r.Set("log10_eigenvalue", inLog10(c.logGain))
	r.Set("log10_sharp_samples", inLog10(best.log))
	if c.layer == nil { // there the counting bound is never the smaller
		best.name = "the counting bound"
		best.log = bound.CopyingCounting(ridge, c.logGain, symmetry.Copying{Tokens: c.Tokens}).LogSamples(level)
		r.Set("log10_counting_samples", inLog10(best.log))
	}
	return best
}

func (c copyingReport) bounds() (*report.Result, exampleReport) {
	r, least := &report.Result{}, c.least(c.Tokens)
	r.Set("log10_irrep_samples", inLog10(least.Irrep))
	r.Set("log10_norm_samples", inLog10(least.Norm))
	r.Set("trace", c.trace)
	best := c.prove(r, least)
	r.Set("log10_best_samples", inLog10(best.log))
	words := exampleReport{task: "the copying feature", proved: report.ProvedLog(best.log, report.Sequences), data: "this text"}
	task := report.Capital(levelOf(c, words.task))
	switch {
	case math.IsInf(c.logGain, -1):
		sayNever(r, c, words.task)
	case words.proved.IsNever():
		r.Say("%s takes %s, by %s.", task, words.proved, best.name)
		r.Note(neverAll)
	default:
		r.Say("%s takes %s, or %s, by %s.", task, words.proved, words.proved.Times(c.Context, report.Tokens), best.name)
		r.Add("%s, judged on uniform tokens, for %s.", atRidge(c), best.scope)
		if paper := report.ProvedLog(r.Value("log10_paper_samples")*math.Ln10, report.Sequences); paper.IsKnown() {
			r.Add("The paper’s eq 8 gives %s.", paper)
		}
	}
	if c.layer == nil {
		r.Aside("The feature of the paper’s eq 23 is used without its term −1/V, and eq 25 (log10_irrep_samples) with the √L that it lacks. " +
			"Eq 25 also needs the feature to be an eigenfunction, which symmetry alone does not ensure; the norm bound does not.")
	}
	if c.Tokens == olssonSize {
		compareWithOlsson(r, words.proved)
	}
	words.addBound(r, c)
	r.Trend.Axis = sequencesAxis
	c.plotAlong(r, input.Context, "V", func(m *symmetry.Tokens) (along, fixed *int) { return &m.Context, &m.Vocabulary })
	c.plotAlong(r, input.Vocabulary, "L", func(m *symmetry.Tokens) (along, fixed *int) { return &m.Vocabulary, &m.Context })
	return r, words
}

// compareWithOlsson sets a count that is proved at their size beside what they saw.
func compareWithOlsson(r *report.Result, proved report.Claim) {
	times := proved.Times(olssonSize.Context, report.Tokens).Value / olssonTokens
	if math.IsInf(times, 0) {
		return
	}
	r.Add("The largest count is %s times the 2 × 10⁹ tokens after which Olsson et al. saw induction heads form at this size.",
		report.Exact(linalg.Significant(times, 2)))
	r.Add("The two need not agree: the bound depends on the ridge and judges on uniform tokens, while their networks are masked and learn features.")
}

// plotAlong varies one of the two sizes, with the other as the user has it and as Olsson et al. had.
func (c copyingReport) plotAlong(r *report.Result, varied param.Handle[int], fixedSymbol string, sizesOf func(*symmetry.Tokens) (along, fixed *int)) {
	const plottedSizes = 20
	theirs, first := olssonSize, 2
	theirAlong, theirFixed := sizesOf(&theirs)
	if c.layer != nil {
		first = symmetry.LeastAttentionContext
	}
	sizes := list.LogSpaced(first, max(4*(*theirAlong), varied.Of(c)), plottedSizes)
	t := report.NewTable("by_" + varied.Name)
	figure := chart.Figure{Name: "by-" + varied.Name, Title: "Copying the previous token", X: chart.Axis{Label: varied.Label, Log: true}, Y: sequencesAxis, Joint: true}
	figure.Caption = "The ring marks the 2 × 10⁹ tokens, in sequences of 8,192, after which Olsson et al. saw induction heads form."
	for color, measure := range []symmetry.Tokens{c.Tokens, theirs} {
		along, fixed := sizesOf(&measure)
		group := fixedSymbol + " = " + report.Whole(*fixed)
		var irrep, norm, sharp []float64
		for _, size := range sizes {
			*along = size
			least := c.least(measure)
			irrep, norm, sharp = append(irrep, inLog10(least.Irrep)), append(norm, inLog10(least.Norm)), append(sharp, inLog10(least.Sharp))
			t.AddRow(report.Named("context", float64(measure.Context)), report.Named("vocabulary", float64(measure.Vocabulary)),
				report.Named("log10_irrep_samples", list.Last(irrep)), report.Named("log10_norm_samples", list.Last(norm)), report.Named("log10_sharp_samples", list.Last(sharp)))
		}
		const anyKernel = "for any symmetric kernel (proved)"
		switch x := list.Floats(sizes); {
		case c.layer != nil:
			figure.Add(group, "for this attention layer (proved)", color, chart.Solid, x, sharp)
			figure.Add(group, anyKernel, color, chart.Dashed, x, norm)
		case !c.eigenfunction:
			figure.Add(group, anyKernel, color, chart.Solid, x, norm)
		default:
			figure.Add(group, anyKernel, color, chart.Solid, x, norm)
			figure.Add(group, "if the feature is an eigenfunction (proved)", color, chart.Dashed, x, irrep)
		}
		if *fixed == *theirFixed {
			figure.Add(group, "Olsson et al., in sequences", color, chart.Ring, []float64{float64(*theirAlong)}, []float64{math.Log10(olssonTokens / float64(olssonSize.Context))})
			break
		}
	}
	r.Tables, r.Figures = append(r.Tables, t), append(r.Figures, figure)
}
