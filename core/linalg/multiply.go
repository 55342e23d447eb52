package linalg

import (
	"runtime"
	"sync"
)

const (
	depthBlock  = 256     // with widthBlock, a packed block of b stays in the second-level cache
	widthBlock  = 256     // a multiple of every panel width
	parallelMin = 1 << 24 // multiplications below which starting goroutines does not pay
)

// An Operand is a matrix as a factor of a product: itself or its transpose.
type Operand[T Element] struct {
	data                         []T
	rows, cols, rowStep, colStep int
}

// N uses m as it is.
func (m Dense[T]) N() Operand[T] { return Operand[T]{m.Data, m.Rows, m.Cols, m.Stride, 1} }

// T uses the transpose of m, without copying.
func (m Dense[T]) T() Operand[T] { return Operand[T]{m.Data, m.Cols, m.Rows, 1, m.Stride} }

func (o Operand[T]) view(row, col, rows, cols int) Operand[T] {
	start := row*o.rowStep + col*o.colStep
	end := start + (rows-1)*o.rowStep + (cols-1)*o.colStep + 1
	return Operand[T]{o.data[start:end], rows, cols, o.rowStep, o.colStep}
}

// Packed is a right-hand factor laid out in the order that the tile reads it.
type Packed[T Element] struct {
	data        []T
	depth, cols int
}

// Pack prepares b for many products.
func Pack[T Element](b Operand[T]) Packed[T] {
	return pack(Allocate[T](b.rows*RoundUp(b.cols, PanelWidth[T]())), b)
}

// PackPoints is Pack for the transpose of contiguous points, in precision T, with zeros added up to some columns.
func PackPoints[T Real](points Matrix, cols int) Packed[T] {
	p := Packed[T]{Allocate[T](RoundUp(cols, PackAlign) * points.Cols), points.Cols, cols}
	converted := make([]T, PackAlign*points.Cols)
	for from := 0; from < points.Rows; from += PackAlign {
		part := points.RowRange(from, min(from+PackAlign, points.Rows))
		Convert(converted, part.Data)
		pack(p.data[from*p.depth:], Shape(converted, part.Rows, part.Cols).T())
	}
	return p
}

func pack[T Element](buffer []T, b Operand[T]) Packed[T] {
	width := PanelWidth[T]()
	for j := 0; j < b.cols && b.rows > 0; j += width {
		cols := min(width, b.cols-j)
		panel := Shape(buffer[j*b.rows:], b.rows, width)
		if cols < width {
			clear(panel.Data)
		}
		source := b.data[j*b.colStep:]
		switch {
		case b.colStep != 1:
			panel.CopyTransposed(Dense[T]{cols, b.rows, b.colStep, source})
		case cols == 4: // wasm's panel: a call to copy would cost more than the four values
			for k := range b.rows {
				from, to := (*[4]T)(source[k*b.rowStep:]), (*[4]T)(panel.Data[k*width:])
				to[0], to[1], to[2], to[3] = from[0], from[1], from[2], from[3]
			}
		default:
			panel.ColRange(0, cols).CopyFrom(Dense[T]{b.rows, cols, b.rowStep, source})
		}
	}
	return Packed[T]{buffer, b.rows, b.cols}
}

// PackAlign divides the first column of any product with a part of a packed matrix.
const PackAlign = 32

// Mul sets c to a times the columns of p from firstCol on.
func (p Packed[T]) Mul(c Dense[T], a Operand[T], firstCol int) {
	if firstCol%PackAlign != 0 || firstCol+c.Cols > RoundUp(p.cols, PanelWidth[T]()) || a.cols != p.depth || a.rows != c.Rows {
		panic("linalg: shapes do not match")
	}
	for j := 0; j < c.Cols && c.Rows > 0; j += widthBlock {
		for k := 0; k < p.depth; k += depthBlock {
			block := a.view(0, k, a.rows, min(depthBlock, p.depth-k))
			b := p.data[(firstCol+j)*p.depth+k*PanelWidth[T]():]
			multiplyBlock(c.ColRange(j, min(j+widthBlock, c.Cols)), 1, block, packedPanels(b, p.depth), k > 0)
		}
	}
}

// MulUnpacked sets c to a times the first columns of b, or with keep adds that. It reads b where it lies, so the columns
// of c must be a multiple of PanelWidth.
func MulUnpacked[T Real](c Dense[T], a Operand[T], b Dense[T], keep bool) {
	if c.Cols%PanelWidth[T]() != 0 || c.Cols > b.Cols || a.cols != b.Rows || a.rows != c.Rows {
		panic("linalg: shapes do not match")
	}
	for k := 0; k < a.cols; k += depthBlock {
		block := a.view(0, k, a.rows, min(depthBlock, a.cols-k))
		width := max(widthBlock, RoundUp(widthBlock*widthBlock/block.cols, widthBlock))
		for j := 0; j < c.Cols; j += width {
			multiplyBlock(c.ColRange(j, min(j+width, c.Cols)), 1, block, panels[T]{b.Data[k*b.Stride+j:], b.Stride, PanelWidth[T]()}, keep || k > 0)
		}
	}
}

// panels are a right-hand factor, with the steps from one of its rows to the next and from one panel to the next.
type panels[T Element] struct {
	data               []T
	rowStep, panelStep int
}

