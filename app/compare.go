package app

import (
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kernelscope/core/param"
)

// addingPrefix starts the kinds of the controls that put a series together.
const addingPrefix = "add-"

// adding is the setting and the values that a user is about to compare.
type adding struct {
	setting string
	typed   string
	ticked  []string
	problem string
}

func (a *adding) edit(kind, name, value string) {
	switch a.problem = ""; kind {
	case "setting":
		*a = adding{setting: value}
	case "values":
		a.typed = value
	default:
		a.ticked = withTick(a.ticked, name, value != "")
	}
}

func withTick(names []string, name string, ticked bool) []string {
	names = slices.DeleteFunc(names, func(other string) bool { return other == name })
	if ticked {
		names = append(names, name)
	}
	return names
}

// options lists the values of a setting that has only a few, or returns nil.
func (p *Page) options(spec *param.Spec) []param.Option {
	switch spec.Kind {
	case param.Flag:
		return []param.Option{{Value: "false", Label: "Off"}, {Value: "true", Label: "On"}}
	case param.Data:
		return p.sources(spec)
	case param.Choice:
		return spec.Choices
	}
	return nil
}

func isSingleNumber(spec *param.Spec) bool {
	return spec.Kind == param.Number || spec.Kind == param.Integer
}

// splitValues reads numbers as any list of them. Other values may hold commas, and are set apart by semicolons.
func splitValues(spec *param.Spec, typed string) ([]string, error) {
	if isSingleNumber(spec) {
		return spec.SplitNumbers(typed)
	}
	var values []string
	for value := range strings.SplitSeq(typed, ";") {
		if value = strings.Trim(value, ", "); value != "" {
			values = append(values, value)
		}
	}
	return values, nil
}

// chosen returns, for each value that was typed or ticked, the series that has it.
func (p *Page) chosen(panel *panel, spec *param.Spec) (sets []param.Series, err error) {
	values, err := splitValues(spec, panel.adding.typed)
	if err != nil {
		return nil, err
	}
	for _, option := range p.options(spec) {
		if slices.Contains(panel.adding.ticked, option.Value) {
			values = append(values, option.Value)
		}
	}
	for _, value := range values {
		if value, err = spec.Check(value); err != nil {
			return nil, err
		}
		set := param.Series{Overrides: []param.Setting{{Name: spec.Name, Value: value}}}
		if d := p.picked(value); d != nil {
			set = param.Series{Name: d.Name, Overrides: withDataset(panel.study.Request(), spec.Name, d).Settings()}
		}
		sets = append(sets, set)
	}
	if sets == nil {
		return nil, spec.Blame("Give the values to compare first.")
	}
	return sets, nil
}

func (p *Page) editSeries(panel *panel, action, argument string) {
	request := panel.request
	if action == "drop-series" {
		at, _ := indexed(argument)
		request = request.WithoutSeries(at)
	} else {
		sets, err := p.chosen(panel, p.comparable(panel).Spec)
		if err == nil {
			request = request.WithSeries(sets, action == "cross-series")
			_, err = request.Series()
		}
		if err != nil {
			panel.adding.problem = panel.say(param.Message(err))
			return
		}
		panel.adding.typed, panel.adding.ticked = "", nil
	}
	p.revision++
	p.change(panel, "", request)
}

// comparables lists the settings that apply to some series, whether or not they differ in them already.
func (p *Page) comparables(panel *panel) (controls []control) {
	for i := range panel.study.Params {
		spec := &panel.study.Params[i]
		_, live := panel.cases.Live(spec)
		if spec.Label != "" && (live || slices.ContainsFunc(panel.cases, func(c param.Case) bool { return c.Sets(spec.Name) })) {
			controls = append(controls, control{Spec: spec, panel: panel})
		}
	}
	return distinguished(controls)
}

