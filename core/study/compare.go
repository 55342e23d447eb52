package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"kernelscope/core/chart"
	"kernelscope/core/internal/lazy"
)

// CompareHelp explains the parameter that every study has.
const CompareHelp = "A set of overrides, such as dim=20&ridge=0.1, drawn as one series. Give several to compare them; series=NAME names one."

var overrideStart = lazy.Regexp(`(?:^|[&;,\s])\s*(?:--)?([a-z][a-z-]*)(=|\s*$|\s*[&;,\s])`)

// A variant is one set of overrides, and its result so far.
type variant struct {
	name      string
	overrides []Setting
	result    *Result
}

// parseOverrides splits a set wherever a parameter's name follows a separator, so that lists and formulas need no quoting.
func parseOverrides(s *Study, set string) (v variant, err error) {
	var labels []string
	start, name := 0, ""
	finish := func(end int) {
		value := strings.Trim(set[start:end], " &;,")
		if name == seriesName {
			v.name = value
		} else if name != "" {
			v.overrides = append(v.overrides, Setting{name, value})
			labels = append(labels, overrideLabel(s.Param(name), value))
		}
	}
	for at := 0; at < len(set); {
		match := overrideStart().FindStringSubmatchIndex(set[at:])
		if match == nil {
			break
		}
		next, assigned := set[at+match[2]:at+match[3]], set[at+match[4]:at+match[5]] == "="
		switch p := s.Param(next); {
		case name == seriesName && set[at+match[0]] != '&': // a name may hold anything up to the next &
		case assigned && (p != nil || next == seriesName) || p != nil && p.Kind == Flag:
			finish(at + match[0])
			name, start = next, at+match[3]
			if assigned {
				start++
			}
		case assigned:
			return v, blame(Compare, "compare: %s has no parameter named %q", s.Name, next)
		}
		at += match[3]
	}
	if finish(len(set)); name == "" {
		return v, blame(Compare, "compare takes overrides such as dim=20&ridge=0.1, not %.40q", set)
	}
	v.name = cmp.Or(v.name, strings.Join(labels, ", "))
	return v, nil
}

func overrideLabel(p *Param, value string) string {
	switch {
	case p.Kind == Flag && (value == "" || value == "true"):
		return p.Name
	case standsIn(value) && p.Kind == Data:
		return Optional[value].Title
	case p.Kind == Data || p.Kind == Choice:
		if at := slices.IndexFunc(p.Choices, func(o Option) bool { return o.Value == value }); at >= 0 {
			return p.Choices[at].Label
		}
		return value
	default:
		return p.Name + " " + value
	}
}

func (s *Session) compare(ctx context.Context, request Request, observer Observer) (*Result, error) {
	base, err := request.Values()
	if err != nil {
		return nil, err
	}
	if len(request.Compare) > maxSeries {
		return nil, blame(Compare, "compare has %d sets, and the limit is %d", len(request.Compare), maxSeries)
	}
	variants, requests := make([]variant, len(request.Compare)), make([]Request, len(request.Compare))
	for i, set := range request.Compare {
		if variants[i], err = parseOverrides(base.study, set); err != nil {
			return nil, err
		}
		requests[i] = Request{Study: request.Study, Given: map[string]string{}}
		maps.Copy(requests[i].Given, request.Given)
		for _, o := range variants[i].overrides {
			if requests[i].Given[o.Name] = o.Value; o.Name == "data" && !slices.ContainsFunc(variants[i].overrides, func(o Setting) bool { return o.Name == checksum.Name }) {
				delete(requests[i].Given, checksum.Name)
			}
		}
		if _, err := requests[i].Values(); err != nil {
			return nil, blame(Compare, "compare %s: %s", variants[i].name, err)
		}
	}
	n := float64(len(variants))
	for i := range variants {
		inner := Observer{Patience: observer.Patience / n}
		if observer.Partial != nil {
			inner.Partial = func(partial *Result) {
				variants[i].result = partial
				observer.Partial(merge(base.study, variants))
			}
		}
		if observer.Progress != nil {
			inner.Progress = func(stage string, fraction float64) { observer.Progress(stage, (float64(i)+fraction)/n) }
		}
		variants[i].result, err = s.Run(ctx, requests[i], inner)
		var long *LongRunError
		var bad *ParamError
		switch {
		case errors.As(err, &long):
			long.Seconds *= n
		case errors.As(err, &bad):
			bad.Message = variants[i].name + ": " + bad.Message
		}
		if err != nil {
			return nil, err
		}
	}
	return merge(base.study, variants), nil
}

