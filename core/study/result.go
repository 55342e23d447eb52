package study

import (
	"fmt"
	"math"
	"slices"

	"kernelscope/core/chart"
	"kernelscope/core/linalg"
)

// A Result is plain data: all that the page shows and the command prints. NaN is a number that is not defined, or
// not measured yet.
type Result struct {
	Study          string
	Answer, Detail string // one sentence, and the conditions under which it holds
	Params         []Setting
	Compare        []string
	Values         []Value
	Tables         []Table
	Summary        Summary
	Steps          []Step
	Figures        []chart.Figure
	Pictures       []byte // a BMP strip of a dataset's first images
	Notes          []string

	trend         []metric
	claim, number string // the answer as a sentence with a %s, and what fills it; compare lists the numbers
	lacks         string // the title of a dataset that another stood in for
}

// A Value is one named number.
type Value struct {
	Name   string
	Number float64
}

// A Table is named columns of equal length.
type Table struct {
	Name    string
	Columns []Column
}

// A Column holds numbers or, if IsText is set, texts.
type Column struct {
	Name    string
	Numbers linalg.Vector
	Texts   []string
	IsText  bool
}

// A Summary is the few numbers that a reader wants, already written out.
type Summary struct {
	Head []Term
	Rows []SummaryRow
}

// A Term is a heading with its plain explanation.
type Term struct{ Label, Help string }

// A SummaryRow starts with the name of a figure's group, in its colour.
type SummaryRow struct {
	Color int
	Cells []string
}

// A Step is one step of a derivation, with the user's numbers in it.
type Step struct{ Title, Text, Formula string }

// A metric is a headline number, which compare plots against the parameter that its series differ in.
type metric struct {
	axis        chart.Axis
	group, kind string
	mark        chart.Mark
	value       float64
}

// Request returns the request that spells out every parameter, and so gives this result whatever the defaults become.
func (r *Result) Request() Request {
	request := Request{Study: r.Study, Given: map[string]string{}, Compare: r.Compare}
	for _, s := range r.Params {
		request.Given[s.Name] = s.Value
	}
	return request
}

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

// Column returns a column by name, or an empty one.
func (t Table) Column(name string) Column {
	if at := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name }); at >= 0 {
		return t.Columns[at]
	}
	return Column{}
}

// Rows returns the length of the columns.
func (t Table) Rows() int {
	if len(t.Columns) == 0 {
		return 0
	}
	return len(t.Columns[0].Numbers) + len(t.Columns[0].Texts)
}

func newTable(name string, columns ...string) Table {
	t := Table{Name: name}
	for _, column := range columns {
		t.Columns = append(t.Columns, Column{Name: column})
	}
	return t
}

// add appends a row to a table of numbers.
func (t *Table) add(row ...float64) {
	for j := range t.Columns {
		t.Columns[j].Numbers = append(t.Columns[j].Numbers, row[j])
	}
}

func numbers(name string, values []float64) Column { return Column{Name: name, Numbers: values} }

func texts(name string, values []string) Column {
	return Column{Name: name, Texts: values, IsText: true}
}

func (r *Result) set(name string, number float64) { r.Values = append(r.Values, Value{name, number}) }

func (r *Result) notef(format string, args ...any) { r.note(fmt.Sprintf(format, args...)) }

func (r *Result) note(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
}

func (s *Summary) add(color int, cells ...string) { s.Rows = append(s.Rows, SummaryRow{color, cells}) }

var nan = math.NaN()

func nans(n int) []float64 { return slices.Repeat([]float64{nan}, n) }

func toFloats(values []int) []float64 {
	return mapOver(values, func(v int) float64 { return float64(v) })
}

func mapOver[From, To any](values []From, f func(From) To) []To {
	mapped := make([]To, len(values))
	for i, value := range values {
		mapped[i] = f(value)
	}
	return mapped
}

func count(n int) string { return chart.Number(float64(n)) }

func about(value float64) string {
	if math.IsNaN(value) {
		return "–"
	}
	return "about " + chart.Number(max(1, math.Round(chart.Round(value, 2))))
}

// atLeast writes a lower bound on a number of samples from its natural logarithm.
func atLeast(log float64) string {
	if log < 13 {
		return chart.Number(max(1, math.Ceil(math.Exp(log)*(1-1e-12))))
	}
	return chart.Power(log / math.Ln10)
}

// share writes a level as the start of a sentence.
func share(level float64) string {
	if level == 0.5 {
		return "Half"
	}
	return chart.Number(100*level) + "%"
}
