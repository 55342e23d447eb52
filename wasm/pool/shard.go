//go:build js && wasm

package pool

import (
	"context"
	"io"
	"sync"
	"syscall/js"

	"kernelscope/core/work"
	"kernelscope/wasm/bridge"
)

// carriers holds the buffers that have brought messages. Fresh memory is slow to touch, so small ones carry the next.
type carriers struct{ spare []js.Value }

const keptBytes = 4 << 20

// unload calls read with a message, and then keeps its buffer.
func (c *carriers) unload(body js.Value, read func(io.Reader) error) error {
	length, buffer := body.Length(), body.Get("buffer")
	err := read(&arrayReader{array: body, length: length})
	if length <= keptBytes && len(c.spare) < 2*maxWorkers {
		c.spare = append(c.spare, buffer)
	} else {
		bridge.Free(buffer)
	}
	return err
}

func (c *carriers) load(message work.Message) js.Value {
	length := 0
	for _, part := range message {
		length += len(part)
	}
	body, at := c.take(length), 0
	for _, part := range message {
		at += js.CopyBytesToJS(body.Call("subarray", at), part)
	}
	return body
}

func (c *carriers) take(length int) js.Value {
	for len(c.spare) > 0 {
		carrier := c.spare[len(c.spare)-1]
		if c.spare = c.spare[:len(c.spare)-1]; carrier.Get("byteLength").Int() >= length {
			return bridge.Global.Get("Uint8Array").New(carrier, 0, length)
		}
	}
	return bridge.Global.Get("Uint8Array").New(length)
}

// An arrayReader reads a Uint8Array straight into the caller's memory.
type arrayReader struct {
	array      js.Value
	at, length int
}

func (r *arrayReader) Read(into []byte) (int, error) {
	if r.at == r.length {
		return 0, io.EOF
	}
	n := js.CopyBytesToGo(into, r.array.Call("subarray", r.at))
	r.at += n
	return n, nil
}

// RunShard serves the tasks that the coordinator sends.
func RunShard(start js.Value) {
	var line work.Line
	var memory work.Memory
	var buffers carriers
	newLink(start.Get("port"), map[string]handler{"job": func(ctx context.Context, body js.Value) (js.Value, error) {
		var reply work.Message
		err := buffers.unload(body, func(request io.Reader) (err error) {
			reply, err = line.Serve(ctx, &memory, request)
			return err
		})
		return buffers.load(reply), err
	}}).inTurn = new(sync.Mutex)
}

// workerPool is the coordinator's end of the shard workers.
type workerPool struct {
	links   []*link
	lines   []work.Line
	budget  int
	buffers carriers
	sending sync.Mutex // keeps a line's jobs in order. Replies are, since Go reads each before the next event comes.
}

func newWorkerPool(ports []js.Value, budget int) *workerPool {
	p := &workerPool{lines: make([]work.Line, len(ports)), budget: budget}
	for _, port := range ports {
		p.links = append(p.links, newLink(port, nil))
	}
	return p
}

func (p *workerPool) Workers() int { return len(p.links) }

func (p *workerPool) Budget() int { return p.budget }

func (p *workerPool) Run(ctx context.Context, worker int, job work.Job) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	default:
	}
	call, err := p.send(worker, job)
	if err != nil {
		return err
	}
	reply, err := p.links[worker].await(ctx, call)
	if err != nil {
		return err
	}
	return p.buffers.unload(reply, func(message io.Reader) error { return job.Receive(&p.lines[worker], message) })
}

func (p *workerPool) send(worker int, job work.Job) (call int, err error) {
	p.sending.Lock()
	defer p.sending.Unlock()
	request, err := job.Send(&p.lines[worker])
	if err != nil {
		return 0, err
	}
	return p.links[worker].begin("job", p.buffers.load(request)), nil
}
