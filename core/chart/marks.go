package chart

import (
	"math"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
)

const usualRadius = 3.3

var strokes = map[Mark][]string{
	Solid: {"stroke-width", "2"}, Dashed: {"stroke-width", "1.3", "stroke-dasharray", "6 4"},
	Dotted: {"stroke-width", "1.8", "stroke-dasharray", "0.1 4.5", "stroke-linecap", "round"},
	Thin:   {"stroke-width", "1", "opacity", "0.6"}, Ring: {"stroke-width", "1.2"}, Bar: {"stroke-width", "1", "opacity", "0.75"},
}

// path draws all of a series as one element, which keeps thousands of points cheap.
func path(mark Mark, d string) g.Node {
	switch mark {
	case Dot:
		return el("path", []string{"d", d})
	case Star:
		return el("path", []string{"d", d, "opacity", "0.4"})
	case Area:
		return el("path", []string{"d", d, "opacity", "0.14"})
	}
	return el("path", append([]string{"d", d, "fill", "none", "stroke", "currentColor", "stroke-linejoin", "round"}, strokes[mark]...))
}

// shapes tell groups apart without colour. They are polygons about the origin, for a radius of 1; the first is a
// circle. Their number shares no factor with Colours, so that colour and shape repeat together only after 60 groups.
var shapes = [][][2]float64{
	nil,
	{{-0.9, -0.9}, {0.9, -0.9}, {0.9, 0.9}, {-0.9, 0.9}},
	{{0, -1.35}, {1.25, 0.9}, {-1.25, 0.9}},
	{{0, -1.35}, {1.15, 0}, {0, 1.35}, {-1.15, 0}},
	{{0, 1.35}, {1.25, -0.9}, {-1.25, -0.9}},
}

func marker(mark Mark, color int, x, y, radius float64) string {
	if mark == Star {
		return "M" + px(x) + " " + px(y-4.6) + "l1.2 3.2 3.3 0.1-2.6 2.1 0.9 3.2-2.8-1.9-2.8 1.9 0.9-3.2-2.6-2.1 3.3-0.1z"
	}
	if mark == Ring {
		radius += 1.4
	}
	corners := shapes[max(color, 0)%len(shapes)]
	if corners == nil {
		arc := "a" + px(radius) + " " + px(radius) + " 0 1 0 "
		return "M" + px(x-radius) + " " + px(y) + arc + px(2*radius) + " 0" + arc + px(-2*radius) + " 0"
	}
	d := "M"
	for _, corner := range corners {
		d += px(x+radius*corner[0]) + " " + px(y+radius*corner[1]) + " "
	}
	return d + "z"
}

func bar(x, from, to float64) string {
	const half = 2.5
	return segment(x, from, x, to) + segment(x-half, from, x+half, from) + segment(x-half, to, x+half, to)
}

func (p pane) radius(s Series) float64 {
	const crowd, smallPane = 60, 300
	switch {
	case p.Edits != "":
		return 6
	case len(s.X) > crowd || p.x.to-p.x.from < smallPane && len(s.X) > 12:
		return 2.2
	}
	return usualRadius
}

func (p pane) series(s Series) g.Node {
	if s.Texts != nil {
		return tinted(s.Color, p.texts(s))
	}
	var d strings.Builder
	switch s.Mark {
	case Dot, Ring, Star:
		for i, x := range s.X {
			if p.holds(x, s.Y[i]) {
				d.WriteString(marker(s.Mark, s.Color, p.x.pixel(x), p.y.pixel(s.Y[i]), p.radius(s)))
			}
		}
	case Bar:
		for i, x := range s.X {
			if from, to := p.y.nearestPixel(s.Low[i]), p.y.nearestPixel(s.Y[i]); p.x.holds(x) && from > to {
				d.WriteString(bar(p.x.pixel(x), from, to))
			}
		}
	case Area:
		corner := func(x, y float64) {
			if d.Len() == 0 && !math.IsNaN(y) {
				d.WriteString("M")
			}
			if !math.IsNaN(y) {
				d.WriteString(px(p.x.nearestPixel(x)) + " " + px(p.y.nearestPixel(y)) + " ")
			}
		}
		for i, x := range s.X {
			corner(x, s.Y[i])
		}
		for i, x := range slices.Backward(s.X) {
			corner(x, s.Low[i])
		}
	default:
		p.polyline(&d, s)
	}
	return tinted(s.Color, path(s.Mark, d.String()), p.lineEnd(s))
}

func (p pane) texts(s Series) (nodes g.Group) {
	for i, x := range s.X {
		if p.holds(x, s.Y[i]) {
			nodes = append(nodes, text(p.x.pixel(x), p.y.pixel(s.Y[i])+4, s.Texts[i], "text-anchor", "middle", "font-weight", "600"))
		}
	}
	return nodes
}

// lineEnd gives the shape of its group to a line that only its colour would tell from another.
func (p pane) lineEnd(s Series) g.Node {
	hasPoints := slices.ContainsFunc(p.Series, func(other Series) bool { return other.Group == s.Group && other.Mark.isPoint() })
	hasTwin := slices.ContainsFunc(p.Series, func(other Series) bool { return other.Group != s.Group && other.Mark == s.Mark })
	at := p.lastShown(s)
	if hasPoints || !hasTwin || at < 0 || s.Group == "" || s.Mark >= Area {
		return nil
	}
	return path(Dot, marker(Dot, s.Color, p.x.pixel(s.X[at]), p.y.pixel(s.Y[at]), usualRadius))
}

// polyline cuts each segment to the pane, so that the file needs no clip path and so no identifiers.
func (p pane) polyline(d *strings.Builder, s Series) {
	joined := false
	for i := 1; i < len(s.X); i++ {
		x0, y0, x1, y1 := p.x.pixel(s.X[i-1]), p.y.pixel(s.Y[i-1]), p.x.pixel(s.X[i]), p.y.pixel(s.Y[i])
		enterX, leaveX := p.x.crossings(x0, x1)
		enterY, leaveY := p.y.crossings(y0, y1)
		enter, leave := max(0, enterX, enterY), min(1, leaveX, leaveY)
		if !finite(x0+y0+x1+y1) || !(enter <= leave) {
			joined = false
			continue
		}
		point := func(along float64) string { return px(x0+along*(x1-x0)) + " " + px(y0+along*(y1-y0)) }
		if !joined {
			d.WriteString("M" + point(enter))
		}
		d.WriteString("L" + point(leave))
		joined = leave == 1
	}
}
