package solve

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
	"kernelscope/core/work"
)

var errStalled = errors.New("conjugate gradients did not converge")

const (
	mostRestarts = 8
	// A restart must divide the residual by this, or the products are too coarse to go further.
	leastGain = 10
	// The recurrence aims this far under the goal, to leave room for its drift from the true residual.
	driftMargin = 0.9
)

// A column is one system A x = b on a leading block, to be solved until |b - A x| <= goal.
type column struct {
	b, x, r, z, p []float64
	goal, rz      float64
	residual      float64 // |r|; after certify, of an r recomputed from A in float64
	certified     bool
}

func newColumn(b []float64, goal float64) *column {
	v := linalg.New(4, len(b))
	c := &column{b: b, x: v.Row(0), r: v.Row(1), z: v.Row(2), p: v.Row(3), goal: goal, residual: linalg.Norm(b)}
	copy(c.r, b)
	c.certified = c.residual <= goal
	return c
}

// iterate runs preconditioned conjugate gradients on all columns, longest first, in the same passes over K. When
// the recurrences have met their goals the residuals are recomputed, and what fails that check starts again.
func (s *Solver) iterate(ctx context.Context, columns []*column, passes int) error {
	s.K.Prepare(ctx, s.floor)
	sizes := list.Map(columns, func(c *column) int { return len(c.b) })
	slices.Reverse(sizes)
	pre, err := s.newPreconditioner(ctx, slices.Compact(sizes))
	if err != nil {
		return err
	}
	for restarts := 0; ; restarts++ {
		open := list.Filter(columns, func(c *column) bool { return !c.certified })
		if len(open) == 0 {
			return nil
		}
		if passes <= 0 || restarts == mostRestarts {
			return errStalled
		}
		before := worstExcess(open)
		used, err := s.descendTogether(ctx, open, pre, passes)
		if err != nil {
			return err
		}
		passes -= used
		if err := s.certify(ctx, open); err != nil {
			return err
		}
		after := worstExcess(open)
		gaining := after <= 1 || after < before/leastGain
		if !gaining && passes > 0 && !s.K.Refine(ctx) {
			return errStalled
		}
	}
}

// worstExcess returns the largest ratio of a residual to its goal.
func worstExcess(columns []*column) (worst float64) {
	for _, c := range columns {
		worst = max(worst, c.residual/c.goal)
	}
	return worst
}

// descendTogether splits the largest size from the rest, so that the operator multiplies for one group while the other
// is being preconditioned here. That does not pay if each group would have to recompute entries.
func (s *Solver) descendTogether(ctx context.Context, columns []*column, pre preconditioner, limit int) (passes int, err error) {
	groups := [][]*column{columns}
	if share, _ := s.K.Kept(); share == 1 && sameSize(columns) < len(columns) {
		groups = [][]*column{columns[:sameSize(columns)], columns[sameSize(columns):]}
	}
	used := make([]int, len(groups))
	err = work.Together(ctx, len(groups), func(_ context.Context, i int) (err error) {
		used[i], err = s.descend(ctx, groups[i], pre, limit, i == 0)
		return err
	})
	return slices.Max(used), err
}

// sameSize counts the leading columns that are as long as the first.
func sameSize(columns []*column) int {
	count := 1
	for count < len(columns) && len(columns[count].b) == len(columns[0].b) {
		count++
	}
	return count
}

// descend iterates until the recurrences meet their goals, and returns how many passes that took.
func (s *Solver) descend(ctx context.Context, active []*column, pre preconditioner, limit int, reports bool) (passes int, err error) {
	for _, c := range active {
		c.rz = math.Inf(1) // the first direction has no memory
	}
	start := math.Log(worstExcess(active))
	for ; len(active) > 0 && passes < limit; passes++ {
		work.Yield()
		pre(active)
		products, err := s.multiply(ctx, list.Map(active, (*column).nextDirection), false)
		if err != nil {
			return passes, err
		}
		var unfinished []*column
		for i, c := range active {
			if c.step(products[i]) {
				unfinished = append(unfinished, c)
			}
		}
		active = unfinished
		if reports {
			left := max(0, math.Log(worstExcess(active))) / start
			s.progress(driftMargin * max(0, 1-left))
		}
	}
	return passes, nil
}

func (c *column) nextDirection() linalg.Vector {
	rz := linalg.Dot(c.r, c.z)
	linalg.Combine(1, c.z, rz/c.rz, c.p)
	c.rz = rz
	return c.p
}

// step moves along the direction, given its product with A, and reports whether another step is called for.
func (c *column) step(product []float64) bool {
	length := c.rz / linalg.Dot(c.p, product)
	if !(length > 0 && length < math.Inf(1)) { // rounding has made the matrix look indefinite
		return false
	}
	linalg.AddScaled(length, c.p, c.x)
	linalg.AddScaled(-length, product, c.r)
	c.residual = linalg.Norm(c.r)
	return c.residual > driftMargin*c.goal
}

func (s *Solver) certify(ctx context.Context, columns []*column) error {
	products, err := s.multiply(ctx, list.Map(columns, func(c *column) linalg.Vector { return c.x }), true)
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
	products, err := s.K.Mul(ctx, vectors, exact)
	if err != nil {
		return nil, err
	}
	for i, v := range vectors {
		linalg.Recur(1, s.ridges[:len(v)], v, 1, products[i])
	}
	return products, nil
}
