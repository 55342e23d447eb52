package paper

import (
	"math"
	"slices"

	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/learnability"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study/input"
)

var (
	featureTerm    = report.Term{Label: "Feature", Help: "The target’s part of one degree, scaled to unit norm."}
	eigenvalueTerm = report.Term{Label: "Eigenvalue λ", Help: "How strongly the kernel responds to this feature under the symmetric measure. If it is no eigenfunction, this is the mean of φ K φ."}
	dimensionTerm  = report.Term{Label: "Irrep dimension", Help: "How many independent features share this eigenvalue by symmetry. The more, the smaller it must be."}
	paperTerm      = report.Term{Label: "P*, paper’s bound", Help: "The first sample count at which the paper’s bound (eq 7) allows the level."}
	sharpTerm      = report.Term{Label: "P*, sharp bound", Help: "The same for the sharper bound. No fewer of these samples can reach the level."}
	measuredTerm   = report.Term{Label: "P*, measured", Help: "Where exact regression first reaches the level. Further sizes than those drawn are measured to find it."}
	onsetTerm      = report.Term{Label: "Onset", Help: "The samples at which a tenth of the feature is learned or, if its overlap is not known, a tenth of what the most samples give."}
	ratioTerm      = report.Term{Label: "Ratio at the onset", Help: "Learnability over the paper’s bound there. The theorem says that it never exceeds 100%."}
)

// learnabilityReport words what is known so far.
type learnabilityReport struct {
	param.Values
	learnability.Experiment
	*learnability.Outcome
	points input.Points
}

// featureClaims are what can be said of one feature.
type featureClaims struct {
	*learnability.Feature
	name                                 string
	paper, sharp, measured, extrapolated report.Claim
	counting                             report.Claim
	onset, ratio                         report.Claim
}

func (l learnabilityReport) claims(f *learnability.Feature) featureClaims {
	needs := l.Needs(f)
	measured := measuredAt(f.Learned, report.Samples)
	if f.Eigenvalue == 0 {
		needs.Paper, needs.Sharp = math.Inf(1), math.Inf(1)
		measured = report.Measured(math.Inf(1), report.Samples)
	}
	c := featureClaims{
		Feature:  f,
		name:     "combined",
		paper:    report.Proved(needs.Paper, report.Samples),
		sharp:    report.Proved(needs.Sharp, report.Samples),
		counting: report.Proved(math.NaN(), report.Samples),
		onset:    measuredAt(f.Onset, report.Samples),
		ratio:    report.Measured(f.Onset.Ratio(), report.Share),
	}
	if f.Counting != nil {
		c.counting = report.ProvedLog(f.Counting.LogSamples(l.Level), report.Samples)
	}
	if f.Degree != learnability.Combined {
		c.name = degreeName(f.Degree)
	}
	c.measured = measured.NotBelow(c.sharp)
	// There is a guess only where the samples at hand are proved too few.
	c.extrapolated = report.Extrapolated(needs.Extrapolated, report.Samples).NotBelow(report.Proved(float64(l.Samples+1), report.Samples))
	if f.IsBounded() {
		c.paper, c.sharp = c.paper.OrMoreThan(l.Samples), c.sharp.OrMoreThan(l.Samples)
	}
	return c
}

func (l learnabilityReport) showsRatio() bool { return view.Of(l) == ratioView }

func (l learnabilityReport) result() *report.Result {
	features := list.Map(l.Features, l.claims)
	r := &report.Result{Tables: []report.Table{l.curveTable(), complexityTable(features)}, Figures: []chart.Figure{l.figure(features)}}
	r.Set("dim", float64(l.points.Dim()))
	r.Set("trace", l.Spectrum.Trace)
	r.Trend.Axis = chart.Axis{Label: "Samples needed, P*", Log: true}
	for color, f := range features {
		l.summarise(r, color, f)
		l.noteFeature(r, f)
	}

	// The last feature is the hardest, so it answers.
	answering := list.Filter(features, func(f featureClaims) bool { return !math.IsNaN(f.Overlap) || f.Eigenvalue == 0 })
	if answering == nil || l.showsRatio() && l.Ridge > 0 {
		l.answerWithRatio(r, features)
	} else {
		l.answer(r, list.Last(answering))
	}
	if l.points.Selection != nil {
		r.Add("%s", sayWhatIsLearned(l, l.points))
	}

	if l.Ridge == 0 && slices.ContainsFunc(features, func(f featureClaims) bool { return f.Counting != nil }) {
		r.Note(onlyCounting)
	} else if l.Ridge == 0 {
		r.Note(string(errNoRidge))
	}
	if l.Refusal != nil {
		r.Notef("The largest sizes are not measured: %s.", l.Refusal)
	}
	if l.Combine {
		r.Aside("Eq 35 and 36 are given without the paper’s factor 1 − ε. Eq 35 (spread_estimate) is an estimate, not a bound.")
	}
	if l.OnCorners {
		r.Note(input.ChosenMeasure(l).ForCorners...)
	}
	return r
}

