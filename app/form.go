package app

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kernelscope/core/chart"
	"kernelscope/core/linalg"
	"kernelscope/core/param"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
)

// sliderStops lists the round values that a slider steps through.
func sliderStops(spec *param.Spec) (stops []float64) {
	low, high, whole := spec.Slider[0], spec.Slider[1], spec.Kind == param.Integer
	if !spec.Log {
		step := math.Pow(10, math.Floor(math.Log10((high-low)/15)))
		if (high-low)/step > 60 {
			step *= 5
		}
		if whole {
			step = max(step, 1)
		}
		for value := low; value < high+step/2; value = linalg.Significant((math.Floor(value/step+1e-9)+1)*step, 6) {
			stops = append(stops, value)
		}
		return stops
	}
	for value := low; whole && value < 20; value++ {
		stops = append(stops, value)
	}
	for decade := math.Floor(math.Log10(low)); decade <= math.Log10(high); decade++ {
		for _, lead := range []float64{1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8} {
			if value := linalg.Significant(lead*math.Pow(10, decade), 2); value >= low && value < high && (!whole || value >= 20) {
				stops = append(stops, value)
			}
		}
	}
	return append(stops, high)
}

// A control is one parameter of one panel.
type control struct {
	*param.Spec
	page   *Page
	panel  *panel
	values param.Values
	given  map[string]string // as typed
	fault  error
}

func (c control) id(part string) string {
	return part + "-" + strconv.Itoa(c.panel.index) + "-" + c.Name
}

// typed is what the field shows: the user's own text, right or wrong, or else a default that is not automatic.
func (c control) typed() string {
	switch {
	case c.given[c.Name] != "" || c.Auto != "":
		return c.given[c.Name]
	case c.DefaultFor != nil && c.panel.request.Given[c.Name] != "": // a link has spelled it out
		return c.panel.request.Given[c.Name]
	}
	return c.values.Text(c.Name)
}

// resolved is the value that the study picked for an automatic parameter, if all series have the same.
func (c control) resolved() string {
	panel := c.panel
	seriesAreToCome := panel.request.Compare != nil && !panel.whole
	if panel.result == nil || seriesAreToCome || !panel.fresh && c.given[c.Name] != "" {
		return ""
	}
	return panel.result.Param(c.Name)
}

func (c control) autoText() string {
	switch value := c.resolved(); {
	case c.Auto == "":
		return ""
	case value == "":
		return "auto"
	default:
		return "auto (" + value + ")"
	}
}

func (c control) field(kind string) g.Node {
	wrong := blamed(c.fault) == c.Name
	described := c.id("help")
	if wrong {
		described = c.id("error") + " " + described
	}
	return g.Group{
		h.ID(c.id(kind)), h.Name(c.Name), h.Data("edit", kind), h.Data("revision", strconv.Itoa(c.page.revision)),
		h.Aria("describedby", described), g.If(wrong, h.Aria("invalid", "true")),
	}
}

func (c control) text(more ...g.Node) g.Node {
	return h.Input(h.Type("text"), c.field("text"), h.Value(c.typed()), h.Placeholder(c.autoText()), h.AutoComplete("off"),
		g.Attr("spellcheck", "false"), g.Attr("autocapitalize", "off"), g.Group(more))
}

func (c control) choice(options []param.Option, selected string) g.Node {
	if !slices.ContainsFunc(options, func(o param.Option) bool { return o.Value == selected }) {
		options = append(slices.Clone(options), param.Option{Value: selected, Label: selected})
	}
	return h.Select(c.field("select"), h.Data("value", selected), g.Map(options, func(o param.Option) g.Node {
		return h.Option(h.Value(o.Value), g.If(o.Value == selected, h.Selected()), g.Text(o.Label))
	}))
}

