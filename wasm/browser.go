//go:build js && wasm

package main

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"sync"
	"syscall/js"
	"time"

	"kernelscope/app"
	"kernelscope/core/chart"
	"kernelscope/core/study"
)

var document = global.Get("document")

// browser is the page's app.Host.
type browser struct {
	start     js.Value // what the loader hands over
	page      *app.Page
	team      *team
	store     func() store
	unkept    map[string]*unkept
	published map[string]js.Value
	tabs      js.Value // a channel to the other tabs
	screen    screen

	address     string // the fragment that the address bar is to show
	addressSent time.Time
	waiting     js.Value // a new release's service worker
}

func runPage(start js.Value) {
	b := &browser{start: start, store: sync.OnceValue(openStore), unkept: map[string]*unkept{}, published: map[string]js.Value{}}
	location := global.Get("location")
	b.hire() // first, so that the workers start while the page is drawn
	b.page = app.New(readSite(location), b)
	navigate := func(js.Value) {
		fragment := location.Get("hash").String()
		b.address = ""
		b.page.Post(func() { b.page.Navigate(fragment) })
	}
	navigate(js.Undefined())
	listen(global, "hashchange", navigate)
	b.listenToUser()
	if channel := global.Get("BroadcastChannel"); channel.Truthy() {
		b.tabs = channel.New(databaseName)
		listen(b.tabs, "message", func(js.Value) { go b.page.Refresh() })
	}
	start.Call("ready", js.FuncOf(func(_ js.Value, args []js.Value) any {
		b.runForScript(text(args[0]), args[1], args[2])
		return nil
	}))
	go b.page.Loop(context.Background(), b.draw)
	go b.page.Refresh()
}

// readSite reads the app.Site that the build has written into the document.
func readSite(location js.Value) app.Site {
	v := global.Get("JSON").Call("parse", document.Call("getElementById", "site").Get("textContent"))
	site := app.Site{Version: text(v.Get("Version")), Download: text(v.Get("Download")), Datasets: texts(v.Get("Datasets")), Prose: textMap(v.Get("Prose"))}
	for _, lesson := range items(v.Get("Lessons")) {
		site.Lessons = append(site.Lessons, study.Option{Value: text(lesson.Get("Value")), Label: text(lesson.Get("Label"))})
	}
	site.Address, _, _ = strings.Cut(location.Get("href").String(), "#")
	return site
}

func (b *browser) runForScript(link string, resolve, reject js.Value) {
	b.page.Post(func() {
		b.page.RunForScript(link, func(result *study.Result, err error) {
			if err != nil {
				reject.Invoke(global.Get("Error").New(err.Error()))
			} else {
				resolve.Invoke(global.Get("JSON").Call("parse", string(result.JSON())))
			}
		})
	})
}

// SetAddress implements app.Host. Replacements are spaced out, as browsers refuse too many of them.
func (b *browser) SetAddress(fragment string, push bool) {
	flush := func(method string) {
		if b.address != "" {
			_ = attempt(func() { global.Get("history").Call(method, nil, "", b.address) }) // a sandboxed frame may refuse
		}
		b.address, b.addressSent = "", time.Now()
	}
	pending := b.address != ""
	if push {
		flush("replaceState")
	}
	switch b.address = fragment; {
	case push:
		flush("pushState")
	case !pending:
		time.AfterFunc(time.Until(b.addressSent.Add(350*time.Millisecond)), func() { flush("replaceState") })
	}
}

// Copy implements app.Host. A plain-http page has no clipboard API, but can still copy a selection.
func (b *browser) Copy(content string) error {
	if clipboard := global.Get("navigator").Get("clipboard"); clipboard.Truthy() {
		if _, err := await(clipboard.Call("writeText", content)); err == nil {
			return nil
		}
	}
	document.Call("getElementById", "share-text").Call("select")
	if !document.Call("execCommand", "copy").Bool() {
		return errors.New("the browser refused")
	}
	return nil
}

func download(name string, blob js.Value) {
	address, anchor := global.Get("URL").Call("createObjectURL", blob), document.Call("createElement", "a")
	anchor.Set("href", address)
	anchor.Set("download", name)
	anchor.Call("click")
	time.AfterFunc(time.Minute, func() { global.Get("URL").Call("revokeObjectURL", address) })
}

// Save implements app.Host.
func (b *browser) Save(name, mediaType string, data []byte) {
	download(name, newBlob(toBytes(data), mediaType))
}

// printScale makes a figure of 16 cm come out at over 400 dots an inch.
const printScale = 4

// SavePNG implements app.Host.
func (b *browser) SavePNG(name string, figure *chart.Figure) error {
	var svg bytes.Buffer
	if err := chart.Write(&svg, figure); err != nil {
		return err
	}
	image := global.Get("Image").New()
	image.Set("src", "data:image/svg+xml,"+global.Call("encodeURIComponent", svg.String()).String())
	if _, err := await(image.Call("decode")); err != nil {
		return err
	}
	width, height := printScale*image.Get("width").Int(), printScale*image.Get("height").Int()
	canvas := global.Get("OffscreenCanvas").New(width, height)
	canvas.Call("getContext", "2d").Call("drawImage", image, 0, 0, width, height)
	blob, err := await(canvas.Call("convertToBlob"))
	if err == nil {
		download(name, blob)
	}
	return err
}
