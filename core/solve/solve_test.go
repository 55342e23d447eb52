package solve_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/solve"
	"kernelscope/core/work"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func predict(ctx context.Context, k kernel.Kernel, x, queries linalg.Matrix, y []float64, ridge float64) (p *solve.Process, means, variances []float64) {
	p = must(solve.Regress(ctx, solve.KernelFactor(k, x, ridge, nil), linalg.FromRows(y), false))
	cross, prior := k.Matrix(queries, x), make([]float64, queries.Rows)
	for i := range prior {
		prior[i] = k.At(queries.Row(i))
	}
	means = linalg.Product(p.Weights.N(), cross.T()).Data
	return p, means, must(p.Variances(ctx, cross, prior))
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
		c.CheckAll(t, "leave one out", must(p.LeaveOneOut(t.Context())).Data, c.Residuals)
		c.Check(t, "likelihood", p.LogLikelihood(0, 1), c.Likelihood)
	}
}

func TestTinyVarianceKeepsItsDigits(t *testing.T) {
	k, x := kernel.Kernel{Family: kernel.Polynomial, Power: 2, Gamma: 1, Offset: 1}, linalg.Shape([]float64{0, 1, 2, 3, 4, 5}, 6, 1)
	_, _, variances := predict(t.Context(), k, x, linalg.FromRows([]float64{3.5}), x.Data, 1e-10)
	ref.Tolerance{Rtol: 0.01}.Check(t, "variance", variances[0], 3.2220982e-11)
}

func TestNoJumpWithTheNumberOfRows(t *testing.T) {
	k, query := kernel.Kernel{Family: kernel.Gaussian, Length: 0.1}, linalg.FromRows([]float64{0.3})
	for n, want := range map[int][2]float64{800: {0.97385698147, 2.15955328e-6}, 801: {0.97385688771, 2.15955003e-6}} {
		x, y := linalg.New(n, 1), make([]float64, n)
		for i := range y {
			x.Data[i], y[i] = float64(i)/800, math.Sin(6*float64(i)/800)
		}
		_, means, variances := predict(t.Context(), k, x, query, y, 1e-4)
		ref.Tolerance{Rtol: 1e-7}.CheckAll(t, "factored", []float64{means[0], variances[0]}, want[:])
		solver := solve.Start(t.Context(), work.NewLocal(2, 1<<28), solve.System{Kernel: k, X: x, Ridge: 1e-4, Method: solve.AlwaysIterate})
		weights := must(solver.Weights(t.Context(), linalg.FromRows(y), 1e-6))
		ref.Tolerance{Atol: 1e-6}.Check(t, "iterated", linalg.Dot(weights.Data, k.Matrix(query, x).Data), want[0])
	}
}

func TestLeaveOneOutWithInterceptMatchesRefitting(t *testing.T) {
	const n = 300 // more than one panel of the factor
	k, x := kernel.Kernel{Family: kernel.Laplace, Length: 1}, ref.SkewedPoints(rand.New(rand.NewPCG(1, 1)), n, 3)
	y := linalg.FromRows(x.Column(0))
	residuals := must(must(solve.Regress(t.Context(), solve.KernelFactor(k, x, 0.1, nil), y, true)).LeaveOneOut(t.Context()))
	rest := x.RowRange(1, n)
	p := must(solve.Regress(t.Context(), solve.KernelFactor(k, rest, 0.1, nil), y.ColRange(1, n), true))
	predicted := p.Intercept[0] + linalg.Dot(p.Weights.Row(0), k.Matrix(x.RowRange(0, 1), rest).Data)
	ref.Tolerance{Atol: 1e-11}.Check(t, "residual", residuals.Data[0], y.Data[0]-predicted)
}

// wire is a pool whose jobs cross as bytes, as they do in the page.
type wire struct{ *work.Local }

type wired struct{ work.Job }

