// Package symmetry holds the measures that share a kernel's symmetry: the eigenspaces of the kernel under each, and
// what the kernel does to a feature. Eigenvalues and dimensions are kept as natural logarithms, because both leave
// the range of float64. A measure is plain data, so that it can be compared.
package symmetry

import (
	"math/rand/v2"

	"kernelscope/core/formula"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// A Measure is a probability measure under which functions split into orthogonal degrees, which the kernel keeps apart.
type Measure interface {
	// LogMultiplicity is the log of the number of independent functions of a degree.
	LogMultiplicity(degree int) float64
	// Spectrum fails with an UnknownError for a kernel whose eigenspaces under this measure are not known.
	Spectrum(k kernel.Kernel, maxDegree int) (Spectrum, error)
}

// A Space is a measure on points with coordinates, together with a kernel's eigenfunctions under it.
type Space interface {
	Measure
	// Sample draws n points. A prefix of them does not depend on n.
	Sample(rng *rand.Rand, n int) linalg.Matrix
	// Place moves the rows of x onto the measure's support, as the theorem needs, or says why they cannot go there.
	// A row no longer than floor counts as zero.
	Place(x linalg.Matrix, floor float64) error

	// Random draws a function of unit norm, of a degree that exists.
	Random(rng *rand.Rand, degree int) Feature
	// Project returns the polynomial's part of one degree, scaled to unit norm, and the norm it had.
	// The feature is zero if there is no such part.
	Project(p formula.Polynomial, degree int) (Feature, float64)
	// Smooth applies the kernel whose spectrum this is to a feature.
	Smooth(spectrum Spectrum, phi Feature) Smoothed
	// Basis fills the columns of dst with an orthonormal basis of an eigenspace of degree 0, 1 or 2, at the rows of x.
	Basis(dst, x linalg.Matrix, e Eigenspace)
	// Products fills the columns of dst with the eigenfunctions of unit norm that are odd in the coordinates of one set
	// and even in the rest. The sets have one size, 1 or 2, which is their degree.
	Products(dst, x linalg.Matrix, sets []formula.Monomial)
}

// A Function gives its values at the rows of a matrix.
type Function func(x linalg.Matrix) []float64

// Pointwise makes a Function of one that takes a single point.
func Pointwise(f func(x []float64) float64) Function {
	return func(x linalg.Matrix) []float64 {
		values := make([]float64, x.Rows)
		for i := range values {
			values[i] = f(x.Row(i))
		}
		return values
	}
}

// A Feature is a function of unit norm and of one degree.
type Feature struct {
	Degree int
	At     Function
	Terms  formula.Polynomial // on the cube, its coefficient of each product of signs
}

// Smoothed is g = K phi, the mean of k(x, x') phi(x') over the measure, as Gain times Shape. That is all that
// learnability and its bounds need, whether or not phi is an eigenfunction.
type Smoothed struct {
	Gain  float64  // the mean of phi g: 0 only if exactly so, and NaN if too small to compute
	Shape Function // nil if phi is an eigenfunction, and so its own shape
}

// diagonal is the Smooth of a space in which each degree is a single eigenspace.
type diagonal struct{}

// Smooth implements Space.
func (diagonal) Smooth(spectrum Spectrum, phi Feature) Smoothed {
	return Smoothed{Gain: spectrum.Of(phi.Degree).Eigenvalue()}
}

// randomTerms is how many terms make up a random eigenfunction; a single one would be spiky.
const randomTerms = 32
