package solve

import (
	"context"
	"math"

	"kernelscope/core/linalg"
)

// A preconditioner inverts U U' + shift I on a leading block, where U U' is a low-rank part of K and the shift is
// the ridge plus the mean diagonal that U leaves. U starts with the columns that the caller knows from symmetry. If
// those leave large eigenvalues, a Nystrom factor of the remainder follows.
type preconditioner struct {
	u       linalg.Matrix
	factors map[int]linalg.Matrix // of shift I + U'U, by size
}

const (
	probeRows    = 160
	maxLandmarks = 2048
	// Below this ratio of the remainder's top eigenvalue to the shift, landmarks cost more than the passes they save.
	landmarkCondition = 60
)

func newPreconditioner(ctx context.Context, s *Solver, sizes []int) (*preconditioner, error) {
	n := sizes[len(sizes)-1]
	p := &preconditioner{u: linalg.Matrix{Rows: n}, factors: map[int]linalg.Matrix{}}
	if s.Known.Rows > 0 {
		p.u = s.Known.RowRange(0, n)
	}
	if condition := topOffDiagonal(p.remainder(s, probeRows)) * float64(n) / probeRows / p.shift(s, n); condition > landmarkCondition {
		// Passes go as the root of the condition, and each landmark costs about as much as a fixed share of one.
		wanted, bytes := min(8*math.Sqrt(condition), maxLandmarks/2), s.pool.Budget()/2
		if s.recomputes() {
			wanted, bytes = min(48*math.Sqrt(condition), maxLandmarks), s.pool.Budget()
		}
		landmarks := min(linalg.RoundUp(int(wanted), 32), max(n/24, 128), bytes/(8*n))
		if err := p.addLandmarks(ctx, s, landmarks); err != nil {
			return nil, err
		}
	}
	shift, gram, done := p.shift(s, n), linalg.New(p.u.Cols, p.u.Cols), 0
	for _, size := range sizes {
		if s.KnownGram != nil && p.u.Cols == s.Known.Cols {
			gram, done = s.KnownGram(size), size
		}
		for ; done < size; done = min(done+2048, size) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			rows := p.u.RowRange(done, min(done+2048, size))
			linalg.MulAddLower(gram, 1, rows.T(), rows.N())
		}
		factor, largest := gram.Clone(), 0.0
		for i := range gram.Rows {
			largest = max(largest, gram.At(i, i))
		}
		for i := range factor.Rows {
			factor.Row(i)[i] += max(shift, 1e-13*largest)
		}
		if linalg.Cholesky(factor, 0) < factor.Rows {
			return nil, errStalled
		}
		p.factors[size] = factor
	}
	return p, nil
}

// remainder returns K - U U' on the first rows.
func (p *preconditioner) remainder(s *Solver, rows int) linalg.Matrix {
	x, u := s.X.RowRange(0, rows), p.u.RowRange(0, rows)
	rest := s.Kernel.Matrix(x, x)
	linalg.MulAdd(rest, -1, u.N(), u.T())
	return rest
}

func (p *preconditioner) shift(s *Solver, n int) float64 {
	left, step := 0.0, 1+n/1024
	for i := 0; i < n; i += step {
		left += s.diagonal[i] - linalg.Dot(p.u.Row(i), p.u.Row(i))
	}
	return s.Ridge + max(left, 0)*float64(step)/float64(n)
}

// topOffDiagonal estimates the largest eigenvalue of a without its diagonal, the part that grows with the rows.
func topOffDiagonal(a linalg.Matrix) (top float64) {
	v, next := make([]float64, a.Rows), make([]float64, a.Rows)
	for i := range v {
		v[i] = math.Sin(float64(i*i + 1))
		a.Set(i, i, 0)
	}
	for range 12 {
		linalg.Scale(1/(linalg.Norm(v)+math.SmallestNonzeroFloat64), v)
		for i := range next {
			next[i] = linalg.Dot(a.Row(i), v)
		}
		v, next = next, v
		top = linalg.Norm(v)
	}
	return top
}

func (p *preconditioner) addLandmarks(ctx context.Context, s *Solver, limit int) error {
	n, known := p.u.Rows, p.u
	picked, factor := linalg.PivotedCholesky(p.remainder(s, limit), limit, max(s.Ridge/float64(n), 1e-12*s.largest))
	landmarks, knownThere := s.Kernel.On(s.X.Pick(picked)), known.Pick(picked)
	p.u = linalg.New(n, known.Cols+len(picked))
	p.u.ColRange(0, known.Cols).CopyFrom(known)
	for from := 0; from < n && len(picked) > 0; from += 1024 {
		if err := ctx.Err(); err != nil {
			return err
		}
		to := min(from+1024, n)
		added := p.u.View(from, known.Cols, to-from, len(picked))
		landmarks.Block(added, s.X.RowRange(from, to), 0)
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
