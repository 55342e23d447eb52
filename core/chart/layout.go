package chart

import (
	"math"
	"slices"
	"strings"
)

const (
	margin        = 8
	tickRoom      = 26 // under a pane
	headingRoom   = 26 // above one
	lastTickRoom  = 22 // right of one
	narrowWidth   = 480
	leastPane     = 150 // wide
	leastHeight   = 60
	besideShare   = 0.38
	mostNamedRows = 40 // of an axis of names, before some are skipped
	mostHeadings  = 3  // lines of a title
)

// A Layout is a figure placed at one size.
type Layout struct {
	Width, Height float64

	figure, shown *Figure // whole, and without what the look hides
	look          Look
	live          bool // the legend keeps what is hidden, so that it can be shown again

	title, caption []string
	sharedLabel    string // of the vertical axis, above all panes
	panes          []pane
	labelBase      float64 // of the horizontal axis' label
	labels, legend []entry // right of the plot, and below it
}

// A pane is one pair of axes.
type pane struct {
	*Figure
	heading string
	left    float64 // of its heading and tick labels
	x, y    scale
	yTicks  []tick
}

// Place lays a figure out for a page that has this much room, where its legend can be clicked.
func Place(f *Figure, look Look, width float64) *Layout { return place(f, look, width, true) }

func place(f *Figure, look Look, width float64, live bool) *Layout {
	if look.Width > 0 {
		width = look.Width * pixelsPerCentimetre
	}
	l := &Layout{Width: width, figure: f, shown: f.Clone(), look: look, live: live}
	l.shown.Keep(func(layer Layer) bool { return !look.hides(layer) })
	if look.Title != nil {
		l.shown.Title = *look.Title
	}
	l.title = wrapAtMost(l.shown.Title, (width-2*margin)/titleSize/boldFactor, mostHeadings)
	l.caption = Wrap(f.Caption, (width-2*margin)/noteSize)
	l.splitPanes()

	columns := l.columns()
	height := min(max(0.42*width, 240), 400)
	if columns > 1 && len(l.shown.names(paneOf)) > 1 {
		height = min(max(0.75*width/float64(columns), 150), 240)
	}
	height = max(height, labelHeight*float64(min(len(f.Y.Names), mostNamedRows)))
	l.arrange(columns, height)
	if look.Height > 0 { // the panes take up the difference; the second pass is for a legend that this has moved
		for range 2 {
			rows := math.Ceil(float64(len(l.panes)) / float64(columns))
			height = max(leastHeight, height+(look.Height*pixelsPerCentimetre-l.Height)/rows)
			l.arrange(columns, height)
		}
		l.Height = max(l.Height, look.Height*pixelsPerCentimetre)
	}
	return l
}

func paneOf(l *Layer) string { return l.Pane }

// splitPanes gives each pane its parts. All panes of a figure share its scales.
func (l *Layout) splitPanes() {
	names := l.shown.names(paneOf)
	if names == nil {
		names = []string{""}
	}
	figures := []*Figure{l.shown}
	if l.shown.Beside != nil {
		figures = append(figures, l.shown.Beside)
	} else if len(names) > 1 {
		l.sharedLabel = l.shown.Y.Label
	}
	x := l.shown.xScale().within(l.look.X)
	for i, f := range figures {
		y := f.yScale()
		if i == 0 {
			y = y.within(l.look.Y)
		}
		for _, name := range names {
			own := f.Clone()
			own.Keep(func(layer Layer) bool { return layer.Pane == name || layer.Pane == "" })
			heading := name
			if l.sharedLabel == "" {
				heading = strings.TrimSuffix(f.Y.Label+": "+name, ": ")
			}
			l.panes = append(l.panes, pane{Figure: own, heading: heading, x: x, y: y})
		}
	}
}

func (f *Figure) xScale() scale {
	var values [][]float64
	for _, s := range f.Series {
		values = append(values, s.X)
	}
	if f.Scatter || slices.ContainsFunc(f.Series, func(s Series) bool { return s.Mark == Bar }) {
		return newScale(f.X, values, 0.03)
	}
	return newScale(f.X, values, 0)
}

