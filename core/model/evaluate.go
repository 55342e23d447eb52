package model

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/dataset"
	"kernelscope/core/linalg"
	"kernelscope/core/solve"
	"kernelscope/core/work"
)

const (
	// MostFactoredRows is the most for which a tuned fit is exact, whatever the memory.
	MostFactoredRows  = 8000
	mostWidenedRows   = 2000 // past this, tuning has seen too few of the rows to flatter the intervals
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
	LeftOut        float64 // the score of leaving out each row in turn
	LeftOutSquares float64 // its mean squared error on the outputs
	Iterated       bool    // so there is no leave-one-out error, likelihood or variance
	Copies         int     // rows that were merged with an earlier one
	Ahead          float64 // the score on the last rows of a fit to the earlier ones, if they are ordered in time
	Sharpness      float64 // see Classes.Probabilities
	Effects        []Effect
	Transform      *dataset.Transform // of the model
	Features       int
	Notes          []string
}

// A job is one fit, and what is wanted of it while its factor exists.
type job struct {
	Sample
	Settings
	Queries     linalg.Matrix
	Variations  linalg.Matrix // further queries, of which only the means are wanted
	LeaveOneOut bool
	Budget      int
}

type fitted struct {
	Model      *Model
	Prediction Prediction
	LeftOut    linalg.Matrix
	Varied     linalg.Matrix
}

func (j job) run(ctx context.Context, pool work.Pool, method solve.Method, progress func(float64)) (f fitted, err error) {
	f.Model, err = Fit(ctx, pool, j.Sample, j.Settings, method, progress)
	if err != nil {
		return fitted{}, err
	}
	if j.LeaveOneOut && f.Model.IsProcess {
		if f.LeftOut, err = f.Model.LeaveOneOut(ctx); err != nil {
			return fitted{}, err
		}
		if j.Intercept && j.Y.Rows == 1 && j.X.Rows <= mostWidenedRows {
			f.Model.widen(f.LeftOut)
		}
	}
	if j.Variations.Rows > 0 {
		varied, err := f.Model.predict(ctx, j.Variations, false)
		if f.Varied = varied.Means; err != nil {
			return fitted{}, err
		}
	}
	f.Prediction, err = f.Model.Predict(ctx, j.Queries)
	f.Model.process = nil // the factor's memory goes to the next job
	return f, err
}

// runSpread is for a fit that is local or on centres, whose work lies in predicting and is spread over the workers.
func (j job) runSpread(ctx context.Context, pool work.Pool, progress func(float64)) (f fitted, err error) {
	if f.Model, err = Fit(ctx, pool, j.Sample, j.Settings, solve.AlwaysFactor, nil); err != nil {
		return f, err
	}
	if f.Prediction, err = f.Model.PredictOn(ctx, pool, j.Queries, progress); err != nil {
		return f, err
	}
	varied, err := f.Model.PredictOn(ctx, pool, j.Variations, func(float64) {})
	f.Varied = varied.Means
	return f, err
}

func (j job) iterates(pool work.Pool) bool {
	return j.isExact() && j.X.Rows > FactoredRows(pool)
}

func (j job) spreads() bool { return j.Neighbours > 0 || j.Centres > 0 }

// takesAllWorkers reports a job that cannot run beside another.
func (j job) takesAllWorkers(pool work.Pool) bool {
	return j.iterates(pool) || j.spreads() || j.Cost > 0 && j.Y.Rows > 1
}

// runHere factors on the worker that it is called on.
func (j job) runHere(ctx context.Context, memory *work.Memory) (fitted, error) {
	memory.Release()
	return j.run(ctx, work.NewLocal(1, j.Budget), solve.AlwaysFactor, nil)
}

var fitTask = work.Define("fit", func(ctx context.Context, memory *work.Memory, j job) (fitted, error) {
	return j.runHere(ctx, memory)
})

func (s Split) job(settings Settings) (j job, place []int) {
	j = job{Sample: Sample{X: s.X, Y: s.Y}, Settings: settings, Queries: s.Queries}
	if settings.Cost == 0 {
		j.Sample, place = Merge(s.X, s.Y)
	}
	return j, place
}

