package app

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/fitting"
	"kernelscope/core/study/input"
)

// A Dataset is a user's files as the browser keeps them, apart from their bytes.
type Dataset struct {
	ID      string // the checksum of the files
	Name    string
	Files   []string
	Bytes   int
	Added   int64             // milliseconds since 1970
	Choices map[string]string // import choices, as parameters
}

// LinkName is what a link calls the dataset: its files, as the command would find them.
func (d Dataset) LinkName() string { return strings.Join(d.Files, ",") }

// A Shelf keeps the user's datasets.
type Shelf interface {
	// Datasets lists them, with a sentence on how safely they are kept, or none if they are safe.
	Datasets() ([]Dataset, string)
	AddFile(name string, content []byte) (Dataset, error)
	Update(id string, change func(*Dataset)) error
	Export(id string) error
	Delete(id string) error
}

// A NotKeptError says that a dataset is usable, but only until the tab closes.
type NotKeptError struct{ Cause string }

func (e *NotKeptError) Error() string {
	return e.Cause + " You can use this dataset until you close the tab."
}

type shelfState struct {
	datasets []Dataset
	safety   string
	message  string // about the last thing that was tried
	busy     bool
	deleting string // the dataset whose deletion awaits confirming
}

// importChoices are the parameters that are stored with a dataset.
var importChoices = input.ImportChoices()

// Refresh reads the list of datasets again. It is safe from any goroutine, and blocks.
func (p *Page) Refresh() {
	datasets, safety := p.host.Datasets()
	p.Post(func() {
		p.shelf.datasets, p.shelf.safety = datasets, safety
		for _, panel := range p.panels { // another tab may have added what was missing
			if missing := new(study.MissingError); errors.As(panel.err, &missing) && p.dataset(missing.Checksum) != nil {
				panel.setRequest(panel.request)
			}
		}
	})
}

func (p *Page) dataset(id string) *Dataset {
	if at := slices.IndexFunc(p.shelf.datasets, func(d Dataset) bool { return d.ID == id }); at >= 0 {
		return &p.shelf.datasets[at]
	}
	return nil
}

// storedPrefix marks, in a list of sources, the ID of a stored dataset.
const storedPrefix = "#"

// withDataset points a parameter at a source.
func (p *Page) withDataset(request param.Request, field, value string) param.Request {
	d := p.dataset(strings.TrimPrefix(value, storedPrefix))
	if d == nil {
		return request.With(field, value).With(request.Params.ChecksumOf(field), "")
	}
	request = request.With(field, "").With(field, d.LinkName()).With(request.Params.ChecksumOf(field), d.ID)
	for _, name := range importChoices {
		if field == "data" && request.Params.Find(name) != nil && d.Choices[name] != "" {
			request.Given[name] = d.Choices[name]
		}
	}
	return request
}

// withDataOf returns a request that uses the dataset of another, read in the same way. Generated data stays behind,
// since each study has its own.
func withDataOf(source, request param.Request) param.Request {
	values, _ := source.Values() // what is at fault keeps its default
	if source.Given[input.Data.Name] == "" || input.IsGenerated.Holds(values) || request.Params.Find(input.Data.Name) == nil {
		return request
	}
	request = request.With(input.Data.Name, source.Given[input.Data.Name])
	for _, name := range slices.Concat(importChoices, param.NamesOf(input.Checksum, input.StandIn)) {
		if source.Given[name] != "" && request.Params.Find(name) != nil {
			request = request.With(name, source.Given[name])
		}
	}
	return request
}

func (p *Page) previewLink(d *Dataset) string {
	request := p.withDataset(fitting.Inspect.Request(), input.Data.Name, storedPrefix+d.ID)
	return "#/" + request.With(fitting.Preview.Name, "true").Link()
}

// Import stores files through add, and then uses them for a panel's parameter, or shows them if there is none.
func (p *Page) Import(panelIndex int, field string, add func() (Dataset, error)) {
	panel := p.panel(panelIndex)
	p.store(add, func(d *Dataset) { p.use(panel, field, d) })
}

// store runs add outside the loop, and then passes on the dataset if there is one.
func (p *Page) store(add func() (Dataset, error), then func(*Dataset)) {
	p.shelf.busy, p.shelf.message = true, ""
	go func() {
		d, err := add()
		p.Refresh()
		p.Post(func() {
			if p.shelf.busy = false; err != nil {
				p.shelf.message = report.Capital(strings.TrimSuffix(err.Error(), ".")) + "."
			}
			if p.dataset(d.ID) != nil {
				then(&d)
			}
		})
	}()
}

