package study

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"kernelscope/core/bound"
	"kernelscope/core/chart"
)

const (
	measuredKind  = "measured"
	sharpKind     = "sharp bound (proved)"
	paperKind     = "paper’s bound (proved)"
	predictedKind = "predicted, if the data were drawn from q"
	onsetLevel    = 0.1
)

var (
	samplesAxis = chart.Axis{Label: "Training samples, P", Log: true}

	complexityHead = []Term{
		{"Feature", "The target’s part of one degree, scaled to unit norm."},
		{"Eigenvalue λ", "How strongly the kernel responds to this feature under the symmetric measure."},
		{"Irrep dimension", "How many independent features share this eigenvalue by symmetry. The more, the smaller it must be."},
		{"P*, paper’s bound", "The first sample count at which the paper’s bound (eq 7) allows the level."},
		{"P*, sharp bound", "The same for the sharper bound. No fewer of these samples can reach the level."},
		{"P*, measured", "Where exact regression reaches the level, interpolated between the measured sizes."},
	}
)

// compose builds the result from what is known so far.
func (l *learner) compose() {
	l.redraw()
	curves := newTable("curve", "degree", "repeat", "samples", "numerator", "cross_dataset", "on_dataset", "held_out", "paper_bound", "sharp_bound", "bound_ratio", "predicted")
	if l.flag("combine") {
		curves.Columns = append(curves.Columns, Column{Name: "spread_bound"}, Column{Name: "spread_estimate"})
	}
	complexity := newTable("complexity", "degree", "eigenvalue", "overlap", "paper_samples", "sharp_samples", "measured_samples", "extrapolated_samples", "overlap_error")
	figure := l.emptyFigure()
	l.Summary.Head = complexityHead
	for color, f := range l.features {
		first := curves.Rows()
		for repeat, c := range f.curves {
			for i, size := range l.sizes {
				ratio := f.Ratio(c.q[i], c.sums[i])
				if f.Ridge == 0 {
					ratio = nan
				}
				curves.add(f.degree, float64(repeat+1), float64(size), f.Eigenvalue*c.q[i], f.Cross(c.q[i]), f.OnDataset(c.q[i], c.sums[i]), c.heldOut[i],
					c.paper[i], c.sharp[i], ratio, f.predicted(l.kappas[i]), c.spread[i], c.spreadEstimate[i])
			}
		}
		column := func(name string) [][]float64 {
			return slices.Collect(slices.Chunk([]float64(curves.Column(name).Numbers[first:]), len(l.sizes)))
		}
		n := l.needs(f, column("cross_dataset"))
		complexity.add(f.degree, f.Eigenvalue, f.Overlap, n.paper, n.sharp, n.measured, n.extrapolated, f.overlapError)
		if figure.Inset != nil {
			l.drawRatio(&figure, f, color, column)
		} else {
			l.drawLearnability(&figure, f, color, column)
		}
		l.summarise(f, color, n)
	}
	l.Tables, l.Figures = []Table{curves, complexity}, []chart.Figure{figure}
	l.set("dim", float64(l.points.dim))
	l.set("trace", l.spectrum.Trace)
	if l.Answer == "" {
		l.answerWithRatio(curves.Column("bound_ratio").Numbers)
	}
	l.note(l.target.notes...)
	if l.failure != nil {
		l.notef("The largest sizes are not measured: %s.", l.failure)
	}
	if l.flag("combine") {
		l.note("Eq 35 and 36 are given without the paper’s factor 1 − ε. Eq 35 (spread_estimate) is an estimate, not a bound.")
	}
}

func (f *feature) predicted(kappa float64) float64 {
	if len(f.components) == 1 {
		return f.Eigenvalue / (f.Eigenvalue + kappa)
	}
	sum := 0.0
	for _, c := range f.components {
		sum += c.Overlap * c.Overlap * c.Eigenvalue / (c.Eigenvalue + kappa)
	}
	return sum / (f.Overlap * f.Overlap)
}

// needs are the samples that a feature needs to reach the level, averaged over repeats.
type needs struct{ paper, sharp, measured, extrapolated float64 }

func (l *learner) needs(f *feature, cross [][]float64) needs {
	mean := func(value func(*curve) float64) float64 { return math.Round(stat.Mean(mapOver(f.curves, value), nil)) }
	n := needs{
		paper: mean(func(c *curve) float64 { return c.paperSamples }), sharp: mean(func(c *curve) float64 { return c.sharpSamples }),
		measured: crossing(l.sizes, solvedMean(cross), l.Float("level")), extrapolated: nan,
	}
	if math.IsNaN(n.sharp) {
		n.extrapolated = mean(func(c *curve) float64 { return c.extrapolatedSamples })
	}
	return n
}