// comparable returns the setting that is picked, which at first is the first one with a slider.
func (p *Page) comparable(panel *panel) control {
	controls := p.comparables(panel)
	at := slices.IndexFunc(controls, func(c control) bool { return c.Name == panel.adding.setting })
	if at < 0 {
		at = max(0, slices.IndexFunc(controls, func(c control) bool { return c.Slider[1] > 0 }))
	}
	return controls[at]
}

// example suggests values for a setting that takes text.
func example(spec *param.Spec) string {
	switch {
	case spec.Slider[1] > 0:
		stops := sliderStops(spec)
		return param.FormatNumber(stops[len(stops)/4]) + ", " + param.FormatNumber(stops[len(stops)/2]) + ", " + param.FormatNumber(stops[3*len(stops)/4])
	case isSingleNumber(spec):
		return "numbers, with commas between"
	}
	return "values, with ; between"
}

func (p *Page) seriesAdder(panel *panel) g.Node {
	picked, revision := p.comparable(panel), h.Data("revision", strconv.Itoa(p.revision)+panel.adding.setting)
	values := h.Div(h.Class("row"), h.Label(h.For("compare-values"), g.Text("Values")), h.Span(h.Class("value"),
		h.Input(h.Type("text"), h.ID("compare-values"), h.Data("edit", addingPrefix+"values"), h.Data("enter", "add-series"), revision,
			h.Value(panel.adding.typed), h.Placeholder(example(picked.Spec)), h.AutoComplete("off"))))
	if options := p.options(picked.Spec); options != nil {
		values = h.Div(h.Class("picks"), h.ID("compare-options"), g.Map(options, func(o param.Option) g.Node {
			return tickBox(addingPrefix+"tick", o.Value, o.Label, slices.Contains(panel.adding.ticked, o.Value))
		}))
	}
	return h.Div(h.Class("control"), h.ID("adder"),
		h.Div(h.Class("row"), h.Label(h.For("compare-setting"), g.Text("Setting")), h.Span(h.Class("value"),
			h.Select(h.ID("compare-setting"), h.Data("edit", addingPrefix+"setting"), h.Data("value", picked.Name), g.Map(p.comparables(panel), func(c control) g.Node {
				return h.Option(h.Value(c.Name), g.If(c.Name == picked.Name, h.Selected()), g.Text(c.Label))
			})))),
		values,
		h.P(h.Class("buttons"), button("Add series", "add-series", "", h.Class("button")),
			g.If(panel.request.Compare != nil, button("Try with each series", "cross-series", "", h.Class("link")))),
		g.If(panel.adding.problem != "", h.P(h.Class("error"), h.Role("alert"), g.Text(panel.adding.problem))))
}

func (p *Page) comparison(panel *panel) g.Node {
	c := control{&param.Spec{Name: param.Compare}, p, panel, panel.values(), panel.chosen.Given, panel.err}
	titles := panel.chosen.Compare
	if series, err := panel.chosen.Series(); err == nil { // the field below reports a fault
		titles = nil
		for _, s := range series {
			titles = append(titles, s.Title)
		}
	}
	var listed g.Group
	for i, set := range titles {
		listed = append(listed, h.Li(h.Span(g.Text(set)), button("Remove", "drop-series", strconv.Itoa(i), h.Class("link"), h.Aria("label", "Remove "+set))))
	}
	return h.Div(h.ID("comparison"),
		h.Ul(h.Class("series"), h.ID("series"), listed), c.problem(), p.seriesAdder(panel),
		p.fold("compare-text", "As text", false, func() g.Node {
			return h.Div(h.Class("control"),
				h.Div(h.Class("row"), h.Span(h.Class("term"), h.Label(h.For(c.id("text")), g.Text("One series to a line")), tip(c.id("help"), "compare", param.CompareHelp))),
				h.Textarea(c.field("text"), h.Rows("4"), h.Placeholder("ridge=1\nridge=0.1"), g.Attr("spellcheck", "false"), g.Text(strings.Join(panel.chosen.Compare, "\n"))))
		}))
}
