// Package fitting holds the studies of a user's own table: what was read, and what a tuned model predicts.
package fitting

import (
	"context"
	"errors"
	"math"
	"slices"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/model"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
	"kernelscope/core/svm"
	"kernelscope/core/table"
)

const (
	regression, classification = "regression", "classification"

	usualGeneratedRows     = 500
	mostCodes, rowsPerCode = 10, 5      // of a number that may stand for classes
	mostScores             = 15_000_000 // of a second file: one for each row and class
)

var (
	rows = input.Samples.Automatic("all rows; 500 of generated data").With(func(s *param.Spec) {
		s.Label, s.Min, s.Help = "Rows", 2, "How many rows to use, at most the rows there are."
	})
	predict = param.NewData(param.Spec{
		Name: "predict", Label: "Predict for", Group: input.DataGroup, Choices: []param.Option{{Label: "Nothing"}}, Invite: "Drop a file to predict for",
		Help: "A second file to predict for. Its columns are matched by name. With a Gram matrix, it is the kernel between further rows and those of the data.",
	})
	// Lengths are counted by the table's own columns, so with them nothing is added to those.
	gaps    = input.Gaps.DefaultWhen(input.IsRaw.Or(param.Condition{Test: func(v param.Values) bool { return lengths.Given(v) }}), input.DropGaps)
	splitBy = input.OneColumn("split-by", "Split by", "A column, such as the patient or the site, whose values are never both trained on and held out. It is no feature.")
	second  = input.NewRole(predict, "Second file")
	task    = param.NewChoice(param.Spec{
		Name: "task", Label: "Task", Group: input.TargetGroup, Auto: "classification for text, a label, a target of 0 and 1, or the learner svm; otherwise regression",
		Help:    "Whether the target is a quantity or a class. Several classes are regressed one against the rest, and separated one against one.",
		Choices: []param.Option{{Value: regression, Label: "Regression"}, {Value: classification, Label: "Classification"}},
	}).DefaultWhen(input.UsesSVM, classification)
)

// Fit is a tuned model of a table.
var Fit = &study.Study{
	Name: "fit", Title: "Fit", Run: runFit,
	About: "Kernel ridge and Gaussian-process regression, or classification, on your own data: tuned, scored on held-out rows, and ready to predict.",
	Params: param.Join(
		input.Data.ByDefault(input.GaussianData), input.GeneratedDim.ByDefault(3), rows, input.TableParams, gaps, splitBy, input.Seed, predict, second.PartsReadLike(),
		input.Learner, kernelParams, neighbours, centres,
		input.Ridge.Automatic("tuned").Sliding(1e-6, 100).When(input.UsesRidge), input.Cost.Automatic("tuned").When(input.UsesSVM),
		input.Target, input.Noise, task, KeepModel),
	Presets: []study.Preset{
		{Title: "A formula with noise"},
		{Title: "T-shirt or trouser", Query: "data=fashion-mnist&samples=2000&pca=20"},
		{Title: "Ten classes, by SVM", Query: "data=fashion-mnist-10&samples=2000&pca=30&learner=svm"},
		{Title: "Three kernels", Query: "compare=kernel=gaussian&compare=kernel=laplace&compare=kernel=ntk"},
	},
}

func runFit(ctx context.Context, r *study.Run) (*report.Result, error) {
	problem, err := poseProblem(ctx, r)
	if err != nil {
		return nil, err
	}
	r.Stage("Preparing the data")
	scored, err := problem.HoldOut(ctx, r.Pool)
	if err != nil {
		return nil, blameSetting(err)
	}
	settings, err := tune(ctx, r, problem, scored)
	if err != nil {
		return nil, blameSetting(err)
	}
	evaluation, err := problem.Evaluate(ctx, r.Pool, scored, settings.Settings, r.Stage("Fitting"))
	if err != nil {
		return nil, blameSetting(err)
	}
	r.Caveats(scored.Transform.Notes...)
	r.Caveats(evaluation.Notes...)
	switch learner := settings.Learner.(type) {
	case model.Local:
		r.Caveat("With this many rows the fit is local: each prediction is an exact regression on the %d nearest rows. It has no leave-one-out error or marginal likelihood.", learner.Neighbours)
	case model.Centres:
		r.Caveat("All rows are regressed on the kernel’s values at no more than %d of them, the centres. This fit has no leave-one-out error or marginal likelihood.", learner.Count)
	}
	if evaluation.Iterated {
		r.Caveat("Past %s the fit is iterative: it predicts, but leaves out the leave-one-out error, the marginal likelihood and the intervals.", report.Rows.Count(model.FactoredRows(r.Pool)))
	}
	result := fitReport{Values: r.Values, Problem: problem.Problem, Evaluation: evaluation, held: scored.QueryRows, settings: settings, trained: scored.X}.result()
	if problem.Keep {
		result.Note(ModelWarning)
		result.Model, err = save(r, problem.Problem, evaluation)
	}
	return result, err
}

