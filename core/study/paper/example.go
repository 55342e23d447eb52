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

// exampleSamples declares the size of a worked example's regression.
func exampleSamples(usual string, most int) param.Handle[int] {
	return input.Samples.Automatic(usual).Sliding(10, float64(min(most, 5000))).With(func(s *param.Spec) {
		s.Min, s.Max, s.Help = 0, float64(most), "The size of the largest training set. 0 asks for the bounds alone."
	})
}

// exampleParams adds the sizes and the seed.
func exampleParams(samples param.Handle[int]) param.Set {
	return param.Join(samples, input.Sizes.With(func(s *param.Spec) { s.Max = samples.Max }), input.Seed)
}

var (
	taskTerm   = report.Term{Label: "Task", Help: "What is to be learned."}
	provedTerm = report.Term{Label: "P*, proved", Help: "No fewer samples can reach the level, on any data."}
)

// An exampleReport words a worked example, whose regression may not have run.
type exampleReport struct {
	task         string       // completes "half of ..."
	proved       report.Claim // not known if nothing holds for all data
	title, group string
	data         string // completes "On ..., exact regression"
}

// addBound gives what holds without training.
func (e exampleReport) addBound(r *report.Result, v param.Reader) {
	r.Headlines = []report.Headline{{Topic: report.Capital(e.proved.Unit.Many) + " for " + levelOf(v, e.task) + ", as proved", Claim: e.proved}}
	r.Summary.Add(0, taskTerm.Text(e.task), provedTerm.Claim(e.proved))
	r.Trend.Axis = neededAxis
	r.Trend.Add("", "proved", chart.Solid, e.proved.Log10)
}

// addCurve puts the regression's table and figure first, and its crossing beside the bound.
func (e exampleReport) addCurve(r *report.Result, v param.Reader, example learnability.Example) {
	x := list.Floats(example.Sizes)
	figure := chart.Figure{Name: "curve", Title: e.title, X: samplesAxis, Y: learnabilityAxis}
	widen(&figure.Y, example.Cross)
	figure.Add(e.group, measuredKind, 0, chart.Dot, x, example.Cross)
	addKnown(&figure, e.group, sharpKind, 0, chart.Solid, x, example.Sharp)
	addKnown(&figure, e.group, paperKind, 0, chart.Dashed, x, example.Paper).Minor = true
	if list.Known(example.Sharp) == nil {
		addKnown(&figure, e.group, normKind, 0, chart.Solid, x, example.Norm)
	}
	r.Figures = slices.Insert(r.Figures, 0, figure)
	r.Tables = slices.Insert(r.Tables, 0, report.NewTable("curve", report.Numbers("samples", x), report.Numbers("cross_dataset", example.Cross),
		report.Numbers("paper_bound", example.Paper), report.Numbers("sharp_bound", example.Sharp), report.Numbers("norm_bound", example.Norm)))

	measured := measuredAt(example.Learned, e.proved.Unit).NotBelow(e.proved)
	switch {
	case measured.Exceeded:
		r.Note("Exact regression stays below the level at every measured size.")
	case measured.IsKnown():
		r.Add("On %s, exact regression gets there with %s.", e.data, measured.Short())
	}
	noteIfBracketed(r, levelOf(v, e.task), measured)
	if example.Refusal != nil {
		r.Notef("The largest sizes are not measured: %s.", example.Refusal)
	}
	r.Set("measured_samples", measured.Reached())
	r.Summary.Extend(measuredTerm.Claim(measured))
	r.Trend.Add("", measuredKind, chart.Dot, math.Log10(measured.Reached()))
	headline := report.Headline{Topic: report.Capital(e.proved.Unit.Many) + " for " + levelOf(v, e.task) + ", as measured", Claim: measured}
	if measured.IsReached() {
		r.Headlines = slices.Insert(r.Headlines, 0, headline)
	} else { // that it is not reached says less than the bound does
		r.Headlines = append(r.Headlines, headline)
	}
}
