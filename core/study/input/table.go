package input

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"kernelscope/core/dataset"
	"kernelscope/core/formula"
	"kernelscope/core/linalg"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/symmetry"
	"kernelscope/core/table"
)

// The parameters of a study that predicts a column.
var (
	Target = param.NewText(param.Spec{
		Name: "target", Label: "Target", Group: TargetGroup, Auto: "label if there is one, otherwise the last column",
		Help: "The column to predict, or for generated data a formula in x1, x2, …",
	}).Needing(oneTable)
	Noise = param.NewNumber(param.Spec{
		Name: "noise", Label: "Noise", Group: TargetGroup, Default: "0.1", Min: 0, Max: 1e6, Slider: [2]float64{0, 1},
		Help: "The standard deviation of the noise added to a formula's values.",
	}).When(IsGenerated)
	Gaps = param.NewChoice(param.Spec{
		Name: "gaps", Label: "Gaps", Group: DataGroup, Default: FillGaps, More: true,
		Help:    "What becomes of a row with an empty cell. A filled number is its column’s median, with a mark; in text, a gap is a value of its own.",
		Choices: []param.Option{{Value: FillGaps, Label: "Fill them"}, {Value: DropGaps, Label: "Leave the row out"}},
	}).When(IsFile).When(IsComputed).DefaultWhen(IsRaw, DropGaps)
	IsRaw = param.Condition{Text: "raw is set", Test: func(v param.Values) bool { return Raw.AsGiven(v) }}
)

// The values of Gaps.
const FillGaps, DropGaps = "fill", "drop"

// ChoiceToPredict is Choice for a study that predicts a column, and so uses every row and column that it can.
func ChoiceToPredict(v param.Reader, target string, manyLevels dataset.ManyLevels) dataset.Choice {
	choice := Choice(v, target)
	choice.Fills = Gaps.Of(v) == FillGaps
	if !choice.Raw {
		choice.Derives, choice.ManyLevels = true, manyLevels
	}
	return choice
}

// Supervised returns the table of a study that predicts a column, and that column's name. Generated data gets its
// target from a formula.
func Supervised(ctx context.Context, r *study.Run, generatedRows int) (t *table.Table, target string, err error) {
	if IsGenerated.Holds(r) {
		t, err = generate(r, Samples.OrElse(r, generatedRows))
		return t, generatedTarget, err
	}
	loaded, err := MainFile.Load(ctx, r)
	if err != nil {
		return nil, "", err
	}
	usual := cmp.Or(loaded.Find(table.Label), &loaded.Columns[len(loaded.Columns)-1])
	return loaded.Table, Target.OrElse(r, usual.Name), nil
}

const generatedTarget = "y"

// generator returns the measure that draws generated data.
func generator(v param.Reader) (symmetry.Space, error) {
	m, err := measureNamed(Data.Of(v)).Build(v, Dim.Of(v), nil)
	return Setting{Measure: m}.Space(), err
}

func generate(v param.Reader, rows int) (*table.Table, error) {
	dim := Dim.Of(v)
	space, err := generator(v)
	if err = cmp.Or(err, dataset.CheckSize(rows, dim)); err != nil {
		return nil, err
	}
	f, err := formula.Parse(Target.OrElse(v, fmt.Sprintf("sin(2*x1) + x%d^2/2", min(dim, 2))), dim)
	if err != nil {
		return nil, Target.Blame("‹target›: %s", err)
	}
	cells, rng, noise := linalg.New(rows, dim+1), SeedOf(v).Stream("noise", 0), Noise.Of(v)
	cells.ColRange(0, dim).CopyFrom(space.Sample(SeedOf(v).Stream("data", 0), rows))
	for i := range rows {
		y := f.At(cells.Row(i)) + noise*rng.NormFloat64()
		if math.IsInf(y, 0) {
			y = math.NaN()
		}
		cells.Set(i, dim, y)
	}
	t := table.FromRows(Data.Title(Data.Of(v)), cells.Data, dim+1)
	t.Columns[dim].Name = generatedTarget
	return t, nil
}

// Title names, for a figure, the data of a table or a generator once it has a dimension.
func Title(v param.Reader, name string, dim int) string {
	if whiten.Of(v) {
		name += ", whitened"
	}
	if signs.Of(v) {
		name += ", by its signs"
	}
	if IsPrecomputed.Holds(v) {
		return name
	}
	return name + ", d = " + report.Whole(dim)
}
