//go:build race && goexperiment.simd

package linalg

const checksPointers = true
