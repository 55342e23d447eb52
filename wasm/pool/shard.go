//go:build js && wasm

package pool

import (
	"bytes"
	"context"
	"sync"
	"syscall/js"

	"kernelscope/core/work"
	"kernelscope/wasm/bridge"
)

// scratch is the memory that jobs pass through on their way in and out. Fresh memory is slow to touch, so while it
// is small it is kept, and the buffer that brought one message carries the next.
type scratch struct {
	in, out []byte
	spare   []js.Value
}

const keptBytes = 4 << 20

func (s *scratch) read(body js.Value) *bytes.Reader {
	data := bridge.FromBytes(body, s.in)
	if len(data) <= keptBytes && len(s.spare) < 2*maxWorkers {
		s.in, s.spare = data, append(s.spare, body.Get("buffer"))
	}
	return bytes.NewReader(data)
}

func (s *scratch) write(fill func(*bytes.Buffer) error) (js.Value, error) {
	buffer := bytes.NewBuffer(s.out[:0])
	if err := fill(buffer); err != nil {
		return js.Undefined(), err
	}
	if buffer.Len() <= keptBytes {
		s.out = buffer.Bytes()
	}
	for len(s.spare) > 0 {
		carrier := s.spare[len(s.spare)-1]
		if s.spare = s.spare[:len(s.spare)-1]; carrier.Get("byteLength").Int() >= buffer.Len() {
			body := bridge.Global.Get("Uint8Array").New(carrier, 0, buffer.Len())
			js.CopyBytesToJS(body, buffer.Bytes())
			return body, nil
		}
	}
	return bridge.ToBytes(buffer.Bytes()), nil
}

// RunShard serves the tasks that the coordinator sends.
func RunShard(start js.Value) {
	var memory work.Memory
	var buffers scratch
	var busy sync.Mutex // the next job waits here, not in the coordinator, which may be computing when this one ends
	newLink(start.Get("port"), map[string]handler{"job": func(ctx context.Context, body js.Value) (js.Value, error) {
		busy.Lock()
		defer busy.Unlock()
		return buffers.write(func(reply *bytes.Buffer) error { return work.Serve(ctx, &memory, buffers.read(body), reply) })
	}})
}

// workerPool is the coordinator's end of the shard workers.
type workerPool struct {
	links   []*link
	budget  int
	buffers scratch // no goroutine waits while it holds them
}

func (p *workerPool) Workers() int { return len(p.links) }

func (p *workerPool) Budget() int { return p.budget }

func (p *workerPool) Run(ctx context.Context, worker int, job work.Job) error {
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
