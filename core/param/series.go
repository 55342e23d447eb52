package param

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"kernelscope/core/internal/lazy"
	"kernelscope/core/internal/list"
)

// CompareHelp explains the parameter that every study has.
const CompareHelp = "A set of overrides, such as dim=20&ridge=0.1, drawn as one series. Give several to compare them; series=NAME names one."

const (
	// SeriesName, inside a set of overrides, names the series.
	SeriesName = "series"
	// MaxSeries is the most series of a comparison.
	MaxSeries = 12
)

// A Series is one set of overrides.
type Series struct {
	Name      string
	Overrides []Setting
}

// Text writes the series as a value of compare.
func (s Series) Text() string {
	pairs := list.Map(s.Overrides, func(o Setting) string { return o.Name + "=" + o.Value })
	if s.Name != "" {
		pairs = append(pairs, SeriesName+"="+s.Name)
	}
	return strings.Join(pairs, "&")
}

// Sets reports whether the series overrides a parameter.
func (s Series) Sets(name string) bool {
	return slices.ContainsFunc(s.Overrides, func(o Setting) bool { return o.Name == name })
}

var overrideStart = lazy.Regexp(`(?:^|[&;,\s])\s*(?:--)?([a-z][a-z-]*)(=|\s*$|\s*[&;,\s])`)

// parseSeries splits a set wherever a parameter's name follows a separator, so that lists and formulas need no quoting.
func (r Request) parseSeries(set string) (s Series, err error) {
	name, valueStart := "", 0
	finish := func(end int) {
		value := strings.Trim(set[valueStart:end], " &;,")
		if name == SeriesName {
			s.Name = value
		} else if name != "" {
			s.Overrides = append(s.Overrides, Setting{Name: name, Value: value})
		}
	}
	for at := 0; at < len(set); {
		match := overrideStart().FindStringSubmatchIndex(set[at:])
		if match == nil {
			break
		}
		separator, nameEnd := at+match[0], at+match[3]
		next, assigned := set[at+match[2]:nameEnd], set[at+match[4]:at+match[5]] == "="
		p := r.Params.Find(next)
		switch {
		case name == SeriesName && set[separator] != '&': // a name may hold anything up to the next &
		case assigned && (p != nil || next == SeriesName):
			finish(separator)
			name, valueStart = next, nameEnd+1
		case p != nil && p.Kind == Flag:
			finish(separator)
			name, valueStart = next, nameEnd
		case assigned:
			return s, blame(Compare, "compare: %s has no parameter named %q", r.Study, next)
		}
		at = nameEnd
	}
	if name == "" {
		return s, blame(Compare, "compare takes overrides such as dim=20&ridge=0.1, not %.40q", set)
	}
	finish(len(set))
	return s, nil
}

// Series returns the request's series. One without a name of its own is named by its overrides.
func (r Request) Series() ([]Series, error) {
	if len(r.Compare) > MaxSeries {
		return nil, blame(Compare, "compare has %d sets, and the limit is %d", len(r.Compare), MaxSeries)
	}
	all := make([]Series, len(r.Compare))
	for i, set := range r.Compare {
		var err error
		if all[i], err = r.parseSeries(set); err != nil {
			return nil, err
		}
	}
	short := list.Map(all, func(s Series) string { return r.label(s, path.Base) })
	for i, s := range all {
		all[i].Name = short[i]
		if len(list.Filter(short, func(name string) bool { return name == short[i] })) > 1 { // only their folders tell two files apart
			all[i].Name = r.label(s, asIs)
		}
	}
	return all, nil
}

func (r Request) label(s Series, fileName func(string) string) string {
	var labels []string
	for _, o := range s.Overrides {
		switch p := r.Params.Find(o.Name); {
		case p.Identifies != "":
		case p.Kind == Flag && (o.Value == "" || o.Value == "true"):
			labels = append(labels, p.Name)
		case p.Kind == Data:
			labels = append(labels, cmp.Or(p.Title(o.Value), fileName(o.Value)))
		case p.Kind == Choice:
			labels = append(labels, cmp.Or(p.Title(o.Value), o.Value))
		default:
			labels = append(labels, p.Name+" "+o.Value)
		}
	}
	return cmp.Or(s.Name, strings.Join(labels, ", "))
}

// For returns the request of one series.
func (r Request) For(s Series) Request {
	r = r.clone()
	r.Compare = nil
	for _, o := range s.Overrides {
		r.Given[o.Name] = o.Value
		if checksum := r.Params.ChecksumOf(o.Name); checksum != "" && !s.Sets(checksum) {
			delete(r.Given, checksum)
		}
	}
	return r
}

// Overrides reports whether every series chooses a parameter, so that its own value has no effect.
func (r Request) Overrides(name string) bool {
	series, _ := r.Series() // sets that are at fault override nothing
	return len(series) > 0 && !slices.Contains(r.Automatic, name) && list.All(series, func(s Series) bool { return s.Sets(name) })
}
