package operator_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/solve"
	"kernelscope/core/work"
)

// productError returns the largest error of the operator's products with a long and a short vector, over k(x, x).
func productError(ctx context.Context, op solve.Operator, k kernel.Kernel, x linalg.Matrix, exact bool) float64 {
	vectors := []linalg.Vector{x.Column(0), x.Column(1)[:x.Rows/2]}
	worst := 0.0
	for i, got := range ref.Must(op.Mul(ctx, vectors, exact)) {
		head := x.RowRange(0, len(got))
		want := linalg.Product(linalg.FromRows(vectors[i]).N(), kernel.Matrix(k, head, head).N())
		worst = max(worst, floats.Distance(got, want.Data, math.Inf(1)))
	}
	return worst / slices.Max(op.Diagonal())
}

func TestEveryOperatorIsTheKernelsMatrix(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, dim := rapid.IntRange(2, 400).Draw(t, "rows"), rapid.SampledFrom([]int{2, 14, 70}).Draw(t, "dim")
		k, x := ref.AnyKernel(dim).Draw(t, "kernel"), ref.SkewedPoints(rand.New(rand.NewPCG(1, uint64(n))), n, dim)
		budget := rapid.SampledFrom([]int{0, 300 << 10, 1 << 28}).Draw(t, "budget")
		sharded := operator.New(work.NewLocal(rapid.IntRange(1, 3).Draw(t, "workers"), budget), k, x)
		defer sharded.Close()
		sharded.Prepare(t.Context(), rapid.SampledFrom([]float64{0, 100}).Draw(t, "ridge"))
		if _, kept := sharded.Kept(); kept > budget {
			t.Fatalf("%d bytes are kept", kept)
		}
		whole, row, col := kernel.Matrix(k, x, x), n/3, n/2/linalg.PackAlign*linalg.PackAlign
		for _, op := range []solve.Operator{sharded, operator.NewDense(whole, 0)} {
			if exact, coarse := productError(t.Context(), op, k, x, true), productError(t.Context(), op, k, x, false); !(exact < 1e-8 && coarse < 1e-2) {
				t.Fatalf("%T: the products are off by %g and %g", op, exact, coarse)
			}
			block := linalg.New(n-row, n-col)
			op.Block(block, row, col)
			if !floats.EqualApprox(block.Data, whole.View(row, col, n-row, n-col).Clone().Data, 1e-10) {
				t.Fatalf("%T: wrong block", op)
			}
		}
	})
}

func TestTwoMatricesShareAPool(t *testing.T) {
	x := ref.SkewedPoints(rand.New(rand.NewPCG(1, 1)), 300, 5)
	kernels := []kernel.Kernel{kernel.Laplace{Length: 1}, kernel.Gaussian{Length: 0.5}}
	for _, pool := range []work.Pool{work.NewLocal(2, 1<<28), ref.Wire{Local: work.NewLocal(2, 1<<28)}} {
		matrices := []*operator.Sharded{operator.New(pool, kernels[0], x), operator.New(pool, kernels[1], x)}
		for _, turn := range []int{0, 1, 0, 1, 1} {
			if off := productError(t.Context(), matrices[turn], kernels[turn], x, true); !(off < 1e-10) {
				t.Errorf("matrix %d is off by %g", turn, off)
			}
		}
	}
}

func TestRefiningMakesEveryProductExact(t *testing.T) {
	k, x := kernel.Gaussian{Length: 1}, ref.SkewedPoints(rand.New(rand.NewPCG(1, 1)), 300, 5)
	op := operator.Local(k, x, 1<<28)
	op.Prepare(t.Context(), 1)
	coarse := productError(t.Context(), op, k, x, false)
	refined := op.Refine(t.Context())
	if fine := productError(t.Context(), op, k, x, false); !refined || coarse < 1e-9 || fine > 1e-9 || op.Refine(t.Context()) {
		t.Errorf("off by %g, and then by %g", coarse, fine)
	}
}

func TestAlmostEqualRowsKeepTheirDistance(t *testing.T) {
	const angle, length = 3e-8, 0.4
	x := linalg.FromRows([]float64{1, 0}, []float64{0, 1}, []float64{1, 0}, []float64{math.Cos(angle), math.Sin(angle)})
	op := operator.Local(kernel.Laplace{Length: length}, x, 1<<20)
	op.Prepare(t.Context(), 1)
	block := linalg.New(1, 1)
	op.Block(block, 3, 0)
	product := ref.Must(op.Mul(t.Context(), []linalg.Vector{{1, 0, 0, 0}}, true))[0]
	for _, got := range []float64{block.At(0, 0), product[3]} {
		if want := math.Exp(-angle / length); math.Abs(got-want) > 1e-14 {
			t.Errorf("off by %g", got-want)
		}
	}
}

func TestWideRowsFillSeveralTilesAtOnce(t *testing.T) {
	k, x := kernel.Laplace{Length: 2}, ref.SkewedPoints(rand.New(rand.NewPCG(1, 1)), 2400, 70)
	if off := productError(t.Context(), operator.Local(k, x, 30<<20), k, x, true); !(off < 1e-10) {
		t.Errorf("the products are off by %g", off)
	}
}

func TestTilesAreKeptIfAThirdOfThemFit(t *testing.T) {
	x := ref.SkewedPoints(rand.New(rand.NewPCG(1, 1)), 1024, 5)
	for ridge, entryBytes := range map[float64]int{0: 8, 1: 4} {
		for percent, keeps := range map[int]bool{36: false, 40: true} { // of which tiles may take seven eighths
			op := operator.Local(kernel.Gaussian{Length: 1}, x, entryBytes*1024*(1024+128)/2*percent/100)
			op.Prepare(t.Context(), ridge)
			if share, _ := op.Kept(); share > 0 != keeps {
				t.Errorf("with ridge %g and %d%%, a share of %g is kept", ridge, percent, share)
			}
			op.Close()
		}
	}
}
