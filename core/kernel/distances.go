package kernel

import (
	"math"
	"slices"
	"sync"

	"kernelscope/core/linalg"
)

// Distances holds points in the form that gives their squared distances to others as one matrix product.
type Distances struct {
	points linalg.Matrix
	pixels *pixelDistances // nil for other points

	prepared sync.Once // the rest
	centre   []float64
	packed   linalg.Packed[float64]
	isOrigin []bool // as many patches of pictures are, which all lie close together
}

// NewDistances prepares the points, which it keeps and does not change.
func NewDistances(points linalg.Matrix) *Distances {
	return &Distances{points: points, pixels: newPixelDistances(points)}
}

func (d *Distances) prepare() {
	points := d.points
	d.centre, d.isOrigin = make([]float64, points.Cols), make([]bool, points.Rows)
	for i := range points.Rows {
		linalg.AddScaled(1/float64(points.Rows), points.Row(i), d.centre)
		d.isOrigin[i] = !slices.ContainsFunc(points.Row(i), func(v float64) bool { return v != 0 })
	}
	lifted := d.lift(points, -2, 1, 0)
	defer lifted.Return()
	d.packed = linalg.Pack(lifted.T())
}

// lift centres and scales each point and appends |x|^2 and 1, at the given offsets past its end.
func (d *Distances) lift(points linalg.Matrix, scale float64, squareAt, oneAt int) linalg.Scratch {
	dim := points.Cols
	lifted := linalg.Borrow(points.Rows, dim+2)
	for i := range points.Rows {
		row := lifted.Row(i)
		copy(row, points.Row(i))
		linalg.AddScaled(-1, d.centre, row)
		row[dim+squareAt], row[dim+oneAt] = linalg.Dot(row[:dim], row), 1
		linalg.Scale(scale, row[:dim])
	}
	return lifted
}

// closePair is the share of |x|^2 below which a squared distance has lost six bits or more to cancellation.
const closePair = 1. / 64

// Squared fills dst with the squared distances from rows to the points from firstCol on, a multiple of
// linalg.PackAlign. |x|^2 + |y|^2 - 2 x.y cancels for close pairs, so those are redone from differences.
func (d *Distances) Squared(dst, rows linalg.Matrix, firstCol int) {
	if d.pixels != nil && d.pixels.squared(dst, rows, firstCol) {
		return
	}
	d.prepared.Do(d.prepare)
	lifted := d.lift(rows, 1, 0, 1)
	defer lifted.Return()
	d.packed.Mul(dst, lifted.N(), firstCol)
	for i := range rows.Rows {
		squares, x := dst.Row(i), rows.Row(i)
		limit := closePair*lifted.At(i, rows.Cols) + math.SmallestNonzeroFloat64
		if !linalg.AnyBelow(squares, limit) {
			continue
		}
		fromOrigin, isOrigin := linalg.Dot(x, x), d.isOrigin[firstCol:]
		for j, square := range squares {
			switch {
			case square >= limit:
			case isOrigin[j]:
				squares[j] = fromOrigin
			default:
				squares[j] = linalg.SquaredDistance(x, d.points.Row(firstCol+j))
			}
		}
	}
}

// Among returns the squared distances among the points, in the lower triangle of a matrix.
func (d *Distances) Among() linalg.Matrix {
	squares := linalg.New(d.points.Rows, d.points.Rows)
	d.AmongInto(squares)
	return squares
}

// AmongInto is Among for a matrix that is there.
func (d *Distances) AmongInto(squares linalg.Matrix) {
	const band = 64
	for from := 0; from < squares.Rows; from += band {
		to := min(from+band, squares.Rows)
		d.Squared(squares.View(from, 0, to-from, to), d.points.RowRange(from, to), 0)
	}
}

// SpreadRows is how many of a cloud's first points give its typical distance.
const SpreadRows = 300

// SpreadOf measures a cloud of points, to three digits, from its mean squared length and its first SpreadRows points.
func SpreadOf(meanSquare float64, first linalg.Matrix) Spread {
	const leastSquare = 1e-6
	spread := Spread{Distance: 1, MeanSquare: linalg.Significant(max(meanSquare, leastSquare), 3)}

	among := NewDistances(first).Among()
	var squares []float64
	for i := range among.Rows {
		squares = append(squares, among.Row(i)[:i]...)
	}
	squares = slices.DeleteFunc(squares, func(square float64) bool { return square == 0 })
	if len(squares) > 0 {
		slices.Sort(squares)
		spread.Distance = linalg.Significant(math.Sqrt(squares[len(squares)/2]), 3)
	}
	return spread
}
