//go:build js && wasm

// Package pool runs studies in Web Workers: a coordinator, the shard workers that it deals tasks to, and the page's end of both.
package pool

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"sync"
	"syscall/js"
	"time"

	"kernelscope/wasm/bridge"
)

// A link makes calls in both directions over a MessagePort. Each call has a number, by which it can be cancelled.
type link struct {
	port     js.Value
	listener js.Func
	handlers map[string]handler
	waiting  map[int]chan js.Value
	serving  map[int]func()
	calls    int
	broken   chan struct{}
	// If inTurn is set, calls are answered one after the other. The next waits here, not at a caller that may be computing.
	inTurn *sync.Mutex
}

// A handler answers one call, on a goroutine of its own.
type handler func(ctx context.Context, body js.Value) (js.Value, error)

var errBroken = errors.New("a worker crashed, most likely for lack of memory, and has been replaced; try again, or with fewer samples")

func newLink(port js.Value, handlers map[string]handler) *link {
	l := &link{port: port, handlers: handlers, waiting: map[int]chan js.Value{}, serving: map[int]func(){}, broken: make(chan struct{})}
	l.listener = bridge.Callback(func(event js.Value) { l.receive(event.Get("data")) })
	port.Set("onmessage", l.listener)
	return l
}

// close fails the calls that are waiting.
func (l *link) close() {
	l.port.Set("onmessage", nil)
	l.port.Call("close")
	l.listener.Release()
	close(l.broken)
}

// send hands over the memory of a body of bytes, instead of copying it.
func (l *link) send(kind string, id int, body js.Value, failure string) {
	var transfer bridge.List
	if body.InstanceOf(bridge.Global.Get("Uint8Array")) {
		transfer = bridge.List{body.Get("buffer")}
	}
	l.port.Call("postMessage", bridge.Object{"kind": kind, "id": id, "body": body, "failure": failure}, transfer)
}

// notify is a call that gets no reply. Notices are handled at once, and so in order.
func (l *link) notify(kind string, body js.Value) { l.send(kind, 0, body, "") }

func (l *link) receive(message js.Value) {
	switch kind, id := message.Get("kind").String(), message.Get("id").Int(); {
	case kind == "reply":
		l.waiting[id] <- message
	case kind == "cancel":
		if cancel := l.serving[id]; cancel != nil {
			cancel()
		}
	case id == 0:
		_, _ = l.handlers[kind](context.Background(), message.Get("body")) // nobody waits for the outcome
	default:
		ctx, cancel := context.WithCancel(context.Background())
		l.serving[id] = cancel
		go func() {
			defer cancel()
			if l.inTurn != nil {
				l.inTurn.Lock()
				defer l.inTurn.Unlock()
			}
			reply, err := l.handlers[kind](&pausing{ctx, time.Now()}, message.Get("body"))
			if delete(l.serving, id); err != nil {
				l.send("reply", id, js.Undefined(), err.Error())
			} else {
				l.send("reply", id, reply, "")
			}
		}()
	}
}

func (l *link) call(ctx context.Context, kind string, body js.Value) (js.Value, error) {
	return l.await(ctx, l.begin(kind, body))
}

// begin sends a call, and returns its number.
func (l *link) begin(kind string, body js.Value) int {
	l.calls++
	id := l.calls
	l.waiting[id] = make(chan js.Value, 1)
	l.send(kind, id, body, "")
	return id
}

// await waits for the reply even after cancelling, so that the far end is idle when it returns.
func (l *link) await(ctx context.Context, id int) (js.Value, error) {
	replies := l.waiting[id]
	defer delete(l.waiting, id)
	for cancelled := ctx.Done(); ; cancelled = nil {
		select {
		case <-l.broken:
			return js.Undefined(), errBroken
		case <-cancelled:
			l.send("cancel", id, js.Undefined(), "")
		case reply := <-replies:
			switch failure := reply.Get("failure").String(); {
			case failure == "":
				return reply.Get("body"), nil
			case cancelled == nil && ctx.Err() != nil:
				return js.Undefined(), ctx.Err()
			default:
				return js.Undefined(), errors.New(failure)
			}
		}
	}
}

// A pausing context returns to the event loop now and then when it is polled. Nothing pre-empts Go in a worker,
// so this is how a request to stop gets in.
type pausing struct {
	context.Context
	resumed time.Time
}

// ticker is a channel to ourselves: unlike a timer it is not slowed down, even in a background tab.
var ticker = sync.OnceValues(func() (js.Value, chan struct{}) {
	channel, ticks := bridge.Global.Get("MessageChannel").New(), make(chan struct{}, 64)
	channel.Get("port1").Set("onmessage", bridge.Callback(func(js.Value) { ticks <- struct{}{} }))
	return channel.Get("port2"), ticks
})

func (p *pausing) Err() error {
	if time.Since(p.resumed) > 25*time.Millisecond {
		port, ticks := ticker()
		port.Call("postMessage", nil)
		<-ticks
		p.resumed = time.Now()
	}
	return p.Context.Err()
}

func encode[T any](value T) js.Value {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(value); err != nil {
		panic(err) // the types are fixed, and a browser test sends each
	}
	return bridge.ToBytes(encoded.Bytes())
}

func decode[T any](body js.Value) (value T, err error) {
	err = gob.NewDecoder(bytes.NewReader(bridge.FromBytes(body))).Decode(&value)
	return value, err
}
