package input

import (
	"context"
	"errors"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/lazy"
	"kernelscope/core/kernel"
	"kernelscope/core/learnability"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/symmetry"
	"kernelscope/core/table"
)

// HeldOut is the number of points that are kept out of training.
var HeldOut = param.NewInteger(param.Spec{
	Name: "held-out", Label: "Held-out rows", Group: DataGroup, Default: "0", Min: 0, Max: 20000, Slider: [2]float64{0, 2000}, More: true,
	Help: "Rows kept out of training and PCA, on which learnability is measured too: the same question, asked of similar data.",
})

// Points are the data of a study that judges on a symmetric measure.
type Points struct {
	learnability.Points
	Title     string
	Selection *dataset.Selection // nil for generated data
}

var coordinateName = lazy.Regexp(`^[xX]\d+$`)

// LoadPoints prepares the data. If the target names a column of the table, that column is no feature.
func LoadPoints(ctx context.Context, r *study.Run, target string) (Points, error) {
	if IsGenerated.Holds(r) {
		from, err := generator(r)
		generated := learnability.Generated{From: from, Coordinates: Dim.Of(r), Held: HeldOut.Of(r), Seed: SeedOf(r)}
		return Points{Points: generated, Title: Title(r, Data.Title(Data.Of(r)), Dim.Of(r))}, err
	}
	t, err := MainFile.Load(ctx, r)
	if err != nil {
		return Points{}, err
	}
	if isColumn := target == table.Label || t.Find(target) != nil && !coordinateName().MatchString(target); !isColumn {
		target = ""
	}
	selection, err := dataset.Select(t.Table, Choice(r, target))
	if err != nil {
		return Points{}, err
	}
	prepared, err := prepare(ctx, r, t, target, selection)
	if err != nil {
		return Points{}, err
	}
	r.Caveats(selection.Notes...)
	r.Caveats(prepared.Transform.Notes...)
	rows := learnability.Rows{Prepared: prepared, Order: Order(r)}
	if prepared.Transform.Variances != nil {
		components := report.Unit{One: "principal component", Many: "principal components"}
		r.Caveat("With %s, the points keep %s of the variance.", components.Count(rows.Dim()), report.Percent(prepared.Transform.Kept()))
	}
	return Points{rows, Title(r, t.Name, rows.Dim()), selection}, nil
}

func prepare(ctx context.Context, r *study.Run, t Table, target string, s *dataset.Selection) (*learnability.Prepared, error) {
	type key struct {
		table       tableKey
		choice      dataset.Choice // with the table, it settles the selection
		preparation dataset.Preparation
		held        []int
	}
	k := key{table: t.key, choice: Choice(r, target), preparation: Preparation(r, s)}
	if held := HeldOut.Of(r); held >= len(s.Rows) {
		return nil, HeldOut.Blame("‹held-out› is %d, which leaves none of the %s to train on", held, report.Rows.Count(len(s.Rows)))
	} else if held > 0 {
		k.held = Order(r).Of(s.Rows, "held-out", 0)[len(s.Rows)-held:]
	}
	return study.Cached(r, 6, k, func(k key) (*learnability.Prepared, error) {
		r.Stage("Preparing the data")
		return learnability.Prepare(ctx, r.Pool, s, k.preparation, k.held)
	})
}

// Shape returns that of the points.
func (p Points) Shape() kernel.Shape { return ShapeOf(p.Selection, p.Dim()) }

// BlameRow names the row of the table that could not be put on the measure, or offers a way to put the data there.
func (p Points) BlameRow(r *study.Run, err error) error {
	const offCube = "the data does not lie on the hypercube"
	switch {
	case errors.Is(err, symmetry.ErrOffCube) && p.Selection != nil:
		r.Offer(param.Fix{Param: signs.Name, Value: "true", Effect: "take the data by its signs", Cause: offCube})
	case errors.Is(err, symmetry.ErrOffCube):
		r.Offer(param.Fix{Param: Data.Name, Value: Cube.Name, Effect: "draw the data from the hypercube", Cause: offCube})
	}
	short, is := errors.AsType[*symmetry.LengthError](err)
	if !is || p.Selection == nil {
		return err
	}
	return Data.Blame("row %d of %s has norm %.3g once prepared, and a zero or infinite norm cannot be scaled to 1", short.Row+1, p.Selection.Table.Name, short.Length)
}

// DrawnFromMeasure reports whether the data comes from the measure that judges.
func DrawnFromMeasure(v param.Reader) bool { return Data.Of(v) == Measure.Of(v) }
