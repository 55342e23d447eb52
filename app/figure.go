package app

import (
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kernelscope/core/chart"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study/catalogue"
)

// figureState is the drawing of a panel's figures, kept while only the pointer or the progress changes.
type figureState struct {
	of      *report.Result
	width   float64
	layouts []*chart.Layout
	svgs    []string

	hovered int // the figure under the pointer, from 1
	x, y    float64
	dragged int // the point being dragged, from 1
}

func (p *Page) drawn(panel *panel) *figureState {
	s := &panel.figures
	if s.of != panel.result || s.width != p.Width {
		s.of, s.width, s.layouts, s.svgs = panel.result, p.Width, nil, nil
		for i := 0; s.of != nil && i < len(s.of.Figures); i++ {
			var svg strings.Builder
			layout := chart.Place(&s.of.Figures[i], p.Width)
			_ = layout.SVG().Render(&svg) // a strings.Builder cannot fail
			s.layouts, s.svgs = append(s.layouts, layout), append(s.svgs, svg.String())
		}
	}
	return s
}

// Point handles the pointer over a figure, at a place given as shares of its width. The gesture is the name of a
// pointer event, or dblclick.
func (p *Page) Point(panelIndex, figure int, gesture string, across, down float64) {
	panel := p.panel(panelIndex)
	if panel == nil || figure >= len(p.drawn(panel).layouts) {
		return
	}
	s := &panel.figures
	s.hovered, s.x, s.y = figure+1, across*s.width, down*s.width
	if gesture == "pointerleave" {
		s.hovered = 0
	}
	if name := s.of.Figures[figure].Edits; name != "" {
		s.hovered = 0
		p.editPoints(panel, s.layouts[figure], name, gesture)
	}
}

func (p *Page) editPoints(panel *panel, layout *chart.Layout, name, gesture string) {
	s := &panel.figures
	var points chart.Series
	for pair := range slices.Chunk(param.ParseNumbers(panel.values().Text(name)), 2) {
		points.X, points.Y = append(points.X, pair[0]), append(points.Y, pair[len(pair)-1])
	}
	x, y, inside := layout.Locate(s.x, s.y)
	nearest, distance := layout.Nearest(points, s.x, s.y)
	switch grabbed := distance < 16; {
	case gesture == "pointerdown" && grabbed:
		s.dragged = nearest + 1
		return
	case gesture == "pointerdown" && inside && len(points.X) < 100:
		points.X, points.Y, s.dragged = append(points.X, x), append(points.Y, y), len(points.X)+1
	case gesture == "pointermove" && s.dragged > 0 && s.dragged <= len(points.X):
		points.X[s.dragged-1], points.Y[s.dragged-1] = x, y
	case gesture == "dblclick" && grabbed && len(points.X) > 1:
		points.X, points.Y = slices.Delete(points.X, nearest, nearest+1), slices.Delete(points.Y, nearest, nearest+1)
	default:
		s.dragged = 0
		return
	}
	var items []string
	for i := range points.X {
		items = append(items, strconv.FormatFloat(points.X[i], 'f', 2, 64), strconv.FormatFloat(points.Y[i], 'f', 2, 64))
	}
	p.revision++
	p.change(panel, name, panel.request.With(name, strings.Join(items, ",")))
}

func (p *Page) figure(panel *panel, index int, tools g.Node) g.Node {
	s, id := p.drawn(panel), strconv.Itoa(panel.index)+"-"+strconv.Itoa(index)
	class, f := "plot", &s.of.Figures[index]
	if f.Edits != "" {
		class += " editable"
	}
	return h.Figure(h.Class("card"), h.ID("figure-"+id),
		h.Div(h.Class(class), h.Data("figure", strconv.Itoa(index)), h.Div(g.Raw(s.svgs[index])),
			h.Div(h.Class("readout"), g.Iff(s.hovered == index+1, func() g.Node { return s.layouts[index].Readout(s.x, s.y) }))),
		h.Div(h.Class("tools"), p.fold("data-"+id, "Data", false, func() g.Node { return dataTable(figureTable(f)) }), tools))
}

// frame stands where a figure will be.
func (p *Page) frame(panel *panel) g.Node {
	var empty chart.Figure
	if panel.study == catalogue.All[0] {
		empty = chart.Figure{Title: " ", X: chart.Axis{Label: "Training samples, P", Log: true, Min: 1, Max: 10000}, Y: chart.Axis{Label: "Learnability", Max: 1}}
		return h.Div(h.Class("card"), h.ID("frame"), h.Div(h.Class("plot"), chart.Place(&empty, p.Width).SVG()))
	}
	return h.Div(h.Class("card blank"), h.ID("frame"))
}

// figureTable lists every point of a figure.
func figureTable(f *chart.Figure) report.Table {
	t := report.Table{Name: "the figure", Columns: []report.Column{{Name: "Series", IsText: true}, {Name: f.X.Label, IsText: true}, {Name: f.Y.Label, IsText: true}}}
	for _, s := range f.Series {
		for i, x := range s.X {
			if y := f.Y.Text(s.Y[i]); y != "–" {
				for j, cell := range []string{strings.Trim(s.Group+", "+s.Kind, ", "), f.X.Text(x), y} {
					t.Columns[j].Texts = append(t.Columns[j].Texts, cell)
				}
			}
		}
	}
	return t
}

const maxShownRows = 600

func scroller(label string, table g.Node) g.Node {
	return h.Div(h.Class("scroll"), h.TabIndex("0"), h.Role("group"), h.Aria("label", label), table)
}

func dataTable(t report.Table) g.Node {
	var rows g.Group
	for i := range min(t.Rows(), maxShownRows) {
		rows = append(rows, h.Tr(g.Map(t.Columns, func(c report.Column) g.Node {
			if c.IsText {
				return h.Td(g.Text(c.Texts[i]))
			}
			return h.Td(g.Text(chart.Number(c.Numbers[i])))
		})))
	}
	return h.Div(h.Class("data"),
		scroller("Data of "+t.Name, h.Table(h.THead(h.Tr(g.Map(t.Columns, func(c report.Column) g.Node { return h.Th(g.Text(c.Name)) }))), h.TBody(rows))),
		g.If(t.Rows() > maxShownRows, h.P(h.Class("muted"), g.Textf("The first %d of %d rows. The CSV file has them all.", maxShownRows, t.Rows()))))
}
