// Package operator holds a kernel's matrix on given rows, in the form that package solve takes: dense, or sharded
// over workers. It owns the tiles, and keeps them within the pool's memory budget.
package operator

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/work"
)

// The thresholds that settle how a matrix is held.
const (
	// Where the ridge is at least this share of the largest entry, float32 tiles serve for iterating, and a
	// polynomial in the cosine, within profileTolerance of that entry, may stand for a zonal kernel.
	coarseRidge      = 1e-5
	profileTolerance = 1e-12
	// Past this many coordinates the dot products dominate, and computing them in both precisions does not pay.
	singleDim = 48
	// Tiles take at most this share of the budget. The rest is for the solver's preconditioner.
	tileShare = 7. / 8
	// If less than this share of the tiles would fit, none is kept: the preconditioner makes better use of the memory.
	leastKept = 1. / 3
)

// Sharded is a kernel's matrix whose lower triangle is dealt out to a pool's workers. Nothing is built until it is
// needed. Several may share a pool: each names its own matrix to the workers. Close it when done.
type Sharded struct {
	pool     work.Pool
	kernel   kernel.Kernel
	x        linalg.Matrix
	diagonal []float64

	gram     kernel.Gram // on the first gramCols rows
	gramCols int

	spec    *shardSpec // nil until prepared
	loading sync.WaitGroup
	stop    func()
}

// New returns the matrix on the rows of x, which is contiguous. It keeps x, which must not change.
func New(pool work.Pool, k kernel.Kernel, x linalg.Matrix) *Sharded {
	return &Sharded{pool: pool, kernel: k, x: x, diagonal: kernel.Diagonal(k, x), stop: func() {}}
}

// Local is New for a job that runs on one worker, with that worker's budget.
func Local(k kernel.Kernel, x linalg.Matrix, budget int) *Sharded {
	return New(work.NewLocal(1, budget), k, x)
}

// Size returns the number of rows.
func (s *Sharded) Size() int { return s.x.Rows }

// Diagonal returns k(x, x) for each row.
func (s *Sharded) Diagonal() []float64 { return s.diagonal }

// Budget returns the bytes that the tiles and a solver may spend together.
func (s *Sharded) Budget() int { return s.pool.Budget() }

// RowFlops returns the work of a product for each row of a leading block.
func (*Sharded) RowFlops(size int) float64 { return 2 * float64(size) }

// Block computes the entries from (row, col) on, here and not in the workers. col is a multiple of linalg.PackAlign.
func (s *Sharded) Block(dst linalg.Matrix, row, col int) {
	// Most callers need only the first columns, and preparing the kernel on all of them would cost more than they do.
	const leastCols = 1024
	if needed := col + dst.Cols; needed > s.gramCols {
		s.gramCols = min(s.Size(), max(leastCols, 2*s.gramCols, needed))
		s.gram = s.on(s.x.RowRange(0, s.gramCols))
	}
	block(dst, s.gram, s.x.RowRange(row, row+dst.Rows), col)
}

// on prepares the kernel for some of the rows, as the same polynomial that the workers may use.
func (s *Sharded) on(points linalg.Matrix) kernel.Gram {
	if s.spec != nil {
		if profile := s.spec.profile(); profile != nil {
			return kernel.DotGram(points, profile.Apply)
		}
	}
	return s.kernel.On(points)
}

// Prepare has the workers begin to build their tiles, and returns at once. Errors in the entries that are far
// below the ridge do no harm, so the larger it is, the cheaper the tiles can be.
func (s *Sharded) Prepare(ctx context.Context, ridge float64) {
	if s.spec != nil {
		return
	}
	spec := shardSpec{Kernel: s.kernel, X: s.x}
	largest := slices.Max(s.diagonal)
	zonal, isZonal := s.kernel.(kernel.Zonal)
	if isZonal && ridge > coarseRidge*largest && HasUnitRows(s.x) {
		if !hasNearCopies(s.x, cuspRadius(zonal, s.x.Cols)) { // or else only the kernel's own formula is exact
			spec.Tolerance = profileTolerance * largest
		}
		doubleFits := s.wholeBytes(false) < s.tileBudget()
		spec.Single = linalg.SuitsSingle(largest) && (s.x.Cols <= singleDim || !doubleFits)
		spec.Shift = s.typicalEntry()
	}
	s.load(ctx, spec)
}

