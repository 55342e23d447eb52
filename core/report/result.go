// Package report holds what a study gives back, as plain data: how its claims are worded, how it is exported, and how
// the results of a comparison become one.
package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"kernelscope/core/chart"
	"kernelscope/core/param"
)

// A Result is all that the page shows and the command prints. NaN is a number that is not defined, or not measured yet.
type Result struct {
	Study   string
	Answer  string   // one sentence
	Details []string // sentences that give the conditions under which it holds
	Params  []param.Setting
	Series  []param.Series // of a comparison, each with the parameters in which it differs

	Values   []Value
	Tables   []Table
	Summary  Summary
	Steps    []Step
	Figures  []chart.Figure
	Pictures []byte // a BMP strip of a dataset's first images
	Model    []byte // the file of a fit, if that was asked for
	Notes    []string
	Asides   []string    // those of the notes that do not change what the answer means
	Fixes    []param.Fix // for what the notes doubt
	Source   Source

	// For a comparison:
	Headlines []Headline // the first answers it, and the others are its details
	Trend     Trend
	StandsFor string // the title of a dataset that was not at hand, so that another stood in
}

// A Source is how a file starts, for a reader who checks how it was read.
type Source struct {
	Lines                 []string
	HeaderLine, FirstLine int // counted from 1; 0 if there is none
	Sheets                []string
}

// A Value is one named number.
type Value struct {
	Name   string
	Number float64
}

// A Step is one step of a derivation, with the user's numbers in it.
type Step struct{ Title, Text, Formula string }

// A Headline is a claim with what it is about, such as "Samples for half of the cubic feature".
type Headline struct {
	Topic string
	Claim Claim
}

// A Trend holds the numbers that a comparison plots against the parameter that its series differ in.
type Trend struct {
	Axis   chart.Axis
	Points []TrendPoint
}

// A TrendPoint is one number of a Trend, with the look of its series.
type TrendPoint struct {
	Group, Kind string
	Mark        chart.Mark
	Value       float64
}

// Add appends a point.
func (t *Trend) Add(group, kind string, mark chart.Mark, value float64) {
	t.Points = append(t.Points, TrendPoint{group, kind, mark, value})
}

// Say sets the answer, and drops the details of any earlier one.
func (r *Result) Say(format string, args ...any) {
	r.Answer, r.Details = fmt.Sprintf(format, args...), nil
}

// Add appends a sentence to the details.
func (r *Result) Add(format string, args ...any) {
	r.Details = append(r.Details, fmt.Sprintf(format, args...))
}

// Detail returns the details as one text.
func (r *Result) Detail() string { return strings.Join(r.Details, " ") }

// Note adds the notes that are new.
func (r *Result) Note(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
}

// Notef adds a note unless it is there.
func (r *Result) Notef(format string, args ...any) { r.Note(fmt.Sprintf(format, args...)) }

// Aside adds a note that a lesson or an embed can do without, such as why a value in the JSON is null.
func (r *Result) Aside(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	r.Note(note)
	r.Asides = append(slices.Clip(r.Asides), note)
}

// Set adds a value.
func (r *Result) Set(name string, number float64) { r.Values = append(r.Values, Value{name, number}) }

// Value returns a value by name, or NaN.
func (r *Result) Value(name string) float64 {
	if at := slices.IndexFunc(r.Values, func(v Value) bool { return v.Name == name }); at >= 0 {
		return r.Values[at].Number
	}
	return math.NaN()
}

// Table returns a table by name, or an empty one.
func (r *Result) Table(name string) Table {
	if at := slices.IndexFunc(r.Tables, func(t Table) bool { return t.Name == name }); at >= 0 {
		return r.Tables[at]
	}
	return Table{}
}

// Param returns the value that a parameter had, or the empty string.
func (r *Result) Param(name string) string {
	if at := slices.IndexFunc(r.Params, func(s param.Setting) bool { return s.Name == name }); at >= 0 {
		return r.Params[at].Value
	}
	return ""
}

// Request returns the request that spells out every parameter, and so gives this result whatever the defaults become.
func (r *Result) Request(params param.Set) param.Request {
	return param.SpelledOut(r.Study, params, r.Params, r.Series)
}
