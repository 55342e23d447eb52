package chart

import (
	"io"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
)

func (p pane) axes() g.Node {
	const tickSpacing = 55
	x, y := p.x, p.y
	var words g.Group
	grid := segment(x.from, y.from, x.to, y.from)
	for _, t := range p.yTicks {
		grid += segment(x.from, y.place(t.at), x.to, y.place(t.at))
		words = append(words, text(x.from-7, y.place(t.at)+4, t.text, "text-anchor", "end"))
	}
	free := 0.0 // where the last label ends
	for _, t := range x.ticks(max(3, int((x.to-x.from)/tickSpacing))) {
		at, half := x.place(t.at), textWidth(t.text)/2
		grid += segment(at, y.from, at, y.from+5)
		if at = min(at, x.to+lastTickRoom-half-1); at-half >= free {
			words, free = append(words, text(at, y.from+lineHeight, t.text, "text-anchor", "middle")), at+half+4
		}
	}
	return g.Group{el("path", []string{"class", "grid", "d", grid, "stroke", gridColor}), tinted(Ink, words)}
}

func (p pane) draw(headingWeight string) g.Node {
	x, y := p.x, p.y
	var nodes g.Group
	for _, s := range p.Spans {
		if from, to := x.nearestPixel(s.From), x.nearestPixel(s.To); to > from {
			nodes = append(nodes, tinted(s.Color, rect(from, y.to, to-from, y.from-y.to, "opacity", "0.08")))
		}
	}
	heading := shorten(p.heading, (x.to+2*margin-p.left)/boldFactor)
	nodes = append(nodes, p.axes(), tinted(Ink, text(p.left, y.to-12, heading, "font-weight", headingWeight)))
	for _, r := range p.Rules {
		if r.Level && y.holds(r.At) {
			nodes = append(nodes, tinted(r.Color, path(Thin, segment(x.from, y.pixel(r.At), x.to, y.pixel(r.At)))))
		} else if !r.Level && x.holds(r.At) {
			nodes = append(nodes, tinted(r.Color, path(Thin, segment(x.pixel(r.At), y.from, x.pixel(r.At), y.to))))
		}
	}
	for _, points := range []bool{false, true} {
		for _, s := range p.Series {
			if points == s.Mark.isPoint() {
				nodes = append(nodes, p.series(s))
			}
		}
	}
	return nodes
}

// words draws the title, the axes' shared labels and the caption.
func (l *Layout) words() g.Node {
	var nodes g.Group
	for i, line := range l.title {
		nodes = append(nodes, text(margin, float64((i+1)*lineHeight), line, "font-weight", "600", "font-size", strconv.Itoa(titleSize)))
	}
	first, right := l.panes[0], 0.0
	if l.sharedLabel != "" {
		nodes = append(nodes, text(margin, first.y.to-headingRoom-5, shorten(l.sharedLabel, l.Width-2*margin)))
	}
	for _, p := range l.panes {
		right = max(right, p.x.to)
	}
	nodes = append(nodes, text((first.x.from+right)/2, l.labelBase, shorten(first.X.Label, right-first.x.from), "text-anchor", "middle"))
	for i, line := range l.caption {
		base := l.Height - margin + 2 - float64((len(l.caption)-1-i)*(noteSize+4))
		nodes = append(nodes, text(margin, base, line, "font-size", strconv.Itoa(noteSize)))
	}
	return tinted(Ink, nodes)
}

// Canvas returns an SVG element of the layout's size, which is in centimetres if it is for a file.
func (l *Layout) Canvas(children ...g.Node) g.Node {
	length := px
	if !l.live {
		length = func(pixels float64) string { return strconv.FormatFloat(pixels/pixelsPerCentimetre, 'f', 2, 64) + "cm" }
	}
	return el("svg", []string{
		"xmlns", "http://www.w3.org/2000/svg", "viewBox", "0 0 " + px(l.Width) + " " + px(l.Height), "width", length(l.Width), "height", length(l.Height),
		"font-family", "Helvetica, Arial, sans-serif", "font-size", strconv.Itoa(fontSize),
	}, children...)
}

// SVG draws the figure. It depends on no style sheet.
func (l *Layout) SVG() g.Node {
	f, headingWeight := l.shown, "400"
	if l.sharedLabel != "" {
		headingWeight = "600"
	}
	description := strings.TrimPrefix(f.Title+": ", ": ") + f.Y.Label + " against " + f.X.Label + strings.TrimSuffix(". "+f.Caption, ". ")
	return l.Canvas(g.Attr("role", "img"), g.Attr("aria-label", printable(description)),
		rect(0, 0, l.Width, l.Height, "class", "sheet", "fill", "#fff"),
		g.Map(l.panes, func(p pane) g.Node { return p.draw(headingWeight) }),
		l.words(), g.Map(l.labels, entry.label), g.Map(l.legend, entry.legendItem))
}

// Write writes the figure as an SVG file.
func Write(w io.Writer, f *Figure, look Look) error {
	return place(f, look, PrintWidth, false).SVG().Render(w)
}
