package paper

import (
	"context"
	"errors"
	"slices"

	"kernelscope/core/dataset"
	"kernelscope/core/formula"
	"kernelscope/core/internal/list"
	"kernelscope/core/learnability"
	"kernelscope/core/param"
	"kernelscope/core/random"
	"kernelscope/core/report"
	"kernelscope/core/solve"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
	"kernelscope/core/symmetry"
	"kernelscope/core/table"
)

const harmonicsTarget, quadraticTarget = "harmonics", "quadratic"

var (
	target = param.NewText(param.Spec{
		Name: "target", Label: "Function", Group: input.TargetGroup, Default: harmonicsTarget,
		Help: "What is learned: a random harmonic of each degree, a random quadratic, label or another column, or a formula in the prepared coordinates, such as x1*x2 + sin(x3).",
		Choices: []param.Option{
			{Value: harmonicsTarget, Label: "Random harmonics"}, {Value: quadraticTarget, Label: "Random quadratic"},
			{Value: table.Label, Label: "Class labels"}, {Value: "x1 + 4*x2*x3 + 16*x1*x2*x4", Label: "A formula or column"},
		},
	})
	degrees = param.NewIntegers(param.Spec{
		Name: "degrees", Label: "Degrees", Group: input.TargetGroup, Min: 0, Max: learnability.SpectrumDegree,
		Help: "The features to follow. The feature of a degree is the target's projection on it, scaled to unit norm.",
	}).Automatic("all that a polynomial has, and otherwise those from 1 to 3")
)

// degreesUpTo returns the degrees that were asked for, or else those from 1 to top.
func degreesUpTo(v param.Reader, top int) []int {
	if degrees.Given(v) {
		return degrees.Of(v)
	}
	return list.Count(top + 1)[1:]
}

// buildTarget projects the target on its degrees, and resolves those.
func buildTarget(ctx context.Context, r *study.Run, space symmetry.Space, points input.Points) (learnability.Target, error) {
	if asked := len(degrees.Of(r)); asked > learnability.MostDegrees {
		return learnability.Target{}, degrees.Blame("‹degrees› lists %d degrees, and the limit is %d", asked, learnability.MostDegrees)
	}
	t, err := projectTarget(ctx, r, space, points)
	if err != nil {
		return t, err
	}
	words := targetWords{Target: t, asked: degrees.Given(r), isColumn: isColumnTarget(points)}
	switch {
	case t.Parts == nil && words.asked:
		return t, degrees.Blame("%s", words.whyNothingIsFollowed())
	case t.Parts == nil:
		return t, target.Blame("%s", words.whyNothingIsFollowed())
	}
	r.Caveats(words.notes()...)
	degrees.OrElse(r, words.followed())
	return t, nil
}

func isColumnTarget(points input.Points) bool {
	return points.Selection != nil && points.Selection.Target != nil
}

func projectTarget(ctx context.Context, r *study.Run, space symmetry.Space, points input.Points) (learnability.Target, error) {
	switch text := target.Of(r); {
	case isColumnTarget(points):
		return columnTarget(ctx, r, space, points)
	case text == table.Label:
		return learnability.Target{}, target.Blame("generated data has no label; choose another target, or a dataset")
	case text == harmonicsTarget:
		return learnability.Harmonics(space, input.SeedOf(r), degreesUpTo(r, 3))
	case text != quadraticTarget:
		return formulaTarget(ctx, r, space, points)
	case points.Dim() > learnability.MaxQuadraticDim(space):
		return learnability.Target{}, target.Blame("on this measure the random quadratic is limited to %d dimensions", learnability.MaxQuadraticDim(space))
	}
	return learnability.RandomQuadratic(space, points.Dim(), input.SeedOf(r), degreesUpTo(r, 2))
}

func formulaTarget(ctx context.Context, r *study.Run, space symmetry.Space, points input.Points) (learnability.Target, error) {
	f, err := formula.Parse(target.Of(r), points.Dim())
	switch {
	case err != nil && points.Selection != nil:
		return learnability.Target{}, target.Blame("‹target›: %s; nor has %s a column of that name", err, points.Selection.Table.Name)
	case err != nil:
		return learnability.Target{}, target.Blame("‹target›: %s", err)
	}
	type key struct {
		space   symmetry.Space
		formula string
		degrees []int
		seed    random.Seed
	}
	k := key{space: space, formula: target.Of(r), seed: input.SeedOf(r)}
	if degrees.Given(r) {
		k.degrees = degrees.Of(r)
	}
	t, err := study.Cached(r, 4, k, func(k key) (learnability.Target, error) {
		r.Stage("Projecting the target")
		return learnability.FromFormula(ctx, k.space, f, k.seed, k.degrees)
	})
	if err != nil && ctx.Err() == nil {
		err = target.Blame("‹target›: %s", err)
	}
	return t, err
}

func columnTarget(ctx context.Context, r *study.Run, space symmetry.Space, points input.Points) (t learnability.Target, err error) {
	s := points.Selection
	distinct := dataset.Distinct(s.Target, s.Rows)
	isClass := s.Target.Levels != nil || s.Target == s.Table.Find(table.Label)
	if len(distinct) < 2 || isClass && len(distinct) > 2 {
		classes := report.Unit{One: "class", Many: "classes"}
		return t, input.Classes.Blame("column %s has %s here, and the target needs two; pick them with ‹classes›", s.Target.Name, classes.Count(len(distinct)))
	}
	if limit := learnability.MaxQuadraticDim(space); points.Dim() > limit {
		return t, input.BlamePCA("on this measure a column as the target is limited to %d dimensions; use ‹pca›", limit)
	}
	valueAt := s.Target.At
	if len(distinct) == 2 {
		valueAt = func(row int) float64 { return float64(2*slices.Index(distinct, s.Target.At(row)) - 1) }
	}
	first, err := points.Draw(space, input.Samples.Of(r), 0)
	if err != nil {
		return t, err
	}
	r.Caveat("A column has values only on the data, so its overlap with a feature over the whole measure cannot be known. " +
		"Learnability and its bound both divide by that overlap: their ratio (eq 46) and the numerator remain.")
	values := func(d learnability.Draw) []float64 { return list.Map(d.Rows, valueAt) }
	t, err = learnability.FromValues(ctx, r.Pool, space, first, values, degreesUpTo(r, 2))
	if _, refused := errors.AsType[*solve.Refusal](err); refused {
		err = input.BlamePCA("the surrogate fit cannot be solved at this size; use ‹pca› or fewer samples")
	}
	return t, err
}

// sayWhatIsLearned tells, for a dataset, the inputs from the target, which by default is none of its columns.
func sayWhatIsLearned(v param.Reader, points input.Points) string {
	inputs := "the pixels"
	if s := points.Selection; s.Table.Image.Pixels() == 0 {
		inputs = listFirst(slices.Compact(list.Map(s.Features, func(f dataset.Feature) string { return f.Column.Name })))
	}
	learned := "the formula, in the prepared coordinates"
	switch {
	case isColumnTarget(points):
		learned = "the column " + points.Selection.Target.Name
	case target.Of(v) == harmonicsTarget || target.Of(v) == quadraticTarget:
		learned = "a random function of them, not a label or column"
	}
	return "The inputs are " + inputs + ", and the target is " + learned + "."
}
