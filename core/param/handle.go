package param

import (
	"slices"
	"strconv"
	"strings"

	"kernelscope/core/internal/list"
)

// A Handle declares a parameter whose value has type T, and reads it. A study may adjust a shared declaration; the
// original handle then still reads it, with the study's default.
type Handle[T any] struct {
	Spec
	parse  func(string) T // of a checked text, or of the empty one
	format func(T) string
}

func newHandle[T any](kind Kind, spec Spec, parse func(string) T, format func(T) string) Handle[T] {
	spec.Kind = kind
	return Handle[T]{spec, parse, format}
}

// NewNumber declares a real number.
func NewNumber(spec Spec) Handle[float64] { return newHandle(Number, spec, parseNumber, FormatNumber) }

// NewInteger declares a whole number.
func NewInteger(spec Spec) Handle[int] { return newHandle(Integer, spec, parseInteger, strconv.Itoa) }

// NewFlag declares a switch, which is off by default.
func NewFlag(spec Spec) Handle[bool] {
	spec.Default = "false"
	return newHandle(Flag, spec, func(text string) bool { return text == "true" }, strconv.FormatBool)
}

// NewChoice declares one of the spec's choices.
func NewChoice(spec Spec) Handle[string] { return newHandle(Choice, spec, asIs, asIs) }

// NewText declares free text.
func NewText(spec Spec) Handle[string] { return newHandle(Text, spec, asIs, asIs) }

// NewData declares the name of a dataset.
func NewData(spec Spec) Handle[string] { return newHandle(Data, spec, asIs, asIs) }

// NewNames declares a list of names. A comma that is part of one is written with a backslash before it.
func NewNames(spec Spec) Handle[[]string] { return newHandle(Names, spec, SplitNames, JoinNames) }

// NewNumbers declares a list of real numbers.
func NewNumbers(spec Spec) Handle[[]float64] {
	format := func(values []float64) string { return JoinNames(list.Map(values, FormatNumber)) }
	return newHandle(Numbers, spec, ParseNumbers, format)
}

// NewIntegers declares a list of whole numbers, which is read in ascending order and without repeats.
func NewIntegers(spec Spec) Handle[[]int] {
	parse := func(text string) []int {
		return slices.Compact(slices.Sorted(slices.Values(list.Map(SplitNames(text), parseInteger))))
	}
	return newHandle(Integers, spec, parse, func(values []int) string { return JoinNames(list.Map(values, strconv.Itoa)) })
}

func asIs(text string) string { return text }

func parseNumber(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64) // checked, or empty
	return value
}

func parseInteger(text string) int { return int(parseNumber(text)) }

// ParseNumbers reads a checked list.
func ParseNumbers(text string) []float64 { return list.Map(SplitNames(text), parseNumber) }

// SplitNames reads a list of names.
func SplitNames(text string) (names []string) {
	for item := range strings.SplitSeq(strings.ReplaceAll(text, `\,`, "\x00"), ",") {
		if name := strings.TrimSpace(strings.ReplaceAll(item, "\x00", ",")); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// JoinNames is the inverse of SplitNames.
func JoinNames(names []string) string {
	return strings.Join(list.Map(names, func(name string) string { return strings.ReplaceAll(name, ",", `\,`) }), ",")
}

// Of returns the value in force. It is zero if there is none yet, or if the study lacks this parameter.
func (h Handle[T]) Of(r Reader) T { return h.parse(r.Read().Text(h.Name)) }

// HasValue reports whether a value is in force.
func (h Handle[T]) HasValue(r Reader) bool { return r.Read().Text(h.Name) != "" }

// Given reports whether the user set the parameter.
func (h Handle[T]) Given(r Reader) bool { return r.Read().given[h.Name] != "" }

// AsGiven returns what the user set, whether or not it applies, or zero. A condition that a default depends on uses
// it, since the value in force would in turn depend on that condition.
func (h Handle[T]) AsGiven(r Reader) T { return h.parse(r.Read().given[h.Name]) }

// Resolve records the value that the study uses.
func (h Handle[T]) Resolve(r Reader, value T) { r.Read().resolved[h.Name] = h.format(value) }

// OrElse resolves a parameter that has no value yet, and returns the one in force.
func (h Handle[T]) OrElse(r Reader, value T) T {
	if !h.HasValue(r) {
		h.Resolve(r, value)
	}
	return h.Of(r)
}

// Is returns the condition that the parameter has one of the values.
func (h Handle[T]) Is(values ...T) Condition {
	texts := list.Map(values, h.format)
	return Condition{func(v Values) bool { return slices.Contains(texts, v.Text(h.Name)) }, h.Marked() + " is " + Listed(texts, "or")}
}

// IsNot returns the condition that it has none of them.
func (h Handle[T]) IsNot(values ...T) Condition {
	return h.Is(values...).Not(h.Marked() + " is not " + Listed(list.Map(values, h.format), "or"))
}

// With returns a copy of the declaration that a study has adjusted.
func (h Handle[T]) With(change func(*Spec)) Handle[T] {
	change(&h.Spec)
	return h
}

// ByDefault sets the default.
func (h Handle[T]) ByDefault(value T) Handle[T] {
	h.Default, h.DefaultFor, h.Auto = h.format(value), nil, ""
	return h
}

// Automatic leaves the value to the study, which picks it as described.
func (h Handle[T]) Automatic(how string) Handle[T] {
	h.Default, h.DefaultFor, h.Auto = "", nil, how
	return h
}

// DefaultWhen sets the default for the requests that meet a condition.
func (h Handle[T]) DefaultWhen(c Condition, value T) Handle[T] {
	usual, text := h.Default, h.format(value)
	h.DefaultFor = func(v Values) string {
		if c.Test(v) {
			return text
		}
		return usual
	}
	return h
}

// Needing says that a value cannot outlast a change of these parameters.
func (h Handle[T]) Needing(others ...Declaration) Handle[T] {
	h.Needs = slices.Concat(h.Needs, NamesOf(others...))
	return h
}

// When narrows the cases in which the parameter applies.
func (h Handle[T]) When(c Condition) Handle[T] {
	h.Spec = Set{h.Spec}.When(c)[0]
	return h
}

// Folded hides the control under "More settings".
func (h Handle[T]) Folded() Handle[T] {
	h.More = true
	return h
}

// Sliding sets the slider's range.
func (h Handle[T]) Sliding(low, high float64) Handle[T] {
	h.Slider = [2]float64{low, high}
	return h
}

// Explained replaces the help.
func (h Handle[T]) Explained(help string) Handle[T] {
	h.Help = help
	return h
}

// NamesOf lists the names of some parameters.
func NamesOf(declarations ...Declaration) []string {
	return list.Map(Join(declarations...), func(s Spec) string { return s.Name })
}
