package fitting

import (
	"math"
	"slices"

	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/model"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study/input"
	"kernelscope/core/table"
)

const (
	interval95  = 1.959964 // standard deviations
	mostPlotted = 1500
	mostBars    = 100
)

var (
	predictorTerm  = report.Term{Label: "Predictor", Help: "What was fitted."}
	leftOutTerm    = report.Term{Label: "Leave-one-out", Help: "Each row, with its copies, predicted from all the others. Tuning has seen these rows, so it is a little optimistic."}
	likelihoodTerm = report.Term{Label: "Log marginal likelihood", Help: "How probable the targets are under this Gaussian process. Higher is better."}
	supportTerm    = report.Term{Label: "Support vectors", Help: "The rows that the decision depends on."}
)

type fitReport struct {
	param.Values
	model.Problem
	model.Evaluation
	held []int // rows of the table
}

// scoring says how a prediction is scored: its name in the values, and for a reader.
func (f fitReport) scoring() (name, label string, unit report.Unit) {
	if f.Classes != nil {
		return "accuracy", "Accuracy", report.Share
	}
	return "mse", "Mean squared error", report.Plain
}

func (f fitReport) score(value float64) report.Claim {
	_, _, unit := f.scoring()
	return report.Measured(value, unit)
}

func (f fitReport) likelihood() float64 {
	if f.Model == nil || !f.Model.IsProcess {
		return math.NaN()
	}
	return f.Model.LogLikelihood
}

func (f fitReport) result() *report.Result {
	r := &report.Result{}
	f.setValues(r)
	f.summarise(r)
	f.answer(r)
	if f.Copies > 0 {
		r.Notef("Equal to an earlier row in every feature: %s. Copies are fitted as one point with their mean, and left out together; the kernel matrix has rank at most %s.",
			report.Rows.Count(f.Copies), report.Whole(len(f.Rows)-f.Copies))
	}
	if sum := f.likelihood() + f.LeftOut; f.Model != nil && f.Model.IsProcess && (math.IsNaN(sum) || math.IsInf(sum, 0)) {
		r.Note("The marginal likelihood or the leave-one-out error is undefined here: there are copies at ridge 0, a constant target, or too few rows.")
	}
	f.addHeldOut(r)
	if f.Query != nil {
		f.addPredictions(r)
	}
	return r
}

// Predictions is the table of what a fit says for a second file.
const Predictions = "predictions"

// addPredictions gives a row for each of the second file's, beside its own columns unless those are very many.
func (f fitReport) addPredictions(r *report.Result) {
	const mostColumns = 200
	file := f.Query.Table
	rows := list.Count(file.Rows)
	t := f.predictions(Predictions, f.Queried, f.Query.Rows, rows)
	for _, c := range file.Columns[:min(len(file.Columns)-file.Image.Pixels(), mostColumns)] {
		name := c.Name
		for slices.ContainsFunc(t.Columns, func(earlier report.Column) bool { return earlier.Name == name }) {
			name = "file_" + name
		}
		if c.Kind() == table.Numbers {
			t.Columns = append(t.Columns, report.Numbers(name, list.Map(rows, c.At)))
		} else {
			t.Columns = append(t.Columns, report.Texts(name, list.Map(rows, c.Text)))
		}
	}
	r.Tables = append(r.Tables, t)
	r.Add("The table %s has its prediction for %s of %s.", Predictions, report.Rows.Count(len(f.Query.Rows)), file.Name)
}

func (f fitReport) setValues(r *report.Result) {
	name, _, _ := f.scoring()
	r.Set("rows_used", float64(len(f.Rows)))
	r.Set("rows_left_out", float64(f.Selection.Incomplete))
	r.Set("features", float64(f.Features))
	r.Set("test_"+name, f.Test)
	r.Set("constant_"+name, f.Flat)
	r.Set("linear_"+name, f.Linear)
	if input.UsesSVM.Holds(f) {
		r.Set("objective", f.Model.Objective)
		r.Set("support_vectors", float64(f.Model.SupportVectors()))
		return
	}
	r.Set("loo_"+name, f.LeftOut)
	r.Set("log_marginal_likelihood", f.likelihood())
	if f.Classes != nil && !f.Iterated {
		r.Set("loo_mse", f.LeftOutSquares)
	}
}

func (f fitReport) summarise(r *report.Result) {
	_, label, _ := f.scoring()
	scoreTerm := report.Term{Label: label + ", held out", Help: "On rows that scaling, PCA, tuning and fitting never saw."}
	r.Summary.Add(0, predictorTerm.Text(kernels.Chosen(f).Title+" kernel"), scoreTerm.Claim(f.score(f.Test)))
	switch {
	case input.UsesSVM.Holds(f):
		r.Summary.Extend(supportTerm.Text(report.Whole(f.Model.SupportVectors())))
	case !math.IsNaN(f.LeftOut) && !math.IsInf(f.likelihood(), 0):
		r.Summary.Extend(leftOutTerm.Claim(f.score(f.LeftOut)), likelihoodTerm.Claim(report.Exact(f.likelihood())))
	}
	r.Summary.Add(chart.Ink, predictorTerm.Text("linear baseline"), scoreTerm.Claim(f.score(f.Linear)))
	r.Summary.Add(chart.Ink, predictorTerm.Text("constant baseline"), scoreTerm.Claim(f.score(f.Flat)))
	r.Headlines = []report.Headline{{Topic: label + " on held-out rows", Claim: f.score(f.Test)}}
	r.Trend.Axis = chart.Axis{Label: scoreTerm.Label}
	r.Trend.Add("", "measured", chart.Dot, f.Test)
}

