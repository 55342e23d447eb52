package fitting

import (
	"context"
	"errors"
	"slices"
	"strings"

	"kernelscope/core/internal/list"
	"kernelscope/core/model"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
	"kernelscope/core/table"
)

// ModelWarning is what a user must know before passing a model on.
const ModelWarning = "A saved model holds its training rows, standardised, with their targets. Share it only where you would share those."

var (
	// KeepModel asks a fit for its model as a file.
	KeepModel = param.NewChoice(param.Spec{
		Name: "keep-model", Group: input.DataGroup, Choices: []param.Option{{Value: table.Yes}}, Help: "Also make the model’s file. The command’s --save sets this.",
	})
	// ModelFile names the model that predicts.
	ModelFile = param.NewData(param.Spec{
		Name: "model", Label: "Model", Group: input.DataGroup, Choices: []param.Option{{Label: "None"}}, Invite: "Drop a saved model",
		Help: "A model that fit has saved.",
	})
	savedModel = input.NewRole(ModelFile, input.DataGroup)
)

// Predict applies a saved model.
var Predict = &study.Study{
	Name: "predict", Title: "Predict", Run: runPredict,
	About: "What a saved model predicts for a file, without the data that it was fitted on.",
	Params: param.Join(ModelFile, savedModel.Checksum, input.Data.ByDefault("").With(func(s *param.Spec) {
		s.Label, s.Invite = predict.Label, predict.Invite
		s.Choices = slices.Concat(ModelFile.Choices, input.BundledData)
		s.Help = "The file to predict for. Its columns are matched by name."
	}), input.MainFile.PartsReadLike()),
}

var errNoMatrix = errors.New("a model of a precomputed kernel is not saved; give the kernel between the further rows and these as ‹predict›")

// save returns the file of a fit. It names none of the user's files.
func save(r *study.Run, problem model.Problem, e model.Evaluation) ([]byte, error) {
	kept := param.NamesOf(input.Raw, gaps, input.Learner, kernelParams, neighbours, centres, input.Ridge, input.Cost, input.MainFile.Reading.Inherited())
	settings := list.Filter(r.SpelledOut(), func(s param.Setting) bool { return slices.Contains(kept, s.Name) })
	return model.Saved{
		Model: e.Model, Selection: problem.Selection, Transform: e.Transform, Classes: problem.Classes, Calibration: e.Calibration,
		Params: list.Map(settings, func(s param.Setting) string { return s.Name + "=" + s.Value }),
	}.Bytes()
}

// openModel also returns the values that it was fitted with.
func openModel(ctx context.Context, r *study.Run) (saved model.Saved, fitted param.Values, err error) {
	source, err := savedModel.Find(ctx, r)
	if err != nil {
		return saved, fitted, err
	}
	files, err := source.Files(ctx)
	if err == nil {
		saved, err = model.Open(ctx, files[0])
	}
	request := Fit.Request()
	request.Given[input.Data.Name] = source.Title // so that what belongs to a file applies
	for _, setting := range saved.Params {
		name, value, _ := strings.Cut(setting, "=")
		request.Given[name] = value
	}
	if err == nil {
		fitted, err = request.Values()
	}
	if err == nil && input.IsPrecomputed.Holds(fitted) {
		err = errNoMatrix
	}
	var settings model.Settings
	if err == nil {
		kernels.Choice.OrElse(fitted, usualFamily)
		settings, err = settingsOf(fitted, input.ShapeOf(saved.Selection, saved.X.Cols))
	}
	if err == nil {
		saved.Selection.Raw, saved.Selection.Fills = input.Raw.Of(fitted), gaps.Of(fitted) == input.FillGaps && saved.Transform.Fills != nil
		err = saved.Settle(settings)
	}
	if err != nil && ctx.Err() == nil {
		err = ModelFile.Blame("%s: %s", source.Title, err)
	}
	return saved, fitted, err
}

func runPredict(ctx context.Context, r *study.Run) (*report.Result, error) {
	if !ModelFile.HasValue(r) {
		return nil, &study.MissingError{Param: ModelFile.Name, Name: "a saved model", Reason: "There is no model yet: give one as ‹model›. A fit can save it."}
	}
	saved, fitted, err := openModel(ctx, r)
	if err != nil {
		return nil, err
	}
	if !input.Data.HasValue(r) {
		return nil, &study.MissingError{Param: input.Data.Name, Name: "a file to predict for", Reason: "The model is open. Give a file as ‹data›, and it predicts for that."}
	}
	file, err := input.MainFile.LoadLike(ctx, r, saved.Selection.Table, fitted)
	if err != nil {
		return nil, err
	}
	query, err := saved.Selection.Match(table.AlignTo(saved.Selection.Table, file.Table), input.Data.Name)
	if err != nil {
		return nil, err
	}
	if err := checkScores(query, saved.Classes, input.Data); err != nil {
		return nil, err
	}
	x, err := saved.Transform.Coordinates(ctx, query, query.Rows)
	if err != nil {
		return nil, err
	}
	if saved.IsProcess && saved.X.Rows > model.FactoredRows(r.Pool) {
		saved.IsProcess = false
		r.Caveat("The memory does not hold this model’s factor, so the predictions come without intervals.")
	}
	prediction, err := saved.PredictOn(ctx, r.Pool, x, r.Stage("Predicting"))
	if err == nil {
		prediction, err = saved.Apply(ctx, saved.Settings, saved.Classes, x, prediction)
	}
	if err != nil {
		return nil, input.BlameRidge(err)
	}
	saved.WidenForNewLevels(query, prediction)
	result := &report.Result{}
	result.Say("The model predicts %s for %s.", saved.Selection.Target.Name, report.Rows.Count(len(query.Rows)))
	result.Set("rows_predicted", float64(len(query.Rows)))
	predictor{saved.Selection.Target, saved.Classes, saved.Transform.Cleaning}.addPredictions(result, query, prediction)
	result.Note(slices.Concat(file.Notes, query.Notes)...)
	return result, nil
}
