package solve

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/linalg"
	"kernelscope/core/work"
)

var errStalled = errors.New("conjugate gradients did not converge")

// A column is one system A x = b on a leading block, to be solved until |b - A x| <= goal.
type column struct {
	b, x, r, z, p []float64
	goal, rz      float64
	residual      float64 // |r|; after certify, of an r recomputed from A in float64
	certified     bool
}

func newColumn(b []float64, goal float64) *column {
	v := linalg.New(4, len(b))
	copy(v.Row(1), b)
	c := &column{b: b, x: v.Row(0), r: v.Row(1), z: v.Row(2), p: v.Row(3), goal: goal, residual: linalg.Norm(b)}
	c.certified = c.residual <= goal
	return c
}

// iterate runs preconditioned conjugate gradients on all columns, longest first, in the same passes over K. When
// the recurrences have met their goals the residuals are recomputed, and what fails that check starts again.
func (s *Solver) iterate(ctx context.Context, columns []*column) error {
	var sizes []int
	for _, c := range slices.Backward(columns) {
		sizes = append(sizes, len(c.b))
	}
	pre, err := newPreconditioner(ctx, s, slices.Compact(sizes))
	if err != nil {
		return err
	}
	if err := s.loaded(); err != nil {
		return err
	}
	passes := s.passLimit(columns)
	for round := 0; ; round++ {
		open := slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return c.certified })
		if len(open) == 0 {
			return nil
		}
		if passes <= 0 || round == 8 {
			return errStalled
		}
		before := worstExcess(open)
		groups := s.pipeline(open)
		used := make([]int, len(groups))
		err := work.Together(ctx, len(groups), func(_ context.Context, i int) (err error) {
			used[i], err = s.descend(ctx, groups[i], pre, passes, i == 0)
			return err
		})
		if passes -= slices.Max(used); err != nil {
			return err
		}
		if err := s.certify(ctx, open); err != nil {
			return err
		}
		if after := worstExcess(open); !(after <= 1) && !(after < before/10) && passes > 0 {
			if !s.single {
				return errStalled
			}
			s.load(ctx, false) // float32 is too coarse for this ridge
			if err := s.loaded(); err != nil {
				return err
			}
		}
	}
}

func worstExcess(columns []*column) (worst float64) {
	for _, c := range columns {
		worst = max(worst, c.residual/c.goal)
	}
	return worst
}

// pipeline splits the largest size from the rest, so that the workers multiply for one group while the other is
// being preconditioned here. That does not pay if each group would have to recompute the tiles.
func (s *Solver) pipeline(columns []*column) [][]*column {
	at := slices.IndexFunc(columns, func(c *column) bool { return len(c.b) < len(columns[0].b) })
	if at < 0 || !s.allStored {
		return [][]*column{columns}
	}
	return [][]*column{columns[:at], columns[at:]}
}

// descend iterates until the recurrences meet their goals, and returns how many passes that took.
func (s *Solver) descend(ctx context.Context, active []*column, pre *preconditioner, limit int, reports bool) (passes int, err error) {
	for _, c := range active {
		c.rz = math.Inf(1) // the first direction has no memory
	}
	for start := math.Log(worstExcess(active)); len(active) > 0 && passes < limit; passes++ {
		work.Yield()
		for from := 0; from < len(active); {
			to := from
			for to < len(active) && len(active[to].b) == len(active[from].b) {
				to++
			}
			pre.apply(active[from:to])
			from = to
		}
		directions := make([]linalg.Vector, len(active))
		for i, c := range active {
			rz := linalg.Dot(c.r, c.z)
			linalg.Combine(1, c.z, rz/c.rz, c.p)
			c.rz, directions[i] = rz, c.p
		}
		products, err := s.multiply(ctx, directions, false)
		if err != nil {
			return passes, err
		}
		var next []*column
		for i, c := range active {
			step := c.rz / linalg.Dot(c.p, products[i])
			if !(step > 0 && step < math.Inf(1)) { // rounding has made the matrix look indefinite
				continue
			}
			linalg.AddScaled(step, c.p, c.x)
			linalg.AddScaled(-step, products[i], c.r)
			// The margin leaves room for the drift between this recurrence and the true residual.
			if c.residual = linalg.Norm(c.r); c.residual > 0.9*c.goal {
				next = append(next, c)
			}
		}
		if active = next; reports {
			s.progress(0.9 * max(0, 1-max(0, math.Log(worstExcess(active)))/start))
		}
	}
	return passes, nil
}

func (s *Solver) certify(ctx context.Context, columns []*column) error {
	solutions := make([]linalg.Vector, len(columns))
	for i, c := range columns {
		solutions[i] = c.x
	}
	products, err := s.multiply(ctx, solutions, true)
	if err != nil {
		return err
	}
	for i, c := range columns {
		floats.SubTo(c.r, c.b, products[i])
		c.residual = linalg.Norm(c.r)
		c.certified = c.residual <= c.goal
	}
	return nil
}

// multiply returns A v for each vector.
func (s *Solver) multiply(ctx context.Context, vectors []linalg.Vector, exact bool) ([]linalg.Vector, error) {
	shares, err := passTask.OnAll(ctx, s.pool, func(int) passRequest { return passRequest{exact, vectors} })
	if err != nil {
		return nil, err
	}
	shift := 0.0
	if s.single && !exact {
		shift = s.mean
	}
	products := shares[0]
	for c, v := range vectors {
		product, common := products[c], shift*floats.Sum(v)
		for _, share := range shares[1:] {
			linalg.AddScaled(1, share[c], product)
		}
		for i, entry := range v {
			product[i] += (s.diagonal[i]+s.Ridge-shift)*entry + common
		}
	}
	return products, nil
}
