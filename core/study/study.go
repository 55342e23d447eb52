// Package study is all that a front end calls. A study is a function from flat parameters to a result; its
// parameters are declared once, and give the form, the link, the command's flags and the reference.
package study

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"

	"kernelscope/core/dataset"
	"kernelscope/core/solve"
	"kernelscope/core/table"
	"kernelscope/core/work"
)

// A Study answers one kind of question.
type Study struct {
	Name, Title, About string
	Params             []Param
	Presets            []Preset
	run                func(*run) error
}

// A Preset is a named starting point, as the query of a link.
type Preset struct{ Title, Query string }

// All lists the studies. The first is what a visitor sees.
var All []*Study

func init() {
	All = []*Study{
		learnability(), spectrumStudy(), boundStudy(), manifold(), parity(), copying(),
		teacherStudent(), learningCurve(), svmStudy(), fit(), playground(), inspect(),
	}
}

// Find returns a study by name.
func Find(name string) (*Study, error) {
	if at := slices.IndexFunc(All, func(s *Study) bool { return s.Name == name }); at >= 0 {
		return All[at], nil
	}
	return nil, blame("", "there is no study named %.40q; there are %s", name, strings.Join(mapOver(All, func(s *Study) string { return s.Name }), ", "))
}

// Param returns a parameter by name, or nil.
func (s *Study) Param(name string) *Param {
	for i := range s.Params {
		if s.Params[i].Name == name {
			return &s.Params[i]
		}
	}
	return nil
}

// A Session runs one study at a time on one host, and keeps what the next run is likely to need again.
type Session struct {
	Pool     work.Pool
	Library  Library
	Workbook table.WorkbookFunc
	Method   solve.Method // of learnability, to check one solver against the other

	tables    cache[loaded]
	prepared  cache[*preparedRows]
	spectra   cache[spectrumOrError]
	targets   cache[*target]
	empirical cache[[]float64]
}

// An Observer follows a run. Its fields may be left out.
type Observer struct {
	Partial  func(*Result)
	Progress func(stage string, fraction float64)
	// Patience is the seconds of work above which Run returns a LongRunError instead of starting. 0 is endless.
	Patience float64
}

// A LongRunError says that a request would take longer than the observer is willing to wait unasked.
type LongRunError struct{ Seconds float64 }

func (e *LongRunError) Error() string {
	return fmt.Sprintf("This asks for roughly %.0f minutes of computing.", max(1, e.Seconds/60))
}

// Run answers a request.
func (s *Session) Run(ctx context.Context, request Request, observer Observer) (*Result, error) {
	if len(request.Compare) > 0 {
		return s.compare(ctx, request, observer)
	}
	values, err := request.Values()
	if err != nil {
		return nil, err
	}
	r := &run{Session: s, Values: values, Result: &Result{}, ctx: ctx, observer: observer}
	err = values.study.run(r)
	var uncovered uncoveredError
	var choice *dataset.ChoiceError
	switch {
	case errors.As(err, &uncovered):
		r.Result = &Result{Answer: "The theory does not cover this combination, so there is no bound.", Detail: string(uncovered)}
		r.note(string(uncovered))
	case errors.As(err, &choice):
		return nil, &ParamError{choice.Field, choice.Message}
	case err != nil:
		return nil, err
	}
	return r.snapshot(), nil
}

// An uncoveredError explains why valid parameters have no answer. It becomes a result, not a failure.
type uncoveredError string

func (e uncoveredError) Error() string { return string(e) }

// A run is one study at work on one set of values.
type run struct {
	*Session
	Values
	*Result
	ctx      context.Context
	observer Observer
	caveats  []string // notes about the input, which outlast each redrawing of the result
	absent   string   // the dataset that another stands in for
	title    string   // of the data, for the figure
}

// redraw starts the result afresh, for a study that builds it again as its points come in.
func (r *run) redraw() { r.Result = &Result{} }

func (r *run) snapshot() *Result {
	result := *r.Result
	result.Study, result.Params, result.Notes = r.study.Name, r.spelledOut(), slices.Clone(r.Notes)
	result.note(r.caveats...)
	result.lacks = r.absent
	return &result
}

// publish shows the result so far.
func (r *run) publish() {
	if r.observer.Partial != nil {
		r.observer.Partial(r.snapshot())
	}
}

func (r *run) progress(stage string, fraction float64) {
	if r.observer.Progress != nil {
		r.observer.Progress(stage, fraction)
	}
}

// browserFlops is roughly what one worker does in a second.
const browserFlops = 1.5e10

// expect announces the work ahead, in floating-point operations.
func (r *run) expect(flops float64) error {
	if seconds := flops / browserFlops / float64(r.Pool.Workers()); r.observer.Patience > 0 && seconds > r.observer.Patience {
		return &LongRunError{seconds}
	}
	return nil
}

// stream returns the generator for one purpose and repeat, so that no draw depends on how many others were made.
func stream(seed int, purpose string, repeat int) *rand.Rand {
	name := fnv.New64a()
	name.Write([]byte(purpose))
	return rand.New(rand.NewPCG(uint64(seed), name.Sum64()+uint64(repeat)*0x9E3779B97F4A7C15))
}

func (r *run) stream(purpose string, repeat int) *rand.Rand {
	return stream(r.int("seed"), purpose, repeat)
}

// key identifies the values of some parameters.
func (r *run) key(params ...Param) string {
	return strings.Join(mapOver(params, func(p Param) string { return r.active(p.Name) }), "\x00")
}

// A cache keeps the values that were used last.
type cache[T any] struct {
	keys   []string
	values []T
}

func (c *cache[T]) get(key string, size int, compute func() (T, error)) (value T, err error) {
	if at := slices.Index(c.keys, key); at >= 0 {
		value = c.values[at]
		c.keys, c.values = slices.Delete(c.keys, at, at+1), slices.Delete(c.values, at, at+1)
	} else {
		if len(c.keys) >= size { // first, so that the old value's memory can serve the new one
			c.keys, c.values = slices.Delete(c.keys, 0, 1), slices.Delete(c.values, 0, 1)
		}
		if value, err = compute(); err != nil {
			return value, err
		}
	}
	c.keys, c.values = append(c.keys, key), append(c.values, value)
	return value, nil
}
