//go:build js && wasm

package dom

import (
	"syscall/js"

	"kernelscope/wasm/bridge"
)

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
	id, name := fresh.Get("id"), fresh.Get("nodeName") // equal strings are one value, which spares copying them
	for ; old.Truthy(); old = old.Get("nextSibling") {
		oldID := old.Get("id")
		if oldID.Equal(id) && old.Get("nodeName").Equal(name) {
			return old
		}
		if !id.Truthy() && !oldID.Truthy() {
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
	if have.Call("isEqualNode", want).Bool() {
		return
	}
	switch name := want.Get("nodeName").String(); {
	case name == "#text" || name == "svg" && !want.Get("classList").Call("contains", "handles").Bool(): // they hold no state
		have.Call("replaceWith", want)
	case name == "INPUT" || name == "SELECT" || name == "TEXTAREA":
		patchField(have, want)
	default:
		patchAttributes(have, want)
		patchChildren(have, want)
	}
}

func patchAttributes(have, want js.Value) {
	for _, name := range bridge.Items(want.Call("getAttributeNames")) {
		if value := want.Call("getAttribute", name); !value.Equal(have.Call("getAttribute", name)) {
			have.Call("setAttribute", name, value)
		}
	}
	for _, name := range bridge.Items(have.Call("getAttributeNames")) {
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
	switch kind := bridge.Text(have.Get("type")); {
	case kind == "checkbox":
		have.Set("checked", checked)
	case kind == "select-one" || kind != "file" && !inUse:
		have.Set("value", value)
	}
}
