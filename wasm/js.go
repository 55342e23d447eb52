//go:build js && wasm

package main

import (
	"errors"
	"fmt"
	"syscall/js"
)

// object and list are what js.ValueOf turns into JavaScript's own.
type (
	object = map[string]any
	list   = []any
)

// callback wraps a function that must not block, for JavaScript to call with one argument.
func callback(handle func(js.Value)) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(append(args, js.Undefined())[0])
		return nil
	})
}

// listen handles an event for as long as the page lives.
func listen(target js.Value, event string, handle func(event js.Value)) {
	target.Call("addEventListener", event, callback(handle), object{"capture": true})
}

// await blocks until a promise settles.
func await(promise js.Value) (value js.Value, err error) {
	settled := make(chan struct{})
	fulfilled := callback(func(v js.Value) { value = v; close(settled) })
	rejected := callback(func(reason js.Value) { err = errors.New(describe(reason)); close(settled) })
	defer fulfilled.Release()
	defer rejected.Release()
	promise.Call("then", fulfilled, rejected)
	<-settled
	return value, err
}

func describe(reason js.Value) string {
	if reason.Type() == js.TypeObject && reason.Get("message").Truthy() {
		return reason.Get("message").String()
	}
	return global.Call("String", reason).String()
}

// attempt turns what JavaScript throws into an error.
func attempt(do func()) (err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("%v", thrown)
		}
	}()
	do()
	return nil
}

func toBytes(data []byte) js.Value {
	array := global.Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

// fromBytes copies a Uint8Array, into buffer if that is large enough.
func fromBytes(array js.Value, buffer []byte) []byte {
	if n := array.Length(); n <= cap(buffer) {
		buffer = buffer[:n]
	} else {
		buffer = make([]byte, n)
	}
	js.CopyBytesToGo(buffer, array)
	return buffer
}

func newBlob(content js.Value, mediaType string) js.Value {
	return global.Get("Blob").New(list{content}, object{"type": mediaType})
}

// items copies anything with a length and indices.
func items(array js.Value) []js.Value {
	values := make([]js.Value, array.Length())
	for i := range values {
		values[i] = array.Index(i)
	}
	return values
}

// text reads a string, and anything else as the empty one.
func text(value js.Value) string {
	if value.Type() != js.TypeString {
		return ""
	}
	return value.String()
}

// texts reads an array of strings, or null.
func texts(array js.Value) (values []string) {
	for i := 0; array.Truthy() && i < array.Length(); i++ {
		values = append(values, array.Index(i).String())
	}
	return values
}

func toTexts(values []string) list {
	array := list{}
	for _, value := range values {
		array = append(array, value)
	}
	return array
}

// textMap reads an object whose values are strings.
func textMap(value js.Value) map[string]string {
	entries := map[string]string{}
	for _, key := range texts(global.Get("Object").Call("keys", value)) {
		entries[key] = value.Get(key).String()
	}
	return entries
}