func (w wire) Run(ctx context.Context, worker int, job work.Job) error {
	return w.Local.Run(ctx, worker, wired{job})
}

func (w wired) Execute(ctx context.Context, memory *work.Memory) error {
	var request, reply bytes.Buffer
	return errors.Join(w.Send(&request), work.Serve(ctx, memory, &request, &reply), w.Receive(&reply))
}

func forms(pool work.Pool, system solve.System, vectors linalg.Matrix, sizes []int, tolerance float64) (values [][]float64, err error) {
	tolerances := slices.Repeat([]float64{tolerance}, len(sizes))
	solver := solve.Start(context.Background(), pool, system)
	defer solver.Close()
	err = solver.Forms(context.Background(), vectors, []solve.Form{{Tolerance: tolerances}, {Right: 1, Tolerance: tolerances}}, sizes, func(v [][]float64) { values = v })
	return values, err
}

func TestTheTwoSolversAgree(t *testing.T) {
	pools := []work.Pool{ // shared between cases, so that stale tiles would show
		work.NewLocal(1, 1<<28), work.NewLocal(3, 2<<20), work.NewLocal(16, 1<<28), wire{work.NewLocal(2, 1<<28)},
	}
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64Range(0, 2).Draw(t, "seed"), 0))
		n := rapid.SampledFrom([]int{solve.SmallSize + 1, 700}).Draw(t, "samples")
		system := solve.System{
			Kernel: ref.AnyKernel().Draw(t, "kernel"), X: ref.SkewedPoints(rng, n, rapid.SampledFrom([]int{3, 14, 60}).Draw(t, "dim")),
			Ridge: math.Pow(10, rapid.Float64Range(-2, 2).Draw(t, "log ridge")), Method: solve.AlwaysIterate,
		}
		if rapid.Bool().Draw(t, "off the sphere") {
			linalg.Scale(0.8, system.X.Data)
		}
		vectors, sizes := linalg.FromRows(system.X.Column(0), system.X.Column(1)), slices.Compact([]int{solve.SmallSize, solve.SmallSize + 1, n})
		iterated, err := forms(pools[rapid.IntRange(0, 3).Draw(t, "pool")], system, vectors, sizes, 1e-6)
		system.Method = solve.AlwaysFactor
		for i, want := range must(forms(pools[0], system, vectors, sizes, 1e-6)) {
			if err != nil || math.Abs(iterated[i][0]-want[0]) > 1e-6 || math.Abs(iterated[i][1]-want[1]) > 1e-6 {
				t.Fatalf("size %d: iterated %v (%v), factored %v", sizes[i], iterated, err, want)
			}
		}
	})
}

func TestHopelessRidgeKeepsTheGoodSizes(t *testing.T) {
	x := ref.SkewedPoints(rand.New(rand.NewPCG(1, 1)), 600, 3)
	system := solve.System{Kernel: kernel.Kernel{Family: kernel.Gaussian, Length: 3}, X: x, Ridge: 1e-15}
	noise := linalg.FromRows(ref.SkewedPoints(rand.New(rand.NewPCG(2, 2)), 2, 600).Row(0)).Pick([]int{0, 0})
	values, err := forms(work.NewLocal(2, 1<<28), system, noise, []int{1, 2, 600}, 1e-6)
	if uncertified := new(solve.UncertifiedError); !errors.As(err, &uncertified) || len(values) != 2 {
		t.Errorf("got %d sizes and %v", len(values), err)
	}
}

func TestRowCacheKeepsTheLastTwoRows(t *testing.T) {
	row := solve.CacheRows(10, 0, func(i int, row []float64) { row[0] = float64(i) })
	for i := range 100 {
		a, b := row(i%10), row(i*7%10)
		if a[0] != float64(i%10) || b[0] != float64(i*7%10) {
			t.Fatalf("rows %d and %d came back as %g and %g", i%10, i*7%10, a[0], b[0])
		}
	}
}
