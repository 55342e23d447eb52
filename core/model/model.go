// Package model fits a predictor to labelled points, tunes it, scores it on rows that it has not seen, and predicts
// with it.
package model

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/solve"
	"kernelscope/core/work"
)

// Settings say what is fitted.
type Settings struct {
	Kernel    kernel.Kernel
	Design    kernel.Design // what is made of it. In a Model that is done.
	Ridge     float64
	Intercept bool    // also scales the process's variance to the targets
	Learner   Learner // nil stands for Exact

	Metric  Metric
	Stretch linalg.Vector // in place of a metric, a factor for each coordinate; may be nil
}

func (s Settings) stretched(x linalg.Matrix) linalg.Matrix {
	if s.Stretch == nil {
		return s.Metric.apply(x)
	}
	x = x.Clone()
	for i := range x.Rows {
		floats.Mul(x.Row(i), s.Stretch)
	}
	return x
}

// A Model is a fit. It is plain data, which can be sent to another worker or saved.
type Model struct {
	Settings
	Sample                   // stretched
	Weights    linalg.Matrix // a row for each output, a column for each point
	Intercepts linalg.Vector

	// Of a regression that was factored, and so is a Gaussian process too:
	IsProcess     bool
	Amplitude     float64 // the factor on the first output's covariance
	LogLikelihood float64 // of the rows before merging

	Objective float64 // of a support vector machine

	// These exist where it was fitted. Elsewhere they are made again when needed.
	process *solve.Process
	centres *centreFit
}

// A Prediction is what a model says about some points.
type Prediction struct {
	Means     linalg.Matrix // a row for each output, a column for each point
	Variances linalg.Vector // of the noise-free function, for a process with one output
	Noises    linalg.Vector // the variances to add for a new observation
	Chances   linalg.Matrix // a row for each class, once it is calibrated
}

// Pick returns what it says about some of its points.
func (p Prediction) Pick(points []int) Prediction {
	picked := Prediction{Means: p.Means.PickCols(points)}
	if p.Variances != nil {
		picked.Variances, picked.Noises = list.Pick(p.Variances, points), list.Pick(p.Noises, points)
	}
	if p.Chances.Rows > 0 {
		picked.Chances = p.Chances.PickCols(points)
	}
	return picked
}

// Outputs returns what Classes decide by: the means or, with chances, numbers that rank the classes as those do.
func (p Prediction) Outputs() linalg.Matrix {
	switch p.Chances.Rows {
	case 0:
		return p.Means
	case 2:
		return linalg.FromRows(floats.SubTo(make([]float64, p.Chances.Cols), p.Chances.Row(1), p.Chances.Row(0)))
	}
	return p.Chances
}

// Fit fits within the pool's budget. Regression is factored here if the method says so, and otherwise may iterate on
// the pool's workers.
func Fit(ctx context.Context, pool work.Pool, sample Sample, settings Settings, method solve.Method, progress func(float64)) (*Model, error) {
	m := &Model{Settings: settings, Sample: sample}
	m.X = settings.stretched(sample.X)
	m.applyDesign()
	return m, m.learner().fit(ctx, pool, m, method, progress)
}

func (m *Model) applyDesign() {
	m.Kernel, m.Design = m.Design.Apply(m.Kernel, m.X), kernel.Design{}
}

// Predict evaluates the model at the rows of x.
func (m *Model) Predict(ctx context.Context, x linalg.Matrix) (Prediction, error) {
	return m.predict(ctx, x, m.IsProcess && m.Weights.Rows == 1)
}

func (m *Model) predict(ctx context.Context, x linalg.Matrix, withVariances bool) (Prediction, error) {
	return m.learner().predict(ctx, m, m.stretched(x), withVariances)
}

// PredictOn is Predict on all the workers of a pool, where that pays.
func (m *Model) PredictOn(ctx context.Context, pool work.Pool, x linalg.Matrix, progress func(float64)) (Prediction, error) {
	return m.learner().predictOn(ctx, pool, m, x, progress)
}
