package app

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kernelscope/core/chart"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/fitting"
	"kernelscope/core/study/input"
)

// state names a panel's condition, for the style sheet and for scripts.
func (panel *panel) state() string {
	switch {
	case panel.err != nil:
		return "failed"
	case panel.finished():
		return "done"
	case panel.stopped:
		return "stopped"
	case !panel.fresh:
		return "stale"
	}
	return "running"
}

func (panel *panel) attributes(class string) g.Node {
	if panel.result != nil && (!panel.fresh || panel.err != nil) {
		class += " outdated"
	}
	return g.Group{h.Class(class), h.ID("panel-" + strconv.Itoa(panel.index)), h.Data("panel", strconv.Itoa(panel.index)), h.Data("state", panel.state())}
}

// sayStopped tells what is on show after Stop.
func (panel *panel) sayStopped() string {
	switch {
	case panel.result == nil:
		return "Stopped before any result."
	case !panel.fresh:
		return "Stopped. What is shown is from earlier settings, not these."
	}
	return "Stopped before the end. What is shown is partial."
}

// say gives a message the words of the page's controls.
func (panel *panel) say(message string) string {
	return param.Join(panel.study.Params, param.LookParams).Labelled(message)
}

// askForFiles gives a drop zone for each file that is missing. One that a link knows by its content may go on any.
func (p *Page) askForFiles(panel *panel) g.Group {
	missing, role := panel.missing(), ""
	if missing.Checksum == "" {
		role = missing.Param
	}
	zones := g.Group{filePicker(role, "Drop or pick "+spokenName(missing.Name))}
	for _, use := range p.alsoMissing(panel) {
		zones = append(zones, filePicker("", "It also needs "+spokenName(use.Name)+": drop or pick that"))
	}
	return zones
}

// spokenName words the name of a dataset that may have several files.
func spokenName(name string) string {
	if files := strings.Split(name, ","); len(files) > 1 {
		return param.Listed(files, "and") + " together"
	}
	return name
}

// status is the line that says what is going on, and offers what can be done about it.
func (p *Page) status(panel *panel) g.Node {
	var long *study.LongRunError
	var bad *param.Error
	alert := func(text string, more ...g.Node) g.Node {
		return h.Div(h.Class("alert"), h.ID("alert"), h.Role("alert"), h.P(g.Text(report.Capital(panel.say(text)))), g.Group(more))
	}
	switch {
	case errors.As(panel.err, &long):
		return alert(long.Error(), button("Start it", "start", "", h.Class("button")))
	case panel.missing() != nil:
		return alert(panel.missing().Reason, p.askForFiles(panel))
	case errors.As(panel.err, &bad) && (bad.Fixes != nil || bad.Lines != nil):
		return alert(bad.Message, doubts(panel), g.If(bad.Param == input.Data.Name, sourceView(report.Source{Lines: bad.Lines})))
	case errors.As(panel.err, &bad) && panel.chosen.Given[bad.Param] != "":
		return alert(bad.Message, button(panel.say("Reset "+param.Spec{Name: bad.Param}.Marked()), "reset", bad.Param, h.Class("button")))
	case bad != nil:
		return alert(bad.Message)
	case panel.err != nil:
		return alert(panel.err.Error(), button("Try again", "start", "", h.Class("button")))
	case panel.finished() && panel.fixes() != nil:
		return h.Div(h.Class("alert"), h.ID("alert"), h.Role("alert"), doubts(panel))
	case panel.finished():
	case panel.stopped:
		return alert(panel.sayStopped(), button("Start again", "start", "", h.Class("button")))
	case panel.running || panel.wanted:
		return h.Div(h.Class("status busy"), h.ID("status"), h.Progress(h.Value(fmt.Sprintf("%.2f", panel.fraction)), h.Aria("label", "Progress")),
			h.Span(g.Text(cmp.Or(panel.stage, "Starting"))), button("Stop", "stop", "", h.Class("link")))
	}
	return h.Div(h.Class("status"), h.ID("status"))
}

func (p *Page) answer(panel *panel, heading func(...g.Node) g.Node) g.Node {
	answer, detail := panel.study.Title, panel.study.About
	if panel.result != nil {
		answer, detail = panel.say(panel.result.Answer), panel.say(panel.result.Detail())
	}
	return h.Div(h.Class("answer"), h.Aria("live", "polite"), h.Aria("busy", strconv.FormatBool(panel.running)), heading(h.Class("sentence"), h.TabIndex("-1"), g.Text(answer)), h.P(h.Class("muted"), g.Text(detail)))
}

func summary(panel *panel) g.Node {
	s := panel.result.Summary
	if len(s.Rows) == 0 {
		return nil
	}
	var head g.Group
	for i, term := range s.Head {
		head = append(head, h.Th(g.Attr("scope", "col"), h.Span(h.Class("term"), g.Text(term.Label), tip(fmt.Sprintf("term-%d-%d", panel.index, i), term.Label, term.Help))))
	}
	return h.Div(h.Class("summary"), h.ID("summary"), scroller("The numbers", h.Table(h.THead(h.Tr(head)), h.TBody(g.Map(s.Rows, func(row report.SummaryRow) g.Node {
		cells := g.Group{h.Th(g.Attr("scope", "row"), h.Class(chart.ColorClass(row.Color)), g.Text(row.Cells[0]))}
		for i := 1; i < len(row.Cells); i++ { // on a phone each cell stands under its own heading
			cells = append(cells, h.Td(h.Data("heading", s.Head[i].Label), g.Text(row.Cells[i])))
		}
		return h.Tr(cells)
	})))))
}

