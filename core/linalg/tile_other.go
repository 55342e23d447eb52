//go:build !amd64 || !goexperiment.simd

package linalg

const hasWideTile = false

func wideTile32(p *tileArgs) { tile32(p) }
func wideTile64(p *tileArgs) { tile64(p) }
