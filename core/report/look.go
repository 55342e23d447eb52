package report

import (
	"slices"

	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/param"
)

// FigureNames lists the names of the figures.
func (r *Result) FigureNames() []string {
	return list.Map(r.Figures, func(f chart.Figure) string { return f.Name })
}

// Shown returns the index of the figure that a request names, or -1 if there is no such figure.
func (r *Result) Shown(request param.Request) int {
	request.Figure = request.Shown()
	return slices.Index(r.FigureNames(), request.NamingFigures(r.FigureNames()).Figure)
}

// LookRequest returns what a request gives of the look of a figure, counted from 0.
func (r *Result) LookRequest(request param.Request, figure int) param.Request {
	return request.NamingFigures(r.FigureNames()).Look(r.Figures[figure].Name)
}

// Look reads that. The look is usable even with an error: what is at fault keeps its default.
func (r *Result) Look(request param.Request, figure int) (chart.Look, error) {
	f := &r.Figures[figure]
	v, err := r.LookRequest(request, figure).Values()
	look := chart.Look{Hide: param.Hide.Of(v), Show: param.Show.Of(v), Width: param.Width.Of(v), Height: param.Height.Of(v)}
	if title := param.Title.Of(v); title == param.NoTitle {
		look.Title = new("")
	} else if title != "" {
		look.Title = &title
	}
	var errX, errY error
	look.X, errX = readRange(v, f.X, param.XMin, param.XMax)
	look.Y, errY = readRange(v, f.Y, param.YMin, param.YMax)
	for _, err := range []error{err, errX, errY} {
		if err != nil {
			return look, err
		}
	}
	return look, nil
}

func readRange(v param.Values, axis chart.Axis, low, high param.Handle[float64]) (chart.Range, error) {
	var ends [2]*float64
	for i, end := range []param.Handle[float64]{low, high} {
		if !end.HasValue(v) {
			continue
		}
		if axis.Log && end.Of(v) <= 0 {
			return chart.Range{}, end.Blame("%s must be above 0, since this axis is logarithmic", end.Marked())
		}
		ends[i] = new(end.Of(v))
	}
	if ends[0] != nil && ends[1] != nil && *ends[0] >= *ends[1] {
		return chart.Range{}, high.Blame("%s must be above %s", high.Marked(), low.Marked())
	}
	return chart.Range{Low: ends[0], High: ends[1]}, nil
}

// IdleKeys returns a sentence on the names in a look that a figure's legend lacks, or the empty string.
func IdleKeys(f *chart.Figure, look chart.Look) string {
	keys := f.Keys()
	idle := list.Filter(slices.Concat(look.Hide, look.Show), func(name string) bool { return !slices.Contains(keys, chart.Key(name)) })
	if idle == nil {
		return ""
	}
	return "The legend has no entry " + param.Listed(idle, "or") + " to hide or show. It has " + param.Listed(keys, "and") + "."
}
