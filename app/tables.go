package app

import (
	"math"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kernelscope/core/chart"
	"kernelscope/core/report"
)

// figureTable lists every point of a figure.
func figureTable(f *chart.Figure) report.Table {
	t := report.Table{Name: "the figure", Columns: []report.Column{{Name: "Series", IsText: true}, {Name: f.X.Label, IsText: true}, {Name: f.Y.Label, IsText: true}}}
	for _, s := range f.Series {
		for i, x := range s.X {
			if math.IsNaN(s.Y[i]) {
				continue
			}
			y := f.Y.Text(s.Y[i])
			if s.Low != nil {
				y = f.Y.Text(s.Low[i]) + " to " + y
			}
			for j, cell := range []string{strings.Trim(s.Pane+", "+s.Group+", "+s.Kind, ", "), f.X.Text(x), y} {
				t.Columns[j].Texts = append(t.Columns[j].Texts, cell)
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