// blameSetting names the parameter that cures a failure of the fit.
func blameSetting(err error) error {
	switch {
	case errors.Is(err, model.ErrTooLarge):
		return input.Data.Blame("%s", err)
	case errors.Is(err, model.ErrOverflow):
		return kernels.Choice.Blame("%s; lower its power, depth or weight variance", err)
	case errors.Is(err, svm.ErrNoSeparator):
		return input.Cost.Blame("%s; use a lower cost", err)
	}
	return input.BlameRidge(err)
}

// A fitProblem has the kernel's matrix too, if that is given.
type fitProblem struct {
	model.Problem
	given kernel.Precomputed
}

// selectRows settles the rows and features of both files.
func (p *fitProblem) selectRows(ctx context.Context, r *study.Run) error {
	t, target, err := input.Supervised(ctx, r, usualGeneratedRows)
	if err != nil {
		return err
	}
	var other *table.Table
	if predict.HasValue(r) && !p.IsNumbered {
		queries, err := second.LoadLike(ctx, r, t, r)
		if err != nil {
			return err
		}
		t, other = table.Align(t, queries.Table)
		r.Caveats(list.Map(other.Notes, func(note string) string { return other.Name + ": " + note })...)
	}
	choice := input.ChoiceToPredict(r, target, dataset.AsMeans)
	choice.SplitBy = splitBy.Of(r)
	if lengths.HasValue(r) {
		choice.Derives, choice.ManyLevels = false, dataset.LeftOut
	}
	if p.Selection, p.given, err = input.Select(ctx, r, t, choice); err != nil {
		return err
	}
	r.Caveats(p.Selection.Notes...)
	switch {
	case other != nil:
		if p.Query, err = p.Selection.Match(other, predict.Name); err == nil {
			r.Caveats(p.Query.Notes...)
		}
	case predict.HasValue(r):
		p.Query, err = second.LoadFurther(ctx, r, &p.given)
		r.Caveat("The kernel between a further row and itself is not given, so its prediction has no variance.")
	}
	return err
}

// poseProblem settles the rows, the features and the task.
func poseProblem(ctx context.Context, r *study.Run) (p fitProblem, err error) {
	p.IsNumbered = input.IsPrecomputed.Holds(r)
	if p.IsNumbered && KeepModel.HasValue(r) {
		return p, kernels.Choice.Blame("%s", errNoMatrix)
	}
	if err := p.selectRows(ctx, r); err != nil {
		return p, err
	}
	available := len(p.Selection.Rows)
	n := min(rows.OrElse(r, available), available)
	if n > input.MaxSamples {
		return p, rows.Blame("%d rows are past the limit of %d; set ‹samples› to use fewer", n, input.MaxSamples)
	}
	rows.Resolve(r, n)
	p.Order, p.Preparation, p.Keep = input.Order(r), input.Preparation(r, p.Selection), KeepModel.HasValue(r)
	p.Rows = p.Order.Of(p.Selection.Rows, "shuffle", 0)[:n]
	p.Classes, err = classesOf(r, p.Problem)
	if err == nil && p.Query != nil {
		err = checkScores(p.Query, p.Classes, predict)
	}
	return p, err
}

// checkScores refuses a file whose scores would not fit in memory.
func checkScores(query *dataset.Selection, classes model.Classes, file param.Handle[string]) error {
	if len(query.Rows)*len(classes) > mostScores {
		return file.Blame("%s and %d classes are past the limit of %s scores; split the file", report.Rows.Count(len(query.Rows)), len(classes), report.Whole(mostScores))
	}
	return nil
}

// classesOf resolves the task.
func classesOf(v *study.Run, p model.Problem) (model.Classes, error) {
	column, usesSVM := p.Selection.Target, input.UsesSVM.Holds(v)
	values := dataset.Distinct(column, p.Rows)
	areWhole := list.All(values, func(value float64) bool { return value == math.Floor(value) })
	if !task.HasValue(v) {
		task.Resolve(v, regression)
		if isFlag := slices.Equal(values, []float64{0, 1}) && !input.Raw.Of(v); isFlag || p.Selection.HoldsClasses(values) {
			task.Resolve(v, classification)
		}
	}
	switch regresses := task.Of(v) == regression; {
	case regresses && (usesSVM || column.Levels != nil):
		return nil, task.Blame("‹task› is regression, which needs a numeric target and ridge regression as ‹learner›")
	case regresses:
		if len(values) > 1 && len(values) <= mostCodes && areWhole && len(p.Rows) > rowsPerCode*len(values) {
			v.Caveat("The target %s has only %d whole values. If they are the codes of classes, set ‹task› to classification.", column.Name, len(values))
		}
		return nil, nil
	case len(values) > 2 && column.Levels == nil && (!areWhole || 2*len(values) > len(p.Rows)):
		return nil, input.Target.Blame("the target %s is a measurement with %d distinct values, not classes; to regress it, set ‹learner› to ridge", column.Name, len(values))
	case len(values) < 2:
		return nil, input.Target.Blame("the target %s has a single class here, so there is nothing to tell apart", column.Name)
	case len(values) > dataset.MaxClasses:
		return nil, input.Target.Blame("the target %s has %d distinct values, and the limit is %d classes", column.Name, len(values), dataset.MaxClasses)
	}
	return values, nil
}
