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

const interval95 = 1.959964 // standard deviations

// A predictor words the outputs of a model.
type predictor struct {
	target    *table.Column
	classes   model.Classes
	sharpness float64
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
	chances := p.classes.Probabilities(prediction.Means, p.sharpness)
	for i, decided := range p.classes.Decide(prediction.Means) {
		at, _ := slices.BinarySearch(listed, predicted[i])
		mean[at] = slices.Max(prediction.Means.Column(i))
		if p.classes != nil {
			class[at], chance[at] = p.target.Format(decided), chances[i]
		}
		if prediction.Variances != nil {
			width := interval95 * math.Sqrt(prediction.Variances[i]+prediction.Noises[i])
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
	return t
}

// addPredictions gives a row for each of a file's, beside its own columns unless those are very many.
func (p predictor) addPredictions(r *report.Result, query *dataset.Selection, prediction model.Prediction) {
	const mostColumns = 200
	file := query.Table
	rows := list.Count(file.Rows)
	t := p.tabulate(Predictions, prediction, query.Rows, rows)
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
	if prediction.Variances != nil && p.classes == nil {
		r.Aside("The column variance is that of the function without its noise. low and high include the noise: they are a 95%% interval for a new observation.")
	}
	p.scoreFile(r, query, prediction)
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
	if score := report.Measured(p.classes.Score(prediction.Means.PickCols(known), truth), unit); score.IsKnown() {
		r.Set("predict_"+name, score.Value)
		r.Add("%s on the %s of it that hold %s: %s.", label, report.Rows.Count(len(known)), p.target.Name, score)
	}
}
