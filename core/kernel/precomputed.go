package kernel

import (
	"context"
	"fmt"
	"math"

	"kernelscope/core/linalg"
)

// PrecomputedFamily is for the studies that can do without coordinates. They put the matrix in themselves.
var PrecomputedFamily = &Family{
	Name: "precomputed", Title: "Your Gram matrix",
	Build: func(Values, Shape) Kernel { return Precomputed{} },
}

// Precomputed is a kernel that is given as its matrix. A point is one number: its row there, from 0. The rows of
// Further are numbered on from those, and can be predicted for but not trained on. It stays in its address space.
type Precomputed struct{ Gram, Further linalg.Matrix }

// IsPrecomputed reports whether a kernel's points are only the numbers of rows, whose distances mean nothing.
func IsPrecomputed(k Kernel) bool {
	if scaled, is := k.(Scaled); is {
		k = scaled.Base
	}
	_, is := k.(Precomputed)
	return is
}

// At implements Kernel. It is NaN for a further row, whose own value is not given.
func (k Precomputed) At(x []float64) float64 {
	if row := int(x[0]); row < k.Gram.Rows {
		return k.Gram.At(row, row)
	}
	return math.NaN()
}

// On implements Kernel.
func (k Precomputed) On(points linalg.Matrix) Gram {
	return stripGram(func(dst, rows linalg.Matrix, firstCol int) {
		for i := range dst.Rows {
			values, out := k.row(int(rows.At(i, 0))), dst.Row(i)
			for j := range out {
				out[j] = values[int(points.At(firstCol+j, 0))]
			}
		}
	})
}

func (k Precomputed) row(number int) []float64 {
	if number < k.Gram.Rows {
		return k.Gram.Row(number)
	}
	return k.Further.Row(number - k.Gram.Rows)
}

// GivenRounding is the share of the largest entry by which a matrix that was computed in float32 may be off.
const GivenRounding = 1e-5

// symmetrise makes a square matrix exactly symmetric, or says where it is too far from that.
func symmetrise(gram linalg.Matrix) error {
	largest := largestDiagonal(gram)
	for i := range gram.Rows {
		for j, value := range gram.Row(i)[:i] {
			mirrored := gram.At(j, i)
			if math.Abs(value-mirrored) > GivenRounding*largest {
				return fmt.Errorf("it is not symmetric: row %d, column %d holds %.6g, and row %d, column %d holds %.6g", i+1, j+1, value, j+1, i+1, mirrored)
			}
			gram.Set(i, j, (value+mirrored)/2)
			gram.Set(j, i, (value+mirrored)/2)
		}
	}
	return nil
}

func largestDiagonal(gram linalg.Matrix) (largest float64) {
	for i := range gram.Rows {
		largest = max(largest, math.Abs(gram.At(i, i)))
	}
	return largest
}

// FirstIndefinite returns the size of the first leading block of a symmetric matrix that has an eigenvalue below 0 by
// more than a share of the largest entry, or 0 if none has. Such a block has no Cholesky factor, even raised by that much.
func FirstIndefinite(ctx context.Context, gram linalg.Matrix, share float64) (size int, err error) {
	const band = 256
	raised, slack := gram.Clone(), share*largestDiagonal(gram)+math.SmallestNonzeroFloat64
	for from := 0; from < gram.Rows; from += band {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		rows := min(band, gram.Rows-from)
		left, corner := raised.View(from, 0, rows, from), raised.View(from, from, rows, rows)
		for i := range rows {
			corner.Row(i)[i] += slack
		}
		linalg.SolveLower(raised.View(0, 0, from, from), left)
		linalg.MulAddLower(corner, -1, left.N(), left.T())
		if factored := linalg.Cholesky(corner, 0); factored < rows {
			return from + factored + 1, nil
		}
	}
	return 0, nil
}

// CheckGram makes a given square matrix exactly symmetric, or says why it is no kernel's.
func CheckGram(ctx context.Context, gram linalg.Matrix) error {
	if err := symmetrise(gram); err != nil {
		return err
	}
	size, err := FirstIndefinite(ctx, gram, GivenRounding)
	if size > 0 {
		return fmt.Errorf("it is not positive semidefinite: the block of its first rows and columns, up to %d, has a negative eigenvalue", size)
	}
	return err
}
