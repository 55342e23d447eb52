package dataset

import (
	"fmt"
	"hash/maphash"
	"slices"

	"kernelscope/core/internal/bulk"
	"kernelscope/core/linalg"
	"kernelscope/core/table"
)

// A Block holds the features of some rows. Pixels stay bytes, and become numbers a few rows at a time.
type Block struct {
	Rows, Cols int
	Bytes      bulk.Bytes
	Floats     linalg.Vector
	Unit       float64 // what a stored 1 stands for
	IsImage    bool
}

// isPixelBytes reports whether the features are just the bytes of the table's pictures.
func (s *Selection) isPixelBytes() bool {
	t, features := s.Table, len(s.Features)
	return features == t.Image.Pixels() && t.PixelBytes(0) != nil && s.Features[0].Column == &t.Columns[len(t.Columns)-features]
}

// Block gathers the features of the table's rows.
func (s *Selection) Block(rows []int) (Block, error) {
	t := s.Table
	b := Block{Rows: len(rows), Cols: len(s.Features), Unit: 1, IsImage: t.Image.Pixels() > 0}
	if b.IsImage && !s.Raw && t.PixelBytes(0) != nil {
		b.Unit = 1. / 255
	}
	if s.isPixelBytes() {
		b.Bytes = make([]byte, 0, b.Rows*b.Cols)
		for _, row := range rows {
			b.Bytes = append(b.Bytes, t.PixelBytes(row)...)
		}
		return b, nil
	}
	if err := CheckSize(b.Rows, b.Cols); err != nil {
		return b, err
	}
	b.Floats = make([]float64, 0, b.Rows*b.Cols)
	for _, row := range rows {
		for _, f := range s.Features {
			b.Floats = append(b.Floats, f.At(row))
		}
	}
	return b, nil
}

// CheckSize refuses a matrix of points that is past the limit.
func CheckSize(rows, cols int) error {
	if limit := table.MaxNumbers / 2; rows*cols > limit {
		return &ChoiceError{Field: "samples", Message: fmt.Sprintf("%d samples of %d features are past the limit of %d numbers; use fewer samples, or ‹pca›", rows, cols, limit)}
	}
	return nil
}

// Slice returns a view of rows from to to-1.
func (b Block) Slice(from, to int) Block {
	if b.Rows = to - from; b.Bytes != nil {
		b.Bytes = b.Bytes[from*b.Cols : to*b.Cols]
	} else {
		b.Floats = b.Floats[from*b.Cols : to*b.Cols]
	}
	return b
}

// BlockOf views a contiguous matrix as a block.
func BlockOf(x linalg.Matrix) Block {
	return Block{Rows: x.Rows, Cols: x.Cols, Floats: x.Data, Unit: 1}
}

// Pick copies the given rows, in the given order.
func (b Block) Pick(rows []int) Block {
	picked := b
	if picked.Rows = len(rows); b.Bytes == nil {
		picked.Floats = linalg.Shape(b.Floats, b.Rows, b.Cols).Pick(rows).Data
		return picked
	}
	picked.Bytes = make([]byte, 0, len(rows)*b.Cols)
	for _, row := range rows {
		picked.Bytes = append(picked.Bytes, b.Slice(row, row+1).Bytes...)
	}
	return picked
}

// Into writes the numbers that the block stands for into a contiguous matrix of its shape, and returns that.
func (b Block) Into(x linalg.Matrix) linalg.Matrix {
	if b.Bytes != nil {
		linalg.NewPixelValues(b.Unit).Convert(x.Data, b.Bytes)
	} else {
		linalg.Scale(b.Unit, x.Data[:copy(x.Data, b.Floats)])
	}
	return x
}

// Head returns the numbers of the first rows, or of all if they are fewer.
func (b Block) Head(rows int) linalg.Matrix {
	rows = min(rows, b.Rows)
	return b.Slice(0, rows).Into(linalg.New(rows, b.Cols))
}

// MeanSquare returns the mean squared length of a row.
func (b Block) MeanSquare() (mean float64) {
	_ = b.strips(func(_ int, strip linalg.Matrix) error {
		mean += linalg.Dot(strip.Data, strip.Data) * b.Unit * b.Unit / float64(b.Rows)
		return nil
	})
	return mean
}

// Groups returns, for each of some rows, the place among them of the first with the same features.
func (s *Selection) Groups(rows []int) ([]int, error) {
	if s.isPixelBytes() { // these need no copy
		return groupsOf(len(rows), func(i int) []byte { return s.Table.PixelBytes(rows[i]) }), nil
	}
	b, err := s.Block(rows)
	if err != nil {
		return nil, err
	}
	return Groups(linalg.Shape(b.Floats, b.Rows, b.Cols)), nil
}

// Groups returns, for each row, the first that is equal to it.
func Groups(x linalg.Matrix) []int {
	for i, value := range x.Data {
		x.Data[i] = value + 0 // -0 becomes 0
	}
	return groupsOf(x.Rows, func(i int) []byte { return linalg.Vector(x.Row(i)).Bytes() })
}

func groupsOf(n int, raw func(i int) []byte) []int {
	seed, firsts, groups := maphash.MakeSeed(), map[uint64][]int{}, make([]int, n)
	for i := range groups {
		hash := maphash.Bytes(seed, raw(i))
		at := slices.IndexFunc(firsts[hash], func(first int) bool { return string(raw(first)) == string(raw(i)) })
		if groups[i] = i; at >= 0 {
			groups[i] = firsts[hash][at]
		} else {
			firsts[hash] = append(firsts[hash], i)
		}
	}
	return groups
}

// stripRows is how many rows are converted together: few enough to stay in the cache.
const stripRows = 32

// strips visits the stored values as numbers, in a buffer that the visitor may change.
func (b Block) strips(visit func(first int, strip linalg.Matrix) error) error {
	buffer, whole := linalg.New(stripRows, b.Cols), linalg.NewPixelValues(1)
	for first := 0; first < b.Rows; first += stripRows {
		part := b.Slice(first, min(first+stripRows, b.Rows))
		strip := buffer.RowRange(0, part.Rows)
		if b.Bytes == nil {
			copy(strip.Data, part.Floats)
		} else {
			whole.Convert(strip.Data, part.Bytes)
		}
		if err := visit(first, strip); err != nil {
			return err
		}
	}
	return nil
}
