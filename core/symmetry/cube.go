package symmetry

import (
	"math"
	"math/rand/v2"

	"kernelscope/core/formula"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// Cube is the uniform measure on the points whose Dim coordinates are all +-1/sqrt(Dim). Its eigenfunctions are the
// products of the signs of some coordinates.
type Cube struct {
	diagonal
	Dim int
}

func (c Cube) product() product {
	side := 1 / math.Sqrt(float64(c.Dim))
	return product{
		dim: c.Dim, maxLevel: 1,
		levels: func(x float64, out []float64) { copy(out, []float64{1, x / side}) },
		nodes:  []float64{-side, side}, weights: []float64{0.5, 0.5},
	}
}

// LogMultiplicity implements Measure.
func (c Cube) LogMultiplicity(degree int) float64 { return logBinomial(c.Dim, degree) }

// Sample implements Space.
func (c Cube) Sample(rng *rand.Rand, n int) linalg.Matrix {
	x, sides := linalg.New(n, c.Dim), c.product().nodes
	for i := range x.Data {
		x.Data[i] = sides[rng.IntN(2)]
	}
	return x
}

// Place implements Space. It only scales, so the rows must be corners already.
func (Cube) Place(x linalg.Matrix, floor float64) error {
	if err := toUnitLength(x, floor); err != nil || AreCorners(x) {
		return err
	}
	return ErrOffCube
}

// ErrOffCube reports data that the cube does not hold.
const ErrOffCube = UnknownError("The theorem needs the data to lie on the measure, and these rows are not corners of the hypercube. " +
	"Set signs to put a dataset there, or give rows whose coordinates are all ±1 and set raw. A dense kernel can also be judged on the sphere.")

// For returns the cube with the eigenfunctions of a kernel.
func (c Cube) For(k kernel.Kernel) Space {
	if convolution, is := k.(kernel.Convolution); is {
		return PatchedCube{c, convolution.Patches}
	}
	return c
}

// Random implements Space.
func (c Cube) Random(rng *rand.Rand, degree int) Feature { return c.product().random(rng, degree) }

// Project implements Space.
func (c Cube) Project(p formula.Polynomial, degree int) (Feature, float64) {
	return c.product().project(p, degree)
}

// Basis implements Space.
func (c Cube) Basis(dst, x linalg.Matrix, e Eigenspace) { c.product().basis(dst, x, e.Degree) }

// Products implements Space.
func (c Cube) Products(dst, x linalg.Matrix, sets []formula.Monomial) {
	c.product().products(dst, x, sets, sets[0].Degree())
}

// Spectrum implements Measure.
func (c Cube) Spectrum(k kernel.Kernel, maxDegree int) (Spectrum, error) {
	zonal, err := asZonal(k)
	if err != nil {
		return Spectrum{}, err
	}
	var logs []float64
	if bell, isGaussian := k.(kernel.Gaussian); isGaussian {
		logs = c.ofGaussian(bell, maxDegree)
	} else if logs, err = (walk{Measure: c, positions: c.Dim, symbols: 2, signed: true}).logEigenvalues(zonal, maxDegree); err != nil {
		return Spectrum{}, err
	}
	return byDegree(c, logs, kernel.OfCosine(zonal, 1), zonal.Powers().Reaches), nil
}

// ofGaussian uses that the Gaussian is a product over coordinates, each 1 or 1 - drop.
func (c Cube) ofGaussian(k kernel.Gaussian, maxDegree int) []float64 {
	d := float64(c.Dim)
	drop := -math.Expm1(-4 * k.Rate() / d)
	logs := make([]float64, maxDegree+1)
	for s := range logs {
		logs[s] = (d-float64(s))*math.Log1p(-drop/2) + float64(s)*math.Log(drop/2)
	}
	return logs
}
