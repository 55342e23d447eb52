//go:build js && wasm

package main

import (
	"context"
	"strings"
	"sync"
	"syscall/js"
	"time"

	"kernelscope/app"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/wasm/bridge"
	"kernelscope/wasm/dom"
	"kernelscope/wasm/pool"
	"kernelscope/wasm/store"
)

// browser is the page's app.Host.
type browser struct {
	*pool.Crew
	*store.Shelf
	dom.AddressBar
	dom.Exports

	start    js.Value // what the loader hands over
	page     *app.Page
	waiting  js.Value // a new release's service worker
	upgrades bool     // the user has accepted that in this tab
}

func runPage(start js.Value) {
	b := &browser{start: start, Shelf: store.NewShelf()}
	b.Crew = pool.NewCrew(start, store.NewLibrary(start, b.Shelf))
	b.page = app.New(readSite(), b)
	b.Shelf.Checksum, b.Shelf.IsModel = b.Crew.Checksum, b.Crew.IsModel
	b.Changed = b.page.Refresh
	b.Follow(func(fragment string) { b.page.Post(func() { b.page.Navigate(fragment) }) })
	screen := dom.Show(b.page, b.Add)
	start.Call("ready", js.FuncOf(func(_ js.Value, args []js.Value) any {
		b.runForScript(bridge.Text(args[0]), args[1], args[2])
		return nil
	}))
	goOffline := sync.OnceFunc(func() { go b.goOffline() })
	// Workers only begin to start once this thread is idle, and then do so while it draws.
	letWorkersStart := sync.OnceFunc(func() { time.Sleep(8 * time.Millisecond) })
	go b.page.Loop(context.Background(), func() {
		letWorkersStart()
		screen.Draw()
		if b.page.Settled() && !b.page.Embedded() {
			goOffline()
		}
	})
	go b.page.Refresh()
}

// readSite reads the app.Site that the build has written into the document.
func readSite() app.Site {
	written := bridge.Global.Get("document").Call("getElementById", "site").Get("textContent")
	v := bridge.Global.Get("JSON").Call("parse", written)
	site := app.Site{
		Version: bridge.Text(v.Get("Version")), Download: bridge.Text(v.Get("Download")),
		Datasets: bridge.Texts(v.Get("Datasets")), Prose: bridge.TextMap(v.Get("Prose")),
	}
	for _, lesson := range bridge.Items(v.Get("Lessons")) {
		site.Lessons = append(site.Lessons, param.Option{Value: bridge.Text(lesson.Get("Value")), Label: bridge.Text(lesson.Get("Label"))})
	}
	site.Address, _, _ = strings.Cut(bridge.Global.Get("location").Get("href").String(), "#")
	return site
}

func (b *browser) runForScript(link string, resolve, reject js.Value) {
	b.page.Post(func() {
		b.page.RunForScript(link, func(result *report.Result, err error) {
			if err != nil {
				reject.Invoke(bridge.Global.Get("Error").New(param.Unmarked(err.Error())))
			} else {
				resolve.Invoke(bridge.Global.Get("JSON").Call("parse", string(result.JSON())))
			}
		})
	})
}
