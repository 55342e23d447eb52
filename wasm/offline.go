//go:build js && wasm

package main

import (
	"syscall/js"
	"time"

	"kernelscope/wasm/bridge"
)

const serviceWorker = "service-worker.js"

// goOffline has the service worker cache the site. It is called after the first figure, so as not to delay that.
func (b *browser) goOffline() {
	say := func(status string) { b.page.Post(func() { b.page.Offline = status }) }
	if b.start.Get("single").Bool() {
		say("Ready offline")
		return
	}
	var workers js.Value
	if bridge.Attempt(func() { workers = bridge.Global.Get("navigator").Get("serviceWorker") }) != nil || !workers.Truthy() {
		return // a plain-http server has none
	}
	controlled := workers.Get("controller").Truthy()
	bridge.Listen(workers, "controllerchange", func(js.Value) {
		if controlled { // another release has taken over, and this one's files are gone
			b.page.Post(b.followUpgrade)
		}
		controlled = true
	})
	registration, err := bridge.Await(workers.Call("register", serviceWorker))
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
			bridge.Listen(installing, "statechange", check)
		}
	}
	bridge.Listen(registration, "updatefound", watch)
	watch(js.Undefined())
	check(js.Undefined())
	bridge.Listen(workers, "message", func(event js.Value) {
		if event.Get("data").Truthy() {
			say("Ready offline")
		} else {
			say("Not ready offline")
		}
	})
	workers.Call("startMessages")
	if _, err := bridge.Await(workers.Get("ready")); err == nil {
		keepChecking(workers, func() { say("Not ready offline") })
	}
}

// keepChecking has the service worker say whether its cache is whole, and refill it. Another page of the same origin
// may empty that at any time, and clearing the site's data removes the worker too.
func keepChecking(workers js.Value, lost func()) {
	const interval = 5 * time.Second
	for isFirst := true; ; isFirst = false {
		if !isFirst {
			time.Sleep(interval)
		}
		registration, err := bridge.Await(workers.Call("getRegistration"))
		if err == nil && registration.Truthy() && registration.Get("active").Truthy() {
			if isFirst || !registration.Get("waiting").Truthy() { // a new release takes over only once the old worker is idle
				registration.Get("active").Call("postMessage", "check")
			}
			continue
		}
		lost()
		_, _ = bridge.Await(workers.Call("register", serviceWorker)) // the next round sees whether it worked
	}
}

// followUpgrade reloads, unless that would lose datasets and it was another tab that accepted the new release.
func (b *browser) followUpgrade() {
	b.waiting, b.page.Upgrade = js.Undefined(), true
	if b.upgrades || !b.page.HasUnkeptData() {
		bridge.Global.Get("location").Call("reload")
	}
}

// Upgrade implements app.Host.
func (b *browser) Upgrade() {
	b.upgrades = true
	if b.waiting.Truthy() {
		b.waiting.Call("postMessage", "take over")
	} else {
		b.page.Post(b.followUpgrade)
	}
}
