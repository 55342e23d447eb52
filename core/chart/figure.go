// Package chart describes figures as plain data, and draws them as SVG for the page and the command alike.
package chart

import "kernelscope/core/linalg"

// A Figure is one pair of axes with what is drawn on it.
type Figure struct {
	Title   string
	X, Y    Axis
	Series  []Series
	Spans   []Span
	Rules   []Rule
	Inset   *Figure
	Scatter bool   // series are clouds, named in the legend; otherwise each is named at its end
	Square  bool   // both axes have the same length
	Edits   string // the parameter whose points the last series shows, if the reader may drag them
}

// An Axis covers its data, and at least Min to Max. With Clip it covers exactly that.
type Axis struct {
	Label     string
	Min, Max  float64
	Clip      bool
	Log       bool
	Exponents bool     // with Log, the values are already logarithms to base 10
	Whole     bool     // ticks only at whole numbers
	Names     []string // of the values 0, 1, ...
}

// A Mark is a way to draw a series. Measurements are points, proved bounds are solid or dashed lines, and
// predictions are dotted.
type Mark int

// The marks.
const (
	Dot Mark = iota
	Ring
	Star
	Solid
	Dashed
	Dotted
	Thin
	Area // between Low and Y
)

// Ink is the colour of what belongs to no group.
const Ink = -1

// A Series is a run of points. NaN leaves a gap.
type Series struct {
	Group     string // what it is about, such as "cubic"; groups differ in colour
	Kind      string // what it is, such as "measured"; kinds differ in mark
	Color     int
	Mark      Mark
	X, Y, Low linalg.Vector
}

// A Span shades a range of the horizontal axis.
type Span struct {
	Kind     string
	Color    int
	From, To float64
}

// A Rule is a line across the figure, at a value of the horizontal axis or, if Level is set, of the vertical one.
type Rule struct {
	Kind  string
	Color int
	At    float64
	Level bool
}

// Add appends a series.
func (f *Figure) Add(group, kind string, color int, mark Mark, x, y []float64) {
	f.Series = append(f.Series, Series{Group: group, Kind: kind, Color: color, Mark: mark, X: x, Y: y})
}
