package model

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
	"kernelscope/core/solve"
	"kernelscope/core/work"
)

const (
	// MostFactoredRows is the most for which a tuned fit is exact, whatever the memory.
	MostFactoredRows  = 8000
	mostBaselineWidth = 4000
)

// FactoredRows returns the most rows whose regression is factored. Past that it iterates, and is no process.
func FactoredRows(pool work.Pool) int { return min(MostFactoredRows, solve.MaxFactored(pool.Budget())) }

// An Evaluation is a fit on all rows, and how a fit without some rows did on those. A score is a mean squared error
// or an accuracy, and NaN where there is none.
type Evaluation struct {
	Model          *Model     // nil if it is large, and there is nothing to predict
	Queried, Held  Prediction // at the problem's further rows, and at the held-out ones
	Test           float64
	Linear, Flat   float64 // the baselines' scores on the held-out rows
	BeatsFlat      bool    // by more than chance
	LeftOut        float64 // the score of leaving out in turn each row that the metric was not learned from
	LeftOutSquares float64 // its mean squared error on the outputs
	Iterated       bool    // so there is no leave-one-out error, likelihood or variance
	Ahead          float64 // the score on the last rows of a fit to the earlier ones, if they are ordered in time
	Unseen         float64 // that on individuals of which a fit has seen no row, if rows repeat individuals
	Repeats
	Calibration
	Effects   []Effect
	Transform *dataset.Transform // of the model
	Features  int
	Notes     []string
}

// A part is a split with its fit. One that is not wanted has no rows.
type part struct {
	Split
	fitted
	place []int // of each training row among the fit's points
}

// parts are the fits of an evaluation, the largest first.
type parts struct{ whole, scored, ahead, unseen part }

// Evaluate scores the fit to the training rows of the split that HoldOut gave. It also fits all rows, unless they are
// many and there is nothing to predict or keep.
func (p Problem) Evaluate(ctx context.Context, pool work.Pool, scored Split, settings Settings, progress func(float64)) (Evaluation, error) {
	all, err := p.split(ctx, pool, scored, settings)
	if err != nil {
		return Evaluation{}, err
	}
	variations := p.vary(scored)
	iterated, err := all.fit(ctx, pool, settings, variations.queries, progress)
	if err != nil {
		return Evaluation{}, err
	}
	kept := all.scored
	if all.whole.Model != nil {
		kept = all.whole
	}
	e := Evaluation{
		Model: all.whole.Model, Iterated: iterated, Repeats: scored.Repeats, Effects: variations.effects(all.scored.Varied),
		Transform: kept.Transform, Features: kept.X.Cols, Notes: kept.Transform.Notes,
	}
	if err := p.calibrate(ctx, &e, all, settings); err != nil {
		return e, err
	}
	if p.IsNumbered { // a further row's own value is not given
		e.Queried.Variances = nil
	}
	if err := p.score(ctx, &e, all); err != nil {
		return e, err
	}
	if p.Classes == nil && e.Unseen > 0 {
		e.NewLevelVariance = e.Unseen
	}
	e.WidenForNewLevels(p.Query, e.Queried)
	return e, nil
}

func (p Problem) split(ctx context.Context, pool work.Pool, scored Split, settings Settings) (all parts, err error) {
	if settings.Metric.IsLearned() { // it holds in the coordinates that it was learned in, and its rows stay the first
		p.Preparation.Like = scored.Transform
		p.Rows = slices.Concat(scored.Rows, p.Order.Of(scored.QueryRows, "joined", 0))
	}
	all.scored.Split = scored
	if all.ahead.Split, err = p.holdOutLast(ctx, pool); err != nil {
		return all, err
	}
	if all.unseen.Split, err = p.holdOutIndividuals(ctx, pool); err != nil {
		return all, err
	}
	isLarge := scored.X.Rows > MostFactoredRows && job{Sample: Sample{X: scored.X, Y: scored.Y}, Settings: settings}.takesAllWorkers(pool)
	if !isLarge || p.Keep || p.Query != nil {
		all.whole.Split, err = p.Whole(ctx, pool)
	}
	return all, err
}

