package app

import (
	"bytes"
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kernelscope/core/chart"
	"kernelscope/core/param"
	"kernelscope/core/report"
)

// shared spells out every parameter, so that a changed default never changes a published figure.
func (panel *panel) shared() param.Request {
	if panel.fresh && (panel.request.Compare == nil || panel.finished()) {
		return panel.result.Request(panel.study.Params)
	}
	return panel.request
}

func (panel *panel) finished() bool {
	return panel.fresh && !panel.running && !panel.stopped && panel.err == nil
}

func (p *Page) shareText(panel *panel) string {
	request := panel.shared()
	switch panel.sharing {
	case "Command":
		return request.Command()
	case "Embed":
		address := p.Address + "#/embed/" + request.Link() + "&" + param.EmbedControls + "=" + strings.Join(panel.picked, ",")
		return fmt.Sprintf(`<iframe src="%s" title="%s" loading="lazy" width="100%%" height="%d" style="border:0"></iframe>`,
			html.EscapeString(address), html.EscapeString("Kernelscope: "+panel.study.Title), 620+64*((len(panel.picked)+2)/3))
	default:
		return p.Address + "#/" + request.Link()
	}
}

func (p *Page) save(panel *panel, format, which string) {
	result, name := panel.result, "kernelscope-"+panel.study.Name
	var file bytes.Buffer
	switch index, _ := strconv.Atoi(which); {
	case result == nil:
	case format == "json":
		go p.host.Save(name+".json", "application/json", result.JSON())
	case format == "csv" && result.Table(which).WriteCSV(&file) == nil:
		go p.host.Save(name+"-"+which+".csv", "text/csv", file.Bytes())
	case index >= len(result.Figures):
	case format == "svg" && chart.Write(&file, &result.Figures[index]) == nil:
		go p.host.Save(name+".svg", "image/svg+xml", file.Bytes())
	case format == "png":
		p.onShelf(func() error { return p.host.SavePNG(name+".png", &result.Figures[index]) })
	}
}

func button(label, action, argument string, more ...g.Node) g.Node {
	return h.Button(h.Type("button"), h.Data("action", action), h.Data("argument", argument), g.Group(more), g.Text(label))
}

// exports lists what can be taken away from one figure. Those that need the whole result wait for it.
func exports(panel *panel, figure int) g.Node {
	var items g.Group
	waiting := g.If(!panel.finished(), h.Disabled())
	if figure == 0 {
		for _, kind := range []string{"Link", "Embed", "Command"} {
			items = append(items, button(kind, "share", kind, h.Aria("expanded", strconv.FormatBool(panel.sharing == kind))))
		}
	}
	if figure < len(panel.result.Figures) {
		items = append(items, button("SVG", "save", "svg:"+strconv.Itoa(figure), waiting), button("PNG", "save", "png:"+strconv.Itoa(figure), waiting))
	}
	if tables := panel.result.Tables; figure == 0 && len(tables) > 0 {
		main := tables[max(0, slices.IndexFunc(tables, func(t report.Table) bool { return t.Name == "predictions" }))]
		items = append(items, button("CSV", "save", "csv:"+main.Name, waiting, h.Title("The table "+main.Name)), button("JSON", "save", "json", waiting))
	}
	return h.Div(h.Class("exports"), items)
}

func (p *Page) shareBox(panel *panel) g.Node {
	if panel.sharing == "" {
		return nil
	}
	hints := map[string]string{
		"Link":    "This link holds every setting. It holds the name and checksum of your own data, never the data.",
		"Command": "This command gives the same numbers. Add --json, --csv TABLE or --svg FILE.",
		"Embed":   "Paste this into your page, and tick the controls that readers should get. For your own data, put the file beside the site and name it as data, without a checksum.",
	}
	values := panel.values()
	return h.Div(h.Class("share"), h.ID("share"),
		h.Label(h.For("share-text"), g.Text(hints[panel.sharing])),
		g.If(panel.sharing == "Embed", h.Div(h.Class("picks"), g.Map(panel.study.Params, func(spec param.Spec) g.Node {
			if spec.Label == "" || !values.Applies(&spec) {
				return nil
			}
			return h.Label(h.Input(h.Type("checkbox"), h.Name(spec.Name), h.Data("edit", "pick"), g.If(slices.Contains(panel.picked, spec.Name), h.Checked())), g.Text(spec.Label))
		}))),
		h.Textarea(h.ID("share-text"), h.ReadOnly(), h.Rows("4"), g.Text(p.shareText(panel))),
		h.P(button("Copy", "copy", "", h.Class("button")), h.Span(h.Role("status"), g.Text(" "+panel.copied))))
}
