package study

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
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

// A Param is declared once, and gives the form's control, the link's key, the command's flag and the reference.
type Param struct {
	Name, Label, Help, Group string
	Kind                     Kind
	Default                  string
	DefaultFor               func(Values) string // overrides Default where other parameters matter
	Auto                     string              // says how the study picks the value if there is no default
	Min, Max                 float64             // of each number
	Slider                   [2]float64          // the usual range; none if zero
	Log                      bool                // the slider is logarithmic
	Choices                  []Option
	Applies                  func(Values) bool // nil means always
	Follows                  []string          // the page resets this parameter when one of these changes
	More                     bool              // folded away in the page
}

// A ParamError is bad input, with the parameter at fault. Its message makes sense on its own.
type ParamError struct{ Param, Message string }

func (e *ParamError) Error() string { return e.Message }

func blame(param, format string, args ...any) error {
	return &ParamError{param, fmt.Sprintf(format, args...)}
}

const maxListLength = 200

// Check returns the canonical form of a value, or says what is wrong with it.
func (p *Param) Check(text string) (string, error) {
	text = strings.TrimSpace(text)
	switch p.Kind {
	case Number, Integer:
		return p.checkNumber(text)
	case Numbers, Integers:
		items := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
		if len(items) > maxListLength || len(items) == 0 {
			return "", blame(p.Name, "%s takes 1 to %d numbers, not %d", p.Name, maxListLength, len(items))
		}
		for i, item := range items {
			var err error
			if items[i], err = p.checkNumber(item); err != nil {
				return "", err
			}
		}
		return strings.Join(items, ","), nil
	case Flag:
		switch strings.ToLower(text) {
		case "", "true", "1", "yes", "on":
			return "true", nil
		case "false", "0", "no", "off":
			return "false", nil
		}
		return "", blame(p.Name, "%s must be true or false, not %.40q", p.Name, text)
	case Choice:
		if at := slices.IndexFunc(p.Choices, func(o Option) bool { return strings.EqualFold(o.Value, text) }); at >= 0 {
			return p.Choices[at].Value, nil
		}
		return "", blame(p.Name, "%s must be %s, not %.40q", p.Name, p.Range(), text)
	default:
		return text, nil
	}
}

func (p *Param) checkNumber(text string) (string, error) {
	value, err := strconv.ParseFloat(strings.Replace(text, "−", "-", 1), 64)
	switch whole := p.Kind == Integer || p.Kind == Integers; {
	case err != nil || math.IsNaN(value):
		return "", blame(p.Name, "%s must be a number such as %s, not %.40q", p.Name, formatNumber(min(max(2, p.Min), p.Max/2)), text)
	case whole && value != math.Floor(value):
		return "", blame(p.Name, "%s must be a whole number, not %s", p.Name, text)
	case value < p.Min || value > p.Max:
		return "", blame(p.Name, "%s must be %s, not %s", p.Name, p.Range(), text)
	}
	return formatNumber(value), nil
}

// Range describes the allowed values, or is empty if any text is.
func (p *Param) Range() string {
	switch p.Kind {
	case Number, Integer, Numbers, Integers:
		return "from " + formatNumber(p.Min) + " to " + formatNumber(p.Max)
	case Choice:
		var values []string
		for _, option := range p.Choices {
			values = append(values, option.Value)
		}
		return "one of " + strings.Join(values, ", ")
	default:
		return ""
	}
}

// formatNumber writes the shortest text that reads back exactly.
func formatNumber(value float64) string {
	if size := math.Abs(value); size == 0 || size >= 1e-4 && size < 1e12 {
		return strconv.FormatFloat(value+0, 'f', -1, 64)
	}
	return strings.Replace(strconv.FormatFloat(value, 'g', -1, 64), "e+", "e", 1)
}

// with returns a copy of a shared declaration that a study has adjusted.
func (p Param) with(change func(*Param)) Param {
	change(&p)
	return p
}

func (p Param) byDefault(value string) Param {
	p.Default, p.DefaultFor, p.Auto = value, nil, ""
	return p
}

func (p Param) auto(how string, follows ...string) Param {
	p.Default, p.DefaultFor, p.Auto, p.Follows = "", nil, how, append(slices.Clone(p.Follows), follows...)
	return p
}

// when narrows the cases in which the parameter applies.
func (p Param) when(condition func(Values) bool) Param {
	before := p.Applies
	p.Applies = func(v Values) bool { return condition(v) && (before == nil || before(v)) }
	return p
}

func (p Param) folded() Param {
	p.More = true
	return p
}

// only keeps some of the choices.
func (p Param) only(values ...string) Param {
	p.Choices = slices.DeleteFunc(slices.Clone(p.Choices), func(o Option) bool { return !slices.Contains(values, o.Value) })
	return p
}

func allWhen(condition func(Values) bool, params ...Param) []Param {
	params = slices.Clone(params)
	for i := range params {
		params[i] = params[i].when(condition)
	}
	return params
}

// is returns the condition that a parameter has one of the values.
func is(name string, values ...string) func(Values) bool {
	return func(v Values) bool { return slices.Contains(values, v.Text(name)) }
}

func not(condition func(Values) bool) func(Values) bool {
	return func(v Values) bool { return !condition(v) }
}
