// Package linalg is the arithmetic under everything else: a SIMD matrix tile, a fused symmetric pass and a few
// vector maps. Importing it installs the tile under gonum's LAPACK.
//
// Matrices are row-major views that share storage. Points and right-hand sides are rows. A result never aliases
// an operand unless the function says that it works in place. Wrong shapes are programming errors, and panic.
package linalg

import (
	"unsafe"

	"kernelscope/core/internal/bulk"
)

// Real is a floating-point type that the inner loops exist for.
type Real interface{ float32 | float64 }

// An Element is what a factor of a product may hold.
type Element interface{ Real | Pair }

// Dense is a row-major matrix, or a view into one.
type Dense[T Element] struct {
	Rows, Cols, Stride int
	Data               Vec[T]
}

// Vec is a slice that crosses between workers as raw bytes.
type Vec[T Element] []T

type (
	// Matrix is the float64 matrix that all results are computed in.
	Matrix = Dense[float64]
	// Vector is its one-dimensional form.
	Vector = Vec[float64]
)

// New returns a zero matrix.
func New(rows, cols int) Matrix { return Shape(Allocate[float64](rows*cols), rows, cols) }

// Shape views the start of data as a matrix.
func Shape[T Element](data []T, rows, cols int) Dense[T] {
	return Dense[T]{Rows: rows, Cols: cols, Stride: cols, Data: data[:rows*cols]}
}

// FromRows copies rows of equal length into a matrix.
func FromRows(rows ...[]float64) Matrix {
	if len(rows) == 0 {
		return Matrix{}
	}
	m := New(len(rows), len(rows[0]))
	for i, row := range rows {
		copy(m.Row(i), row)
	}
	return m
}

// Row returns a view of row i.
func (m Dense[T]) Row(i int) []T {
	if m.Cols == 0 {
		return nil
	}
	return m.Data[i*m.Stride : i*m.Stride+m.Cols]
}

// At returns the entry in row i and column j.
func (m Dense[T]) At(i, j int) T { return m.Data[i*m.Stride+j] }

// Set writes the entry in row i and column j.
func (m Dense[T]) Set(i, j int, v T) { m.Data[i*m.Stride+j] = v }

// Column copies column j.
func (m Dense[T]) Column(j int) []T {
	column := make([]T, m.Rows)
	for i := range column {
		column[i] = m.At(i, j)
	}
	return column
}

// View returns the block of the given size that starts at (row, col).
func (m Dense[T]) View(row, col, rows, cols int) Dense[T] {
	if row+rows > m.Rows || col+cols > m.Cols {
		panic("linalg: view out of range")
	}
	if rows == 0 || cols == 0 {
		return Dense[T]{Rows: rows, Cols: cols, Stride: m.Stride}
	}
	start := row*m.Stride + col
	return Dense[T]{Rows: rows, Cols: cols, Stride: m.Stride, Data: m.Data[start : start+(rows-1)*m.Stride+cols]}
}

// RowRange returns a view of rows from to to-1.
func (m Dense[T]) RowRange(from, to int) Dense[T] { return m.View(from, 0, to-from, m.Cols) }

// ColRange returns a view of columns from to to-1.
func (m Dense[T]) ColRange(from, to int) Dense[T] { return m.View(0, from, m.Rows, to-from) }

// CopyFrom overwrites m with src, which has its shape.
func (m Dense[T]) CopyFrom(src Dense[T]) {
	for i := range m.Rows {
		copy(m.Row(i), src.Row(i))
	}
}

// Clone returns a contiguous copy.
func (m Dense[T]) Clone() Dense[T] {
	c := Shape(Allocate[T](m.Rows*m.Cols), m.Rows, m.Cols)
	c.CopyFrom(m)
	return c
}

// Pick copies the given rows, in the given order.
func (m Dense[T]) Pick(rows []int) Dense[T] {
	c := Shape(Allocate[T](len(rows)*m.Cols), len(rows), m.Cols)
	for i, row := range rows {
		copy(c.Row(i), m.Row(row))
	}
	return c
}

