package param

import (
	"cmp"
	"maps"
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

// Chooses reports whether the series overrides a parameter by its author's choice.
func (s Series) Chooses(name string) bool {
	return slices.ContainsFunc(s.Overrides, func(o Setting) bool { return o.Name == name && !o.Automatic })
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

// sets reads the series as they are written.
func (r Request) sets() ([]Series, error) {
	all := make([]Series, len(r.Compare))
	for i, text := range r.Compare {
		s, err := r.parseSeries(text)
		if err != nil {
			return nil, err
		}
		for j, o := range s.Overrides {
			s.Overrides[j].Automatic = r.isAutomatic(i+1, o.Name)
		}
		all[i] = s
	}
	return all, nil
}

// joined returns a series with further overrides.
func (r Request) joined(stem, added Series) Series {
	kept := list.Filter(stem.Overrides, func(o Setting) bool { return !added.Sets(o.Name) && !r.replacesFileOf(added, o.Name) })
	s := Series{Overrides: append(kept, added.Overrides...)}
	if stem.Name != "" || added.Name != "" {
		s.Name = r.label(stem, path.Base) + ", " + r.label(added, path.Base)
	}
	return s
}

// replacesFileOf reports whether a series names another file in the role that a parameter is a part of.
func (r Request) replacesFileOf(s Series, name string) bool {
	role := r.Params.Find(name).Role
	return role != "" && s.Sets(role)
}

// hasEffect reports whether any of a series' overrides applies, when it is laid over a stem.
func (r Request) hasEffect(stem, s Series) bool {
	v, _ := r.overridden(r.joined(stem, s)).Values() // what is at fault keeps its default
	return slices.ContainsFunc(s.Overrides, func(o Setting) bool { return v.Applies(r.Params.Find(o.Name)) })
}

// effectiveSets is sets, but one that has no effect by itself, such as a pool beside a dense and a convolutional
// series, builds on each series that gives it one.
func (r Request) effectiveSets() (effective []Series, err error) {
	all, err := r.sets()
	standing := func(s Series) bool { return s.Overrides == nil || r.hasEffect(Series{}, s) }
	for _, s := range all {
		var stems []Series
		if !standing(s) {
			stems = list.Filter(all, func(stem Series) bool { return standing(stem) && r.hasEffect(stem, s) })
		}
		if stems == nil {
			effective = append(effective, s)
		}
		for _, stem := range stems {
			effective = append(effective, r.joined(stem, s))
		}
	}
	return effective, err
}

// Series returns the request's series. One without a name of its own is named by its overrides.
func (r Request) Series() ([]Series, error) {
	tooMany := func(count int) error {
		return blame(Compare, "compare has %d sets, and the limit is %d", count, MaxSeries)
	}
	if len(r.Compare) > MaxSeries {
		return nil, tooMany(len(r.Compare))
	}
	all, err := r.effectiveSets()
	if len(all) > MaxSeries {
		return nil, tooMany(len(all))
	}
	short := list.Map(all, func(s Series) string { return r.label(s, path.Base) })
	for i, s := range all {
		all[i].Name = short[i]
		if len(list.Filter(short, func(name string) bool { return name == short[i] })) > 1 { // only their folders tell two files apart
			all[i].Name = r.label(s, asIs)
		}
		all[i].Title = r.inPlainWords(all[i].Name)
	}
	return all, err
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
		case p.isChecksum():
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

// overridden returns the request of one series.
func (r Request) overridden(s Series) Request {
	own := r.clone()
	own.Compare = nil
	own.Automatic = list.Filter(slices.Collect(maps.Keys(r.Given)), func(name string) bool { return r.isAutomatic(0, name) && !s.Sets(name) })
	for _, role := range r.Params.Roles() {
		// A checksum makes the reading that of one file. Without one, it is how all of them are read.
		if s.Sets(role) && r.File(role).Checksum != "" {
			own = own.AssigningFile(role, File{})
		}
	}
	for _, o := range s.Overrides {
		own.Given[o.Name] = o.Value
		if o.Automatic {
			own.Automatic = append(own.Automatic, o.Name)
		}
	}
	return own
}

// WithSeries returns the request with further series. If crossed is set, each series that is there becomes one for
// each of them instead, as far as they have an effect on it.
func (r Request) WithSeries(added []Series, crossed bool) Request {
	r = r.AsChosen()
	if !crossed {
		return r.withSeries(slices.Concat(r.Compare, list.Map(added, Series.Text))).withEffectiveSets()
	}
	stems, _ := r.effectiveSets() // sets that are at fault override nothing
	var all []Series
	for _, stem := range stems {
		for _, s := range added {
			if r.hasEffect(stem, s) {
				all = append(all, r.joined(stem, s))
			} else {
				all = append(all, stem)
			}
		}
	}
	return r.withSeries(list.Map(all, Series.Text)).withEffectiveSets()
}

// WithoutSeries returns the request without one of its series, counted from 0.
func (r Request) WithoutSeries(at int) Request {
	r = r.AsChosen()
	texts := slices.Clone(r.Compare)
	if sets, err := r.effectiveSets(); err == nil {
		texts = list.Map(sets, Series.Text)
	}
	if at < len(texts) {
		texts = slices.Delete(texts, at, at+1)
	}
	return r.withSeries(texts)
}

// withEffectiveSets writes each series out, and only once.
func (r Request) withEffectiveSets() Request {
	sets, err := r.effectiveSets()
	if err != nil {
		return r
	}
	var texts []string
	for _, s := range sets {
		if !slices.Contains(texts, s.Text()) {
			texts = append(texts, s.Text())
		}
	}
	return r.withSeries(texts)
}
