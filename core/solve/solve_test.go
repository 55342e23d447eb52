package solve_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/random"
	"kernelscope/core/solve"
	"kernelscope/core/work"
)

const (
	plenty    = 1 << 28 // bytes
	tolerance = 1e-6
	large     = 700 // rows, which is past solve.SmallSize
)

// forms asks for u' A^-1 u and u' A^-1 v, where u and v are the two vectors.
func forms(system solve.System, vectors linalg.Matrix, sizes ...int) (values [][]float64, err error) {
	tolerances := slices.Repeat([]float64{tolerance}, len(sizes))
	asked := []solve.Form{{Tolerance: tolerances}, {Right: 1, Tolerance: tolerances}}
	err = solve.New(system).Forms(context.Background(), vectors, asked, sizes, func(solved [][]float64) { values = solved })
	return values, err
}

func TestTheTwoSolversAgreeExhaustive(t *testing.T) {
	pools := []work.Pool{ // shared between cases, so that stale tiles would show
		work.NewLocal(1, plenty), work.NewLocal(3, 2<<20), work.NewLocal(16, plenty), ref.Wire{Local: work.NewLocal(2, plenty)},
	}
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64Range(0, 2).Draw(t, "seed"), 0))
		n, dim := rapid.SampledFrom([]int{solve.SmallSize + 1, large}).Draw(t, "samples"), rapid.SampledFrom([]int{3, 14, 60}).Draw(t, "dim")
		k, x := ref.AnyKernel(dim).Draw(t, "kernel"), ref.SkewedPoints(rng, n, dim)
		ridge := math.Pow(10, rapid.Float64Range(-2, 2).Draw(t, "log ridge"))
		if rapid.Bool().Draw(t, "off the sphere") {
			linalg.Scale(0.8, x.Data)
		}
		vectors, sizes := linalg.FromRows(x.Column(0), x.Column(1)), slices.Compact([]int{solve.SmallSize, solve.SmallSize + 1, n})
		sharded := operator.New(pools[rapid.IntRange(0, 3).Draw(t, "pool")], k, x)
		defer sharded.Close()
		iterated, err := forms(solve.System{K: sharded, Ridge: ridge, Method: solve.AlwaysIterate}, vectors, sizes...)
		for i, want := range ref.Must(forms(solve.System{K: operator.Local(k, x, plenty), Ridge: ridge, Method: solve.AlwaysFactor}, vectors, sizes...)) {
			if err != nil || math.Abs(iterated[i][0]-want[0]) > tolerance || math.Abs(iterated[i][1]-want[1]) > tolerance {
				t.Fatalf("size %d: iterated %v (%v), factored %v", sizes[i], iterated, err, want)
			}
		}
	})
}

// A faulty operator spoils products on purpose, and counts them.
type faulty struct {
	operator.Dense
	coarse, broken bool // the inexact products are off; all products are
	products       atomic.Int32
}

func (f *faulty) Mul(ctx context.Context, vectors []linalg.Vector, exact bool) ([]linalg.Vector, error) {
	f.products.Add(1)
	products, err := f.Dense.Mul(ctx, vectors, exact)
	for i := 0; i < len(products) && (f.broken || f.coarse && !exact); i++ {
		linalg.Scale(-1, products[i])
	}
	return products, err
}

func (f *faulty) Refine(context.Context) bool {
	wasCoarse := f.coarse
	f.coarse = false
	return wasCoarse
}

// A problem is a well-posed system, with its forms by an independent method.
type problem struct {
	kernel     kernel.Kernel
	x, vectors linalg.Matrix
	ridge      float64
}

func newProblem(n int, ridge float64) problem {
	x := random.Normals(rand.New(rand.NewPCG(1, 1)), n, 5)
	return problem{kernel.Laplace{Length: 3}, x, linalg.FromRows(x.Column(0), x.Column(1)), ridge}
}

func (p problem) dense(budget int) operator.Dense {
	return operator.NewDense(kernel.Matrix(p.kernel, p.x, p.x), budget)
}

func (p problem) check(t *testing.T, got []float64, size int) {
	t.Helper()
	w := ref.Weights(p.kernel, p.x, p.ridge, p.vectors.Row(0)[:size])
	ref.Tolerance{Atol: tolerance}.CheckAll(t, "forms", got, []float64{linalg.Dot(w, p.vectors.Row(0)), linalg.Dot(w, p.vectors.Row(1))})
}

func TestWhatCannotBeFactoredIsIterated(t *testing.T) {
	p := newProblem(large, 0.1)
	values := ref.Must(forms(solve.System{K: p.dense(0), Ridge: p.ridge}, p.vectors, 300, large))
	p.check(t, values[0], 300)
	p.check(t, values[1], large)
}

func TestCoarseProductsAreRescuedByExactOnes(t *testing.T) {
	p := newProblem(large, 0.1)
	k := &faulty{Dense: p.dense(plenty), coarse: true}
	p.check(t, ref.Must(forms(solve.System{K: k, Ridge: p.ridge, Method: solve.AlwaysIterate}, p.vectors, large))[0], large)
	if k.coarse {
		t.Error("the operator was never refined")
	}
}

