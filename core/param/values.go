package param

import (
	"fmt"
	"slices"
	"strings"
)

// Values are a request's checked parameters, with the defaults and what the study has resolved.
type Values struct {
	params          Set
	given, resolved map[string]string
	automatic       []string // of the given values
}

// A Reader holds values.
type Reader interface{ Read() Values }

// Read implements Reader.
func (v Values) Read() Values { return v }

// Values checks the request. The values are usable even with an error: what is at fault keeps its default.
func (r Request) Values() (v Values, err error) {
	v = Values{r.Params, map[string]string{}, map[string]string{}, nil}
	for _, setting := range slices.Backward(r.Settings()) { // so that the first fault is the one reported
		p := r.Params.Find(setting.Name)
		if p == nil {
			err = blame(setting.Name, "%s has no parameter named %.40q", r.Study, setting.Name)
			continue
		}
		if unset := setting.Value == "" && p.Kind != Flag || strings.EqualFold(setting.Value, "auto") && p.Auto != ""; unset {
			continue
		}
		value, wrong := p.Check(setting.Value)
		if wrong != nil {
			err = wrong
			continue
		}
		v.given[p.Name] = value
		if r.isAutomatic(0, p.Name) {
			v.automatic = append(v.automatic, p.Name)
		}
	}
	return v, err
}

// unmet returns the first condition that keeps a parameter from having an effect, or nil.
func (v Values) unmet(p *Spec) *Condition {
	for i := range p.Applies {
		if !p.Applies[i].Test(v) {
			return &p.Applies[i]
		}
	}
	return nil
}

// Applies reports whether a parameter has any effect, given the others.
func (v Values) Applies(p *Spec) bool { return v.unmet(p) == nil }

// Text returns a parameter's value in force, by name, for code that handles all parameters alike. What is given but
// does not apply counts as not given. It is empty if there is no value yet, or no such parameter.
func (v Values) Text(name string) string {
	if value, resolved := v.resolved[name]; resolved {
		return value
	}
	p := v.params.Find(name)
	switch {
	case p == nil:
		return ""
	case v.given[name] != "" && v.Applies(p):
		return v.given[name]
	case p.DefaultFor != nil:
		return p.DefaultFor(v)
	}
	return p.Default
}

// A Setting is a parameter with its value.
type Setting struct {
	Name, Value string
	Kind        Kind
	Automatic   bool // the study picked it
}

// SpelledOut lists every parameter that applies and has a value.
func (v Values) SpelledOut() (settings []Setting) {
	for i := range v.params {
		p := &v.params[i]
		if value := v.Text(p.Name); value != "" && v.Applies(p) {
			settings = append(settings, Setting{p.Name, value, p.Kind, v.isAutomatic(p)})
		}
	}
	return settings
}

// isAutomatic reports whether the value in force came from the other values or the data, and not from the user.
func (v Values) isAutomatic(p *Spec) bool {
	if p.isChecksum() { // it says which file was meant
		return false
	}
	_, resolved := v.resolved[p.Name]
	isLeftOpen := v.given[p.Name] == "" && (resolved || p.DefaultFor != nil)
	return isLeftOpen || slices.Contains(v.automatic, p.Name)
}

// An Idle setting is one that the user changed from its default, but that has no effect.
type Idle struct{ Name, Why string }

// Idle lists them. Those without a control are left out: a link carries them along unasked.
func (v Values) Idle() (idle []Idle) {
	for i := range v.params {
		p := &v.params[i]
		if given := v.given[p.Name]; given != "" && given != p.Default && given != v.Text(p.Name) && p.Label != "" && !v.isAutomatic(p) && !v.Applies(p) {
			idle = append(idle, Idle{p.Name, v.WhyIdle(p)})
		}
	}
	return idle
}

// WhyIdle explains why a parameter does not apply, in a sentence without its last stop.
func (v Values) WhyIdle(p *Spec) string {
	why := fmt.Sprintf("%s has no effect here: it applies only when %s", p.Marked(), v.unmet(p).Text)
	if p.Instead != nil && p.Instead(v) != "" {
		why += ". " + p.Instead(v)
	}
	return why
}
