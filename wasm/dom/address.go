//go:build js && wasm

package dom

import (
	"syscall/js"
	"time"

	"kernelscope/wasm/bridge"
)

// An AddressBar keeps the page's link and its history.
type AddressBar struct {
	pending string // the fragment that it is to show
	sent    time.Time
}

// Follow calls navigate with the fragment now, and whenever the user changes it.
func (a *AddressBar) Follow(navigate func(fragment string)) {
	follow := func(js.Value) {
		a.pending = ""
		navigate(bridge.Global.Get("location").Get("hash").String())
	}
	follow(js.Undefined())
	bridge.Listen(bridge.Global, "hashchange", follow)
}

// SetAddress implements app.Host. Replacements are spaced out, as browsers refuse too many of them.
func (a *AddressBar) SetAddress(fragment string, push bool) {
	flush := func(method string) {
		if a.pending != "" {
			_ = bridge.Attempt(func() { bridge.Global.Get("history").Call(method, nil, "", a.pending) }) // a sandboxed frame may refuse
		}
		a.pending, a.sent = "", time.Now()
	}
	waiting := a.pending != ""
	if push {
		flush("replaceState")
	}
	a.pending = fragment
	switch {
	case push:
		flush("pushState")
	case !waiting:
		time.AfterFunc(time.Until(a.sent.Add(350*time.Millisecond)), func() { flush("replaceState") })
	}
}
