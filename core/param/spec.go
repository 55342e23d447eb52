// Package param declares a study's parameters once, for the form, the link, the command's flags and the reference.
// A study reads a parameter through its Handle, so a misspelt name does not compile.
package param

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"kernelscope/core/internal/list"
	"kernelscope/core/work"
)

// Kind is the type of a parameter's value.
type Kind int

// The kinds. Lists are comma-separated.
const (
	Number Kind = iota
	Integer
	Flag
	Choice
	Text // Choices are only suggestions
	Numbers
	Integers
	Names
	Data // one of Choices, or a user's dataset
)

// An Option is one value of a choice, and what the page calls it.
type Option struct{ Value, Label string }

// A Spec declares a parameter. One without a Label has no control in the page.
type Spec struct {
	Name, Label, Help, Group string
	Kind                     Kind
	Default                  string
	DefaultFor               func(Values) string // overrides Default where other parameters matter; a comparison shares it
	Auto                     string              // says how the study picks the value if there is no default
	Min, Max                 float64             // of each number
	Slider                   [2]float64          // the usual range; none if zero
	Log                      bool                // the slider is logarithmic
	Choices                  []Option
	Unlisted                 []Option // further values that have a title, but are not always at hand
	Invite                   string   // of a Data parameter: the words on its drop zone
	NamesColumns             bool     // of the data, which the page can then offer
	More                     bool     // folded away in the page

	Applies []Condition         // all must hold for it to have an effect
	Instead func(Values) string // if set, says what to use where it has none

	Needs  []string // when one of these changes, its value can no longer hold
	Steady bool     // a default that is on show stays when another control moves
	Role   string   // the Data parameter whose File this is a part of
}

// An Error is bad input, with the parameter at fault. Its message makes sense on its own, and may hold Marked names.
type Error struct {
	Param, Message string
	Fixes          []Fix
	Lines          []string // the first of the file that it is about
}

// A Fix is a value of a parameter that the page offers in one click. For a list of names it is one more.
type Fix struct{ Param, Value, Effect, Cause string }

func (e *Error) Error() string { return Unmarked(e.Message) }

func init() { work.Carry[*Error]() }

// Blame returns an Error about this parameter.
func (s Spec) Blame(format string, args ...any) error { return blame(s.Name, format, args...) }

func blame(param, format string, args ...any) error {
	return &Error{Param: param, Message: fmt.Sprintf(format, args...)}
}

// A range this wide is no limit worth stating.
const anyNumber = 1e300

// Range describes the allowed values, or is empty if any text is.
func (s Spec) Range() string {
	switch s.Kind {
	case Number, Integer, Numbers, Integers:
		if s.Min <= -anyNumber && s.Max >= anyNumber {
			return "a finite number"
		}
		return "from " + FormatNumber(s.Min) + " to " + FormatNumber(s.Max)
	case Choice:
		return "one of " + strings.Join(s.Values(), ", ")
	}
	return ""
}

// Values lists those of the choices.
func (s Spec) Values() []string { return list.Map(s.Choices, func(o Option) string { return o.Value }) }

// Title returns what the page calls a value, or the empty string if it has no name for it.
func (s Spec) Title(value string) string {
	for _, o := range slices.Concat(s.Choices, s.Unlisted) {
		if o.Value == value {
			return o.Label
		}
	}
	return ""
}

// FormatNumber writes the shortest text that reads back exactly.
func FormatNumber(value float64) string {
	if size := math.Abs(value); size == 0 || size >= 1e-4 && size < 1e12 {
		return strconv.FormatFloat(value+0, 'f', -1, 64)
	}
	return strings.Replace(strconv.FormatFloat(value, 'g', -1, 64), "e+", "e", 1)
}
