// Package symmetry holds the measures that share a kernel's symmetry: their spectra, the dimensions of their
// irreducible representations, and their eigenfunctions. Eigenvalues and dimensions are kept as natural logarithms,
// because both leave the range of float64; -Inf is an exact zero.
package symmetry

import (
	"math"
	"math/rand/v2"

	"kernelscope/core/formula"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// MaxDegree is the highest degree of a spectrum.
const MaxDegree = 150

// A Measure is a probability measure whose eigenspaces are indexed by a degree.
type Measure interface {
	// LogMultiplicity is the dimension of a degree's eigenspace.
	LogMultiplicity(degree int) float64
	// Spectrum fails, with the reason, for a kernel whose eigenfunctions under this measure are not known.
	Spectrum(k kernel.Kernel, maxDegree int) (Spectrum, error)
}

// A Spectrum lists eigenvalues from degree 0 up. NaN marks one too small to compute.
type Spectrum struct {
	LogEigenvalues []float64
	Trace          float64 // the mean of k(x, x)
}

// Eigenvalue returns the eigenvalue of a degree, or 0 if it underflows.
func (s Spectrum) Eigenvalue(degree int) float64 {
	if math.IsNaN(s.LogEigenvalues[degree]) {
		return 0
	}
	return math.Exp(s.LogEigenvalues[degree])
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

// A Space is a measure on points with coordinates, together with a kernel's eigenfunctions under it.
type Space interface {
	Measure
	// Sample draws n points. A prefix of them does not depend on n.
	Sample(rng *rand.Rand, n int) linalg.Matrix
	// Random draws an eigenfunction of unit norm, of a degree that exists.
	Random(rng *rand.Rand, degree int) Function
	// Project returns the polynomial's part of one degree, scaled to unit norm, and the norm it had.
	// The function is nil if there is no such part.
	Project(p formula.Polynomial, degree int) (Function, float64)
	// Basis fills the columns of dst with an orthonormal basis of degree 0, 1 or 2, at the rows of x.
	Basis(dst, x linalg.Matrix, degree int)
}

// randomTerms is how many terms make up a random eigenfunction; a single one would be spiky.
const randomTerms = 32

// Multiplicity returns the dimension of an eigenspace, which must be small enough for an int.
func Multiplicity(m Measure, degree int) int {
	return int(math.Round(math.Exp(m.LogMultiplicity(degree))))
}

// MercerColumns returns sqrt(eigenvalue) times an orthonormal basis of all degrees up to the highest, at most 2,
// that fits in maxColumns, and that degree. With U the result, K - U U' is positive semidefinite.
func MercerColumns(space Space, spectrum Spectrum, x linalg.Matrix, maxColumns int) (u linalg.Matrix, top int) {
	ends := []int{0}
	for degree := 0; degree <= 2; degree++ {
		end := ends[degree] + Multiplicity(space, degree)
		if end > maxColumns {
			break
		}
		ends = append(ends, end)
	}
	top = len(ends) - 2
	u = linalg.New(x.Rows, ends[top+1])
	for degree := range top + 1 {
		part, scale := u.ColRange(ends[degree], ends[degree+1]), math.Sqrt(spectrum.Eigenvalue(degree))
		space.Basis(part, x, degree)
		for i := range part.Rows {
			linalg.Scale(scale, part.Row(i))
		}
	}
	return u, top
}

func logGamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}

// logBinomial sums its factors, which keeps more digits than a difference of large log-gammas.
func logBinomial(n, k int) float64 {
	if k > n {
		return math.Inf(-1)
	}
	sum := 0.0
	for j := 1; j <= min(k, n-k); j++ {
		sum += math.Log(float64(n-j+1) / float64(j))
	}
	return sum
}

func logAdd(a, b float64) float64 {
	if high := max(a, b); !math.IsInf(high, -1) {
		return high + math.Log1p(math.Exp(-math.Abs(a-b)))
	}
	return a
}

// Normals draws a matrix of standard normal values.
func Normals(rng *rand.Rand, rows, cols int) linalg.Matrix {
	m := linalg.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = rng.NormFloat64()
	}
	return m
}
