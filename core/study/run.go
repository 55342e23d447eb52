package study

import (
	"fmt"
	"slices"
	"strings"

	"kernelscope/core/internal/list"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/table"
	"kernelscope/core/work"
)

// A Run is what a study is given: its values, the session's means, and a way to show how it is getting on.
type Run struct {
	param.Values
	Session *Session
	Pool    work.Pool // the session's, unless the run computes in place

	study     *Study
	observer  Observer
	caveats   []string
	captions  []string
	fixes     []param.Fix
	standsFor string
}

// ComputeInPlace keeps all further work in this address space.
func (r *Run) ComputeInPlace() { r.Pool = work.NewLocal(r.Pool.Workers(), r.Pool.Budget()) }

// Offer adds a setting that the page can make in one click.
func (r *Run) Offer(fix param.Fix) { r.fixes = append(r.fixes, fix) }

// Caveat adds a note about the input, which goes with every result of the run.
func (r *Run) Caveat(format string, args ...any) { r.Caveats(fmt.Sprintf(format, args...)) }

// Qualify adds a caveat that changes what the figures mean. It is their caption too, and so goes wherever they go.
func (r *Run) Qualify(format string, args ...any) {
	r.Caveat(format, args...)
	r.captions = append(r.captions, param.Unmarked(list.Last(r.caveats)))
}

// Caveats adds several, as they stand.
func (r *Run) Caveats(notes ...string) { r.caveats = append(r.caveats, notes...) }

// Doubt adds a caveat about a file, with the settings that would settle it.
func (r *Run) Doubt(file string, d *table.Doubt) {
	r.Caveat("In %s, %s.", file, d)
	r.fixes = append(r.fixes, Fixes(d.Fixes)...)
}

// StandIn records the title of a dataset that is not at hand, and that another stands in for.
func (r *Run) StandIn(title string) { r.standsFor = title }

// complete returns a copy of a study's result with what the run knows.
func (r *Run) complete(result *report.Result) *report.Result {
	whole := *result
	whole.Study, whole.Params, whole.StandsFor = r.study.Name, r.SpelledOut(), r.standsFor
	whole.Notes, whole.Fixes = slices.Clone(whole.Notes), slices.Concat(whole.Fixes, r.fixes)
	whole.Note(r.caveats...)
	whole.Figures = slices.Clone(whole.Figures)
	for i := range whole.Figures {
		whole.Figures[i].Caption = strings.TrimSpace(whole.Figures[i].Caption + " " + strings.Join(r.captions, " "))
	}
	return &whole
}

// Publish shows the result so far, which is built only if someone is watching. The study must not change it afterwards.
func (r *Run) Publish(build func() *report.Result) {
	if r.observer.Partial != nil {
		r.observer.Partial(r.complete(build()))
	}
}

// Stage announces a stage of the work, and returns the function that reports the fraction of it that is done.
func (r *Run) Stage(name string) func(fraction float64) {
	progress := r.Later(name)
	progress(0)
	return progress
}

// Later is Stage for one that has not begun.
func (r *Run) Later(name string) func(fraction float64) {
	return func(fraction float64) {
		if r.observer.Progress != nil {
			r.observer.Progress(name, fraction)
		}
	}
}

// browserFlops is roughly what one worker does in a second.
const browserFlops = 1.5e10

// Expect announces the work ahead, in floating-point operations. It fails if that is more than the observer will wait for.
func (r *Run) Expect(flops float64) error {
	seconds := flops / browserFlops / float64(r.Pool.Workers())
	if r.observer.Patience > 0 && seconds > r.observer.Patience {
		return &LongRunError{seconds}
	}
	return nil
}
