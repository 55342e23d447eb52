package app

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"kernelscope/core/param"
	"kernelscope/core/study"
	"kernelscope/core/study/fitting"
	"kernelscope/core/study/input"
)

// This file is the one place where a dataset gets a role in a request, whether it is picked, dropped or carried along.

// storedPrefix marks, in a list of sources, the ID of a stored dataset.
const storedPrefix = "#"

// selection names the parameters that say which part of the main file is used. They are stored with a dataset too.
var selection = param.NamesOf(input.Target, input.SelectParams)

// sources lists what a role can take here: its own choices, what this build bundles, and the user's datasets of its kind.
func (p *Page) sources(spec *param.Spec) []param.Option {
	options := slices.Clone(spec.Choices)
	for _, name := range p.Datasets {
		if slices.Contains(spec.Values(), input.TwoGarments) {
			options = append(options, param.Option{Value: name, Label: study.Optional[name].Title})
		}
	}
	for _, d := range p.shelf.datasets {
		if d.IsModel == (spec.Name == fitting.ModelFile.Name) {
			options = append(options, d.option())
		}
	}
	return options
}

func (d Dataset) option() param.Option {
	return param.Option{Value: storedPrefix + d.ID, Label: d.Name}
}

// picked returns the stored dataset that a value of sources stands for, or nil.
func (p *Page) picked(value string) *Dataset {
	if id, isStored := strings.CutPrefix(value, storedPrefix); isStored {
		return p.dataset(id)
	}
	return nil
}

// withSource puts a value of sources in a role.
func (p *Page) withSource(request param.Request, role, value string) param.Request {
	if d := p.picked(value); d != nil {
		return withDataset(request, role, d)
	}
	return request.WithFile(role, param.File{Name: value})
}

func withDataset(request param.Request, role string, d *Dataset) param.Request {
	request = request.WithFile(role, d.File())
	if role == input.Data.Name {
		request = withValues(request, selection, d.Choices)
	}
	return request
}

// withValues sets those of some parameters that have a value, as far as the study has them.
func withValues(request param.Request, names []string, values map[string]string) param.Request {
	for _, name := range names {
		if values[name] != "" && request.Params.Find(name) != nil {
			request = request.With(name, values[name])
		}
	}
	return request
}

// withDataOf returns a request that uses the dataset of another, read in the same way, and its Gram matrix if it has
// one. Generated data stays behind, since each study has its own.
func withDataOf(source, request param.Request) param.Request {
	source = source.AsChosen()
	values, _ := source.Values() // what is at fault keeps its default
	if gram := input.GramFile.Name.Name; input.IsPrecomputed.Holds(values) && request.Params.Find(gram) != nil {
		request = withValues(request, param.NamesOf(input.Family), source.Given).WithFile(gram, source.File(gram))
	}
	data := source.File(input.Data.Name)
	if data.Name == "" || input.IsGenerated.Holds(values) || request.Params.Find(input.Data.Name) == nil {
		return request
	}
	request = request.WithFile(input.Data.Name, data)
	return withValues(request, slices.Concat(selection, param.NamesOf(input.StandIn)), source.Given)
}

// startLink leads to the first thing to do with a dataset: to look at it or, if it is a model, to predict with it.
func startLink(d *Dataset) string {
	if d.IsModel {
		return "#/" + withDataset(fitting.Predict.Request(), fitting.ModelFile.Name, d).Link()
	}
	return "#/" + withDataset(fitting.Inspect.Request(), input.Data.Name, d).With(fitting.Preview.Name, "true").Link()
}

// Import stores files through add, and then gives them the role of the zone that they were dropped on. With no role,
// their content decides.
func (p *Page) Import(panelIndex int, role string, add func() (Dataset, error)) {
	panel := p.panel(panelIndex)
	if panel == nil && (p.view == studyView || p.view == embedView) { // dropped beside the study
		panel = p.panel(0)
	}
	p.store(add, func(d *Dataset) {
		switch {
		case panel == nil:
			p.open(startLink(d))
		case !slices.Contains(p.panels, panel): // the user has gone elsewhere
		case role == "":
			p.place(panel, d)
		default:
			p.use(panel, role, d)
		}
	})
}

// missing returns the file that the panel waits for, or nil.
func (panel *panel) missing() *study.MissingError {
	missing, _ := errors.AsType[*study.MissingError](panel.err)
	return missing
}

// alsoMissing lists the files that a panel will ask for after the one that it waits for.
func (p *Page) alsoMissing(panel *panel) []param.Use {
	return slices.DeleteFunc(panel.cases.Uses(), func(use param.Use) bool {
		return use.Checksum == "" || use.Checksum == panel.missing().Checksum || p.dataset(use.Checksum) != nil
	})
}

// place finds the role of a dataset that came without one.
func (p *Page) place(panel *panel, d *Dataset) {
	missing, role := panel.missing(), input.Data.Name
	waitsForLinkedFile := missing != nil && missing.Checksum != ""
	isLinked := slices.ContainsFunc(panel.cases.Uses(), func(use param.Use) bool { return use.Checksum == d.ID })
	switch {
	case isLinked && (missing == nil || waitsForLinkedFile):
		p.change(panel, "", panel.request) // the link was made with this file, so all its settings hold
		return
	case waitsForLinkedFile:
		p.shelf.message = fmt.Sprintf("%s is stored, but its content is not that of the %s which this link was made with. "+
			"Pick it from the list to use it anyway.", d.Name, missing.Name)
		return
	case d.IsModel:
		role = fitting.ModelFile.Name
	case missing != nil && missing.Param != fitting.ModelFile.Name:
		role = missing.Param
	}
	if panel.study.Params.Find(role) == nil || p.view == datasetsView && missing == nil {
		p.open(startLink(d))
		return
	}
	p.use(panel, role, d)
}

// use gives a dataset a role in a panel.
func (p *Page) use(panel *panel, role string, d *Dataset) {
	request, missing := panel.request, panel.missing()
	named := request.File(role)
	isAskedForByName := missing != nil && missing.Param == role && missing.Checksum == ""
	switch {
	case named.Checksum == d.ID: // the request was made with this file
	case isAskedForByName && missing.Name == named.Name: // a link's settings are meant for it
		named.Name, named.Checksum = d.LinkName(), d.ID
		request = request.AssigningFile(role, named)
	case isAskedForByName && slices.ContainsFunc(panel.cases, func(c param.Case) bool { return c.Sets(role) }): // a series names it
	default:
		request = withDataset(request, role, d)
	}
	p.revision++
	p.change(panel, "", request)
}

// hasNamesakes reports whether the panel uses two files of one name.
func (panel *panel) hasNamesakes() bool {
	checksums := map[string]string{}
	for _, use := range panel.cases.Uses() {
		if earlier, isNamed := checksums[use.Name]; isNamed && earlier != use.Checksum {
			return true
		}
		checksums[use.Name] = use.Checksum
	}
	return false
}
