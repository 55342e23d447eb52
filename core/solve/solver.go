package solve

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/work"
)

const (
	// SmallSize is the largest block that is factored without asking whether iterating would be quicker.
	SmallSize = 512
	// FactorLimit is the largest block that is ever factored; a small memory budget lowers it.
	FactorLimit = 16000
	maxPasses   = 1000
)

// Method overrides the choice between factoring and iterating, to compare them.
type Method int

// The methods.
const (
	Fastest Method = iota
	AlwaysFactor
	AlwaysIterate
)

// A System is A = K + Ridge I on the rows of X, which is contiguous.
type System struct {
	Kernel kernel.Kernel
	X      linalg.Matrix
	Ridge  float64
	Method Method
}

// A Solver answers questions about the leading blocks of one system.
type Solver struct {
	System
	// Known optionally holds columns U, with a row for each point, such that K - U U' is positive semidefinite.
	Known linalg.Matrix
	// KnownGram optionally gives the lower triangle of U'U on a leading block, if the caller has it anyway.
	KnownGram func(size int) linalg.Matrix
	// Progress, if set, is told the fraction of the work that is done.
	Progress func(fraction float64)

	pool                    work.Pool
	diagonal                []float64
	largest, mean           float64 // diagonal entry, and entry
	unit, single, allStored bool
	loaded                  func() error
	stopLoading             func()
}

// UncertifiedError reports that the blocks from some size on could not be solved to the accuracy asked for.
type UncertifiedError struct {
	Size  int
	Cause string
}

func (e *UncertifiedError) Error() string {
	return fmt.Sprintf("from %d samples on %s; a larger ridge would cure it", e.Size, e.Cause)
}

// Start returns a solver at once. If the system is large the workers begin to build its tiles, while the caller
// prepares its right-hand sides. Close it when done.
func Start(ctx context.Context, pool work.Pool, system System) *Solver {
	s := &Solver{System: system, pool: pool, diagonal: make([]float64, system.X.Rows), unit: true}
	squares := make([]float64, s.X.Rows)
	for i := range squares {
		squares[i] = linalg.Dot(s.X.Row(i), s.X.Row(i))
		s.unit = s.unit && math.Abs(squares[i]-1) < kernel.CosineSlack(s.X.Cols)
	}
	onSphere := s.Kernel.Diagonal(1)
	for i, square := range squares {
		if s.diagonal[i] = onSphere; !s.unit {
			s.diagonal[i] = s.Kernel.Diagonal(square)
		}
		s.largest = max(s.largest, s.diagonal[i])
	}
	if s.iterates(s.X.Rows) {
		s.mean = floats.Sum(s.Kernel.Matrix(s.X.RowRange(0, 8), s.X.RowRange(8, 72)).Data) / (8 * 64)
		// With many coordinates the dot products dominate, and computing them in both precisions does not pay.
		fits := 4*s.X.Rows*s.X.Rows < pool.Budget()
		s.load(ctx, s.unit && s.Ridge > 1e-5*s.largest && s.largest < 1e15 && s.largest > 1e-15 && (s.X.Cols <= 48 || !fits))
	}
	return s
}

// Close stops the workers if they are still building tiles.
func (s *Solver) Close() {
	if s.loaded != nil {
		s.stopLoading()
		_ = s.loaded() // whoever needed the tiles has seen this error
	}
}

func (s *Solver) iterates(size int) bool {
	return size > SmallSize && s.Ridge > 0 && s.Method != AlwaysFactor
}

// recomputes reports whether the budget holds so few of the tiles that it is better spent on the preconditioner.
func (s *Solver) recomputes() bool { return 2*s.X.Rows*s.X.Rows > 3*s.pool.Budget() }

