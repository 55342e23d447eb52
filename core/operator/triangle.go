package operator

import (
	"context"
	"runtime"
	"slices"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// The strictly lower triangle of K is cut into bands of rows, dealt out to the workers, and each band into tiles.
// A worker keeps the bands that fit its budget and recomputes the rest in every pass.
const (
	bandRows = 128
	tileCols = 256
	// Past this many, what is done to each row of a tile counts beside what is done to its entries.
	manyCoordinates = 64
)

// A fillFunc writes the kernel for the rows and columns from (row, col) on. A band's tiles are asked for in
// order. Past the last point it may write anything finite, as the vectors are zero there.
type fillFunc[T linalg.Real] func(dst linalg.Tile[T], row, col int)

func generalFill(k kernel.Kernel, x linalg.Matrix) fillFunc[float64] {
	width := tileCols
	if x.Cols > manyCoordinates { // the band's rows are then prepared once for several tiles
		width *= 8
	}
	gram, scratch := k.On(x), linalg.New(bandRows, width+linalg.PackAlign)
	return func(dst linalg.Tile[float64], row, col int) {
		if end := min(row+bandRows, x.Rows); col%width == 0 {
			gram.Block(scratch.View(0, 0, end-row, min(width, end-col)), x.RowRange(row, end), col)
		}
		dst.CopyFrom(scratch.ColRange(col%width, width))
	}
}

func profileFill[T linalg.Real](points linalg.Matrix, profile *linalg.Profile[T]) fillFunc[T] {
	if profile == nil {
		return nil
	}
	packed := linalg.PackPoints[T](points, linalg.RoundUp(points.Rows, bandRows))
	band := linalg.Shape(make([]T, bandRows*points.Cols), bandRows, points.Cols)
	strip := 8 // stays in the first-level cache; with many coordinates, reusing the packed columns matters more
	if points.Cols > manyCoordinates {
		strip = bandRows
	}
	return func(dst linalg.Tile[T], row, col int) {
		if col == 0 {
			linalg.Convert(band.Data, points.RowRange(row, min(row+bandRows, points.Rows)).Data)
		}
		for i := 0; i < dst.Rows; i += strip {
			part := dst.RowRange(i, i+strip)
			part.SetProduct(band.RowRange(i, i+strip), packed, col)
			profile.Apply(part.Data)
		}
	}
}

// A triangle is one worker's bands in one precision.
type triangle[T linalg.Real] struct {
	spec    *shardSpec
	fill    fillFunc[T]
	stored  [][]T // the first few of this worker's bands, tile after tile
	scratch []T
}

// band returns the first row of this worker's i-th band. Dealing back and forth evens out the widths.
func (t *triangle[T]) band(i int) int {
	place := t.spec.Index
	if i%2 == 1 {
		place = t.spec.Shards - 1 - place
	}
	return (i*t.spec.Shards + place) * bandRows
}

// tileAt views the tile at (row, col) in storage, which starts at that tile.
func tileAt[T linalg.Real](storage []T, row, col int) linalg.Tile[T] {
	return linalg.NewTile(storage, bandRows, min(tileCols, row+bandRows-col))
}

// build computes a tile, with zeros on and above the diagonal.
func (t *triangle[T]) build(tile linalg.Tile[T], row, col int) {
	t.fill(tile, row, col)
	tile.ClearFromDiagonal(row - col)
}

// bands is the memory of a worker's bands. It outlives a matrix, because the first touch of memory is slow.
type bands [][]float64

// take returns the memory of the i-th band, given that all before it have been taken.
func (b *bands) take(i, bytes int) []float64 {
	if i < len(*b) && 8*len((*b)[i]) != bytes {
		b.keep(i)
		runtime.GC() // so that the new bands take the old ones' memory
	}
	if i == len(*b) {
		*b = append(*b, linalg.Allocate[float64](bytes/8))
	}
	return (*b)[i]
}

// keep lets go of all but the first n bands.
func (b *bands) keep(n int) {
	if n < len(*b) {
		clear((*b)[n:])
		*b = (*b)[:n]
	}
}

// store builds the bands that fit the budget and are not there yet.
func (t *triangle[T]) store(ctx context.Context, storage *bands) error {
	spent := 0
	for i := 0; t.band(i) < t.spec.X.Rows; i++ {
		row := t.band(i)
		bytes := bandRows * (row + bandRows) * linalg.SizeOf[T]()
		spent += bytes
		if spent > t.spec.Budget {
			storage.keep(i)
			return nil
		}
		if i < len(t.stored) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		band := linalg.Reinterpret[T](storage.take(i, bytes))
		for col := 0; col < row+bandRows; col += tileCols {
			t.build(tileAt(band[col*bandRows:], row, col), row, col)
		}
		t.stored = append(t.stored, band)
	}
	return nil
}

// multiply returns this worker's share of (L + L') v for each vector v, where L is the strictly lower triangle.
func (t *triangle[T]) multiply(ctx context.Context, vectors []linalg.Vector) ([]linalg.Vector, error) {
	lanes, total := linalg.Lanes[T](), bandRows*tileCols
	for _, v := range vectors {
		total += 2*linalg.RoundUp(len(v), bandRows) + bandRows*lanes
	}
	t.scratch = slices.Grow(t.scratch[:0], total)[:total]
	clear(t.scratch)
	free := t.scratch
	take := func(n int) (part []T) {
		part, free = free[:n], free[n:]
		return part
	}
	type column struct{ x, y, rowSums []T }
	spare, columns := take(bandRows*tileCols), make([]column, len(vectors))
	for c, v := range vectors {
		padded := linalg.RoundUp(len(v), bandRows)
		columns[c] = column{take(padded), take(padded), take(bandRows * lanes)}
		linalg.Convert(columns[c].x, v)
	}

	active := columns
	for i := 0; t.band(i) < len(vectors[0]); i++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		row := t.band(i)
		for len(active[len(active)-1].x) <= row {
			active = active[:len(active)-1]
		}
		for col := 0; col < row+bandRows; col += tileCols {
			tile := tileAt(spare, row, col)
			if i < len(t.stored) {
				tile = tileAt(t.stored[i][col*bandRows:], row, col)
			} else {
				t.build(tile, row, col)
			}
			for _, c := range active {
				tile.Pass(c.x[row:], c.x[col:], c.y[col:], c.rowSums)
			}
		}
		for _, c := range active {
			linalg.DrainRowSums(c.y[row:], c.rowSums)
		}
	}

	products := make([]linalg.Vector, len(vectors))
	for c, v := range vectors {
		products[c] = make(linalg.Vector, len(v))
		linalg.Convert(products[c], columns[c].y[:len(v)])
	}
	return products, nil
}
