package solve

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// A question is what a caller wants to know about A^-1 and some vectors, on the leading blocks of ascending sizes.
// Its methods take the index of a size, and are called in that order.
type question interface {
	// fromFactor answers from G^-1 times each vector, where G G' = A. It must not change them.
	fromFactor(ctx context.Context, at int, half linalg.Matrix) error
	// goals returns, for each vector, the residual at which an iterate is good enough, or nil if none is.
	goals(at int) []float64
	// fromIterates answers from a column for each vector, certified to those goals.
	fromIterates(at int, columns []*column) error
	// flush is called whenever enough has been answered to be worth showing.
	flush()
}

const (
	// Conjugate gradients take at least about this many passes, so what costs fewer to factor is factored.
	leastPasses = 12
	mostPasses  = 1000
	// A row's share of a pass beyond the product itself, in flops: the preconditioner and the vector updates.
	rowOverhead = 2000
)

// A sweep is the one way in which every leading block gets solved: small ones by a growing factor, large ones by
// conjugate gradients, and those that these cannot certify by the factor again.
type sweep struct {
	*Solver
	question
	vectors linalg.Matrix
	sizes   []int
	done    int // of the sizes

	half      linalg.Matrix // the vectors, with G^-1 applied to the first forwarded columns
	forwarded int
}

func (s *Solver) answer(ctx context.Context, vectors linalg.Matrix, sizes []int, q question) error {
	w := &sweep{Solver: s, question: q, vectors: vectors, sizes: sizes}
	if err := w.factorUpTo(ctx, w.factoredFirst()); err != nil || w.done == len(sizes) {
		return err
	}
	cause := TooLarge
	if w.iterable() {
		if err := w.iterateRest(ctx); !errors.Is(err, errStalled) {
			return err
		}
		cause = Stalled
	}
	if s.Method != AlwaysIterate {
		if err := w.factorUpTo(ctx, MaxFactored(s.K.Budget())); err != nil || w.done == len(sizes) {
			return err
		}
	}
	return &Refusal{sizes[w.done], cause}
}

func (w *sweep) iterable() bool { return w.Method != AlwaysFactor && w.goals(0) != nil }

// factoredFirst returns the largest block that is factored without trying to iterate.
func (w *sweep) factoredFirst() int {
	fits := MaxFactored(w.K.Budget())
	switch {
	case w.Method == AlwaysIterate:
		return SmallSize
	case w.floor == 0 || !w.iterable() || w.factor.Rows() >= list.Last(w.sizes) || w.passLimit() < leastPasses:
		return fits
	}
	return SmallSize
}

// passLimit returns how many passes cost as much as factoring, past which factoring takes over. The count of workers
// is left out, so that it cannot change which method answers.
func (w *sweep) passLimit() int {
	n := list.Last(w.sizes)
	if n > MaxFactored(w.K.Budget()) || w.Method == AlwaysIterate {
		return mostPasses
	}
	passFlops := 1.0
	for _, size := range w.sizes {
		if size > SmallSize {
			passFlops += float64(w.vectors.Rows) * float64(size) * (w.K.RowFlops(size) + rowOverhead)
		}
	}
	return int(float64(n) * float64(n) * float64(n) / 3 / passFlops)
}

// factorUpTo answers the open sizes up to a limit.
func (w *sweep) factorUpTo(ctx context.Context, limit int) error {
	end, _ := slices.BinarySearch(w.sizes, limit+1)
	if end <= w.done {
		return nil
	}
	top := w.sizes[end-1]
	w.half, w.forwarded = w.vectors.ColRange(0, top).Clone(), 0
	defer w.flush()
	for ; w.done < end; w.done++ {
		size := w.sizes[w.done]
		if err := w.forward(ctx, size, top); err != nil {
			return err
		}
		if err := w.fromFactor(ctx, w.done, w.half.ColRange(0, size)); err != nil {
			return err
		}
		if size > SmallSize && w.done < end-1 {
			w.flush()
		}
	}
	return nil
}

// forward grows the factor to a size, and G^-1 times the vectors with it: a prefix of that is the same for every block.
func (w *sweep) forward(ctx context.Context, size, top int) error {
	if size <= w.forwarded {
		return nil
	}
	if err := w.grow(ctx, size, top); err != nil {
		return err
	}
	from := w.forwarded
	w.forwarded = min(w.factor.Rows(), top)
	return w.factor.continueForward(ctx, w.half.ColRange(0, w.forwarded), 0, from)
}

// iterateRest answers the open sizes by conjugate gradients, as far as those certify them.
func (w *sweep) iterateRest(ctx context.Context) error {
	if w.factor.Rows() > SmallSize { // its share of the budget goes to the operator
		w.factor = newFactor(w.K.Size(), w.floor, w.fill)
		runtime.GC()
	}
	for w.done < len(w.sizes) {
		if err := w.iterateUpTo(ctx, w.batchEnd()); err != nil {
			return err
		}
	}
	return nil
}

// batchEnd returns the index past the open sizes whose columns fit together in a quarter of the budget, or past one.
func (w *sweep) batchEnd() int {
	const bytesPerEntry = 6 * 8 // the vectors of conjugate gradients
	end, entries := w.done+1, w.sizes[w.done]
	for ; end < len(w.sizes); end++ {
		if entries += w.sizes[end]; entries*w.vectors.Rows*bytesPerEntry > w.K.Budget()/4 {
			break
		}
	}
	return end
}

func (w *sweep) iterateUpTo(ctx context.Context, end int) error {
	bySize := make([][]*column, end)
	var longestFirst []*column
	for at := end - 1; at >= w.done; at-- {
		for i, goal := range w.goals(at) {
			bySize[at] = append(bySize[at], newColumn(w.vectors.Row(i)[:w.sizes[at]], goal))
		}
		longestFirst = append(longestFirst, bySize[at]...)
	}
	outcome := w.iterate(ctx, longestFirst, max(leastPasses, w.passLimit()))
	if outcome != nil && !errors.Is(outcome, errStalled) {
		return outcome
	}
	defer w.flush()
	for ; w.done < end; w.done++ {
		if !list.All(bySize[w.done], func(c *column) bool { return c.certified }) {
			return errStalled
		}
		if err := w.fromIterates(w.done, bySize[w.done]); err != nil {
			return err
		}
	}
	return nil
}
