package linalg

import (
	"errors"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	blasgonum "gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/lapack"
	lapackgonum "gonum.org/v1/gonum/lapack/gonum"
)

func init() { blas64.Use(tunedBLAS{}) }

// tunedBLAS is gonum's BLAS with the routines that its LAPACK spends its time in replaced.
type tunedBLAS struct{ blasgonum.Implementation }

func (tunedBLAS) Dgemm(tA, tB blas.Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	operand := func(t blas.Transpose, rows, cols int, data []float64, stride int) Operand[float64] {
		if t == blas.NoTrans {
			return Matrix{rows, cols, stride, data}.N()
		}
		return Matrix{cols, rows, stride, data}.T()
	}
	result := Matrix{m, n, ldc, c}
	for i := 0; i < m && beta != 0 && beta != 1; i++ {
		Scale(beta, result.Row(i))
	}
	multiply(result, alpha, operand(tA, m, k, a, lda), operand(tB, k, n, b, ldb), beta != 0)
}

func (t tunedBLAS) Ddot(n int, x []float64, incX int, y []float64, incY int) float64 {
	if incX != 1 || incY != 1 {
		return t.Implementation.Ddot(n, x, incX, y, incY)
	}
	return Dot(x[:n], y)
}

func (t tunedBLAS) Daxpy(n int, alpha float64, x []float64, incX int, y []float64, incY int) {
	if incX != 1 || incY != 1 {
		t.Implementation.Daxpy(n, alpha, x, incX, y, incY)
		return
	}
	AddScaled(alpha, x[:n], y)
}

// ErrNoEigenvalues reports that the symmetric eigenvalue iteration did not settle, as happens on non-finite input.
var ErrNoEigenvalues = errors.New("the eigenvalues did not converge")

// Eigenvalues returns the eigenvalues of the symmetric matrix a, largest first. It spoils a.
func Eigenvalues(a Matrix) ([]float64, error) { return eigen(a, lapack.EVNone) }

// Eigenvectors returns the eigenvalues of the symmetric matrix a, largest first, and its eigenvectors as rows.
// It spoils a.
func Eigenvectors(a Matrix) ([]float64, Matrix, error) {
	values, err := eigen(a, lapack.EVCompute)
	return values, a.Transpose(), err
}

func eigen(a Matrix, job lapack.EVJob) ([]float64, error) {
	Scale(-1, a.Data) // LAPACK sorts upwards
	values, size := make([]float64, a.Rows), []float64{0}
	var impl lapackgonum.Implementation
	impl.Dsyev(job, blas.Lower, a.Rows, a.Data, a.Stride, values, size, -1)
	work := make([]float64, int(size[0]))
	if !impl.Dsyev(job, blas.Lower, a.Rows, a.Data, a.Stride, values, work, len(work)) {
		return nil, ErrNoEigenvalues
	}
	Scale(-1, values)
	return values, nil
}
