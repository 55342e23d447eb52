//go:build js && wasm

// The second wasm module: it converts one workbook to text in a worker, which is then thrown away.
package main

import (
	"context"
	"syscall/js"

	"kernelscope/core/table/workbook"
)

func main() {
	start := js.Global().Get("kernelscopeStart")
	data := make([]byte, start.Get("data").Length())
	js.CopyBytesToGo(data, start.Get("data"))
	text, sheets, err := workbook.ToText(context.Background(), data, start.Get("sheet").String())
	reply := js.Global().Get("Object").New()
	reply.Set("text", js.Global().Get("Uint8Array").New(len(text)))
	js.CopyBytesToJS(reply.Get("text"), text)
	reply.Set("sheets", js.Global().Get("Array").New())
	for _, sheet := range sheets {
		reply.Get("sheets").Call("push", sheet)
	}
	if err != nil {
		reply.Set("failure", err.Error())
	}
	js.Global().Call("postMessage", reply)
}
