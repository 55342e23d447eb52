//go:build goexperiment.simd

package linalg

const vectorBytes, maxVectorBytes = 16, 16

// HasPairTile reports whether products of Pairs run on vectors.
const HasPairTile = true

// spread is the tile's scratch. One is enough: wasm has one thread, and nothing interrupts assembly.
var spread [MaxPairDepth * tileRows * vectorBytes]byte //nolint:unused // only the assembly uses it

//go:noescape
func tile32(p *tileArgs)

//go:noescape
func tile64(p *tileArgs)

//go:noescape
func tilePairs(p *tileArgs)

//go:noescape
func pass32(p *passArgs)

//go:noescape
func pass64(p *passArgs)

//go:noescape
func profile32(p *profileArgs)

//go:noescape
func profile64(p *profileArgs)

//go:noescape
func lookUp(p *pieces, values *float64, count int) (done int)
