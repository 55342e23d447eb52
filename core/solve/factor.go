// Package solve computes with A = K + ridge I: by a Cholesky factor that serves every leading block, by certified
// conjugate gradients over a pool of workers, and as a support vector machine. It never adds to the ridge.
// Right-hand sides are the rows of a matrix, and a shorter row stands for the leading block of that size.
package solve

import (
	"context"
	"fmt"
	"math"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// panelRows is the height of the bands in which a factor grows and is stored, so that it takes half a square.
const panelRows = 256

// A Factor is the lower Cholesky factor G of a symmetric matrix, as far as it has been grown.
type Factor struct {
	size, rows int
	fill       func(dst linalg.Matrix, firstRow int)
	ridge      float64
	panels     []linalg.Matrix
}

// SingularError reports that a matrix is not positive definite in float64.
type SingularError struct{ Rows int } // Rows is the size of the largest leading block that is.

func (e *SingularError) Error() string {
	return fmt.Sprintf("the kernel matrix is singular to working precision from row %d on", e.Rows+1)
}

// NewFactor returns an empty factor of a matrix of the given size. fill writes the rows from firstRow on, as far as
// dst reaches, with at least ridge already added to their diagonal.
func NewFactor(size int, ridge float64, fill func(dst linalg.Matrix, firstRow int)) *Factor {
	return &Factor{size: size, ridge: ridge, fill: fill}
}

// KernelFactor returns an empty factor of K + ridge I. If counts is not nil, row i stands for counts[i] copies of
// a point, and has ridge/counts[i] added.
func KernelFactor(k kernel.Kernel, x linalg.Matrix, ridge float64, counts []float64) *Factor {
	gram, least := k.On(x), ridge
	for _, count := range counts {
		least = min(least, ridge/count)
	}
	return NewFactor(x.Rows, least, func(dst linalg.Matrix, firstRow int) {
		linalg.Split(dst.Rows, 32*dst.Rows*dst.Cols, func(from, to int) {
			gram.Block(dst.RowRange(from, to), x.RowRange(firstRow+from, firstRow+to), 0)
		})
		for i := range dst.Rows {
			noise := ridge
			if counts != nil {
				noise /= counts[firstRow+i]
			}
			dst.Set(i, firstRow+i, k.At(x.Row(firstRow+i))+noise)
		}
	})
}

// MatrixFactor returns an empty factor of k + ridge I, for a stored matrix k whose lower triangle it reads.
func MatrixFactor(k linalg.Matrix, ridge float64) *Factor {
	return NewFactor(k.Rows, ridge, func(dst linalg.Matrix, firstRow int) {
		dst.CopyFrom(k.View(firstRow, 0, dst.Rows, dst.Cols))
		for i := range dst.Rows {
			dst.Row(i)[firstRow+i] += ridge
		}
	})
}

// Rows returns the size of the leading block that is factored.
func (f *Factor) Rows() int { return f.rows }

// Grow factors at least the leading block of the given size. After a SingularError the rows before it remain usable.
func (f *Factor) Grow(ctx context.Context, size int) error {
	for f.rows < size {
		if f.rows%panelRows != 0 || f.rows < len(f.panels)*panelRows {
			return &SingularError{f.rows}
		}
		first, end := f.rows, min(f.rows+panelRows, f.size)
		panel := linalg.New(end-first, end+8).ColRange(0, end) // the padding keeps rows off one cache set
		f.fill(panel, first)
		left, corner := panel.ColRange(0, first), panel.ColRange(first, end)
		largest := 0.0
		for i := range corner.Rows {
			largest = max(largest, corner.At(i, i))
		}
		if err := f.Forward(ctx, left); err != nil {
			return err
		}
		linalg.MulAddLower(corner, -1, left.N(), left.T())
		// An exact pivot is at least the ridge. One far below it, or at rounding level, is noise.
		f.rows += linalg.Cholesky(corner, max(f.ridge/2, 64*0x1p-52*largest))
		f.panels = append(f.panels, panel)
	}
	return nil
}

// Forward replaces each row b of rhs with G^-1 b.
func (f *Factor) Forward(ctx context.Context, rhs linalg.Matrix) error {
	return f.forwardFrom(ctx, rhs, 0)
}

// forwardFrom is Forward for right-hand sides that are zero before start, a multiple of panelRows, and given from there.
func (f *Factor) forwardFrom(ctx context.Context, rhs linalg.Matrix, start int) error {
	for j := 0; j < rhs.Cols; j += panelRows {
		if err := ctx.Err(); err != nil {
			return err
		}
		panel, n := f.panels[(start+j)/panelRows], min(panelRows, rhs.Cols-j)
		linalg.MulAdd(rhs.ColRange(j, j+n), -1, rhs.ColRange(0, j).N(), panel.View(0, start, n, j).T())
		linalg.SolveLower(panel.View(0, start+j, n, n), rhs.ColRange(j, j+n))
	}
	return nil
}

// Backward replaces each row b of rhs with G'^-1 b.
func (f *Factor) Backward(ctx context.Context, rhs linalg.Matrix) error {
	for j := (rhs.Cols - 1) / panelRows * panelRows; j >= 0; j -= panelRows {
		if err := ctx.Err(); err != nil {
			return err
		}
		panel, n := f.panels[j/panelRows], min(panelRows, rhs.Cols-j)
		linalg.SolveLowerTransposed(panel.View(0, j, n, n), rhs.ColRange(j, j+n))
		linalg.MulAdd(rhs.ColRange(0, j), -1, rhs.ColRange(j, j+n).N(), panel.View(0, 0, n, j).N())
	}
	return nil
}

// Solve grows the factor as needed, and replaces each row b of rhs with A^-1 b.
func (f *Factor) Solve(ctx context.Context, rhs linalg.Matrix) error {
	if err := f.Grow(ctx, rhs.Cols); err != nil {
		return err
	}
	if err := f.Forward(ctx, rhs); err != nil {
		return err
	}
	return f.Backward(ctx, rhs)
}

// InverseDiagonal returns the diagonal of A^-1, the squared lengths of the columns of G^-1.
func (f *Factor) InverseDiagonal(ctx context.Context) ([]float64, error) {
	diagonal := make([]float64, f.rows)
	buffer := make([]float64, panelRows*(f.rows+8))
	for start := 0; start < f.rows; start += panelRows {
		units := linalg.Shape(buffer, min(panelRows, f.rows-start), f.rows-start+8).ColRange(0, f.rows-start)
		clear(units.Data)
		for i := range units.Rows {
			units.Set(i, i, 1)
		}
		if err := f.forwardFrom(ctx, units, start); err != nil {
			return nil, err
		}
		for i := range units.Rows {
			diagonal[start+i] = linalg.Dot(units.Row(i), units.Row(i))
		}
	}
	return diagonal, nil
}

// LogDeterminant returns ln det A over the factored rows.
func (f *Factor) LogDeterminant() float64 {
	sum := 0.0
	for i := range f.rows {
		sum += 2 * math.Log(f.panels[i/panelRows].At(i%panelRows, i))
	}
	return sum
}
