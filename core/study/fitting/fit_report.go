package fitting

import (
	"math"

	"kernelscope/core/chart"
	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
	"kernelscope/core/model"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study/input"
)

var (
	predictorTerm  = report.Term{Label: "Predictor", Help: "What was fitted."}
	leftOutTerm    = report.Term{Label: "Leave-one-out", Help: "Each row, with its copies, predicted from all the others; rows that the metric was learned from do not count. Tuning has seen most of them, so it is a little optimistic."}
	likelihoodTerm = report.Term{Label: "Log marginal likelihood", Help: "How probable the targets are under this Gaussian process. Higher is better."}
	supportTerm    = report.Term{Label: "Support vectors", Help: "The rows that the decision depends on."}
)

type fitReport struct {
	param.Values
	model.Problem
	model.Evaluation
	settings model.Tuned
	trained  linalg.Matrix // the prepared rows that tuning saw
	held     []int         // rows of the table
}

func (f fitReport) scoring() (name, label string, unit report.Unit) { return f.predictor().scoring() }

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
	if f.Copies > 0 && f.Selection.SplitBy == nil {
		r.Notef("Equal to an earlier row in every feature and the target: %s. Such copies are held out and left out together.", report.Rows.Count(f.Copies))
	}
	if f.Replicates > 0 && !input.UsesSVM.Holds(f) {
		r.Notef("Further observations at the features of an earlier row: %s. Their scatter counts as noise.", report.Rows.Count(f.Replicates))
	}
	if f.Selection.SplitBy != nil {
		r.Aside("With ‹split-by› there is no leave-one-out error, since a row that is left out alone still has its group.")
	} else if sum := f.likelihood() + f.LeftOut; f.Model != nil && f.Model.IsProcess && (math.IsNaN(sum) || math.IsInf(sum, 0)) {
		r.Aside("The marginal likelihood or the leave-one-out error is undefined here: there are copies at ridge 0, a constant target, or too few rows.")
	}
	f.addHeldOut(r)
	if f.Query != nil {
		f.predictor().addPredictions(r, f.Query, f.Queried)
	}
	f.addEffects(r)
	f.addDirections(r)
	return r
}

func (f fitReport) setValues(r *report.Result) {
	name, _, _ := f.scoring()
	r.Set("rows_used", float64(len(f.Rows)))
	r.Set("rows_left_out", float64(f.Selection.Incomplete))
	r.Set("features", float64(f.Features))
	r.Set("test_"+name, f.Test)
	r.Set("constant_"+name, f.Flat)
	r.Set("linear_"+name, f.Linear)
	if !math.IsNaN(f.Ahead) {
		r.Set("last_rows_"+name, f.Ahead)
	}
	if !math.IsNaN(f.Unseen) {
		r.Set("unseen_"+name, f.Unseen)
	}
	if input.UsesSVM.Holds(f) && f.Model == nil {
		r.Set("objective", math.NaN())
		r.Set("support_vectors", math.NaN())
		r.Aside("With this many rows and nothing to predict, only the scored machine is trained, so objective and support_vectors are left out.")
		return
	}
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
	r.Summary.Add(0, predictorTerm.Text(kernels.Title(f)+" kernel"), scoreTerm.Claim(f.score(f.Test)))
	switch {
	case input.UsesSVM.Holds(f) && f.Model != nil:
		r.Summary.Extend(supportTerm.Text(report.Whole(f.Model.SupportVectors())))
	case !math.IsNaN(f.LeftOut) && !math.IsInf(f.likelihood(), 0):
		r.Summary.Extend(leftOutTerm.Claim(f.score(f.LeftOut)), likelihoodTerm.Claim(report.Exact(f.likelihood())))
	}
	if !f.IsNumbered {
		r.Summary.Add(chart.Ink, predictorTerm.Text("linear baseline"), scoreTerm.Claim(f.score(f.Linear)))
	}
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
		r.Aside("No rows are held out, so the held-out errors are undefined.")
		return
	case f.Classes != nil:
		r.Say("The fit gets %s right on %s of the held-out rows%s.", name, f.score(f.Test), f.unlessItBeats("always naming the commonest class"))
		flat = "The commonest class gets"
	default:
		r.Say("The fit predicts %s on held-out rows with a mean squared error of %s%s.", name, f.score(f.Test), f.unlessItBeats("a constant"))
	}
	r.Add("%s used, %s of them held out for this score.", report.Rows.Count(len(f.Rows)), report.Whole(len(f.held)))
	if f.Classes == nil && f.Selection.Target.IsDate {
		r.Add("Errors are in days, squared. The columns date, earliest and latest give each prediction and its interval as dates.")
	}
	if by := f.Selection.SplitBy; by != nil {
		r.Add("They share no value of %s with the rest.", by.Name)
	}
	if unseen := f.score(f.Unseen); unseen.IsKnown() {
		r.Add("Rows repeat a value of %s. On values of it that a fit has never seen, the score is %s.", f.Selection.Individuals.Name, unseen)
		r.Notef("Tuning and calibration are for further rows of a known %s. To fit for new ones, set ‹split-by› to it.", f.Selection.Individuals.Name)
	}
	if linear := f.score(f.Linear); linear.IsKnown() {
		r.Add("%s %s, and a linear fit %s.", flat, f.score(f.Flat), linear)
	} else {
		r.Add("%s %s.", flat, f.score(f.Flat))
	}
	if ahead := f.score(f.Ahead); ahead.IsKnown() {
		r.Add("That is for gaps among the rows. On the last fifth by %s, from the earlier ones alone, it is %s.", f.Clock().Name, ahead)
	}
	f.sayChoice(r)
	if f.Selection.Incomplete > 0 {
		r.Add("Left out for a missing value: %s.", report.Rows.Count(f.Selection.Incomplete))
	}
}

