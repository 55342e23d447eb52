package fitting

import (
	"slices"
	"strconv"

	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/model"
	"kernelscope/core/report"
)

const mostPlotted, mostBars = 1500, 100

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

// drawConfusion counts the held-out rows by their actual and their predicted class.
func (f fitReport) drawConfusion(r *report.Result, figure *chart.Figure, truth []float64) {
	const mostNamedAcross = 6
	names, counts := list.Map(f.Classes, f.Selection.Target.Format), map[[2]int]int{}
	for i, decided := range f.Classes.Decide(f.Held.Outputs()) {
		counts[[2]int{slices.Index(f.Classes, truth[i]), slices.Index(f.Classes, decided)}]++
	}
	figure.X = chart.Axis{Min: -0.5, Max: float64(len(names)) - 0.5, Whole: true, Names: names}
	figure.Y = figure.X
	if len(names) > mostNamedAcross && f.Selection.Target.Levels != nil { // they are numbered instead
		figure.X.Names = list.Map(list.Count(len(names)), func(i int) string { return strconv.Itoa(i + 1) })
		figure.Y.Names = list.Map(list.Count(len(names)), func(i int) string { return figure.X.Names[i] + " " + names[i] })
	}
	t, cells := report.NewTable("confusion"), [2]chart.Series{}
	for actual := range names {
		for predicted := range names {
			count := counts[[2]int{actual, predicted}]
			if count == 0 {
				continue
			}
			t.Stack(report.Texts("actual", names[actual:actual+1]), report.Texts("predicted", names[predicted:predicted+1]), report.Numbers("rows", []float64{float64(count)}))
			s := &cells[min(1, max(actual-predicted, predicted-actual))]
			s.X, s.Y, s.Texts = append(s.X, float64(actual)), append(s.Y, float64(predicted)), append(s.Texts, report.Whole(count))
		}
	}
	for color, name := range []string{"rows that are right", "rows that are wrong"} {
		figure.Add(name, "", color, chart.Dot, cells[color].X, cells[color].Y).Texts = cells[color].Texts
	}
	r.Tables = append(r.Tables, t)
}

// addEffects shows which columns matter, and how the prediction moves with those that matter most.
func (f fitReport) addEffects(r *report.Result) {
	const mostRanked, mostTraced = 15, 5
	if f.Effects == nil || len(f.held) == 0 {
		return
	}
	outcome := f.Selection.Target.Name
	if f.Classes != nil {
		outcome = "the score for " + f.Selection.Target.Format(f.Classes[1])
	}
	names, sizes := list.Map(f.Effects, func(e model.Effect) string { return e.Column.Name }), list.Map(f.Effects, func(e model.Effect) float64 { return e.Size })
	r.Tables = append(r.Tables, report.NewTable("importance", report.Texts("column", names), report.Numbers("effect", sizes)))
	if ranked := list.Count(min(len(names), mostRanked)); len(ranked) > 1 {
		slices.Reverse(ranked)
		ranking := chart.Figure{
			Name: "importance", Title: "Which columns matter", Scatter: true, X: chart.Axis{Label: "Typical change of " + outcome + " when only that column varies", Max: 1.05 * sizes[0]},
			Y: chart.Axis{Label: "Column", Min: -0.5, Max: float64(len(ranked)) - 0.5, Names: list.Pick(names, ranked)},
		}
		ranking.Add("", "in the model; it need not be a cause", 0, chart.Dot, list.Pick(sizes, ranked), list.Floats(list.Count(len(ranked))))
		r.Figures = append(r.Figures, ranking)
	}

	t, percentiles := report.NewTable("effects"), list.Map(model.EffectQuantiles, func(q float64) float64 { return 100 * q })
	traces := chart.Figure{Name: "effects", Title: "How the prediction moves with each", Joint: true, X: chart.Axis{Label: "Percentile of the column"}, Y: chart.Axis{Label: "Mean of " + outcome + ", as predicted"}}
	for color, e := range list.Filter(f.Effects, func(e model.Effect) bool { return e.Means != nil }) {
		t.Stack(report.Texts("column", slices.Repeat([]string{e.Column.Name}, len(percentiles))), report.Numbers("percentile", percentiles), report.Numbers("value", e.Values), report.Numbers("mean", e.Means))
		if color < mostTraced {
			traces.Add(e.Column.Name, "", color, chart.Solid, percentiles, e.Means)
		}
	}
	if traces.Series != nil {
		r.Tables, r.Figures = append(r.Tables, t), append(r.Figures, traces)
	}
}
