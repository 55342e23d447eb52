package linalg

// A Tile is a block of a symmetric matrix, stored in the order that the loops write and read it: four rows at a
// time, and within those one panel after another. One stream through memory is half again as fast as four.
// Rows is a multiple of 4, and Cols of PackAlign.
type Tile[T Real] struct {
	Rows, Cols int
	Data       []T
}

// NewTile views the start of data as a tile.
func NewTile[T Real](data []T, rows, cols int) Tile[T] {
	if rows == 0 || cols == 0 || rows%tileRows != 0 || cols%PackAlign != 0 {
		panic("linalg: block does not fit the tile")
	}
	return Tile[T]{rows, cols, data[:rows*cols]}
}

func (t Tile[T]) index(i, j int) int {
	width := PanelWidth[T]()
	return i/tileRows*tileRows*t.Cols + j/width*tileRows*width + i%tileRows*width + j%width
}

// RowRange returns a view of rows from to to-1, both multiples of 4.
func (t Tile[T]) RowRange(from, to int) Tile[T] {
	return NewTile(t.Data[from*t.Cols:], to-from, t.Cols)
}

// CopyFrom overwrites the tile with a matrix of its shape.
func (t Tile[T]) CopyFrom(m Dense[T]) {
	width := PanelWidth[T]()
	for i := range t.Rows {
		row, out := m.Row(i), t.Data[t.index(i, 0):]
		for j := 0; j < t.Cols; j += 4 {
			from, to := (*[4]T)(row[j:]), (*[4]T)(out[(j&-width)*tileRows+j&(width-1):])
			to[0], to[1], to[2], to[3] = from[0], from[1], from[2], from[3]
		}
	}
}

// ClearFromDiagonal zeroes, in each row i, the columns from i + offset on.
func (t Tile[T]) ClearFromDiagonal(offset int) {
	width := PanelWidth[T]()
	for i := 0; i < t.Rows && i+offset < t.Cols; i++ {
		for j := i + offset; j < t.Cols; j += width - j%width {
			clear(t.Data[t.index(i, j):][:width-j%width])
		}
	}
}

// SetProduct sets the tile to a times the columns of p from firstCol on.
func (t Tile[T]) SetProduct(a Dense[T], p Packed[T], firstCol int) {
	size, width := SizeOf[T](), PanelWidth[T]()
	if firstCol%PackAlign != 0 || firstCol+t.Cols > p.cols || a.Cols != p.depth || a.Rows != t.Rows {
		panic("linalg: shapes do not match")
	}
	args := tileArgs{
		panels: t.Cols / width, aRow: a.Stride * size, aCol: size, bRow: width * size, bPanel: p.depth * width * size,
		cRow: width * size, cPanel: tileRows * width * size, alpha: 1,
	}
	for k := 0; k < p.depth; k, args.keep = k+depthBlock, 1 {
		args.b, args.depth = first(p.data[firstCol*p.depth+k*width:]), min(depthBlock, p.depth-k)
		for i := 0; i < t.Rows; i += tileRows {
			args.a, args.c = first(a.Data[i*a.Stride+k:]), first(t.Data[i*t.Cols:])
			tile[T, T](&args)
		}
	}
}

// Pass reads the tile k once for both triangles: it adds k' xRow to yCol, and k xCol to rowSums, which holds Lanes
// partial sums for each row.
func (t Tile[T]) Pass(xRow, xCol, yCol, rowSums []T) {
	_, _, _, _ = xRow[t.Rows-1], xCol[t.Cols-1], yCol[t.Cols-1], rowSums[t.Rows*Lanes[T]()-1]
	args := passArgs{
		k: first(t.Data), xRow: first(xRow), xCol: first(xCol), yCol: first(yCol), rowSums: first(rowSums),
		groups: t.Rows / tileRows, panels: t.Cols / PanelWidth[T](),
	}
	if SizeOf[T]() == 4 {
		pass32(&args)
	} else {
		pass64(&args)
	}
}

// DrainRowSums adds each row's partial sums to its entry of y, and clears them.
func DrainRowSums[T Real](y, rowSums []T) {
	lanes := Lanes[T]()
	for i := range len(rowSums) / lanes {
		row, sum := rowSums[i*lanes:][:lanes], T(0)
		for ; len(row) >= 4; row = row[4:] {
			sum += (row[0] + row[1]) + (row[2] + row[3])
		}
		if len(row) == 2 {
			sum = row[0] + row[1]
		}
		y[i] += sum
	}
	clear(rowSums)
}
