package work

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"sync"
)

// A Task is a function that any worker can run. It must not change its input, which may be shared, and it polls
// ctx.Err between short steps: in a browser that is also when a request to stop can arrive.
type Task[In, Out any] struct {
	name string
	run  func(context.Context, *Memory, In) (Out, error)
}

// A reply is what comes back from a worker in another address space.
type reply[Out any] struct {
	Out     Out
	Failure *Failure
}

// Define registers a task. Call it to initialise a package-level variable.
func Define[In, Out any](name string, run func(context.Context, *Memory, In) (Out, error)) Task[In, Out] {
	if acceptors[name] != nil { // a worker would take one for the other
		panic("work: two tasks are named " + name)
	}
	acceptors[name] = func(request *gob.Decoder) (served, error) {
		var in In
		return func(ctx context.Context, memory *Memory, line *Line) (Message, error) {
			out, err := run(ctx, memory, in)
			if err != nil && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			return line.write(func(encoder *gob.Encoder) error { return encoder.Encode(&reply[Out]{out, Pack(err)}) })
		}, request.Decode(&in)
	}
	return Task[In, Out]{name, run}
}

type call[In, Out any] struct {
	task Task[In, Out]
	in   In
	out  Out
}

func (c *call[In, Out]) Execute(ctx context.Context, memory *Memory) (err error) {
	c.out, err = c.task.run(ctx, memory, c.in)
	return err
}

func (c *call[In, Out]) Send(line *Line) (Message, error) {
	return line.write(func(encoder *gob.Encoder) error {
		return errors.Join(encoder.Encode(c.task.name), encoder.Encode(&c.in))
	})
}

func (c *call[In, Out]) Receive(line *Line, message io.Reader) error {
	var received reply[Out]
	if err := line.read(message, func(decoder *gob.Decoder) error { return decoder.Decode(&received) }); err != nil {
		return err
	}
	c.out = received.Out
	return received.Failure.Err()
}

// On runs the task on one worker.
func (t Task[In, Out]) On(ctx context.Context, pool Pool, worker int, in In) (Out, error) {
	job := &call[In, Out]{task: t, in: in}
	err := pool.Run(ctx, worker, job)
	return job.out, err
}

// OnAll runs the task once on every worker, and returns the outputs in the workers' order.
func (t Task[In, Out]) OnAll(ctx context.Context, pool Pool, input func(worker int) In) ([]Out, error) {
	outs := make([]Out, pool.Workers())
	return outs, Together(ctx, len(outs), func(ctx context.Context, worker int) (err error) {
		outs[worker], err = t.On(ctx, pool, worker, input(worker))
		return err
	})
}

// Each runs the task on inputs 0 to n-1, on whichever worker is free. Calls of input and done never overlap.
func (t Task[In, Out]) Each(ctx context.Context, pool Pool, n int, input func(i int) In, done func(i int, out Out)) error {
	var lock sync.Mutex
	next := 0
	return Together(ctx, min(n, pool.Workers()), func(ctx context.Context, worker int) error {
		lock.Lock()
		defer lock.Unlock()
		for next < n {
			i, in := next, input(next)
			next++
			lock.Unlock()
			out, err := t.On(ctx, pool, worker, in)
			lock.Lock()
			if err != nil {
				return err
			}
			done(i, out)
		}
		return nil
	})
}
