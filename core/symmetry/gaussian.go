package symmetry

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"kernelscope/core/formula"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/random"
)

// Gaussian is the normal measure with independent coordinates of one variance. Its eigenfunctions depend on the
// kernel: Hermite polynomials for a linear kernel, and those times a bell for the Gaussian kernel.
type Gaussian struct {
	diagonal
	Dim      int
	Variance float64
	rate     float64 // of the Gaussian kernel, or 0
}

// For returns the measure with the eigenfunctions of a kernel.
func (g Gaussian) For(k kernel.Kernel) Gaussian {
	g.rate = 0
	if bell, isGaussian := k.(kernel.Gaussian); isGaussian {
		g.rate = bell.Rate()
	}
	return g
}

// HasPolynomialFeatures reports whether a space's functions of each degree are polynomials, so that a polynomial has no
// part past its own degree. Only those of the Gaussian kernel under the Gaussian measure are not.
func HasPolynomialFeatures(space Space) bool {
	g, isGaussian := space.(Gaussian)
	return !isGaussian || g.rate == 0
}

// rates returns a = 1/(4 variance), the kernel's b, and c = sqrt(a^2 + 2ab).
func (g Gaussian) rates() (a, b, c float64) {
	a = 1 / (4 * g.Variance)
	return a, g.rate, math.Sqrt(a*a + 2*a*g.rate)
}

// hermite48 integrates against exp(-x^2)/sqrt(pi).
var hermite48 = sync.OnceValues(func() (nodes, weights []float64) {
	return linalg.GaussRule(48, func(k float64) float64 { return math.Sqrt(k / 2) })
})

func (g Gaussian) product() product {
	a, _, c := g.rates()
	p := product{dim: g.Dim, maxLevel: MaxDegree}
	p.levels = func(x float64, out []float64) {
		previous, current := 0.0, math.Pow(c/a, 0.25)*math.Exp(-(c-a)*x*x)
		for n := range out {
			out[n] = current
			previous, current = current, (2*math.Sqrt(c)*x*current-math.Sqrt(float64(n))*previous)/math.Sqrt(float64(n+1))
		}
	}
	// Measure times bell is exp(-(a + c) x^2), so this rule is exact for a polynomial times an eigenfunction.
	nodes, weights := hermite48()
	p.nodes, p.weights = slices.Clone(nodes), slices.Clone(weights)
	for i := range p.nodes {
		p.nodes[i] /= math.Sqrt(a + c)
		p.weights[i] *= math.Sqrt(2*a/(a+c)) * math.Exp((c-a)*p.nodes[i]*p.nodes[i])
	}
	return p
}

// LogMultiplicity implements Measure.
func (g Gaussian) LogMultiplicity(degree int) float64 { return logBinomial(degree+g.Dim-1, degree) }

// Sample implements Space.
func (g Gaussian) Sample(rng *rand.Rand, n int) linalg.Matrix {
	x := random.Normals(rng, n, g.Dim)
	linalg.Scale(math.Sqrt(g.Variance), x.Data)
	return x
}

// Place implements Space. Every point is on the support as it stands.
func (Gaussian) Place(linalg.Matrix, float64) error { return nil }

// Random implements Space.
func (g Gaussian) Random(rng *rand.Rand, degree int) Feature { return g.product().random(rng, degree) }

// Project implements Space.
func (g Gaussian) Project(p formula.Polynomial, degree int) (Feature, float64) {
	return g.product().project(p, degree)
}

// Basis implements Space.
func (g Gaussian) Basis(dst, x linalg.Matrix, e Eigenspace) { g.product().basis(dst, x, e.Degree) }

// Products implements Space.
func (g Gaussian) Products(dst, x linalg.Matrix, sets []formula.Monomial) {
	g.product().products(dst, x, sets, sets[0].Degree())
}

// Spectrum implements Measure.
func (g Gaussian) Spectrum(k kernel.Kernel, maxDegree int) (Spectrum, error) {
	if _, isConvolution := k.(kernel.Convolution); isConvolution {
		return Spectrum{}, ErrNeedsCube
	}
	logs := make([]float64, maxDegree+1)
	switch k := k.(type) {
	case kernel.Gaussian:
		a, b, c := g.For(k).rates()
		for n := range logs {
			logs[n] = float64(g.Dim)/2*math.Log(2*a/(a+b+c)) + float64(n)*math.Log(b/(a+b+c))
		}
		return byDegree(g, logs, 1, k.Powers().Reaches).uneven(), nil
	case kernel.Formula: // its powers are those on unit vectors
	case kernel.Zonal:
		if k.Powers().Degree() <= 1 {
			for n, coefficient := range k.Taylor(0, g.Variance, maxDegree) {
				logs[n] = math.Log(coefficient)
			}
			return byDegree(g, logs, kernel.OfCosine(k, float64(g.Dim)*g.Variance), k.Powers().Reaches).uneven(), nil
		}
	}
	return Spectrum{}, UnknownError("Under the Gaussian measure the eigenfunctions are known only for the linear and the Gaussian kernel: " +
		"rotations leave the radius free, and other kernels mix it in ways that have no closed form. Judge on the sphere instead, or change the kernel.")
}
