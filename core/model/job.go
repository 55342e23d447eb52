package model

import (
	"context"

	"kernelscope/core/linalg"
	"kernelscope/core/solve"
	"kernelscope/core/work"
)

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
	LeftOut    leftOut
	Varied     linalg.Matrix
}

func (j job) run(ctx context.Context, pool work.Pool, method solve.Method, progress func(float64)) (f fitted, err error) {
	f.Model, err = Fit(ctx, pool, j.Sample, j.Settings, method, progress)
	if err != nil {
		return fitted{}, err
	}
	if j.LeaveOneOut && f.Model.IsProcess {
		if f.LeftOut, err = f.Model.leaveOut(ctx); err != nil {
			return fitted{}, err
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

func (j job) iterates(pool work.Pool) bool { return uses[Exact](j.Settings) && j.takesAllWorkers(pool) }

func (j job) takesAllWorkers(pool work.Pool) bool { return j.learner().takesAllWorkers(pool, j.Sample) }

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
	if !uses[Machine](settings) {
		j.Sample, place = s.sample()
	}
	return j, place
}

// runAll runs the jobs, of which the first is the largest, side by side as far as the budget allows. Those that
// spread over all the workers take turns.
func runAll(ctx context.Context, pool work.Pool, jobs []job, progress func(float64)) ([]fitted, error) {
	fits, done := make([]fitted, len(jobs)), 0.0
	within := func(fraction float64) { progress((done + fraction) / float64(len(jobs))) }
	if jobs[0].takesAllWorkers(pool) {
		for i, j := range jobs {
			var err error
			if j.fitsWhenPredicting() {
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
	if uses[Exact](jobs[0].Settings) {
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