func (f *Figure) yScale() scale {
	var values [][]float64
	for _, s := range f.Series {
		if s.Mark != Dashed || f.Y.Max == 0 { // a loose bound may leave a fixed range
			values = append(values, s.Y, s.Low)
		}
	}
	return newScale(f.Y, values, 0.05)
}

// hasSidePane reports whether one figure has a lesser one beside it.
func (l *Layout) hasSidePane() bool { return l.shown.Beside != nil && len(l.panes) == 2 }

func (l *Layout) columns() int {
	switch {
	case l.hasSidePane() && l.Width <= narrowWidth:
		return 1
	case len(l.panes) == 4:
		return min(2, max(1, int(l.Width/leastPane)))
	}
	return min(len(l.panes), 3, max(1, int(l.Width/leastPane)))
}

// arrange places everything, given the height of a pane.
func (l *Layout) arrange(columns int, height float64) {
	top := float64(4 + lineHeight*len(l.title))
	if l.title != nil {
		top += 4
	}
	if l.sharedLabel != "" {
		top += lineHeight + 2
	}
	right := l.Width - l.chooseLabels(height)
	for row := range slices.Chunk(l.panes, columns) {
		for i := range row {
			from, to := right*float64(i)/float64(columns), right*float64(i+1)/float64(columns)
			if split := right * (1 - besideShare); l.hasSidePane() && columns == 2 {
				from, to = []float64{0, split}[i], []float64{split, right}[i]
			}
			row[i].fill(from, to, top+headingRoom, height)
		}
		top = row[0].y.from + tickRoom
	}
	l.labelBase = top + 14
	l.spreadLabels()
	l.Height = l.flowLegend(l.labelBase+6) + float64(len(l.caption))*(noteSize+4) + margin
}

// fill puts a pane between two edges.
func (p *pane) fill(from, to, top, height float64) {
	const largestSquare = 440
	p.yTicks = p.y.ticks(max(5, int(height/48)))
	gutter := 16.0
	for _, t := range p.yTicks {
		gutter = max(gutter, 14+textWidth(t.text))
	}
	width := max(1, to-from-gutter-lastTickRoom)
	if p.Square {
		height = min(width, largestSquare, 1.45*height)
		from, width = from+(width-height)/2, height
	}
	p.left = from + margin
	p.x.from, p.x.to, p.y.from, p.y.to = from+gutter, from+gutter+width, top+height, top
}

// Locate returns the values at a pixel of the first pane, kept inside its linear axes, and whether the pixel is on it.
func (l *Layout) Locate(px, py float64) (x, y float64, inside bool) {
	p := l.panes[0]
	u, v := (px-p.x.from)/(p.x.to-p.x.from), (py-p.y.from)/(p.y.to-p.y.from)
	inside = u >= 0 && u <= 1 && v >= 0 && v <= 1
	return p.x.low + min(max(u, 0), 1)*(p.x.high-p.x.low), p.y.low + min(max(v, 0), 1)*(p.y.high-p.y.low), inside
}

// Pixel is the inverse of Locate.
func (l *Layout) Pixel(x, y float64) (px, py float64) {
	return l.panes[0].x.pixel(x), l.panes[0].y.pixel(y)
}

// Nearest returns the point of a series that is closest to a pixel of the first pane, or -1, and its distance.
func (l *Layout) Nearest(s Series, px, py float64) (index int, distance float64) {
	return l.panes[0].nearest(s, px, py)
}

func (p pane) nearest(s Series, px, py float64) (index int, distance float64) {
	index, distance = -1, math.Inf(1)
	for i, x := range s.X {
		if d := math.Hypot(p.x.pixel(x)-px, p.y.pixel(s.Y[i])-py); d < distance && p.holds(x, s.Y[i]) {
			index, distance = i, d
		}
	}
	return index, distance
}

func (p pane) holds(x, y float64) bool { return p.x.holds(x) && p.y.holds(y) }

// lastShown returns the last point of a series that is inside the axes, or -1.
func (p pane) lastShown(s Series) int {
	at := len(s.X) - 1
	for at >= 0 && !p.holds(s.X[at], s.Y[at]) {
		at--
	}
	return at
}
