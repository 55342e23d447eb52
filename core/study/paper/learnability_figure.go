package paper

import (
	"math"
	"slices"

	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/learnability"
	"kernelscope/core/study/input"
)

type curve = learnability.Curve

func (l learnabilityReport) figure(features []featureClaims) chart.Figure {
	figure := chart.Figure{Name: view.Of(l), Title: l.points.Title, X: samplesAxis, Y: learnabilityAxis}
	draw := l.drawLearnability
	if l.showsRatio() {
		figure.Y.Label = "Learnability ÷ paper’s bound"
		figure.Rules = []chart.Rule{{Layer: chart.Layer{Color: chart.Ink}, At: 1, Level: true}}
		figure.Beside = &chart.Figure{X: samplesAxis, Y: chart.Axis{Label: "Amount learned (the numerator)"}}
		draw = l.drawRatio
	}
	if isColumnTarget(l.points) {
		figure.Title += ", target: " + l.points.Selection.Target.Name
	} else if l.points.Selection != nil {
		figure.Caption = "The target is a function on " + input.ChosenMeasure(l).Whole + ", not a label or column of the data."
	}
	if input.IsConvolutional.Holds(l) {
		figure.Title += ", kernel" + input.DesignTitle(l)
	}
	for color, f := range features {
		draw(&figure, f, color)
	}
	return figure
}

// everyRepeat returns one of the curves' lists for all repeats in turn, with the size of each entry.
func (l learnabilityReport) everyRepeat(f featureClaims, of func(*curve) []float64) (x, y []float64) {
	return slices.Repeat(list.Floats(l.Sizes), len(f.Curves)), slices.Concat(list.Map(f.Curves, of)...)
}

func (l learnabilityReport) drawLearnability(figure *chart.Figure, f featureClaims, color int) {
	const shadedFrom = 0.3 // as in the paper
	sizes, measured := l.everyRepeat(f, func(c *curve) []float64 { return c.Cross })
	widen(&figure.Y, measured)
	figure.Add(f.name, measuredKind, color, chart.Dot, sizes, measured)

	add := func(kind string, mark chart.Mark, y []float64) {
		addKnown(figure, f.name, kind, color, mark, list.Floats(l.Sizes), y).Minor = kind != sharpKind
	}
	add(sharpKind, chart.Solid, f.Highest(func(c *curve) []float64 { return c.Sharp }))
	paper := f.Highest(func(c *curve) []float64 { return c.Paper })
	add(paperKind, chart.Dashed, paper)
	add("bound degree by degree (proved)", chart.Thin, f.Highest(func(c *curve) []float64 { return c.Spread }))
	if f.Counting != nil && l.Ridge == 0 {
		addKnown(figure, f.name, countingKind, color, chart.Solid, list.Floats(l.Sizes), l.countingCurve(f.Feature))
	}
	add(predictedKind, chart.Dotted, slices.Clone(f.Predicted))
	add("fit to training points", chart.Star, f.Mean(func(c *curve) []float64 { return c.OnDataset }))
	add("on held-out rows", chart.Ring, f.Mean(func(c *curve) []float64 { return c.HeldOut }))
	if end := whereDrawn(l.Sizes, paper, 1); end < math.Inf(1) {
		layer := chart.Layer{Group: f.name, Kind: "paper’s bound from 0.3 to 1", Color: color, Minor: true}
		figure.Spans = append(figure.Spans, chart.Span{Layer: layer, From: whereDrawn(l.Sizes, paper, shadedFrom), To: end})
	}
}

// whereDrawn returns the size at which the line through the paper's bound reaches a level, on a logarithmic axis.
// Beyond its ends the bound is taken to grow in proportion to the size (eq 8).
func whereDrawn(sizes []int, paper []float64, level float64) float64 {
	at := slices.IndexFunc(paper, func(value float64) bool { return value >= level })
	switch {
	case at < 0:
		return float64(list.Last(sizes)) * level / list.Last(paper)
	case at == 0:
		return float64(sizes[0]) * level / paper[0]
	}
	low, high := float64(sizes[at-1]), float64(sizes[at])
	return low * math.Pow(high/low, (level-paper[at-1])/(paper[at]-paper[at-1]))
}

func (l learnabilityReport) drawRatio(figure *chart.Figure, f featureClaims, color int) {
	sizes, ratios := l.everyRepeat(f, func(c *curve) []float64 { return c.Ratio })
	_, numerators := l.everyRepeat(f, func(c *curve) []float64 { return c.Numerator })
	figure.Add(f.name, measuredKind, color, chart.Dot, sizes, ratios)
	figure.Beside.Add(f.name, measuredKind, color, chart.Dot, sizes, numerators)
	figure.Rules = append(figure.Rules, chart.Rule{Layer: chart.Layer{Group: f.name, Kind: "onset of learning", Color: color}, At: f.onset.Reached()})
}
