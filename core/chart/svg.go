package chart

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	g "maragu.dev/gomponents"
)

// palette starts with Okabe and Ito's colours, which colour-blind readers can tell apart, darkened to serve as text.
var palette = []string{"#0072b2", "#c55100", "#00825f", "#b04a86", "#956500", "#2b7fa8", "#6b4fbb", "#5f7500", "#b3261e", "#5c6470"}

// Colours is the number of colours before they repeat.
const Colours = 10

const (
	inkColor  = "#555b66"
	gridColor = "#e4e2dd"
)

// ColorClass returns the CSS class by which a page's theme overrides a colour.
func ColorClass(color int) string {
	if color == Ink {
		return "ink"
	}
	return "c" + strconv.Itoa(color%Colours)
}

// tinted groups nodes that draw in currentColor. The colour is an attribute, so the file needs no style sheet.
func tinted(color int, nodes ...g.Node) g.Node {
	value := inkColor
	if color != Ink {
		value = palette[color%Colours]
	}
	return el("g", []string{"class", ColorClass(color), "color", value, "fill", "currentColor"}, nodes...)
}

// el makes an element from attribute names and values in turn.
func el(name string, attributes []string, children ...g.Node) g.Node {
	nodes := make([]g.Node, 0, len(attributes)/2+len(children))
	for pair := range slices.Chunk(attributes, 2) {
		nodes = append(nodes, g.Attr(pair[0], pair[1]))
	}
	return g.El(name, append(nodes, children...)...)
}

func px(value float64) string {
	tenths := int(math.Round(min(max(value, -1e5), 1e5) * 10))
	if tenths < 0 {
		return "-" + px(-value)
	}
	return strconv.Itoa(tenths/10) + "." + strconv.Itoa(tenths%10)
}

// printable replaces what XML does not allow.
func printable(content string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF {
			return ' '
		}
		return r
	}, content)
}

// text sets a closing exponent as raised digits: the superscript characters are too small in print.
func text(x, y float64, content string, attributes ...string) g.Node {
	base := strings.TrimRight(content, superscriptRunes)
	exponent := strings.Map(func(r rune) rune { return []rune("−0123456789")[slices.Index([]rune(superscriptRunes), r)] }, content[len(base):])
	return el("text", append([]string{"x", px(x), "y", px(y)}, attributes...), g.Text(printable(base)),
		g.If(exponent != "", el("tspan", []string{"dy", "-5", "font-size", "10"}, g.Text(exponent))))
}

func rect(left, top, width, height float64, attributes ...string) g.Node {
	return el("rect", append([]string{"x", px(left), "y", px(top), "width", px(width), "height", px(height)}, attributes...))
}

func segment(x0, y0, x1, y1 float64) string {
	return "M" + px(x0) + " " + px(y0) + "L" + px(x1) + " " + px(y1)
}