// PickCols copies the given columns, in the given order.
func (m Dense[T]) PickCols(cols []int) Dense[T] {
	c := Shape(Allocate[T](m.Rows*len(cols)), m.Rows, len(cols))
	for i := range m.Rows {
		from, to := m.Row(i), c.Row(i)
		for j, col := range cols {
			to[j] = from[col]
		}
	}
	return c
}

// Transpose returns a transposed copy.
func (m Dense[T]) Transpose() Dense[T] {
	t := Shape(Allocate[T](m.Rows*m.Cols), m.Cols, m.Rows)
	t.CopyTransposed(m)
	return t
}

// CopyTransposed overwrites m with the transpose of src.
func (m Dense[T]) CopyTransposed(src Dense[T]) {
	i := 0
	for ; i+4 <= src.Rows; i += 4 { // four rows at once, so that each written cache line is visited less often
		r0 := src.Row(i)
		r1, r2, r3 := src.Row(i + 1)[:len(r0)], src.Row(i + 2)[:len(r0)], src.Row(i + 3)[:len(r0)]
		j := 0
		for ; j+4 <= len(r0); j += 4 { // and four columns, because in wasm the loop costs more than its body
			a, b, c, d := (*[4]T)(r0[j:]), (*[4]T)(r1[j:]), (*[4]T)(r2[j:]), (*[4]T)(r3[j:])
			out := m.Data[j*m.Stride+i:]
			w, x, y, z := (*[4]T)(out), (*[4]T)(out[m.Stride:]), (*[4]T)(out[2*m.Stride:]), (*[4]T)(out[3*m.Stride:])
			w[0], w[1], w[2], w[3] = a[0], b[0], c[0], d[0]
			x[0], x[1], x[2], x[3] = a[1], b[1], c[1], d[1]
			y[0], y[1], y[2], y[3] = a[2], b[2], c[2], d[2]
			z[0], z[1], z[2], z[3] = a[3], b[3], c[3], d[3]
		}
		for ; j < len(r0); j++ {
			out := (*[4]T)(m.Data[j*m.Stride+i:])
			out[0], out[1], out[2], out[3] = r0[j], r1[j], r2[j], r3[j]
		}
	}
	for ; i < src.Rows; i++ {
		for j, v := range src.Row(i) {
			m.Data[j*m.Stride+i] = v
		}
	}
}

// Convert copies src into dst, rounding to its precision. It is unrolled because in wasm the loop costs more than its body.
func Convert[To, From Real](dst []To, src []From) {
	i := 0
	for ; i+8 <= len(src); i += 8 {
		to, from := (*[8]To)(dst[i:]), (*[8]From)(src[i:])
		to[0], to[1], to[2], to[3] = To(from[0]), To(from[1]), To(from[2]), To(from[3])
		to[4], to[5], to[6], to[7] = To(from[4]), To(from[5]), To(from[6]), To(from[7])
	}
	for ; i < len(src); i++ {
		dst[i] = To(src[i])
	}
}

// SuitsSingle reports whether entries of about this size leave float32 room for their products.
func SuitsSingle(size float64) bool { return size > 1e-15 && size < 1e15 }

// Reinterpret views float64 storage as values of type T, so that one buffer serves both precisions.
func Reinterpret[T Element](storage []float64) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(storage))), len(storage)*8/SizeOf[T]())
}

// SizeOf returns the bytes that one T takes.
func SizeOf[T Element]() int { return int(unsafe.Sizeof(T(0))) }

// Bytes views the values' memory.
func (v Vec[T]) Bytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(v))), len(v)*SizeOf[T]())
}

// GobEncode sends the memory as it is: both ends run on one machine.
func (v Vec[T]) GobEncode() ([]byte, error) { return bulk.Encode(v.Bytes()) }

// GobDecode is the inverse of GobEncode.
func (v *Vec[T]) GobDecode(encoded []byte) error {
	return bulk.Decode(encoded, func(size int) []byte {
		*v = Allocate[T](size / SizeOf[T]())
		return v.Bytes()
	})
}

// RoundUp returns the first multiple of step that is not below n.
func RoundUp(n, step int) int { return (n + step - 1) / step * step }
