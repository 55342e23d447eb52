package model

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/work"
)

const (
	mostEvaluations = 36
	// The logarithms of the stretches have a normal prior of this width, which keeps an idle feature's finite.
	stretchPrior = 3.0
	// Below this ridge the likelihood is rounding. Tuning can go lower afterwards.
	leastLikelyRidge = 1e-7
)

// lengthsTask returns settings with a stretch for each feature, and a ridge, that make a sample most likely.
var lengthsTask = work.Define("lengths", func(ctx context.Context, memory *work.Memory, j job) (Settings, error) {
	memory.Release()
	radial, _ := j.Kernel.(kernel.Radial) // only those are searched
	l := newLikelihood(j.Sample, radial)
	start := append(make([]float64, j.X.Cols), math.Log(max(j.Ridge, 100*leastLikelyRidge)))
	problem := optimize.Problem{
		Func:   func(x []float64) float64 { return l.at(x).value },
		Grad:   func(gradient, x []float64) { copy(gradient, l.at(x).gradient) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
	// A line search that finds nothing better is an error to the library, and here only the end of the search.
	_, _ = optimize.Minimize(problem, start, &optimize.Settings{FuncEvaluations: mostEvaluations, GradientThreshold: 1e-3},
		&optimize.LBFGS{Linesearcher: &optimize.Backtracking{}})

	settings := j.Settings
	if best := l.best.x; best != nil {
		settings.Stretch = list.Map(best[:j.X.Cols], onGrid)
		settings.Ridge = onGrid(math.Log(leastLikelyRidge + math.Exp(list.Last(best))))
	}
	return settings, ctx.Err()
})

// onGrid returns the exponential in steps of a quarter octave, so that every host picks the same.
func onGrid(log float64) float64 { return math.Pow(2, math.Round(4*log/math.Ln2)/4) }

// A likelihood is minus the log marginal likelihood of each target, with the amplitude at its best. It is a function of
// the logarithms of each feature's stretch and of the ridge.
type likelihood struct {
	x, y       linalg.Matrix
	kernel     kernel.Radial
	last, best evaluation
}

type evaluation struct {
	x, gradient []float64
	value       float64
}

func newLikelihood(s Sample, k kernel.Radial) *likelihood {
	return &likelihood{x: s.X, y: lessMeans(s.Y), kernel: k, best: evaluation{value: math.Inf(1)}}
}

func (l *likelihood) at(x []float64) evaluation {
	if !slices.Equal(x, l.last.x) {
		l.last = l.evaluate(slices.Clone(x))
	}
	if l.last.value < l.best.value {
		l.best = l.last
	}
	return l.last
}

// evaluate returns ln(y' A^-1 y)/2 + ln|A|/(2n), whose gradient is tr(W dA)/2 with W = A^-1/n - a a'/(y'a), a = A^-1 y.
func (l *likelihood) evaluate(logs []float64) evaluation {
	const step = 1e-6 // in the logarithm of a squared distance
	n, features := l.x.Rows, l.x.Cols
	e := evaluation{x: logs, gradient: make([]float64, len(logs)), value: math.Inf(1)}
	ridge := math.Exp(logs[features])
	z := Settings{Stretch: list.Map(logs[:features], math.Exp)}.stretched(l.x)
	squares := kernel.NewDistances(z).Among()
	a, slopes := squares.Clone(), squares.Clone()
	for i := range n {
		row, moved := a.Row(i)[:i+1], slopes.Row(i)[:i+1]
		linalg.Scale(1+step, moved)
		l.kernel.FromSquares(row)
		l.kernel.FromSquares(moved)
		linalg.Combine(-1/step, row, 1/step, moved) // dk/d ln r^2
		row[i] += ridge + leastLikelyRidge
	}
	if !(floats.Norm(logs, math.Inf(1)) < 40) || linalg.Cholesky(a, leastLikelyRidge/2) < n {
		return e
	}
	weights := l.y.Clone()
	linalg.SolveLower(a, weights)
	misfit := linalg.Dot(weights.Data, weights.Data)
	linalg.SolveLowerTransposed(a, weights)

	w := inverse(a)
	linalg.Scale(1/float64(n), w.Data)
	linalg.MulAddLower(w, -1/misfit, weights.T(), weights.N())
	e.value = math.Log(misfit) / 2
	for i := range n {
		e.value += math.Log(a.At(i, i)) / float64(n)
		e.gradient[features] += w.At(i, i) * ridge / 2
		row := w.Row(i)
		for k, square := range squares.Row(i)[:i] {
			row[k] *= slopes.At(i, k) / (square + math.SmallestNonzeroFloat64)
		}
		row[i] = 0
	}
	// With M = W dk/dr^2, a feature's gradient is the sum of M_ik (z_i - z_k)^2.
	linalg.MirrorLower(w)
	mixed := linalg.Product(w.N(), z.N())
	for i := range n {
		sum := floats.Sum(w.Row(i))
		for j, value := range z.Row(i) {
			e.gradient[j] += 2 * value * (sum*value - mixed.At(i, j))
		}
	}
	prior := 1 / (stretchPrior * stretchPrior * float64(len(l.y.Data)))
	e.value += prior * linalg.Dot(logs[:features], logs) / 2
	linalg.AddScaled(prior, logs[:features], e.gradient)
	if math.IsNaN(e.value + floats.Sum(e.gradient)) {
		return evaluation{x: logs, gradient: make([]float64, len(logs)), value: math.Inf(1)}
	}
	return e
}

// inverse returns the lower triangle of (G G')^-1. It skips the zeros of G^-1, band by band.
func inverse(g linalg.Matrix) linalg.Matrix {
	const band = 64
	n := g.Rows
	columns, product := linalg.New(n, n), linalg.New(n, n) // those of G^-1, as rows
	for from := 0; from < n; from += band {
		to := min(from+band, n)
		for i := from; i < to; i++ {
			columns.Set(i, i, 1)
		}
		own := columns.View(from, from, to-from, n-from)
		linalg.SolveLower(g.View(from, from, n-from, n-from), own)
		linalg.Mul(product.View(from, 0, to-from, to), own.N(), columns.View(0, from, to, n-from).T())
	}
	return product
}
