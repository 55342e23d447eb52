// Package model fits a predictor to labelled points, tunes it, scores it on rows that it has not seen, and predicts
// with it.
package model

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/solve"
	"kernelscope/core/work"
)

// Settings say what is fitted.
type Settings struct {
	Kernel    kernel.Kernel
	Design    kernel.Design // what is made of it. In a Model that is done.
	Ridge     float64
	Intercept bool    // also scales the process's variance to the targets
	Cost      float64 // above 0, a support vector machine on targets of +-1, whose rows must not be merged

	Metric     Metric
	Stretch    linalg.Vector // a factor for each coordinate, which gives each a length of its own; may be nil
	Neighbours int           // above 0, regression with a radial kernel on that many nearest rows
	Centres    int           // above 0, regression on the kernel's values at that many rows
}

// isExact reports regression with the whole kernel matrix.
func (s Settings) isExact() bool { return s.Cost == 0 && s.Neighbours == 0 && s.Centres == 0 }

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
	if settings.Neighbours > 0 || settings.Centres > 0 { // the work is done when predicting
		return m, nil
	}
	if settings.Cost > 0 {
		return m, m.separate(ctx, pool, progress)
	}
	k := operator.New(pool, m.Kernel, m.X)
	defer k.Close()
	process, err := m.solver(k, method, progress).Process(ctx, m.Y, m.Intercept)
	if err != nil {
		return nil, err
	}
	m.Weights, m.Intercepts = process.Weights, process.Intercepts
	if method != solve.AlwaysFactor {
		return m, nil
	}
	m.IsProcess, m.process = true, process
	return m, m.weigh(ctx)
}

func (m *Model) applyDesign() {
	m.Kernel, m.Design = m.Design.Apply(m.Kernel, m.X), kernel.Design{}
}

func (m *Model) solver(k solve.Operator, method solve.Method, progress func(float64)) *solve.Solver {
	return solve.New(solve.System{K: k, Ridge: m.Ridge, Counts: m.Counts, Method: method, Progress: progress})
}

// asProcess factors again if the model has been moved. That took no more than its budget before.
func (m *Model) asProcess(ctx context.Context) (_ *solve.Process, err error) {
	if m.process == nil {
		k := operator.Local(m.Kernel, m.X, solve.FactorBytes(m.X.Rows))
		m.process, err = m.solver(k, solve.AlwaysFactor, nil).Process(ctx, m.Y, m.Intercept)
	}
	return m.process, err
}

// weigh sets the log marginal likelihood and the amplitude: the most likely one, or 1 without an intercept.
func (m *Model) weigh(ctx context.Context) error {
	copies, observations, logCounts := floats.Sum(m.Counts)-float64(m.X.Rows), float64(m.X.Rows), 0.0
	for i, count := range m.Counts {
		logCounts += math.Log(count)
		if m.isReplicated(i) && m.Ridge > 0 { // exact copies say nothing about the noise
			observations += count - 1
		}
	}
	for output := m.Y.Rows - 1; output >= 0; output-- {
		scatter := floats.Sum(m.Scatter.Row(output))
		m.Amplitude = 1
		if m.Intercept {
			m.Amplitude = max(m.process.Misfits[output], 0) / observations
		}
		if m.Intercept && m.Ridge > 0 {
			m.Amplitude += scatter / m.Ridge / observations
		}
		distinct, err := m.process.LogLikelihood(ctx, output, m.Amplitude)
		if err != nil {
			return err
		}
		m.LogLikelihood += distinct
		if copies > 0 {
			m.LogLikelihood -= (scatter/m.Noise() + copies*math.Log(2*math.Pi*m.Noise()) + logCounts) / 2
		}
	}
	return nil
}

// Noise returns the variance of an observation about the function.
func (m *Model) Noise() float64 { return m.Amplitude * m.Ridge }

// Predict evaluates the model at the rows of x.
func (m *Model) Predict(ctx context.Context, x linalg.Matrix) (Prediction, error) {
	return m.predict(ctx, x, m.IsProcess && m.Weights.Rows == 1)
}

func (m *Model) predict(ctx context.Context, x linalg.Matrix, withVariances bool) (p Prediction, err error) {
	switch x = m.stretched(x); {
	case m.Neighbours > 0:
		return m.predictLocally(ctx, x)
	case m.Centres > 0:
		if err := m.fitCentres(ctx, work.NewLocal(1, 0), func(float64) {}); err != nil {
			return p, err
		}
		return m.centres.predict(ctx, x)
	case m.Cost > 0 && m.Y.Rows > 1:
		p.Means, err = m.duel(ctx, x)
		return p, err
	case withVariances:
		p, err = m.predictWithVariances(ctx, x)
	default:
		p.Means, err = operator.Predict(ctx, m.Kernel, m.X, m.Weights, x)
	}
	if err != nil {
		return p, err
	}
	for output, intercept := range m.Intercepts {
		floats.AddConst(intercept, p.Means.Row(output))
	}
	return p, nil
}

func (m *Model) predictWithVariances(ctx context.Context, x linalg.Matrix) (Prediction, error) {
	p := Prediction{Means: linalg.New(1, x.Rows)}
	err := operator.Cross(ctx, m.Kernel, x, m.X, func(first int, cross linalg.Matrix) error {
		for i := range cross.Rows {
			p.Means.Set(0, first+i, linalg.Dot(m.Weights.Row(0), cross.Row(i)))
		}
		process, err := m.asProcess(ctx)
		if err != nil {
			return err
		}
		variances, err := process.Variances(ctx, cross, kernel.Diagonal(m.Kernel, x.RowRange(first, first+cross.Rows)))
		linalg.Scale(m.Amplitude, variances)
		p.Variances, p.Noises = append(p.Variances, variances...), append(p.Noises, slices.Repeat([]float64{m.Noise()}, len(variances))...)
		return err
	})
	return p, err
}