func steps(result *report.Result) g.Node {
	return g.If(len(result.Steps) > 0, h.Ol(h.Class("steps"), h.ID("steps"), g.Map(result.Steps, func(step report.Step) g.Node {
		return h.Li(h.P(h.Strong(g.Text(step.Title+". ")), g.Text(step.Text)), h.P(h.Class("equation"), g.Text(step.Formula)))
	})))
}

// notes lists those that the answer does not repeat.
func (panel *panel) notes() (notes []string) {
	for _, note := range panel.result.Notes {
		if note != panel.result.Detail() {
			notes = append(notes, note)
		}
	}
	return notes
}

// caveats lists the notes that change what a result means, and that are not in the caption of the figure on show.
func (panel *panel) caveats(figure int) []string {
	result, caption := panel.result, ""
	if figure < len(result.Figures) {
		caption = result.Figures[figure].Caption
	}
	return slices.DeleteFunc(panel.notes(), func(note string) bool {
		return slices.Contains(result.Asides, note) || strings.Contains(caption, param.Unmarked(note))
	})
}

func (panel *panel) noteList(notes []string, more ...g.Node) g.Node {
	items := g.Map(notes, func(note string) g.Node { return h.Li(g.Text(panel.say(note))) })
	return g.If(len(notes) > 0, h.Ul(h.Class("notes"), g.Group(more), items))
}

func saveTable(panel *panel, name string) g.Node {
	return button("Save as CSV", "save", "csv:"+name, h.Class("link"), g.If(!panel.finished(), h.Disabled()))
}

func preview(panel *panel) g.Node {
	switch result := panel.result; {
	case result.Pictures != nil:
		return h.Img(h.Class("pictures"), h.ID("preview"), h.Alt("The first pictures of the dataset"), h.Src("data:image/bmp;base64,"+base64.StdEncoding.EncodeToString(result.Pictures)))
	case result.Table("preview").Rows() > 0:
		return h.Div(h.ID("preview"), sourceView(result.Source), h.P(h.Strong(g.Text("As it was read"))), dataTable(result.Table("preview")))
	case result.Table(fitting.Predictions).Rows() > 0:
		return h.Div(h.ID("predictions"), h.P(h.Strong(g.Text("The predictions are ready. ")), saveTable(panel, fitting.Predictions)), dataTable(result.Table(fitting.Predictions)))
	}
	return nil
}

// output is the whole of a result: the answer first, then one large figure, the numbers, and folded away the formulas.
func (p *Page) output(panel *panel, heading func(...g.Node) g.Node) g.Node {
	result := panel.result
	body := g.Group{g.If(panel.err == nil, p.frame(panel))}
	if result != nil {
		body = g.Group{steps(result), preview(panel), h.Div(h.Class("tools"), h.ID("tools"), exports(panel, 0))}
		if len(result.Figures) > 0 {
			body[2] = p.figure(panel, 0, exports(panel, 0))
		}
		body = append(body, p.boxUnder(panel, 0), summary(panel), panel.noteList(panel.notes(), h.ID("notes")), g.If(panel.study == fitting.Fit, h.P(h.ID("onward"), forecastLink(panel))))
		for i := 1; i < len(result.Figures); i++ {
			body = append(body, p.figure(panel, i, exports(panel, i)), p.boxUnder(panel, i))
		}
		body = append(body, g.If(len(result.Tables) > 0, p.fold("tables", "All tables", false, func() g.Node {
			return g.Map(result.Tables, func(t report.Table) g.Node {
				return h.Div(h.P(h.Strong(g.Text(t.Name+" ")), saveTable(panel, t.Name)), dataTable(t))
			})
		})))
	}
	return g.Group{
		p.answer(panel, heading), p.status(panel), h.Div(h.Class("result"), h.ID("result"), body),
		g.If(p.Prose[panel.study.Name] != "", p.fold("method", "How this is computed", false, func() g.Node { return h.Div(h.Class("prose"), g.Raw(p.Prose[panel.study.Name])) })),
	}
}

// compact is a panel inside a lesson or another site's page: one figure, and the controls that its author picked.
func (p *Page) compact(panel *panel) g.Node {
	var controls []control
	for _, name := range panel.request.Controls {
		controls = append(controls, p.controls(panel, func(spec *param.Spec) bool { return spec.Name == name })...)
	}
	whole := h.A(h.Class("whole"), h.Href("#/"+panel.request.Link()), g.If(p.view == embedView, h.Target("_blank")), g.Text("Open in Kernelscope"))
	if p.view == lessonView {
		whole = h.A(h.Class("whole"), h.Href("#/"+panel.request.Link()), g.Text("Open with all settings"))
	}
	shown := g.Group{p.frame(panel)}
	if result := panel.result; result != nil {
		figure := max(0, result.Shown(panel.request)) // a control may have taken the embedded one away
		if len(result.Figures) > 0 {
			shown[0] = p.figure(panel, figure, whole)
		}
		shown = append(shown, panel.noteList(panel.caveats(figure)))
	}
	heading := h.P
	if p.view == embedView {
		heading = h.H1
	}
	return h.Div(panel.attributes("compact"), p.answer(panel, heading), p.status(panel), h.Div(h.Class("result"), shown),
		h.Div(h.Class("strip"), g.Map(distinguished(controls), control.view)))
}