func TestAFactorTakesOverFromAStalledIteration(t *testing.T) {
	p := newProblem(large, 0.1)
	k := &faulty{Dense: p.dense(plenty), broken: true}
	p.check(t, ref.Must(forms(solve.System{K: k, Ridge: p.ridge}, p.vectors, large))[0], large)
	if k.products.Load() == 0 {
		t.Error("nothing was iterated, so this tests nothing")
	}
}

func TestRefusalsKeepTheGoodSizes(t *testing.T) {
	p := newProblem(large, 0.1)
	twins := p.x.Clone()
	copy(twins.Row(400), twins.Row(0))
	for _, c := range []struct {
		name   string
		system solve.System
		want   solve.Refusal
	}{
		{"a repeated point", solve.System{K: operator.Local(p.kernel, twins, plenty)}, solve.Refusal{Size: 401, Cause: solve.Singular}},
		{"a tiny ridge on it", solve.System{K: operator.Local(p.kernel, twins, plenty), Ridge: 1e-11}, solve.Refusal{Size: large, Cause: solve.Rounding}},
		{"no room after a stall", solve.System{K: &faulty{Dense: p.dense(0), broken: true}, Ridge: 1}, solve.Refusal{Size: large, Cause: solve.Stalled}},
		{"no factor allowed", solve.System{K: &faulty{Dense: p.dense(plenty), broken: true}, Ridge: 1, Method: solve.AlwaysIterate}, solve.Refusal{Size: large, Cause: solve.Stalled}},
		{"no room to factor", solve.System{K: p.dense(0), Ridge: 1, Method: solve.AlwaysFactor}, solve.Refusal{Size: large, Cause: solve.TooLarge}},
	} {
		values, formErr := forms(c.system, p.vectors, 2, 300, large)
		path, pathErr := solve.New(c.system).Path(t.Context(), p.vectors.Row(0), []int{2, 300, large})
		for _, err := range []error{formErr, pathErr} {
			if refusal, refused := errors.AsType[*solve.Refusal](err); !refused || *refusal != c.want || len(values) != 2 || path.Rows != 2 {
				t.Errorf("%s: %d forms, %d weights, and %v", c.name, len(values), path.Rows, err)
			}
		}
	}
}

func TestWithoutARidgeOnlyWeightsAreIterated(t *testing.T) {
	p := newProblem(large, 0)
	system := solve.System{K: p.dense(0)}
	if _, err := forms(system, p.vectors, large); !errors.As(err, new(*solve.Refusal)) {
		t.Errorf("a form has no certificate here, but got %v", err)
	}
	weights := ref.Must(solve.New(system).Weights(t.Context(), p.vectors))
	ref.Tolerance{Atol: 1e-5}.CheckAll(t, "weights", weights.Row(1), ref.Weights(p.kernel, p.x, 0, p.vectors.Row(1)))
}

func TestCountsStandForCopies(t *testing.T) {
	p := newProblem(large, 0.3)
	rows, counts := []int{}, make([]float64, large)
	for i := range large + 40 {
		rows = append(rows, i%large)
		counts[i%large]++
	}
	copies := p.x.Pick(rows)
	want := ref.Weights(p.kernel, copies, p.ridge, copies.Column(0))
	linalg.AddScaled(1, want[large:], want)
	for _, method := range []solve.Method{solve.AlwaysFactor, solve.AlwaysIterate} {
		got := ref.Must(solve.New(solve.System{K: p.dense(plenty), Ridge: p.ridge, Counts: counts, Method: method}).Weights(t.Context(), p.vectors))
		ref.Tolerance{Atol: 1e-5}.CheckAll(t, "weights", got.Row(0), want[:large])
	}
}

func TestKnownColumnsSparePasses(t *testing.T) {
	for _, ridge := range []float64{1, 1e-4} { // which is too small for a preconditioner in float32
		p, passes := newProblem(large, ridge), map[bool]int32{}
		p.kernel = kernel.Gaussian{Length: 6}
		picked, factor := linalg.PivotedCholesky(kernel.Matrix(p.kernel, p.x, p.x), 150, 1e-9)
		columns := kernel.Matrix(p.kernel, p.x, p.x.Pick(picked))
		linalg.SolveLower(factor, columns)
		for _, offered := range []bool{false, true} {
			k := &faulty{Dense: p.dense(plenty)}
			solver := solve.New(solve.System{K: k, Ridge: ridge, Method: solve.AlwaysIterate})
			if offered {
				solver.MoreKnown = func(most int) linalg.Matrix { return columns.ColRange(0, min(most, columns.Cols)) }
			}
			got, want := ref.Must(solver.Weights(t.Context(), p.vectors.RowRange(0, 1))), ref.Weights(p.kernel, p.x, ridge, p.vectors.Row(0))
			ref.Tolerance{Atol: 1e-6 / ridge}.CheckAll(t, "weights", got.Data, want)
			passes[offered] = k.products.Load()
		}
		if passes[true] >= passes[false] {
			t.Errorf("at ridge %g it takes %d passes with them, and %d without", ridge, passes[true], passes[false])
		}
	}
}
