// Package solve computes with A = K + ridge I, for any Operator K: by a Cholesky factor that serves every leading
// block, or by conjugate gradients whose answer is certified. It keeps within the operator's memory budget, refuses
// what rounding would spoil, and never adds to the ridge. Right-hand sides are the rows of a matrix.
package solve

import (
	"context"
	"math"
	"slices"

	"kernelscope/core/linalg"
)

// An Operator is a symmetric positive semidefinite matrix K.
type Operator interface {
	Size() int
	Diagonal() []float64
	// Block fills dst with the entries from (row, col) on. col is a multiple of linalg.PackAlign.
	Block(dst linalg.Matrix, row, col int)
	// Mul multiplies each vector, longest first, by the leading block of its length. Unless exact is set the product
	// may be coarse, as far as Prepare allowed. Two calls may overlap.
	Mul(ctx context.Context, vectors []linalg.Vector, exact bool) ([]linalg.Vector, error)
	// RowFlops returns the work of one such product for each row of a leading block.
	RowFlops(size int) float64

	// Prepare readies for products in which errors far below the ridge do no harm. It does not wait.
	Prepare(ctx context.Context, ridge float64)
	// Refine makes all products exact, and reports whether some were not.
	Refine(ctx context.Context) bool

	// Budget returns the bytes that the operator and its solver may hold together.
	Budget() int
	// Kept returns the share of K that stays in memory between products, and its part of the budget.
	Kept() (share float64, bytes int)
	// Release gives that part back.
	Release(ctx context.Context) error
}

const (
	// SmallSize is the largest block that is factored without asking whether iterating would be quicker.
	SmallSize = 512
	// FactorLimit is the largest block that is ever factored; a small memory budget lowers it.
	FactorLimit = 16000
	// Rounding acts as a change of each entry of A by about this share of the largest.
	entryRounding = 8 * linalg.Epsilon
)

// Method overrides the choice between factoring and iterating.
type Method int

// The methods. Neither of the last two falls back on the other.
const (
	Fastest Method = iota
	AlwaysFactor
	AlwaysIterate // past SmallSize
)

// A System is A = K + Ridge I.
type System struct {
	K     Operator
	Ridge float64
	// Counts, if set, lets row i stand for Counts[i] copies of a point, which divides its ridge by that.
	Counts []float64
	Method Method
	// Progress, if set, is told the fraction of the work that is done.
	Progress func(fraction float64)
}

// A Solver answers questions about the leading blocks of one system.
type Solver struct {
	System
	// Known optionally holds columns U, with a row for each point, such that K - U U' is positive semidefinite.
	Known linalg.Matrix
	// MoreKnown optionally gives a wider such U, if there is one within a number of columns.
	MoreKnown func(mostColumns int) linalg.Matrix
	// KnownGram optionally gives the lower triangle of U'U on a leading block, if the caller has it anyway.
	KnownGram func(size int) linalg.Matrix

	diagonal, ridges []float64
	largest          float64 // entry of K
	floor            float64 // no eigenvalue of A is below it
	factor           *Factor
}

// New returns a solver, which has done no work yet.
func New(system System) *Solver {
	s := &Solver{System: system, diagonal: system.K.Diagonal()}
	s.ridges = slices.Repeat([]float64{s.Ridge}, len(s.diagonal))
	for i, count := range s.Counts {
		s.ridges[i] /= count
	}
	s.largest, s.floor = slices.Max(s.diagonal), slices.Min(s.ridges)
	s.factor = newFactor(len(s.diagonal), s.floor, s.fill)
	return s
}

// fill writes the rows of A from firstRow on, as far as dst reaches.
func (s *Solver) fill(dst linalg.Matrix, firstRow int) {
	s.K.Block(dst, firstRow, 0)
	for i := range dst.Rows {
		dst.Set(i, firstRow+i, s.diagonal[firstRow+i]+s.ridges[firstRow+i])
	}
}

// Prepare lets the operator start on a system that will be iterated, while the caller makes its right-hand sides.
func (s *Solver) Prepare(ctx context.Context) {
	if s.K.Size() > SmallSize && s.floor > 0 && s.Method != AlwaysFactor {
		s.K.Prepare(ctx, s.floor)
	}
}

// FactorBytes returns the memory that the factor of a block takes.
func FactorBytes(size int) int { return 4 * size * (size + panelRows) }

// MaxFactored returns the largest block that a budget lets one factor.
func MaxFactored(budget int) int {
	root := math.Sqrt(float64(budget)/4+panelRows*panelRows/4) - panelRows/2 // of FactorBytes(size) = budget
	return max(SmallSize, min(FactorLimit, int(root)))
}

// Factor returns the factor of the whole of A.
func (s *Solver) Factor(ctx context.Context) (*Factor, error) {
	if size := s.K.Size(); size > MaxFactored(s.K.Budget()) {
		return nil, &Refusal{size, TooLarge}
	}
	return s.factor, s.grow(ctx, s.K.Size(), s.K.Size())
}

// grow factors the leading block of a size, on the way to that of size top.
func (s *Solver) grow(ctx context.Context, size, top int) error {
	if _, kept := s.K.Kept(); kept > 0 && kept+FactorBytes(top) > s.K.Budget() {
		if err := s.K.Release(ctx); err != nil {
			return err
		}
	}
	for s.factor.Rows() < size {
		if err := s.factor.addPanel(ctx); err != nil {
			return err
		}
		if top > SmallSize {
			s.progress(min(1, math.Pow(float64(s.factor.Rows())/float64(top), 3)))
		}
	}
	return nil
}

// noise is the change of an entry of A that rounding amounts to.
func (s *Solver) noise() float64 { return entryRounding * s.largest }

func (s *Solver) progress(fraction float64) {
	if s.Progress != nil {
		s.Progress(fraction)
	}
}
