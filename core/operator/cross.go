package operator

import (
	"context"
	"slices"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// block is Gram.Block on all processors.
func block(dst linalg.Matrix, gram kernel.Gram, rows linalg.Matrix, firstCol int) {
	const entryCost = 32 // in multiplications, roughly
	linalg.Split(dst.Rows, entryCost*dst.Rows*dst.Cols, func(from, to int) {
		gram.Block(dst.RowRange(from, to), rows.RowRange(from, to), firstCol)
	})
}

// Cross calls visit with the kernel between successive blocks of the queries and all the points. The visitor may
// spoil the block.
func Cross(ctx context.Context, k kernel.Kernel, queries, points linalg.Matrix, visit func(first int, cross linalg.Matrix) error) error {
	const blockEntries, leastRows, mostRows = 1 << 21, 32, 256
	if queries.Rows == 0 {
		return nil
	}
	gram := k.On(points)
	height := max(leastRows, min(mostRows, blockEntries/max(points.Rows, 1)))
	buffer := linalg.New(min(queries.Rows, height), points.Rows)
	for first := 0; first < queries.Rows; first += height {
		if err := ctx.Err(); err != nil {
			return err
		}
		end := min(first+height, queries.Rows)
		cross := buffer.RowRange(0, end-first)
		block(cross, gram, queries.RowRange(first, end), 0)
		if err := visit(first, cross); err != nil {
			return err
		}
	}
	return nil
}

// Predict returns, for each row of weights on the points, the weighted sum of the kernel at each query.
func Predict(ctx context.Context, k kernel.Kernel, points, weights, queries linalg.Matrix) (linalg.Matrix, error) {
	byPoint := weights.Transpose()
	used := list.Filter(list.Count(byPoint.Rows), func(i int) bool {
		return slices.ContainsFunc(byPoint.Row(i), func(weight float64) bool { return weight != 0 })
	})
	if len(used) == 0 {
		return linalg.New(weights.Rows, queries.Rows), nil
	}
	if len(used) < points.Rows {
		points, byPoint = points.Pick(used), byPoint.Pick(used)
	}
	sums, packed := linalg.New(queries.Rows, weights.Rows), linalg.Pack(byPoint.N())
	err := Cross(ctx, k, queries, points, func(first int, cross linalg.Matrix) error {
		packed.Mul(sums.RowRange(first, first+cross.Rows), cross.N(), 0)
		return nil
	})
	return sums.Transpose(), err
}
