package fitting

import (
	"math"
	"slices"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/model"
	"kernelscope/core/report"
	"kernelscope/core/table"
)

// Predictions is the table of what a model says for a file.
const Predictions = "predictions"

// A predictor words the outputs of a model.
type predictor struct {
	target   *table.Column
	classes  model.Classes
	cleaning dataset.Cleaning // of the rows that were fitted
}

// scoring says how a prediction is scored: its name in the values, and for a reader.
func (p predictor) scoring() (name, label string, unit report.Unit) {
	if p.classes != nil {
		return "accuracy", "Accuracy", report.Share
	}
	return "mse", "Mean squared error", report.Plain
}

// tabulate has the listed rows of a table. Those that are not among the ascending predicted ones are undefined.
func (p predictor) tabulate(name string, prediction model.Prediction, predicted, listed []int) report.Table {
	n := len(listed)
	mean, variance, low, high, chance, class := list.NaNs(n), list.NaNs(n), list.NaNs(n), list.NaNs(n), list.NaNs(n), make([]string, n)
	for i, decided := range p.classes.Decide(prediction.Outputs()) {
		at, _ := slices.BinarySearch(listed, predicted[i])
		mean[at] = slices.Max(prediction.Means.Column(i))
		if p.classes != nil {
			class[at] = p.target.Format(decided)
		}
		if prediction.Chances.Rows > 0 {
			chance[at] = slices.Max(prediction.Chances.Column(i))
		}
		if prediction.Variances != nil {
			width := model.Interval95 * math.Sqrt(prediction.Variances[i]+prediction.Noises[i])
			variance[at], low[at], high[at] = prediction.Variances[i], mean[at]-width, mean[at]+width
		}
	}
	numbers := list.Map(listed, func(row int) float64 { return float64(row + 1) })
	t := report.NewTable(name, report.Numbers("row", numbers), report.Numbers("mean", mean), report.Numbers("variance", variance))
	if p.classes != nil {
		t.Columns = append(t.Columns, report.Texts("class", class), report.Numbers("probability", chance))
	} else {
		t.Columns = append(t.Columns, report.Numbers("low", low), report.Numbers("high", high))
	}
	if p.classes == nil && p.target.IsDate {
		t.Columns = append(t.Columns, p.asDates("date", mean), p.asDates("earliest", low), p.asDates("latest", high))
	}
	return t
}

// asDates writes counts of days since 1970, to the minute.
func (p predictor) asDates(name string, days []float64) report.Column {
	const minutes = 24 * 60
	return report.Texts(name, list.Map(days, func(day float64) string {
		if math.IsNaN(day) {
			return ""
		}
		return p.target.Format(math.Round(day*minutes) / minutes)
	}))
}

// addPredictions gives a row for each of a file's, beside its own columns unless those are very many.
func (p predictor) addPredictions(r *report.Result, query *dataset.Selection, prediction model.Prediction) {
	const mostColumns = 200
	file := query.Table
	rows := list.Count(file.Rows)
	t := p.tabulate(Predictions, prediction, query.Rows, rows)
	outside := p.outside(query)
	t.Columns = append(t.Columns, report.Texts("outside", outside))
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
	r.Add("The table %s has a prediction for %s of %s.", Predictions, report.Rows.Count(len(query.Rows)), file.Name)
	if far := list.Filter(outside, func(column string) bool { return column != "" }); far != nil {
		r.Add("Far outside the data that was fitted, where a prediction is a guess: %s, first in %s. The column outside marks them.", report.Rows.Count(len(far)), far[0])
	}
	if prediction.Chances.Rows > 0 {
		r.Tables = append(r.Tables, p.probabilities(query, prediction))
	}
	if prediction.Variances != nil && p.classes == nil {
		r.Aside("The column variance is that of the function without its noise. low and high include the noise: they are a 95%% interval for a new observation.")
	}
	p.scoreFile(r, query, prediction)
}

// outside names, for each row of a file, a column in which it lies far from the fitted rows, or is empty.
func (p predictor) outside(query *dataset.Selection) []string {
	names := make([]string, query.Table.Rows)
	for _, row := range query.Rows {
		if c := p.cleaning.Outside(query, row); c != nil {
			names[row] = c.Name
		}
	}
	return names
}

// probabilities has a column for each class, and a row for each of a file's.
func (p predictor) probabilities(query *dataset.Selection, prediction model.Prediction) report.Table {
	t := report.NewTable("probabilities")
	for k, class := range p.classes {
		chances := list.NaNs(query.Table.Rows)
		for i, row := range query.Rows {
			chances[row] = prediction.Chances.At(k, i)
		}
		t.Columns = append(t.Columns, report.Numbers(p.target.Format(class), chances))
	}
	return t
}

// scoreFile scores the predictions on the rows of a file that hold the target too.
func (p predictor) scoreFile(r *report.Result, query *dataset.Selection, prediction model.Prediction) {
	own := query.Target
	if own == nil || own.Problem != nil || p.classes == nil && own.Levels != nil {
		return
	}
	known := list.Filter(list.Count(len(query.Rows)), func(i int) bool { return !math.IsNaN(own.At(query.Rows[i])) })
	truth := list.Map(list.Pick(query.Rows, known), own.At)
	if p.classes != nil { // the two files number their classes apart
		truth = list.Map(truth, func(value float64) float64 { return p.target.Value(own.Format(value)) })
	}
	name, label, unit := p.scoring()
	if score := report.Measured(p.classes.Score(prediction.Outputs().PickCols(known), truth), unit); score.IsKnown() {
		r.Set("predict_"+name, score.Value)
		r.Add("%s on the %s of it that hold %s: %s.", label, report.Rows.Count(len(known)), p.target.Name, score)
	}
}
