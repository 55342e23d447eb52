package fitting

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"kernelscope/core/chart"
	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
	"kernelscope/core/table"
)

// Preview asks inspect for the first rows and a plot.
var Preview = param.NewFlag(param.Spec{Name: "preview", Group: input.DataGroup, Help: "Also give the first rows or images, and plot the first two principal components."})

// Inspect says what was read.
var Inspect = &study.Study{
	Name: "inspect", Title: "Datasets", Run: runInspect,
	About: "What Kernelscope reads from a file: its rows, its columns, and anything that it skipped or interpreted.",
	Params: param.Join(
		input.Data.ByDefault(input.TwoGarments).With(func(s *param.Spec) { s.Choices = input.BundledData }), input.SelectParams, input.MainFile.Parts(),
		input.Target.With(func(s *param.Spec) {
			s.Help, s.Auto = "The column that studies predict. It colours the preview, and is no feature.", "label, if there is one"
		}), Preview),
}

const (
	previewRows, previewColumns, previewPictures = 8, 12, 16
	previewPoints, previewComponents             = 2000, 20
	summarisedColumns                            = 40
)

func runInspect(ctx context.Context, r *study.Run) (*report.Result, error) {
	t, err := input.MainFile.Load(ctx, r)
	if err != nil {
		return nil, err
	}
	result := describeTable(t.Table)
	if !Preview.Of(r) {
		return result, checkDecimals(r, t.Table)
	}
	addFirstRows(result, t.Table)
	r.Publish(func() *report.Result { return result })
	whole := *result
	whole.Notes, whole.Tables = slices.Clone(whole.Notes), slices.Clone(whole.Tables)
	err = addComponents(ctx, r, &whole, t.Table)
	if choice, is := errors.AsType[*dataset.ChoiceError](err); err != nil && (!is || choice.Fixes == nil) { // a doubt has its note
		whole.Notef("No preview of the features: %s.", strings.TrimSuffix(err.Error(), "."))
	}
	return &whole, ctx.Err()
}

// checkDecimals fails where a column's numbers have two readings, since it then has no sum to give.
func checkDecimals(v param.Reader, t *table.Table) error {
	ignored := list.Map(input.Choice(v, "").Ignore, t.Find)
	for i := range t.Columns {
		c := &t.Columns[i]
		if c.Problem != nil && len(c.Problem.Fixes) > 0 && c.Problem.Fixes[0].Option == table.DecimalOption && !slices.Contains(ignored, c) {
			return &dataset.ChoiceError{Field: input.Data.Name, Message: t.Name + ": " + c.Problem.Error(), Fixes: c.Problem.Fixes}
		}
	}
	return nil
}

var (
	columnTerm  = report.Term{Label: "Column", Help: "Its name in the header, or x1, x2, … by position."}
	holdsTerm   = report.Term{Label: "Holds", Help: "Text becomes one feature for each distinct value."}
	missingTerm = report.Term{Label: "Missing", Help: "Rows with a missing value in a column that is used are left out."}
	meanTerm    = report.Term{Label: "Mean", Help: "Of the values that are there."}
)

func describeTable(t *table.Table) *report.Result {
	var missing, sums []float64
	for j, summary := range t.Summarise(t.All()) {
		if t.Columns[j].Kind() == table.Texts {
			summary.Sum = math.NaN()
		}
		missing, sums = append(missing, float64(summary.Missing)), append(sums, summary.Sum)
	}
	names, kinds := list.Map(t.Columns, func(c table.Column) string { return c.Name }), list.Map(t.Columns, func(c table.Column) string { return c.Kind() })
	r := &report.Result{Tables: []report.Table{
		report.NewTable("columns", report.Texts("name", names), report.Numbers("missing", missing), report.Numbers("sum", sums), report.Texts("kind", kinds)),
	}}
	r.Set("rows", float64(t.Rows))
	r.Set("columns", float64(len(t.Columns)))
	r.Say("The data has %s and %s.", report.Rows.Count(t.Rows), report.Columns.Count(len(t.Columns)))
	r.Add("Read as %s.", t.Format)
	if t.Image.Pixels() > 0 {
		r.Add("Each row holds a picture of %d × %d pixels.", t.Image.Width, t.Image.Height)
	}
	for j, c := range t.Columns[:min(len(t.Columns)-t.Image.Pixels(), summarisedColumns)] {
		mean := sums[j] / (float64(t.Rows) - missing[j])
		holds, meanCell := "numbers", meanTerm.Claim(report.Exact(mean))
		switch c.Kind() {
		case table.Texts:
			holds = "text, " + report.Unit{One: "value", Many: "values"}.Count(len(c.Levels))
		case table.Dates:
			holds, meanCell = "dates", meanTerm.Text(c.Format(math.Round(mean)))
		}
		r.Summary.Add(chart.Ink, columnTerm.Text(c.Name), holdsTerm.Text(holds), missingTerm.Claim(report.Exact(missing[j])), meanCell)
	}
	r.Note(t.Notes...)
	for _, c := range t.Columns {
		if c.Problem != nil && len(r.Notes) < summarisedColumns {
			r.Notef("Cannot be used as it is: %s.", c.Problem)
			r.Fixes = append(r.Fixes, study.Fixes(c.Problem.Fixes)...)
		}
	}
	if slices.Contains(kinds, table.Texts) {
		r.Aside("A text column has no sum.")
	}
	if slices.Contains(kinds, table.Dates) {
		r.Note("A date counts as the days since 1970.")
	}
	r.Source = report.Source{Lines: t.Layout.Head, HeaderLine: t.Layout.HeaderLine, FirstLine: t.Layout.FirstLine, Sheets: t.Layout.Parts}
	return r
}