func (c control) slider() g.Node {
	stops, nearest := sliderStops(c.Spec), 0
	value, err := strconv.ParseFloat(cmp.Or(c.typed(), c.resolved()), 64)
	spoken := chart.Number(value)
	if err != nil {
		value, spoken = stops[len(stops)/2], cmp.Or(c.typed(), c.autoText())
	}
	for i, stop := range stops {
		if math.Abs(stop-value) < math.Abs(stops[nearest]-value) {
			nearest = i
		}
	}
	return h.Input(h.Type("range"), c.field("slider"), h.Min("0"), h.Max(strconv.Itoa(len(stops)-1)), h.Value(strconv.Itoa(nearest)),
		h.Aria("label", c.Label+", slider"), h.Aria("valuetext", spoken))
}

// sources shows the file that is in use, whatever its kind, and even if a link named it without a checksum.
func (c control) sources() g.Node {
	options, selected := c.page.sources(c.Spec), c.typed()
	checksum := c.panel.request.File(c.Name).Checksum
	if checksum == "" && c.panel.fresh {
		checksum = c.panel.result.Request(c.panel.study.Params).File(c.Name).Checksum
	}
	inUse := param.Option{Value: selected, Label: cmp.Or(c.Title(selected), selected)}
	if d := c.page.dataset(checksum); d != nil {
		inUse = d.option()
	}
	if !slices.ContainsFunc(options, func(o param.Option) bool { return o.Value == inUse.Value }) {
		options = append(options, inUse)
	}
	return c.choice(options, inUse.Value)
}

// filePicker is a drop zone that gives its files a role, or with none lets their content decide.
func filePicker(role, label string) g.Node {
	return h.Label(h.Class("drop"), h.Data("drop", role), h.Input(h.Type("file"), h.Multiple(), h.Data("import", role)), h.Span(g.Text(label)))
}

func asOptions(names []string) (options []param.Option) {
	for _, name := range names {
		options = append(options, param.Option{Value: name, Label: name})
	}
	return options
}

// inputs returns the input beside the label and its kind, and what goes below.
func (c control) inputs() (kind string, beside, below g.Node) {
	switch {
	case c.Kind == param.Flag:
		return "check", h.Input(h.Type("checkbox"), c.field("check"), g.If(c.values.Text(c.Name) == "true", h.Checked())), nil
	case c.Kind == param.Data:
		return "select", c.sources(), filePicker(c.Name, c.Invite)
	case c.Kind == param.Choice && c.Auto != "":
		return "select", c.choice(append([]param.Option{{Label: c.autoText()}}, c.Choices...), c.typed()), nil
	case c.Kind == param.Choice:
		return "select", c.choice(c.Choices, c.typed()), nil
	case c.Choices != nil: // the last choice is an example of free text
		if c.Name == input.Target.Name {
			c.Spec = new(*c.Spec)
			c.Choices = slices.Concat(c.Choices[:len(c.Choices)-1], asOptions(c.panel.columns), c.Choices[len(c.Choices)-1:])
		}
		last := len(c.Choices) - 1
		if slices.ContainsFunc(c.Choices[:last], func(o param.Option) bool { return o.Value == c.typed() }) && c.panel.typing != c.Name {
			return "select", c.choice(c.Choices, c.typed()), nil
		}
		return "select", c.choice(c.Choices, c.Choices[last].Value), c.text(h.Aria("label", c.Choices[last].Label), h.Class("formula"))
	case c.NamesColumns && c.panel.columns != nil:
		return "text", c.text(), c.page.fold(c.id("list"), "Pick from the list", false, c.tickedColumns)
	case c.Name == input.Target.Name && c.panel.columns != nil:
		return "select", c.choice(slices.Concat([]param.Option{{Label: c.autoText()}}, asOptions(c.panel.columns)), c.typed()), nil
	case c.Slider[1] > 0:
		return "text", c.text(h.Class("number")), c.slider()
	case c.Name == "seed":
		return "text", g.Group{button("Next", "reseed", "", h.Class("link"), h.Aria("label", "Next seed")), c.text(h.Class("number"))}, nil
	default:
		return "text", c.text(), nil
	}
}

