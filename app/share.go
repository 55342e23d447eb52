package app

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kernelscope/core/chart"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study/fitting"
)

// A box is what is open under a figure, which is counted from 0.
type box struct {
	kind   string
	figure int
}

// The kinds of box, as their buttons name them.
const (
	lookBox    = "Adjust"
	linkBox    = "Link"
	embedBox   = "Embed"
	commandBox = "Command"
)

// toggleBox takes "FIGURE:KIND".
func (panel *panel) toggleBox(argument string) {
	figure, kind := indexed(argument)
	if panel.box == (box{kind, figure}) {
		kind = ""
	}
	panel.box, panel.copied = box{kind, figure}, ""
}

// shared spells out every parameter, so that a changed default never changes a published figure.
func (panel *panel) shared() param.Request {
	request := panel.request
	if panel.fresh && (request.Compare == nil || panel.finished()) {
		request = panel.result.Request(panel.study.Params)
	}
	request.Looks, request.Figure = panel.request.Looks, ""
	if figure := panel.box.figure; panel.result != nil && figure < len(panel.result.Figures) {
		request = request.NamingFigures(panel.result.FigureNames())
		if name := panel.result.Figures[figure].Name; figure > 0 || len(request.Looks[name]) > 0 {
			request.Figure = name
		}
	}
	return request
}

func (p *Page) shareText(panel *panel) string {
	request := panel.shared()
	switch panel.box.kind {
	case commandBox:
		return request.Command()
	case embedBox:
		picked := slices.DeleteFunc(p.offered(panel), func(c control) bool { return !slices.Contains(panel.picked, c.Name) })
		var names []string
		for _, c := range picked {
			names = append(names, c.Name)
		}
		link, joint := request.Link(), "&"
		if !strings.Contains(link, "?") {
			joint = "?"
		}
		address := p.Address + "#/embed/" + link + joint + param.EmbedControls + "=" + strings.Join(names, ",")
		return fmt.Sprintf(`<iframe src="%s" title="%s" loading="lazy" width="100%%" height="%.0f" style="border:0"></iframe>`,
			html.EscapeString(address), html.EscapeString("Kernelscope: "+panel.study.Title), panel.embedHeight(picked))
	}
	return p.Address + "#/" + request.Link()
}

// offered lists the controls that an embed of this panel can have.
func (p *Page) offered(own *panel) []control {
	embedded := *own
	embedded.setRequest(own.shared())
	return distinguished(p.controls(&embedded, func(*param.Spec) bool { return true }))
}

// embedHeight is enough for the embed on a phone and in a wide column alike. Its numbers follow the style sheet.
func (panel *panel) embedHeight(picked []control) float64 {
	const (
		phone, column                 = 360, 960
		around, aroundFigure          = 150, 42 // the status, the tools and the margins; the margins beside the figure
		sentenceSize                  = 19.2
		detailSize                    = 14.4
		noteSize, noteIndent, noteGap = 14.4, 20, 8
		controlHeight                 = 76
		pickerHeight                  = 24
	)
	lines := func(text string, size, width float64) float64 { return float64(len(chart.Wrap(text, (width-26)/size))) }
	tallest := 0.0
	for _, width := range []float64{phone, column} {
		height := around + 1.25*sentenceSize*(1+lines(panel.result.Answer, sentenceSize, width)) + 1.45*detailSize*(1+lines(panel.result.Detail(), detailSize, width))
		if figure := panel.box.figure; figure < len(panel.result.Figures) {
			layout := chart.Place(&panel.result.Figures[figure], panel.look(figure), width-aroundFigure)
			height += layout.Height * min(1, (width-aroundFigure)/layout.Width)
		}
		for _, note := range panel.caveats(panel.box.figure) {
			height += 1.45*noteSize*lines(note, noteSize, width-noteIndent) + noteGap
		}
		for _, c := range picked {
			if height += controlHeight; c.Kind == param.Data {
				height += pickerHeight
			}
		}
		tallest = max(tallest, height)
	}
	return 10 * math.Ceil(tallest/10)
}

func (p *Page) save(panel *panel, format, which string) {
	result, name := panel.result, "kernelscope-"+panel.study.Name
	var file bytes.Buffer
	switch index, _ := strconv.Atoi(which); {
	case !panel.finished():
	case format == "json":
		go p.host.Save(name+".json", "application/json", result.JSON())
	case format == "csv" && result.Table(which).WriteCSV(&file) == nil:
		go p.host.Save(name+"-"+which+".csv", "text/csv", file.Bytes())
	case index >= len(result.Figures) || chart.Write(&file, &result.Figures[index], panel.look(index)) != nil:
	case format == "svg":
		go p.host.Save(name+".svg", "image/svg+xml", file.Bytes())
	case format == "png":
		p.onShelf(func() error { return p.host.SavePNG(name+".png", file.Bytes()) })
	}
}

