package app

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/catalogue"
	"kernelscope/core/study/input"
)

// A panel is one live figure with its controls. A study's page has one, and a lesson several.
type panel struct {
	index   int
	study   *study.Study
	request param.Request
	chosen  param.Request // that without its automatic values, which is what the controls show
	cases   param.Cases   // of chosen
	visible bool
	asked   bool // the user has asked for this, so it may take long
	wanted  bool // the request has not been started

	result   *report.Result
	fresh    bool // the result is of the request as it stands
	whole    bool // its run came to the end
	running  bool
	stopped  bool
	err      error
	stage    string
	fraction float64

	typing string   // the parameter whose text field must stay, whatever it holds
	box    box      // what is open under a figure
	copied string   // the outcome of copying it
	picked []string // the controls that an embed will show
	adding adding
	saving saving

	unsaved []choice // made for its files, and not yet stored with them

	columns   []string // of its file
	columnsOf string   // the link of the inspection that lists them
	figures   figureState
}

func (p *Page) addPanel(request param.Request, visible bool) *panel {
	s, _ := catalogue.All.Find(request.Study) // ParseLink has found it
	added := &panel{index: len(p.panels), study: s, visible: visible}
	added.setRequest(request)
	p.panels = append(p.panels, added)
	return added
}

func (p *Page) panel(index int) *panel {
	if index < 0 || index >= len(p.panels) {
		return nil
	}
	return p.panels[index]
}

// setRequest checks what can be checked at once, and leaves the rest to a worker.
func (panel *panel) setRequest(request param.Request) {
	panel.request, panel.fresh, panel.stopped, panel.copied = request, false, false, ""
	panel.chosen = request.AsChosen()
	panel.cases = panel.chosen.Cases()
	panel.saving.status = ""
	_, panel.err = request.Values()
	panel.wanted = panel.err == nil
}

// follow shows the result of the panel that this one replaces: dimmed until the new one comes or, if only the look
// differs, for good.
func (panel *panel) follow(before *panel) {
	panel.result, panel.columns, panel.columnsOf = before.result, before.columns, before.columnsOf
	if before.finished() && before.request.Computation() == panel.request.Computation() {
		panel.fresh, panel.whole, panel.wanted = true, true, false
		panel.nameFigures()
	}
}

// nameFigures ties the looks that a link gave by number to the figures that have those numbers now.
func (panel *panel) nameFigures() {
	if panel.finished() {
		panel.request = panel.request.NamingFigures(panel.result.FigureNames())
	}
}

// withLook returns the request with one parameter of a figure's look changed.
func (panel *panel) withLook(request param.Request, figure int, name, value string) param.Request {
	if panel.result == nil || figure >= len(panel.result.Figures) {
		return request
	}
	return request.NamingFigures(panel.result.FigureNames()).WithLook(panel.result.Figures[figure].Name, name, value)
}

func (panel *panel) finished() bool { return panel.fresh && panel.whole && panel.err == nil }

func (panel *panel) values() param.Values {
	values, _ := panel.request.Values() // what is at fault keeps its default, and panel.err reports it
	return values
}

// blamed returns the parameter that an error is about, if any.
func blamed(err error) string {
	var bad *param.Error
	var missing *study.MissingError
	switch {
	case errors.As(err, &bad):
		return bad.Param
	case errors.As(err, &missing):
		return missing.Param
	}
	return ""
}

// Reveal starts a panel that has scrolled into view.
func (p *Page) Reveal(index int) {
	if panel := p.panel(index); panel != nil {
		panel.visible = true
	}
}

// Edit handles a control. kind tells apart the controls of one parameter.
func (p *Page) Edit(index int, kind, name, value string) {
	panel := p.panel(index)
	if panel == nil {
		return
	}
	spec, request := panel.study.Params.Find(name), panel.request
	switch {
	case kind == "pick":
		panel.picked = withTick(panel.picked, name, value != "")
		return
	case strings.HasPrefix(kind, addingPrefix):
		panel.adding.edit(strings.TrimPrefix(kind, addingPrefix), name, value)
		return
	case strings.HasPrefix(kind, columnsPrefix):
		column := name
		name = strings.TrimPrefix(kind, columnsPrefix)
		request = request.With(name, param.JoinNames(withTick(param.SplitNames(request.Given[name]), column, value != "")))
	case param.LookParams.Find(name) != nil:
		request = panel.withLook(request, panel.box.figure, name, value)
	case kind == "slider" && spec != nil:
		stops := sliderStops(spec)
		at, _ := strconv.Atoi(value)
		request = request.With(name, strconv.FormatFloat(stops[min(max(at, 0), len(stops)-1)], 'g', -1, 64))
	case kind == "select" && spec != nil && spec.Kind == param.Data:
		request = p.withSource(request, name, value)
	default:
		request = request.With(name, value)
	}
	if panel.typing = ""; kind == "text" {
		panel.typing = name
	}
	p.change(panel, name, request)
}

// change makes a request the panel's, and one step of the history unless it continues the last change.
func (p *Page) change(panel *panel, name string, request param.Request) {
	if request.Link() == panel.request.Link() && panel.err == nil {
		return
	}
	if request.Computation() == panel.request.Computation() && request.Link() != panel.request.Link() { // only a look differs
		panel.request, panel.copied = request, ""
	} else {
		panel.asked = true
		panel.noteChoices(request)
		panel.setRequest(request)
	}
	if p.view == lessonView {
		p.shareData(panel)
	}
	if p.view == lessonView || p.view == embedView {
		return
	}
	p.host.SetAddress("#/"+request.Link(), name != p.lastEdit.name || time.Since(p.lastEdit.at) > time.Second)
	p.lastEdit.name, p.lastEdit.at = name, time.Now()
}

func (p *Page) actOnPanel(panel *panel, action, argument string) {
	switch action {
	case "stop":
		panel.wanted, panel.stopped = false, true
	case "start":
		panel.asked = true
		panel.setRequest(panel.request)
	case "reset":
		p.revision++
		if param.LookParams.Find(argument) != nil {
			p.change(panel, "", panel.withLook(panel.request, panel.box.figure, argument, ""))
		} else {
			p.change(panel, "", panel.request.With(argument, ""))
		}
	case "reseed":
		p.revision++
		p.change(panel, "", panel.request.With(input.Seed.Name, strconv.Itoa(input.Seed.Of(panel.values())+1)))
	case "box":
		panel.toggleBox(argument)
	case "fix", "header", "sheet":
		p.actOnSource(panel, action, argument)
	case "model":
		p.saveModel(panel, argument == "download")
	case "switch":
		p.switchEntry(panel, argument)
	case "point":
		p.movePoint(panel, argument)
	case "add-series", "cross-series", "drop-series":
		p.editSeries(panel, action, argument)
	case "copy":
		text := p.shareText(panel)
		go func() {
			outcome := "Copied."
			if p.host.Copy(text) != nil {
				outcome = "This browser does not let the page copy. Select the text and copy it yourself."
			}
			p.Post(func() { panel.copied = outcome })
		}()
	case "save":
		format, which, _ := strings.Cut(argument, ":")
		p.save(panel, format, which)
	}
}