// Evaluate scores the fit to the training rows of the split that HoldOut gave. It also fits all rows, unless they are
// many and there is nothing to predict or keep.
func (p Problem) Evaluate(ctx context.Context, pool work.Pool, scored Split, settings Settings, progress func(float64)) (Evaluation, error) {
	scoredJob, _ := scored.job(settings)
	variations := p.vary(scored)
	scoredJob.Variations = variations.queries
	jobs := []job{scoredJob}
	ahead, err := p.holdOutLast(ctx, pool)
	if err != nil {
		return Evaluation{}, err
	}
	if ahead.QueryRows != nil {
		aheadJob, _ := ahead.job(settings)
		jobs = append(jobs, aheadJob)
	}
	whole, place := scored, []int(nil)
	isLarge := scoredJob.X.Rows > MostFactoredRows && scoredJob.takesAllWorkers(pool)
	fitsWhole := !isLarge || p.Keep || p.Query != nil
	if fitsWhole {
		if whole, err = p.Whole(ctx, pool); err != nil {
			return Evaluation{}, err
		}
		var wholeJob job
		wholeJob, place = whole.job(settings)
		wholeJob.LeaveOneOut, jobs[0].LeaveOneOut = true, wholeJob.X.Rows <= mostWidenedRows
		jobs = slices.Insert(jobs, 0, wholeJob)
	}
	fits, err := runAll(ctx, pool, jobs, progress)
	if err != nil {
		return Evaluation{}, err
	}
	if !fitsWhole {
		fits = slices.Insert(fits, 0, fitted{})
	}

	truth := p.Truth(scored.QueryRows)
	e := Evaluation{
		Model: fits[0].Model, Queried: fits[0].Prediction, Held: fits[1].Prediction,
		Test: p.Classes.Score(fits[1].Prediction.Means, truth), Flat: p.Classes.Score(Constant(scored.Y, len(truth)), truth),
		Linear: math.NaN(), LeftOut: math.NaN(), LeftOutSquares: math.NaN(),
		Iterated: jobs[0].iterates(pool), Copies: scored.Copies, Features: whole.X.Cols, Notes: whole.Transform.Notes,
		Transform: whole.Transform, Effects: variations.effects(fits[1].Varied), Ahead: math.NaN(),
	}
	if p.IsNumbered { // a further row's own value is not given
		e.Queried.Variances = nil
	}
	if ahead.QueryRows != nil {
		e.Ahead = p.Classes.Score(fits[2].Prediction.Means, p.Truth(ahead.QueryRows))
	}
	unseen, unseenTruth := e.Held.Means, truth
	if left := fits[0].LeftOut; left.Rows > 0 {
		byRow := left.PickCols(place)
		miss := floats.Distance(byRow.Data, whole.Y.Data, 2)
		unseen, unseenTruth = byRow, p.Truth(p.Rows) // these are five times as many
		e.LeftOut, e.LeftOutSquares = p.Classes.Score(unseen, unseenTruth), miss*miss/float64(len(byRow.Data))
	}
	if p.Classes != nil {
		e.Sharpness = p.Classes.calibrate(unseen, unseenTruth)
	}
	if len(truth) > 0 && !p.IsNumbered && min(scored.X.Rows, scored.X.Cols) <= mostBaselineWidth {
		means, err := Linear(ctx, scored.X, scored.Y, scored.Queries)
		if err != nil {
			return e, err
		}
		e.Linear = p.Classes.Score(means, truth)
	}
	return e, nil
}

// runAll runs the jobs, of which the first is the largest, side by side as far as the budget allows. Those that
// spread over all the workers take turns.
func runAll(ctx context.Context, pool work.Pool, jobs []job, progress func(float64)) ([]fitted, error) {
	fits, done := make([]fitted, len(jobs)), 0.0
	within := func(fraction float64) { progress((done + fraction) / float64(len(jobs))) }
	if jobs[0].takesAllWorkers(pool) {
		for i, j := range jobs {
			var err error
			if j.spreads() {
				fits[i], err = j.runSpread(ctx, pool, within)
			} else {
				fits[i], err = j.run(ctx, pool, solve.Fastest, within)
			}
			if err != nil {
				return nil, err
			}
			done++
		}
		return fits, nil
	}
	if jobs[0].Cost == 0 {
		pool = work.Sharing(pool, solve.FactorBytes(jobs[0].X.Rows))
	}
	within(0)
	err := fitTask.Each(ctx, pool, len(jobs), func(i int) job {
		jobs[i].Budget = work.Share(pool)
		return jobs[i]
	}, func(i int, f fitted) {
		fits[i] = f
		done++
		within(0)
	})
	return fits, err
}
