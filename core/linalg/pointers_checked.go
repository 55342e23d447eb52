//go:build race && goexperiment.simd && !wasm

package linalg

const checksPointers = true
