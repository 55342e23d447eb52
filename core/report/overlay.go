package report

import (
	"slices"
	"strconv"
	"strings"

	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
)

// mergeFigures makes one figure of those that have the same axes. It reports whether the first tells the variants
// apart by colour.
func (r *Result) mergeFigures(variants []Variant, lead string) (coloured bool) {
	var sets [][]variantFigure
	for i, v := range variants {
		for _, f := range v.Figures {
			at := slices.IndexFunc(sets, func(set []variantFigure) bool { return set[0].X.Label == f.X.Label && set[0].Y.Label == f.Y.Label })
			if at < 0 {
				at, sets = len(sets), append(sets, nil)
			}
			sets[at] = append(sets[at], variantFigure{f.Clone(), v.Title, i})
		}
	}
	for _, set := range sets {
		figure := overlay(set, sharedTitle(set, lead))
		if slices.Contains(r.FigureNames(), figure.Name) { // its axes differ from series to series
			figure.Name += "-" + strconv.Itoa(len(r.Figures)+1)
		}
		r.Figures = append(r.Figures, figure)
	}
	return len(sets) == 0 || !sets[0][0].staysWhole()
}

// A variantFigure is one variant's own copy of a figure.
type variantFigure struct {
	*chart.Figure
	name  string
	index int
}

func (f variantFigure) staysWhole() bool { return f.Scatter || f.Joint }

// With more variants than this in one pane, lines between their points cannot be told apart.
const crowd = 4

// keepToPoints makes the lines minor, if there are points. A line that carries a slope stays.
func (f variantFigure) keepToPoints() {
	hasPoints := slices.ContainsFunc(f.Series, func(s chart.Series) bool { return s.Mark == chart.Dot })
	for i, s := range f.Series {
		f.Series[i].Minor = s.Minor || hasPoints && s.Mark != chart.Dot && s.Mark != chart.Bar && s.Tag == ""
	}
}

// overlay gives each variant a colour and each group a pane or, if the groups must stay together, each variant a pane.
func overlay(set []variantFigure, title string) chart.Figure {
	caption := sharedCaption(set)
	for i, f := range set {
		if len(set) > crowd && !f.staysWhole() {
			f.keepToPoints()
		}
		for _, layer := range f.Layers() {
			layer.Off = layer.Minor && len(set) > 1
			switch {
			case f.staysWhole() && len(set) == 1:
			case f.staysWhole():
				layer.Pane = f.name
			case layer.Color != chart.Ink:
				layer.Pane, layer.Group, layer.Color = layer.Group, f.name, f.index
			}
		}
		if i > 0 {
			set[0].Append(f.Figure)
		}
	}
	if set[0].staysWhole() && len(set) == 1 {
		title = Capital(set[0].name) + ": " + title
	}
	merged := *set[0].Figure
	merged.Title, merged.Caption, merged.Edits = title, caption, ""
	return merged
}

// sharedTitle keeps the parts of the title that are true of all. The first is what the others qualify, so lead stands
// in for it.
func sharedTitle(set []variantFigure, lead string) string {
	parts := func(f variantFigure) []string { return strings.Split(f.Title, ", ") }
	shared := list.Filter(parts(set[0]), func(part string) bool {
		return list.All(set, func(f variantFigure) bool { return slices.Contains(parts(f), part) })
	})
	if !slices.Contains(shared, parts(set[0])[0]) {
		shared = slices.Insert(shared, 0, lead)
	}
	return strings.Join(shared, ", ")
}

// sharedCaption says which variants a caption is about, unless it is about all.
func sharedCaption(set []variantFigure) string {
	var captions []string
	for _, f := range set {
		caption := f.Caption
		if sharing := list.Filter(set, func(other variantFigure) bool { return other.Caption == caption }); len(sharing) < len(set) {
			caption = strings.Join(list.Map(sharing, func(other variantFigure) string { return other.name }), "; ") + ": " + caption
		}
		if f.Caption != "" && !slices.Contains(captions, caption) {
			captions = append(captions, caption)
		}
	}
	return strings.Join(captions, " ")
}
