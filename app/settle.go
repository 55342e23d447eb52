package app

import (
	"maps"
	"slices"

	"kernelscope/core/param"
	"kernelscope/core/study/fitting"
	"kernelscope/core/study/input"
	"kernelscope/core/table"
)

// A choice is one option of the file in a role, or one parameter of selection.
type choice struct{ role, option string }

// choicesOf returns what a request says of a role's file, in the form in which a dataset stores it.
func choicesOf(request param.Request, role string) map[string]string {
	request = request.AsChosen()
	choices := request.File(role).Reading
	for _, name := range selection {
		if role == input.Data.Name && request.Given[name] != "" {
			choices[name] = request.Given[name]
		}
	}
	return choices
}

// noteChoices records what the user is changing about a file. How it is read is settled wherever it is asked; which
// part of it is used only on the Datasets page, since each study has a target of its own.
func (panel *panel) noteChoices(next param.Request) {
	for _, role := range next.Params.Roles() {
		if next.File(role).Checksum != panel.request.File(role).Checksum {
			panel.unsaved = slices.DeleteFunc(panel.unsaved, func(c choice) bool { return c.role == role })
			continue
		}
		before, after := choicesOf(panel.request, role), choicesOf(next, role)
		options := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
		for _, option := range options {
			isKept := panel.study == fitting.Inspect || !slices.Contains(selection, option)
			if c := (choice{role, option}); isKept && before[option] != after[option] && !slices.Contains(panel.unsaved, c) {
				panel.unsaved = append(panel.unsaved, c)
			}
		}
	}
}

// saveChoices stores those with their datasets, once they have proved to work.
func (p *Page) saveChoices(panel *panel) {
	if !panel.finished() || len(panel.unsaved) == 0 {
		return
	}
	unsaved, uses := panel.unsaved, panel.cases.Uses()
	panel.unsaved = nil
	for _, role := range panel.study.Params.Roles() {
		id, chosen := panel.request.File(role).Checksum, choicesOf(panel.request, role)
		hasAnotherRole := slices.ContainsFunc(uses, func(use param.Use) bool { return use.Checksum == id && use.Role != role })
		isOwnChoice := func(c choice) bool { return c.role == role }
		if p.dataset(id) == nil || !slices.ContainsFunc(unsaved, isOwnChoice) || hasAnotherRole && role != input.Data.Name {
			continue // with one workbook in two roles, the main one says what its reading is
		}
		changed := map[string]string{}
		for _, c := range unsaved {
			if isOwnChoice(c) {
				changed[c.option] = chosen[c.option]
			}
		}
		p.onShelf(func() error {
			return p.host.Update(id, func(d *Dataset) { d.Choices = withChoices(d.Choices, changed) })
		})
	}
}

// withChoices changes stored choices as the controls would, so that another sheet does not keep the old one's target.
func withChoices(stored, changed map[string]string) map[string]string {
	request := fitting.Inspect.Request()
	maps.Copy(request.Given, stored)
	if part, isChanged := changed[table.PartOption]; isChanged {
		request = request.With(table.PartOption, part)
	}
	for name, value := range changed {
		request = request.Assigning(name, value)
	}
	return request.Given
}
