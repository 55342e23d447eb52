package kernel

import (
	"math"
	"slices"
	"sync"

	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// A Convolution is Gain times the sum of W_pq Base(u_p, u'_q) over the patches u of two points. With a network's
// kernel as its base it is that of a convolutional layer, further 1 by 1 layers, average pooling and a dense readout.
type Convolution struct {
	Patches
	Base Kernel
	Gain float64
}

// At implements Kernel.
func (k Convolution) At(x []float64) (sum float64) {
	if _, isRadial := k.Base.(Radial); isRadial && k.Pairs() == k.Count() {
		return k.Gain
	}
	point, patches := linalg.Shape(x, 1, len(x)), linalg.New(k.Count(), k.Size())
	for p := range patches.Rows {
		k.cutInto(patches.RowRange(p, p+1), point, k.Cells(p))
	}
	if k.Pairs() == k.Count() {
		for _, value := range Diagonal(k.Base, patches) {
			sum += value / float64(patches.Rows)
		}
		return k.Gain * sum
	}
	for p := range patches.Rows {
		partners := k.Partners(p)
		others := patches.Pick(list.Map(partners, func(q Partner) int { return q.Patch }))
		for i, value := range Matrix(k.Base, patches.RowRange(p, p+1), others).Data {
			sum += partners[i].Weight * value
		}
	}
	return k.Gain * sum
}

// mostPreparedBytes is the memory that a Gram may keep about its points' patches.
const mostPreparedBytes = 48 << 20

// On implements Kernel.
func (k Convolution) On(points linalg.Matrix) Gram {
	g := &patchGram{Convolution: k, points: points, cells: list.Map(list.Count(k.Count()), k.Cells), partners: list.Map(list.Count(k.Count()), k.Partners)}
	g.prepared = sync.OnceValue(g.prepare)
	if k.suitsCodes(points) {
		return newCodedGram(g)
	}
	return g
}

// A patchGram evaluates the base kernel on each pair of patches, a block at a time.
type patchGram struct {
	Convolution
	points   linalg.Matrix
	cells    [][]int
	partners [][]Partner
	prepared func() []Gram // the base on each patch of all points; nil if that would take too much memory
}

func (g *patchGram) prepare() []Gram {
	const copies = 2 // a patch as it is, and packed
	if 8*copies*g.points.Rows*g.Count()*g.Size() > mostPreparedBytes {
		return nil
	}
	return list.Map(g.cells, func(cells []int) Gram { return g.Base.On(g.cut(g.points, cells)) })
}

func (g *patchGram) Block(dst, rows linalg.Matrix, firstCol int) {
	const height, width = 64, 1024 // a block of sums and one of terms stay in the cache
	patches, buffer := linalg.Borrow(min(height, dst.Rows)*g.Count(), g.Size()), linalg.Borrow(min(height, dst.Rows), min(width, dst.Cols))
	defer patches.Return()
	defer buffer.Return()
	rowPatches := make([]linalg.Matrix, g.Count())
	for top := 0; top < dst.Rows; top += height {
		band := rows.RowRange(top, min(top+height, dst.Rows))
		for p, cells := range g.cells {
			rowPatches[p] = patches.RowRange(p*band.Rows, (p+1)*band.Rows)
			g.cutInto(rowPatches[p], band, cells)
		}
		for left := 0; left < dst.Cols; left += width {
			terms := linalg.Shape(buffer.Data, band.Rows, min(width, dst.Cols-left))
			g.sum(dst.View(top, left, terms.Rows, terms.Cols), terms, rowPatches, firstCol+left)
		}
	}
}

// sum fills one block, with terms as its scratch.
func (g *patchGram) sum(dst, terms linalg.Matrix, rowPatches []linalg.Matrix, firstCol int) {
	for i := range dst.Rows {
		clear(dst.Row(i))
	}
	for q, partners := range g.partners {
		base, from := g.baseOn(q, firstCol, dst.Cols)
		for _, p := range partners {
			base.Block(terms, rowPatches[p.Patch], from)
			for i := range dst.Rows {
				linalg.AddScaled(g.Gain*p.Weight, terms.Row(i), dst.Row(i))
			}
		}
	}
}

// baseOn returns the base kernel on one patch of some of the points, and the first one's place in it.
func (g *patchGram) baseOn(patch, first, count int) (Gram, int) {
	if prepared := g.prepared(); prepared != nil {
		return prepared[patch], first
	}
	return g.Base.On(g.cut(g.points.RowRange(first, first+count), g.cells[patch])), 0
}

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
func pattern(point []float64, cells []int) (code int) {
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
			values := base.Row(pattern(g.points.Row(i), g.cells[q]))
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
			oneHot.Set(i, p*patterns+pattern(rows.Row(i), cells), 1)
		}
	}
	g.table.Mul(dst, oneHot.N(), firstCol)
}
