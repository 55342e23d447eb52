//go:build !linux

package linalg

// Allocate returns zeros.
func Allocate(n int) []float64 { return make([]float64, n) }
