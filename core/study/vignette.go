package study

import (
	"math"

	"kernelscope/core/bound"
	"kernelscope/core/chart"
)

// vignetteParams are the size and seed of a vignette's regression.
func vignetteParams(usual string, most float64) []Param {
	return []Param{
		samples.auto(usual).with(func(p *Param) {
			p.Min, p.Max, p.Slider[1], p.Help = 0, most, min(most, 5000), "The size of the largest training set. 0 asks for the bounds alone."
		}),
		sizes, seed,
	}
}

// A vignette is one feature's learnability and bounds along the sizes.
type vignette struct {
	bound.Feature
	sizes         []int
	sums          []bound.Sums // by size
	cross         []float64
	eigenfunction bool // otherwise only the norm bound holds, and Eigenvalue is the mean of phi K phi
}

// draw puts the vignette's table and figure first in the result, and returns where the level is reached.
func (v vignette) draw(r *run, title, group string) (measured float64) {
	t := newTable("curve", "samples", "cross_dataset", "paper_bound", "sharp_bound", "norm_bound")
	for i, size := range v.sizes {
		paper, sharp, norm := v.Paper(v.sums[i]), v.Sharp(v.sums[i]), v.Norm(v.sums[i].YY)
		if !v.eigenfunction || v.Ridge == 0 {
			paper, sharp = nan, nan
		}
		t.add(float64(size), v.cross[i], paper, sharp, norm)
	}
	x := toFloats(v.sizes)
	figure := chart.Figure{Title: title, X: samplesAxis, Y: chart.Axis{Label: "Learnability", Max: 1, Clip: true}}
	widen(&figure.Y, v.cross)
	figure.Add(group, measuredKind, 0, chart.Dot, x, v.cross)
	if v.eigenfunction {
		figure.Add(group, sharpKind, 0, chart.Solid, x, t.Column("sharp_bound").Numbers)
		figure.Add(group, paperKind, 0, chart.Dashed, x, t.Column("paper_bound").Numbers)
	} else {
		figure.Add(group, "norm bound (proved)", 0, chart.Solid, x, t.Column("norm_bound").Numbers)
	}
	r.Tables, r.Figures = append([]Table{t}, r.Tables...), append([]chart.Figure{figure}, r.Figures...)
	measured = crossing(v.sizes, v.cross, r.Float("level"))
	if r.set("measured_samples", measured); math.IsNaN(measured) {
		r.note("Exact regression stays below the level at every measured size.")
	} else {
		r.Detail += " Exact regression gets there at " + about(measured) + "."
	}
	return measured
}
