package study

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"kernelscope/core/chart"
	"kernelscope/core/dataset"
	"kernelscope/core/table"
)

func inspect() *Study {
	return &Study{
		Name: "inspect", Title: "Datasets", run: runInspect,
		About: "What Kernelscope reads from a file: its rows, its columns, and anything that it skipped or interpreted.",
		Params: slices.Concat(
			[]Param{data.byDefault("fashion-mnist").with(func(p *Param) { p.Choices = bundledData })},
			selectParams, readParams,
			[]Param{columnTarget.with(func(p *Param) {
				p.Help, p.Auto = "The column that studies predict. It colours the preview, and is no feature.", "label, if there is one"
			}), {
				Name: "preview", Group: dataGroup, Kind: Flag, Help: "Also give the first rows or images, and plot the first two principal components.",
			}}),
	}
}

const (
	previewRows, previewColumns = 8, 12
	previewPoints               = 2000
	summarisedColumns           = 40
)

func runInspect(r *run) error {
	t, err := r.load("data", "checksum")
	if err != nil {
		return err
	}
	missing, sums := t.Totals()
	kinds := mapOver(t.Columns, func(c table.Column) string { return map[bool]string{true: "number", false: "text"}[c.Levels == nil] })
	r.set("rows", float64(t.Rows))
	r.set("columns", float64(len(t.Columns)))
	r.Tables = []Table{{"columns", []Column{
		texts("name", mapOver(t.Columns, func(c table.Column) string { return c.Name })), numbers("missing", missing), numbers("sum", sums), texts("kind", kinds),
	}}}
	r.Answer = fmt.Sprintf("The data has %s rows and %s columns.", count(t.Rows), count(len(t.Columns)))
	if r.Detail = "Read as " + t.Format + "."; t.Image.Pixels() > 0 {
		r.Detail += fmt.Sprintf(" Each row holds a picture of %d × %d pixels.", t.Image.Width, t.Image.Height)
	}
	r.Summary.Head = []Term{
		{"Column", "Its name in the header, or x1, x2, … by position."}, {"Holds", "Text becomes one feature for each distinct value."},
		{"Missing", "Rows with a missing value in a column that is used are left out."}, {"Mean", "Of the values that are there."},
	}
	for j, c := range t.Columns[:min(len(t.Columns)-t.Image.Pixels(), summarisedColumns)] {
		holds := "numbers"
		if c.Levels != nil {
			holds = "text, " + count(len(c.Levels)) + " values"
		}
		r.Summary.add(chart.Ink, c.Name, holds, chart.Number(missing[j]), chart.Number(sums[j]/(float64(t.Rows)-missing[j])))
	}
	r.note(t.Notes...)
	for _, c := range t.Columns {
		if c.Problem != "" {
			r.notef("Cannot be used as it is: %s.", c.Problem)
		}
	}
	if slices.Contains(kinds, "text") {
		r.note("A text column has no sum.")
	}
	if !r.flag("preview") {
		return nil
	}
	r.previewRows(t.Table)
	r.publish()
	if err := r.previewComponents(t.Table); err != nil && r.ctx.Err() == nil {
		r.notef("No preview of the features: %s.", err)
	}
	return r.ctx.Err()
}

func (r *run) previewRows(t *table.Table) {
	if t.Image.Pixels() > 0 {
		r.Pictures = t.Thumbnails(16)
		return
	}
	rows := dataset.Count(min(t.Rows, previewRows))
	r.Tables = append(r.Tables, Table{"preview", mapOver(t.Columns[:min(len(t.Columns), previewColumns)], func(c table.Column) Column {
		return texts(c.Name, mapOver(rows, c.Text))
	})})
}

func (r *run) previewComponents(t *table.Table) error {
	s, err := dataset.Select(t, r.choice(r.Values.Text("target")))
	if err != nil {
		return err
	}
	r.note(s.Notes...)
	var rows []int
	for i := 0; i < len(s.Rows); i += 1 + len(s.Rows)/(previewPoints+1) {
		rows = append(rows, s.Rows[i])
	}
	block, err := s.Block(rows)
	if err != nil {
		return err
	}
	transform, err := dataset.Preparation{Standardise: true, Components: min(block.Cols, 20)}.Fit(r.ctx, r.Pool, block)
	if err != nil {
		return err
	}
	x, err := transform.Apply(r.ctx, block)
	if err != nil || x.Cols < 2 {
		return err
	}
	scatter := chart.Figure{Title: count(len(rows)) + " rows, by their first two principal components", Scatter: true, X: chart.Axis{Label: "Component 1"}, Y: chart.Axis{Label: "Component 2"}}
	names, group := []string{""}, func(int) int { return 0 }
	if column := cmp.Or(s.Target, t.Find(table.Label)); column != nil {
		values := dataset.Distinct(column, rows)
		names, group = mapOver(values, column.Format), func(row int) int { return slices.Index(values, column.At(row)) }
		if len(values) > chart.Colours {
			middle := values[len(values)/2]
			names = []string{column.Name + " below " + column.Format(middle), "from " + column.Format(middle)}
			group = func(row int) int { return int(max(0, math.Copysign(1, column.At(row)-middle))) }
		}
	}
	for color, name := range names {
		part := x.Pick(slices.DeleteFunc(dataset.Count(len(rows)), func(i int) bool { return group(rows[i]) != color }))
		scatter.Add(name, "", color, chart.Dot, part.Column(0), part.Column(1))
	}
	kept, total := newTable("variance", "components", "share"), 0.0
	for i, variance := range transform.Variances {
		total += variance / transform.TotalVariance
		kept.add(float64(i+1), total)
	}
	shares := chart.Figure{X: chart.Axis{Label: "Principal components", Whole: true}, Y: chart.Axis{Label: "Share of the variance kept", Max: 1, Clip: true}}
	shares.Add("", "", 0, chart.Thin, kept.Columns[0].Numbers, kept.Columns[1].Numbers)
	shares.Add("", "variance kept", 0, chart.Dot, kept.Columns[0].Numbers, kept.Columns[1].Numbers)
	r.Tables, r.Figures = append(r.Tables, kept), []chart.Figure{scatter, shares}
	return nil
}
