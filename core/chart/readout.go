package chart

import (
	"cmp"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
)

const (
	readoutReach = 60 // pixels
	readoutRows  = 10
)

// Readout draws, for laying over SVG, the values at the point nearest to a pixel.
func (l *Layout) Readout(pointerX, pointerY float64) g.Node {
	for _, p := range l.panes {
		if pointerX > p.x.to+margin || pointerY > p.y.from+margin {
			continue
		}
		if at, rows := p.read(pointerX, pointerY); rows != nil {
			return l.drawReadout(p, p.x.pixel(at), pointerY, rows)
		}
		break
	}
	return nil
}

// read returns the nearest point's place on the horizontal axis, and what its group has there.
func (p pane) read(pointerX, pointerY float64) (at float64, rows []entry) {
	readable := func(s Series) bool { return (s.Kind != "" || s.Group != "") && s.Mark < Area }
	best, nearest, point := float64(readoutReach), -1, -1
	for i, s := range p.Series {
		if index, distance := p.nearest(s, pointerX, pointerY); distance < best && readable(s) {
			best, nearest, point = distance, i, index
		}
	}
	if nearest < 0 {
		return 0, nil
	}
	group := p.Series[nearest].Group
	at = p.Series[nearest].X[point]
	rows = []entry{{name: strings.TrimPrefix(group+" at ", " ") + p.X.Text(at), color: Ink}}
	for i, s := range p.Series {
		index := slices.Index(s.X, at)
		if i == nearest {
			index = point
		}
		related := i == nearest || !p.Scatter && s.Group == group && readable(s)
		if related && index >= 0 && finite(s.Y[index]) && len(rows) <= readoutRows {
			rows = append(rows, entry{name: cmp.Or(s.Kind, p.Y.Label) + ": " + p.Y.Text(s.Y[index]), color: s.Color})
		}
	}
	return at, rows
}

func (l *Layout) drawReadout(p pane, x, pointerY float64, rows []entry) g.Node {
	const offset = 12
	width, height := 0.0, float64(len(rows))*lineHeight+10
	for _, row := range rows {
		width = min(l.Width, max(width, 2*margin+textWidth(row.name)))
	}
	left, top := x+offset, min(max(pointerY-height/2, 0), l.Height-height)
	if left+width > l.Width {
		left = max(0, x-offset-width)
	}
	nodes := g.Group{
		tinted(Ink, path(Thin, segment(x, p.y.from, x, p.y.to))),
		rect(left, top, width, height, "class", "paper", "fill", "#fff", "stroke", gridColor, "rx", "6"),
	}
	for i, row := range rows {
		nodes = append(nodes, tinted(row.color, text(left+margin, top+float64(i+1)*lineHeight, row.name)))
	}
	return l.Canvas(g.Attr("aria-hidden", "true"), nodes)
}