func degreeOf(f *learnability.Feature) float64 {
	if f.Degree == learnability.Combined {
		return math.NaN()
	}
	return float64(f.Degree)
}

func (l learnabilityReport) countingCurve(f *learnability.Feature) []float64 {
	if f.Counting == nil {
		return list.NaNs(len(l.Sizes))
	}
	return list.Map(list.Floats(l.Sizes), f.Counting.Mean)
}

func (l learnabilityReport) curveTable() report.Table {
	t := report.NewTable("curve")
	constant := func(name string, value float64) report.Column {
		return report.Numbers(name, slices.Repeat([]float64{value}, len(l.Sizes)))
	}
	for _, f := range l.Features {
		for repeat, c := range f.Curves {
			columns := []report.Column{
				constant("degree", degreeOf(f)), constant("repeat", float64(repeat+1)), report.Numbers("samples", list.Floats(l.Sizes)),
				report.Numbers("numerator", c.Numerator), report.Numbers("cross_dataset", c.Cross), report.Numbers("on_dataset", c.OnDataset),
				report.Numbers("held_out", c.HeldOut), report.Numbers("paper_bound", c.Paper), report.Numbers("sharp_bound", c.Sharp),
				report.Numbers("bound_ratio", c.Ratio), report.Numbers("predicted", f.Predicted), report.Numbers("counting_bound", l.countingCurve(f)),
			}
			if l.Combine {
				columns = append(columns, report.Numbers("spread_bound", c.Spread), report.Numbers("spread_estimate", c.SpreadEstimate))
			}
			t.Stack(columns...)
		}
	}
	return t
}

func complexityTable(features []featureClaims) report.Table {
	t := report.NewTable("complexity")
	for _, f := range features {
		t.AddRow(
			report.Named("degree", degreeOf(f.Feature)), report.Named("eigenvalue", f.Eigenvalue), report.Named("overlap", f.Overlap),
			report.Named("paper_samples", f.paper.Reached()), report.Named("sharp_samples", f.sharp.Reached()),
			report.Named("measured_samples", f.measured.Reached()), report.Named("extrapolated_samples", f.extrapolated.Reached()),
			report.Named("overlap_error", f.OverlapError), report.Named("onset_samples", f.onset.Reached()), report.Named("onset_ratio", f.ratio.Reached()),
			report.Named("counting_samples", f.counting.Reached()))
	}
	return t
}

func (l learnabilityReport) summarise(r *report.Result, color int, f featureClaims) {
	cells := []report.Cell{featureTerm.Text(f.name), eigenvalueTerm.Claim(report.Exact(f.Eigenvalue))}
	if f.Counting != nil {
		cells = append(cells, dimensionTerm.Claim(report.ExactLog(f.Counting.LogIrrep)))
	}
	switch {
	case math.IsNaN(f.Overlap):
	case l.Ridge == 0:
		cells = append(cells, countingTerm.Claim(f.counting), measuredTerm.Claim(f.measured))
	default:
		cells = append(cells, paperTerm.Claim(f.paper), sharpTerm.Claim(f.sharp), measuredTerm.Claim(f.measured))
	}
	if l.showsRatio() || math.IsNaN(f.Overlap) {
		cells = append(cells, onsetTerm.Claim(f.onset), ratioTerm.Claim(f.ratio))
	}
	r.Summary.Add(color, cells...)
	r.Trend.Add(f.name, measuredKind, chart.Dot, f.measured.Reached())
	r.Trend.Add(f.name, sharpKind, chart.Solid, f.sharp.Reached())
	r.Trend.Add(f.name, paperKind, chart.Dashed, f.paper.Reached())
}

