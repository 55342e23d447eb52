package reference

import (
	"math"
	"math/rand/v2"

	"pgregory.net/rapid"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// AnyKernel draws a kernel of any family.
func AnyKernel() *rapid.Generator[kernel.Kernel] {
	return rapid.Custom(func(t *rapid.T) kernel.Kernel {
		families := []kernel.Family{kernel.NTK, kernel.NNGP, kernel.Gaussian, kernel.Laplace, kernel.Matern, kernel.Polynomial, kernel.Series}
		return kernel.Kernel{
			Family:     rapid.SampledFrom(families).Draw(t, "family"),
			Activation: rapid.SampledFrom([]kernel.Activation{kernel.ReLU, kernel.Erf}).Draw(t, "activation"),
			Depth:      rapid.IntRange(1, 4).Draw(t, "depth"), InputScale: 1,
			WeightVar: rapid.Float64Range(0.5, 3).Draw(t, "weight-var"), BiasVar: rapid.SampledFrom([]float64{0, 0.1, 1}).Draw(t, "bias-var"),
			Length: rapid.Float64Range(0.3, 3).Draw(t, "length"), Nu: rapid.SampledFrom([]float64{0.8, 1.5}).Draw(t, "nu"),
			Power: rapid.IntRange(1, 5).Draw(t, "power"), Gamma: 0.5, Offset: 1, Coefficients: []float64{0.2, 1, 0, 0.5},
		}
	})
}

// SkewedPoints draws unit vectors that are far from uniform, with some rows repeated.
func SkewedPoints(rng *rand.Rand, n, dim int) linalg.Matrix {
	x := linalg.New(n, dim)
	for i := range n {
		row := x.Row(i)
		if i > 0 && rng.IntN(10) == 0 {
			copy(row, x.Row(rng.IntN(i)))
			continue
		}
		for j := range row {
			row[j] = 0.4 + rng.NormFloat64()*math.Pow(0.7, float64(j))
		}
		linalg.Scale(1/linalg.Norm(row), row)
	}
	return x
}