// solvedMean averages curves[repeat][size], over the repeats that have been solved at each size.
func solvedMean(curves [][]float64) []float64 {
	mean := make([]float64, len(curves[0]))
	for i := range mean {
		mean[i] = stat.Mean(slices.DeleteFunc(mapOver(curves, func(c []float64) float64 { return c[i] }), math.IsNaN), nil)
	}
	return mean
}

// crossing returns where a curve first reaches a level, interpolated in the logarithm of the size, or NaN.
func crossing(sizes []int, curve []float64, level float64) float64 {
	at := slices.IndexFunc(curve, func(value float64) bool { return value >= level })
	switch {
	case at < 0:
		return nan
	case at == 0:
		return float64(sizes[0])
	}
	low, high := float64(sizes[at-1]), float64(sizes[at])
	return low * math.Pow(high/low, (level-curve[at-1])/(curve[at]-curve[at-1]))
}

func (l *learner) emptyFigure() chart.Figure {
	figure := chart.Figure{Title: l.dataTitle(l.points.dim), X: samplesAxis, Y: chart.Axis{Label: "Learnability", Max: 1, Clip: true}}
	if l.Values.Text("view") == "ratio" {
		figure.Y.Label = "Learnability ÷ paper’s bound"
		figure.Rules = []chart.Rule{{Color: chart.Ink, At: 1, Level: true}}
		figure.Inset = &chart.Figure{X: samplesAxis, Y: chart.Axis{Label: "Numerator"}}
	}
	return figure
}

func defined(values []float64) bool {
	return slices.ContainsFunc(values, func(v float64) bool { return !math.IsNaN(v) })
}

// widen makes room for measured points outside the usual range of 0 to 1.
func widen(axis *chart.Axis, values []float64) {
	for _, value := range values {
		if !math.IsNaN(value) {
			axis.Min, axis.Max = min(axis.Min, value), max(axis.Max, value)
		}
	}
}

func (l *learner) drawLearnability(figure *chart.Figure, f *feature, color int, column func(string) [][]float64) {
	x, repeats := toFloats(l.sizes), len(f.curves)
	measured := slices.Concat(column("cross_dataset")...)
	widen(&figure.Y, measured)
	figure.Add(f.name, measuredKind, color, chart.Dot, slices.Repeat(x, repeats), measured)
	add := func(kind string, mark chart.Mark, y []float64) {
		if defined(y) {
			figure.Add(f.name, kind, color, mark, x, y)
		}
	}
	// One line must hold for the dots of every repeat, so it is the highest of their bounds.
	highest := func(name string) []float64 {
		curves := column(name)
		top := slices.Clone(curves[0])
		for _, c := range curves {
			for i := range top {
				top[i] = max(top[i], c[i])
			}
		}
		return top
	}
	add(sharpKind, chart.Solid, highest("sharp_bound"))
	add(paperKind, chart.Dashed, highest("paper_bound"))
	if l.flag("combine") {
		add("eq 36 (proved)", chart.Thin, highest("spread_bound"))
	}
	add(predictedKind, chart.Dotted, column("predicted")[0])
	figure.Add(f.name, "fit to training points", color, chart.Star, x, solvedMean(column("on_dataset")))
	if l.held.x.Rows > 0 {
		figure.Add(f.name, "on held-out rows", color, chart.Ring, x, solvedMean(column("held_out")))
	}
	if n, whole := l.Float("samples"), f.curves[0].whole; f.Ridge > 0 && f.Eigenvalue > 0 && !math.IsNaN(f.Overlap) {
		demand := bound.Demand{Ridge: f.Ridge, Level: 1, Overlap: f.Overlap, FeatureNorm: math.Sqrt(whole.PhiPhi / n), TargetNorm: math.Sqrt(whole.YY / n)}
		end := math.Exp(demand.LogPaperSamples(math.Log(f.Eigenvalue)))
		figure.Spans = append(figure.Spans, chart.Span{Kind: "eq 8, from 30% to 100%", Color: color, From: 0.3 * end, To: end})
	}
}

func (l *learner) drawRatio(figure *chart.Figure, f *feature, color int, column func(string) [][]float64) {
	x := slices.Repeat(toFloats(l.sizes), len(f.curves))
	figure.Add(f.name, measuredKind, color, chart.Dot, x, slices.Concat(column("bound_ratio")...))
	figure.Inset.Add("", "", color, chart.Dot, x, slices.Concat(column("numerator")...))
	onset := chart.Rule{Kind: "onset: 10% learned", Color: color, At: crossing(l.sizes, solvedMean(column("cross_dataset")), onsetLevel)}
	if numerators := solvedMean(column("numerator")); math.IsNaN(f.Overlap) {
		onset.Kind, onset.At = "onset: a tenth of the last numerator", crossing(l.sizes, numerators, onsetLevel*numerators[len(numerators)-1])
	}
	figure.Rules = append(figure.Rules, onset)
}

