package chart

import (
	"cmp"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
)

const (
	labelHeight = 15
	sampleWidth = 26
	labelShare  = 0.24 // of the width, at most
)

// An entry is a name with the look of what it names.
type entry struct {
	name, tag       string
	color           int
	mark            Mark
	isGroup, hidden bool
	upright         bool     // it names a vertical rule
	text            []string // as it is written
	left, base      float64  // of its first line
	width           float64
}

// groups returns an entry for each group. A series without one has an entry only if it has a tag.
func (l *Layout) groups() (groups []entry) {
	for _, s := range l.figure.Series {
		hidden := holdsKey(l.look.Hide, s.Group)
		at := slices.IndexFunc(groups, func(e entry) bool { return e.name == s.Group })
		if l.look.hides(s.Layer) {
			s.Tag = ""
		}
		if at < 0 && (s.Group != "" || s.Tag != "") && (l.live || !hidden) {
			at, groups = len(groups), append(groups, entry{name: s.Group, color: s.Color, isGroup: true, hidden: hidden})
		}
		if at >= 0 {
			groups[at].tag = cmp.Or(groups[at].tag, s.Tag)
		}
	}
	return groups
}

// kinds returns an entry for each kind.
func (l *Layout) kinds() (kinds []entry) {
	isPlain := l.figure.Groups() == nil // then a kind has one colour, and its sample can have it too
	add := func(layer Layer, mark Mark, upright bool) {
		if !isPlain {
			layer.Color = Ink
		}
		known := slices.ContainsFunc(kinds, func(e entry) bool { return e.name == layer.Kind })
		if layer.Kind != "" && !known && (l.live || !l.look.hides(layer)) {
			kinds = append(kinds, entry{name: layer.Kind, color: layer.Color, mark: mark, upright: upright, hidden: l.look.hidesKind(layer)})
		}
	}
	for _, s := range l.figure.Series {
		add(s.Layer, s.Mark, false)
	}
	for _, s := range l.figure.Spans {
		add(s.Layer, Area, false)
	}
	for _, r := range l.figure.Rules {
		add(r.Layer, Thin, !r.Level)
	}
	return kinds
}

// chooseLabels names the groups at their ends if there is room, and otherwise in the legend. It returns the width
// that this takes right of the plot.
func (l *Layout) chooseLabels(height float64) (room float64) {
	groups, lines := l.groups(), 0
	for i := range groups {
		e := &groups[i]
		e.text = slices.DeleteFunc([]string{e.name, e.tag}, func(line string) bool { return line == "" })
		e.width = max(boldFactor*textWidth(e.name), textWidth(e.tag))
		room, lines = max(room, e.width), lines+len(e.text)
	}
	fits := room < labelShare*l.Width && float64(lines*labelHeight) < height && l.Width > narrowWidth
	if l.shown.Scatter || len(l.panes) > 1 || !fits {
		l.labels, l.legend = nil, slices.Concat(groups, l.kinds())
		return 0
	}
	l.labels, l.legend = groups, l.kinds()
	return max(0, room-4)
}

// spreadLabels puts each label where its group's first series ends, and moves them apart.
func (l *Layout) spreadLabels() {
	p := l.panes[0]
	for i := range l.labels {
		e := &l.labels[i]
		e.left, e.base = p.x.to+10, p.y.from
		for _, s := range slices.Backward(l.figure.Series) {
			if at := p.lastShown(s); s.Group == e.name && at >= 0 {
				e.base = p.y.pixel(s.Y[at]) + 4
			}
		}
	}
	slices.SortStableFunc(l.labels, func(a, b entry) int { return cmp.Compare(a.base, b.base) })
	for i := 1; i < len(l.labels); i++ {
		l.labels[i].base = max(l.labels[i].base, l.labels[i-1].base+l.labels[i-1].height())
	}
	for i, floor := len(l.labels)-1, p.y.from+2+labelHeight; i >= 0; i-- {
		l.labels[i].base = min(l.labels[i].base, floor-l.labels[i].height())
		floor = l.labels[i].base
	}
}

func (e entry) height() float64 { return float64(len(e.text) * labelHeight) }

// flowLegend sets the entries in lines, the kinds below the groups, and returns where they end.
func (l *Layout) flowLegend(top float64) (bottom float64) {
	const gap, spacing = 16, lineHeight + 2
	left := l.Width
	for i := range l.legend {
		e, weight := &l.legend[i], 1.0
		if e.isGroup {
			weight = boldFactor
		}
		room := (l.Width - 2*margin - sampleWidth) / weight
		e.text = []string{shorten(strings.Trim(e.name+": "+e.tag, ": "), room)}
		e.width = sampleWidth + weight*textWidth(e.text[0])
		startsKinds := i > 1 && !e.isGroup && l.legend[i-1].isGroup
		if left+e.width > l.Width-margin || startsKinds {
			left, top = margin, top+spacing
		}
		e.left, e.base, left = left, top, left+e.width+gap
	}
	return top + 4
}

// faded marks an entry whose parts are hidden.
func (e entry) faded(nodes ...g.Node) g.Node {
	if e.hidden {
		return tinted(Ink, el("g", []string{"text-decoration", "line-through", "opacity", "0.75"}, nodes...))
	}
	return tinted(e.color, nodes...)
}

func (e entry) label() g.Node {
	var lines g.Group
	for i, line := range e.text {
		weight := "600"
		if line == e.tag {
			weight = "400"
		}
		lines = append(lines, text(e.left, e.base+float64(i*labelHeight), line, "font-weight", weight))
	}
	return e.faded(lines)
}

func (e entry) legendItem() g.Node {
	x, y := e.left+11, e.base-4.5
	var sample g.Node
	switch {
	case e.isGroup:
		return e.faded(path(Dot, marker(Dot, e.color, x, y, 4.5)), text(e.left+sampleWidth-4, e.base, e.text[0], "font-weight", "600"))
	case e.mark.isPoint():
		sample = path(e.mark, marker(e.mark, e.color, x, y, usualRadius))
	case e.mark == Area:
		sample = rect(x-8, y-6, 16, 12, "opacity", "0.18")
	case e.mark == Bar:
		sample = path(Bar, bar(x, y+6, y-6))
	case e.upright:
		sample = path(e.mark, segment(x, y-7, x, y+7))
	default:
		sample = path(e.mark, segment(x-10, y, x+10, y))
	}
	return e.faded(sample, tinted(Ink, text(e.left+sampleWidth, e.base, e.text[0])))
}

// A Switch is the place of an entry that hides or shows its parts.
type Switch struct {
	Name, Key                string
	Hidden                   bool
	Left, Top, Width, Height float64
}

// Switches lists them, in an order that hiding one does not change.
func (l *Layout) Switches() (switches []Switch) {
	labels := slices.SortedFunc(slices.Values(l.labels), func(a, b entry) int { return cmp.Compare(a.color, b.color) })
	for _, e := range slices.Concat(labels, l.legend) {
		if e.name != "" {
			switches = append(switches, Switch{e.name, Key(e.name), e.hidden, e.left - 2, e.base - 14, e.width + 4, e.height() + 4})
		}
	}
	return switches
}