func button(label, action, argument string, more ...g.Node) g.Node {
	return h.Button(h.Type("button"), h.Data("action", action), h.Data("argument", argument), g.Group(more), g.Text(label))
}

// exports lists what can be taken away from one figure. Those that need the whole result wait for it.
func exports(panel *panel, figure int) g.Node {
	var items g.Group
	number, waiting := strconv.Itoa(figure), g.If(!panel.finished(), h.Disabled())
	opener := func(kind string) g.Node {
		return button(kind, "box", number+":"+kind, h.Aria("expanded", strconv.FormatBool(panel.box == box{kind, figure})))
	}
	if figure < len(panel.result.Figures) {
		items = g.Group{opener(lookBox), opener(linkBox), opener(embedBox), opener(commandBox), button("SVG", "save", "svg:"+number, waiting), button("PNG", "save", "png:"+number, waiting)}
	} else {
		items = g.Group{opener(linkBox), opener(commandBox)}
	}
	if figure == 0 && panel.study == fitting.Fit && panel.request.Compare == nil {
		items = append(items, opener(modelBox))
	}
	if tables := panel.result.Tables; figure == 0 && len(tables) > 0 {
		main := tables[max(0, slices.IndexFunc(tables, func(t report.Table) bool { return t.Name == fitting.Predictions }))]
		items = append(items, button("CSV", "save", "csv:"+main.Name, waiting, h.Title("The table "+main.Name)), button("JSON", "save", "json", waiting))
	}
	return h.Div(h.Class("exports"), items)
}

// shareHint says what the text in the box does.
func (p *Page) shareHint(panel *panel) string {
	hint := map[string]string{
		linkBox:    "This link holds every setting. It holds the name and checksum of your own data, never the data.",
		commandBox: "This command gives the same numbers. Add --json, --csv TABLE or --svg FILE.",
		embedBox:   "Paste this into your page, and tick the controls that readers should get. For your own data, put the file beside the site and name it as data, without a checksum.",
	}[panel.box.kind]
	if !panel.finished() {
		hint = "This is for the settings as they stand. Their run has not finished, so its numbers will differ from those on show."
	}
	if panel.box.kind == commandBox && panel.hasNamesakes() {
		hint += " Two of these files have one name, so put each one’s folder before it."
	}
	if strings.HasPrefix(p.Address, "file:") && panel.box.kind != commandBox {
		hint += " It names a file on this computer, so it will not open on another: there, paste it under Open link in any copy of Kernelscope."
	}
	return hint
}

func (p *Page) boxUnder(panel *panel, figure int) g.Node {
	switch {
	case panel.box.kind == "" || panel.box.figure != figure:
		return nil
	case panel.box.kind == modelBox:
		return modelControls(panel)
	case panel.box.kind == lookBox:
		return g.Iff(figure < len(panel.result.Figures), func() g.Node { return p.lookControls(panel, figure) })
	}
	return h.Div(h.Class("share"), h.ID("share"),
		h.Label(h.For("share-text"), g.Text(p.shareHint(panel))),
		g.If(panel.box.kind == embedBox, h.Div(h.Class("picks"), g.Map(p.offered(panel), func(c control) g.Node {
			return tickBox("pick", c.Name, c.Label, slices.Contains(panel.picked, c.Name))
		}))),
		h.Textarea(h.ID("share-text"), h.ReadOnly(), h.Rows("4"), g.Text(p.shareText(panel))),
		h.P(button("Copy", "copy", "", h.Class("button")), h.Span(h.Role("status"), g.Text(" "+panel.copied))))
}

func tickBox(kind, name, label string, ticked bool) g.Node {
	return h.Label(h.Input(h.Type("checkbox"), h.Name(name), h.Data("edit", kind), g.If(ticked, h.Checked())), g.Text(label))
}

func (p *Page) lookControls(panel *panel, figure int) g.Node {
	request := panel.result.LookRequest(panel.request, figure)
	values, _ := request.Values() // the next line has the same fault
	_, fault := panel.result.Look(panel.request, figure)
	var controls g.Group
	for i := range param.LookParams {
		if spec := &param.LookParams[i]; spec.Label != "" {
			controls = append(controls, control{spec, p, panel, values, request.Given, fault}.view())
		}
	}
	return h.Div(h.Class("share"), h.ID("look"),
		h.P(g.Text("Click an entry of the legend to hide or show it. The link, the embed, the command and the files keep all of this.")),
		h.Div(h.Class("strip"), controls))
}