var strokes = map[Mark][]string{
	Solid: {"stroke-width", "2"}, Dashed: {"stroke-width", "1.3", "stroke-dasharray", "6 4"},
	Dotted: {"stroke-width", "1.8", "stroke-dasharray", "0.1 4.5", "stroke-linecap", "round"},
	Thin:   {"stroke-width", "1", "opacity", "0.6"}, Ring: {"stroke-width", "1.2"},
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

func marker(mark Mark, x, y, radius float64) string {
	if mark == Star {
		return "M" + px(x) + " " + px(y-4.6) + "l1.2 3.2 3.3 0.1-2.6 2.1 0.9 3.2-2.8-1.9-2.8 1.9 0.9-3.2-2.6-2.1 3.3-0.1z"
	}
	if mark == Ring {
		radius += 1.6
	}
	arc := "a" + px(radius) + " " + px(radius) + " 0 1 0 "
	return "M" + px(x-radius) + " " + px(y) + arc + px(2*radius) + " 0" + arc + px(-2*radius) + " 0"
}

func (l *Layout) series(s Series) g.Node {
	var d strings.Builder
	switch radius := 3.3; s.Mark {
	case Dot, Ring, Star:
		if l.figure.Edits != "" {
			radius = 6
		} else if len(s.X) > 60 || l.small || l.Width < 480 {
			radius = 2.2
		}
		for i, x := range s.X {
			if l.x.holds(x) && l.y.holds(s.Y[i]) {
				d.WriteString(marker(s.Mark, l.x.pixel(x), l.y.pixel(s.Y[i]), radius))
			}
		}
	case Area:
		point := func(x, y float64) {
			d.WriteString(px(l.x.pixel(x)) + " " + px(min(max(l.y.pixel(y), l.y.to), l.y.from)) + " ")
		}
		d.WriteString("M")
		for i, x := range s.X {
			point(x, s.Y[i])
		}
		for i, x := range slices.Backward(s.X) {
			point(x, s.Low[i])
		}
	default:
		l.polyline(&d, s)
	}
	return tinted(s.Color, path(s.Mark, d.String()))
}

// polyline cuts each segment to the plot's height, so that the file needs no clip path and so no identifiers.
func (l *Layout) polyline(d *strings.Builder, s Series) {
	joined := false
	for i := 1; i < len(s.X); i++ {
		x0, y0, x1, y1 := l.x.pixel(s.X[i-1]), l.y.pixel(s.Y[i-1]), l.x.pixel(s.X[i]), l.y.pixel(s.Y[i])
		top, bottom := l.y.to-0.01, l.y.from+0.01
		if !finite(x0+y0+x1+y1) || max(y0, y1) < top || min(y0, y1) > bottom {
			joined = false
			continue
		}
		cut := func(x, y float64) string {
			if inside := min(max(y, top), bottom); inside != y {
				x, y = x0+(x1-x0)*(inside-y0)/(y1-y0), inside
			}
			return px(x) + " " + px(y)
		}
		if !joined {
			d.WriteString("M" + cut(x0, y0))
		}
		d.WriteString("L" + cut(x1, y1))
		joined = y1 >= top && y1 <= bottom
	}
}

func (l *Layout) plot() g.Node {
	f, x, y := l.figure, l.x, l.y
	var nodes, words g.Group
	for _, s := range f.Spans {
		if from, to := max(x.pixel(s.From), x.from), min(x.pixel(s.To), x.to); to > from {
			nodes = append(nodes, tinted(s.Color, rect(from, y.to, to-from, y.from-y.to, "opacity", "0.08")))
		}
	}
	grid := segment(x.from, y.from, x.to, y.from)
	for _, t := range l.yTicks {
		grid += segment(x.from, y.place(t.at), x.to, y.place(t.at))
		words = append(words, text(x.from-7, y.place(t.at)+4, t.text, "text-anchor", "end"))
	}
	for _, t := range x.ticks(max(2, int((x.to-x.from)/55))) {
		grid += segment(x.place(t.at), y.from, x.place(t.at), y.from+5)
		words = append(words, text(x.place(t.at), y.from+lineHeight, t.text, "text-anchor", "middle"))
	}
	nodes = append(nodes, el("path", []string{"class", "grid", "d", grid, "stroke", gridColor}), tinted(Ink, words))
	for _, r := range f.Rules {
		if r.Level && y.holds(r.At) {
			nodes = append(nodes, tinted(r.Color, path(Thin, segment(x.from, y.pixel(r.At), x.to, y.pixel(r.At)))))
		} else if !r.Level && x.holds(r.At) {
			nodes = append(nodes, tinted(r.Color, path(Thin, segment(x.pixel(r.At), y.from, x.pixel(r.At), y.to))))
		}
	}
	for _, points := range []bool{false, true} {
		for _, s := range f.Series {
			if points == (s.Mark <= Star) {
				nodes = append(nodes, l.series(s))
			}
		}
	}
	return nodes
}

// inset stands at the upper right, which a ratio that falls from 1 leaves free.
func (l *Layout) inset() g.Node {
	if l.figure.Inset == nil {
		return nil
	}
	width, height := max(0.36*(l.x.to-l.x.from), 130), 0.46*(l.y.from-l.y.to)
	left, top := l.x.to-width, l.y.to+8
	in := &Layout{figure: l.figure.Inset, small: true}
	in.setScales(3)
	in.x.from, in.x.to, in.y.from, in.y.to = left+36, left+width-22, top+height-24, top+24
	return el("g", []string{"font-size", "11"},
		rect(left, top, width, height, "class", "paper", "fill", "#fff", "fill-opacity", "0.9", "stroke", gridColor, "rx", "4"),
		in.plot(), tinted(Ink, text(left+6, top+15, in.figure.Y.Label)))
}

func (e entry) legendItem() g.Node {
	var sample g.Node
	switch middle := e.base - 4.5; {
	case e.isGroup:
		return tinted(e.color, rect(e.left+6, middle-5, 10, 10, "rx", "2"), text(e.left+26, e.base, e.text, "font-weight", "600"))
	case e.mark <= Star:
		sample = path(e.mark, marker(e.mark, e.left+12, middle, 3.3))
	case e.mark == Area:
		sample = rect(e.left+4, middle-6, 16, 12, "opacity", "0.18")
	default:
		sample = path(e.mark, segment(e.left+2, middle, e.left+20, middle))
	}
	return tinted(Ink, sample, text(e.left+26, e.base, e.text))
}

func (l *Layout) root(children ...g.Node) g.Node {
	return el("svg", []string{
		"xmlns", "http://www.w3.org/2000/svg", "viewBox", "0 0 " + px(l.Width) + " " + px(l.Height), "width", px(l.Width), "height", px(l.Height),
		"font-family", "Helvetica, Arial, sans-serif", "font-size", strconv.Itoa(fontSize),
	}, children...)
}

// SVG draws the figure. It depends on no style sheet.
func (l *Layout) SVG() g.Node {
	f := l.figure
	description := printable(strings.TrimPrefix(f.Title+": ", ": ") + f.Y.Label + " against " + f.X.Label)
	return l.root(g.Attr("role", "img"), g.Attr("aria-label", description),
		rect(0, 0, l.Width, l.Height, "class", "sheet", "fill", "#fff"), l.plot(), l.inset(),
		tinted(Ink,
			g.If(f.Title != "", text(8, 18, shorten(f.Title, l.Width/1.08), "font-weight", "600", "font-size", "14")),
			text(max(8, l.x.from-48), l.y.to-14, shorten(f.Y.Label, l.Width)),
			text((l.x.from+l.x.to)/2, l.y.from+40, shorten(f.X.Label, l.Width), "text-anchor", "middle")),
		g.Map(l.labels, func(e entry) g.Node { return tinted(e.color, text(l.x.to+9, e.base, e.text, "font-weight", "600")) }),
		g.Map(l.legend, entry.legendItem))
}

// PrintWidth is the width of an exported figure: at a text width of 16 cm, its type is about 8 points.
const PrintWidth = 720

// Write writes the figure as an SVG file.
func Write(w io.Writer, f *Figure) error { return Place(f, PrintWidth).SVG().Render(w) }

// Readout draws, for laying over SVG, the values at the point nearest to a pixel.
func (l *Layout) Readout(pointerX, pointerY float64) g.Node {
	f, at, best, nearest := l.figure, math.NaN(), 60.0, -1
	for i, s := range f.Series {
		if index, distance := l.Nearest(s, pointerX, pointerY); distance < best && (s.Kind != "" || s.Group != "") {
			at, best, nearest = s.X[index], distance, i
		}
	}
	if nearest < 0 {
		return nil
	}
	var rows []entry
	for i, s := range f.Series {
		index := slices.Index(s.X, at)
		if f.Scatter {
			index, _ = l.Nearest(s, pointerX, pointerY)
		}
		if index >= 0 && finite(s.Y[index]) && s.Group == f.Series[nearest].Group && s.Mark != Area && (i == nearest || !f.Scatter) && len(rows) < 10 {
			rows = append(rows, entry{text: cmp.Or(s.Kind, f.Y.Label) + ": " + f.Y.Text(s.Y[index]), color: s.Color})
		}
	}
	head := entry{text: strings.TrimPrefix(f.Series[nearest].Group+" at ", " ") + f.X.Text(at), color: Ink}
	rows = append([]entry{head}, rows...)
	width := min(l.Width, 16+textWidth(slices.MaxFunc(rows, func(a, b entry) int { return len(a.text) - len(b.text) }).text))
	x, height := l.x.pixel(at), float64(len(rows))*lineHeight+10
	left, top := x+12, min(max(pointerY-height/2, 0), l.Height-height)
	if left+width > l.Width {
		left = max(0, x-12-width)
	}
	nodes := g.Group{tinted(Ink, path(Thin, segment(x, l.y.from, x, l.y.to))), rect(left, top, width, height, "class", "paper", "fill", "#fff", "stroke", gridColor, "rx", "6")}
	for i, row := range rows {
		nodes = append(nodes, tinted(row.color, text(left+8, top+float64(i+1)*lineHeight, row.text)))
	}
	return l.root(g.Attr("aria-hidden", "true"), nodes)
}
