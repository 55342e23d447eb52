package linalg

import "syscall"

// Allocate returns zeros. For many it asks for huge pages, which make the first touch several times cheaper.
func Allocate(n int) []float64 {
	buffer := make(Vector, n)
	if n >= 1<<15 {
		_ = syscall.Madvise(buffer.Bytes(), syscall.MADV_HUGEPAGE) // only a hint
	}
	return buffer
}
