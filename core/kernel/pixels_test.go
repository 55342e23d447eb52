package kernel_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

func TestDistancesOfPixelsAndOfWhatOnlyLooksSo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dim, unit := rapid.SampledFrom([]int{16, 49, 784, 4096, 4097}).Draw(t, "dim"), rapid.SampledFrom([]float64{1, 1. / 255, 4. / 255}).Draw(t, "unit")
		rng, x := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), linalg.New(10, dim)
		for j := range dim {
			for i := 2; i < x.Rows; i++ { // after a black picture and a white one
				x.Set(i, j, unit*float64(rng.IntN(256)))
			}
			x.Set(1, j, 255*unit)
		}
		x.Data[rng.IntN(len(x.Data))] = unit * rapid.SampledFrom([]float64{7, 7, 7 + 1e-7, -1, 256, 0.5, 1 << 52}).Draw(t, "odd one")
		points, got := x.RowRange(0, 7), linalg.New(x.Rows, 7)
		kernel.NewDistances(points).Squared(got, x, 0)
		for at, square := range got.Data {
			if want := linalg.SquaredDistance(x.Row(at/7), points.Row(at%7)); !(math.Abs(square-want) <= 1e-12*want) {
				t.Fatalf("from row %d to %d: %.17g, want %.17g", at/7, at%7, square, want)
			}
		}
	})
}
