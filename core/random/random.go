// Package random makes every draw repeatable. Published figures depend on these streams, so a test pins them.
package random

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"kernelscope/core/linalg"
)

// A Seed fixes all the draws of a study.
type Seed int

// Stream returns the generator for one purpose and repeat, so that no draw depends on how many others were made.
func (s Seed) Stream(purpose string, repeat int) *rand.Rand {
	const goldenRatio = 0x9E3779B97F4A7C15 // spreads the repeats over the 64 bits
	name := fnv.New64a()
	name.Write([]byte(purpose))
	return rand.New(rand.NewPCG(uint64(s), name.Sum64()+uint64(repeat)*goldenRatio))
}

// An Order says in which order the rows of a table are taken.
type Order struct {
	Seed    Seed
	AsGiven bool // no shuffling
}

// Of returns the rows in the order of one purpose and repeat.
func (o Order) Of(rows []int, purpose string, repeat int) []int {
	rows = slices.Clone(rows)
	if !o.AsGiven {
		o.Seed.Stream(purpose, repeat).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	}
	return rows
}

// Normals draws a matrix of standard normal values.
func Normals(rng *rand.Rand, rows, cols int) linalg.Matrix {
	m := linalg.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = rng.NormFloat64()
	}
	return m
}
