//go:build js && wasm

package dom

import (
	"errors"
	"syscall/js"
	"time"

	"kernelscope/wasm/bridge"
)

// Exports takes things out of the page.
type Exports struct{}

// Copy implements app.Host. A plain-http page has no clipboard API, but can still copy a selection.
func (Exports) Copy(content string) error {
	if clipboard := bridge.Global.Get("navigator").Get("clipboard"); clipboard.Truthy() {
		if _, err := bridge.Await(clipboard.Call("writeText", content)); err == nil {
			return nil
		}
	}
	document.Call("getElementById", "share-text").Call("select")
	if !document.Call("execCommand", "copy").Bool() {
		return errors.New("the browser refused")
	}
	return nil
}

// Download saves a blob as a file.
func Download(name string, blob js.Value) {
	address, anchor := bridge.Global.Get("URL").Call("createObjectURL", blob), document.Call("createElement", "a")
	anchor.Set("href", address)
	anchor.Set("download", name)
	anchor.Call("click")
	time.AfterFunc(time.Minute, func() { bridge.Global.Get("URL").Call("revokeObjectURL", address) })
}

// Save implements app.Host.
func (Exports) Save(name, mediaType string, data []byte) {
	Download(name, bridge.NewBlob(bridge.ToBytes(data), mediaType))
}

// printScale turns the browser's 96 pixels an inch into 480.
const printScale = 5

// SavePNG implements app.Host.
func (Exports) SavePNG(name string, svg []byte) error {
	image := bridge.Global.Get("Image").New()
	image.Set("src", "data:image/svg+xml,"+bridge.Global.Call("encodeURIComponent", string(svg)).String())
	if _, err := bridge.Await(image.Call("decode")); err != nil {
		return err
	}
	width, height := printScale*image.Get("width").Int(), printScale*image.Get("height").Int()
	canvas := bridge.Global.Get("OffscreenCanvas").New(width, height)
	canvas.Call("getContext", "2d").Call("drawImage", image, 0, 0, width, height)
	blob, err := bridge.Await(canvas.Call("convertToBlob"))
	if err == nil {
		Download(name, blob)
	}
	return err
}