func (f fitReport) answer(r *report.Result) {
	name, flat := f.Selection.Target.Name, "A constant has"
	if input.IsGenerated.Holds(f) {
		name = "the formula"
	}
	switch {
	case len(f.held) == 0:
		r.Say("There are too few distinct rows to hold any out, so the fit has no test score.")
		r.Note("No rows are held out, so the held-out errors are undefined.")
		return
	case f.Classes != nil:
		r.Say("The fit gets %s right on %s of the held-out rows.", name, f.score(f.Test))
		flat = "The commonest class gets"
	default:
		r.Say("The fit predicts %s on held-out rows with a mean squared error of %s.", name, f.score(f.Test))
	}
	r.Add("%s used, %s of them held out for this score.", report.Rows.Count(len(f.Rows)), report.Whole(len(f.held)))
	if linear := f.score(f.Linear); linear.IsKnown() {
		r.Add("%s %s, and a linear fit %s.", flat, f.score(f.Flat), linear)
	} else {
		r.Add("%s %s.", flat, f.score(f.Flat))
	}
	if f.Selection.Incomplete > 0 {
		r.Add("Left out for a missing value: %s.", report.Rows.Count(f.Selection.Incomplete))
	}
}

// predictions tabulates the listed rows of a table. Those that are not among the ascending predicted ones are undefined.
func (f fitReport) predictions(name string, p model.Prediction, predicted, listed []int) report.Table {
	n := len(listed)
	mean, variance, low, high, class := list.NaNs(n), list.NaNs(n), list.NaNs(n), list.NaNs(n), make([]string, n)
	for i, decided := range f.Classes.Decide(p.Means) {
		at, _ := slices.BinarySearch(listed, predicted[i])
		mean[at] = slices.Max(p.Means.Column(i))
		if f.Classes != nil {
			class[at] = f.Selection.Target.Format(decided)
		}
		if p.Variances != nil {
			width := interval95 * math.Sqrt(p.Variances[i]+p.Noise)
			variance[at], low[at], high[at] = p.Variances[i], mean[at]-width, mean[at]+width
		}
	}
	numbers := list.Map(listed, func(row int) float64 { return float64(row + 1) })
	t := report.NewTable(name, report.Numbers("row", numbers), report.Numbers("mean", mean), report.Numbers("variance", variance))
	if f.Classes != nil {
		t.Columns = append(t.Columns, report.Texts("class", class))
	} else {
		t.Columns = append(t.Columns, report.Numbers("low", low), report.Numbers("high", high))
	}
	return t
}

func (f fitReport) addHeldOut(r *report.Result) {
	t, truth := f.predictions("held_out", f.Held, f.held, f.held), f.Truth(f.held)
	actual := report.Numbers("actual", truth)
	if f.Classes != nil {
		actual = report.Texts("actual", list.Map(truth, f.Selection.Target.Format))
	}
	t.Columns = append(t.Columns, actual)
	r.Tables = append(r.Tables, t)
	if len(f.held) == 0 {
		return
	}
	figure := chart.Figure{Title: input.Title(f, f.Selection.Table.Name, f.Features), Scatter: true}
	if f.Classes != nil {
		f.drawClasses(&figure, truth)
	} else {
		drawValues(r, &figure, t, truth)
	}
	figure.X.Label, figure.Y.Label = "Actual "+f.Selection.Target.Name, "Predicted"
	r.Figures = []chart.Figure{figure}
}

// everyFew returns evenly spaced indices below n, about as many as most.
func everyFew(n, most int) []int {
	return list.Filter(list.Count(n), func(i int) bool { return i%(1+n/most) == 0 })
}

func drawValues(r *report.Result, figure *chart.Figure, held report.Table, truth []float64) {
	ends := []float64{slices.Min(truth), slices.Max(truth)}
	figure.Add("", "a perfect fit", chart.Ink, chart.Dashed, ends, ends)
	if low, high := held.Column("low").Numbers, held.Column("high").Numbers; list.Known(low) != nil {
		barred := everyFew(len(truth), mostBars)
		figure.Add("", "95% interval", 0, chart.Bar, list.Pick(truth, barred), list.Pick(high, barred)).Low = list.Pick(low, barred)
		covered := list.Filter(list.Count(len(truth)), func(i int) bool { return low[i] <= truth[i] && truth[i] <= high[i] })
		coverage := report.Measured(float64(len(covered))/float64(len(truth)), report.Share)
		r.Set("interval_coverage", coverage.Value)
		r.Notef("The 95%% intervals for a new observation cover %s of the held-out rows.", coverage)
	}
	plotted := everyFew(len(truth), mostPlotted)
	figure.Add("", "held-out row", 0, chart.Dot, list.Pick(truth, plotted), list.Pick(held.Column("mean").Numbers, plotted))
}

// drawClasses plots predicted against actual, each row nudged so that the cloud's size shows its count.
func (f fitReport) drawClasses(figure *chart.Figure, truth []float64) {
	figure.X = chart.Axis{Min: -0.5, Max: float64(len(f.Classes)) - 0.5, Whole: true, Names: list.Map(f.Classes, f.Selection.Target.Format)}
	figure.Y = figure.X
	decided, rng := f.Classes.Decide(f.Held.Means), input.SeedOf(f).Stream("jitter", 0)
	nudged := func(class float64) float64 { return float64(slices.Index(f.Classes, class)) + 0.6*rng.Float64() - 0.3 }
	for color, name := range []string{"right", "wrong"} {
		own := list.Filter(everyFew(len(truth), mostPlotted), func(i int) bool { return (decided[i] == truth[i]) == (color == 0) })
		figure.Add(name, "", color, chart.Dot, list.Map(list.Pick(truth, own), nudged), list.Map(list.Pick(decided, own), nudged))
	}
}
