package work

import (
	"context"
	"runtime"
	"sync"
)

// Local is a pool in this address space: each job runs on the goroutine that asks for it.
type Local struct {
	workers []localWorker
	budget  int
}

type localWorker struct {
	sync.Mutex
	memory Memory
}

// NewLocal returns a pool of the given size and budget in bytes.
func NewLocal(workers, budget int) *Local { return &Local{make([]localWorker, workers), budget} }

// Workers implements Pool.
func (p *Local) Workers() int { return len(p.workers) }

// Budget implements Pool.
func (p *Local) Budget() int { return p.budget }

// Run implements Pool.
func (p *Local) Run(ctx context.Context, worker int, job Job) error {
	w := &p.workers[worker]
	w.Lock()
	defer w.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	return job.Execute(ctx, &w.memory)
}

// Yield lets the goroutines that were just started hand their jobs to the workers. In wasm nothing pre-empts the
// caller, so the workers would otherwise idle until it next waits.
func Yield() {
	for range 4 {
		runtime.Gosched()
	}
}
