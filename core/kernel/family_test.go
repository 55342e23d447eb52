package kernel_test

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/work"
)

// TestEveryFamily holds each family to what the interfaces promise. A new family needs no test of its own for that.
func TestEveryFamily(t *testing.T) {
	const dim, rows = 6, 45
	for _, family := range slices.Concat(kernel.Families, kernel.TokenFamilies) {
		t.Run(family.Name, rapid.MakeCheck(func(t *rapid.T) {
			k := ref.KernelOf(t, family, kernel.Shape{Dim: dim, Vocabulary: 3})
			unit := ref.SkewedPoints(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), rows, dim)
			x := unit.Clone()
			for i := range rows {
				linalg.Scale(float64(i%4)/2, x.Row(i)) // some rows are 0
			}
			isAKernel(t, k, x)
			crossesTheWire(t, k)
			if zonal, is := k.(kernel.Zonal); is {
				isZonal(t, zonal, unit)
			}
			if radial, is := k.(kernel.Radial); is {
				isRadial(t, radial)
			}
		}))
	}
}

func expectClose(t *rapid.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if !(floats.Distance(got, want, math.Inf(1)) <= tolerance*max(floats.Norm(want, math.Inf(1)), 1e-3)) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func isAKernel(t *rapid.T, k kernel.Kernel, x linalg.Matrix) {
	whole := kernel.Matrix(k, x, x)
	expectClose(t, "symmetry", whole.Transpose().Data, whole.Data, 1e-12)
	for i, own := range kernel.Diagonal(k, x) {
		expectClose(t, "the diagonal", []float64{own}, []float64{whole.At(i, i)}, 1e-12)
	}
	part := linalg.New(7, x.Rows-linalg.PackAlign)
	k.On(x).Block(part, x.RowRange(3, 10), linalg.PackAlign)
	expectClose(t, "a block", part.Data, whole.View(3, linalg.PackAlign, part.Rows, part.Cols).Clone().Data, 1e-12)
	if eigenvalues := ref.Must(linalg.Eigenvalues(whole)); slices.Min(eigenvalues) < -1e-12*eigenvalues[0] {
		t.Fatalf("the eigenvalues go down to %g", slices.Min(eigenvalues))
	}
}

var echo = work.Define("echo", func(_ context.Context, _ *work.Memory, k kernel.Kernel) (kernel.Kernel, error) { return k, nil })

func crossesTheWire(t *rapid.T, k kernel.Kernel) {
	if back, err := echo.On(t.Context(), ref.Wire{Local: work.NewLocal(1, 0)}, 0, k); err != nil || !reflect.DeepEqual(back, k) {
		t.Fatalf("%#v comes back as %#v: %v", k, back, err)
	}
}

func isZonal(t *rapid.T, k kernel.Zonal, unit linalg.Matrix) {
	const order = 24
	cosine := linalg.Dot(unit.Row(0), unit.Row(1))
	if cosine < 0.999 {
		expectClose(t, "the cosine", []float64{kernel.OfCosine(k, cosine)}, []float64{kernel.Matrix(k, unit, unit).At(0, 1)}, 1e-12)
	}
	expectClose(t, "the series", []float64{floats.Sum(k.Taylor(0.2, 0.1, order))}, []float64{kernel.OfCosine(k, 0.3)}, 1e-11)
	coefficients := k.Taylor(0, 1, order)
	for n := range order / 2 {
		rest := 0.0
		for m := n; m <= order; m += 2 {
			rest += coefficients[m]
		}
		if present := rest > 1e-15*floats.Sum(coefficients); present != k.Powers().Reaches(n) && (present || rest <= 0) {
			t.Fatalf("Powers is %v, and the powers from %d on sum to %g", k.Powers(), n, rest)
		}
	}
}

func isRadial(t *rapid.T, k kernel.Radial) {
	const r = 0.7
	value, gap, stretched := []float64{r * r}, []float64{r * r}, []float64{9 * r * r}
	k.FromSquares(value)
	k.GapFromSquares(gap)
	k.Rescaled(3 * k.Scale()).FromSquares(stretched)
	direct := kernel.Matrix(k, linalg.FromRows([]float64{5}), linalg.FromRows([]float64{5 + r})).Data[0]
	expectClose(t, "the forms of one value", []float64{value[0], 1 - gap[0], stretched[0], math.Exp(k.LogAt(r))}, slices.Repeat([]float64{direct}, 4), 1e-12)
}
