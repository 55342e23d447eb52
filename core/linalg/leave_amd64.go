//go:build goexperiment.simd

package linalg

import "simd/archsimd"

// leaveVectors ends a vector loop. Go's scalar code is SSE, which stalls on Intel processors while the upper halves
// of the vector registers are in use.
func leaveVectors() {
	if archsimd.X86.AVX() {
		archsimd.ClearAVXUpperBits()
	}
}
