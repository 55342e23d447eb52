package kernel

import (
	"math"
	"math/bits"
	"slices"

	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// This file has the quicker forms of a convolution between corners of the cube.

// A codedGram is for corners of the cube, whose small patches have few patterns of signs. It tabulates what each
// pattern in each patch adds to each column, so that a block is one product with the rows' one-hot patterns.
type codedGram struct {
	*patchGram
	table linalg.Packed[float64]
}

// AreCorners reports whether every coordinate is +-1/sqrt(d), up to a share of that.
func AreCorners(points linalg.Matrix, slack float64) bool {
	side := 1 / math.Sqrt(float64(points.Cols))
	for i := range points.Rows {
		if slices.ContainsFunc(points.Row(i), func(v float64) bool { return !(math.Abs(math.Abs(v)-side) <= slack*side) }) {
			return false
		}
	}
	return true
}

const cornerRounding = 1e-14

func (k Convolution) suitsCodes(points linalg.Matrix) bool {
	const mostBits, productsPerValue = 10, 64 // a value of the base costs about as much as so many multiplications
	if k.Size() > mostBits {
		return false
	}
	codes := k.Count() << k.Size()
	return codes <= productsPerValue*k.Pairs() && 8*codes*points.Rows <= mostPreparedBytes && AreCorners(points, cornerRounding)
}

// pattern numbers the signs of a point's patch.
func pattern(point []float64, cells []int) (code uint64) {
	for bit, cell := range cells {
		if point[cell] > 0 {
			code |= 1 << bit
		}
	}
	return code
}

func newCodedGram(g *patchGram) codedGram {
	patterns, side := 1<<g.Size(), 1/math.Sqrt(float64(g.Size()))
	corners := linalg.New(patterns, g.Size())
	for i := range corners.Data {
		code, bit := i/corners.Cols, i%corners.Cols
		corners.Data[i] = side * float64(2*(code>>bit&1)-1)
	}
	base, table := Matrix(g.Base, corners, corners), linalg.New(g.points.Rows, g.Count()*patterns)
	for i := range g.points.Rows {
		for q, partners := range g.partners {
			values := base.Row(int(pattern(g.points.Row(i), g.cells[q])))
			for _, p := range partners {
				linalg.AddScaled(g.Gain*p.Weight, values, table.Row(i)[p.Patch*patterns:])
			}
		}
	}
	return codedGram{g, linalg.Pack(table.T())}
}

func (g codedGram) Block(dst, rows linalg.Matrix, firstCol int) {
	if !AreCorners(rows, cornerRounding) {
		g.patchGram.Block(dst, rows, firstCol)
		return
	}
	patterns := 1 << g.Size()
	oneHot := linalg.New(rows.Rows, g.Count()*patterns)
	for i := range rows.Rows {
		for p, cells := range g.cells {
			oneHot.Set(i, p*patterns+int(pattern(rows.Row(i), cells)), 1)
		}
	}
	g.table.Mul(dst, oneHot.N(), firstCol)
}

// A countedGram is for patches with too many patterns to tabulate. A zonal base depends only on how many of their signs differ.
type countedGram struct {
	*patchGram
	values   [mostCountedBits + 1]float64 // of the base, by that count
	patterns [][]uint64                   // by patch and point
}

const mostCountedBits = 64

func (k Convolution) suitsCounting(points linalg.Matrix) bool {
	_, isZonal := k.Base.(Zonal)
	return isZonal && k.Size() <= mostCountedBits && 8*k.Count()*points.Rows <= mostPreparedBytes && AreCorners(points, cornerRounding)
}

func newCountedGram(g *patchGram) *countedGram {
	side, corners := 1/math.Sqrt(float64(g.Size())), linalg.New(g.Size()+1, g.Size())
	for flipped := range corners.Rows {
		for bit := range corners.Cols {
			corners.Set(flipped, bit, math.Copysign(side, float64(bit-flipped)))
		}
	}
	counted := &countedGram{patchGram: g}
	copy(counted.values[:], Matrix(g.Base, corners.RowRange(0, 1), corners).Data)
	for _, cells := range g.cells {
		counted.patterns = append(counted.patterns, list.Map(list.Count(g.points.Rows), func(i int) uint64 { return pattern(g.points.Row(i), cells) }))
	}
	return counted
}

func (g *countedGram) Block(dst, rows linalg.Matrix, firstCol int) {
	if !AreCorners(rows, cornerRounding) {
		g.patchGram.Block(dst, rows, firstCol)
		return
	}
	for i := range rows.Rows {
		sums, own := dst.Row(i), list.Map(g.cells, func(cells []int) uint64 { return pattern(rows.Row(i), cells) })
		clear(sums)
		for q, partners := range g.partners {
			for _, p := range partners {
				g.add(sums, g.Gain*p.Weight, own[p.Patch], g.patterns[q][firstCol:])
			}
		}
	}
}

// add adds a multiple of the base, between one pattern and others, to the sums.
func (g *countedGram) add(sums []float64, weight float64, own uint64, others []uint64) {
	for j, other := range others[:len(sums)] {
		sums[j] += weight * g.values[bits.OnesCount64(own^other)]
	}
}
