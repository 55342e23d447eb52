package param

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"kernelscope/core/internal/list"
)

// A Request names a study and the parameters that were given, as they were typed.
type Request struct {
	Study   string
	Params  Set // the study's
	Given   map[string]string
	Compare []string // sets of overrides, one for each series

	// Automatic names the given values that a study picked, and a shared link then spelled out: ridge, or 2.ridge for
	// that of the second series alone. They hold until any setting is changed.
	Automatic []string

	Controls []string                     // the only ones that an embedded figure has
	Figure   string                       // see Shown
	Looks    map[string]map[string]string // what is given of LookParams, by a figure's name or number
}

// SpelledOut returns the request for these settings and series.
func SpelledOut(study string, params Set, settings []Setting, series []Series) Request {
	r := Request{Study: study, Params: params, Given: map[string]string{}}
	for _, s := range settings {
		r.Given[s.Name] = s.Value
	}
	all := slices.Clone(settings)
	for _, s := range series {
		r.Compare = append(r.Compare, s.Text())
		all = append(all, s.Overrides...)
	}
	for _, p := range params {
		own := list.Filter(all, func(s Setting) bool { return s.Name == p.Name })
		if own != nil && list.All(own, func(s Setting) bool { return s.Automatic }) {
			r.Automatic = append(r.Automatic, p.Name)
			continue
		}
		for i, s := range slices.Concat([]Series{{Overrides: settings}}, series) {
			if slices.ContainsFunc(s.Overrides, func(o Setting) bool { return o.Name == p.Name && o.Automatic }) {
				r.Automatic = append(r.Automatic, inSeries(i, p.Name))
			}
		}
	}
	return r
}

// inSeries names a value of one series, counted from 1. Series 0 holds what all share.
func inSeries(number int, name string) string { return strconv.Itoa(number) + "." + name }

func (r Request) isAutomatic(series int, name string) bool {
	return slices.Contains(r.Automatic, name) || slices.Contains(r.Automatic, inSeries(series, name))
}

// Settings lists what was given, in the order of declaration; unknown names come first, in that of the alphabet.
func (r Request) Settings() []Setting {
	names := slices.Sorted(maps.Keys(r.Given))
	slices.SortStableFunc(names, func(a, b string) int { return r.Params.index(a) - r.Params.index(b) })
	return list.Map(names, func(name string) Setting { return Setting{Name: name, Value: r.Given[name]} })
}

func (r Request) clone() Request {
	given := map[string]string{}
	maps.Copy(given, r.Given)
	r.Given, r.Automatic = given, slices.Clone(r.Automatic)
	return r
}

// assign changes a request that has been cloned.
func (r Request) assign(name, value string) {
	if strings.TrimSpace(value) == "" {
		delete(r.Given, name)
	} else {
		r.Given[name] = value
	}
}

// Assigning returns the request with one value set, and all else as it is.
func (r Request) Assigning(name, value string) Request {
	r = r.clone()
	r.assign(name, value)
	return r
}

// AsChosen returns the request without its automatic values: the one that its author had in the page.
func (r Request) AsChosen() Request {
	chosen := r.clone()
	if r.Automatic == nil {
		return chosen
	}
	maps.DeleteFunc(chosen.Given, func(name, _ string) bool { return r.isAutomatic(0, name) })
	chosen.Automatic, chosen.Compare = nil, slices.Clone(r.Compare)
	for i, text := range r.Compare {
		if s, err := r.parseSeries(text); err == nil {
			s.Overrides = list.Filter(s.Overrides, func(o Setting) bool { return !r.isAutomatic(i+1, o.Name) })
			chosen.Compare[i] = s.Text()
		}
	}
	return chosen
}

// With returns the request after a control has moved to a value, or been reset by an empty one. What the user chose
// stays, unless it can no longer hold; what was picked automatically is picked again.
func (r Request) With(name, value string) Request {
	before := r.AsChosen()
	switch {
	case name == Compare:
		return before.withSeries(strings.Split(value, "\n"))
	case r.Given[name] == value && before.Given[name] == value:
		return r
	}
	after := before.Assigning(name, value)
	for _, p := range r.Params {
		if p.Role == name || slices.Contains(p.Needs, name) {
			delete(after.Given, p.Name)
		}
	}
	if after.Given[name] != "" {
		after.keepSteady(before, name)
	}
	return after
}

// keepSteady gives a steady default the value that it had before one parameter moved.
func (r Request) keepSteady(before Request, moved string) {
	for i := range r.Params {
		p := &r.Params[i]
		if !p.Steady || p.Name == moved {
			continue
		}
		was, wasShown := before.Cases().Live(p)
		now, _ := r.Cases().Live(p)
		if wasShown && now.Text(p.Name) != was.Text(p.Name) {
			r.assign(p.Name, was.Text(p.Name))
		}
	}
}

// Fixed returns the request with a fix applied.
func (r Request) Fixed(fix Fix) Request {
	if p := r.Params.Find(fix.Param); p != nil && p.Kind == Names {
		return r.With(fix.Param, JoinNames(append(SplitNames(r.Given[fix.Param]), fix.Value)))
	}
	return r.With(fix.Param, fix.Value)
}

func (r Request) withSeries(sets []string) Request {
	r.Compare = list.Filter(list.Map(sets, strings.TrimSpace), func(set string) bool { return set != "" })
	return r
}
