package solve

import (
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

const woodburyRows = 64 // of a tile

// A woodbury applies I - U (shift I + U'U)^-1 U', a multiple of the inverse of U U' + shift I, on leading blocks.
// It holds U as tiles, each of which serves all sizes while it is in the cache.
type woodbury[T linalg.Real] struct {
	tiles   []linalg.Tile[T]
	width   int                   // of a tile: U's, padded
	factors map[int]linalg.Matrix // of shift I + U'U, by size
}

// newWoodbury writes the tiles into storage, which may be that of u, padded to whole tiles. With none it allocates.
func newWoodbury[T linalg.Real](u linalg.Matrix, factors map[int]linalg.Matrix, storage []float64) *woodbury[T] {
	w := &woodbury[T]{width: linalg.RoundUp(max(u.Cols, 1), linalg.PackAlign), factors: factors}
	free := linalg.Reinterpret[T](storage)
	if storage == nil {
		free = linalg.Allocate[T](linalg.RoundUp(u.Rows, woodburyRows) * w.width)
	}
	band := linalg.Shape(make([]T, woodburyRows*w.width), woodburyRows, w.width)
	for from := 0; from < u.Rows; from, free = from+woodburyRows, free[len(band.Data):] {
		for i := range min(woodburyRows, u.Rows-from) {
			linalg.Convert(band.Row(i), u.Row(from+i))
		}
		w.tiles = append(w.tiles, linalg.NewTile(free, woodburyRows, w.width))
		list.Last(w.tiles).CopyFrom(band)
	}
	return w
}

// apply is a preconditioner. A pass over a tile gives both its products, of which each half wants only one.
func (w *woodbury[T]) apply(columns []*column) {
	weights := w.project(columns)
	for from := 0; from < len(columns); from += sameSize(columns[from:]) {
		factor := w.factors[len(columns[from].r)]
		group := weights.View(from, 0, sameSize(columns[from:]), factor.Cols)
		linalg.SolveLower(factor, group)
		linalg.SolveLowerTransposed(factor, group)
	}
	w.subtract(columns, weights)
}

// visit goes through the tiles, and for each through the columns that reach into it, with the rows that they have there.
func (w *woodbury[T]) visit(columns []*column, do func(tile linalg.Tile[T], c, from, to int)) {
	for i, tile := range w.tiles {
		from := i * woodburyRows
		for c := 0; c < len(columns) && len(columns[c].r) > from; c++ {
			do(tile, c, from, min(from+woodburyRows, len(columns[c].r)))
		}
	}
}

// project returns U' r for each column, over the length of r, which keeps it within the range of T.
func (w *woodbury[T]) project(columns []*column) linalg.Matrix {
	projected, wide := linalg.New(len(columns), w.width), make([]float64, max(w.width, woodburyRows))
	part, share, zeros, unwanted := make([]T, woodburyRows), make([]T, w.width), make([]T, w.width), make([]T, woodburyRows*linalg.Lanes[T]())
	w.visit(columns, func(tile linalg.Tile[T], c, from, to int) {
		linalg.Combine(1/columns[c].residual, columns[c].r[from:to], 0, wide)
		linalg.Convert(part, wide[:to-from])
		clear(part[to-from:])
		clear(share)
		tile.Pass(part, zeros, share, unwanted)
		linalg.Convert(wide, share)
		linalg.AddScaled(1, wide[:w.width], projected.Row(c))
	})
	return projected
}

// subtract sets z = r - U weights, with the weights scaled back.
func (w *woodbury[T]) subtract(columns []*column, weights linalg.Matrix) {
	narrow := linalg.Shape(make([]T, len(weights.Data)), weights.Rows, weights.Cols)
	linalg.Convert(narrow.Data, weights.Data)
	part, zeros, unwanted, rowSums := make([]T, woodburyRows), make([]T, woodburyRows), make([]T, w.width), make([]T, woodburyRows*linalg.Lanes[T]())
	w.visit(columns, func(tile linalg.Tile[T], c, from, to int) {
		clear(part)
		tile.Pass(zeros, narrow.Row(c), unwanted, rowSums)
		linalg.DrainRowSums(part, rowSums)
		linalg.Convert(columns[c].z[from:], part[:to-from])
		linalg.Combine(1, columns[c].r[from:to], -columns[c].residual, columns[c].z[from:])
	})
}
