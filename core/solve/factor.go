package solve

import (
	"context"
	"math"

	"kernelscope/core/linalg"
)

const (
	// panelRows is the height of the bands in which a factor grows and is stored, so that it takes half a square.
	panelRows = 256
	// rowPadding keeps the rows of a matrix off one cache set.
	rowPadding = 8
	// A pivot below this share of its diagonal entry is rounding.
	leastPivot = 64 * linalg.Epsilon
)

// A Factor is the lower Cholesky factor G of a symmetric matrix A, as far as it has been grown. The factor of a
// leading block is its own leading block, so a right-hand side may be shorter than it.
type Factor struct {
	size, rows int
	fill       func(dst linalg.Matrix, firstRow int)
	floor      float64 // no eigenvalue of A is below it
	panels     []linalg.Matrix
	singular   bool
}

func newFactor(size int, floor float64, fill func(dst linalg.Matrix, firstRow int)) *Factor {
	return &Factor{size: size, floor: floor, fill: fill}
}

// Rows returns the size of the leading block that is factored.
func (f *Factor) Rows() int { return f.rows }

// addPanel factors the next band of rows, or as many of them as are positive definite.
func (f *Factor) addPanel(ctx context.Context) error {
	if f.singular {
		return &Refusal{f.rows + 1, Singular}
	}
	first, end := f.rows, min(f.rows+panelRows, f.size)
	panel := linalg.New(end-first, end+rowPadding).ColRange(0, end)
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
	// An exact pivot is at least the floor. One far below it is noise.
	f.rows += linalg.Cholesky(corner, max(f.floor/2, leastPivot*largest))
	f.panels, f.singular = append(f.panels, panel), f.rows < end
	return nil
}

// Forward replaces each row b of rhs with G^-1 b.
func (f *Factor) Forward(ctx context.Context, rhs linalg.Matrix) error {
	return f.continueForward(ctx, rhs, 0, 0)
}

// continueForward is Forward for right-hand sides that are zero before start and given from there, and whose first
// done columns are solved already. Both are multiples of panelRows.
func (f *Factor) continueForward(ctx context.Context, rhs linalg.Matrix, start, done int) error {
	for j := done; j < rhs.Cols; j += panelRows {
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

// Solve replaces each row b of rhs with A^-1 b.
func (f *Factor) Solve(ctx context.Context, rhs linalg.Matrix) error {
	if err := f.Forward(ctx, rhs); err != nil {
		return err
	}
	return f.Backward(ctx, rhs)
}

// InverseDiagonal returns the diagonal of A^-1, the squared lengths of the columns of G^-1.
func (f *Factor) InverseDiagonal(ctx context.Context) ([]float64, error) {
	diagonal := make([]float64, f.rows)
	buffer := make([]float64, panelRows*(f.rows+rowPadding))
	for start := 0; start < f.rows; start += panelRows {
		units := linalg.Shape(buffer, min(panelRows, f.rows-start), f.rows-start+rowPadding).ColRange(0, f.rows-start)
		clear(units.Data)
		for i := range units.Rows {
			units.Set(i, i, 1)
		}
		if err := f.continueForward(ctx, units, start, 0); err != nil {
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
