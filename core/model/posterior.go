package model

import (
	"context"
	"slices"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/solve"
)

// A Posterior is a Gaussian process with no intercept at a few points, with functions drawn from it.
type Posterior struct {
	Mean, Variance []float64
	Draws          linalg.Matrix // a row for each; none if the covariance cannot be factored
	LogLikelihood  float64
}

// NewPosterior conditions on the rows of x. Each row of normals becomes one draw: the same normals through a Cholesky
// factor make the draws follow a moving point smoothly.
func NewPosterior(ctx context.Context, k kernel.Kernel, ridge float64, x linalg.Matrix, y []float64, at, normals linalg.Matrix) (p Posterior, err error) {
	solver := solve.New(solve.System{K: operator.Local(k, x, solve.FactorBytes(x.Rows)), Ridge: ridge, Method: solve.AlwaysFactor})
	process, err := solver.Process(ctx, linalg.FromRows(y), false)
	if err != nil {
		return p, err
	}
	if p.LogLikelihood, err = process.LogLikelihood(ctx, 0, 1); err != nil {
		return p, err
	}
	factor, err := solver.Factor(ctx)
	if err != nil {
		return p, err
	}
	half, covariance := kernel.Matrix(k, at, x), kernel.Matrix(k, at, at)
	p.Mean = linalg.Product(process.Weights.N(), half.T()).Data
	jitter := 1e-8 * slices.Max(covariance.Data) // for the draws only, and far below a pixel
	if err := factor.Forward(ctx, half); err != nil {
		return p, err
	}
	linalg.MulAdd(covariance, -1, half.N(), half.T())
	for i := range at.Rows {
		p.Variance = append(p.Variance, max(0, covariance.At(i, i)))
		covariance.Row(i)[i] += jitter
	}
	if linalg.Cholesky(covariance, 0) < at.Rows {
		return p, nil
	}
	p.Draws = linalg.New(normals.Rows, at.Rows)
	for draw := range normals.Rows {
		for i, mean := range p.Mean {
			p.Draws.Set(draw, i, mean+linalg.Dot(covariance.Row(i)[:i+1], normals.Row(draw)))
		}
	}
	return p, nil
}