func (s *Solver) load(ctx context.Context, single bool) {
	spec := shardSpec{Kernel: s.Kernel, X: s.X, Shards: s.pool.Workers(), Budget: s.pool.Budget() / s.pool.Workers(), Single: single, Shift: s.mean}
	if s.recomputes() {
		spec.Budget = 0
	}
	if s.unit && s.Ridge > 1e-5*s.largest {
		spec.Tolerance = 1e-12 * s.largest
	}
	if s.stopLoading != nil {
		s.stopLoading()
	}
	ctx, s.stopLoading = context.WithCancel(ctx)
	var wait sync.WaitGroup
	var holdings []holding
	var err error
	wait.Go(func() {
		holdings, err = loadTask.OnAll(ctx, s.pool, func(worker int) shardSpec {
			own := spec
			own.Index = worker
			return own
		})
	})
	s.loaded = func() error {
		wait.Wait()
		s.single, s.allStored = holdings[0].Single, holdings[0].All
		return err
	}
	work.Yield()
}

func (s *Solver) progress(fraction float64) {
	if s.Progress != nil {
		s.Progress(fraction)
	}
}

// MaxFactored returns the largest block that a pool's budget lets one factor.
func MaxFactored(pool work.Pool) int {
	return min(FactorLimit, int(math.Sqrt(float64(pool.Budget())/4)))
}

// passLimit returns how many passes cost as much as factoring, past which factoring takes over.
func (s *Solver) passLimit(columns []*column) int {
	n := float64(len(columns[0].b))
	if n > float64(MaxFactored(s.pool)) || s.Method == AlwaysIterate {
		return maxPasses
	}
	flops := 0.0
	for _, c := range columns {
		flops += 2 * float64(len(c.b)) * (float64(len(c.b)) + 1000)
	}
	// The count of workers is left out, so that it cannot change which method answers.
	return max(12, int(n*n*n/3/flops))
}

// A Form asks for u' A^-1 v on each leading block, where u and v are the vectors with these indices.
type Form struct {
	Left, Right int
	Tolerance   []float64 // absolute, for each size
}

// Forms evaluates the forms at each of the ascending sizes. It calls report with values[size index][form], for more
// of the sizes each time. After an UncertifiedError what has been reported still holds.
func (s *Solver) Forms(ctx context.Context, vectors linalg.Matrix, forms []Form, sizes []int, report func(values [][]float64)) error {
	q := &query{Solver: s, vectors: vectors, forms: forms, sizes: sizes, report: report}
	small := len(sizes)
	for small > 0 && s.iterates(sizes[small-1]) {
		small--
	}
	if err := q.factor(ctx, small); err != nil || small == len(sizes) {
		return err
	}
	if err := q.iterate(ctx); !errors.Is(err, errStalled) {
		return err
	}
	return q.factor(ctx, len(sizes))
}

type query struct {
	*Solver
	vectors linalg.Matrix
	forms   []Form
	sizes   []int
	report  func([][]float64)
	values  [][]float64
}

// factor answers the sizes that are still open, up to index end: with G G' = A, the form is (G^-1 u).(G^-1 v).
func (q *query) factor(ctx context.Context, end int) error {
	reach := end
	for reach > len(q.values) && q.sizes[reach-1] > MaxFactored(q.pool) {
		reach--
	}
	if reach > len(q.values) {
		top := q.sizes[reach-1]
		f := KernelFactor(q.Kernel, q.X.RowRange(0, top), q.Ridge, nil)
		for at := len(q.values); at < reach; at++ {
			err := q.factorSize(ctx, f, at, top)
			if err != nil || top > SmallSize || at == reach-1 {
				q.report(q.values)
			}
			if err != nil {
				return err
			}
		}
	}
	if reach < end {
		return &UncertifiedError{q.sizes[reach], "the iterative solver cannot certify its answer, and the matrix is too large to factor"}
	}
	return nil
}

