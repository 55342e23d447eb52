package param

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kernelscope/core/internal/list"
)

// A Set is the parameters of a study, in the order of its form and its links.
type Set []Spec

// A Declaration is one parameter or several.
type Declaration interface{ Specs() []Spec }

// Specs implements Declaration.
func (s Spec) Specs() []Spec { return []Spec{s} }

// Specs implements Declaration.
func (s Set) Specs() []Spec { return s }

// Join lists the declarations in turn.
func Join(declarations ...Declaration) (s Set) {
	for _, d := range declarations {
		s = append(s, d.Specs()...)
	}
	return s
}

func (s Set) index(name string) int {
	for i := range s {
		if s[i].Name == name {
			return i
		}
	}
	return -1
}

// Find returns a parameter by name, or nil.
func (s Set) Find(name string) *Spec {
	if at := s.index(name); at >= 0 {
		return &s[at]
	}
	return nil
}

// Label returns that of a parameter, after the name of its group if another group has the same one.
func (s Set) Label(p *Spec) string {
	if slices.ContainsFunc(s, func(other Spec) bool { return other.Label == p.Label && other.Group != p.Group }) {
		return p.Group + " " + inSentence(p.Label)
	}
	return p.Label
}

// Noun returns the label for use in a sentence, without the symbol that may end it.
func (s Set) Noun(p *Spec) string {
	const longestSymbol = 2
	words := strings.Fields(inSentence(s.Label(p)))
	if len(words) > 1 && utf8.RuneCountInString(list.Last(words)) <= longestSymbol {
		words = words[:len(words)-1]
	}
	return strings.Join(words, " ")
}

// inSentence drops a capital, unless it starts an acronym.
func inSentence(label string) string {
	if len(label) < 2 || unicode.IsUpper(rune(label[1])) {
		return label
	}
	return strings.ToLower(label[:1]) + label[1:]
}

// Replace returns the set with some of its parameters declared otherwise.
func (s Set) Replace(with ...Declaration) Set {
	s = slices.Clone(s)
	for _, p := range Join(with...) {
		s[s.index(p.Name)] = p
	}
	return s
}

// When narrows the cases in which the parameters apply.
func (s Set) When(c Condition) Set {
	s = slices.Clone(s)
	for i := range s {
		s[i].Applies = slices.Concat([]Condition{c}, s[i].Applies)
	}
	return s
}

// A Condition is a property of the values.
type Condition struct {
	Test func(Values) bool
	Text string // completes "it applies only when ..."
}

// Holds reports whether the values meet the condition.
func (c Condition) Holds(r Reader) bool { return c.Test(r.Read()) }

// Not returns the opposite condition, which has a text of its own.
func (c Condition) Not(text string) Condition {
	return Condition{func(v Values) bool { return !c.Test(v) }, text}
}

// Or returns the condition that either holds.
func (c Condition) Or(other Condition) Condition {
	return Condition{func(v Values) bool { return c.Test(v) || other.Test(v) }, c.Text + " or " + other.Text}
}

// Listed writes words as "a, b or c", with the given last joint.
func Listed(words []string, joint string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " " + joint + " " + words[last]
	}
	return strings.Join(words, "")
}