func packedPanels[T Element](data []T, depth int) panels[T] {
	return panels[T]{data, PanelWidth[T](), depth * PanelWidth[T]()}
}

// multiplyBlock runs the tile over c. Ragged edges go through scratch.
func multiplyBlock[C, T Element](c Dense[C], alpha float64, a Operand[T], b panels[T], keep bool) {
	size, cSize, width := SizeOf[T](), SizeOf[C](), PanelWidth[T]()
	_, _ = b.data[(c.Cols-1)/width*b.panelStep+(a.cols-1)*b.rowStep+width-1], c.At(c.Rows-1, c.Cols-1)
	args := tileArgs{
		depth: a.cols, aRow: a.rowStep * size, aCol: a.colStep * size,
		bRow: b.rowStep * size, bPanel: b.panelStep * size, cPanel: width * cSize, alpha: alpha,
	}
	if keep {
		args.keep = 1
	}
	whole := c.Cols / width * width
	var edge [tileRows * PackAlign]C
	for i := 0; i < c.Rows; {
		rows := tileRows
		if c.Rows-i < tileRows { // a last row is computed four times over, onto itself
			rows, args.aRow = 1, 0
		}
		args.a = first(a.data[i*a.rowStep:])
		if whole > 0 {
			args.b, args.c, args.panels, args.cRow = first(b.data), first(c.Data[i*c.Stride:]), whole/width, rows/tileRows*c.Stride*cSize
			tile[C, T](&args)
		}
		if whole < c.Cols {
			for r := 0; r < rows && keep; r++ {
				copy(edge[r*width:], c.Row(i + r)[whole:])
			}
			args.b, args.c, args.panels, args.cRow = first(b.data[whole/width*b.panelStep:]), first(edge[:]), 1, width*cSize
			tile[C, T](&args)
			for r := range rows {
				copy(c.Row(i + r)[whole:], edge[r*width:])
			}
		}
		i += rows
	}
}

var packBuffers = sync.Pool{New: func() any { return new([depthBlock * widthBlock]float64) }}

// Mul sets c = a b.
func Mul(c Matrix, a, b Operand[float64]) { multiply(c, 1, a, b, false) }

// MulAdd adds alpha a b to c.
func MulAdd(c Matrix, alpha float64, a, b Operand[float64]) { multiply(c, alpha, a, b, true) }

// Product returns a b.
func Product(a, b Operand[float64]) Matrix {
	c := New(a.rows, b.cols)
	Mul(c, a, b)
	return c
}

func multiply(c Matrix, alpha float64, a, b Operand[float64], keep bool) {
	if a.cols != b.rows || a.rows != c.Rows || b.cols != c.Cols {
		panic("linalg: shapes do not match")
	}
	if c.Rows == 0 || c.Cols == 0 {
		return
	}
	for i := 0; i < c.Rows && a.cols == 0 && !keep; i++ {
		clear(c.Row(i))
	}
	part := func(c Matrix, a, b Operand[float64]) {
		buffer, _ := packBuffers.Get().(*[depthBlock * widthBlock]float64)
		defer packBuffers.Put(buffer)
		for k := 0; k < a.cols; k += depthBlock {
			depth := min(depthBlock, a.cols-k)
			for j := 0; j < c.Cols; j += widthBlock {
				cols := min(widthBlock, c.Cols-j)
				pack(buffer[:], b.view(k, j, depth, cols))
				multiplyBlock(c.ColRange(j, j+cols), alpha, a.view(0, k, a.rows, depth), packedPanels(buffer[:], depth), keep || k > 0)
			}
		}
	}
	switch work := c.Rows * c.Cols * a.cols; {
	case work == 0:
	case c.Rows >= c.Cols:
		Split(c.Rows, work, func(from, to int) { part(c.RowRange(from, to), a.view(from, 0, to-from, a.cols), b) })
	default:
		Split(c.Cols, work, func(from, to int) { part(c.ColRange(from, to), a, b.view(0, from, b.rows, to-from)) })
	}
}

// Split calls do on ranges that cover 0 to n-1, on several processors if there are any and the work, counted in
// multiplications, is worth it. The ranges start at multiples of PackAlign.
func Split(n, work int, do func(from, to int)) {
	parts := min(runtime.GOMAXPROCS(0), 1+work/parallelMin)
	step := RoundUp((n+parts-1)/parts, PackAlign)
	var group sync.WaitGroup
	for from := step; from < n; from += step {
		group.Go(func() { do(from, min(from+step, n)) })
	}
	do(0, min(step, n))
	group.Wait()
}

// MulAddLower adds alpha a b to the lower triangle of the square matrix c. Entries above the diagonal, up to
// PackAlign from it, receive their share too.
func MulAddLower(c Matrix, alpha float64, a, b Operand[float64]) {
	if a.cols == 0 {
		return
	}
	for j := 0; j < c.Cols; {
		cols := min(c.Cols-j, max(16, min(PackAlign, c.Cols/8/16*16)))
		MulAdd(c.View(j, j, c.Rows-j, cols), alpha, a.view(j, 0, c.Rows-j, a.cols), b.view(0, j, b.rows, cols))
		j += cols
	}
}

// MirrorLower copies the lower triangle of the square matrix m onto the upper.
func MirrorLower(m Matrix) {
	for i := range m.Rows {
		for j, v := range m.Row(i)[:i] {
			m.Set(j, i, v)
		}
	}
}
