// Package model fits a predictor to labelled points, tunes it, and predicts with it.
package model

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/solve"
	"kernelscope/core/work"
)

// A Sample is distinct points with their targets. Copies of a point are merged, which changes no prediction, keeps
// them on one side of every split, and lets ridge 0 mean the limit of a vanishing ridge.
type Sample struct {
	X       linalg.Matrix
	Y       linalg.Matrix // a row for each output; the mean over a point's copies
	Counts  linalg.Vector
	Scatter linalg.Vector // for each output, the squares of the copies' deviations from their mean
}

// Merge returns the distinct points in the order in which they first appear, and each row's place among them.
// first gives, for each row, the first row that is equal to it.
func Merge(x, y linalg.Matrix, first []int) (s Sample, place []int) {
	var kept []int
	place = make([]int, len(first))
	for row, original := range first {
		if original == row {
			place[row], kept, s.Counts = len(kept), append(kept, row), append(s.Counts, 0)
		}
		place[row] = place[original]
		s.Counts[place[row]]++
	}
	s.X, s.Y, s.Scatter = x, linalg.New(y.Rows, len(kept)), make([]float64, y.Rows)
	if len(kept) < x.Rows {
		s.X = x.Pick(kept)
	}
	for output := range y.Rows {
		means := s.Y.Row(output)
		for row, value := range y.Row(output) {
			means[place[row]] += value / s.Counts[place[row]]
		}
		for row, value := range y.Row(output) {
			s.Scatter[output] += (value - means[place[row]]) * (value - means[place[row]])
		}
	}
	return s, place
}

// Head returns the first n points.
func (s Sample) Head(n int) Sample {
	n = min(n, s.X.Rows)
	return Sample{s.X.RowRange(0, n), s.Y.ColRange(0, n).Clone(), s.Counts[:n], make([]float64, s.Y.Rows)}
}

// A Job asks for one fit, and its predictions at Queries.
type Job struct {
	Sample
	Kernel    kernel.Kernel
	Ridge     float64
	Intercept bool    // also scales the process's variance to the targets
	Cost      float64 // above 0, a support vector machine on targets of +-1; its rows must not be merged
	Queries   linalg.Matrix

	LeaveOneOut, Variances bool
}

// A Fit is the outcome of a Job. What was not asked for, or does not apply, is empty.
type Fit struct {
	Means          linalg.Matrix // a row for each output, a column for each query
	Variances      linalg.Vector // of the noise-free function, for the first output
	Noise          float64       // the variance to add for a new observation
	Left           linalg.Matrix // the prediction of each point by a fit without it
	LogLikelihood  float64
	Objective      float64
	SupportVectors int
	SingularFrom   int  // the row, from 1, at which factoring failed
	Inseparable    bool // the support vector machine did not converge
}

// Task runs a Job on a worker.
var Task = work.Define("fit", func(ctx context.Context, _ *work.Memory, job Job) (Fit, error) {
	if job.Cost > 0 {
		return job.margin(ctx)
	}
	return job.regress(ctx)
})

func (job Job) regress(ctx context.Context) (fit Fit, err error) {
	factor := solve.KernelFactor(job.Kernel, job.X, job.Ridge, job.Counts)
	p, err := solve.Regress(ctx, factor, job.Y, job.Intercept)
	if err != nil && ctx.Err() == nil {
		return Fit{SingularFrom: factor.Rows() + 1}, nil
	} else if err != nil {
		return fit, err
	}
	amplitude := job.likelihood(p, &fit)
	fit.Noise, fit.Means = amplitude*job.Ridge, linalg.New(job.Y.Rows, job.Queries.Rows)
	if job.LeaveOneOut {
		if fit.Left, err = p.LeaveOneOut(ctx); err != nil {
			return fit, err
		}
		linalg.Combine(1, job.Y.Data, -1, fit.Left.Data)
	}
	if job.Queries.Rows == 0 {
		return fit, nil
	}
	return fit, solve.EachBlock(ctx, job.Kernel, job.Queries, job.X, func(first int, cross linalg.Matrix) error {
		addPredictions(fit.Means.ColRange(first, first+cross.Rows), p.Weights, p.Intercept, cross)
		if !job.Variances {
			return nil
		}
		priors := make([]float64, cross.Rows)
		for i := range priors {
			priors[i] = job.Kernel.At(job.Queries.Row(first + i))
		}
		variances, err := p.Variances(ctx, cross, priors)
		linalg.Scale(amplitude, variances)
		fit.Variances = append(fit.Variances, variances...)
		return err
	})
}

func addPredictions(means, weights linalg.Matrix, intercepts []float64, cross linalg.Matrix) {
	for output, intercept := range intercepts {
		for i := range cross.Rows {
			means.Set(output, i, intercept+linalg.Dot(weights.Row(output), cross.Row(i)))
		}
	}
}

// likelihood sums the log marginal likelihood of the rows before merging, and returns the first output's amplitude:
// the most likely factor on the covariance, or 1 without an intercept.
func (job Job) likelihood(p *solve.Process, fit *Fit) (first float64) {
	rows, logCounts := 0.0, 0.0
	for _, count := range job.Counts {
		rows, logCounts = rows+count, logCounts+math.Log(count)
	}
	copies := rows - float64(job.X.Rows)
	for output, scatter := range job.Scatter {
		amplitude, within := 1.0, 0.0
		if scatter > 0 {
			within = scatter / job.Ridge
		}
		if job.Intercept {
			// Exact copies say nothing about the noise, so the amplitude goes by the distinct points.
			amplitude = max(p.Misfit(output), 0) / float64(job.X.Rows)
		}
		if fit.LogLikelihood += p.LogLikelihood(output, amplitude); copies > 0 {
			fit.LogLikelihood -= (within/amplitude + copies*math.Log(2*math.Pi*amplitude*job.Ridge) + logCounts) / 2
		}
		if output == 0 {
			first = amplitude
		}
	}
	return first
}

