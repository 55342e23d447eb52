package param

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// NoTitle is the value of Title that leaves a figure without one.
const NoTitle = "none"

func newAxisEnd(name, label, help string) Handle[float64] {
	return NewNumber(Spec{Name: name, Label: label, Min: -anyNumber, Max: anyNumber, Auto: "what the data needs", Help: help})
}

// The parameters of a figure's look. Every study has them, and they change none of its numbers.
var (
	Hide = NewNames(Spec{Name: "hide", Help: "Entries of the legend to leave out, in lower case with hyphens, such as cubic,papers-bound."})
	Show = NewNames(Spec{Name: "show", Help: "Entries of the legend to draw that a comparison leaves out."})

	Title  = NewText(Spec{Name: "title", Label: "Title", Auto: "the figure’s own", Help: "The figure’s title, or " + NoTitle + "."})
	XMin   = newAxisEnd("x-min", "Left end", "Where the horizontal axis starts.")
	XMax   = newAxisEnd("x-max", "Right end", "Where the horizontal axis ends.")
	YMin   = newAxisEnd("y-min", "Lower end", "Where the vertical axis starts.")
	YMax   = newAxisEnd("y-max", "Upper end", "Where the vertical axis ends.")
	Width  = NewNumber(Spec{Name: "figure-width", Label: "Width, cm", Min: 6, Max: 60, Auto: "16", Help: "The width in print, in centimetres. The type is 8 points at any size."})
	Height = NewNumber(Spec{Name: "figure-height", Label: "Height, cm", Min: 4, Max: 60, Auto: "what suits the width", Help: "The height in print, in centimetres, with title and legend."})

	LookParams = Join(Hide, Show, Title, XMin, XMax, YMin, YMax, Width, Height)
)

// Shown returns the figure that an embed shows or the command writes: its name, or its number from 1.
func (r Request) Shown() string { return cmp.Or(r.Figure, "1") }

// Look returns what is given of one figure's look, as a request of its own.
func (r Request) Look(figure string) Request {
	return Request{Study: r.Study, Params: LookParams, Given: r.Looks[figure]}
}

// WithLook returns the request with one parameter of a figure's look changed, or reset by an empty value.
func (r Request) WithLook(figure, name, value string) Request {
	looks := map[string]map[string]string{}
	maps.Copy(looks, r.Looks)
	looks[figure] = r.Look(figure).Assigning(name, value).Given
	r.Looks = looks
	return r
}

// NamingFigures returns the request with the names of these figures in place of their numbers, so that each look
// stays with its figure when others come and go.
func (r Request) NamingFigures(names []string) Request {
	for i, name := range names {
		number := strconv.Itoa(i + 1)
		if r.Figure == number {
			r.Figure = name
		}
		for setting, value := range r.Looks[number] {
			r = r.WithLook(name, setting, value).WithLook(number, setting, "")
		}
	}
	return r
}

// Computation identifies all that the numbers depend on.
func (r Request) Computation() string {
	r.Looks, r.Figure = nil, ""
	return r.Link()
}

// lookPairs lists the looks for a link. Those of other figures than the shown one start with its name or number: 2.title.
func (r Request) lookPairs() (pairs []Setting) {
	if r.Figure != "" {
		pairs = append(pairs, Setting{Name: Figure, Value: r.Figure})
	}
	for _, figure := range slices.Sorted(maps.Keys(r.Looks)) {
		for _, s := range r.Look(figure).Settings() {
			if figure != r.Shown() {
				s.Name = figure + "." + s.Name
			}
			pairs = append(pairs, s)
		}
	}
	return pairs
}

// takeLooks is the inverse of lookPairs: it moves the looks out of what a link gave.
func (r Request) takeLooks() Request {
	for _, key := range slices.Sorted(maps.Keys(r.Given)) {
		figure, name := r.Shown(), key
		if prefix, rest, found := strings.Cut(key, "."); found {
			figure, name = prefix, rest
		}
		if LookParams.Find(name) != nil {
			r = r.WithLook(figure, name, r.Given[key])
			delete(r.Given, key)
		}
	}
	return r
}
