package study

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"kernelscope/core/internal/lazy"
)

// Compare is the repeatable parameter of every study: a set of overrides that makes one series.
const Compare = "compare"

// seriesName, inside a set of overrides, names the series.
const seriesName = "series"

const maxSeries = 12

// A Request names a study and the parameters that were given, as they were typed.
type Request struct {
	Study   string
	Given   map[string]string
	Compare []string

	// An embedded figure shows only these controls, and this figure of the result, counted from 1.
	Controls []string
	Figure   int
}

// ParseLink reads "STUDY?name=value&...", alone or as the fragment of a link.
func ParseLink(link string) (Request, error) {
	link = strings.TrimSpace(link)
	if _, fragment, found := strings.Cut(link, "#"); found {
		link = fragment
	} else if strings.Contains(link, "://") {
		link = ""
	}
	name, query, _ := strings.Cut(link, "?")
	r := Request{Study: strings.TrimPrefix(strings.Trim(name, "/"), "embed/"), Given: map[string]string{}}
	if r.Study == "" {
		r.Study = All[0].Name
	}
	for pair := range strings.SplitSeq(strings.ReplaceAll(query, "&amp;", "&"), "&") {
		key, escaped, _ := strings.Cut(pair, "=")
		// A plus stays a plus, as people type it in a formula.
		value, err := url.PathUnescape(escaped)
		switch {
		case err != nil:
			return r, blame(key, "the link is damaged at %s=%.40s", key, escaped)
		case key == Compare:
			r.Compare = append(r.Compare, value)
		case key == EmbedControls:
			r.Controls = strings.FieldsFunc(value, func(r rune) bool { return r == ',' })
		case key == EmbedFigure:
			r.Figure, _ = strconv.Atoi(value) // anything else means the first
		case key != "":
			r.Given[key] = value
		}
	}
	_, err := Find(r.Study)
	return r, err
}

// Keys that an embedded figure's link has besides the study's parameters.
const (
	EmbedControls = "controls"
	EmbedFigure   = "figure"
)

// Setting is a parameter with its value.
type Setting struct{ Name, Value string }

// settings lists what was given, in the order of declaration and then of the alphabet.
func (r Request) settings() (settings []Setting) {
	names := slices.Sorted(maps.Keys(r.Given))
	if s, err := Find(r.Study); err == nil {
		position := func(name string) int { return slices.IndexFunc(s.Params, func(p Param) bool { return p.Name == name }) }
		slices.SortStableFunc(names, func(a, b string) int { return position(a) - position(b) })
	}
	for _, name := range names {
		settings = append(settings, Setting{name, r.Given[name]})
	}
	for _, set := range r.Compare {
		settings = append(settings, Setting{Compare, set})
	}
	return settings
}

var readable = strings.NewReplacer("+", "%20", "%2C", ",", "%2F", "/", "%3A", ":")

// Link returns "STUDY?name=value&...".
func (r Request) Link() string {
	var pairs []string
	for _, s := range r.settings() {
		pairs = append(pairs, url.QueryEscape(s.Name)+"="+readable.Replace(url.QueryEscape(s.Value)))
	}
	return strings.TrimSuffix(r.Study+"?"+strings.Join(pairs, "&"), "?")
}

var shellSafe = lazy.Regexp(`^[\w./,:+@%-]+$`)

// Command returns the same request for a POSIX shell.
func (r Request) Command() string {
	words := []string{"kernelscope", r.Study}
	s, _ := Find(r.Study)
	for _, setting := range r.settings() {
		value := setting.Value
		if !shellSafe().MatchString(value) {
			value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
		}
		switch p := s.Param(setting.Name); {
		case p != nil && p.Kind == Flag && value == "true":
			words = append(words, "--"+setting.Name)
		case p != nil && p.Kind == Flag:
			words = append(words, "--"+setting.Name+"="+value)
		default:
			words = append(words, "--"+setting.Name, value)
		}
	}
	return strings.Join(words, " ")
}

