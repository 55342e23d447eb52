package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/param"
)

// A Variant is one series of a comparison, with its result.
type Variant struct {
	param.Series
	*Result
}

// Merge makes one result of at least one variant of a study with these parameters.
func Merge(params param.Set, all []Variant) *Result {
	merged := &Result{Study: all[0].Study, Values: all[0].Values}
	variants := merged.withoutRepeatedStandIns(all)
	merged.mergeAnswers(variants)
	merged.mergeParams(params, variants)
	merged.mergeTables(variants)
	coloured := merged.mergeFigures(variants, comparedBy(params, variants))
	merged.mergeSummaries(variants, coloured)
	merged.mergeNotes(variants)
	merged.addTrend(params, variants)
	if len(variants) < len(all) && len(merged.Figures) > 0 {
		first := &merged.Figures[0]
		first.Caption = strings.TrimSpace("Not at hand, and so not drawn: " + merged.StandsFor + ". " + first.Caption)
	}
	return merged
}

// withoutRepeatedStandIns names the series whose data was not at hand, and drops those that are drawn already.
func (r *Result) withoutRepeatedStandIns(all []Variant) (variants []Variant) {
	var lacking []string
	for _, v := range all {
		if v.StandsFor == "" {
			variants = append(variants, v)
			continue
		}
		if !slices.Contains(lacking, v.StandsFor) {
			lacking = append(lacking, v.StandsFor)
		}
		if slices.ContainsFunc(variants, func(earlier Variant) bool { return slices.Equal(earlier.Params, v.Params) }) {
			r.Note(v.Notes...)
			continue
		}
		const standIn = " (Fashion-MNIST stands in)"
		v.Name, v.Title = v.Name+standIn, v.Title+standIn
		variants = append(variants, v)
	}
	r.StandsFor = param.Listed(lacking, "and")
	return variants
}

// mergeAnswers lists the variants' numbers where they answer the same question, and otherwise gives each one's answer.
func (r *Result) mergeAnswers(variants []Variant) {
	var sentences []string
	for _, headline := range variants[0].Headlines {
		if sentence, shared := listClaims(headline.Topic, variants); shared && len(variants) > 1 {
			sentences = append(sentences, sentence)
		}
	}
	if sentences == nil {
		sentences = []string{strings.Join(list.Map(variants, func(v Variant) string { return Capital(v.Title) + ": " + v.Answer }), " ")}
	}
	r.Answer, r.Details = sentences[0], sentences[1:]
	for _, detail := range variants[0].Details {
		if list.All(variants, func(v Variant) bool { return slices.Contains(v.Details, detail) }) {
			r.Details = append(r.Details, detail)
		}
	}
}

// listClaims gives every variant's claim on a topic, if all have one and any of those is known.
func listClaims(topic string, variants []Variant) (sentence string, shared bool) {
	var items []string
	for _, v := range variants {
		at := slices.IndexFunc(v.Headlines, func(h Headline) bool { return h.Topic == topic })
		if at < 0 {
			return "", false
		}
		claim := v.Headlines[at].Claim
		shared = shared || claim.IsKnown()
		items = append(items, fmt.Sprintf("%s (%s)", claim.Short(), v.Title))
	}
	return topic + ": " + param.Listed(items, "and") + ".", shared
}

// mergeTables stacks tables of one name under a series column. Each variant's values become a row of table "values".
func (r *Result) mergeTables(variants []Variant) {
	for _, v := range variants {
		tables := slices.Clone(v.Tables)
		if len(v.Values) > 0 {
			values := NewTable("values")
			values.AddRow(v.Values...)
			tables = append(tables, values)
		}
		for _, t := range tables {
			at := slices.IndexFunc(r.Tables, func(own Table) bool { return own.Name == t.Name })
			if at < 0 {
				at = len(r.Tables)
				r.Tables = append(r.Tables, NewTable(t.Name))
			}
			names := Texts(param.SeriesName, slices.Repeat([]string{v.Name}, t.Rows()))
			r.Tables[at].Stack(slices.Concat([]Column{names}, t.Columns)...)
		}
	}
}

var seriesTerm = Term{"Series", "One set of overrides."}

func (r *Result) mergeSummaries(variants []Variant, coloured bool) {
	for i, v := range variants {
		for _, row := range v.Summary.Rows {
			cells := []Cell{seriesTerm.Text(v.Title)}
			for j, text := range row.Cells {
				if j > 0 || len(v.Summary.Rows) > 1 { // the name of an only row says nothing more than the series'
					cells = append(cells, v.Summary.Head[j].Text(text))
				}
			}
			if row.Color = chart.Ink; coloured {
				row.Color = i
			}
			r.Summary.Add(row.Color, cells...)
		}
	}
}

// mergeNotes says which series a note is about, unless it is about all.
func (r *Result) mergeNotes(variants []Variant) {
	for _, v := range variants {
		for _, note := range v.Notes {
			isAside := slices.Contains(v.Asides, note)
			sharing := list.Filter(variants, func(other Variant) bool { return slices.Contains(other.Notes, note) })
			if len(sharing) < len(variants) {
				note = strings.Join(list.Map(sharing, func(other Variant) string { return other.Title }), "; ") + ": " + note
			}
			if isAside {
				r.Aside("%s", note)
			} else {
				r.Note(note)
			}
		}
	}
}

// varied returns the one number that the variants differ in, and its value in each, if there is one.
func varied(params param.Set, variants []Variant) (spec *param.Spec, values []float64) {
	for _, s := range variants[0].Params {
		if s.Automatic || list.All(variants, func(v Variant) bool { return v.Param(s.Name) == s.Value }) {
			continue
		}
		if spec != nil || s.Kind != param.Number && s.Kind != param.Integer {
			return nil, nil
		}
		spec = params.Find(s.Name)
	}
	if spec == nil || !list.All(variants, func(v Variant) bool { return v.Param(spec.Name) != "" }) {
		return nil, nil
	}
	return spec, list.Map(variants, func(v Variant) float64 { return param.ParseNumbers(v.Param(spec.Name))[0] })
}

// addTrend plots the headline numbers against the one number that the variants differ in.
func (r *Result) addTrend(params param.Set, variants []Variant) {
	const logRange = 20 // values further apart than this get a logarithmic axis
	spec, values := varied(params, variants)
	first := variants[0].Trend
	if spec == nil || !list.All(variants, func(v Variant) bool { return len(v.Trend.Points) == len(first.Points) }) {
		return
	}
	order := list.Count(len(variants))
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	x := list.Pick(values, order)
	figure := chart.Figure{
		Name: "trend", Title: "How the answer moves with the " + params.Noun(spec), Y: first.Axis,
		X: chart.Axis{Label: spec.Label, Whole: spec.Kind == param.Integer, Log: x[0] > 0 && list.Last(x) > logRange*x[0]},
	}
	var groups []string
	for i, point := range first.Points {
		if !slices.Contains(groups, point.Group) {
			groups = append(groups, point.Group)
		}
		y := list.Map(order, func(at int) float64 { return variants[at].Trend.Points[i].Value })
		mark := point.Mark
		if len(list.Known(y)) == 1 && mark != chart.Dot { // a line needs two points
			mark = chart.Ring
		}
		if list.Known(y) != nil {
			figure.Add(point.Group, point.Kind, slices.Index(groups, point.Group), mark, x, y)
		}
	}
	if len(figure.Series) > 0 {
		r.Figures = append(r.Figures, figure)
	}
}
