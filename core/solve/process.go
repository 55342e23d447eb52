package solve

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// A Process is kernel ridge regression with several outputs, read also as a Gaussian process whose prior
// covariance is the kernel and whose noise variance is the ridge.
type Process struct {
	// Weights holds A^-1 (y - Intercept) for each output.
	Weights   linalg.Matrix
	Intercept []float64

	factor  *Factor
	targets linalg.Matrix
	ones    []float64 // A^-1 1, if the intercept is fitted
	total   float64   // 1' A^-1 1
}

// Regress fits the rows of targets on the matrix that the factor is of. A fitted intercept carries no penalty.
func Regress(ctx context.Context, factor *Factor, targets linalg.Matrix, intercept bool) (*Process, error) {
	outputs, n := targets.Rows, targets.Cols
	solved := linalg.New(outputs+1, n)
	solved.RowRange(0, outputs).CopyFrom(targets)
	ones := make([]float64, n)
	for i := range ones {
		ones[i] = 1
	}
	copy(solved.Row(outputs), ones)
	if err := factor.Solve(ctx, solved); err != nil {
		return nil, err
	}
	p := &Process{Weights: solved.RowRange(0, outputs), Intercept: make([]float64, outputs), factor: factor, targets: targets}
	if intercept {
		p.ones = solved.Row(outputs)
		p.total = linalg.Dot(ones, p.ones)
		for i := range p.Intercept {
			p.Intercept[i] = TakeIntercept(p.Weights.Row(i), p.ones)
		}
	}
	return p, nil
}

// TakeIntercept returns the unpenalised intercept b, and turns the weights A^-1 y into A^-1 (y - b). ones is A^-1 1.
func TakeIntercept(weights, ones []float64) float64 {
	intercept := floats.Sum(weights) / floats.Sum(ones)
	linalg.AddScaled(-intercept, ones, weights)
	return intercept
}

// LeaveOneOut returns, for each output and row, the target less its prediction by a fit without that row.
func (p *Process) LeaveOneOut(ctx context.Context) (linalg.Matrix, error) {
	diagonal, err := p.factor.InverseDiagonal(ctx)
	if err != nil {
		return linalg.Matrix{}, err
	}
	for j, v := range p.ones {
		diagonal[j] -= v * v / p.total
	}
	residuals := p.Weights.Clone()
	for i := range residuals.Rows {
		for j, d := range diagonal {
			residuals.Row(i)[j] /= d
		}
	}
	return residuals, nil
}

// Misfit returns y' A^-1 y for one output, after the intercept.
func (p *Process) Misfit(output int) float64 {
	return linalg.Dot(p.targets.Row(output), p.Weights.Row(output))
}

// LogLikelihood returns the log marginal likelihood of one output when the covariance is amplitude times A.
func (p *Process) LogLikelihood(output int, amplitude float64) float64 {
	return -(p.Misfit(output)/amplitude + p.factor.LogDeterminant() + float64(p.targets.Cols)*math.Log(2*math.Pi*amplitude)) / 2
}

// Variances returns the posterior variance of the noise-free function at points whose kernel values against the
// training rows are the rows of cross, which it spoils, and whose own are prior.
func (p *Process) Variances(ctx context.Context, cross linalg.Matrix, prior []float64) ([]float64, error) {
	variances := make([]float64, cross.Rows)
	for i := 0; i < cross.Rows && p.ones != nil; i++ {
		unmatched := 1 - linalg.Dot(p.ones, cross.Row(i))
		variances[i] = unmatched * unmatched / p.total
	}
	if err := p.factor.Forward(ctx, cross); err != nil {
		return nil, err
	}
	for i := range variances {
		// A triangular solve keeps this within rounding of the truth, so only rounding is clipped.
		variances[i] += max(0, prior[i]-linalg.Dot(cross.Row(i), cross.Row(i)))
	}
	return variances, nil
}

// EachBlock calls visit with the kernel between successive blocks of the queries and the points.
func EachBlock(ctx context.Context, k kernel.Kernel, queries, points linalg.Matrix, visit func(first int, cross linalg.Matrix) error) error {
	gram := k.On(points)
	buffer := linalg.New(min(queries.Rows, max(32, min(256, (1<<21)/max(points.Rows, 1)))), points.Rows)
	for first := 0; first < queries.Rows; first += buffer.Rows {
		if err := ctx.Err(); err != nil {
			return err
		}
		cross := buffer.RowRange(0, min(buffer.Rows, queries.Rows-first))
		linalg.Split(cross.Rows, 32*cross.Rows*cross.Cols, func(from, to int) {
			gram.Block(cross.RowRange(from, to), queries.RowRange(first+from, first+to), 0)
		})
		if err := visit(first, cross); err != nil {
			return err
		}
	}
	return nil
}
