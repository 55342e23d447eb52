package linalg

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	lapackgonum "gonum.org/v1/gonum/lapack/gonum"
)

// A Mode is an eigenvalue, with the share of some vector's squared length that lies along its eigenvector.
type Mode struct{ Eigenvalue, Share float64 }

// Modes returns those of the symmetric matrix a for a vector y, by falling eigenvalue. It forms no eigenvector: with
// y as its first row, a is reduced to a tridiagonal matrix whose first coordinate is y's direction (Golub and Welsch).
func Modes(a Matrix, y []float64) ([]Mode, error) {
	n := a.Rows
	bordered := New(n+1, n+1)
	bordered.View(1, 1, n, n).CopyFrom(a)
	for i, value := range y {
		bordered.Set(i+1, 0, value)
	}
	var impl lapackgonum.Implementation
	diagonal, beside, tau, size := make([]float64, n+1), make([]float64, n+1), make([]float64, n), []float64{0}
	impl.Dsytrd(blas.Lower, n+1, bordered.Data, bordered.Stride, diagonal, beside, tau, size, -1)
	work := make([]float64, int(size[0]))
	impl.Dsytrd(blas.Lower, n+1, bordered.Data, bordered.Stride, diagonal, beside, tau, work, len(work))

	first := New(n, 1)
	first.Data[0] = 1
	if err := Diagonalise(diagonal[1:], beside[1:], first); err != nil {
		return nil, err
	}
	modes := make([]Mode, n)
	for i, component := range first.Data {
		modes[i] = Mode{diagonal[1+i], component * component}
	}
	slices.SortStableFunc(modes, func(a, b Mode) int { return cmp.Compare(b.Eigenvalue, a.Eigenvalue) })
	return modes, nil
}

// Diagonalise replaces a symmetric tridiagonal matrix's diagonal with its eigenvalues, in no order, and each column of
// vectors with its coordinates along the eigenvectors. beside[i] joins i and i + 1; it is as long as the diagonal, and
// is spoiled. This is the implicit QL method, which in LAPACK would rotate a whole square of vectors.
func Diagonalise(diagonal, beside []float64, vectors Matrix) error {
	const mostSweeps = 100 // for one eigenvalue
	d, e, n := diagonal, beside, len(diagonal)
	negligible := Epsilon * Epsilon * (Norm(d) + Norm(e[:n-1]))
	for top, sweeps := 0, 0; top < n; sweeps++ {
		end := top
		for end < n-1 && math.Abs(e[end]) > Epsilon/2*(math.Abs(d[end])+math.Abs(d[end+1]))+negligible {
			end++
		}
		switch {
		case end == top:
			top, sweeps = top+1, 0
		case sweeps == mostSweeps:
			return ErrNoEigenvalues
		default:
			sweepQL(d[top:end+1], e[top:end+1], vectors.RowRange(top, end+1))
		}
	}
	return nil
}

// sweepQL chases Wilkinson's shift up an unreduced block by plane rotations.
func sweepQL(d, e []float64, vectors Matrix) {
	last := len(d) - 1
	g := (d[1] - d[0]) / (2 * e[0])
	g = d[last] - d[0] + e[0]/(g+math.Copysign(math.Hypot(g, 1), g))
	sine, cosine, moved := 1.0, 1.0, 0.0
	for i := last - 1; i >= 0; i-- {
		f, b := sine*e[i], cosine*e[i]
		r := math.Hypot(f, g)
		if e[i+1] = r; r == 0 { // the block has split
			d[i+1], e[last] = d[i+1]-moved, 0
			return
		}
		sine, cosine = f/r, g/r
		g = d[i+1] - moved
		r = (d[i]-g)*sine + 2*cosine*b
		moved = sine * r
		d[i+1], g = g+moved, cosine*r-b
		upper, lower := vectors.Row(i), vectors.Row(i+1)
		for j, u := range upper {
			upper[j], lower[j] = cosine*u-sine*lower[j], sine*u+cosine*lower[j]
		}
	}
	d[0], e[0], e[last] = d[0]-moved, g, 0
}
