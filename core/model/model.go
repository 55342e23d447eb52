// Package model fits a predictor to labelled points, tunes it, scores it on rows that it has not seen, and predicts
// with it.
package model

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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

	Stretch    linalg.Vector // a factor for each coordinate, which gives each a length of its own; may be nil
	Neighbours int           // above 0, regression with a radial kernel on that many nearest rows
	Centres    int           // above 0, regression on the kernel's values at that many rows
}

// isExact reports regression with the whole kernel matrix.
func (s Settings) isExact() bool { return s.Cost == 0 && s.Neighbours == 0 && s.Centres == 0 }

func (s Settings) stretched(x linalg.Matrix) linalg.Matrix {
	if s.Stretch == nil {
		return x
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
	Widening      float64 // if above 1, the factor on an interval's variance that the leave-one-out errors call for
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
	copies, logCounts := floats.Sum(m.Counts)-float64(m.X.Rows), 0.0
	for _, count := range m.Counts {
		logCounts += math.Log(count)
	}
	for output, scatter := range slices.Backward(m.Scatter) {
		m.Amplitude = 1
		if m.Intercept { // exact copies say nothing about the noise, so it goes by the distinct points
			m.Amplitude = max(m.process.Misfits[output], 0) / float64(m.X.Rows)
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
		for _, variance := range variances {
			p.Variances, p.Noises = append(p.Variances, variance), append(p.Noises, max(1, m.Widening)*(variance+m.Noise())-variance)
		}
		return err
	})
	return p, err
}

// LeaveOneOut returns, for each output of a process, the prediction of each point by a fit without it.
func (m *Model) LeaveOneOut(ctx context.Context) (linalg.Matrix, error) {
	process, err := m.asProcess(ctx)
	if err != nil {
		return linalg.Matrix{}, err
	}
	predictions, err := process.LeaveOneOut(ctx)
	if err == nil {
		linalg.Combine(1, m.Y.Data, -1, predictions.Data)
	}
	return predictions, err
}

// widen makes the 95% interval hold that share of the leave-one-out errors, which may have heavier tails than normal.
func (m *Model) widen(leftOut linalg.Matrix) {
	const share, normalSquare = 0.95, 3.841459 // the square of a normal variable is below that so often
	squares := make([]float64, m.X.Rows)
	for i, predicted := range leftOut.Row(0) { // a residual's variance is the amplitude over (A^-1)_ii, which is weight/residual
		squares[i] = (m.Y.At(0, i) - predicted) * m.Weights.At(0, i) / m.Amplitude
	}
	slices.Sort(squares)
	rank := min(len(squares), int(math.Ceil(share*float64(len(squares)+1))))
	if widening := squares[rank-1] / normalSquare; widening > 1 && !math.IsInf(widening, 0) {
		m.Widening = widening
	}
}
