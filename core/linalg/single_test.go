package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSingleMapsMatchTheirDefinitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, reach := rapid.IntRange(1, 200).Draw(t, "length"), rapid.SampledFrom([]float32{1e-3, 1, 6, 1e25}).Draw(t, "reach")
		pair := random[float32](rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), 2, n)
		x, y, sum := pair.Row(0), pair.Row(1), 0.0
		for i := range x {
			sum += float64(x[i]) * float64(y[i])
		}
		if got := Dot32(x, y); math.Abs(float64(got)-sum) > 1e-5 {
			t.Fatalf("dot product %g, want %g", got, sum)
		}
		product, combined := slices.Clone(y), make([]float32, n)
		Multiply32(x, product)
		Combine32(combined, 2, x, -3, y)
		Combine32(x, reach, x, 0, x)
		x[0] = 0
		rectified, steps, smooth, bells := slices.Clone(x), make([]float32, n), slices.Clone(x), make([]float32, n)
		Rectify32(rectified, steps)
		Erf32(smooth, bells)
		for i := range x {
			v, unit := float64(x[i]), x[i]/reach
			got := []float32{rectified[i], steps[i] * x[i], smooth[i], bells[i], product[i], combined[i]}
			want := []float32{max(x[i], 0), max(x[i], 0), float32(math.Erf(v)), float32(2 / math.SqrtPi * math.Exp(-v*v)), unit * y[i], 2*unit - 3*y[i]}
			if i == 0 {
				got = got[:4]
			}
			if !(gap(got, want) < 1e-6) {
				t.Fatalf("at %g: %v, want %v", v, got, want)
			}
		}
	})
}
