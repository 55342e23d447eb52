//go:build js && wasm

package main

import (
	"math"
	"strconv"
	"strings"
	"syscall/js"
)

// screen is what was last drawn.
type screen struct {
	html, place string
	measured    bool
	observer    js.Value // starts panels as they scroll into view
	offline     bool
}

// draw makes the document show the page.
func (b *browser) draw() {
	s, page := &b.screen, b.page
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
			global.Call("scrollTo", 0, 0)
		}
		s.place, s.measured = place, false
		document.Set("title", page.Title())
		document.Get("documentElement").Set("className", "")
		b.watchPanels()
	}
	if plot := document.Call("querySelector", ".plot, .blank"); !s.measured && plot.Truthy() {
		s.measured = true
		// On a projector the style sheet enlarges the type, and a figure drawn narrower is scaled up with it.
		rem, _ := strconv.ParseFloat(strings.TrimSuffix(global.Call("getComputedStyle", document.Get("documentElement")).Get("fontSize").String(), "px"), 64)
		if width := math.Round(plot.Get("clientWidth").Float() * 16 / rem); width >= 200 && width != page.Width {
			page.Width = width
			b.draw()
		}
	}
	if !s.offline && page.Settled() && !page.Embedded() {
		s.offline = true
		go b.goOffline()
	}
}

func (b *browser) watchPanels() {
	if !b.screen.observer.Truthy() {
		b.screen.observer = global.Get("IntersectionObserver").New(callback(func(entries js.Value) {
			for _, entry := range items(entries) {
				if panel := index(entry, "panel"); entry.Get("isIntersecting").Bool() {
					b.page.Post(func() { b.page.Reveal(panel) })
				}
			}
		}))
	}
	b.screen.observer.Call("disconnect")
	for _, panel := range items(document.Call("querySelectorAll", "[data-panel]")) {
		b.screen.observer.Call("observe", panel)
	}
}

// patchChildren makes a node's children like another's. It changes elements in place and never moves one, so that
// drag, caret, focus and open folds survive. Elements with an id are matched by it.
func patchChildren(have, want js.Value) {
	old := have.Get("firstChild")
	for next := want.Get("firstChild"); next.Truthy(); {
		fresh := next
		next = next.Get("nextSibling")
		match := counterpart(old, fresh)
		if !match.Truthy() {
			have.Call("insertBefore", fresh, old)
			focusNew(fresh)
			continue
		}
		removeUntil(old, match)
		old = match.Get("nextSibling")
		patch(match, fresh)
	}
	removeUntil(old, js.Null())
}

func counterpart(old, fresh js.Value) js.Value {
	id, name := text(fresh.Get("id")), fresh.Get("nodeName").String()
	for ; old.Truthy(); old = old.Get("nextSibling") {
		oldID := text(old.Get("id"))
		if oldID == id && old.Get("nodeName").String() == name {
			return old
		}
		if id == "" && oldID == "" {
			break
		}
	}
	return js.Null()
}

func removeUntil(node, end js.Value) {
	for node.Truthy() && !node.Equal(end) {
		next := node.Get("nextSibling")
		node.Call("remove")
		node = next
	}
}

func focusNew(node js.Value) {
	if node.Get("querySelector").Truthy() {
		if field := node.Call("querySelector", "[autofocus]"); field.Truthy() {
			field.Call("focus")
		}
	}
}

func patch(have, want js.Value) {
	name := want.Get("nodeName").String()
	switch {
	case have.Call("isEqualNode", want).Bool():
	case name == "#text" || name == "svg": // they hold no state
		have.Call("replaceWith", want)
	case name == "INPUT" || name == "SELECT" || name == "TEXTAREA":
		patchField(have, want)
	default:
		patchAttributes(have, want)
		patchChildren(have, want)
	}
}

func patchAttributes(have, want js.Value) {
	for _, name := range items(want.Call("getAttributeNames")) {
		if value := want.Call("getAttribute", name); !value.Equal(have.Call("getAttribute", name)) {
			have.Call("setAttribute", name, value)
		}
	}
	for _, name := range items(have.Call("getAttributeNames")) {
		// A fold opens before its event arrives, so only the user closes one.
		if !want.Call("hasAttribute", name).Bool() && name.String() != "open" {
			have.Call("removeAttribute", name)
		}
	}
}

// patchField leaves the value of a field alone while the user is in it, unless its revision has changed.
func patchField(have, want js.Value) {
	inUse := have.Equal(document.Get("activeElement")) && data(have, "revision") == data(want, "revision") && !have.Get("readOnly").Truthy()
	value, checked := want.Get("value"), want.Get("checked")
	patchAttributes(have, want)
	patchChildren(have, want)
	switch kind := text(have.Get("type")); {
	case kind == "checkbox":
		have.Set("checked", checked)
	case kind == "select-one" || kind != "file" && !inUse:
		have.Set("value", value)
	}
}
