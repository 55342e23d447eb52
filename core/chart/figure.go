// Package chart describes figures as plain data, and draws them as SVG for the page and the command alike.
package chart

import (
	"slices"
)

// A Figure is one pair of axes with what is drawn on it. If its parts name panes, the axes are repeated for each.
type Figure struct {
	Name    string // tells it from the others of its study, in links and in the names of files
	Title   string
	Caption string // what a reader must know to read it rightly
	X, Y    Axis
	Series  []Series
	Spans   []Span
	Rules   []Rule
	Beside  *Figure // a lesser figure over the same horizontal axis
	Scatter bool    // series are clouds, named in the legend; otherwise each is named at its end
	Square  bool    // both axes have the same length
	Joint   bool    // its groups are read against each other, so a comparison must not part them
	Edits   string  // the parameter whose points the last series shows, if the reader may drag them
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
	Bar  // from Low to Y at each point
)

func (m Mark) isPoint() bool { return m <= Star }

// Ink is the colour of what belongs to no group.
const Ink = -1

// A Layer says what a part of a figure shows, and where.
type Layer struct {
	Group string // what it is about, such as "cubic"; groups differ in colour and shape
	Kind  string // what it is, such as "measured"; kinds differ in mark
	Color int
	Pane  string
	Minor bool // a comparison has no room for it
	Off   bool // it is hidden unless it is asked for
}

// A Series is a run of points. NaN leaves a gap.
type Series struct {
	Layer
	Mark      Mark
	X, Y, Low []float64
	Texts     []string // written in place of its points, if there are any
	Tag       string   // goes with its group's name, such as a slope
}

// A Span shades a range of the horizontal axis.
type Span struct {
	Layer
	From, To float64
}

// A Rule is a line across the figure, at a value of the horizontal axis or, if Level is set, of the vertical one.
type Rule struct {
	Layer
	At    float64
	Level bool
}

// Add appends a series, and returns it for further settings until the next one is added.
func (f *Figure) Add(group, kind string, color int, mark Mark, x, y []float64) *Series {
	f.Series = append(f.Series, Series{Layer: Layer{Group: group, Kind: kind, Color: color}, Mark: mark, X: x, Y: y})
	return &f.Series[len(f.Series)-1]
}

// Mark adds a rule at a value of the horizontal axis.
func (f *Figure) Mark(kind string, color int, at float64) {
	f.Rules = append(f.Rules, Rule{Layer: Layer{Kind: kind, Color: color}, At: at})
}

// Clone returns a copy whose layers can be changed. It shares the numbers.
func (f *Figure) Clone() *Figure {
	own := *f
	own.Series, own.Spans, own.Rules = slices.Clone(f.Series), slices.Clone(f.Spans), slices.Clone(f.Rules)
	if f.Beside != nil {
		own.Beside = f.Beside.Clone()
	}
	return &own
}

// Layers lists those of all parts, and of the figure beside it.
func (f *Figure) Layers() (layers []*Layer) {
	for i := range f.Series {
		layers = append(layers, &f.Series[i].Layer)
	}
	for i := range f.Spans {
		layers = append(layers, &f.Spans[i].Layer)
	}
	for i := range f.Rules {
		layers = append(layers, &f.Rules[i].Layer)
	}
	if f.Beside != nil {
		layers = append(layers, f.Beside.Layers()...)
	}
	return layers
}

// Keep drops the parts whose layer is not accepted.
func (f *Figure) Keep(accept func(Layer) bool) {
	f.Series = slices.DeleteFunc(f.Series, func(s Series) bool { return !accept(s.Layer) })
	f.Spans = slices.DeleteFunc(f.Spans, func(s Span) bool { return !accept(s.Layer) })
	f.Rules = slices.DeleteFunc(f.Rules, func(r Rule) bool { return !accept(r.Layer) })
	if f.Beside != nil {
		f.Beside.Keep(accept)
	}
}

// Append adds the parts of a figure with the same axes.
func (f *Figure) Append(other *Figure) {
	f.Series, f.Spans, f.Rules = append(f.Series, other.Series...), append(f.Spans, other.Spans...), append(f.Rules, other.Rules...)
	f.X.Min, f.X.Max = min(f.X.Min, other.X.Min), max(f.X.Max, other.X.Max)
	f.Y.Min, f.Y.Max = min(f.Y.Min, other.Y.Min), max(f.Y.Max, other.Y.Max)
	if f.Beside != nil && other.Beside != nil {
		f.Beside.Append(other.Beside)
	}
}

// Groups lists the names of its groups, in the order in which they come.
func (f *Figure) Groups() []string { return f.names(func(l *Layer) string { return l.Group }) }

func (f *Figure) names(of func(*Layer) string) (names []string) {
	for _, layer := range f.Layers() {
		if name := of(layer); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
