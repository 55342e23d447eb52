package study

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"kernelscope/core/chart"
	"kernelscope/core/linalg"
	"kernelscope/core/model"
)

const (
	interval95       = 1.959964 // standard deviations
	maxBaselineWidth = 4000
	maxPlotted       = 1500
)

// decide turns outputs into a value or a class for each column.
func (f *fitter) decide(outputs linalg.Matrix) []float64 {
	decided := make([]float64, outputs.Cols)
	for i := range decided {
		switch scores := outputs.Column(i); {
		case f.classes == nil:
			decided[i] = scores[0]
		case len(f.classes) == 2:
			decided[i] = f.classes[floats.MaxIdx([]float64{0, scores[0]})]
		default:
			decided[i] = f.classes[floats.MaxIdx(scores)]
		}
	}
	return decided
}

// score returns the mean squared error, or the accuracy.
func (f *fitter) score(outputs linalg.Matrix, truth []float64) float64 {
	sum := 0.0
	for i, decided := range f.decide(outputs) {
		if f.classes == nil {
			sum += (decided - truth[i]) * (decided - truth[i])
		} else if decided == truth[i] {
			sum++
		}
	}
	return sum / float64(len(truth))
}

func (f *fitter) report(all model.Fit, place []int, whole split, tested model.Fit, scored split, held []int) error {
	measure, label, show := "mse", "Mean squared error", chart.Number
	if f.classes != nil {
		measure, label, show = "accuracy", "Accuracy", func(v float64) string { return chart.Number(100*v) + "%" }
	}
	truth := mapOver(held, f.selection.Target.At)
	constant := linalg.New(scored.y.Rows, len(held))
	for output := range constant.Rows {
		floats.AddConst(stat.Mean(scored.y.Row(output), nil), constant.Row(output))
	}
	test, flat, linear, left, likelihood := f.score(tested.Means, truth), f.score(constant, truth), nan, nan, nan
	if len(held) > 0 && scored.x.Cols <= maxBaselineWidth {
		means, err := model.Linear(f.ctx, scored.x, scored.y, scored.queries)
		if err != nil {
			return err
		}
		linear = f.score(means, truth)
	}
	if all.Left.Rows > 0 {
		left, likelihood = f.score(all.Left.Transpose().Pick(place).Transpose(), f.decide(whole.y)), all.LogLikelihood
	}
	f.set("rows_used", float64(len(f.rows)))
	f.set("rows_left_out", float64(f.selection.Incomplete))
	f.set("features", float64(whole.x.Cols))
	f.set("test_"+measure, test)
	f.set("constant_"+measure, flat)
	f.set("linear_"+measure, linear)
	if f.settings.Cost > 0 {
		f.set("objective", all.Objective)
		f.set("support_vectors", float64(all.SupportVectors))
	} else {
		f.set("loo_"+measure, left)
		f.set("log_marginal_likelihood", likelihood)
	}
	if f.classes != nil && all.Left.Rows > 0 {
		f.set("loo_mse", math.Pow(floats.Distance(all.Left.Transpose().Pick(place).Transpose().Data, whole.y.Data, 2), 2)/float64(len(whole.y.Data)))
	}

	f.Summary.Head = []Term{{"Predictor", "What was fitted."}, {label + ", held out", "On rows that scaling, PCA, tuning and fitting never saw."}}
	f.Summary.add(0, f.Values.Text("kernel")+" kernel", show(test))
	if !math.IsNaN(left) {
		f.addColumn(Term{"Leave-one-out", "Each row, with its copies, predicted from all the others. Tuning has seen these rows, so it is a little optimistic."}, show(left))
		f.addColumn(Term{"Log marginal likelihood", "How probable the targets are under this Gaussian process. Higher is better."}, chart.Number(likelihood))
	} else if f.settings.Cost > 0 {
		f.addColumn(Term{"Support vectors", "The rows that the decision depends on."}, count(all.SupportVectors))
	}
	f.Summary.add(chart.Ink, "linear baseline", show(linear))
	f.Summary.add(chart.Ink, "constant baseline", show(flat))
	if math.IsNaN(likelihood+left) && all.Left.Rows > 0 || math.IsInf(likelihood, 0) {
		f.note("The marginal likelihood or the leave-one-out error is undefined here: there are copies at ridge 0, a constant target, or too few rows.")
	}
	f.trend = []metric{{chart.Axis{Label: label + ", held out"}, "", measuredKind, chart.Dot, test}}
	f.claim, f.number = label+" on held-out rows: %s.", show(test)
	f.answer(test, flat, linear, len(held))
	f.reportHeldOut(tested, held, truth)
	if f.query != nil {
		f.Tables = append(f.Tables, f.predictions("predictions", all, f.query.Rows, f.query.Table.Rows))
	}
	return nil
}

