//go:build !(amd64 || wasm) || !goexperiment.simd

package linalg

// HasPairTile reports whether products of Pairs run on vectors.
const HasPairTile = false

func tilePairs(p *tileArgs) { tilePairsScalar(p) }
