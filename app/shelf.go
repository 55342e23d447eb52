package app

import (
	"fmt"
	"slices"
	"strings"

	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study/input"
)

// A Dataset is a user's files as the browser keeps them, apart from their bytes.
type Dataset struct {
	ID      string // the checksum of the files
	Name    string
	Files   []string
	Bytes   int
	Added   int64             // milliseconds since 1970
	Choices map[string]string // how it is read and which part of it is used, by the names of the main file's parameters
	IsModel bool              // it is what a fit saved
	Unkept  bool              // it could not be stored, and lasts only as long as this tab
}

// LinkName is what a link calls the dataset: its files, as the command would find them.
func (d Dataset) LinkName() string { return strings.Join(d.Files, ",") }

// File returns the dataset as a request names it, in any role.
func (d Dataset) File() param.File {
	return param.File{Name: d.LinkName(), Checksum: d.ID, Reading: d.Choices}
}

// Distinguish numbers the later ones of datasets that share a name. They are listed from the newest.
func Distinguish(datasets []Dataset) {
	taken := map[string]bool{}
	for i, d := range slices.Backward(datasets) {
		for number := 2; taken[datasets[i].Name]; number++ {
			datasets[i].Name = fmt.Sprintf("%s (%d)", d.Name, number)
		}
		taken[datasets[i].Name] = true
	}
}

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
	storing  int    // how many imports are under way
	pending  int    // how many changes are, imports included
	deleting string // the dataset whose deletion awaits confirming
}

// Refresh reads the list of datasets again. It is safe from any goroutine, and blocks.
func (p *Page) Refresh() {
	datasets, safety := p.host.Datasets()
	p.Post(func() {
		p.shelf.datasets, p.shelf.safety = datasets, safety
		for _, panel := range p.panels { // another tab may have added what was missing
			if missing := panel.missing(); missing != nil && p.dataset(missing.Checksum) != nil {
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

// previews reports whether the Datasets page shows one.
func (p *Page) previews(id string) bool {
	return len(p.panels) == 1 && p.panels[0].request.File(input.Data.Name).Checksum == id
}

// store runs add outside the loop, and then passes on the dataset if there is one.
func (p *Page) store(add func() (Dataset, error), then func(*Dataset)) {
	var added Dataset
	p.shelf.storing++
	p.shelf.message = ""
	p.changeShelf(func() (err error) {
		added, err = add()
		return err
	}, func() {
		p.shelf.storing--
		if stored := p.dataset(added.ID); stored != nil {
			then(stored)
		}
	})
}

func (p *Page) onShelf(do func() error) { p.changeShelf(do, func() {}) }

// changeShelf runs do outside the loop, and then, with the list read again, done inside it.
func (p *Page) changeShelf(do func() error, done func()) {
	p.shelf.pending++
	go func() {
		err := do()
		p.Refresh()
		p.Post(func() {
			p.shelf.pending--
			if err != nil {
				p.shelf.message = report.Capital(strings.TrimSuffix(param.Unmarked(err.Error()), ".")) + "."
			}
			done()
		})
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
		if p.previews(id) {
			p.open("datasets")
		}
	}
}