func (q *query) factorSize(ctx context.Context, f *Factor, at, top int) error {
	size := q.sizes[at]
	for f.Rows() < size {
		if err := f.Grow(ctx, f.Rows()+1); err != nil {
			if singular := new(SingularError); errors.As(err, &singular) {
				return &UncertifiedError{singular.Rows + 1, "the kernel matrix is singular to working precision"}
			}
			return err
		}
		if top > SmallSize {
			q.progress(math.Pow(float64(f.Rows())/float64(top), 3))
		}
	}
	half := q.vectors.ColRange(0, size).Clone()
	if err := f.Forward(ctx, half); err != nil {
		return err
	}
	values, suspect := make([]float64, len(q.forms)), false
	// Rounding acts as a change of about eps k(x,x) in each entry of A, which moves the form by that times |A^-1 u| |A^-1 v|.
	noise := 8 * 0x1p-52 * q.largest
	for i, form := range q.forms {
		u, v := half.Row(form.Left), half.Row(form.Right)
		values[i] = linalg.Dot(u, v)
		suspect = suspect || !(noise*linalg.Norm(u)*linalg.Norm(v)/q.Ridge <= form.Tolerance[at])
	}
	if suspect {
		if err := f.Backward(ctx, half); err != nil {
			return err
		}
		for _, form := range q.forms {
			if !(noise*linalg.Norm(half.Row(form.Left))*linalg.Norm(half.Row(form.Right)) <= form.Tolerance[at]) {
				return &UncertifiedError{size, "rounding would spoil the answer"}
			}
		}
	}
	q.values = append(q.values, values)
	return nil
}

// iterate answers the open sizes by conjugate gradients. With residuals r = u - A a and w = v - A b, the form is
// within |r| |w| / (2 ridge) of u.b + a.w + r.w / (2 ridge).
func (q *query) iterate(ctx context.Context) error {
	var columns []*column
	bySize := make([][]*column, len(q.sizes))
	for at := len(q.sizes) - 1; at >= len(q.values); at-- {
		goals, norms := make([]float64, q.vectors.Rows), make([]float64, q.vectors.Rows)
		for i := range goals {
			goals[i], norms[i] = math.Inf(1), linalg.Norm(q.vectors.Row(i)[:q.sizes[at]])
		}
		for _, form := range q.forms {
			if product := norms[form.Left] * norms[form.Right]; product > 0 {
				relative := math.Sqrt(2 * q.Ridge * form.Tolerance[at] / product)
				goals[form.Left] = min(goals[form.Left], relative*norms[form.Left])
				goals[form.Right] = min(goals[form.Right], relative*norms[form.Right])
			}
		}
		for i, goal := range goals {
			bySize[at] = append(bySize[at], newColumn(q.vectors.Row(i)[:q.sizes[at]], goal))
		}
		columns = append(columns, bySize[at]...)
	}
	err := q.Solver.iterate(ctx, columns)
	if err != nil && !errors.Is(err, errStalled) {
		return err
	}
	for _, solved := range bySize[len(q.values):] {
		if slices.ContainsFunc(solved, func(c *column) bool { return !c.certified }) {
			break
		}
		values := make([]float64, len(q.forms))
		for i, form := range q.forms {
			u, v := solved[form.Left], solved[form.Right]
			values[i] = linalg.Dot(u.b, v.x) + linalg.Dot(u.x, v.r) + linalg.Dot(u.r, v.r)/(2*q.Ridge)
		}
		q.values = append(q.values, values)
	}
	q.report(q.values)
	return err
}

// Weights returns A^-1 y for each row y of targets, close enough that the prediction at any point x is within
// tolerance sqrt(k(x,x)) of the exact one: the error is at most sqrt(k(x,x)) |y - A w| / (2 sqrt(ridge)).
func (s *Solver) Weights(ctx context.Context, targets linalg.Matrix, tolerance float64) (linalg.Matrix, error) {
	weights, n := targets.Clone(), targets.Cols
	if s.iterates(n) {
		columns := make([]*column, targets.Rows)
		for i := range columns {
			columns[i] = newColumn(targets.Row(i), 2*math.Sqrt(s.Ridge)*tolerance)
		}
		if err := s.iterate(ctx, columns); !errors.Is(err, errStalled) {
			for i, c := range columns {
				copy(weights.Row(i), c.x)
			}
			return weights, err
		}
	}
	if n > MaxFactored(s.pool) {
		return weights, &UncertifiedError{n, "the iterative solver cannot certify its answer, and the matrix is too large to factor"}
	}
	return weights, KernelFactor(s.Kernel, s.X.RowRange(0, n), s.Ridge, nil).Solve(ctx, weights)
}