// summarise adds the feature's row, and lets it be the answer: the last feature that has one is the hardest.
func (l *learner) summarise(f *feature, color int, n needs) {
	level, total := l.Float("level"), count(l.int("samples"))
	bounded := func(samples float64) string {
		switch {
		case f.Eigenvalue == 0:
			return "never"
		case f.Ridge == 0 || math.IsNaN(f.Overlap):
			return "–"
		case math.IsNaN(samples):
			return "over " + total
		}
		return chart.Number(samples)
	}
	measured, last := about(n.measured), f.curves[0].q[len(l.sizes)-1]
	if math.IsNaN(n.measured) && !math.IsNaN(f.Cross(last)) {
		measured = "over " + count(l.sizes[len(l.sizes)-1])
	}
	if f.Eigenvalue == 0 {
		measured = "never"
	}
	l.Summary.add(color, f.name, chart.Number(f.Eigenvalue), chart.Power(f.logCount/math.Ln10), bounded(n.paper), bounded(n.sharp), measured)
	axis := chart.Axis{Label: "Samples needed, P*", Log: true}
	l.trend = append(l.trend, metric{axis, f.name, measuredKind, chart.Dot, n.measured}, metric{axis, f.name, sharpKind, chart.Solid, n.sharp}, metric{axis, f.name, paperKind, chart.Dashed, n.paper})

	l.claim, l.number = "Samples for "+strings.ToLower(share(level))+" of the "+f.name+" feature, at the least: %s.", bounded(n.sharp)
	judged := fmt.Sprintf("At ridge %s, judged on %s", chart.Number(f.Ridge), measureNames[l.Values.Text("measure")])
	switch {
	case f.Eigenvalue == 0:
		l.Answer, l.Detail = fmt.Sprintf("The %s feature is never learned.", f.name), "Its eigenvalue under this kernel is 0, so no number of samples helps."
		l.notef("The %s feature has eigenvalue 0 and is never learned, so its sample counts are infinite.", f.name)
		return
	case f.Ridge == 0:
		l.Answer, l.Detail = "Without a ridge there is no bound, only the measurement.", judged+"."
		l.note(noRidgeNote)
	case math.IsNaN(f.Overlap):
		return
	case math.IsNaN(n.sharp):
		l.Answer = fmt.Sprintf("%s of the %s feature takes more than these %s samples", share(level), f.name, total)
		if defined(mapOver(f.curves, func(c *curve) float64 { return c.sharpSamples })) {
			l.Answer += " in some draws"
		}
		if !math.IsNaN(n.extrapolated) {
			l.Answer += fmt.Sprintf(": about %s at least, extrapolating from their averages", chart.Number(chart.Round(n.extrapolated, 3)))
		}
		l.Answer, l.Detail = l.Answer+".", judged+", and proved with no training."
		l.notef("A bound on the %s feature stays below the level on all %s samples, so it gives no sample count.", f.name, total)
	default:
		l.Answer = fmt.Sprintf("%s of the %s feature takes at least %s of these samples.", share(level), f.name, chart.Number(n.sharp))
		if l.Detail = judged + ", and proved with no training."; len(f.curves) > 1 {
			l.Answer = l.Answer[:len(l.Answer)-1] + fmt.Sprintf(", on average over %d draws.", len(f.curves))
		}
	}
	if !math.IsNaN(n.measured) {
		l.Detail += " Exact regression gets there at " + about(n.measured) + "."
	} else if !math.IsNaN(last) {
		l.notef("Exact regression stays below the level on the %s feature at every measured size.", f.name)
	}
	if l.Values.Text("data") != l.Values.Text("measure") {
		l.Detail += " On data like these the error can be small sooner."
	}
}

func (l *learner) answerWithRatio(ratios []float64) {
	l.claim = ""
	l.Answer = "Without the target’s overlap, only the ratio of learnability to its bound can be measured."
	l.Detail = fmt.Sprintf("At ridge %s. The theorem says that the ratio never exceeds 1. It is tight only while learning begins.", chart.Number(l.Float("ridge")))
	if solved := slices.DeleteFunc(slices.Clone(ratios), math.IsNaN); len(solved) > 0 {
		l.Answer = fmt.Sprintf("At its closest, learnability comes to %s%% of the paper’s bound.", chart.Number(math.Floor(100*slices.Max(solved))))
	}
}
