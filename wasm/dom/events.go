//go:build js && wasm

package dom

import (
	"slices"
	"strconv"
	"strings"
	"syscall/js"

	"kernelscope/app"
	"kernelscope/wasm/bridge"
)

// data reads a data- attribute of an element.
func data(element js.Value, name string) string {
	return bridge.Text(element.Call("getAttribute", "data-"+name))
}

// closest returns the nearest element around an event's target that has a data- attribute, or null.
func closest(event js.Value, name string) js.Value {
	if target := event.Get("target"); target.Get("closest").Truthy() {
		return target.Call("closest", "[data-"+name+"]")
	}
	return js.Null()
}

// index reads a number from the nearest element that has it, or returns -1.
func index(event js.Value, name string) int {
	if element := closest(event, name); element.Truthy() {
		if value, err := strconv.Atoi(data(element, name)); err == nil {
			return value
		}
	}
	return -1
}

// listenToUser turns events anywhere in the document into changes of the page. What they mean is in data- attributes.
func (s *Screen) listenToUser() {
	page := s.page
	act := func(event, element js.Value, attribute string) {
		action, panel, argument := data(element, attribute), index(event, "panel"), data(element, "argument")
		page.Post(func() { page.Act(action, panel, argument) })
	}
	bridge.Listen(document, "click", func(event js.Value) {
		if element := closest(event, "action"); element.Truthy() {
			act(event, element, "action")
		}
	})
	bridge.Listen(document, "keydown", func(event js.Value) {
		switch target, key := event.Get("target"), bridge.Text(event.Get("key")); {
		case key == "Enter" && data(target, "enter") != "":
			act(event, target, "enter")
		case (key == "Enter" || key == " ") && bridge.Text(target.Call("getAttribute", "role")) == "switch":
			event.Call("preventDefault")
			act(event, target, "action")
		case slices.Contains(strings.Fields(data(target, "keys")), key):
			event.Call("preventDefault")
			action, panel, argument := data(target, "press"), index(event, "panel"), data(target, "argument")+":"+key
			page.Post(func() { page.Act(action, panel, argument) })
		}
	})
	bridge.Listen(document, "input", s.onInput)
	bridge.Listen(document, "change", func(event js.Value) {
		switch target := event.Get("target"); {
		case target.Call("hasAttribute", "data-import").Bool():
			s.importFiles(event, data(target, "import"), target.Get("files"))
			target.Set("value", "")
		case data(target, "commit") != "":
			act(event, target, "commit")
		}
	})
	bridge.Listen(document, "focusout", func(event js.Value) { // an emptied field shows its default again
		if target := event.Get("target"); data(target, "edit") == "text" && target.Get("value").String() == "" {
			target.Set("value", target.Get("defaultValue"))
		}
	})
	bridge.Listen(document, "toggle", func(event js.Value) {
		id, open := bridge.Text(event.Get("target").Get("id")), event.Get("target").Get("open").Truthy()
		page.Post(func() { page.Toggle(id, open) })
	})
	bridge.Listen(document, "dragover", func(event js.Value) {
		if event.Get("dataTransfer").Get("types").Call("includes", "Files").Bool() {
			event.Call("preventDefault")
		}
	})
	bridge.Listen(document, "drop", s.onDrop)
	for _, gesture := range []string{"pointerdown", "pointermove", "pointerup", "pointercancel", "pointerleave", "dblclick"} {
		bridge.Listen(document, gesture, func(event js.Value) { s.onPointer(gesture, event) })
	}
	bridge.Listen(bridge.Global, "resize", func(js.Value) { page.Post(func() { s.measured = false }) })
}

func (s *Screen) onInput(event js.Value) {
	target, page := event.Get("target"), s.page
	kind, draft, name, value, panel := data(target, "edit"), data(target, "draft"), bridge.Text(target.Get("name")), bridge.Text(target.Get("value")), index(event, "panel")
	if bridge.Text(target.Get("type")) == "checkbox" {
		value = ""
		if target.Get("checked").Bool() {
			value = "true"
		}
	}
	if draft != "" {
		page.Post(func() { page.Draft(draft, value) })
	} else if kind != "" {
		page.Post(func() { page.Edit(panel, kind, name, value) })
	}
}

func (s *Screen) onDrop(event js.Value) {
	files, role := event.Get("dataTransfer").Get("files"), ""
	if files.Length() == 0 {
		return
	}
	event.Call("preventDefault")
	if zone := closest(event, "drop"); zone.Truthy() {
		role = data(zone, "drop")
	}
	entry := event.Get("dataTransfer").Get("items").Index(0).Call("webkitGetAsEntry")
	if !entry.Truthy() || !entry.Get("isDirectory").Bool() {
		s.importFiles(event, role, files)
		return
	}
	panel := index(event, "panel")
	s.page.Post(func() {
		s.page.Import(panel, role, func() (app.Dataset, error) { return s.add(filesIn(entry, entry)) })
	})
}

func (s *Screen) importFiles(event js.Value, role string, picked js.Value) {
	if files, panel := bridge.Items(picked), index(event, "panel"); len(files) > 0 {
		s.page.Post(func() { s.page.Import(panel, role, func() (app.Dataset, error) { return s.add(files) }) })
	}
}

func (s *Screen) onPointer(gesture string, event js.Value) {
	plot := closest(event, "figure")
	if !plot.Truthy() || gesture == "pointerdown" && closest(event, "action").Truthy() || gesture == "pointerleave" && (!plot.Equal(event.Get("target")) || bridge.Text(event.Get("pointerType")) == "touch") {
		return
	}
	if gesture == "pointerdown" && plot.Get("classList").Call("contains", "editable").Bool() {
		_ = bridge.Attempt(func() { plot.Call("setPointerCapture", event.Get("pointerId")) }) // the pointer may be gone already
	}
	box := plot.Call("getBoundingClientRect")
	width := box.Get("width").Float()
	across, down := (event.Get("clientX").Float()-box.Get("left").Float())/width, (event.Get("clientY").Float()-box.Get("top").Float())/width
	panel, figure := index(event, "panel"), index(event, "figure")
	s.page.Post(func() { s.page.Point(panel, figure, gesture, across, down) })
}
