//go:build js && wasm

// Package dom shows an app.Page in the document, and turns what the user does there into changes of it.
package dom

import (
	"math"
	"strconv"
	"strings"
	"syscall/js"

	"kernelscope/app"
	"kernelscope/wasm/bridge"
)

var document = bridge.Global.Get("document")

// A Screen is a page in the document.
type Screen struct {
	page *app.Page
	add  func(files []js.Value) (app.Dataset, error)

	html, place string // as last drawn
	measured    bool
	observer    js.Value // starts panels as they scroll into view
}

// Show listens to the user from now on. add stores the files that they drop or pick.
func Show(page *app.Page, add func(files []js.Value) (app.Dataset, error)) *Screen {
	s := &Screen{page: page, add: add}
	s.listenToUser()
	return s
}

// Draw makes the document show the page.
func (s *Screen) Draw() {
	page := s.page
	var html strings.Builder
	_ = page.View().Render(&html) // a strings.Builder cannot fail
	if html.String() != s.html {
		s.html = html.String()
		wanted := document.Call("createElement", "template")
		wanted.Set("innerHTML", s.html)
		patchChildren(document.Call("getElementById", "app"), wanted.Get("content"))
	}
	if place := page.Place(); place != s.place {
		if s.place != "" {
			bridge.Global.Call("scrollTo", 0, 0)
			focusHeading()
		}
		s.place, s.measured = place, false
		document.Set("title", page.Title())
		document.Get("documentElement").Set("className", "")
		s.watchPanels()
	}
	if plot := document.Call("querySelector", ".room"); !s.measured && plot.Truthy() {
		s.measured = true
		// On a projector the style sheet enlarges the type, and a figure drawn narrower is scaled up with it.
		rem, _ := strconv.ParseFloat(strings.TrimSuffix(bridge.Global.Call("getComputedStyle", document.Get("documentElement")).Get("fontSize").String(), "px"), 64)
		if width := math.Round(plot.Get("clientWidth").Float() * 16 / rem); width >= 200 && width != page.Width {
			page.Width = width
			s.Draw()
		}
	}
}

// focusHeading starts a reader with a keyboard at the top of a new page.
func focusHeading() {
	if heading := document.Call("querySelector", "main h1"); heading.Truthy() {
		heading.Call("focus", bridge.Object{"preventScroll": true})
	}
}

func (s *Screen) watchPanels() {
	if !s.observer.Truthy() {
		s.observer = bridge.Global.Get("IntersectionObserver").New(bridge.Callback(func(entries js.Value) {
			for _, entry := range bridge.Items(entries) {
				if panel := index(entry, "panel"); entry.Get("isIntersecting").Bool() {
					s.page.Post(func() { s.page.Reveal(panel) })
				}
			}
		}))
	}
	s.observer.Call("disconnect")
	for _, panel := range bridge.Items(document.Call("querySelectorAll", "[data-panel]")) {
		s.observer.Call("observe", panel)
	}
}
