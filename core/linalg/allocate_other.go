//go:build !linux

package linalg

// Allocate returns zeros.
func Allocate[T Element](n int) []T { return make([]T, n) }
