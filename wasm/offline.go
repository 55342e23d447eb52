//go:build js && wasm

package main

import "syscall/js"

// goOffline has the service worker cache the site. It is called after the first figure, so as not to delay that.
func (b *browser) goOffline() {
	say := func(status string) { b.page.Post(func() { b.page.Offline = status }) }
	if b.start.Get("single").Bool() {
		say("Ready offline")
		return
	}
	var workers js.Value
	if attempt(func() { workers = global.Get("navigator").Get("serviceWorker") }) != nil || !workers.Truthy() {
		return // a plain-http server has none
	}
	controlled := workers.Get("controller").Truthy()
	listen(workers, "controllerchange", func(js.Value) {
		if controlled { // another release has taken over, and this one's files are gone
			global.Get("location").Call("reload")
		}
		controlled = true
	})
	registration, err := await(workers.Call("register", "service-worker.js"))
	if err != nil {
		return
	}
	check := func(js.Value) {
		if b.waiting = registration.Get("waiting"); b.waiting.Truthy() && registration.Get("active").Truthy() {
			b.page.Post(func() { b.page.Upgrade = true })
		}
	}
	watch := func(js.Value) {
		if installing := registration.Get("installing"); installing.Truthy() {
			listen(installing, "statechange", check)
		}
	}
	listen(registration, "updatefound", watch)
	watch(js.Undefined())
	check(js.Undefined())
	if _, err := await(workers.Get("ready")); err == nil {
		say("Ready offline")
	}
}

// Upgrade implements app.Host.
func (b *browser) Upgrade() {
	if b.waiting.Truthy() {
		b.waiting.Call("postMessage", "take over")
	}
}