// merge makes one result of the variants that have one.
func merge(s *Study, all []variant) *Result {
	var variants []variant
	var lacking []string
	merged := &Result{Study: s.Name}
	for _, v := range all {
		if v.result == nil {
			continue
		}
		if lacks := v.result.lacks; lacks != "" {
			if v.name += " (Fashion-MNIST stands in)"; !slices.Contains(lacking, lacks) {
				lacking = append(lacking, lacks)
			}
			if slices.ContainsFunc(variants, func(earlier variant) bool { return slices.Equal(earlier.result.Params, v.result.Params) }) {
				merged.note(v.result.Notes...) // the stand-in is drawn already
				continue
			}
		}
		variants = append(variants, v)
	}
	merged.Values = variants[0].result.Values
	mergeAnswers(merged, variants)
	mergeParams(merged, variants)
	mergeTables(merged, variants)
	colors := mergeFigures(merged, variants)
	for i, v := range variants {
		if len(v.result.Summary.Head) > len(merged.Summary.Head) {
			merged.Summary.Head = v.result.Summary.Head
		}
		for _, row := range v.result.Summary.Rows {
			cells := slices.Clone(row.Cells)
			if cells[0] = v.name; len(v.result.Summary.Rows) > 1 {
				cells[0] += ", " + row.Cells[0]
			}
			if row.Color != chart.Ink {
				row.Color = colors(i, row.Color)
			}
			merged.Summary.add(row.Color, cells...)
		}
		for _, note := range v.result.Notes {
			sharing := slices.DeleteFunc(slices.Clone(variants), func(other variant) bool { return !slices.Contains(other.result.Notes, note) })
			if len(sharing) < len(variants) {
				note = strings.Join(mapOver(sharing, func(other variant) string { return other.name }), "; ") + ": " + note
			}
			merged.note(note)
		}
	}
	if lacking != nil && len(merged.Figures) > 0 {
		merged.Figures[0].Title = "Fashion-MNIST, in place of " + strings.Join(lacking, " and ")
	}
	addTrend(merged, s, variants)
	return merged
}

// mergeAnswers lists the variants' numbers in one sentence if they make the same claim, and otherwise answers for the first.
func mergeAnswers(merged *Result, variants []variant) {
	first := variants[0].result
	merged.Answer, merged.Detail = variants[0].name+": "+first.Answer, first.Detail
	if first.claim == "" || len(variants) == 1 || slices.ContainsFunc(variants, func(v variant) bool { return v.result.claim != first.claim }) {
		return
	}
	merged.Answer = strings.Replace(first.claim, "%s", strings.Join(mapOver(variants, func(v variant) string { return v.result.number + " (" + v.name + ")" }), ", "), 1)
	shared := slices.DeleteFunc(strings.Split(strings.TrimSuffix(first.Detail, "."), ". "), func(sentence string) bool {
		return sentence == "" || slices.ContainsFunc(variants, func(v variant) bool { return !strings.Contains(v.result.Detail, sentence+".") })
	})
	if merged.Detail = ""; len(shared) > 0 {
		merged.Detail = strings.Join(shared, ". ") + "."
	}
}

// Overrides reports whether every set of compare gives a parameter, so that its own value has no effect.
func (r Request) Overrides(name string) bool {
	s, err := Find(r.Study)
	return err == nil && len(r.Compare) > 0 && !slices.ContainsFunc(r.Compare, func(set string) bool {
		v, _ := parseOverrides(s, set) // a set that is at fault overrides nothing
		return !slices.ContainsFunc(v.overrides, func(o Setting) bool { return o.Name == name })
	})
}

// mergeParams keeps what all variants share, and spells out the rest in each set.
func mergeParams(merged *Result, variants []variant) {
	for _, setting := range variants[0].result.Params {
		if !slices.ContainsFunc(variants, func(v variant) bool { return !slices.Contains(v.result.Params, setting) }) {
			merged.Params = append(merged.Params, setting)
		}
	}
	for _, v := range variants {
		var own []string
		for _, setting := range v.result.Params {
			if !slices.Contains(merged.Params, setting) {
				own = append(own, setting.Name+"="+setting.Value)
			}
		}
		merged.Compare = append(merged.Compare, strings.Join(append(own, seriesName+"="+v.name), "&"))
	}
}

// mergeTables stacks tables of one name under a series column. Each variant's values become a row of table "values".
func mergeTables(merged *Result, variants []variant) {
	for _, v := range variants {
		tables := v.result.Tables
		if len(v.result.Values) > 0 {
			tables = append(slices.Clone(tables), Table{"values", mapOver(v.result.Values, func(value Value) Column { return numbers(value.Name, []float64{value.Number}) })})
		}
		for _, t := range tables {
			at := slices.IndexFunc(merged.Tables, func(m Table) bool { return m.Name == t.Name })
			if at < 0 {
				at, merged.Tables = len(merged.Tables), append(merged.Tables, Table{t.Name, []Column{texts(seriesName, nil)}})
			}
			merged.Tables[at].stack(Table{Columns: append([]Column{texts(seriesName, slices.Repeat([]string{v.name}, t.Rows()))}, t.Columns...)})
		}
	}
}

