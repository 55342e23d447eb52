package study

import (
	"sync"
	"time"

	"kernelscope/core/report"
)

// Drawing takes a core from the workers, so a run that is soon over reports no progress, and a long one not too often.
const (
	quietAtFirst  = 300 * time.Millisecond
	progressEvery = 200 * time.Millisecond
	partialEvery  = 320 * time.Millisecond
)

// Throttled returns an observer that passes on the first result at once, and after that the latest result and progress
// of each interval, until stop is called.
func (o Observer) Throttled() (throttled Observer, stop func()) {
	partials, progress := &throttle{every: partialEvery}, &throttle{every: progressEvery}
	progress.timer = time.AfterFunc(quietAtFirst, progress.flush)
	throttled = o
	throttled.Partial = func(result *report.Result) { partials.pass(func() { o.Partial(result) }) }
	throttled.Progress = func(stage string, fraction float64) { progress.pass(func() { o.Progress(stage, fraction) }) }
	return throttled, func() {
		partials.pass(nil)
		progress.pass(nil)
	}
}

// A throttle makes at most one call in an interval. The latest one that had to wait is made when that is over.
type throttle struct {
	every time.Duration

	lock    sync.Mutex
	waiting func()
	timer   *time.Timer // nil between intervals
}

func (t *throttle) pass(call func()) {
	t.lock.Lock()
	defer t.lock.Unlock()
	if t.waiting = call; t.timer == nil {
		t.call()
	}
}

func (t *throttle) flush() {
	t.lock.Lock()
	defer t.lock.Unlock()
	t.timer = nil
	t.call()
}

func (t *throttle) call() {
	if t.waiting != nil {
		t.waiting()
		t.waiting, t.timer = nil, time.AfterFunc(t.every, t.flush)
	}
}
