package kernel

import (
	"math"

	"kernelscope/core/linalg"
)

// A Gram is a kernel with a set of points as its columns. It is safe for concurrent use.
type Gram struct {
	kernel    Kernel
	points    linalg.Matrix
	distances *Distances             // of a radial kernel
	packed    linalg.Packed[float64] // of the others
	scales    linalg.Matrix          // of a network: a row for each layer, see layerScales
}

// On prepares the kernel for the points, which it keeps and does not change.
func (k Kernel) On(points linalg.Matrix) *Gram {
	g := &Gram{kernel: k, points: points}
	if k.IsRadial() {
		g.distances = NewDistances(points)
		return g
	}
	g.packed = linalg.Pack(points.T())
	g.scales = k.layerScales(points)
	return g
}

// Matrix returns the kernel between each row of a and each row of b.
func (k Kernel) Matrix(a, b linalg.Matrix) linalg.Matrix {
	values := linalg.New(a.Rows, b.Rows)
	k.On(b).Block(values, a, 0)
	return values
}

// At returns k(x, x).
func (k Kernel) At(x []float64) float64 { return k.Diagonal(linalg.Dot(x, x)) }

// Block fills dst with the kernel between rows and the points from firstCol on, a multiple of linalg.PackAlign.
func (g *Gram) Block(dst, rows linalg.Matrix, firstCol int) {
	const strip = 32 // rows mapped while their products are still in the cache
	for from := 0; from < rows.Rows; from += strip {
		to := min(from+strip, rows.Rows)
		g.strip(dst.RowRange(from, to), rows.RowRange(from, to), firstCol)
	}
}

func (g *Gram) strip(dst, rows linalg.Matrix, firstCol int) {
	k := g.kernel
	if k.IsRadial() {
		g.distances.Squared(dst, rows, firstCol)
		for i := range dst.Rows {
			k.OfSquaredDistances(dst.Row(i))
		}
		return
	}
	g.packed.Mul(dst, rows.N(), firstCol)
	if k.Family == NTK || k.Family == NNGP {
		k.network(dst, k.layerScales(rows), g.scales.ColRange(firstCol, firstCol+dst.Cols), CosineSlack(rows.Cols))
		return
	}
	for i := range dst.Rows {
		row := dst.Row(i)
		for j, dot := range row {
			row[j] = k.ofDot(dot)
		}
	}
}

// layerScales returns what each point contributes to the normaliser of a covariance in each layer: sqrt(a) for ReLU
// and sqrt(a + 1/2) for erf, where a is its variance there.
func (k Kernel) layerScales(points linalg.Matrix) linalg.Matrix {
	scales, shift := linalg.New(k.Depth, points.Rows), 0.0
	if k.Activation == Erf {
		shift = 0.5
	}
	for i := range points.Rows {
		variance := k.firstLayer(linalg.Dot(points.Row(i), points.Row(i)))
		for layer := range k.Depth {
			scales.Set(layer, i, math.Sqrt(variance+shift))
			variance, _ = k.layerDiagonal(variance)
		}
	}
	return scales
}

// network turns dot products into the NNGP or NTK, a row and a layer at a time.
func (k Kernel) network(dots, rowScales, colScales linalg.Matrix, slack float64) {
	scratch := linalg.New(4, dots.Cols)
	cosines, sines, angles, tangents := scratch.Row(0), scratch.Row(1), scratch.Row(2), scratch.Row(3)
	inputGain, weight := k.WeightVar/k.InputScale, k.WeightVar/(2*math.Pi)
	if k.Activation == Erf {
		slack = 0x1p-53 // erf has no cusp; this only keeps the sine from vanishing
	}
	for i := range dots.Rows {
		row := dots.Row(i)
		for j, dot := range row {
			row[j] = inputGain*dot + k.BiasVar
			tangents[j] = row[j]
		}
		for layer := range k.Depth {
			a, b := rowScales.At(layer, i), colScales.Row(layer)
			for j, covariance := range row {
				c := covariance / (a * b[j])
				if !(c*c < 1-2*slack) {
					c = snapCosine(c, k.Activation)
				}
				cosines[j], sines[j] = c, (1-c)*(1+c)
			}
			linalg.Sqrt(sines)
			if k.Activation == Erf {
				for j, c := range cosines {
					row[j] = 4*weight*math.Atan2(c, sines[j]) + k.BiasVar
					tangents[j] = row[j] + 4*weight/(a*b[j]*sines[j])*tangents[j]
				}
				continue
			}
			linalg.Acos(angles, cosines)
			for j, c := range cosines {
				rest := math.Pi - angles[j]
				row[j] = weight*a*b[j]*(sines[j]+rest*c) + k.BiasVar
				tangents[j] = row[j] + weight*rest*tangents[j]
			}
		}
		if k.Family == NTK {
			copy(row, tangents)
		}
	}
}

// snapCosine settles a cosine at or past the ends of its range, or the 0/0 of a zero vector.
func snapCosine(c float64, activation Activation) float64 {
	switch {
	case math.IsNaN(c):
		return 0
	case activation == Erf:
		return math.Copysign(1-0x1p-53, c)
	default:
		return math.Copysign(1, c)
	}
}
