package param

import (
	"maps"
	"slices"
	"strings"

	"kernelscope/core/internal/list"
)

// A Request names a study and the parameters that were given, as they were typed.
type Request struct {
	Study   string
	Params  Set // the study's
	Given   map[string]string
	Compare []string // sets of overrides, one for each series

	// Automatic names the given values that a study picked, and a shared link then spelled out. They hold until
	// something that they follow is changed.
	Automatic []string

	Controls []string                  // the only ones that an embedded figure has
	Figure   int                       // see Shown
	Looks    map[int]map[string]string // what is given of LookParams, by figure
}

// SpelledOut returns the request for these settings and series.
func SpelledOut(study string, params Set, settings []Setting, series []Series) Request {
	r := Request{Study: study, Params: params, Given: map[string]string{}}
	all := settings
	for _, s := range settings {
		r.Given[s.Name] = s.Value
	}
	for _, s := range series {
		r.Compare, all = append(r.Compare, s.Text()), slices.Concat(all, s.Overrides)
	}
	for _, p := range params {
		// In a comparison, a value that some series chose for itself is no longer the study's to pick.
		own := list.Filter(all, func(s Setting) bool { return s.Name == p.Name })
		if own != nil && list.All(own, func(s Setting) bool { return s.Automatic }) {
			r.Automatic = append(r.Automatic, p.Name)
		}
	}
	return r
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

// With returns the request with one parameter changed, or reset by an empty value. What the user chose stays, unless
// it can no longer hold; what was picked automatically from this parameter is picked again.
func (r Request) With(name, value string) Request {
	if name == Compare {
		return r.withSeries(strings.Split(value, "\n"))
	}
	if r.Given[name] == value && !slices.Contains(r.Automatic, name) {
		return r
	}
	before, _ := r.Values() // what is at fault keeps its default
	r = r.clone()
	for _, p := range r.Params {
		pickedFromIt := slices.Contains(p.Follows, name) && slices.Contains(r.Automatic, p.Name)
		if p.Name == name || pickedFromIt || slices.Contains(p.Needs, name) {
			r.forget(p.Name)
		}
	}
	if strings.TrimSpace(value) == "" {
		delete(r.Given, name)
		return r
	}
	r.Given[name] = value

	after, _ := r.Values()
	for _, p := range r.Params { // a default that is on show moves only with a control that it follows
		if p.DefaultFor != nil && p.Name != name && !slices.Contains(p.Follows, name) && after.Text(p.Name) != before.Text(p.Name) {
			r.Given[p.Name] = before.Text(p.Name)
		}
	}
	return r
}

// Fixed returns the request with a fix applied.
func (r Request) Fixed(fix Fix) Request {
	if p := r.Params.Find(fix.Param); p != nil && p.Kind == Names {
		return r.With(fix.Param, JoinNames(append(SplitNames(r.Given[fix.Param]), fix.Value)))
	}
	return r.With(fix.Param, fix.Value)
}

// Renamed returns the request with a dataset found under another name. Unlike With, it keeps all that was chosen for it.
func (r Request) Renamed(name, value, checksum string) Request {
	r = r.clone()
	r.Given[name], r.Given[r.Params.ChecksumOf(name)] = value, checksum
	return r
}

// forget drops a value. An automatic one goes from every series too.
func (r *Request) forget(name string) {
	delete(r.Given, name)
	if !slices.Contains(r.Automatic, name) {
		return
	}
	r.Automatic = slices.DeleteFunc(r.Automatic, func(automatic string) bool { return automatic == name })
	r.Compare = list.Map(r.Compare, func(set string) string {
		series, err := r.parseSeries(set)
		if err != nil {
			return set
		}
		series.Overrides = list.Filter(series.Overrides, func(s Setting) bool { return s.Name != name })
		return series.Text()
	})
}

func (r Request) withSeries(sets []string) Request {
	r.Compare = list.Filter(list.Map(sets, strings.TrimSpace), func(set string) bool { return set != "" })
	return r
}
