package kernel

import (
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
	switch {
	case k.suitsCodes(points):
		return newCodedGram(g)
	case k.suitsCounting(points):
		return newCountedGram(g)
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