// typicalEntry is the mean of a few entries off the diagonal. float32 tiles hold the difference from it.
func (s *Sharded) typicalEntry() float64 {
	rows := min(8, s.Size()/2)
	sample := kernel.Matrix(s.kernel, s.x.RowRange(0, rows), s.x.RowRange(rows, min(rows+64, s.Size())))
	return floats.Sum(sample.Data) / float64(max(1, len(sample.Data)))
}

func (s *Sharded) tileBudget() int { return int(tileShare * float64(s.Budget())) }

// wholeBytes is the size of all tiles.
func (s *Sharded) wholeBytes(single bool) int {
	rows := linalg.RoundUp(s.Size(), bandRows)
	entries := rows * (rows + bandRows) / 2
	if single {
		return 4 * entries
	}
	return 8 * entries
}

// Kept returns the share of the matrix that stays in memory between products, and the bytes that it takes.
func (s *Sharded) Kept() (share float64, bytes int) {
	if s.spec == nil {
		return 0, 0
	}
	whole := s.wholeBytes(s.spec.Single)
	bytes = min(whole, s.spec.Budget*s.spec.Shards)
	return float64(bytes) / float64(whole), bytes
}

// Refine makes the products that need not be exact float64 too. It reports whether they were coarser.
func (s *Sharded) Refine(ctx context.Context) bool {
	if s.spec == nil || !s.spec.Single {
		return false
	}
	spec := *s.spec
	spec.Single = false
	s.load(ctx, spec)
	return true
}

var matrixCount atomic.Int64

func (s *Sharded) load(ctx context.Context, spec shardSpec) {
	s.Close()
	spec.Name, spec.Shards, spec.Budget = matrixCount.Add(1), s.pool.Workers(), 0
	if float64(s.tileBudget()) >= leastKept*float64(s.wholeBytes(spec.Single)) {
		spec.Budget = s.tileBudget() / spec.Shards
	}
	s.spec = &spec
	ctx, s.stop = context.WithCancel(ctx)
	s.loading.Go(func() {
		// This is only a head start. If it fails, the first product sends the rows again and meets the same error.
		_, _ = passTask.OnAll(ctx, s.pool, func(worker int) passRequest { return passRequest{Spec: spec.of(worker)} })
	})
	work.Yield()
}

// Close stops the workers if they are still building tiles. The tiles stay, for the next matrix on the same rows.
func (s *Sharded) Close() {
	s.stop()
	s.loading.Wait()
}

// Release gives the tiles' memory back.
func (s *Sharded) Release(ctx context.Context) error {
	s.Close()
	s.spec = nil
	_, err := releaseTask.OnAll(ctx, s.pool, func(int) bool { return true })
	return err
}

// Mul multiplies each vector, longest first, by the leading block of its length. Unless exact is set, the product
// may be as coarse as Prepare allowed. Once prepared, it is safe for concurrent use.
func (s *Sharded) Mul(ctx context.Context, vectors []linalg.Vector, exact bool) ([]linalg.Vector, error) {
	s.Prepare(ctx, 0)
	s.loading.Wait()
	shares := make([][]linalg.Vector, s.pool.Workers())
	err := work.Together(ctx, len(shares), func(ctx context.Context, worker int) (err error) {
		request := passRequest{Name: s.spec.Name, Exact: exact, Vectors: vectors}
		shares[worker], err = passTask.On(ctx, s.pool, worker, request)
		if errors.Is(err, errOtherMatrix) {
			request.Spec = s.spec.of(worker)
			shares[worker], err = passTask.On(ctx, s.pool, worker, request)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	products := shares[0]
	for c, v := range vectors {
		for _, share := range shares[1:] {
			linalg.AddScaled(1, share[c], products[c])
		}
		linalg.Recur(1, s.diagonal[:len(v)], v, 1, products[c])
	}
	return products, nil
}
