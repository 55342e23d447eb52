package kernel

import "kernelscope/core/linalg"

// A sequence of L tokens is a point with one coordinate for each position and symbol: 1/sqrt(L) where the position
// holds the symbol, and 0 elsewhere. It is a unit vector, and t is the share of positions at which two sequences
// agree, so every zonal kernel is a kernel on sequences too.

var (
	matchFamily = &Family{
		Name: "match", Title: "Match (tokens)",
		Build: func(Values, Shape) Kernel { return Surrogate() },
	}
	bagFamily = &Family{
		Name: "bag", Title: "Bag (tokens)",
		Build: func(_ Values, shape Shape) Kernel { return Bag{max(shape.Vocabulary, 1)} },
	}
)

// Bag is (1 + t)(1 + m.m')/4, where m holds a sequence's symbol frequencies. It is not zonal.
type Bag struct{ Vocabulary int }

// counts sums each point over the positions, which gives sqrt(L) m.
func (k Bag) counts(points linalg.Matrix) linalg.Matrix {
	counts := linalg.New(points.Rows, k.Vocabulary)
	for i := range points.Rows {
		for position := 0; position < points.Cols; position += k.Vocabulary {
			linalg.AddScaled(1, points.Row(i)[position:][:k.Vocabulary], counts.Row(i))
		}
	}
	return counts
}

// On implements Kernel.
func (k Bag) On(points linalg.Matrix) Gram {
	context := float64(points.Cols / k.Vocabulary)
	packed, packedCounts := linalg.Pack(points.T()), linalg.Pack(k.counts(points).T())
	return stripGram(func(dst, rows linalg.Matrix, firstCol int) {
		shared := linalg.New(dst.Rows, dst.Cols)
		packed.Mul(dst, rows.N(), firstCol)
		packedCounts.Mul(shared, k.counts(rows).N(), firstCol)
		for i := range dst.Rows {
			row := dst.Row(i)
			for j, t := range row {
				row[j] = (1 + t) * (1 + shared.At(i, j)/context) / 4
			}
		}
	})
}

// At implements Kernel.
func (k Bag) At(x []float64) float64 {
	point := linalg.Shape(x, 1, len(x))
	return Matrix(k, point, point).Data[0]
}
