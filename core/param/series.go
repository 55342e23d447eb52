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
	Name      string // in tables and links
	Title     string // the name in plain words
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
		all[i].Title = r.inPlainWords(all[i].Name)
	}
	return all, nil
}

// inPlainWords turns "teacher-nu 0.5" into "teacher smoothness 0.5".
func (r Request) inPlainWords(name string) string {
	return strings.Join(list.Map(strings.Split(name, ", "), func(part string) string {
		first, value, _ := strings.Cut(part, " ")
		if p := r.Params.Find(first); p != nil && p.Label != "" && p.Kind != Flag && value != "" {
			return r.Params.Noun(p) + " " + value
		}
		return part
	}), ", ")
}

func (r Request) label(s Series, fileName func(string) string) string {
	var labels []string
	for _, o := range s.Overrides {
		switch p := r.Params.Find(o.Name); {
		case p.Identifies != "":
		case p.Kind == Flag && (o.Value == "" || o.Value == "true"):
			labels = append(labels, p.Name)
		case p.Kind == Flag:
			labels = append(labels, "no "+p.Name)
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

// Live returns values under which a parameter has an effect, if there are any: in a comparison, those of a series that
// does not choose it for itself.
func (r Request) Live(p *Spec) (v Values, found bool) {
	series, _ := r.Series() // sets that are at fault override nothing
	if len(series) == 0 {
		series = []Series{{}}
	}
	for _, s := range series {
		v, _ = r.For(s).Values() // what is at fault keeps its default
		if v.Applies(p) && (!s.Sets(p.Name) || slices.Contains(r.Automatic, p.Name)) {
			return v, true
		}
	}
	return v, false
}

// WithSeries returns the request with a series added for each set of overrides. If crossed is set, each series that
// is there becomes one for each set instead.
func (r Request) WithSeries(sets [][]Setting, crossed bool) Request {
	stems, texts := []Series{{}}, r.Compare
	if crossed {
		stems, texts = nil, nil
		for _, text := range r.Compare {
			stem, _ := r.parseSeries(text) // one that is at fault overrides nothing
			stems = append(stems, stem)
		}
	}
	for _, stem := range stems {
		for _, set := range sets {
			added := Series{Overrides: set}
			s := Series{Overrides: append(list.Filter(stem.Overrides, func(o Setting) bool { return !added.Sets(o.Name) }), set...)}
			if stem.Name != "" {
				s.Name = stem.Name + ", " + r.label(added, path.Base)
			}
			if !slices.Contains(texts, s.Text()) {
				texts = slices.Concat(texts, []string{s.Text()})
			}
		}
	}
	r.Automatic = list.Filter(r.Automatic, func(name string) bool { return !(Series{Overrides: slices.Concat(sets...)}).Sets(name) })
	return r.withSeries(texts)
}
