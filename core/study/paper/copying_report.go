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
	logEigenvalue float64 // NaN unless the feature is known to have one
}

// gain returns the factor that brings a kernel of some trace to the one that is asked for.
func (c copyingReport) gain(ownTrace float64) float64 {
	if input.UnitTrace.Of(c) && !trace.HasValue(c) {
		return 1 / ownTrace
	}
	return cmp.Or(trace.Of(c), ownTrace) / ownTrace
}

// rescale records a kernel's spectrum after its gain, and returns that. It is the same as dividing the ridge.
func (c *copyingReport) rescale(ownTrace, logEigenvalue float64) float64 {
	gain := c.gain(ownTrace)
	c.trace, c.logEigenvalue = gain*ownTrace, logEigenvalue+math.Log(gain)
	return gain
}

// copyingBounds are logarithms of sequences. Irrep is the corrected eq 25, or for attention its counterpart.
type copyingBounds struct {
	bound.Least
	sharp float64 // of attention alone
}

// least returns the bounds at any context and vocabulary.
func (c copyingReport) least(measure symmetry.Tokens) copyingBounds {
	ridge, level := input.Ridge.Of(c), input.Level.Of(c)
	if c.layer == nil {
		demand := bound.CopyingDemand(ridge, level, measure.Context, measure.Vocabulary)
		return copyingBounds{demand.Least(c.logEigenvalue, math.Log(symmetry.Copying{Tokens: measure}.Dimension()), c.trace), math.NaN()}
	}
	task := symmetry.PreviousToken{Tokens: measure}
	demand, gain := bound.AttentionDemand(ridge, level, task), c.gain(task.Trace(*c.layer))
	logEigenvalue := task.LogEigenvalue(*c.layer) + math.Log(gain)
	return copyingBounds{demand.Least(logEigenvalue, math.Log(task.Dimension()), gain*task.Trace(*c.layer)), demand.LogSharpSamples(logEigenvalue)}
}

func (c copyingReport) bounds() (*report.Result, exampleReport) {
	r, least := &report.Result{}, c.least(c.Tokens)
	r.Set("log10_irrep_samples", inLog10(least.Irrep))
	r.Set("log10_norm_samples", inLog10(least.Norm))
	r.Set("trace", c.trace)
	best, how := least.Norm, "for any text and any kernel with this symmetry and trace, by the norm bound"
	if !math.IsNaN(c.logEigenvalue) {
		best, how = least.Paper, "for any text, by eq 8: the feature is an eigenfunction of this kernel"
		r.Set("log10_paper_samples", inLog10(best))
		r.Set("log10_eigenvalue", inLog10(c.logEigenvalue))
	}
	if c.layer != nil {
		best, how = least.sharp, "for one infinitely wide attention layer and any text, by the sharp bound"
		r.Set("log10_sharp_samples", inLog10(best))
	}
	words := exampleReport{task: "the copying feature", proved: report.ProvedLog(best, report.Sequences), data: "this text"}
	if words.proved.IsNever() {
		r.Say("This kernel never learns the copying feature: its eigenvalue is exactly 0.")
	} else {
		r.Say("%s takes %s, or %s.", report.Capital(levelOf(c, words.task)), words.proved, words.proved.Times(c.Context, report.Tokens))
		r.Add("%s, judged on uniform tokens, %s.", atRidge(c), how)
	}
	c.compareWithOlsson(r)
	words.addBound(r, c)
	r.Trend.Axis = sequencesAxis
	c.plotAlong(r, input.Context, "V", func(m *symmetry.Tokens) (along, fixed *int) { return &m.Context, &m.Vocabulary })
	c.plotAlong(r, input.Vocabulary, "L", func(m *symmetry.Tokens) (along, fixed *int) { return &m.Vocabulary, &m.Context })
	return r, words
}

func (c copyingReport) compareWithOlsson(r *report.Result) {
	r.Notef("P counts sequences. The 2 × 10⁹ tokens of Olsson et al. are %s sequences of 8,192.", report.Exact(linalg.Significant(olssonTokens/float64(olssonSize.Context), 2)))
	if c.layer == nil {
		r.Note("The feature of the paper’s eq 23 is used without its term −1/V, and eq 25 (log10_irrep_samples) with the √L that it lacks. " +
			"Eq 25 also needs the feature to be an eigenfunction, which symmetry alone does not ensure; the norm bound does not.")
		return
	}
	tokens := report.ProvedLog(c.least(olssonSize).sharp, report.Sequences).Times(olssonSize.Context, report.Tokens)
	comparison := "At L = 8,192 and V = 65,536 the bound asks for " + tokens.String() + ": " +
		report.Exact(linalg.Significant(tokens.Value/olssonTokens, 2)).String() + " times the 2 × 10⁹ after which Olsson et al. saw induction heads form."
	reason := "The two need not agree: the bound is proportional to the ridge and judges on uniform tokens, while their networks are masked and learn features."
	if c.Tokens == olssonSize {
		r.Add("%s %s", comparison, reason)
	} else {
		r.Notef("%s %s", comparison, reason)
	}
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
	t, figure := report.NewTable("by_"+varied.Name), chart.Figure{Title: "Copying the previous token", X: chart.Axis{Label: varied.Label, Log: true}, Y: sequencesAxis, Joint: true}
	for color, measure := range []symmetry.Tokens{c.Tokens, theirs} {
		along, fixed := sizesOf(&measure)
		group := fixedSymbol + " = " + report.Whole(*fixed)
		var irrep, norm, sharp []float64
		for _, size := range sizes {
			*along = size
			least := c.least(measure)
			irrep, norm, sharp = append(irrep, inLog10(least.Irrep)), append(norm, inLog10(least.Norm)), append(sharp, inLog10(least.sharp))
			t.AddRow(report.Named("context", float64(measure.Context)), report.Named("vocabulary", float64(measure.Vocabulary)),
				report.Named("log10_irrep_samples", list.Last(irrep)), report.Named("log10_norm_samples", list.Last(norm)), report.Named("log10_sharp_samples", list.Last(sharp)))
		}
		const anyKernel = "for any symmetric kernel (proved)"
		switch x := list.Floats(sizes); {
		case c.layer != nil:
			figure.Add(group, "for this attention layer (proved)", color, chart.Solid, x, sharp)
			figure.Add(group, anyKernel, color, chart.Dashed, x, norm)
		case math.IsNaN(c.logEigenvalue):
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
