package solve

import (
	"context"
	"errors"
	"reflect"
	"runtime"
	"slices"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/work"
)

// The strictly lower triangle of K is cut into bands of rows, dealt out to the workers, and each band into tiles.
// A worker keeps the bands that fit its budget and recomputes the rest in every pass.
const (
	bandRows = 128
	tileCols = 256
)

// shardSpec tells a worker which matrix it holds a share of.
type shardSpec struct {
	Kernel        kernel.Kernel
	X             linalg.Matrix
	Index, Shards int
	Budget        int     // bytes for this worker's tiles
	Tolerance     float64 // of the polynomial that may replace the kernel on unit vectors; 0 for other points
	Single        bool    // keep float32 tiles of K - Shift, for iterating; exact passes then recompute in float64
	Shift         float64
}

// A holding says how a worker keeps its share: in float32, and all of it.
type holding struct{ Single, All bool }

type passRequest struct {
	Exact   bool
	Vectors []linalg.Vector // longest first; each multiplies the leading block of its length
}

var (
	loadTask = work.Define("load", func(ctx context.Context, memory *work.Memory, spec shardSpec) (holding, error) {
		return work.Keep[shard](memory).load(ctx, spec)
	})
	passTask = work.Define("pass", func(ctx context.Context, memory *work.Memory, request passRequest) ([]linalg.Vector, error) {
		s := work.Keep[shard](memory)
		switch {
		case s.double == nil:
			return nil, errors.New("a worker lost its share of the kernel matrix")
		case s.single != nil && !request.Exact:
			return s.single.multiply(ctx, request.Vectors)
		default:
			return s.double.multiply(ctx, request.Vectors)
		}
	})
)

type shard struct {
	spec    shardSpec
	double  *triangle[float64]
	single  *triangle[float32]
	storage [][]float64 // by band; it outlives the spec, because the first touch of memory is slow
}

func (s *shard) load(ctx context.Context, spec shardSpec) (holding, error) {
	if !s.holds(spec) {
		s.spec, s.single = spec, nil
		k, slack := spec.Kernel, kernel.CosineSlack(spec.X.Cols)
		s.double = &triangle[float64]{spec: &s.spec}
		if spec.Tolerance > 0 {
			s.double.fill = profileFill(spec.X, linalg.FitProfile[float64](k.Zonal, spec.Tolerance, slack))
		}
		if s.double.fill == nil {
			s.double.fill = generalFill(k, spec.X)
		}
		if spec.Single {
			shifted := func(t float64) float64 { return k.Zonal(t) - spec.Shift }
			if fill := profileFill(spec.X, linalg.FitProfile[float32](shifted, 2e-7*k.Diagonal(1), 0x1p-23)); fill != nil {
				s.single = &triangle[float32]{spec: &s.spec, fill: fill}
			}
		}
	}
	if s.single != nil {
		all, err := s.single.store(ctx, &s.storage)
		return holding{true, all}, err
	}
	all, err := s.double.store(ctx, &s.storage)
	return holding{false, all}, err
}

// holds reports whether the tiles at hand serve the spec, as they do after a change of ridge or target.
func (s *shard) holds(spec shardSpec) bool {
	have := s.spec
	if s.double == nil || have.X.Cols != spec.X.Cols || !slices.Equal(have.X.Data, spec.X.Data) {
		return false
	}
	if s.single != nil && spec.Tolerance < have.Tolerance { // only the recomputed tiles must be finer
		s.double.fill = generalFill(spec.Kernel, spec.X)
		have.Tolerance = 0
		s.spec.Tolerance = 0
	}
	if have.Tolerance > spec.Tolerance {
		return false
	}
	have.X, have.Tolerance, spec.X, spec.Tolerance = linalg.Matrix{}, 0, linalg.Matrix{}, 0
	return reflect.DeepEqual(have, spec)
}

// A fillFunc writes the kernel for the rows and columns from (row, col) on. Past the last point it may write
// anything finite, as the vectors are zero there.
type fillFunc[T linalg.Real] func(dst linalg.Tile[T], row, col int)

func generalFill(k kernel.Kernel, x linalg.Matrix) fillFunc[float64] {
	gram, scratch := k.On(x), linalg.New(bandRows, tileCols)
	return func(dst linalg.Tile[float64], row, col int) {
		rows := min(dst.Rows, x.Rows-row)
		gram.Block(scratch.View(0, 0, rows, min(dst.Cols, x.Rows-col)), x.RowRange(row, row+rows), col)
		dst.CopyFrom(scratch)
	}
}

func profileFill[T linalg.Real](points linalg.Matrix, profile *linalg.Profile[T]) fillFunc[T] {
	if profile == nil {
		return nil
	}
	padded := linalg.RoundUp(points.Rows, bandRows)
	x := linalg.Shape(make([]T, padded*points.Cols), padded, points.Cols)
	linalg.Convert(x.Data, points.Data)
	packed := linalg.Pack(x.T())
	strip := 8 // stays in the first-level cache; with many coordinates, reusing the packed columns matters more
	if x.Cols > 64 {
		strip = bandRows
	}
	return func(dst linalg.Tile[T], row, col int) {
		for i := 0; i < dst.Rows; i += strip {
			part := dst.RowRange(i, i+strip)
			packed.MulTile(part, x.RowRange(row+i, row+i+strip), col)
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

func (t *triangle[T]) store(ctx context.Context, storage *[][]float64) (all bool, err error) {
	spent := 0
	for i := 0; t.band(i) < t.spec.X.Rows; i++ {
		row := t.band(i)
		bytes := bandRows * (row + bandRows) * linalg.SizeOf[T]()
		if spent += bytes; spent > t.spec.Budget {
			return false, nil
		}
		if i < len(t.stored) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return false, err
		}
		if i < len(*storage) && 8*len((*storage)[i]) != bytes {
			clear((*storage)[i:])
			*storage = (*storage)[:i]
			runtime.GC() // so that the new bands take the old ones' memory
		}
		if i == len(*storage) {
			*storage = append(*storage, linalg.Allocate(bytes/8))
		}
		band := linalg.Reinterpret[T]((*storage)[i])
		for col := 0; col < row+bandRows; col += tileCols {
			t.build(tileAt(band[col*bandRows:], row, col), row, col)
		}
		t.stored = append(t.stored, band)
	}
	return true, nil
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

	for i, active := 0, columns; t.band(i) < len(vectors[0]); i++ {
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
			for j, partial := range c.rowSums {
				c.y[row+j/lanes] += partial
			}
			clear(c.rowSums)
		}
	}

	products := make([]linalg.Vector, len(vectors))
	for c, v := range vectors {
		products[c] = make(linalg.Vector, len(v))
		linalg.Convert(products[c], columns[c].y[:len(v)])
	}
	return products, nil
}
