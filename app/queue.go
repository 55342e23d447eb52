package app

import (
	"context"
	"slices"
	"time"

	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/catalogue"
)

const (
	patience = 60 // seconds of work that a link may start unasked
	// A stale run is left this long to show its bounds, so that the figure follows a slider that never rests.
	grace     = 120 * time.Millisecond
	idleAfter = 4 * time.Second // then an embedded figure gives its workers back
)

// A queue runs one request at a time, and of each panel only the latest.
type queue struct {
	active  *job
	scripts []*job
	runs    int
}

type job struct {
	panel    *panel // nil for a script's
	request  param.Request
	cancel   func()
	mayYield bool
	done     func(*report.Result, error)
}

// RunForScript computes a result without showing it.
func (p *Page) RunForScript(link string, done func(*report.Result, error)) {
	request, err := catalogue.All.ParseLink(link)
	if err != nil {
		done(nil, err)
		return
	}
	p.queue.scripts = append(p.queue.scripts, &job{request: request, done: done})
}

func (p *Page) nextPanel() *panel {
	if at := slices.IndexFunc(p.panels, func(panel *panel) bool { return panel.wanted && panel.visible }); at >= 0 {
		return p.panels[at]
	}
	return nil
}

// current reports whether a job's outcome is still what its panel asks for.
func (p *Page) current(j *job) bool {
	return j.panel == nil || slices.Contains(p.panels, j.panel) && !j.panel.wanted && !j.panel.stopped && j.panel.err == nil
}

func (p *Page) schedule(ctx context.Context) {
	q := &p.queue
	switch panel := p.nextPanel(); {
	case q.active != nil:
		if j := q.active; !p.current(j) && (j.mayYield || !j.panel.wanted) {
			j.cancel()
		}
	case panel != nil:
		panel.wanted, panel.running, panel.stage, panel.fraction = false, true, "Starting", 0
		p.start(ctx, &job{panel: panel, request: panel.request})
	case len(q.scripts) > 0:
		p.start(ctx, q.scripts[0])
		q.scripts = q.scripts[1:]
	}
}

func (p *Page) start(ctx context.Context, j *job) {
	p.queue.active = j
	p.queue.runs++
	ctx, j.cancel = context.WithCancel(ctx)
	var observer study.Observer
	if panel := j.panel; panel != nil {
		time.AfterFunc(grace, func() { p.Post(func() { j.mayYield = true }) })
		observer.Partial = func(partial *report.Result) { p.Post(func() { p.show(j, partial) }) }
		observer.Progress = func(stage string, fraction float64) { p.Post(func() { panel.stage, panel.fraction = stage, fraction }) }
		if !panel.asked {
			observer.Patience = patience
		}
	}
	go func() {
		result, err := p.host.Run(ctx, j.request, observer)
		p.Post(func() { p.finish(j, result, err) })
	}()
}

func (p *Page) show(j *job, result *report.Result) {
	if j.mayYield = true; j.panel.err == nil {
		j.panel.result, j.panel.whole = result, false
		j.panel.fresh = !j.panel.wanted && j.request.Computation() == j.panel.request.Computation()
	}
}

func (p *Page) finish(j *job, result *report.Result, err error) {
	j.cancel()
	p.queue.active = nil
	switch {
	case j.panel == nil:
		j.done(result, err)
	case err == nil:
		p.show(j, result)
		j.panel.whole = j.panel.err == nil
		j.panel.nameFigures()
		p.saveChoices(j.panel)
	case p.current(j):
		j.panel.err = err
	}
	if j.panel != nil {
		j.panel.running = false
		if p.current(j) || j.panel.err != nil {
			p.listColumns(j.panel)
		}
	}
	if runs := p.queue.runs; p.view == embedView {
		time.AfterFunc(idleAfter, func() {
			p.Post(func() {
				if p.queue.runs == runs {
					p.host.Release()
				}
			})
		})
	}
}
