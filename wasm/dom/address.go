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

	// A step of the history that the user left before its last change was written: what it shows, and what it should.
	shown, halfWritten, whole string
}

// Follow calls navigate with the fragment now, and whenever the user changes it.
func (a *AddressBar) Follow(navigate func(fragment string)) {
	follow := func(js.Value) {
		if a.pending != "" {
			a.halfWritten, a.whole, a.pending = a.shown, a.pending, ""
		}
		if a.whole != "" && currentFragment() == a.halfWritten {
			a.pending, a.whole = a.whole, ""
			a.flush("replaceState")
		}
		a.shown = currentFragment()
		navigate(a.shown)
	}
	follow(js.Undefined())
	bridge.Listen(bridge.Global, "hashchange", follow)
}

// SetAddress implements app.Host. Replacements are spaced out, as browsers refuse too many of them.
func (a *AddressBar) SetAddress(fragment string, push bool) {
	waiting := a.pending != ""
	if push {
		a.flush("replaceState")
	}
	a.pending = fragment
	switch {
	case push:
		a.whole = "" // the steps ahead are gone
		a.flush("pushState")
	case !waiting:
		time.AfterFunc(time.Until(a.sent.Add(350*time.Millisecond)), func() { a.flush("replaceState") })
	}
}

func (a *AddressBar) flush(method string) {
	if a.pending != "" {
		_ = bridge.Attempt(func() { bridge.Global.Get("history").Call(method, nil, "", a.pending) }) // a sandboxed frame may refuse
		a.shown = currentFragment()
	}
	a.pending, a.sent = "", time.Now()
}

func currentFragment() string { return bridge.Global.Get("location").Get("hash").String() }
