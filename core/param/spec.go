// Package param declares a study's parameters once, for the form, the link, the command's flags and the reference.
// A study reads a parameter through its Handle, so a misspelt name does not compile.
package param

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"kernelscope/core/internal/lazy"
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
	DefaultFor               func(Values) string // overrides Default where other parameters matter
	Auto                     string              // says how the study picks the value if there is no default
	Min, Max                 float64             // of each number
	Slider                   [2]float64          // the usual range; none if zero
	Log                      bool                // the slider is logarithmic
	Choices                  []Option
	Unlisted                 []Option // further values that have a title, but are not always at hand
	NamesColumns             bool     // of the data, which the page can then offer
	More                     bool     // folded away in the page

	Applies []Condition         // all must hold for it to have an effect
	Instead func(Values) string // if set, says what to use where it has none

	Needs      []string // when one of these changes, its value can no longer hold
	Follows    []string // when one of these changes, an automatic value or a default is picked again
	Identifies string   // the Data parameter whose checksum this is
}

// An Error is bad input, with the parameter at fault. Its message makes sense on its own.
type Error struct {
	Param, Message string
	Fixes          []Fix
	Lines          []string // the first of the file that it is about
}

// A Fix is a value of a parameter that the page offers in one click. For a list of names it is one more.
type Fix struct{ Param, Value, Effect, Cause string }

func (e *Error) Error() string { return e.Message }

func init() { work.Carry[*Error]() }

// Blame returns an Error about this parameter.
func (s Spec) Blame(format string, args ...any) error { return blame(s.Name, format, args...) }

func blame(param, format string, args ...any) error {
	return &Error{Param: param, Message: fmt.Sprintf(format, args...)}
}

const (
	maxListLength = 200
	anyNumber     = 1e300 // a range this wide is no limit worth stating
)

// Check returns the canonical form of a value, or says what is wrong with it.
func (s Spec) Check(text string) (string, error) {
	text = strings.TrimSpace(text)
	switch s.Kind {
	case Number, Integer:
		return s.checkNumber(withoutThousands(text))
	case Numbers, Integers:
		return s.checkList(text)
	case Flag:
		switch strings.ToLower(text) {
		case "", "true", "1", "yes", "on":
			return "true", nil
		case "false", "0", "no", "off":
			return "false", nil
		}
		return "", s.Blame("%s must be true or false, not %.40q", s.Name, text)
	case Choice:
		at := slices.IndexFunc(s.Choices, func(o Option) bool { return strings.EqualFold(o.Value, text) })
		if at < 0 {
			return "", s.Blame("%s must be %s, not %.40q", s.Name, s.Range(), text)
		}
		return s.Choices[at].Value, nil
	}
	return text, nil
}

var groupedDigits = lazy.Regexp(`^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)

// withoutThousands reads a number as the page writes it: 10,000.
func withoutThousands(text string) string {
	if strings.Contains(text, ",") && groupedDigits().MatchString(text) {
		return strings.ReplaceAll(text, ",", "")
	}
	return text
}

func (s Spec) checkList(text string) (_ string, err error) {
	items := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
	if len(items) > maxListLength || len(items) == 0 {
		return "", s.Blame("%s takes 1 to %d numbers, not %d", s.Name, maxListLength, len(items))
	}
	for i, item := range items {
		if items[i], err = s.checkNumber(item); err != nil {
			return "", err
		}
	}
	return strings.Join(items, ","), nil
}

func (s Spec) checkNumber(text string) (string, error) {
	value, err := strconv.ParseFloat(strings.Replace(text, "−", "-", 1), 64)
	whole := s.Kind == Integer || s.Kind == Integers
	switch {
	case err != nil || math.IsNaN(value):
		return "", s.Blame("%s must be a number such as %s, not %.40q", s.Name, FormatNumber(min(max(2, s.Min), s.Max/2)), text)
	case whole && value != math.Floor(value):
		return "", s.Blame("%s must be a whole number, not %s", s.Name, text)
	case value < s.Min || value > s.Max:
		return "", s.Blame("%s must be %s, not %s", s.Name, s.Range(), text)
	}
	return FormatNumber(value), nil
}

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
