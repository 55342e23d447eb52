package app

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kernelscope/core/chart"
	"kernelscope/core/param"
)

const (
	mostPoints  = 100
	grabRadius  = 16 // pixels
	keyStep     = 8  // pixels
	addKey      = "Insert"
	pointerKeys = "ArrowLeft ArrowRight ArrowUp ArrowDown Delete Backspace"
)

// editable holds the points that a reader may move.
type editable struct{ chart.Series }

func (panel *panel) points(name string) (points editable) {
	for pair := range slices.Chunk(param.ParseNumbers(panel.values().Text(name)), 2) {
		points.add(pair[0], pair[len(pair)-1])
	}
	return points
}

func (e *editable) add(x, y float64) {
	if len(e.X) < mostPoints {
		e.X, e.Y = append(e.X, x), append(e.Y, y)
	}
}

func (e *editable) remove(at int) {
	if len(e.X) > 1 {
		e.X, e.Y = slices.Delete(e.X, at, at+1), slices.Delete(e.Y, at, at+1)
	}
}

func (p *Page) setPoints(panel *panel, name string, points editable) {
	var items []string
	for i := range points.X {
		items = append(items, fmt.Sprintf("%.2f,%.2f", points.X[i], points.Y[i]))
	}
	p.revision++
	p.change(panel, name, panel.request.With(name, strings.Join(items, ",")))
}

func (p *Page) dragPoint(panel *panel, layout *chart.Layout, name, gesture string) {
	s, points := &panel.figures, panel.points(name)
	x, y, inside := layout.Locate(s.x, s.y)
	nearest, distance := layout.Nearest(points.Series, s.x, s.y)
	switch grabbed := distance < grabRadius; {
	case gesture == "pointerdown" && grabbed:
		s.dragged = nearest + 1
		return
	case gesture == "pointerdown" && inside:
		s.dragged = len(points.X) + 1
		points.add(x, y)
	case gesture == "pointermove" && s.dragged > 0 && s.dragged <= len(points.X):
		points.X[s.dragged-1], points.Y[s.dragged-1] = x, y
	case gesture == "dblclick" && grabbed:
		points.remove(nearest)
	default:
		s.dragged = 0
		return
	}
	p.setPoints(panel, name, points)
}

var arrows = map[string][2]float64{"ArrowLeft": {-1, 0}, "ArrowRight": {1, 0}, "ArrowUp": {0, -1}, "ArrowDown": {0, 1}}

// movePoint handles a key on a point of the first figure, given as "POINT:KEY".
func (p *Page) movePoint(panel *panel, argument string) {
	if len(p.drawn(panel).layouts) == 0 {
		return
	}
	layout, name := panel.figures.layouts[0], panel.result.Figures[0].Edits
	points := panel.points(name)
	at, key := indexed(argument)
	switch arrow, isArrow := arrows[key]; {
	case at >= len(points.X):
		return
	case key == addKey:
		points.add(0, 0)
	case isArrow:
		px, py := layout.Pixel(points.X[at], points.Y[at])
		x, y, _ := layout.Locate(px+keyStep*arrow[0], py+keyStep*arrow[1])
		points.X[at], points.Y[at] = x, y
	default:
		points.remove(at)
	}
	p.setPoints(panel, name, points)
}

// pointHandles let the keyboard reach the points.
func pointHandles(panel *panel, layout *chart.Layout, name string) (handles g.Group) {
	points := panel.points(name)
	for i, x := range points.X {
		px, py := layout.Pixel(x, points.Y[i])
		label := fmt.Sprintf("Point at %s, %s. Arrow keys move it, and Delete removes it.", chart.Number(x), chart.Number(points.Y[i]))
		handles = append(handles, g.El("circle", coordinate("cx", px), coordinate("cy", py), g.Attr("r", "10"), h.TabIndex("0"), h.Role("application"), h.Aria("label", label),
			h.Data("keys", pointerKeys), h.Data("press", "point"), h.Data("argument", strconv.Itoa(i))))
	}
	return handles
}
