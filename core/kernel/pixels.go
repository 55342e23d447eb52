package kernel

import (
	"math"

	"kernelscope/core/linalg"
)

// pixelDistances is Distances for points whose coordinates are 0 to 255 units each, as those of pictures and their
// patches are. Whole numbers make it exact, also for close pairs.
type pixelDistances struct {
	unit   float64
	packed linalg.Packed[linalg.Pair]
}

// Below this many coordinates, converting them costs more than their products.
const leastPixels = 16

// newPixelDistances returns nil for other points.
func newPixelDistances(points linalg.Matrix) *pixelDistances {
	if !linalg.HasPairTile || points.Cols < leastPixels || liftedPairs(points.Cols) > linalg.MaxPairDepth {
		return nil
	}
	p := &pixelDistances{unit: likelyUnit(points)}
	lifted, storage, ok := p.lift(points, false)
	defer storage.Return()
	if !ok {
		return nil
	}
	p.packed = linalg.Pack(lifted.T())
	return p
}

// likelyUnit returns the least step between two neighbours among the first coordinates.
func likelyUnit(points linalg.Matrix) float64 {
	const probed = 1 << 13
	unit, largest := math.Inf(1), 0.0
	for i := range min(points.Rows, 1+probed/points.Cols) {
		before := 0.0
		for _, value := range points.Row(i) {
			if step := math.Abs(value - before); step > 0 && step < unit {
				unit = step
			}
			before, largest = value, max(largest, value)
		}
	}
	return largest / math.Round(largest/unit) // a difference has fewer digits
}

func liftedPairs(dim int) int { return (dim+1)/2 + 2 }

// lift appends two pairs to each point, so that a row's product with a column is 2 x.y - |x|^2 - |y|^2.
func (p *pixelDistances) lift(points linalg.Matrix, asRows bool) (lifted linalg.Dense[linalg.Pair], storage linalg.Scratch, ok bool) {
	const base = 1 << 14 // a squared length has two such digits
	depth := liftedPairs(points.Cols)
	storage = linalg.Borrow(points.Rows, (depth+1)/2)
	lifted = linalg.Shape(linalg.Reinterpret[linalg.Pair](storage.Data), points.Rows, depth)
	doubling, squareAt, weightsAt := uint(0), depth-1, depth-2
	if asRows {
		doubling, squareAt, weightsAt = 1, weightsAt, squareAt
	}
	for i := range points.Rows {
		row := lifted.Row(i)
		square, ok := linalg.ToPairs(row, points.Row(i), p.unit, doubling)
		if !ok {
			return lifted, storage, false
		}
		row[squareAt], row[weightsAt] = linalg.NewPair(int(square)%base, int(square)/base), linalg.NewPair(-1, -base)
	}
	return lifted, storage, true
}

// squared is Distances.Squared, and reports whether the rows are such points too.
func (p *pixelDistances) squared(dst, rows linalg.Matrix, firstCol int) bool {
	lifted, storage, ok := p.lift(rows, true)
	defer storage.Return()
	if ok {
		linalg.MulPairs(dst, -p.unit*p.unit, lifted.N(), p.packed, firstCol, false)
	}
	return ok
}
