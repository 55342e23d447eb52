package app

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kernelscope/core/chart"
	"kernelscope/core/linalg"
	"kernelscope/core/study/catalogue"
)

func byteSize(bytes int) string {
	if bytes < 1e6 {
		return chart.Number(max(0.1, linalg.Significant(float64(bytes)/1e3, 2))) + " kB"
	}
	return chart.Number(linalg.Significant(float64(bytes)/1e6, 2)) + " MB"
}

func (p *Page) datasetRow(d Dataset) g.Node {
	start := "Preview"
	if d.IsModel {
		start = "Predict"
	}
	first, last := h.A(h.Href(startLink(&d)), g.Text(start)), button("Delete", "ask-delete", d.ID, h.Class("link"))
	if p.shelf.deleting == d.ID { // the second click of a double-click lands on Cancel
		first, last = button("Delete for good", "delete", d.ID, h.Class("link danger")), button("Cancel", "ask-delete", "", h.Class("link"))
	}
	return h.Li(h.ID("dataset-"+d.ID), g.If(p.previews(d.ID), h.Class("current")),
		h.Input(h.Type("text"), h.Aria("label", "Name of the dataset "+d.Name), h.Value(d.Name), h.Data("draft", "name-"+d.ID), h.Data("commit", "rename"), h.Data("argument", d.ID)),
		h.Span(h.Class("muted"), g.Text(strings.Join(d.Files, ", ")+" · "+byteSize(d.Bytes))),
		h.Span(h.Class("actions"), h.Span(first), button("Export", "export", d.ID, h.Class("link")), last))
}

// uses links the dataset on show, with the choices made so far, to the studies that take data.
func uses(panel *panel) g.Node {
	var links g.Group
	for _, name := range []string{"fit", "learnability", "learning-curve", "spectrum", "copying"} {
		s, _ := catalogue.All.Find(name) // these exist
		request := withDataOf(panel.request, s.Request())
		title := map[string]string{"learning-curve": "Learning curve", "copying": "Copying, as text"}[name]
		if title == "" {
			title = s.Title
		}
		links = append(links, h.A(h.Href("#/"+request.Link()), g.Text(title)))
	}
	return h.Nav(h.Class("presets"), h.ID("uses"), h.Aria("label", "Use this data"), h.Span(h.Class("muted"), g.Text("Use it in")), links, forecastLink(panel))
}

func (p *Page) datasetsPage() g.Node {
	shelf := h.Div(h.Class("shelf"), h.ID("shelf"),
		h.H1(h.Class("sentence"), h.TabIndex("-1"), g.Text("Your datasets")),
		h.P(h.Class("muted"), g.Text("CSV, TSV or space-separated text, xlsx, ARFF, NPY, NPZ, IDX, CIFAR, LIBSVM or a folder of pictures, packed or not. Drop features and labels together to make one dataset. Files stay in this browser.")),
		filePicker("", "Drop files here, or pick them"),
		p.fold("pasting", "Paste text instead", false, func() g.Node {
			return h.Div(h.Textarea(h.Aria("label", "Pasted table"), h.Data("draft", "pasted"), h.Rows("6"), h.Placeholder("Copy cells from a spreadsheet, and paste them here"), g.Text(p.drafts["pasted"])),
				h.P(button("Add as a dataset", "paste", "", h.Class("button"))))
		}),
		h.Ul(h.Class("datasets"), h.ID("datasets"), g.Map(p.shelf.datasets, p.datasetRow)),
		g.If(p.shelf.safety != "", h.P(h.Class("muted"), h.ID("safety"), g.Text(p.shelf.safety))),
		g.If(len(p.panels) == 0, h.P(h.Class("muted"), h.ID("bundled"), g.Text("No file at hand? Preview the bundled "), h.A(h.Href("#/inspect?data=fashion-mnist-10&preview=true"), g.Text("Fashion-MNIST")), g.Text("."))))
	if len(p.panels) == 0 {
		return h.Main(h.Class("library"), h.ID("library"), shelf)
	}
	panel := p.panels[0]
	return h.Main(h.Class("library"), h.ID("library"), shelf,
		h.Div(panel.attributes("study"), h.Div(h.Class("output"), h.ID("output"), uses(panel), p.output(panel, h.H2)), p.form(panel)))
}
