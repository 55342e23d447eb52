package study

import (
	"sync"
	"time"

	"kernelscope/core/report"
)

// Drawing takes a core from the workers, so a run that is soon over reports no progress, and a long one not too often.
const (
	quietAtFirst  = 600 * time.Millisecond
	progressEvery = 400 * time.Millisecond
	partialEvery  = 300 * time.Millisecond
	// A first result is often followed at once by a fuller one.
	firstPartialWaits = 30 * time.Millisecond
)

// Throttled returns an observer that passes on the latest result and progress of each interval, until stop is called.
func (o Observer) Throttled() (throttled Observer, stop func()) {
	partials, progress := &throttle{every: partialEvery}, &throttle{every: progressEvery}
	progress.hold(quietAtFirst)
	holdFirst := sync.OnceFunc(func() { partials.hold(firstPartialWaits) })
	throttled = o
	throttled.Partial = func(result *report.Result) {
		holdFirst()
		partials.pass(func() { o.Partial(result) })
	}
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

// hold begins a first interval.
func (t *throttle) hold(interval time.Duration) {
	t.lock.Lock()
	defer t.lock.Unlock()
	t.timer = time.AfterFunc(interval, t.flush)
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
