package report

import (
	"cmp"
	"slices"

	"kernelscope/core/chart"
)

// mergeFigures overlays figures with the same axes. It returns the colour that each variant's own colours became.
func (r *Result) mergeFigures(variants []Variant) func(variant, color int) int {
	var used [][2]int
	colors := func(variant, color int) int {
		key := [2]int{variant, max(color, 0)}
		if !slices.Contains(used, key) {
			used = append(used, key)
		}
		return slices.Index(used, key)
	}
	var overlay func(into *chart.Figure, from chart.Figure, i int)
	overlay = func(into *chart.Figure, from chart.Figure, i int) {
		several := slices.ContainsFunc(from.Series, func(s chart.Series) bool { return s.Color > 0 })
		for _, s := range from.Series {
			if s.Color != chart.Ink || s.Group == "" && !from.Scatter {
				if s.Color = colors(i, s.Color); several && s.Group != "" {
					s.Group = variants[i].Name + ", " + s.Group
				} else {
					s.Group = variants[i].Name
				}
			}
			into.Series = append(into.Series, s)
		}
		for _, s := range from.Spans {
			s.Color = colors(i, s.Color)
			into.Spans = append(into.Spans, s)
		}
		for _, rule := range from.Rules {
			if rule.Color != chart.Ink {
				rule.Color = colors(i, rule.Color)
			}
			into.Rules = append(into.Rules, rule)
		}
		if into.Title != from.Title {
			into.Title = ""
		}
		into.Y.Min, into.Y.Max = min(into.Y.Min, from.Y.Min), max(into.Y.Max, from.Y.Max)
		if from.Inset != nil {
			into.Inset = cmp.Or(into.Inset, &chart.Figure{X: from.Inset.X, Y: from.Inset.Y})
			overlay(into.Inset, *from.Inset, i)
		}
	}
	for i, v := range variants {
		for _, f := range v.Figures {
			at := slices.IndexFunc(r.Figures, func(m chart.Figure) bool { return m.X.Label == f.X.Label && m.Y.Label == f.Y.Label })
			if at < 0 {
				at, r.Figures = len(r.Figures), append(r.Figures, chart.Figure{Title: f.Title, X: f.X, Y: f.Y, Scatter: f.Scatter, Square: f.Square})
			}
			overlay(&r.Figures[at], f, i)
		}
	}
	if r.StandsFor != "" && len(r.Figures) > 0 {
		r.Figures[0].Title = "Fashion-MNIST, in place of " + r.StandsFor
	}
	return colors
}
