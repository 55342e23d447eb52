//go:build js && wasm

package main

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"syscall/js"
	"time"

	"kernelscope/core/study"
)

// A team is the coordinator and its shard workers. If one of them crashes, or does not stop when asked, all are
// replaced: what they hold can be computed again.
type team struct {
	workers  []js.Value
	link     *link
	onCrash  js.Func
	observer study.Observer
}

const (
	maxWorkers = 8
	stopWithin = 2 * time.Second
)

// setting reads a whole number from the address's query, as in index.html?workers=1, or returns 0.
func setting(name string) int {
	value, _ := strconv.Atoi(text(global.Get("URLSearchParams").New(global.Get("location").Get("search")).Call("get", name)))
	return max(value, 0)
}

// budget returns the bytes for kernel tiles: a sixth of the memory that the device reports.
func budget() int {
	megabytes := 512
	if reported := global.Get("navigator").Get("deviceMemory"); reported.Truthy() {
		megabytes = int(reported.Float() * 1024 / 6)
	} else if global.Call("matchMedia", "(pointer: coarse)").Get("matches").Bool() {
		megabytes = 128
	}
	return min(max(cmp.Or(setting("memory"), megabytes), 100), 1000) << 20
}

// spawn starts a worker from a blob, as only then does the page's content security policy govern it.
func (b *browser) spawn(start object, transfer list, onMessage js.Func) js.Value {
	worker := global.Get("Worker").New(b.start.Get("workerURL"))
	worker.Set("onmessage", onMessage)
	worker.Set("onerror", onMessage)
	worker.Call("postMessage", start, transfer)
	return worker
}

func (b *browser) hire() *team {
	if b.team != nil {
		return b.team
	}
	t := &team{}
	t.onCrash = callback(func(js.Value) { // a worker says nothing else outside its port
		if b.team == t {
			b.Release()
		}
	})
	cores := 2
	if reported := global.Get("navigator").Get("hardwareConcurrency"); reported.Truthy() {
		cores = reported.Int()
	}
	join := func(start object, transfer list) js.Value {
		channel := global.Get("MessageChannel").New()
		start["module"], start["port"] = b.start.Get("module"), channel.Get("port1")
		t.workers = append(t.workers, b.spawn(start, append(transfer, channel.Get("port1")), t.onCrash))
		return channel.Get("port2")
	}
	var shards list
	for range min(cmp.Or(setting("workers"), min(cores, maxWorkers)), 32) {
		shards = append(shards, join(object{"role": "shard"}, nil))
	}
	t.link = newLink(join(object{"role": "coordinator", "shards": shards, "budget": budget()}, shards), map[string]handler{
		"find": b.find, "files": b.files, "workbook": b.convertWorkbook,
		"progress": func(_ context.Context, body js.Value) (js.Value, error) {
			t.observer.Progress(body.Index(0).String(), body.Index(1).Float())
			return js.Undefined(), nil
		},
		"partial": func(_ context.Context, body js.Value) (js.Value, error) {
			partial, err := decode[*study.Result](body)
			if err == nil {
				t.observer.Partial(partial)
			}
			return js.Undefined(), err
		},
	})
	b.team = t
	return t
}

// Release implements app.Host.
func (b *browser) Release() {
	t := b.team
	if b.team = nil; t == nil {
		return
	}
	for _, worker := range t.workers {
		worker.Set("onmessage", nil)
		worker.Set("onerror", nil)
		worker.Call("terminate")
	}
	t.onCrash.Release()
	t.link.close()
}

// Run implements app.Host.
func (b *browser) Run(ctx context.Context, request study.Request, observer study.Observer) (*study.Result, error) {
	t, ended := b.hire(), false
	t.observer = observer
	defer func() { ended = true }()
	defer context.AfterFunc(ctx, func() {
		if time.Sleep(stopWithin); !ended && b.team == t {
			b.Release()
		}
	})()
	reply, err := t.link.call(ctx, "run", encode(runRequest{request, observer.Partial != nil, observer.Patience}))
	if err != nil {
		return nil, err
	}
	switch o, err := decode[outcome](reply); {
	case o.Param != nil:
		return nil, o.Param
	case o.Missing != nil:
		return nil, o.Missing
	case o.Long != nil:
		return nil, o.Long
	default:
		return o.Result, err
	}
}

// convertWorkbook runs the second module once.
func (b *browser) convertWorkbook(ctx context.Context, body js.Value) (js.Value, error) {
	module, err := await(b.start.Call("compile", "workbook"))
	if err != nil {
		return js.Undefined(), err
	}
	replies := make(chan js.Value, 4)
	onMessage := callback(func(event js.Value) { replies <- event.Get("data") })
	worker := b.spawn(object{"module": module, "data": body.Get("data"), "sheet": body.Get("sheet")}, list{body.Get("data").Get("buffer")}, onMessage)
	defer func() {
		worker.Set("onmessage", nil)
		worker.Set("onerror", nil)
		worker.Call("terminate")
		onMessage.Release()
	}()
	select {
	case <-ctx.Done():
		return js.Undefined(), context.Cause(ctx)
	case reply := <-replies:
		switch {
		case !reply.Truthy() || !reply.Get("text").Truthy():
			return js.Undefined(), errors.New("the workbook is too large or too damaged to open; save it as CSV")
		case reply.Get("failure").Truthy():
			return js.Undefined(), errors.New(reply.Get("failure").String())
		}
		return reply, nil
	}
}
