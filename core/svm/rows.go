package svm

import "kernelscope/core/linalg"

// A Matrix is the kernel on the training rows.
type Matrix interface {
	Size() int
	Diagonal() []float64
	Block(dst linalg.Matrix, row, col int)
	Budget() int // bytes that may be spent on its rows
}

// Rows returns the rows of a matrix, keeping as many as fit its budget. A row is valid until the second next call.
func Rows(k Matrix) func(i int) []float64 {
	n := k.Size()
	rows, room := make([][]float64, n), max(4, k.Budget()/(8*n))
	var kept []int // oldest first
	last := -1
	makeRoom := func() []float64 {
		if len(kept) < room {
			return make([]float64, n)
		}
		if kept[0] == last { // the caller may still hold it
			kept[0], kept[1] = kept[1], kept[0]
		}
		freed := rows[kept[0]]
		rows[kept[0]], kept = nil, kept[1:]
		return freed
	}
	return func(i int) []float64 {
		if rows[i] == nil {
			rows[i] = makeRoom()
			kept = append(kept, i)
			k.Block(linalg.Shape(rows[i], 1, n), i, 0)
		}
		last = i
		return rows[i]
	}
}
