package chart

import (
	"cmp"
	"math"
	"slices"
	"unicode/utf8"
)

const (
	fontSize   = 13
	lineHeight = 18
)

// textWidth estimates, since there is no font to measure.
func textWidth(text string) float64 { return 0.55 * fontSize * float64(utf8.RuneCountInString(text)) }

// shorten cuts a text to about the given width.
func shorten(text string, width float64) string {
	if room := int(width / (0.55 * fontSize)); utf8.RuneCountInString(text) > room && room > 1 {
		return string([]rune(text)[:room-1]) + "…"
	}
	return text
}

// A Layout is a figure placed at one width.
type Layout struct {
	figure        *Figure
	Width, Height float64
	x, y          scale
	yTicks        []tick
	labels        []entry // of groups, right of the plot
	legend        []entry
	small         bool // an inset
}

// An entry is a name with the look of what it names.
type entry struct {
	text       string
	color      int
	mark       Mark
	isGroup    bool
	left, base float64
}

// Place lays a figure out.
func Place(f *Figure, width float64) *Layout {
	l := &Layout{figure: f, Width: width}
	height := min(max(0.42*width, 250), 400)
	l.setScales(int(height / 48))
	top, left, right := 30.0, 16.0, 24.0
	if f.Title != "" {
		top += 24
	}
	for _, t := range l.yTicks {
		left = max(left, 14+textWidth(t.text))
	}
	groups, longest := l.groups(), 0.0
	for _, group := range groups {
		longest = max(longest, textWidth(group.text))
	}
	if !f.Scatter && longest < 0.23*width && width > 480 && float64(len(groups))*15 < height && len(groups) > 0 {
		l.labels, right = groups, 1.08*longest+14
	} else {
		l.legend = groups
	}
	if f.Square {
		height = min(width-left-right, 440)
		left += (width - left - right - height) / 2
		right = width - left - height
	}
	l.x.from, l.x.to, l.y.from, l.y.to = left, width-right, top+height, top
	l.spreadLabels()
	l.flowLegend(top + height + 66)
	return l
}

func (l *Layout) setScales(yTicks int) {
	var xs, ys [][]float64
	for _, s := range l.figure.Series {
		if xs = append(xs, s.X); s.Mark != Dashed || l.figure.Y.Max == 0 { // a loose bound may leave a fixed range
			ys = append(ys, s.Y, s.Low)
		}
	}
	padding := 0.0
	if l.figure.Scatter {
		padding = 0.04
	}
	l.x, l.y = newScale(l.figure.X, xs, padding), newScale(l.figure.Y, ys, 0.05)
	l.yTicks = l.y.ticks(yTicks)
}

// groups returns each group once, at the height where its first visible series ends.
func (l *Layout) groups() (groups []entry) {
	for _, s := range l.figure.Series {
		at := slices.IndexFunc(groups, func(e entry) bool { return e.text == s.Group })
		if at < 0 && s.Group != "" {
			at, groups = len(groups), append(groups, entry{text: s.Group, color: s.Color, isGroup: true, base: math.NaN()})
		}
		for i := len(s.Y) - 1; at >= 0 && i >= 0 && math.IsNaN(groups[at].base); i-- {
			if l.y.holds(s.Y[i]) {
				groups[at].base = s.Y[i]
			}
		}
	}
	return groups
}

func (l *Layout) spreadLabels() {
	for i := range l.labels {
		if l.labels[i].base = l.y.pixel(l.labels[i].base) + 4; !finite(l.labels[i].base) {
			l.labels[i].base = l.y.from
		}
	}
	slices.SortStableFunc(l.labels, func(a, b entry) int { return cmp.Compare(a.base, b.base) })
	for i := 1; i < len(l.labels); i++ {
		l.labels[i].base = max(l.labels[i].base, l.labels[i-1].base+15)
	}
	for i, floor := len(l.labels)-1, l.y.from+2; i >= 0; i-- {
		l.labels[i].base = min(l.labels[i].base, floor)
		floor = l.labels[i].base - 15
	}
}

func (l *Layout) flowLegend(base float64) {
	add := func(text string, mark Mark) {
		if text != "" && !slices.ContainsFunc(l.legend, func(e entry) bool { return e.text == text && !e.isGroup }) {
			l.legend = append(l.legend, entry{text: text, color: Ink, mark: mark})
		}
	}
	for _, s := range l.figure.Series {
		add(s.Kind, s.Mark)
	}
	for _, s := range l.figure.Spans {
		add(s.Kind, Area)
	}
	for _, r := range l.figure.Rules {
		add(r.Kind, Thin)
	}
	left := 8.0
	for i := range l.legend {
		e := &l.legend[i]
		e.text = shorten(e.text, l.Width-24)
		width := 0.86*textWidth(e.text) + 48
		if left+width > l.Width && left > 8 {
			left, base = 8, base+lineHeight+2
		}
		e.left, e.base, left = left, base, left+width
	}
	if l.Height = base + 10; len(l.legend) == 0 {
		l.Height -= lineHeight
	}
}

// Locate returns the values at a pixel, kept inside the linear axes, and whether the pixel is on the plot.
func (l *Layout) Locate(px, py float64) (x, y float64, inside bool) {
	u, v := (px-l.x.from)/(l.x.to-l.x.from), (py-l.y.from)/(l.y.to-l.y.from)
	inside = u >= 0 && u <= 1 && v >= 0 && v <= 1
	return l.x.low + min(max(u, 0), 1)*(l.x.high-l.x.low), l.y.low + min(max(v, 0), 1)*(l.y.high-l.y.low), inside
}

// Nearest returns the point of a series that is closest to a pixel, or -1, and its distance in pixels.
func (l *Layout) Nearest(s Series, px, py float64) (index int, distance float64) {
	index, distance = -1, math.Inf(1)
	for i, x := range s.X {
		if d := math.Hypot(l.x.pixel(x)-px, l.y.pixel(s.Y[i])-py); d < distance && l.y.holds(s.Y[i]) {
			index, distance = i, d
		}
	}
	return index, distance
}
