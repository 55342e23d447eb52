package kernel

import (
	"math"

	"kernelscope/core/linalg"
)

// OfSquaredDistances replaces each r^2 with the radial kernel's value.
func (k Kernel) OfSquaredDistances(squares []float64) {
	if k.Family != Matern {
		linalg.Decay(squares, k.toExponent(squares))
		return
	}
	k.GapOfSquaredDistances(squares)
	for j, gap := range squares {
		squares[j] = 1 - gap
	}
}

// GapOfSquaredDistances replaces each r^2 with 1 - K, computed directly so that a small gap keeps its digits.
func (k Kernel) GapOfSquaredDistances(squares []float64) {
	if k.Family != Matern {
		linalg.Saturate(squares, k.toExponent(squares))
		return
	}
	linalg.Sqrt(squares)
	maternTableFor(k.Nu).gaps(squares, math.Sqrt(2*k.Nu)/k.Length)
}

// toExponent turns each r^2 into an x, and returns a rate, such that K = exp(-rate x).
func (k Kernel) toExponent(squares []float64) (rate float64) {
	if k.Family == Gaussian {
		return 1 / (2 * k.Length * k.Length)
	}
	linalg.Sqrt(squares)
	return 1 / k.Length
}

// LogOfDistance returns ln K(r), also where K underflows.
func (k Kernel) LogOfDistance(r float64) float64 {
	switch k.Family {
	case Gaussian:
		return -r * r / (2 * k.Length * k.Length)
	case Laplace:
		return -r / k.Length
	}
	z := math.Sqrt(2*k.Nu) * r / k.Length
	if z < 30 {
		value, _ := maternPair(k.Nu, z)
		return math.Log(value)
	}
	// Debye's expansion of BesselK, with its first correction.
	root := math.Hypot(k.Nu, z)
	p := k.Nu / root
	logGamma, _ := math.Lgamma(k.Nu)
	return (1-k.Nu)*math.Ln2 - logGamma + k.Nu*math.Log(k.Nu+root) - root + math.Log(math.Pi/(2*root))/2 - (3-5*p*p)/(24*root)
}

// Smoothness returns the number of mean-square derivatives of a field with this radial covariance.
func (k Kernel) Smoothness() float64 {
	switch k.Family {
	case Gaussian:
		return math.Inf(1)
	case Laplace:
		return 0.5
	default:
		return k.Nu
	}
}

// Distances holds points in the form that gives their squared distances to others as one matrix product.
type Distances struct {
	points linalg.Matrix
	centre []float64
	packed linalg.Packed[float64]
}

// NewDistances prepares the points, which it keeps and does not change.
func NewDistances(points linalg.Matrix) *Distances {
	d := &Distances{points: points, centre: make([]float64, points.Cols)}
	for i := range points.Rows {
		linalg.AddScaled(1/float64(points.Rows), points.Row(i), d.centre)
	}
	d.packed = linalg.Pack(d.lift(points, -2, 1, 0).T())
	return d
}

// lift centres and scales each point and appends |x|^2 and 1, at the given offsets past its end.
func (d *Distances) lift(points linalg.Matrix, scale float64, squareAt, oneAt int) linalg.Matrix {
	dim := points.Cols
	lifted := linalg.New(points.Rows, dim+2)
	for i := range points.Rows {
		row := lifted.Row(i)
		copy(row, points.Row(i))
		linalg.AddScaled(-1, d.centre, row)
		row[dim+squareAt], row[dim+oneAt] = linalg.Dot(row[:dim], row), 1
		linalg.Scale(scale, row[:dim])
	}
	return lifted
}

// Squared fills dst with the squared distances from rows to the points from firstCol on, a multiple of
// linalg.PackAlign. |x|^2 + |y|^2 - 2 x.y cancels for close pairs, so those are redone from differences.
func (d *Distances) Squared(dst, rows linalg.Matrix, firstCol int) {
	lifted := d.lift(rows, 1, 0, 1)
	d.packed.Mul(dst, lifted.N(), firstCol)
	for i := range rows.Rows {
		squares, x := dst.Row(i), rows.Row(i)
		limit := lifted.At(i, rows.Cols)/64 + math.SmallestNonzeroFloat64
		if !linalg.AnyBelow(squares, limit) {
			continue
		}
		for j, square := range squares {
			if square < limit {
				sum := 0.0
				for c, v := range d.points.Row(firstCol + j) {
					sum += (v - x[c]) * (v - x[c])
				}
				squares[j] = sum
			}
		}
	}
}

// Among returns the squared distances among the points, in the lower triangle of a matrix.
func (d *Distances) Among() linalg.Matrix {
	const band = 128
	squares := linalg.New(d.points.Rows, d.points.Rows)
	for from := 0; from < squares.Rows; from += band {
		to := min(from+band, squares.Rows)
		d.Squared(squares.View(from, 0, to-from, to), d.points.RowRange(from, to), 0)
	}
	return squares
}
