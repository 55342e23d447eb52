//go:build goexperiment.simd && !wasm

package linalg

import "simd"

//go:generate sh -c "(echo '// Code generated from loops_native64.go by go generate. DO NOT EDIT.'; echo; sed s/64/32/g loops_native64.go) > loops_native32.go"

const maxVectorBytes = 64

var vectorBytes = simd.VectorBitSize() / 8

func lookUp(p *pieces, values *float64, count int) int { return lookUpScalar(p, values, count) }