func (f *fitter) answer(test, flat, linear float64, held int) {
	name := f.selection.Target.Name
	if isGenerated(f.Values) {
		name = "the formula"
	}
	f.Detail = fmt.Sprintf("%s rows used, %s of them held out for this score.", count(len(f.rows)), count(held))
	switch {
	case held == 0:
		f.Answer = "There are too few distinct rows to hold any out, so the fit has no test score."
		f.note("No rows are held out, so the held-out errors are undefined.")
	case f.classes != nil:
		f.Answer = fmt.Sprintf("The fit gets %s right on %s%% of the held-out rows.", name, chart.Number(100*test))
		f.Detail += fmt.Sprintf(" A linear fit gets %s%%, and the commonest class %s%%.", chart.Number(100*linear), chart.Number(100*flat))
	default:
		f.Answer = fmt.Sprintf("The fit predicts %s on held-out rows to within about %s.", name, chart.Number(math.Sqrt(test)))
		f.Detail += fmt.Sprintf(" That is the root mean squared error; a linear fit has %s, and a constant %s.", chart.Number(math.Sqrt(linear)), chart.Number(math.Sqrt(flat)))
	}
	if f.selection.Incomplete > 0 {
		f.Detail += fmt.Sprintf(" %s rows with a missing value are left out.", count(f.selection.Incomplete))
	}
}

// predictions tabulates a fit's queries, which are the given rows. If total is not 0 the table has that many rows,
// and those without a prediction are undefined.
func (f *fitter) predictions(name string, fit model.Fit, rows []int, total int) Table {
	n := max(total, len(rows))
	number, mean, variance, low, high, class := make([]float64, n), nans(n), nans(n), nans(n), nans(n), make([]string, n)
	for i := range total {
		number[i] = float64(i + 1)
	}
	for i, decided := range f.decide(fit.Means) {
		at := i
		if total > 0 {
			at = rows[i]
		}
		number[at], mean[at] = float64(rows[i]+1), slices.Max(fit.Means.Column(i))
		if f.classes != nil {
			class[at] = f.selection.Target.Format(decided)
		}
		if fit.Variances != nil {
			width := interval95 * math.Sqrt(fit.Variances[i]+fit.Noise)
			variance[at], low[at], high[at] = fit.Variances[i], mean[at]-width, mean[at]+width
		}
	}
	t := Table{name, []Column{numbers("row", number), numbers("mean", mean), numbers("variance", variance), numbers("low", low), numbers("high", high)}}
	if f.classes != nil {
		t.Columns = append(t.Columns[:3], texts("class", class))
	}
	return t
}

func (f *fitter) reportHeldOut(fit model.Fit, held []int, truth []float64) {
	t, title := f.predictions("held_out", fit, held, 0), f.dataTitle(int(f.Value("features")))
	if f.classes != nil {
		t.Columns = append(t.Columns, texts("actual", mapOver(truth, f.selection.Target.Format)))
	} else {
		t.Columns = append(t.Columns, numbers("actual", truth))
	}
	if f.Tables = append(f.Tables, t); len(held) == 0 {
		return
	}
	decided := f.decide(fit.Means)
	if f.classes != nil {
		f.drawClasses(title, decided, truth)
		return
	}
	step := 1 + len(held)/maxPlotted
	var actual, predicted, barX, barY []float64
	covered := 0.0
	for i, value := range truth {
		low, high := t.Column("low").Numbers[i], t.Column("high").Numbers[i]
		if low <= value && value <= high {
			covered++
		}
		if i%step == 0 {
			actual, predicted = append(actual, value), append(predicted, decided[i])
		}
		if i%(1+len(held)/100) == 0 && !math.IsNaN(low) {
			barX, barY = append(barX, value, value, nan), append(barY, low, high, nan)
		}
	}
	figure := chart.Figure{Title: title, Scatter: true, X: chart.Axis{Label: "Actual " + f.selection.Target.Name}, Y: chart.Axis{Label: "Predicted"}}
	ends := []float64{slices.Min(truth), slices.Max(truth)}
	figure.Add("", "a perfect fit", chart.Ink, chart.Dashed, ends, ends)
	if barX != nil {
		figure.Add("", "95% interval", 0, chart.Thin, barX, barY)
		f.set("interval_coverage", covered/float64(len(held)))
		f.notef("The 95%% intervals for a new observation cover %.0f%% of the held-out rows.", 100*covered/float64(len(held)))
	}
	figure.Add("", "held-out row", 0, chart.Dot, actual, predicted)
	f.Figures = []chart.Figure{figure}
}

// drawClasses plots predicted against actual, each row nudged so that the cloud's size shows its count.
func (f *fitter) drawClasses(title string, decided, truth []float64) {
	axis := chart.Axis{Min: -0.5, Max: float64(len(f.classes)) - 0.5, Whole: true, Names: mapOver(f.classes, f.selection.Target.Format)}
	figure := chart.Figure{Title: title, Scatter: true, X: axis, Y: axis}
	figure.X.Label, figure.Y.Label = "Actual "+f.selection.Target.Name, "Predicted"
	var x, y [2][]float64
	rng := f.stream("jitter", 0)
	for i := 0; i < len(truth); i += 1 + len(truth)/maxPlotted {
		side := map[bool]int{false: 1}[decided[i] == truth[i]]
		x[side] = append(x[side], float64(slices.Index(f.classes, truth[i]))+0.6*rng.Float64()-0.3)
		y[side] = append(y[side], float64(slices.Index(f.classes, decided[i]))+0.6*rng.Float64()-0.3)
	}
	figure.Add("right", "", 0, chart.Dot, x[0], y[0])
	figure.Add("wrong", "", 1, chart.Dot, x[1], y[1])
	f.Figures = []chart.Figure{figure}
}