// fit reports whether the largest fit iterated.
func (all *parts) fit(ctx context.Context, pool work.Pool, settings Settings, variations linalg.Matrix, progress func(float64)) (bool, error) {
	wanted := list.Filter([]*part{&all.whole, &all.scored, &all.ahead, &all.unseen}, func(p *part) bool { return p.Rows != nil })
	jobs := list.Map(wanted, func(p *part) (j job) {
		p.Repeats = all.scored.Repeats
		j, p.place = p.job(settings)
		j.LeaveOneOut = p == &all.whole
		if p == &all.scored {
			j.Variations = variations
		}
		return j
	})
	fits, err := runAll(ctx, pool, jobs, progress)
	for i := 0; i < len(fits) && err == nil; i++ {
		wanted[i].fitted = fits[i]
	}
	return jobs[0].iterates(pool), err
}

// evidenceOf leaves each row out in turn if the fit can, which gives up to five times as many as were held out.
func (p Problem) evidenceOf(all parts, settings Settings) (e evidence, isLeftOut bool) {
	whole, scored := all.whole, all.scored
	if whole.LeftOut.Variances == nil || p.Selection.SplitBy != nil { // a row that is left out alone still has its group
		return evidence{scored.Prediction, scored.Queries, p.Truth(scored.QueryRows), scored.QueryRows}, false
	}
	unseen := list.Filter(list.Count(len(whole.Rows)), func(i int) bool { return whole.place[i] >= settings.Metric.Taught || i >= len(scored.Rows) })
	rows := list.Pick(whole.Rows, unseen)
	prediction := whole.Model.leftOutRows(whole.LeftOut, whole.Y.PickCols(unseen), list.Pick(whole.place, unseen))
	return evidence{prediction, whole.X.Pick(unseen), p.Truth(rows), rows}, true
}

// calibrate also scores the rows that were left out.
func (p Problem) calibrate(ctx context.Context, e *Evaluation, all parts, settings Settings) (err error) {
	seen, isLeftOut := p.evidenceOf(all, settings)
	e.LeftOut, e.LeftOutSquares = math.NaN(), math.NaN()
	if isLeftOut {
		miss := floats.Distance(seen.Means.Data, p.Classes.Encode(seen.truth).Data, 2)
		e.LeftOut, e.LeftOutSquares = p.Classes.Score(seen.Means, seen.truth), miss*miss/float64(len(seen.Means.Data))
	}
	if e.Calibration, err = seen.calibrate(ctx, settings, p.Classes, func(int) bool { return true }); err != nil {
		return err
	}
	if e.Held, err = seen.calibrateHeld(ctx, settings, p.Classes, all.scored.Split, all.scored.Prediction); err != nil {
		return err
	}
	if p.Query != nil {
		e.Queried, err = e.Apply(ctx, settings, p.Classes, all.whole.Queries, all.whole.Prediction)
	}
	return err
}

func (p Problem) score(ctx context.Context, e *Evaluation, all parts) error {
	scored, truth := all.scored, p.Truth(all.scored.QueryRows)
	flat := Constant(scored.Y, len(truth))
	e.Test, e.Flat, e.Linear = p.Classes.Score(e.Held.Outputs(), truth), p.Classes.Score(flat, truth), math.NaN()
	e.BeatsFlat = p.Classes.beats(e.Held.Outputs(), flat, truth, scored.Groups)
	scoreOf := func(other part) float64 {
		if p.Classes != nil {
			other.Prediction.Chances = e.Odds.chances(p.Classes, other.Prediction.Means)
		}
		return p.Classes.Score(other.Prediction.Outputs(), p.Truth(other.QueryRows))
	}
	e.Ahead, e.Unseen = scoreOf(all.ahead), scoreOf(all.unseen)
	if len(truth) == 0 || p.IsNumbered || min(scored.X.Rows, scored.X.Cols) > mostBaselineWidth {
		return nil
	}
	means, err := Linear(ctx, scored.X, scored.Y, scored.Queries)
	if err == nil {
		e.Linear = p.Classes.Score(means, truth)
	}
	return err
}
