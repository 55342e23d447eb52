//go:build !linux

package linalg

// Allocate returns a large buffer.
func Allocate(n int) []float64 { return make([]float64, n) }
