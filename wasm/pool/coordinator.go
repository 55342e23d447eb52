//go:build js && wasm

package pool

import (
	"context"
	"sync"
	"syscall/js"

	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/catalogue"
	"kernelscope/core/work"
	"kernelscope/wasm/bridge"
)

// A runRequest and an outcome are what the page and the coordinator say about one run.
type (
	runRequest struct {
		Link     string
		Watched  bool
		Patience float64
	}
	outcome struct {
		Result  *report.Result
		Failure *work.Failure
	}
)

// coordinator runs studies. It asks the page for files, since only the page knows where they are kept.
type coordinator struct {
	page    *link
	session study.Session

	running     sync.Mutex // a study, or reading ahead
	stopReading func()
}

// RunCoordinator runs the studies that the page asks for.
func RunCoordinator(start js.Value) {
	shards := newWorkerPool(bridge.Items(start.Get("shards")), start.Get("budget").Int())
	c := &coordinator{stopReading: func() {}}
	c.session = study.Session{Catalogue: catalogue.All, Pool: shards, Library: c, Workbook: c.workbook}
	c.page = newLink(start.Get("port"), map[string]handler{"run": c.run, "admit": c.admit, "is-model": isModel})
}

func (c *coordinator) run(ctx context.Context, body js.Value) (js.Value, error) {
	defer context.AfterFunc(ctx, c.stopReading)()
	c.running.Lock()
	defer c.running.Unlock()
	request, err := decode[runRequest](body)
	if err != nil {
		return js.Undefined(), err
	}
	observer := study.Observer{Patience: request.Patience}
	if request.Watched {
		observer.Partial = func(partial *report.Result) { c.page.notify("partial", encode(partial)) }
		observer.Progress = func(stage string, fraction float64) {
			c.page.notify("progress", js.ValueOf(bridge.List{stage, fraction}))
		}
		var stop func()
		observer, stop = observer.Throttled()
		defer stop()
	}
	parsed, err := catalogue.All.ParseLink(request.Link)
	if err != nil {
		return js.Undefined(), err
	}
	result, err := c.session.Run(ctx, parsed, observer)
	if ctx.Err() != nil {
		return js.Undefined(), ctx.Err()
	}
	return encode(outcome{result, work.Pack(err)}), nil
}
