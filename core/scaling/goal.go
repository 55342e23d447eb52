package scaling

import (
	"context"
	"math"
	"slices"

	"kernelscope/core/internal/list"
	"kernelscope/core/work"
)

// reachedFrom returns the index of the size from which the measured error stays at or below a goal, or -1.
func (c Curve) reachedFrom(goal float64) int {
	solved := len(list.Known(c.Errors))
	at := solved
	for at > 0 && c.Errors[at-1] <= goal {
		at--
	}
	if at == solved {
		return -1
	}
	return at
}

// Reaches returns the size from which the measured error stays at or below a goal, interpolated along a power law
// between two sizes, or NaN if it does not. If that is the first size, it is only a limit.
func (c Curve) Reaches(goal float64) (size float64, isLimit bool) {
	at := c.reachedFrom(goal)
	switch {
	case at < 0:
		return math.NaN(), false
	case at == 0:
		return float64(c.Sizes[0]), true
	}
	along := math.Log(c.Errors[at-1]/goal) / math.Log(c.Errors[at-1]/c.Errors[at])
	if c.Errors[at] == 0 { // no power law ends there
		along = 1 - goal/c.Errors[at-1]
	}
	return float64(c.Sizes[at-1]) * math.Pow(float64(c.Sizes[at])/float64(c.Sizes[at-1]), along), false
}

// AroundGoal returns a curve's sizes and errors alone, with further ones from the same draws where it reaches a goal:
// the first size that does is halved down to the one before, or to 2.
func (d OnData) AroundGoal(ctx context.Context, pool work.Pool, c Curve, goal float64) (Curve, error) {
	at := c.reachedFrom(goal)
	if at < 0 {
		return c, nil
	}
	below := 1
	if at > 0 {
		below = c.Sizes[at-1]
	}
	d.Sizes = nil
	for size := c.Sizes[at] / 2; size > below; size /= 2 {
		d.Sizes = slices.Insert(d.Sizes, 0, size)
	}
	if d.Sizes == nil {
		return c, nil
	}
	further, err := d.Run(ctx, pool, func(Curve) {})
	if err != nil || len(list.Known(further.Errors)) < len(d.Sizes) {
		return c, err
	}
	return Curve{
		Sizes:  slices.Concat(c.Sizes[:at], further.Sizes, c.Sizes[at:]),
		Errors: slices.Concat(c.Errors[:at], further.Errors, c.Errors[at:]),
	}, nil
}