// With returns the request with one parameter changed, or reset by an empty value. Those that follow it are reset.
func (r Request) With(name, value string) Request {
	given := map[string]string{}
	maps.Copy(given, r.Given)
	r.Given = given
	if name == Compare {
		r.Compare = nil
		for line := range strings.Lines(value) {
			if set := strings.TrimSpace(line); set != "" {
				r.Compare = append(r.Compare, set)
			}
		}
		return r
	}
	if s, err := Find(r.Study); err == nil && given[name] != value {
		for _, p := range s.Params {
			if slices.Contains(p.Follows, name) {
				delete(given, p.Name)
			}
		}
	}
	if given[name] = value; strings.TrimSpace(value) == "" {
		delete(given, name)
	}
	return r
}

// Values are a request's checked parameters, with the defaults and what the study has resolved.
type Values struct {
	study           *Study
	given, resolved map[string]string
}

// Values checks the request. The values are usable even with an error: what is at fault keeps its default.
func (r Request) Values() (Values, error) {
	s, err := Find(r.Study)
	v := Values{s, map[string]string{}, map[string]string{}}
	if err != nil {
		return v, err
	}
	for _, setting := range slices.Backward(Request{Study: r.Study, Given: r.Given}.settings()) {
		p := s.Param(setting.Name)
		if p == nil {
			err = blame(setting.Name, "%s has no parameter named %.40q", s.Name, setting.Name)
		} else if setting.Value == "" && p.Kind != Flag || setting.Value == "auto" && p.Auto != "" {
			continue
		} else if value, wrong := p.Check(setting.Value); wrong != nil {
			err = wrong
		} else {
			v.given[p.Name] = value
		}
	}
	return v, err
}

// Applies reports whether a parameter has any effect, given the others.
func (v Values) Applies(p *Param) bool { return p.Applies == nil || p.Applies(v) }

// Given reports whether the user set a parameter.
func (v Values) Given(name string) bool { return v.given[name] != "" }

// Text returns a parameter's value. It is empty if there is none yet, or if the study has no such parameter.
func (v Values) Text(name string) string {
	if value, resolved := v.resolved[name]; resolved {
		return value
	}
	switch p := v.study.Param(name); {
	case p == nil || v.Given(name):
		return v.given[name]
	case p.DefaultFor != nil:
		return p.DefaultFor(v)
	case p.Kind == Flag:
		return "false"
	default:
		return p.Default
	}
}

// active is Text, but empty for a parameter that does not apply.
func (v Values) active(name string) string {
	if p := v.study.Param(name); p == nil || !v.Applies(p) {
		return ""
	}
	return v.Text(name)
}

// Float returns a number, or 0 if there is none.
func (v Values) Float(name string) float64 {
	value, _ := strconv.ParseFloat(v.Text(name), 64) // checked, or empty
	return value
}

func (v Values) int(name string) int { return int(v.Float(name)) }

func (v Values) flag(name string) bool { return v.active(name) == "true" }

// names splits a list. A comma that is part of a name is written with a backslash before it.
func (v Values) names(name string) (names []string) {
	for item := range strings.SplitSeq(strings.ReplaceAll(v.active(name), `\,`, "\x00"), ",") {
		if item = strings.TrimSpace(strings.ReplaceAll(item, "\x00", ",")); item != "" {
			names = append(names, item)
		}
	}
	return names
}

// Floats returns a list of numbers.
func (v Values) Floats(name string) (values []float64) {
	for _, item := range v.names(name) {
		value, _ := strconv.ParseFloat(item, 64) // checked
		values = append(values, value)
	}
	return values
}

// ints returns a list of whole numbers, ascending and without repeats.
func (v Values) ints(name string) (values []int) {
	for _, value := range v.Floats(name) {
		values = append(values, int(value))
	}
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// resolve records the value that the study uses.
func (v Values) resolve(name string, value float64) { v.resolved[name] = formatNumber(value) }

// orElse resolves a number that has no value yet, and returns the one in force.
func (v Values) orElse(name string, value float64) float64 {
	if v.Text(name) == "" {
		v.resolve(name, value)
	}
	return v.Float(name)
}

func (v Values) resolveInts(name string, values []int) {
	var items []string
	for _, value := range values {
		items = append(items, strconv.Itoa(value))
	}
	v.resolved[name] = strings.Join(items, ",")
}

// spelledOut lists every parameter that applies and has a value.
func (v Values) spelledOut() (settings []Setting) {
	for _, p := range v.study.Params {
		if value := v.active(p.Name); value != "" {
			settings = append(settings, Setting{p.Name, value})
		}
	}
	return settings
}
