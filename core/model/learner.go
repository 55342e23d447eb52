package model

import (
	"cmp"
	"context"
	"encoding/gob"

	"kernelscope/core/linalg"
	"kernelscope/core/solve"
	"kernelscope/core/work"
)

// A Learner is one way from a sample and a kernel to predictions. Each is plain data, and passes the same checks.
type Learner interface {
	// fit fills in the model's weights, if it has any.
	fit(ctx context.Context, pool work.Pool, m *Model, method solve.Method, progress func(float64)) error
	// predict works where it is called, at points that are stretched.
	predict(ctx context.Context, m *Model, x linalg.Matrix, withVariances bool) (Prediction, error)
	// predictOn uses the workers of a pool, at prepared rows.
	predictOn(ctx context.Context, pool work.Pool, m *Model, x linalg.Matrix, progress func(float64)) (Prediction, error)
	// takesAllWorkers reports that a fit of this sample cannot run beside another.
	takesAllWorkers(pool work.Pool, s Sample) bool
}

type (
	// Exact is regression with the whole kernel matrix.
	Exact struct{}
	// Local is regression with a radial kernel on each query's nearest rows.
	Local struct{ Neighbours int }
	// Centres is regression on the kernel's values at some of the rows.
	Centres struct{ Count int }
	// Machine is a support vector machine on targets of +-1, whose rows must not be merged.
	Machine struct{ Cost float64 }
)

func init() {
	for _, learner := range []Learner{Exact{}, Local{}, Centres{}, Machine{}} {
		gob.Register(learner)
	}
}

func (s Settings) learner() Learner { return cmp.Or(s.Learner, Learner(Exact{})) }

// uses reports whether the settings have a learner of some type.
func uses[L Learner](s Settings) bool {
	_, is := s.learner().(L)
	return is
}

// fitsWhenPredicting reports a learner that keeps only the rows.
func (s Settings) fitsWhenPredicting() bool { return uses[Local](s) || uses[Centres](s) }

type predictJob struct {
	Model   *Model
	Queries linalg.Matrix
}

var predictTask = work.Define("predict", func(ctx context.Context, _ *work.Memory, j predictJob) (Prediction, error) {
	return j.Model.Predict(ctx, j.Queries)
})