// stack appends another table's rows. A column that only one of them has is undefined in the other's rows.
func (t *Table) stack(other Table) {
	before := t.Rows()
	pad := func(c *Column, rows int) {
		if c.IsText {
			c.Texts = append(c.Texts, make([]string, rows-len(c.Texts))...)
		} else {
			c.Numbers = append(c.Numbers, nans(rows-len(c.Numbers))...)
		}
	}
	for _, c := range other.Columns {
		at := slices.IndexFunc(t.Columns, func(own Column) bool { return own.Name == c.Name })
		if at < 0 {
			at, t.Columns = len(t.Columns), append(t.Columns, Column{Name: c.Name, IsText: c.IsText})
		}
		if own := &t.Columns[at]; own.IsText == c.IsText {
			pad(own, before)
			own.Texts, own.Numbers = append(own.Texts, c.Texts...), append(own.Numbers, c.Numbers...)
		}
	}
	for j := range t.Columns {
		pad(&t.Columns[j], before+other.Rows())
	}
}

// mergeFigures overlays figures with the same axes. It returns the colour that each variant's own colours became.
func mergeFigures(merged *Result, variants []variant) func(variant, color int) int {
	var used [][2]int
	colors := func(variant, color int) int {
		key := [2]int{variant, max(color, 0)}
		if !slices.Contains(used, key) {
			used = append(used, key)
		}
		return slices.Index(used, key)
	}
	var overlay func(into *chart.Figure, from chart.Figure, i int)
	overlay = func(into *chart.Figure, from chart.Figure, i int) {
		several := slices.ContainsFunc(from.Series, func(s chart.Series) bool { return s.Color > 0 })
		for _, s := range from.Series {
			if s.Color != chart.Ink || s.Group == "" && !from.Scatter {
				if s.Color = colors(i, s.Color); several && s.Group != "" {
					s.Group = variants[i].name + ", " + s.Group
				} else {
					s.Group = variants[i].name
				}
			}
			into.Series = append(into.Series, s)
		}
		for _, s := range from.Spans {
			s.Color = colors(i, s.Color)
			into.Spans = append(into.Spans, s)
		}
		for _, r := range from.Rules {
			if r.Color != chart.Ink {
				r.Color = colors(i, r.Color)
			}
			into.Rules = append(into.Rules, r)
		}
		if into.Title != from.Title {
			into.Title = ""
		}
		into.Y.Min, into.Y.Max = min(into.Y.Min, from.Y.Min), max(into.Y.Max, from.Y.Max)
		if from.Inset != nil {
			into.Inset = cmp.Or(into.Inset, &chart.Figure{X: from.Inset.X, Y: from.Inset.Y})
			overlay(into.Inset, *from.Inset, i)
		}
	}
	for i, v := range variants {
		for _, f := range v.result.Figures {
			at := slices.IndexFunc(merged.Figures, func(m chart.Figure) bool { return m.X.Label == f.X.Label && m.Y.Label == f.Y.Label })
			if at < 0 {
				at, merged.Figures = len(merged.Figures), append(merged.Figures, chart.Figure{Title: f.Title, X: f.X, Y: f.Y, Scatter: f.Scatter, Square: f.Square})
			}
			overlay(&merged.Figures[at], f, i)
		}
	}
	return colors
}

// addTrend plots the headline numbers against the one number that the variants differ in, if there is one.
func addTrend(merged *Result, s *Study, variants []variant) {
	first := variants[0]
	if len(variants) < 2 || len(first.overrides) != 1 || len(first.result.trend) == 0 {
		return
	}
	p, at := s.Param(first.overrides[0].Name), map[*Result]float64{}
	for _, v := range variants {
		if len(v.overrides) != 1 || v.overrides[0].Name != p.Name || p.Kind > Integer || len(v.result.trend) != len(first.result.trend) {
			return
		}
		at[v.result], _ = strconv.ParseFloat(v.overrides[0].Value, 64) // checked
	}
	results := slices.SortedFunc(maps.Keys(at), func(a, b *Result) int { return cmp.Compare(at[a], at[b]) })
	x := mapOver(results, func(r *Result) float64 { return at[r] })
	figure := chart.Figure{X: chart.Axis{Label: p.Label, Whole: p.Kind == Integer, Log: x[0] > 0 && x[len(x)-1] > 20*x[0]}, Y: first.result.trend[0].axis}
	var groups []string
	for i, m := range first.result.trend {
		if !slices.Contains(groups, m.group) {
			groups = append(groups, m.group)
		}
		y, color := mapOver(results, func(r *Result) float64 { return r.trend[i].value }), chart.Ink
		if m.group != "" {
			color = slices.Index(groups, m.group)
		}
		if slices.ContainsFunc(y, func(v float64) bool { return !math.IsNaN(v) }) {
			figure.Add(m.group, m.kind, color, m.mark, x, y)
		}
	}
	if len(figure.Series) > 0 {
		figure.Title = fmt.Sprintf("How the answer moves with %s", p.Name)
		merged.Figures = append(merged.Figures, figure)
	}
}
