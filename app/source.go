package app

import (
	"errors"
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study/fitting"
	"kernelscope/core/study/input"
	"kernelscope/core/table"
)

// fixes lists the settings that would cure the panel's error or, if there is none, the doubts of its result.
func (panel *panel) fixes() []param.Fix {
	var fixes []param.Fix
	if bad, is := errors.AsType[*param.Error](panel.err); is {
		fixes = bad.Fixes
	} else if panel.finished() {
		fixes = panel.result.Fixes
	}
	var offered []param.Fix
	for _, fix := range fixes {
		isNew := !slices.ContainsFunc(offered, func(other param.Fix) bool { return other.Param == fix.Param && other.Value == fix.Value })
		if isNew && panel.study.Params.Find(fix.Param) != nil {
			offered = append(offered, fix)
		}
	}
	return offered
}

// doubts gives each cause, with a button for each way to settle it.
func doubts(panel *panel) (nodes g.Group) {
	fixes := panel.fixes()
	var buttons g.Group
	for i, fix := range fixes {
		buttons = append(buttons, button(report.Capital(fix.Effect), "fix", strconv.Itoa(i), h.Class("button"), h.Title(panel.say("Sets "+param.Spec{Name: fix.Param}.Marked()+" to "+fix.Value))))
		if i+1 == len(fixes) || fixes[i+1].Cause != fix.Cause {
			nodes, buttons = append(nodes, g.If(panel.err == nil, h.P(g.Text(report.Capital(fix.Cause)+"."))), h.P(h.Class("fixes"), buttons)), nil
		}
	}
	return nodes
}

func (p *Page) actOnSource(panel *panel, action, argument string) {
	reading, request := input.MainFile.Reading, panel.request
	switch at, _ := indexed(argument); {
	case action == "fix" && at < len(panel.fixes()):
		request = request.Fixed(panel.fixes()[at])
	case action == "sheet":
		request = request.With(reading.Part.Name, argument)
	case action == "header" && at == 0:
		request = request.With(reading.HeaderLine.Name, "").With(reading.Header.Name, table.No)
	case action == "header":
		request = request.With(reading.Header.Name, "").With(reading.HeaderLine.Name, argument)
	}
	p.revision++
	p.change(panel, "", request)
}

// sourceView shows the first lines of a file as they are written, and what each was taken for.
func sourceView(source report.Source) g.Node {
	if source.Lines == nil {
		return nil
	}
	var rows g.Group
	for i, text := range source.Lines {
		line, role := i+1, "row"
		change := button("Use as header", "header", strconv.Itoa(line), h.Class("link"), h.Aria("label", "Use as header: line "+strconv.Itoa(line)))
		switch {
		case text == "":
			role, change = "", nil
		case line == source.HeaderLine:
			role, change = "header", button("Not a header", "header", "0", h.Class("link"))
		case line < source.FirstLine:
			role = "skipped"
		case source.FirstLine == 0:
			role = ""
		}
		rows = append(rows, h.Tr(h.Class("taken-"+role), h.Th(g.Attr("scope", "row"), g.Text(strconv.Itoa(line))), h.Td(g.Text(role)), h.Td(h.Code(g.Text(text))), h.Td(change)))
	}
	return h.Div(h.Class("source"), h.ID("source"),
		g.If(len(source.Sheets) > 1, h.P(h.Class("fixes"), g.Text("Sheets:"), g.Map(source.Sheets, func(name string) g.Node { return button(name, "sheet", name, h.Class("link")) }))),
		h.Table(h.Caption(g.Text("The file’s first lines")), h.TBody(rows)))
}

// listColumns has the panel's file inspected, so that its controls can offer the columns. The table is in the workers'
// cache by then.
func (p *Page) listColumns(panel *panel) {
	request := withDataOf(panel.request, fitting.Inspect.Request())
	for _, name := range selection {
		delete(request.Given, name)
	}
	link := request.Link()
	if panel.study == fitting.Inspect && panel.finished() {
		panel.columnsOf, panel.columns = link, columnNames(panel.result)
	}
	if link == panel.columnsOf {
		return
	}
	panel.columnsOf, panel.columns = link, nil
	values, _ := request.Values() // what is at fault keeps its default
	if !input.IsFile.Holds(values) || panel.study.Params.Find(input.Target.Name) == nil {
		return
	}
	p.RunForScript(link, func(result *report.Result, err error) {
		if err == nil && link == panel.columnsOf {
			panel.columns = columnNames(result)
		}
	})
}

// columnNames returns those that an inspection found, unless they are too many for a list.
func columnNames(inspection *report.Result) []string {
	const mostListed = 200
	if names := inspection.Table("columns").Column("name").Texts; len(names) <= mostListed {
		return names
	}
	return nil
}

// tickedColumns is the control of a parameter that lists columns.
func (c control) tickedColumns() g.Node {
	ticked := param.SplitNames(c.typed())
	return h.Div(h.Class("picks columns"), h.Role("group"), h.Aria("label", c.Label), g.Map(c.panel.columns, func(column string) g.Node {
		return tickBox(columnsPrefix+c.Name, column, column, slices.Contains(ticked, column))
	}))
}

// columnsPrefix, with a parameter's name, is the kind of a box that ticks one of its columns.
const columnsPrefix = "columns-"
