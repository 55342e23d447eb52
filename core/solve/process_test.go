package solve_test

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/solve"
)

func factored(k kernel.Kernel, x linalg.Matrix, ridge float64) *solve.Solver {
	return solve.New(solve.System{K: operator.Local(k, x, plenty), Ridge: ridge, Method: solve.AlwaysFactor})
}

func predict(ctx context.Context, k kernel.Kernel, x, queries linalg.Matrix, y []float64, ridge float64) (p *solve.Process, means, variances []float64) {
	p = ref.Must(factored(k, x, ridge).Process(ctx, linalg.FromRows(y), false))
	cross := kernel.Matrix(k, queries, x)
	means = linalg.Product(p.Weights.N(), cross.T()).Data
	return p, means, ref.Must(p.Variances(ctx, cross, kernel.Diagonal(k, queries)))
}

func TestReferenceRegression(t *testing.T) {
	for _, c := range ref.Section[struct {
		ref.Tolerance
		Kernel                   ref.Kernel
		X, Xtest                 ref.Rows
		Y, Alpha, Mean, Variance []float64
		Ridge                    float64
		Residuals                []float64 `json:"loo_residual"`
		Likelihood               float64   `json:"log_marginal"`
	}](t, "learnability", "krr") {
		p, means, variances := predict(t.Context(), c.Kernel.For(len(c.X[0])), c.X.Unit(), c.Xtest.Unit(), c.Y, c.Ridge)
		c.CheckAll(t, "alpha", p.Weights.Row(0), c.Alpha)
		c.CheckAll(t, "mean", means, c.Mean)
		c.CheckAll(t, "variance", variances, c.Variance)
		residuals, _, _ := p.LeaveOneOut(t.Context())
		c.CheckAll(t, "leave one out", residuals.Data, c.Residuals)
		c.Check(t, "likelihood", ref.Must(p.LogLikelihood(t.Context(), 0, 1)), c.Likelihood)
	}
}

func TestTinyVarianceKeepsItsDigits(t *testing.T) {
	k, x := kernel.Polynomial{Power: 2, Gamma: 1, Offset: 1}, linalg.Shape([]float64{0, 1, 2, 3, 4, 5}, 6, 1)
	_, _, variances := predict(t.Context(), k, x, linalg.FromRows([]float64{3.5}), x.Data, 1e-10)
	ref.Tolerance{Rtol: 0.01}.Check(t, "variance", variances[0], 3.2220982e-11)
}

func TestNoJumpWithTheNumberOfRows(t *testing.T) {
	k, query := kernel.Gaussian{Length: 0.1}, linalg.FromRows([]float64{0.3})
	for n, want := range map[int][2]float64{800: {0.97385698147, 2.15955328e-6}, 801: {0.97385688771, 2.15955003e-6}} {
		x, y := linalg.New(n, 1), make([]float64, n)
		for i := range y {
			x.Data[i], y[i] = float64(i)/800, math.Sin(6*float64(i)/800)
		}
		_, means, variances := predict(t.Context(), k, x, query, y, 1e-4)
		ref.Tolerance{Rtol: 1e-7}.CheckAll(t, "factored", []float64{means[0], variances[0]}, want[:])
		solver := solve.New(solve.System{K: operator.Local(k, x, plenty), Ridge: 1e-4, Method: solve.AlwaysIterate})
		weights := ref.Must(solver.Weights(t.Context(), linalg.FromRows(y)))
		ref.Tolerance{Atol: 1e-6}.Check(t, "iterated", linalg.Dot(weights.Data, kernel.Matrix(k, query, x).Data), want[0])
	}
}

func TestLeaveOneOutWithInterceptMatchesRefitting(t *testing.T) {
	const n = 300 // more than one panel of the factor
	k, x := kernel.Laplace{Length: 1}, ref.SkewedPoints(rand.New(rand.NewPCG(1, 1)), n, 3)
	y := linalg.FromRows(x.Column(0))
	residuals, _, _ := ref.Must(factored(k, x, 0.1).Process(t.Context(), y, true)).LeaveOneOut(t.Context())
	rest := x.RowRange(1, n)
	p := ref.Must(factored(k, rest, 0.1).Process(t.Context(), y.ColRange(1, n), true))
	predicted := p.Intercepts[0] + linalg.Dot(p.Weights.Row(0), kernel.Matrix(k, x.RowRange(0, 1), rest).Data)
	ref.Tolerance{Atol: 1e-11}.Check(t, "residual", residuals.Data[0], y.Data[0]-predicted)
}
