// Package app is the page: its state, how that changes, and the HTML for it. It knows no browser, so it is tested
// natively; package main in wasm connects it to one.
package app

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"

	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/catalogue"
)

// A Host does what only a browser can. Its methods may block, and are called outside the page's loop.
type Host interface {
	// Run is study.Session.Run in a worker.
	Run(ctx context.Context, request param.Request, observer study.Observer) (*report.Result, error)
	// Release gives the workers back. The next Run starts new ones.
	Release()
	// SetAddress shows a fragment in the address bar, as a new step of the history or in place of the last.
	SetAddress(fragment string, push bool)
	Copy(text string) error
	Save(name, mediaType string, data []byte)
	// SavePNG turns an SVG file into a picture, and saves that.
	SavePNG(name string, svg []byte) error
	Upgrade()
	Shelf
}

// A Site is what one build of the page comes with.
type Site struct {
	Version  string
	Address  string            // of the page, without a fragment
	Download string            // of the single file; empty in that file
	Datasets []string          // names of the optional datasets that are bundled
	Prose    map[string]string // HTML, by a study's name or "lessons/NAME"
	Lessons  []param.Option    // names and titles, in order
}

type view int

const (
	studyView view = iota
	embedView
	lessonView
	datasetsView
)

// A Page is the whole state. All access to it goes through Post.
type Page struct {
	Site
	Width   float64 // of a figure
	Offline string  // what the service worker has achieved
	Upgrade bool    // a new release is waiting, or has taken over in another tab

	host   Host
	events chan func()

	view     view
	lesson   string
	panels   []*panel
	visited  map[string][]*panel // of each lesson, as its reader left them
	badLink  string
	unfolded map[string]bool // by id
	drafts   map[string]string
	revision int // changes when values change other than by typing, so that even a focused field follows
	lastEdit struct {
		name string
		at   time.Time
	}
	shelf shelfState
	queue queue
}

// New returns a page that shows nothing yet.
func New(site Site, host Host) *Page {
	return &Page{Site: site, Width: 900, host: host, events: make(chan func(), 4096), unfolded: map[string]bool{}, drafts: map[string]string{}, visited: map[string][]*panel{}}
}

// Post queues a change of the page. It is safe from any goroutine.
func (p *Page) Post(change func()) { p.events <- change }

// Loop applies the changes, and calls draw after each batch, until ctx ends.
func (p *Page) Loop(ctx context.Context, draw func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case change := <-p.events:
			for change(); len(p.events) > 0; {
				(<-p.events)()
			}
			p.schedule(ctx)
			runtime.Gosched() // a new job leaves for the workers before the drawing
			draw()
		}
	}
}

// Navigate shows what the fragment of an address names.
func (p *Page) Navigate(fragment string) {
	path, _, _ := strings.Cut(strings.TrimLeft(fragment, "#/"), "?")
	before := p.panels
	p.view, p.lesson, p.panels, p.badLink, p.lastEdit.name = studyView, "", nil, "", ""
	p.revision++
	switch first, rest, _ := strings.Cut(path, "/"); first {
	case "lessons":
		p.view, p.lesson = lessonView, rest
		p.openLesson()
	case "datasets":
		p.view = datasetsView
	default:
		request, err := catalogue.All.ParseLink("#" + strings.TrimLeft(fragment, "#"))
		if err != nil {
			p.badLink = err.Error()
			return
		}
		if request.Study == "inspect" {
			p.view = datasetsView
		}
		if first == "embed" {
			p.view = embedView
		}
		if panel := p.addPanel(request, true); len(before) == 1 && before[0].request.Study == request.Study {
			panel.follow(before[0])
		}
	}
}

// Title returns the document's title.
func (p *Page) Title() string {
	for _, lesson := range p.Lessons {
		if p.view == lessonView && "lessons/"+lesson.Value == p.lessonKey() {
			return lesson.Label + " · Kernelscope"
		}
	}
	switch {
	case p.view == datasetsView:
		return "Datasets · Kernelscope"
	case len(p.panels) == 1:
		return p.panels[0].study.Title + " · Kernelscope"
	}
	return "Kernelscope"
}

// Place identifies what is shown, apart from its settings. When it changes, the page starts at the top.
func (p *Page) Place() string { return fmt.Sprint(p.view, p.Title(), p.lesson) }

// Embedded reports whether the page is a figure inside another.
func (p *Page) Embedded() bool { return p.view == embedView }

// Settled reports whether every visible figure is finished, and every change of a dataset stored.
func (p *Page) Settled() bool {
	return p.queue.active == nil && p.nextPanel() == nil && len(p.queue.scripts) == 0 && p.shelf.pending == 0
}

// Toggle records that a fold was opened or closed.
func (p *Page) Toggle(id string, open bool) { p.unfolded[id] = open }

// Draft records the text of a field that a button will read.
func (p *Page) Draft(name, text string) { p.drafts[name] = text }

// openLink follows any link to Kernelscope, whichever copy it was made in.
func (p *Page) openLink() {
	link := strings.TrimSpace(p.drafts["link"])
	if _, source, isSnippet := strings.Cut(link, `src="`); isSnippet {
		link, _, _ = strings.Cut(source, `"`)
	}
	if _, fragment, found := strings.Cut(link, "#"); found {
		link = fragment
	} else if link == "" || strings.Contains(link, "://") {
		p.drafts["link-problem"] = "That is no link to a figure: one has #/ and a study’s name in it."
		return
	}
	p.drafts["link"], p.drafts["opening"], p.drafts["link-problem"] = "", "", ""
	p.open(strings.TrimPrefix(strings.TrimLeft(link, "/"), "embed/"))
}

// open shows a link, as a new step of the history.
func (p *Page) open(link string) {
	fragment := "#/" + strings.TrimPrefix(link, "#/")
	p.host.SetAddress(fragment, true)
	p.Navigate(fragment)
}

// Act handles a button.
func (p *Page) Act(action string, panelIndex int, argument string) {
	switch action {
	case "show":
		if p.drafts[argument] == "" {
			p.drafts[argument] = "shown"
		} else {
			p.drafts[argument] = ""
		}
	case "open-link":
		p.openLink()
	case "upgrade":
		go p.host.Upgrade()
	case "paste", "rename", "export", "delete", "ask-delete", "dismiss":
		p.actOnShelf(action, argument)
	default:
		if panel := p.panel(panelIndex); panel != nil {
			p.actOnPanel(panel, action, argument)
		}
	}
}
