//go:build js && wasm

package pool

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"syscall/js"
	"time"

	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/wasm/bridge"
)

// A Library holds the datasets, which only the page can reach.
type Library interface {
	// Find fails with a sentence that asks for the dataset.
	Find(name, checksum string) (title, ownChecksum string, err error)
	// Files returns a list of {name, blob}.
	Files(name, checksum string) (js.Value, error)
}

// A Crew is the page's end of the workers. It hires them when they are needed.
type Crew struct {
	start   js.Value // what the loader hands over
	library Library
	team    *team
}

// NewCrew returns a crew with no workers yet.
func NewCrew(start js.Value, library Library) *Crew { return &Crew{start: start, library: library} }

// A team is the coordinator and its shard workers. If one of them crashes, or does not stop when asked, all are
// replaced: what they hold can be computed again.
type team struct {
	workers  []js.Value
	link     *link
	onCrash  js.Func
	crashed  bool
	observer study.Observer
}

const (
	maxWorkers = 8
	stopWithin = 2 * time.Second
)

// setting reads a whole number from the address's query, as in index.html?workers=1, or returns 0.
func setting(name string) int {
	value, _ := strconv.Atoi(bridge.Text(bridge.Global.Get("URLSearchParams").New(bridge.Global.Get("location").Get("search")).Call("get", name)))
	return max(value, 0)
}

// budget returns the bytes for kernel tiles: a sixth of the memory that the device reports.
func budget() int {
	megabytes := 512
	if reported := bridge.Global.Get("navigator").Get("deviceMemory"); reported.Truthy() {
		megabytes = int(reported.Float() * 1024 / 6)
	} else if bridge.Global.Call("matchMedia", "(pointer: coarse)").Get("matches").Bool() {
		megabytes = 128
	}
	return min(max(cmp.Or(setting("memory"), megabytes), 100), 1000) << 20
}

// spawn starts a worker from a blob, as only then does the page's content security policy govern it.
func (c *Crew) spawn(start bridge.Object, transfer bridge.List, onMessage js.Func) js.Value {
	worker := bridge.Global.Get("Worker").New(c.start.Get("workerURL"))
	worker.Set("onmessage", onMessage)
	worker.Set("onerror", onMessage)
	worker.Call("postMessage", start, transfer)
	return worker
}

func (c *Crew) hire() *team {
	if c.team != nil {
		return c.team
	}
	t := &team{}
	t.onCrash = bridge.Callback(func(js.Value) { // a worker says nothing else outside its port
		if c.team == t {
			t.crashed = true
			c.Release()
		}
	})
	cores := 2
	if reported := bridge.Global.Get("navigator").Get("hardwareConcurrency"); reported.Truthy() {
		cores = reported.Int()
	}
	join := func(start bridge.Object, transfer bridge.List) js.Value {
		channel := bridge.Global.Get("MessageChannel").New()
		start["module"], start["port"] = c.start.Get("module"), channel.Get("port1")
		t.workers = append(t.workers, c.spawn(start, append(transfer, channel.Get("port1")), t.onCrash))
		return channel.Get("port2")
	}
	var shards bridge.List
	for range min(cmp.Or(setting("workers"), min(cores, maxWorkers)), 32) {
		shards = append(shards, join(bridge.Object{"role": "shard"}, nil))
	}
	t.link = newLink(join(bridge.Object{"role": "coordinator", "shards": shards, "budget": budget()}, shards), map[string]handler{
		"find": c.find, "files": c.files, "workbook": c.convertWorkbook,
		"progress": func(_ context.Context, body js.Value) (js.Value, error) {
			t.observer.Progress(body.Index(0).String(), body.Index(1).Float())
			return js.Undefined(), nil
		},
		"partial": func(_ context.Context, body js.Value) (js.Value, error) {
			partial, err := decode[*report.Result](body)
			if err == nil {
				t.observer.Partial(partial)
			}
			return js.Undefined(), err
		},
	})
	c.team = t
	return t
}

// Release implements app.Host.
func (c *Crew) Release() {
	t := c.team
	if t == nil {
		return
	}
	c.team = nil
	for _, worker := range t.workers {
		worker.Set("onmessage", nil)
		worker.Set("onerror", nil)
		worker.Call("terminate")
	}
	t.onCrash.Release()
	t.link.close()
}

// Run implements app.Host.
func (c *Crew) Run(ctx context.Context, request param.Request, observer study.Observer) (*report.Result, error) {
	t, ended := c.hire(), false
	t.observer = observer
	defer func() { ended = true }()
	defer context.AfterFunc(ctx, func() {
		time.Sleep(stopWithin)
		if !ended && c.team == t {
			c.Release()
		}
	})()
	reply, err := t.link.call(ctx, "run", encode(runRequest{request.Link(), observer.Partial != nil, observer.Patience}))
	if err != nil {
		return nil, err
	}
	o, err := decode[outcome](reply)
	return o.Result, cmp.Or(err, o.Failure.Err())
}

// ask makes a call that belongs to no run. If the workers are replaced to stop a run, the next ones answer it.
func (c *Crew) ask(kind string, body js.Value) (js.Value, error) {
	for {
		t := c.hire()
		reply, err := t.link.call(context.Background(), kind, body)
		if !errors.Is(err, errBroken) || t.crashed {
			return reply, err
		}
	}
}

// Checksum has a worker read a list of {name, blob}, so that the page's thread never does. Links will call them by name.
func (c *Crew) Checksum(name, title string, files js.Value) (string, error) {
	checksum, err := c.ask("admit", js.ValueOf(bridge.Object{"name": name, "title": title, "files": files}))
	return bridge.Text(checksum), err
}

// IsModel has a worker tell whether such a list is a saved model.
func (c *Crew) IsModel(files js.Value) (bool, error) {
	reply, err := c.ask("is-model", files)
	return reply.Truthy(), err
}

func (c *Crew) find(_ context.Context, query js.Value) (js.Value, error) {
	title, checksum, err := c.library.Find(query.Get("name").String(), query.Get("checksum").String())
	if err != nil {
		return js.ValueOf(bridge.Object{"missing": err.Error()}), nil
	}
	return js.ValueOf(bridge.Object{"title": title, "checksum": checksum}), nil
}

func (c *Crew) files(_ context.Context, query js.Value) (js.Value, error) {
	return c.library.Files(query.Get("name").String(), query.Get("checksum").String())
}

// convertWorkbook runs the second module once.
func (c *Crew) convertWorkbook(ctx context.Context, body js.Value) (js.Value, error) {
	module, err := bridge.Await(c.start.Call("compile", "workbook"))
	if err != nil {
		return js.Undefined(), err
	}
	replies := make(chan js.Value, 4)
	onMessage := bridge.Callback(func(event js.Value) { replies <- event.Get("data") })
	worker := c.spawn(bridge.Object{"module": module, "data": body.Get("data"), "sheet": body.Get("sheet")}, bridge.List{body.Get("data").Get("buffer")}, onMessage)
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
		case !reply.Truthy() || !reply.Get("sheet").Truthy():
			return js.Undefined(), errors.New("the workbook is too large or too damaged to open; save it as CSV")
		case reply.Get("failure").Truthy():
			return js.Undefined(), errors.New(reply.Get("failure").String())
		}
		return reply.Get("sheet"), nil
	}
}