func addFirstRows(r *report.Result, t *table.Table) {
	if t.Image.Pixels() > 0 {
		r.Pictures = t.Thumbnails(previewPictures)
		return
	}
	first := list.Count(min(t.Rows, previewRows))
	columns := list.Map(t.Columns[:min(len(t.Columns), previewColumns)], func(c table.Column) report.Column { return report.Texts(c.Name, list.Map(first, c.Text)) })
	r.Tables = append(r.Tables, report.NewTable("preview", columns...))
}

func addComponents(ctx context.Context, run *study.Run, r *report.Result, t *table.Table) error {
	choice := input.Choice(run, input.Target.Of(run))
	choice.Fills, choice.Derives = true, true
	s, err := dataset.Select(t, choice)
	if err != nil {
		return err
	}
	r.Note(s.Notes...)
	shown := list.Pick(s.Rows, everyFew(len(s.Rows), previewPoints+1))
	preparation := dataset.Preparation{Standardise: true, Components: min(len(s.Features), previewComponents)}
	transform, x, err := preparation.Coordinates(ctx, run.Session.Pool, s, shown)
	if err != nil || x.Cols < 2 {
		return err
	}
	scatter := chart.Figure{Name: "components", Title: report.Rows.Count(len(shown)) + ", by their first two principal components", Scatter: true, X: chart.Axis{Label: "Component 1"}, Y: chart.Axis{Label: "Component 2"}}
	names, groupOf := colouring(cmp.Or(s.Target, t.Find(table.Label)), shown)
	for color, name := range names {
		part := x.Pick(list.Filter(list.Count(len(shown)), func(i int) bool { return groupOf(shown[i]) == color }))
		scatter.Add(name, "", color, chart.Dot, part.Column(0), part.Column(1))
	}

	var counts, kept []float64
	total := 0.0
	for i, variance := range transform.Variances {
		total += variance / transform.TotalVariance
		counts, kept = append(counts, float64(i+1)), append(kept, total)
	}
	shares := chart.Figure{Name: "variance", X: chart.Axis{Label: "Principal components", Whole: true}, Y: chart.Axis{Label: "Share of the variance kept", Max: 1, Clip: true}}
	shares.Add("", "", 0, chart.Thin, counts, kept)
	shares.Add("", "variance kept", 0, chart.Dot, counts, kept)
	r.Tables = append(r.Tables, report.NewTable("variance", report.Numbers("components", counts), report.Numbers("share", kept)))
	r.Figures = []chart.Figure{scatter, shares}
	return nil
}

// colouring groups rows by a column, if there is one: by its values if they are few, and otherwise about their middle.
func colouring(column *table.Column, rows []int) (names []string, groupOf func(row int) int) {
	if column == nil {
		return []string{""}, func(int) int { return 0 }
	}
	values := dataset.Distinct(column, rows)
	place := func(row int) int { return slices.Index(values, column.At(row)) }
	if len(values) <= chart.Colours {
		return list.Map(values, column.Format), place
	}
	middle := len(values) / 2
	names = []string{column.Name + " below " + column.Format(values[middle]), "from " + column.Format(values[middle])}
	return names, func(row int) int { return min(1, place(row)/middle) }
}