// tip is a plain explanation that shows on hover or focus.
func tip(id, label, help string) g.Node {
	return g.Group{
		h.Button(h.Type("button"), h.Class("ask"), h.Aria("label", "About "+label), h.Aria("describedby", id), g.Text("?")),
		h.Span(h.ID(id), h.Class("tip"), h.Role("tooltip"), g.Text(help)),
	}
}

func (c control) view() g.Node {
	kind, beside, below := c.inputs()
	help := c.Help
	if c.Auto != "" {
		help += " Left empty: " + c.Auto + "."
	}
	return h.Div(h.Class("control"), h.ID(c.id("control")),
		h.Div(h.Class("row"), h.Span(h.Class("term"), h.Label(h.For(c.id(kind)), g.Text(c.Label)), tip(c.id("help"), c.Label, help)),
			h.Span(h.Class("value"), g.If(c.Auto != "" && kind == "text" && c.typed() != "", button("auto", "reset", c.Name, h.Class("link"), h.ID(c.id("auto")), h.Aria("label", "Set "+c.Label+" to auto"))), beside)),
		below, c.problem())
}

func (c control) problem() g.Node {
	if blamed(c.fault) != c.Name {
		return nil
	}
	message := param.Message(c.fault)
	if missing, isMissing := errors.AsType[*study.MissingError](c.fault); isMissing {
		message = missing.Reason
	}
	return h.P(h.Class("error"), h.ID(c.id("error")), g.Text(c.panel.say(message)))
}

// controls returns those that apply and that keep accepts. One that is at fault is shown even if it does not apply.
func (p *Page) controls(panel *panel, keep func(*param.Spec) bool) (controls []control) {
	for i := range panel.study.Params {
		spec := &panel.study.Params[i]
		if spec.Label == "" || !keep(spec) {
			continue
		}
		if values, live := panel.cases.Live(spec); live || blamed(panel.err) == spec.Name {
			controls = append(controls, control{spec, p, panel, values, panel.chosen.Given, panel.err})
		}
	}
	return controls
}

// distinguished puts the group's name before labels that would be alike without it.
func distinguished(controls []control) []control {
	for i, c := range controls {
		controls[i].Spec = new(*c.Spec)
		controls[i].Label = c.panel.study.Params.Label(c.Spec)
	}
	return controls
}

func grouped(prefix string, controls []control) (nodes g.Group) {
	var names []string
	for _, c := range controls {
		if !slices.Contains(names, c.Group) {
			names = append(names, c.Group)
		}
	}
	for _, name := range names {
		members := slices.DeleteFunc(slices.Clone(controls), func(c control) bool { return c.Group != name })
		nodes = append(nodes, h.FieldSet(h.ID(prefix+name), h.Legend(g.Text(name)), g.Map(members, control.view)))
	}
	return nodes
}

// fold is a disclosure whose content is built only while it is open.
func (p *Page) fold(id, title string, forced bool, content func() g.Node) g.Node {
	open := p.unfolded[id] || forced
	return h.Details(h.ID(id), g.If(open, g.Attr("open")), h.Summary(g.Text(title)), g.Iff(open, content))
}

func (p *Page) form(panel *panel) g.Node {
	if p.view == datasetsView { // the import choices are the point here, so none is folded away
		return h.Aside(h.Class("settings"), h.Aria("label", "Settings"), grouped("group-", p.controls(panel, func(spec *param.Spec) bool { return spec.Name != "data" })))
	}
	folded := p.controls(panel, func(spec *param.Spec) bool { return spec.More })
	atFault := slices.ContainsFunc(folded, func(c control) bool { return c.Name == blamed(panel.err) })
	return h.Aside(h.Class("settings"), h.Aria("label", "Settings"),
		grouped("group-", p.controls(panel, func(spec *param.Spec) bool { return !spec.More })),
		p.fold("more", "More settings", atFault, func() g.Node { return h.Div(grouped("more-", folded)) }),
		p.fold("compare", "Compare settings", panel.request.Compare != nil, func() g.Node { return p.comparison(panel) }))
}
