package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	g "maragu.dev/gomponents"
)

// palette starts with Okabe and Ito's colours, which colour-blind readers can tell apart, darkened to serve as text.
var palette = [Colours]string{
	"#0072b2", "#c55100", "#00825f", "#b04a86", "#956500", "#22262e", "#6b4fbb", "#c4142b", "#5f7500", "#0b808c", "#70401f", "#6f7783",
}

// Colours is the number of colours before they repeat.
const Colours = 12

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

// px writes a length to a tenth of a pixel.
func px(value float64) string {
	const farAway = 1e5
	return strconv.FormatFloat(math.Round(10*min(max(value, -farAway), farAway))/10+0, 'f', -1, 64)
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
