package linalg

import (
	"slices"
	"sync"
)

// Scratch is a matrix for one step's use, which holds anything at first. Fresh memory is slow to touch.
type Scratch struct {
	Matrix
	storage *[]float64
}

var scratches = sync.Pool{New: func() any { return new([]float64) }}

// Borrow returns a Scratch. Return it when done.
func Borrow(rows, cols int) Scratch {
	storage, _ := scratches.Get().(*[]float64)
	*storage = slices.Grow((*storage)[:0], rows*cols)
	return Scratch{Shape((*storage)[:rows*cols], rows, cols), storage}
}

// Return lets a later step have the memory.
func (s Scratch) Return() { scratches.Put(s.storage) }