// noteFeature explains the sample counts that a feature lacks.
func (l learnabilityReport) noteFeature(r *report.Result, f featureClaims) {
	switch {
	case f.Eigenvalue == 0:
		r.Aside("The %s feature has eigenvalue 0 and is never learned by %s, so it has no sample counts.", f.name, thisKernel(l))
	case math.IsNaN(f.Eigenvalue):
		r.Notef("The %s feature’s eigenvalue is too small to compute, so its learnability and bounds are left out.", f.name)
	case f.sharp.Exceeded:
		r.Aside("The sharp bound on the %s feature stays below the level on the %s, so it gives no sample count.", f.name, report.Samples.Count(l.Samples))
	case f.measured.Exceeded:
		r.Notef("Exact regression stays below the level on the %s feature at every measured size.", f.name)
	}
	noteIfBracketed(r, levelOf(l, "the "+f.name+" feature"), f.measured)
	noteIfBracketed(r, "the onset of the "+f.name+" feature", f.onset)
}

func (l learnabilityReport) answer(r *report.Result, f featureClaims) {
	share := levelOf(l, "the "+f.name+" feature")
	judged := atRidge(l) + ", judged on " + input.ChosenMeasure(l).Whole
	r.Headlines = []report.Headline{{Topic: "Samples for " + share + ", as measured", Claim: f.measured}, {Topic: "Samples for " + share + ", by the sharp bound", Claim: f.sharp}}
	averaged := ""
	if len(f.Curves) > 1 {
		averaged = ", on average over " + report.Draws.Count(len(f.Curves))
	}
	switch {
	case f.Eigenvalue == 0:
		r.Say("The %s feature is never learned by %s.", f.name, thisKernel(l))
		r.Add("Its eigenvalue is exactly 0, so no number of samples helps.")
		r.Details = append(r.Details, explainConvolution(l)...)
		return
	case math.IsNaN(f.Eigenvalue):
		r.Say("The %s feature’s eigenvalue is too small to compute, so nothing is claimed about it.", f.name)
		return
	case l.Ridge == 0 && f.measured.IsKnown():
		r.Say("%s takes %s%s.", report.Capital(share), f.measured, averaged)
		r.Add("%s.", judged)
		r.Add("That is measured: without a ridge there is no bound on one feature.")
		l.addCounting(r, f)
	case l.Ridge == 0:
		r.Say("Without a ridge there is no bound on one feature, only the measurement.")
		r.Add("%s.", judged)
		l.addCounting(r, f)
	case f.sharp.Exceeded && f.extrapolated.IsReached():
		r.Say("%s takes %s; by extrapolation, %s.", report.Capital(share), f.sharp, f.extrapolated.Short())
		r.Add("%s.", judged)
		r.Add("The bound shows that this data is too little.")
		r.Add("The extrapolation, %s, is a guess from its averages, and the truth may lie on either side.", f.extrapolated.Short())
	case f.sharp.Exceeded:
		r.Say("%s takes %s.", report.Capital(share), f.sharp)
		r.Add("%s.", judged)
		r.Add("The bound shows that this data is too little.")
	default:
		r.Say("%s takes %s of these samples%s.", report.Capital(share), f.sharp.Short(), averaged)
		r.Add("%s.", judged)
		r.Add("The bound is proved, and needs no training.")
		if f.measured.IsReached() || f.measured.AtMost {
			r.Add("Exact regression gets there with %s.", f.measured.Short())
		}
	}
	if f.counting.Value > f.sharp.Value && f.sharp.IsReached() {
		l.addCounting(r, f)
	}
	if !input.DrawnFromMeasure(l) {
		r.Add("On data like these the error can be small sooner.")
	}
}

func (l learnabilityReport) addCounting(r *report.Result, f featureClaims) {
	if f.counting.IsReached() {
		r.Add("On average over all %s features it takes %s, by the counting bound.", f.name, f.counting.Short())
	}
}

func (l learnabilityReport) answerWithRatio(r *report.Result, features []featureClaims) {
	var ratios []string
	for _, f := range slices.Backward(features) {
		r.Headlines = append(r.Headlines, report.Headline{Topic: "Learnability over the paper’s bound, at the onset of the " + f.name + " feature", Claim: f.ratio})
		if f.ratio.IsKnown() {
			ratios = slices.Insert(ratios, 0, f.ratio.String()+" for the "+f.name+" feature")
		}
	}
	switch {
	case l.Ridge == 0:
		r.Say("Without a ridge or the target’s overlap, only the numerator of learnability can be measured.")
		return
	case ratios == nil:
		r.Say("The figure shows learnability over the paper’s bound, and no onset of learning is measured.")
	default:
		r.Say("At the onset of learning, learnability over the paper’s bound is %s.", param.Listed(ratios, "and"))
	}
	r.Add("%s.", atRidge(l))
	r.Add("The theorem says that this ratio never exceeds 100%%. It is tight only while learning begins.")
}
