// Package kernel evaluates kernels: on blocks of points anywhere, and as power series in the cosine between unit
// vectors, which is what spectra are computed from. No kernel is rescaled to k(x, x) = 1. Throughout, t = x.x' and
// r = |x - x'|.
//
// A kernel is plain data, so that it can be sent to a worker and compared. Each family has a file of its own, and a
// line in Families.
package kernel

import (
	"math"

	"kernelscope/core/linalg"
)

// A Kernel is a positive semidefinite function of two points.
type Kernel interface {
	// On prepares the kernel for the points, which it keeps and does not change.
	On(points linalg.Matrix) Gram
	// At returns k(x, x).
	At(x []float64) float64
}

// A Gram is a kernel with a set of points as its columns. It is safe for concurrent use.
type Gram interface {
	// Block fills dst with the kernel between rows and the points from firstCol on, a multiple of linalg.PackAlign.
	Block(dst, rows linalg.Matrix, firstCol int)
}

// A Zonal kernel depends, between unit vectors, on their dot product alone. Only these have spectra on the sphere,
// and only these may be replaced there by a polynomial in t.
type Zonal interface {
	Kernel
	// Taylor returns the coefficients of u^0 to u^order in k(t + step u). It runs the kernel's own formula on power
	// series, so that small coefficients keep their relative accuracy. Past order 0, t lies strictly between -1 and 1.
	Taylor(t, step float64, order int) []float64
	// Powers says which powers of t the kernel has, and so which eigenvalues are exactly 0.
	Powers() Powers
}

// A Radial kernel depends on distance alone, and is 1 at distance 0.
type Radial interface {
	Zonal
	// FromSquares replaces each r^2 with the kernel's value.
	FromSquares(squares []float64)
	// GapFromSquares replaces each r^2 with 1 - k, computed directly so that a small gap keeps its digits.
	GapFromSquares(squares []float64)
	// LogAt returns ln k(r), also where k underflows.
	LogAt(r float64) float64
	// Smoothness returns the number of mean-square derivatives of a field with this covariance.
	Smoothness() float64
	// Scale returns the length over which the kernel falls off, and Rescaled the same kernel with another.
	Scale() float64
	Rescaled(length float64) Radial
}

// Powers holds the highest even and the highest odd power of t in a kernel's series about 0.
type Powers struct{ Even, Odd int }

// The values of Powers for a series that has no power of a parity, and for one that never ends.
const (
	None    = -1
	Endless = math.MaxInt32
)

// Degree returns the highest power of all.
func (p Powers) Degree() int { return max(p.Even, p.Odd) }

// Reaches reports whether the series has a power n, n + 2, n + 4, ...
func (p Powers) Reaches(n int) bool {
	if n%2 == 0 {
		return n <= p.Even
	}
	return n <= p.Odd
}

// Matrix returns the kernel between each row of a and each row of b.
func Matrix(k Kernel, a, b linalg.Matrix) linalg.Matrix {
	values := linalg.New(a.Rows, b.Rows)
	k.On(b).Block(values, a, 0)
	return values
}

// Diagonal returns k(x, x) for each row.
func Diagonal(k Kernel, points linalg.Matrix) []float64 {
	diagonal := make([]float64, points.Rows)
	for i := range diagonal {
		diagonal[i] = k.At(points.Row(i))
	}
	return diagonal
}

// OfCosine returns the kernel between unit vectors with dot product t.
func OfCosine(k Zonal, t float64) float64 { return k.Taylor(t, 0, 0)[0] }

// CosineSlack is how far below 1 rounding can leave the cosine of a point with itself. The cusp of a ReLU or Laplace
// kernel would turn that 1e-16 into 1e-8, so a cosine this close counts as 1.
func CosineSlack(dim int) float64 { return (8 + 2*math.Sqrt(float64(dim))) * linalg.Epsilon }

// A stripGram is a Gram given by what it does to a few rows, which it maps while their products are still in the cache.
type stripGram func(dst, rows linalg.Matrix, firstCol int)

func (strip stripGram) Block(dst, rows linalg.Matrix, firstCol int) {
	height := 32
	if rows.Cols > 64 { // with many coordinates, reusing the packed points matters more
		height = 256
	}
	for from := 0; from < rows.Rows; from += height {
		to := min(from+height, rows.Rows)
		strip(dst.RowRange(from, to), rows.RowRange(from, to), firstCol)
	}
}

// DotGram is the Gram of a function of the dot product, given as what it does to a row of them.
func DotGram(points linalg.Matrix, fromDots func([]float64)) Gram {
	packed := linalg.Pack(points.T())
	return stripGram(func(dst, rows linalg.Matrix, firstCol int) {
		packed.Mul(dst, rows.N(), firstCol)
		for i := range dst.Rows {
			fromDots(dst.Row(i))
		}
	})
}

// each applies a function to every entry of a row.
func each(f func(float64) float64) func([]float64) {
	return func(row []float64) {
		for j, value := range row {
			row[j] = f(value)
		}
	}
}
