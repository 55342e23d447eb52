package linalg

import (
	"math/bits"
	"sync"
)

// Scratch is a matrix for one step's use, which holds anything at first. Fresh memory is slow to touch.
type Scratch struct {
	Matrix
	storage *[]float64
}

// scratches holds those whose capacity is each power of two. What lies past the matrix is never touched.
var scratches [bits.UintSize]sync.Pool

// Borrow returns a Scratch. Return it when done.
func Borrow(rows, cols int) Scratch {
	power := bits.Len(uint(max(rows*cols, 1) - 1))
	storage, found := scratches[power].Get().(*[]float64)
	if !found {
		storage = new(Allocate[float64](1 << power))
	}
	return Scratch{Shape((*storage)[:rows*cols], rows, cols), storage}
}

// Return lets a later step have the memory.
func (s Scratch) Return() { scratches[bits.TrailingZeros(uint(len(*s.storage)))].Put(s.storage) }
