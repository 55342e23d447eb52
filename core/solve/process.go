package solve

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// A Process is ridge regression with several outputs, read also as a Gaussian process whose prior covariance is K
// and whose noise variance is the ridge. Its methods need the factor, and fail if that does not fit.
type Process struct {
	// Weights holds A^-1 (y - intercept) for each output.
	Weights    linalg.Matrix
	Intercepts []float64
	// Misfits holds (y - intercept)' A^-1 (y - intercept) for each output.
	Misfits []float64

	solver *Solver
	ones   []float64 // A^-1 1, if the intercept is fitted
	total  float64   // 1' A^-1 1
}

// Process fits the rows of targets. A fitted intercept carries no penalty.
func (s *Solver) Process(ctx context.Context, targets linalg.Matrix, intercept bool) (*Process, error) {
	outputs := targets.Rows
	p := &Process{Intercepts: make([]float64, outputs), Misfits: make([]float64, outputs), solver: s}
	sides := targets
	if intercept { // centring first keeps the digits of a target that is far from 0
		sides = linalg.New(outputs+1, targets.Cols)
		sides.RowRange(0, outputs).CopyFrom(targets)
		floats.AddConst(1, sides.Row(outputs))
		for i := range outputs {
			p.Intercepts[i] = stat.Mean(targets.Row(i), nil)
			floats.AddConst(-p.Intercepts[i], sides.Row(i))
		}
	}
	solved, err := s.Weights(ctx, sides)
	if err != nil {
		return nil, err
	}
	p.Weights = solved.RowRange(0, outputs)
	if intercept {
		p.ones = solved.Row(outputs)
		p.total = floats.Sum(p.ones)
	}
	for i := range outputs {
		if intercept { // the one at which the weights sum to 0
			shift := floats.Sum(p.Weights.Row(i)) / p.total
			linalg.AddScaled(-shift, p.ones, p.Weights.Row(i))
			p.Intercepts[i] += shift
		}
		p.Misfits[i] = linalg.Dot(sides.Row(i), p.Weights.Row(i))
	}
	return p, nil
}

// LeaveOneOut returns, for each output and row, the target less its prediction by a fit without that row. It also
// returns the variance of that residual when the covariance is A.
func (p *Process) LeaveOneOut(ctx context.Context) (residuals linalg.Matrix, variances []float64, err error) {
	factor, err := p.solver.Factor(ctx)
	if err != nil {
		return residuals, nil, err
	}
	diagonal, err := factor.InverseDiagonal(ctx)
	if err != nil {
		return residuals, nil, err
	}
	for j, v := range p.ones {
		diagonal[j] -= v * v / p.total
	}
	residuals = p.Weights.Clone()
	for i := range residuals.Rows {
		floats.Div(residuals.Row(i), diagonal)
	}
	return residuals, list.Map(diagonal, func(entry float64) float64 { return 1 / entry }), nil
}

// LogLikelihood returns the log marginal likelihood of one output when the covariance is amplitude times A.
func (p *Process) LogLikelihood(ctx context.Context, output int, amplitude float64) (float64, error) {
	factor, err := p.solver.Factor(ctx)
	if err != nil {
		return 0, err
	}
	return -(p.Misfits[output]/amplitude + factor.LogDeterminant() + float64(factor.Rows())*math.Log(2*math.Pi*amplitude)) / 2, nil
}

// Variances returns the posterior variance of the noise-free function at points whose kernel values against the
// training rows are the rows of cross, which it spoils, and whose own are prior.
func (p *Process) Variances(ctx context.Context, cross linalg.Matrix, prior []float64) ([]float64, error) {
	factor, err := p.solver.Factor(ctx)
	if err != nil {
		return nil, err
	}
	variances := make([]float64, cross.Rows)
	if p.ones != nil { // the intercept's own uncertainty
		for i := range variances {
			unmatched := 1 - linalg.Dot(p.ones, cross.Row(i))
			variances[i] = unmatched * unmatched / p.total
		}
	}
	if err := factor.Forward(ctx, cross); err != nil {
		return nil, err
	}
	for i := range variances {
		// A triangular solve keeps this within rounding of the truth, so only rounding is clipped.
		variances[i] += max(0, prior[i]-linalg.Dot(cross.Row(i), cross.Row(i)))
	}
	return variances, nil
}