func (f fitReport) unlessItBeats(baseline string) string {
	if f.BeatsFlat {
		return ""
	}
	return ", which is not clearly better than " + baseline
}

func (f fitReport) addHeldOut(r *report.Result) {
	t, truth := f.predictor().tabulate("held_out", f.Held, f.held, f.held), f.Truth(f.held)
	actual := report.Numbers("actual", truth)
	if f.Classes != nil {
		actual = report.Texts("actual", list.Map(truth, f.Selection.Target.Format))
	}
	t.Columns = append(t.Columns, actual)
	r.Tables = append(r.Tables, t)
	if len(f.held) == 0 {
		return
	}
	figure := chart.Figure{Name: "held-out", Title: input.Title(f, f.Selection.Table.Name, f.Features), Scatter: true}
	if f.Classes != nil {
		f.drawConfusion(r, &figure, truth)
	} else {
		drawValues(r, &figure, t, truth)
	}
	figure.X.Label, figure.Y.Label = "Actual "+f.Selection.Target.Name, "Predicted"
	r.Figures = []chart.Figure{figure}
}

func (f fitReport) predictor() predictor {
	return predictor{f.Selection.Target, f.Classes, f.cleaning()}
}

// cleaning has no ranges where the feature is a row's number.
func (f fitReport) cleaning() dataset.Cleaning {
	if f.IsNumbered {
		return dataset.Cleaning{}
	}
	return f.Transform.Cleaning
}

// sayChoice tells what tuning settled.
func (f fitReport) sayChoice(r *report.Result) {
	choice := "The kernel is " + kernels.Title(f) + input.DesignTitle(f)
	if f.IsNumbered {
		choice = "The kernel is the given matrix"
	}
	if f.settings.Stretch != nil {
		choice += ", with a length for each feature"
	} else if mayBeRadial.Holds(f) {
		choice += ", of length " + report.Exact(length.Of(f)).String()
	}
	if input.UsesSVM.Holds(f) {
		r.Add("%s, at cost %s.", choice, report.Exact(input.Cost.Of(f)))
	} else {
		r.Add("%s, at ridge %s.", choice, report.Exact(f.settings.Ridge))
	}
	f.sayMetric(r)
}
