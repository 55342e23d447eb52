package symmetry

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// Gaussian is the normal measure with independent coordinates of one variance. Its eigenfunctions depend on the
// kernel: Hermite polynomials for a linear kernel, and those times a bell for the Gaussian kernel.
type Gaussian struct {
	product
	variance float64
}

// ErrNotGaussian explains why most kernels have no spectrum under the Gaussian measure.
var ErrNotGaussian = errors.New("under the Gaussian measure the eigenfunctions are known only for the linear and the Gaussian kernel: " +
	"rotations leave the radius free, and other kernels mix it in ways that have no closed form")

// gaussianRates returns a = 1/(4 variance), b = 1/(2 length^2) or 0, and c = sqrt(a^2 + 2ab).
func gaussianRates(variance float64, k kernel.Kernel) (a, b, c float64) {
	if a = 1 / (4 * variance); k.Family == kernel.Gaussian {
		b = 1 / (2 * k.Length * k.Length)
	}
	return a, b, math.Sqrt(a*a + 2*a*b)
}

// hermite48 integrates against exp(-x^2)/sqrt(pi).
var hermite48 = sync.OnceValues(func() (nodes, weights []float64) {
	return linalg.GaussRule(48, func(k float64) float64 { return math.Sqrt(k / 2) })
})

// NewGaussian returns the measure with the eigenfunctions of the kernel.
func NewGaussian(dim int, variance float64, k kernel.Kernel) Gaussian {
	a, _, c := gaussianRates(variance, k)
	g := Gaussian{variance: variance, product: product{dim: dim, maxLevel: MaxDegree}}
	g.levels = func(x float64, out []float64) {
		previous, current := 0.0, math.Pow(c/a, 0.25)*math.Exp(-(c-a)*x*x)
		for n := range out {
			out[n] = current
			previous, current = current, (2*math.Sqrt(c)*x*current-math.Sqrt(float64(n))*previous)/math.Sqrt(float64(n+1))
		}
	}
	// Measure times bell is exp(-(a + c) x^2), so this rule is exact for a polynomial times an eigenfunction.
	nodes, weights := hermite48()
	g.nodes, g.weights = slices.Clone(nodes), slices.Clone(weights)
	for i := range g.nodes {
		g.nodes[i] /= math.Sqrt(a + c)
		g.weights[i] *= math.Sqrt(2*a/(a+c)) * math.Exp((c-a)*g.nodes[i]*g.nodes[i])
	}
	return g
}

// LogMultiplicity implements Measure.
func (g Gaussian) LogMultiplicity(degree int) float64 { return logBinomial(degree+g.dim-1, degree) }

// Sample implements Space.
func (g Gaussian) Sample(rng *rand.Rand, n int) linalg.Matrix {
	x := Normals(rng, n, g.dim)
	linalg.Scale(math.Sqrt(g.variance), x.Data)
	return x
}

// Spectrum implements Measure.
func (g Gaussian) Spectrum(k kernel.Kernel, maxDegree int) (Spectrum, error) {
	logs := make([]float64, maxDegree+1)
	if k.Family == kernel.Gaussian {
		a, b, c := gaussianRates(g.variance, k)
		for n := range logs {
			logs[n] = float64(g.dim)/2*math.Log(2*a/(a+b+c)) + float64(n)*math.Log(b/(a+b+c))
		}
		return Spectrum{logs, 1}, nil
	}
	if degree, finite := k.Degree(); !finite || degree > 1 {
		return Spectrum{}, ErrNotGaussian
	}
	for n, coefficient := range k.Taylor(0, g.variance, maxDegree) {
		logs[n] = math.Log(coefficient)
	}
	return Spectrum{logs, k.Diagonal(float64(g.dim) * g.variance)}, nil
}
