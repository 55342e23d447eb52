package operator

import (
	"context"

	"kernelscope/core/linalg"
)

// Dense is a symmetric matrix that is in memory already.
type Dense struct {
	inPlace
	lower linalg.Matrix
}

// NewDense keeps a square matrix, of which it reads the lower triangle. The budget is for what a solver adds to it.
func NewDense(lower linalg.Matrix, budget int) Dense { return Dense{inPlace{budget}, lower} }

// Size returns the number of rows.
func (d Dense) Size() int { return d.lower.Rows }

// Diagonal returns the entries on the diagonal.
func (d Dense) Diagonal() []float64 {
	diagonal := make([]float64, d.Size())
	for i := range diagonal {
		diagonal[i] = d.lower.At(i, i)
	}
	return diagonal
}

// Block fills dst with the entries from (row, col) on.
func (d Dense) Block(dst linalg.Matrix, row, col int) {
	for i := range dst.Rows {
		out := dst.Row(i)
		stored := copy(out, d.lower.Row(row + i)[min(col, row+i+1):row+i+1])
		for j := stored; j < len(out); j++ {
			out[j] = d.lower.At(col+j, row+i)
		}
	}
}

// Mul multiplies each vector by the leading block of its length. It is always exact.
func (d Dense) Mul(ctx context.Context, vectors []linalg.Vector, _ bool) ([]linalg.Vector, error) {
	products := make([]linalg.Vector, len(vectors))
	for c, v := range vectors {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		products[c] = make(linalg.Vector, len(v))
		for i := range v {
			row := d.lower.Row(i)
			products[c][i] += linalg.Dot(row[:i+1], v)
			linalg.AddScaled(v[i], row[:i], products[c])
		}
	}
	return products, nil
}

// RowFlops returns the work of a product for each row of a leading block.
func (Dense) RowFlops(size int) float64 { return 2 * float64(size) }

// inPlace is what operators share that need no workers, and have nothing to build.
type inPlace struct{ budget int }

// Budget returns the bytes that a solver may spend.
func (p inPlace) Budget() int { return p.budget }

// Kept reports that the whole matrix is at hand, at no cost to the budget.
func (inPlace) Kept() (share float64, bytes int) { return 1, 0 }

// Prepare has nothing to do.
func (inPlace) Prepare(context.Context, float64) {}

// Refine reports that products are as exact as they can be.
func (inPlace) Refine(context.Context) bool { return false }

// Release has nothing to give back.
func (inPlace) Release(context.Context) error { return nil }
