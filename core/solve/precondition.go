package solve

import (
	"context"
	"math"

	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// A preconditioner sets each column's z, for columns that come longest first.
type preconditioner func(columns []*column)

// A lowRankPart is U U', below K, which with a shift stands for A. The shift is the ridge plus the mean diagonal that
// U leaves. U starts with the columns that the caller knows from symmetry. If those leave large eigenvalues, a Nystrom
// factor of the remainder follows.
type lowRankPart struct {
	*Solver
	u       linalg.Matrix
	factors map[int]linalg.Matrix // of shift I + U'U, by size
	top     float64               // the largest diagonal entry of U'U
}

const (
	probeRows = 160 // on which the condition is estimated
	// Below this ratio of the remainder's top eigenvalue to the shift, landmarks cost more than the passes they save.
	landmarkCondition = 60
	// Passes go as the root of the condition, and each landmark costs a fixed share of one: a smaller share where
	// every pass recomputes the kernel.
	landmarksPerRoot, mostLandmarks            = 10, 1024
	recomputedPerRoot, mostRecomputedLandmarks = 48, 2048
	rowsPerLandmark, leastLandmarkCap          = 24, 128
	landmarkFlops                              = 4 // for each row of each vector
	// More known columns cost their square for each row, and save passes as the root of the condition. This is for
	// each byte of an entry, since a pass over float64 tiles is twice as dear.
	knownPerRoot = 0.65
	// Past this ratio of U'U to the shift, the rounding of float32 costs passes.
	singleCondition = 1e5
	// A shift or pivot below these shares of the largest entry would be rounding.
	leastShift, leastLandmarkPivot = 1e-13, 1e-12
	stoppableRows                  = 1024 // handled between two looks at the context
)

// newPreconditioner serves the ascending sizes.
func (s *Solver) newPreconditioner(ctx context.Context, sizes []int) (preconditioner, error) {
	n := list.Last(sizes)
	p := &lowRankPart{Solver: s, u: linalg.Matrix{Rows: n}, factors: map[int]linalg.Matrix{}}
	if s.Known.Rows > 0 {
		p.u = s.Known.RowRange(0, n)
	}
	condition := p.condition()
	if s.MoreKnown != nil {
		worthwhile := int(knownPerRoot * p.bytesPerEntry() * math.Sqrt(float64(n)*math.Sqrt(condition)))
		if more := s.MoreKnown(min(worthwhile, p.affordableColumns()/2)); more.Cols > p.u.Cols {
			p.u = more.RowRange(0, n)
			condition = p.condition()
		}
	}
	var spare []float64 // memory that U may be rewritten in
	if landmarks := p.landmarksWanted(condition); landmarks > 0 {
		var err error
		if spare, err = p.addLandmarks(ctx, landmarks); err != nil {
			return nil, err
		}
	}
	if err := p.factorAll(ctx, sizes); err != nil {
		return nil, err
	}
	if p.top < singleCondition*p.shift() && linalg.SuitsSingle(s.largest) {
		return newWoodbury[float32](p.u, p.factors, spare).apply, nil
	}
	return newWoodbury[float64](p.u, p.factors, spare).apply, nil
}

// condition estimates the ratio of the remainder's top eigenvalue to the shift.
func (p *lowRankPart) condition() float64 {
	return topOffDiagonal(p.remainder(probeRows)) * float64(p.u.Rows) / probeRows / p.shift()
}

// bytesPerEntry returns the size of those that the operator keeps, as a float32 or more. A recomputed one counts as a float64.
func (p *lowRankPart) bytesPerEntry() float64 {
	share, keptBytes := p.K.Kept()
	if share == 0 {
		return 8
	}
	n := float64(p.K.Size())
	return max(4, float64(keptBytes)/(share*n*n/2))
}

// affordableColumns returns how many the budget holds beside the operator.
func (p *lowRankPart) affordableColumns() int {
	_, keptBytes := p.K.Kept()
	return (p.K.Budget() - keptBytes) / (8 * p.u.Rows)
}

func (p *lowRankPart) landmarksWanted(condition float64) int {
	if !(condition > landmarkCondition) {
		return 0
	}
	n := p.u.Rows
	share, _ := p.K.Kept()
	wanted := min(landmarksPerRoot*math.Sqrt(condition), mostLandmarks)
	if share == 0 {
		wanted = min(recomputedPerRoot*math.Sqrt(condition), mostRecomputedLandmarks)
	}
	wanted = min(wanted, p.K.RowFlops(n)/landmarkFlops) // they must not cost more than the product that they serve
	return min(linalg.RoundUp(int(wanted), linalg.PackAlign), max(n/rowsPerLandmark, leastLandmarkCap), p.affordableColumns())
}

func (p *lowRankPart) factorAll(ctx context.Context, sizes []int) error {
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
		factor := gram.Clone()
		for i := range gram.Rows {
			p.top = max(p.top, gram.At(i, i))
		}
		for i := range factor.Rows {
			factor.Row(i)[i] += max(shift, leastShift*p.top)
		}
		if linalg.Cholesky(factor, 0) < factor.Rows {
			return errStalled
		}
		p.factors[size] = factor
	}
	return nil
}

// remainder returns K - U U' on the first rows.
func (p *lowRankPart) remainder(rows int) linalg.Matrix {
	rest, u := linalg.New(rows, rows), p.u.RowRange(0, rows)
	p.K.Block(rest, 0, 0)
	linalg.MulAdd(rest, -1, u.N(), u.T())
	return rest
}

// shift estimates the mean diagonal of A - U U' from about a thousand rows.
func (p *lowRankPart) shift() float64 {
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

// addLandmarks takes those of the first rows that the others do not explain, and returns the memory of the new U.
func (p *lowRankPart) addLandmarks(ctx context.Context, limit int) ([]float64, error) {
	n, known := p.u.Rows, p.u
	picked, factor := linalg.PivotedCholesky(p.remainder(limit), limit, max(p.Ridge/float64(n), leastLandmarkPivot*p.largest))
	if len(picked) == 0 {
		return nil, nil
	}
	knownThere, buffer := known.Pick(picked), linalg.New(stoppableRows, limit)
	padded := linalg.New(linalg.RoundUp(n, woodburyRows), linalg.RoundUp(known.Cols+len(picked), linalg.PackAlign))
	p.u = padded.View(0, 0, n, known.Cols+len(picked))
	p.u.ColRange(0, known.Cols).CopyFrom(known)
	for from := 0; from < n; from += stoppableRows {
		if err := ctx.Err(); err != nil {
			return nil, err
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
	return padded.Data, nil
}
