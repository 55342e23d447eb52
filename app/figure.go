package app

import (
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
	link    string // holds the looks
	width   float64
	layouts []*chart.Layout
	svgs    []string

	hovered int // the figure under the pointer, from 1
	x, y    float64
	dragged int // the point being dragged, from 1
}

// look returns that of a figure, counted from 0. The box that edits it reports what is at fault.
func (panel *panel) look(figure int) chart.Look {
	look, _ := panel.result.Look(panel.request, figure)
	return look
}

func (p *Page) drawn(panel *panel) *figureState {
	s, link := &panel.figures, panel.request.Link()
	if s.of != panel.result || s.width != p.Width || s.link != link && panel.request.Looks != nil {
		s.of, s.width, s.link, s.layouts, s.svgs = panel.result, p.Width, link, nil, nil
		for i := 0; s.of != nil && i < len(s.of.Figures); i++ {
			var svg strings.Builder
			layout := chart.Place(&s.of.Figures[i], panel.look(i), p.Width)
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
	layout := s.layouts[figure]
	s.hovered, s.x, s.y = figure+1, across*layout.Width, down*layout.Width
	if gesture == "pointerleave" {
		s.hovered = 0
	}
	if name := s.of.Figures[figure].Edits; name != "" {
		s.hovered = 0
		p.dragPoint(panel, layout, name, gesture)
	}
}

// switchEntry hides or shows an entry of a legend, given as "FIGURE:KEY".
func (p *Page) switchEntry(panel *panel, argument string) {
	figure, key := indexed(argument)
	if panel.result == nil || figure >= len(panel.result.Figures) {
		return
	}
	look := panel.look(figure).Toggled(&panel.result.Figures[figure], key)
	request := panel.withLook(panel.request, figure, param.Hide.Name, param.JoinNames(look.Hide))
	p.change(panel, "", panel.withLook(request, figure, param.Show.Name, param.JoinNames(look.Show)))
}

// indexed splits an action's argument of the form "NUMBER:REST".
func indexed(argument string) (index int, rest string) {
	number, rest, _ := strings.Cut(argument, ":")
	index, _ = strconv.Atoi(number) // the page wrote it
	return index, rest
}

func coordinate(name string, pixels float64) g.Node {
	return g.Attr(name, strconv.FormatFloat(pixels, 'f', 1, 64))
}

// switches lie over the entries of a legend.
func switches(layout *chart.Layout, figure int) g.Node {
	return g.Map(layout.Switches(), func(s chart.Switch) g.Node {
		return g.El("rect", coordinate("x", s.Left), coordinate("y", s.Top), coordinate("width", s.Width), coordinate("height", s.Height), g.Attr("rx", "4"),
			h.Role("switch"), h.TabIndex("0"), h.Aria("checked", strconv.FormatBool(!s.Hidden)), h.Aria("label", s.Name),
			h.Data("action", "switch"), h.Data("argument", strconv.Itoa(figure)+":"+s.Key),
			g.El("title", g.Text("Click to hide or show")))
	})
}

func (p *Page) figure(panel *panel, index int, tools g.Node) g.Node {
	s, id := p.drawn(panel), strconv.Itoa(panel.index)+"-"+strconv.Itoa(index)
	class, f, layout := "plot", &s.of.Figures[index], s.layouts[index]
	if f.Edits != "" {
		class += " editable"
	}
	if panel.look(index).Width > 0 {
		class += " sized"
	}
	return h.Figure(h.Class("card"), h.ID("figure-"+id),
		h.Div(h.Class("room"), h.Div(h.Class(class), h.Data("figure", strconv.Itoa(index)), h.Div(g.Raw(s.svgs[index])),
			h.Div(h.Class("readout"), g.Iff(s.hovered == index+1, func() g.Node { return layout.Readout(s.x, s.y) })),
			layout.Canvas(h.Class("handles"), g.Iff(f.Edits != "", func() g.Node { return pointHandles(panel, layout, f.Edits) }), switches(layout, index)))),
		h.Div(h.Class("tools"), p.fold("data-"+id, "Data", false, func() g.Node { return dataTable(figureTable(f)) }),
			g.If(f.Edits != "", button("Add a point", "point", "0:"+addKey, h.Class("link"))), tools))
}

// frame stands where a figure will be.
func (p *Page) frame(panel *panel) g.Node {
	if panel.study != catalogue.All[0] {
		return h.Div(h.Class("card"), h.ID("frame"), h.Div(h.Class("room blank")))
	}
	empty := chart.Figure{Title: "…", X: chart.Axis{Label: "Training samples, P", Log: true, Min: 1, Max: 10000}, Y: chart.Axis{Label: "Learnability", Max: 1}}
	return h.Div(h.Class("card"), h.ID("frame"), h.Div(h.Class("room"), h.Div(h.Class("plot"), chart.Place(&empty, chart.Look{}, p.Width).SVG())))
}