func (job Job) margin(ctx context.Context) (fit Fit, err error) {
	n, gram := job.X.Rows, job.Kernel.On(job.X)
	rows := solve.CacheRows(n, 1<<28, func(i int, row []float64) { gram.Block(linalg.Shape(row, 1, n), job.X.RowRange(i, i+1), 0) })
	diagonal := make([]float64, n)
	for i := range diagonal {
		diagonal[i] = job.Kernel.At(job.X.Row(i))
	}
	weights, biases := linalg.New(job.Y.Rows, n), make([]float64, job.Y.Rows)
	for output := range biases {
		m, err := solve.SVM{Cost: job.Cost, Bias: true}.Train(ctx, rows, diagonal, job.Y.Row(output), nil)
		switch {
		case ctx.Err() != nil:
			return fit, ctx.Err()
		case err == nil:
			copy(weights.Row(output), m.C)
			biases[output], fit.Objective = m.Bias, fit.Objective+m.Objective
		case stat.Variance(job.Y.Row(output), nil) > 0:
			return Fit{Inseparable: true}, nil
		default: // a rare class is absent from this split
			biases[output] = job.Y.At(output, 0)
		}
	}
	for i := range n {
		if linalg.Norm(weights.Column(i)) > 0 {
			fit.SupportVectors++
		}
	}
	fit.Means, err = Predict(ctx, job.Kernel, job.X, weights, biases, job.Queries)
	return fit, err
}

// Predict evaluates weighted sums of the kernel at the queries: a row for each output.
func Predict(ctx context.Context, k kernel.Kernel, x, weights linalg.Matrix, intercepts []float64, queries linalg.Matrix) (linalg.Matrix, error) {
	means := linalg.New(weights.Rows, queries.Rows)
	if queries.Rows == 0 {
		return means, nil
	}
	return means, solve.EachBlock(ctx, k, queries, x, func(first int, cross linalg.Matrix) error {
		addPredictions(means.ColRange(first, first+cross.Rows), weights, intercepts, cross)
		return nil
	})
}

// Iterate fits a job that is too large to factor, whose rows must not be merged. It gives predictions alone, to
// about 1e-6 of the targets' spread.
func Iterate(ctx context.Context, pool work.Pool, job Job, progress func(float64)) (Fit, error) {
	solver := solve.Start(ctx, pool, solve.System{Kernel: job.Kernel, X: job.X, Ridge: job.Ridge})
	defer solver.Close()
	solver.Progress = progress
	outputs, n, largest := job.Y.Rows, job.Y.Cols, math.SmallestNonzeroFloat64
	targets, intercepts := linalg.New(outputs+1, n), make([]float64, outputs)
	targets.RowRange(0, outputs).CopyFrom(job.Y)
	for output := 0; output < outputs && job.Intercept; output++ {
		intercepts[output] = stat.Mean(targets.Row(output), nil)
		floats.AddConst(-intercepts[output], targets.Row(output))
	}
	spread := linalg.Norm(targets.Data) / math.Sqrt(float64(outputs*n))
	if floats.AddConst(spread, targets.Row(outputs)); !job.Intercept {
		targets = targets.RowRange(0, outputs)
	}
	for i := range job.Queries.Rows {
		largest = max(largest, job.Kernel.At(job.Queries.Row(i)))
	}
	weights, err := solver.Weights(ctx, targets, 1e-6*spread/math.Sqrt(largest))
	if err != nil {
		return Fit{}, err
	}
	for output := 0; output < outputs && job.Intercept && spread > 0; output++ {
		intercepts[output] += spread * solve.TakeIntercept(weights.Row(output), weights.Row(outputs))
	}
	means, err := Predict(ctx, job.Kernel, job.X, weights.RowRange(0, outputs), intercepts, job.Queries)
	return Fit{Means: means}, err
}

// Linear predicts by least squares with an intercept, as a baseline.
func Linear(ctx context.Context, x, y, queries linalg.Matrix) (linalg.Matrix, error) {
	centre := make([]float64, x.Cols)
	for i := range x.Rows {
		linalg.AddScaled(1/float64(x.Rows), x.Row(i), centre)
	}
	centred := func(points linalg.Matrix) linalg.Matrix {
		points = points.Clone()
		for i := range points.Rows {
			linalg.AddScaled(-1, centre, points.Row(i))
		}
		return points
	}
	normal, moments := linalg.New(x.Cols, x.Cols), linalg.New(y.Rows, x.Cols)
	for from := 0; from < x.Rows && ctx.Err() == nil; from += 512 {
		to := min(from+512, x.Rows)
		part := centred(x.RowRange(from, to))
		linalg.MulAddLower(normal, 1, part.T(), part.N())
		linalg.MulAdd(moments, 1, y.ColRange(from, to).N(), part.N())
	}
	intercepts := make([]float64, y.Rows)
	for output := range intercepts {
		intercepts[output] = stat.Mean(y.Row(output), nil)
	}
	means := linalg.New(y.Rows, queries.Rows)
	addPredictions(means, linalg.LeastSquares(normal, moments), intercepts, centred(queries))
	return means, ctx.Err()
}
