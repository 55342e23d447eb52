//go:build js && wasm

// Package bridge passes values, events and promises between JavaScript and Go.
package bridge

import (
	"errors"
	"fmt"
	"syscall/js"
)

// Global is the window, or a worker's own scope.
var Global = js.Global()

// Object and List are what js.ValueOf turns into JavaScript's own.
type (
	Object = map[string]any
	List   = []any
)

// Callback wraps a function that must not block, for JavaScript to call with one argument.
func Callback(handle func(js.Value)) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(append(args, js.Undefined())[0])
		return nil
	})
}

// Listen handles an event for as long as the page lives.
func Listen(target js.Value, event string, handle func(event js.Value)) {
	target.Call("addEventListener", event, Callback(handle), Object{"capture": true})
}

// Await blocks until a promise settles.
func Await(promise js.Value) (value js.Value, err error) {
	settled := make(chan struct{})
	fulfilled := Callback(func(v js.Value) { value = v; close(settled) })
	rejected := Callback(func(reason js.Value) { err = errors.New(describe(reason)); close(settled) })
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
	return Global.Call("String", reason).String()
}

// Attempt turns what JavaScript throws into an error.
func Attempt(do func()) (err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("%v", thrown)
		}
	}()
	do()
	return nil
}

// ToBytes copies data into a new Uint8Array.
func ToBytes(data []byte) js.Value {
	array := Global.Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

// FromBytes copies a Uint8Array.
func FromBytes(array js.Value) []byte {
	buffer := make([]byte, array.Length())
	js.CopyBytesToGo(buffer, array)
	return buffer
}

// FromBuffer copies an ArrayBuffer.
func FromBuffer(buffer js.Value) []byte { return FromBytes(Global.Get("Uint8Array").New(buffer)) }

// NewBlob wraps bytes, a text or a file.
func NewBlob(content js.Value, mediaType string) js.Value {
	return Global.Get("Blob").New(List{content}, Object{"type": mediaType})
}

// Items copies anything with a length and indices.
func Items(array js.Value) []js.Value {
	values := make([]js.Value, array.Length())
	for i := range values {
		values[i] = array.Index(i)
	}
	return values
}

// Text reads a string, and anything else as the empty one.
func Text(value js.Value) string {
	if value.Type() != js.TypeString {
		return ""
	}
	return value.String()
}

// Texts reads an array of strings, or null.
func Texts(array js.Value) (values []string) {
	for i := 0; array.Truthy() && i < array.Length(); i++ {
		values = append(values, array.Index(i).String())
	}
	return values
}

// ToTexts is the inverse of Texts.
func ToTexts(values []string) List {
	array := List{}
	for _, value := range values {
		array = append(array, value)
	}
	return array
}

// TextMap reads an object whose values are strings.
func TextMap(value js.Value) map[string]string {
	entries := map[string]string{}
	for _, key := range Texts(Global.Get("Object").Call("keys", value)) {
		entries[key] = value.Get(key).String()
	}
	return entries
}

// Free gives an ArrayBuffer's memory back at once where the browser can, not after Go's collector and then its own.
func Free(buffer js.Value) {
	if buffer.Get("transfer").Truthy() {
		buffer.Call("transfer", 0)
	}
}
