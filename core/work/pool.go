// Package work runs tasks on a pool of workers: goroutines natively, Web Workers in the page. A task is a named
// function, so a worker in another address space can find it; its input, output and errors cross as gob.
package work

import (
	"context"
	"io"
	"reflect"
	"sync"
)

// A Pool is a fixed set of workers, each with its own Memory. A worker runs one job at a time.
type Pool interface {
	Workers() int
	// Budget is the bytes that all workers together may spend on kernel matrices and their factors.
	Budget() int
	// Run returns when the worker has finished the job or given it up.
	Run(ctx context.Context, worker int, job Job) error
}

// A Job is one call of a task. A pool either executes it in place, or sends it away and receives the reply.
type Job interface {
	Execute(ctx context.Context, memory *Memory) error
	Send(line *Line) (Message, error)
	Receive(line *Line, reply io.Reader) error
}

// Sharing returns the first workers of a pool: as many as can each spend the given bytes within its budget, and at
// least one.
func Sharing(pool Pool, bytes int) Pool {
	affordable := pool.Budget() / max(bytes, 1)
	return firstWorkers{pool, max(1, min(affordable, pool.Workers()))}
}

type firstWorkers struct {
	Pool
	count int
}

func (p firstWorkers) Workers() int { return p.count }

// Share returns each worker's part of a pool's budget.
func Share(pool Pool) int { return pool.Budget() / pool.Workers() }

// Memory is what a worker keeps between jobs.
type Memory struct{ slots map[reflect.Type]any }

// Keep returns the worker's one value of type T, which starts as zero.
func Keep[T any](m *Memory) *T {
	if kept, found := m.slots[reflect.TypeFor[T]()].(*T); found {
		return kept
	}
	if m.slots == nil {
		m.slots = map[reflect.Type]any{}
	}
	kept := new(T)
	m.slots[reflect.TypeFor[T]()] = kept
	return kept
}

// Release forgets all that is kept. A job that needs the worker's share of the budget for itself calls it first.
func (m *Memory) Release() { m.slots = nil }

// Together runs n functions, stops the others when one fails, and returns the first failure once all have ended.
func Together(ctx context.Context, n int, run func(ctx context.Context, i int) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() {
			if err := run(ctx, i); err != nil {
				cancel(err)
			}
		})
	}
	group.Wait()
	return context.Cause(ctx)
}
