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

func (Exact) fit(ctx context.Context, pool work.Pool, m *Model, method solve.Method, progress func(float64)) error {
	k := operator.New(pool, m.Kernel, m.X)
	defer k.Close()
	process, err := m.solver(k, method, progress).Process(ctx, m.Y, m.Intercept)
	if err != nil {
		return err
	}
	m.Weights, m.Intercepts = process.Weights, process.Intercepts
	if method != solve.AlwaysFactor {
		return nil
	}
	m.IsProcess, m.process = true, process
	return m.weigh(ctx)
}

func (Exact) predict(ctx context.Context, m *Model, x linalg.Matrix, withVariances bool) (p Prediction, err error) {
	if withVariances {
		p, err = m.predictWithVariances(ctx, x)
	} else {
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

func (Exact) predictOn(ctx context.Context, pool work.Pool, m *Model, x linalg.Matrix, _ func(float64)) (Prediction, error) {
	return predictTask.On(ctx, pool, 0, predictJob{m, x})
}

// takesAllWorkers holds for a fit that iterates.
func (Exact) takesAllWorkers(pool work.Pool, s Sample) bool { return s.X.Rows > FactoredRows(pool) }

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
