//go:build js && wasm

// The second wasm module: it reads one sheet of a workbook in a worker, which is then thrown away.
package main

import (
	"bytes"
	"context"
	"encoding/gob"
	"syscall/js"

	"kernelscope/core/table/workbook"
)

func main() {
	start := js.Global().Get("kernelscopeStart")
	data := make([]byte, start.Get("data").Length())
	js.CopyBytesToGo(data, start.Get("data"))
	var encoded bytes.Buffer
	sheet, err := workbook.Read(context.Background(), data, start.Get("sheet").String())
	if err == nil {
		err = gob.NewEncoder(&encoded).Encode(sheet)
	}
	reply := js.Global().Get("Object").New()
	reply.Set("sheet", js.Global().Get("Uint8Array").New(encoded.Len()))
	js.CopyBytesToJS(reply.Get("sheet"), encoded.Bytes())
	if err != nil {
		reply.Set("failure", err.Error())
	}
	js.Global().Call("postMessage", reply)
}
