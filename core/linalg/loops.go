package linalg

import (
	"math"
	"unsafe"
)

// This file defines the three innermost loops, in scalar form. The definitions serve a build without
// GOEXPERIMENT=simd, and test the vector forms in *_wasm.h, loops_native*.go and tile_amd64.h. All strides are in bytes,
// and no loop checks bounds: its caller does.

// tileRows is the height of the matrix tile, and of one step of the symmetric pass.
const tileRows = 4

// Lanes returns how many values of type T one vector holds.
func Lanes[T Element]() int { return vectorBytes / SizeOf[T]() }

// PanelWidth is the width of the matrix tile: two vectors.
func PanelWidth[T Element]() int { return 2 * Lanes[T]() }

// tileArgs asks for c = alpha a b, added to c if keep is 1, where a is 4 by depth and b is depth by `panels` tile
// widths. Both depth and panels are at least 1, and depth is at most depthBlock, or for Pairs MaxPairDepth. With aRow and cRow 0 it
// computes one row.
type tileArgs struct {
	a, b, c                                unsafe.Pointer
	depth, panels                          int
	aRow, aCol, bRow, bPanel, cRow, cPanel int
	alpha                                  float64
	keep                                   int
}

// passArgs asks for both products of a Tile k, of 4 `groups` rows by `panels` tile widths, with its transpose:
// yCol += k' xRow, and rowSums += k xCol, where rowSums holds one vector of partial sums for each row.
type passArgs struct {
	k, xRow, xCol, yCol, rowSums unsafe.Pointer
	groups, panels               int
}

// profileArgs asks to replace each t of 4 `blocks` vectors with a polynomial in
//
//	z = near sqrt(edge - t) + far sqrt(edge + t) + offset,
//
// where a negative radicand counts as 0. Each entry of table is repeated to fill a vector: edge, near, far, offset,
// then `pairs` pairs of coefficients from the highest power, which is odd, down.
type profileArgs struct {
	values, table         unsafe.Pointer
	blocks, pairs, hasFar int
}

func at[T Element](base unsafe.Pointer, offset int) *T { return (*T)(unsafe.Add(base, offset)) }

func tileScalar[T Real](p *tileArgs) { tileOf(p, func(a, b T) T { return a * b }) }

// tilePairsScalar is the tile for factors of Pairs, whose sums must fit 32 bits, and a result in float64.
func tilePairsScalar(p *tileArgs) { tileOf(p, Pair.dot) }

func tileOf[C Real, T Element](p *tileArgs, times func(T, T) C) {
	width := PanelWidth[T]()
	for j := range p.panels * width {
		var results [tileRows]C
		b, c := j/width*p.bPanel+j%width*SizeOf[T](), j/width*p.cPanel+j%width*SizeOf[C]()
		for i := range results {
			for k := range p.depth {
				results[i] += times(*at[T](p.a, i*p.aRow+k*p.aCol), *at[T](p.b, b+k*p.bRow))
			}
			if results[i] *= C(p.alpha); p.keep != 0 {
				results[i] += *at[C](p.c, c+i*p.cRow)
			}
		}
		for i, result := range results {
			*at[C](p.c, c+i*p.cRow) = result
		}
	}
}

func passScalar[T Real](p *passArgs) {
	size, lanes, shape := SizeOf[T](), Lanes[T](), Tile[T]{Cols: p.panels * PanelWidth[T]()}
	for i := range p.groups * tileRows {
		for j := range shape.Cols {
			k := *at[T](p.k, shape.index(i, j)*size)
			*at[T](p.yCol, j*size) += k * *at[T](p.xRow, i*size)
			*at[T](p.rowSums, i*vectorBytes+j%lanes*size) += k * *at[T](p.xCol, j*size)
		}
	}
}

func profileScalar[T Real](p *profileArgs) {
	entry := func(i int) T { return *at[T](p.table, i*vectorBytes) }
	root := func(x T) T { return T(math.Sqrt(float64(max(x, 0)))) }
	values := unsafe.Slice((*T)(p.values), p.blocks*4*Lanes[T]())
	for i, t := range values {
		z := entry(1)*root(entry(0)-t) + entry(2)*root(entry(0)+t) + entry(3)
		values[i] = 0
		for n := range 2 * p.pairs {
			values[i] = values[i]*z + entry(4+n)
		}
	}
}

// tile runs the form for results of type C and factors of type T, which differ only for Pairs.
func tile[C, T Element](p *tileArgs) {
	switch isSingle, arePairs := SizeOf[C]() == 4, SizeOf[C]() != SizeOf[T](); {
	case arePairs && HasPairTile:
		tilePairs(p)
	case arePairs:
		tilePairsScalar(p)
	case hasWideTile && isSingle:
		wideTile32(p)
	case hasWideTile:
		wideTile64(p)
	case isSingle:
		tile32(p)
	default:
		tile64(p)
	}
}

func first[T Element](s []T) unsafe.Pointer { return unsafe.Pointer(&s[0]) }
