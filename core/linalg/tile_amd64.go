//go:build goexperiment.simd

package linalg

// hasWideTile reports whether the processor runs the tile in tile_amd64.h.
var hasWideTile = vectorBytes == 64

//go:noescape
func wideTile32(p *tileArgs)

//go:noescape
func wideTile64(p *tileArgs)

// HasPairTile reports whether products of Pairs run on vectors.
var HasPairTile = hasWideTile

//go:noescape
func tilePairs(p *tileArgs)
