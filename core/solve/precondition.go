package solve

import (
	"context"
	"math"

	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// A preconditioner inverts U U' + shift I on a leading block, where U U' is a low-rank part of K and the shift is
// the ridge plus the mean diagonal that U leaves. U starts with the columns that the caller knows from symmetry. If
// those leave large eigenvalues, a Nystrom factor of the remainder follows.
type preconditioner struct {
	*Solver
	u       linalg.Matrix
	factors map[int]linalg.Matrix // of shift I + U'U, by size
}

const (
	probeRows = 160 // on which the condition is estimated
	// Below this ratio of the remainder's top eigenvalue to the shift, landmarks cost more than the passes they save.
	landmarkCondition = 60
	// Passes go as the root of the condition, and each landmark costs a fixed share of one: a smaller share where
	// every pass recomputes the kernel.
	landmarksPerRoot, mostLandmarks            = 8, 1024
	recomputedPerRoot, mostRecomputedLandmarks = 48, 2048
	rowsPerLandmark, leastLandmarkCap          = 24, 128
	landmarkFlops                              = 4 // for each row of each vector
	// A shift or pivot below these shares of the largest entry would be rounding.
	leastShift, leastLandmarkPivot = 1e-13, 1e-12
	stoppableRows                  = 1024 // handled between two looks at the context
)

// newPreconditioner serves the ascending sizes.
func (s *Solver) newPreconditioner(ctx context.Context, sizes []int) (*preconditioner, error) {
	n := list.Last(sizes)
	p := &preconditioner{Solver: s, u: linalg.Matrix{Rows: n}, factors: map[int]linalg.Matrix{}}
	if s.Known.Rows > 0 {
		p.u = s.Known.RowRange(0, n)
	}
	if landmarks := p.landmarksWanted(); landmarks > 0 {
		if err := p.addLandmarks(ctx, landmarks); err != nil {
			return nil, err
		}
	}
	return p, p.factorAll(ctx, sizes)
}

func (p *preconditioner) landmarksWanted() int {
	n := p.u.Rows
	condition := topOffDiagonal(p.remainder(probeRows)) * float64(n) / probeRows / p.shift()
	if !(condition > landmarkCondition) {
		return 0
	}
	share, keptBytes := p.K.Kept()
	wanted := min(landmarksPerRoot*math.Sqrt(condition), mostLandmarks)
	if share == 0 {
		wanted = min(recomputedPerRoot*math.Sqrt(condition), mostRecomputedLandmarks)
	}
	affordable := (p.K.Budget() - keptBytes) / (8 * n)
	wanted = min(wanted, p.K.RowFlops(n)/landmarkFlops) // they must not cost more than the product that they serve
	return min(linalg.RoundUp(int(wanted), linalg.PackAlign), max(n/rowsPerLandmark, leastLandmarkCap), affordable)
}

func (p *preconditioner) factorAll(ctx context.Context, sizes []int) error {
	shift := p.shift()
	gram, done := linalg.New(p.u.Cols, p.u.Cols), 0
	for _, size := range sizes {
		if p.KnownGram != nil && p.u.Cols == p.Known.Cols {
			gram, done = p.KnownGram(size), size
		}
		for done < size {
			if err := ctx.Err(); err != nil {
				return err
			}
			rows := p.u.RowRange(done, min(done+stoppableRows, size))
			linalg.MulAddLower(gram, 1, rows.T(), rows.N())
			done += rows.Rows
		}
		factor, largest := gram.Clone(), 0.0
		for i := range gram.Rows {
			largest = max(largest, gram.At(i, i))
		}
		for i := range factor.Rows {
			factor.Row(i)[i] += max(shift, leastShift*largest)
		}
		if linalg.Cholesky(factor, 0) < factor.Rows {
			return errStalled
		}
		p.factors[size] = factor
	}
	return nil
}

// remainder returns K - U U' on the first rows.
func (p *preconditioner) remainder(rows int) linalg.Matrix {
	rest, u := linalg.New(rows, rows), p.u.RowRange(0, rows)
	p.K.Block(rest, 0, 0)
	linalg.MulAdd(rest, -1, u.N(), u.T())
	return rest
}

// shift estimates the mean diagonal of A - U U' from about a thousand rows.
func (p *preconditioner) shift() float64 {
	n := p.u.Rows
	left, step := 0.0, 1+n/1024
	for i := 0; i < n; i += step {
		left += p.diagonal[i] - linalg.Dot(p.u.Row(i), p.u.Row(i))
	}
	return p.Ridge + max(left, 0)*float64(step)/float64(n)
}

// topOffDiagonal estimates the largest eigenvalue of a without its diagonal, the part that grows with the rows.
func topOffDiagonal(a linalg.Matrix) (top float64) {
	const powerSteps = 12
	v, next := make([]float64, a.Rows), make([]float64, a.Rows)
	for i := range v {
		v[i] = irregular(i)
		a.Set(i, i, 0)
	}
	for range powerSteps {
		linalg.Scale(1/(linalg.Norm(v)+math.SmallestNonzeroFloat64), v)
		for i := range next {
			next[i] = linalg.Dot(a.Row(i), v)
		}
		v, next = next, v
		top = linalg.Norm(v)
	}
	return top
}

// addLandmarks takes those of the first rows that the others do not explain.
func (p *preconditioner) addLandmarks(ctx context.Context, limit int) error {
	n, known := p.u.Rows, p.u
	picked, factor := linalg.PivotedCholesky(p.remainder(limit), limit, max(p.Ridge/float64(n), leastLandmarkPivot*p.largest))
	if len(picked) == 0 {
		return nil
	}
	knownThere, buffer := known.Pick(picked), linalg.New(stoppableRows, limit)
	p.u = linalg.New(n, known.Cols+len(picked))
	p.u.ColRange(0, known.Cols).CopyFrom(known)
	for from := 0; from < n; from += stoppableRows {
		if err := ctx.Err(); err != nil {
			return err
		}
		to := min(from+stoppableRows, n)
		p.K.Block(buffer.RowRange(0, to-from), from, 0)
		added := p.u.View(from, known.Cols, to-from, len(picked))
		for i := range added.Rows {
			all, out := buffer.Row(i), added.Row(i)
			for j, landmark := range picked {
				out[j] = all[landmark]
			}
		}
		linalg.MulAdd(added, -1, known.RowRange(from, to).N(), knownThere.T())
		linalg.SolveLower(factor, added)
	}
	return nil
}

// apply sets z = r - U (shift I + U'U)^-1 U' r, a multiple of the inverse times r, for columns of one size.
func (p *preconditioner) apply(columns []*column) {
	size := len(columns[0].r)
	u, factor := p.u.RowRange(0, size), p.factors[size]
	// The vectors stand side by side, padded to the tile's width, so that U is read once and never packed.
	const chunk = 1024
	side := linalg.New(chunk, linalg.RoundUp(len(columns), 2*linalg.Lanes[float64]()))
	projected := linalg.New(u.Cols, side.Cols)
	for from := 0; from < size; from += chunk {
		to := min(from+chunk, size)
		for c, col := range columns {
			for i, v := range col.r[from:to] {
				side.Set(i, c, v)
			}
		}
		linalg.MulAdd(projected, 1, u.RowRange(from, to).T(), side.RowRange(0, to-from).N())
	}
	weights := projected.Transpose()
	linalg.SolveLower(factor, weights)
	linalg.SolveLowerTransposed(factor, weights)
	for from := 0; from < size; from += chunk {
		to := min(from+chunk, size)
		linalg.Mul(side.RowRange(0, to-from), u.RowRange(from, to).N(), weights.T())
		for c, col := range columns {
			for i, v := range col.r[from:to] {
				col.z[from+i] = v - side.At(i, c)
			}
		}
	}
}
