package linalg

import (
	"syscall"
	"unsafe"
)

// Allocate returns zeros. For many it asks for huge pages, which make the first touch several times cheaper.
func Allocate[T Element](n int) []T {
	const leastBytes, hugePage = 1 << 17, 2 << 20
	buffer := make([]T, n)
	if size := uintptr(n * SizeOf[T]()); size >= leastBytes {
		start := uintptr(unsafe.Pointer(&buffer[0]))
		end := (start + size + hugePage - 1) &^ (hugePage - 1) // whole pages, which the next allocations will share
		start &^= hugePage - 1
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, end-start, syscall.MADV_HUGEPAGE) // only a hint
	}
	return buffer
}