// neededFiles lists the user's files that a request names by their content, in any of its series.
func neededFiles(request param.Request) (files []study.MissingError) {
	series, _ := request.Series() // a set that is at fault names nothing
	if len(series) == 0 {
		series = []param.Series{{}}
	}
	for _, s := range series {
		given := request.For(s).Given
		for _, spec := range request.Params {
			file := study.MissingError{Param: spec.Identifies, Name: given[spec.Identifies], Checksum: given[spec.Name]}
			if spec.Identifies != "" && file.Checksum != "" && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files
}

// alsoMissing lists the files that a panel will ask for after this one.
func (p *Page) alsoMissing(panel *panel, first *study.MissingError) []study.MissingError {
	return slices.DeleteFunc(neededFiles(panel.request), func(f study.MissingError) bool { return f.Checksum == first.Checksum || p.dataset(f.Checksum) != nil })
}

func (p *Page) use(panel *panel, field string, d *Dataset) {
	if panel == nil && len(p.panels) == 1 && p.view == studyView { // dropped anywhere on a study's page
		panel = p.panels[0]
	}
	missing := new(study.MissingError)
	isMissing := panel != nil && errors.As(panel.err, &missing)
	switch {
	case panel != nil && slices.ContainsFunc(neededFiles(panel.request), func(f study.MissingError) bool { return f.Checksum == d.ID }) && (isMissing || !panel.finished()):
		panel.setRequest(panel.request) // the link was made with this file, so all its settings hold
	case panel == nil || panel.study.Params.Find(field) == nil || p.view == datasetsView && !isMissing:
		p.open(p.previewLink(d))
	case missing.Checksum != "":
		p.shelf.message = fmt.Sprintf("%s is stored, but its content is not that of the %s which this link was made with. Pick it as the source to use it anyway.", d.Name, missing.Name)
	case isMissing && missing.Name == panel.request.Given[missing.Param]:
		p.revision++
		p.change(panel, "", panel.request.Renamed(missing.Param, strings.Join(d.Files, ","), d.ID))
	case isMissing && panel.request.Compare != nil: // a series names it
		panel.setRequest(panel.request)
	default:
		if isMissing {
			field = missing.Param
		}
		p.revision++
		p.change(panel, "", p.withDataset(panel.request, field, storedPrefix+d.ID))
	}
}

// remember stores the choices that were made on the Datasets page, once they have proved to work.
func (p *Page) remember(panel *panel) {
	d := p.dataset(panel.request.Given[input.Checksum.Name])
	if d == nil || panel.study != fitting.Inspect || !panel.fresh || !panel.asked { // a link's choices are its author's
		return
	}
	choices := maps.Clone(panel.request.Given)
	maps.DeleteFunc(choices, func(name, _ string) bool { return !slices.Contains(importChoices, name) })
	if id := d.ID; !maps.Equal(choices, d.Choices) {
		p.onShelf(func() error { return p.host.Update(id, func(d *Dataset) { d.Choices = choices }) })
	}
}

func (p *Page) onShelf(do func() error) {
	go func() {
		if err := do(); err != nil {
			p.Post(func() { p.shelf.message = err.Error() })
		}
		p.Refresh()
	}()
}

func (p *Page) actOnShelf(action, id string) {
	p.shelf.message = ""
	switch text, name := p.drafts["pasted"], strings.TrimSpace(p.drafts["name-"+id]); {
	case action == "paste" && strings.TrimSpace(text) == "":
		p.shelf.message = "There is no text to add."
	case action == "paste":
		p.Import(-1, "", func() (Dataset, error) { return p.host.AddFile("pasted.txt", []byte(text)) })
	case action == "rename" && name != "":
		p.onShelf(func() error { return p.host.Update(id, func(d *Dataset) { d.Name = name }) })
	case action == "export":
		p.onShelf(func() error { return p.host.Export(id) })
	case action == "ask-delete": // or, with no dataset, cancel
		p.shelf.deleting = id
	case action == "delete" && id == p.shelf.deleting:
		p.shelf.deleting = ""
		p.onShelf(func() error { return p.host.Delete(id) })
		if len(p.panels) == 1 && p.panels[0].request.Given["checksum"] == id {
			p.open("datasets")
		}
	}
}
