//go:build js && wasm

package pool

import (
	"context"
	"errors"
	"path"
	"syscall/js"
	"time"

	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/catalogue"
	"kernelscope/core/table"
	"kernelscope/core/table/sheet"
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

// Drawing takes a core from the workers, so a run that is soon over reports no progress.
const (
	quietAtFirst = 200 * time.Millisecond
	updateEvery  = 120 * time.Millisecond
)

// coordinator runs studies. It asks the page for files, since only the page knows where they are kept.
type coordinator struct {
	page    *link
	session study.Session
}

// RunCoordinator runs the studies that the page asks for.
func RunCoordinator(start js.Value) {
	shards := &workerPool{budget: start.Get("budget").Int()}
	for _, port := range bridge.Items(start.Get("shards")) {
		shards.links = append(shards.links, newLink(port, nil))
	}
	c := &coordinator{}
	c.session = study.Session{Catalogue: catalogue.All, Pool: shards, Library: c, Workbook: c.workbook}
	c.page = newLink(start.Get("port"), map[string]handler{"run": c.run, "checksum": func(ctx context.Context, files js.Value) (js.Value, error) {
		read, err := readFiles(ctx, files)
		if err == nil {
			err = table.Check(ctx, read)
		}
		return js.ValueOf(table.Checksum(read)), err
	}})
}

func (c *coordinator) run(ctx context.Context, body js.Value) (js.Value, error) {
	request, err := decode[runRequest](body)
	if err != nil {
		return js.Undefined(), err
	}
	observer := study.Observer{Patience: request.Patience}
	if request.Watched {
		lastProgress := time.Now().Add(quietAtFirst)
		send, stop := spacedOut(func(partial *report.Result) { c.page.notify("partial", encode(partial)) })
		defer stop()
		observer.Partial = send
		observer.Progress = func(stage string, fraction float64) {
			if time.Since(lastProgress) > updateEvery {
				lastProgress = time.Now()
				c.page.notify("progress", js.ValueOf(bridge.List{stage, fraction}))
			}
		}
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

// spacedOut shows the first result at once, and then only the latest of each interval, until stopped.
func spacedOut(show func(*report.Result)) (send func(*report.Result), stop func()) {
	var latest *report.Result
	var timer *time.Timer
	var flush func()
	flush = func() {
		timer = nil
		if latest != nil {
			show(latest)
			latest, timer = nil, time.AfterFunc(quietAtFirst+updateEvery, flush)
		}
	}
	send = func(result *report.Result) {
		latest = result
		if timer == nil {
			flush()
		}
	}
	return send, func() { latest = nil }
}

// Find implements study.Library.
func (c *coordinator) Find(ctx context.Context, name, checksum string) (study.Source, error) {
	query := js.ValueOf(bridge.Object{"name": name, "checksum": checksum})
	found, err := c.page.call(ctx, "find", query)
	if err != nil {
		return study.Source{}, err
	}
	if reason := bridge.Text(found.Get("missing")); reason != "" {
		return study.Source{}, &study.MissingError{Reason: reason}
	}
	return study.Source{Title: path.Base(found.Get("title").String()), Checksum: bridge.Text(found.Get("checksum")), Files: func(ctx context.Context) ([]table.File, error) {
		files, err := c.page.call(ctx, "files", query)
		if err != nil {
			return nil, err
		}
		return readFiles(ctx, files)
	}}, nil
}

// readFiles copies a list of {name, blob} into memory.
func readFiles(ctx context.Context, files js.Value) (read []table.File, err error) {
	for _, file := range bridge.Items(files) {
		buffer, err := bridge.Await(file.Get("blob").Call("arrayBuffer"))
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		read = append(read, table.File{Name: file.Get("name").String(), Data: bridge.FromBytes(bridge.Global.Get("Uint8Array").New(buffer), nil)})
	}
	return read, nil
}

func (c *coordinator) workbook(ctx context.Context, data []byte, name string) (sheet.Sheet, error) {
	reply, err := c.page.call(ctx, "workbook", js.ValueOf(bridge.Object{"data": bridge.ToBytes(data), "sheet": name}))
	if err != nil {
		return sheet.Sheet{}, err
	}
	return decode[sheet.Sheet](reply)
}
