package linalg

import "syscall"

// Allocate returns a large buffer. It asks for huge pages, which make the first touch several times cheaper.
func Allocate(n int) []float64 {
	buffer := make(Vector, n)
	_ = syscall.Madvise(buffer.Bytes(), syscall.MADV_HUGEPAGE) // only a hint
	return buffer
}
