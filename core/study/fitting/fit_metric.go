package fitting

import (
	"cmp"
	"slices"
	"strconv"

	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
	"kernelscope/core/model"
	"kernelscope/core/report"
)

var learnedAs = map[model.MetricKind]string{
	model.Columns: "a weight for each feature",
	model.Ramps:   "a weight for each feature, and for each fifth of a number’s values",
	model.Mixed:   "directions that mix the features",
}

// sayMetric tells what was learned about distance, and what that gained.
func (f fitReport) sayMetric(r *report.Result) {
	m := f.settings.Metric
	if !m.IsLearned() {
		return
	}
	r.Add("Its metric, %s, has learned %s.", string(m.Kind), learnedAs[m.Kind])
	if ratio := report.Measured(f.settings.OverFixed, report.Share); ratio.IsKnown() {
		r.Add("In tuning, its squared error was %s of the best fixed kernel’s.", ratio)
	}
}

func (f fitReport) featureName(j int) string {
	if f.Preparation.Components > 0 {
		return "component " + strconv.Itoa(j+1)
	}
	return f.Selection.Features[j].Name()
}

// addDirections lists those that hold nearly all of the learned distance, and draws the first few that are mixed.
func (f fitReport) addDirections(r *report.Result) {
	const enough, mostListed = 0.95, 20
	if !f.settings.Metric.IsLearned() {
		return
	}
	t, held := report.NewTable("directions"), 0.0
	var mixed []model.Direction
	for i, d := range f.settings.Metric.Directions(f.trained) {
		if held >= enough || i == mostListed {
			break
		}
		held += d.Share
		features, weights := []int{d.Feature}, []float64{1}
		if d.Weights != nil {
			features, weights, mixed = list.Count(len(d.Weights)), d.Weights, append(mixed, d)
		}
		t.Stack(
			report.Numbers("direction", slices.Repeat([]float64{float64(i + 1)}, len(features))), report.Numbers("share", slices.Repeat([]float64{d.Share}, len(features))),
			report.Texts("feature", list.Map(features, f.featureName)), report.Numbers("weight", weights))
	}
	r.Tables = append(r.Tables, t)
	if mixed != nil && len(f.held) > 0 {
		r.Figures = append(r.Figures, f.drawDirections(mixed))
	}
}

func (f fitReport) drawDirections(directions []model.Direction) chart.Figure {
	const mostDrawn, mostFeatures = 3, 15
	directions = directions[:min(len(directions), mostDrawn)]
	part := func(feature int) (sum float64) {
		for _, d := range directions {
			sum += d.Share * d.Weights[feature] * d.Weights[feature]
		}
		return sum
	}
	features := list.Count(len(directions[0].Weights))
	slices.SortStableFunc(features, func(a, b int) int { return cmp.Compare(part(a), part(b)) })
	features = features[max(0, len(features)-mostFeatures):]
	figure := chart.Figure{
		Name: "directions", Title: "The directions that the fit has learned", Scatter: true, X: chart.Axis{Label: "Weight of the standardised feature"},
		Y: chart.Axis{Label: "Feature", Min: -0.5, Max: float64(len(features)) - 0.5, Names: list.Map(features, f.featureName)},
	}
	for color, d := range directions {
		name := "direction " + strconv.Itoa(color+1) + ", " + report.Percent(linalg.Significant(d.Share, 2)) + " of the squared distance"
		figure.Add(name, "", color, chart.Dot, list.Pick(d.Weights, features), list.Floats(list.Count(len(features))))
	}
	return figure
}
