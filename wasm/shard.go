//go:build js && wasm

package main

import (
	"bytes"
	"context"
	"sync"
	"syscall/js"

	"kernelscope/core/work"
)

// scratch is the memory that a job passes through on its way in or out. It is kept while it is small.
type scratch struct{ in, out []byte }

func (s *scratch) trim() {
	if cap(s.in)+cap(s.out) > 16<<20 {
		*s = scratch{}
	}
}

func (s *scratch) read(body js.Value) *bytes.Reader {
	s.in = fromBytes(body, s.in)
	return bytes.NewReader(s.in)
}

func (s *scratch) write(fill func(*bytes.Buffer) error) (js.Value, error) {
	buffer := bytes.NewBuffer(s.out[:0])
	if err := fill(buffer); err != nil {
		return js.Undefined(), err
	}
	s.out = buffer.Bytes()
	return toBytes(s.out), nil
}

func runShard(start js.Value) {
	var memory work.Memory
	var buffers scratch
	newLink(start.Get("port"), map[string]handler{"job": func(ctx context.Context, body js.Value) (js.Value, error) {
		defer buffers.trim()
		return buffers.write(func(reply *bytes.Buffer) error { return work.Serve(ctx, &memory, buffers.read(body), reply) })
	}})
}

// workerPool is the coordinator's end of the shard workers.
type workerPool struct {
	links   []*link
	locks   []sync.Mutex
	budget  int
	buffers scratch // no goroutine waits while it holds them
}

func (p *workerPool) Workers() int { return len(p.links) }

func (p *workerPool) Budget() int { return p.budget }

func (p *workerPool) Run(ctx context.Context, worker int, job work.Job) error {
	p.locks[worker].Lock()
	defer p.locks[worker].Unlock()
	defer p.buffers.trim()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	default:
	}
	request, err := p.buffers.write(func(request *bytes.Buffer) error { return job.Send(request) })
	if err != nil {
		return err
	}
	reply, err := p.links[worker].call(ctx, "job", request)
	if err != nil {
		return err
	}
	return job.Receive(p.buffers.read(reply))
}
