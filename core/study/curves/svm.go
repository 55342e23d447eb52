package curves

import (
	"context"
	"fmt"
	"math"
	"strings"

	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/scaling"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
)

const (
	roundBoundary = "sphere"
	fourDims      = "compare=dim=2&compare=dim=3&compare=dim=5&compare=dim=10"
)

var boundary = param.NewChoice(param.Spec{
	Name: "boundary", Label: "Boundary", Group: input.TargetGroup, Default: "plane",
	Help:    "Inputs are standard normal. Their class is the sign of x1, or whether they lie outside a sphere that holds about half of them.",
	Choices: []param.Option{{Value: "plane", Label: "A plane"}, {Value: roundBoundary, Label: "A sphere"}},
})

// SVM is classification on a simple boundary.
var SVM = &study.Study{
	Name: "svm", Title: "Classification", Run: runSVM,
	About: "A support vector machine on a simple boundary: a narrow kernel is cursed by dimension, and a wide one is not.",
	Params: param.Join(
		input.Dim.ByDefault(2).Sliding(2, 16).With(func(s *param.Spec) { s.Max, s.Log = 1000, false }),
		samples, sizes, input.Repeats.ByDefault(20), tests.ByDefault(2000), input.Seed,
		learners.Params().Replace(length.ByDefault(100).Sliding(0.001, 1000), learners.Number(kernel.Nu).ByDefault(0.75)), input.Cost.Folded(), boundary),
	Presets: []study.Preset{
		{Title: "Wide kernel"},
		{Title: "Narrow kernel", Query: "length=0.001"},
		{Title: "Round boundary", Query: "boundary=sphere"},
		{Title: "Narrow: 1/d", Query: "length=0.001&repeats=10&" + fourDims},
		{Title: "Wide: no curse", Query: "repeats=10&" + fourDims},
		{Title: "Wide, round", Query: "repeats=10&boundary=sphere&" + fourDims},
		{Title: "Matérn cusps", Query: "dim=5&repeats=10&kernel=matern&compare=nu=0.25&compare=nu=0.75"},
	},
}

func runSVM(ctx context.Context, r *study.Run) (_ *report.Result, err error) {
	b := scaling.Boundary{
		Dim: input.Dim.Of(r), Round: boundary.Of(r) == roundBoundary, Cost: costOf(r),
		Sizes: halvings(r, samples.OrElse(r, usualSize)), Tests: tests.Of(r), Repeats: input.Repeats.Of(r), Seed: input.SeedOf(r),
	}
	samples.Resolve(r, list.Last(b.Sizes))
	if b.Kernel, err = learners.BuildOn(ctx, r, kernel.Shape{Dim: b.Dim}, b.Typical()); err != nil {
		return nil, err
	}
	n := float64(list.Last(b.Sizes))
	if err := r.Expect(float64(b.Repeats) * n * (n + float64(b.Tests)) * (float64(200+2*b.Dim) + kernel.ExtraFlops(b.Kernel))); err != nil {
		return nil, err
	}
	spacing := b.Spacing()
	if b.IsNarrow(spacing) {
		r.Qualify("The length is far below the neighbour distance, so the bias is dropped: it would swamp every kernel term.")
	}
	var pictures []chart.Figure
	if b.Dim == 2 {
		if picture, err := b.Picture(ctx, spacing, r.Pool.Budget()); err == nil { // the curve reports a failure
			pictures = append(pictures, drawBoundary(b, picture))
		}
	}
	word := func(c scaling.Curve) *report.Result {
		result := wordBoundary(r, b, spacing, c)
		result.Figures = append(result.Figures, pictures...)
		return result
	}
	curve, err := b.Run(ctx, r.Pool, spacing, watch(r, word))
	if err != nil {
		return nil, err
	}
	return word(curve), nil
}

var regimeWords = map[scaling.Regime]string{
	scaling.Unknown:    "The theory is for a kernel that depends on distance alone, so there is no prediction.",
	scaling.Narrow:     "The kernel is narrow, so the nearest point decides, and the theory gives 1/d",
	scaling.Between:    "The kernel is between the narrow and the wide regime, where there is no prediction.",
	scaling.Wide:       "The kernel is wide, and a scaling argument gives (d + ξ − 1)/(3d + ξ − 3)",
	scaling.WideSmooth: "The kernel is wide, but has no cusp, which the scaling argument needs, so there is no prediction.",
	scaling.Soft:       "The theory is for a hard margin, so with a cost there is no prediction.",
}

func wordBoundary(v param.Reader, b scaling.Boundary, spacing float64, curve scaling.Curve) *report.Result {
	regime, exponent := b.Theory(spacing)
	title := "Classes split by " + strings.ToLower(boundary.Title(boundary.Of(v))) + ", " + learners.Title(v) + " kernel" + input.DesignTitle(v)
	if radial, is := b.Kernel.(kernel.Radial); is {
		title += ", length " + report.Exact(radial.Scale()).String()
	}
	c := curveReport{Curve: curve, title: fmt.Sprintf("%s, d = %d", title, b.Dim), errorName: misclassified, predicted: report.Predicted(exponent, report.Plain)}
	r := c.result()
	r.Set("predicted_beta", exponent)
	r.Summary.Extend(predictedTerm.Claim(c.predicted))
	switch {
	case !c.predicted.IsKnown():
		r.Note(regimeWords[regime])
	case c.Fitted:
		r.Add("%s = %s for infinitely many samples.", regimeWords[regime], c.predicted)
	}
	if c.differsFromTheory() {
		r.Note("Measurement and limit differ by more than noise: these sizes can show whether the curse is there, but cannot confirm the exact formula.")
	}
	return r
}

func drawBoundary(b scaling.Boundary, p scaling.Picture) chart.Figure {
	axis := chart.Axis{Min: -p.Edge, Max: p.Edge, Clip: true}
	supportVectors := report.Unit{One: "support vector", Many: "support vectors"}
	figure := chart.Figure{Name: "boundary", Title: report.Samples.Count(p.Points.Rows) + ", " + supportVectors.Count(len(p.Support)), Scatter: true, Square: true, X: axis, Y: axis}
	figure.X.Label, figure.Y.Label = "x1", "x2"
	for color, label := range []float64{1, -1} {
		class := p.Points.Pick(list.Filter(list.Count(p.Points.Rows), func(i int) bool { return p.Classes[i] == label }))
		figure.Add("class "+chart.Number(label), "", color, chart.Dot, class.Column(0), class.Column(1))
	}
	if support := p.Points.Pick(p.Support); support.Rows < p.Points.Rows {
		figure.Add("", supportVectors.One, chart.Ink, chart.Ring, support.Column(0), support.Column(1))
	}
	trueX, trueY := []float64{0, 0}, []float64{-p.Edge, p.Edge}
	if b.Round {
		const corners = 64
		angles := list.Map(list.Count(corners+1), func(i int) float64 { return 2 * math.Pi * float64(i) / corners })
		radius := math.Sqrt(b.RadiusSquared())
		trueX = list.Map(angles, func(angle float64) float64 { return radius * math.Cos(angle) })
		trueY = list.Map(angles, func(angle float64) float64 { return radius * math.Sin(angle) })
	}
	figure.Add("", "true boundary", chart.Ink, chart.Dashed, trueX, trueY)
	place := func(cell float64) float64 { return p.Edge * (2*cell/float64(p.Decisions.Rows-1) - 1) }
	rows, cols := chart.ZeroContour(p.Decisions)
	figure.Add("", "learned boundary", chart.Ink, chart.Solid, list.Map(rows, place), list.Map(cols, place))
	return figure
}
