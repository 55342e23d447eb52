// Package svm trains support vector machines by sequential minimal optimisation.
package svm

import (
	"cmp"
	"context"
	"math"
	"slices"

	"kernelscope/core/linalg"
	"kernelscope/core/work"
)

// A Machine maximises y.c - c'Kc/2 subject to 0 <= y_i c_i <= Cost and, with a bias, sum(c) = 0.
type Machine struct {
	Cost float64 // +Inf is a hard margin
	Bias bool    // with a bias, adding a constant to K changes nothing
}

// A Margin is a trained machine: f(x) = sum of C[i] k(x, x_i), plus Bias.
type Margin struct {
	C               []float64
	Bias, Objective float64
	Norm            float64 // sqrt(c'Kc), the inverse of the margin
	SupportVectors  int
}

// An Error is a way in which training fails.
type Error string

func (e Error) Error() string { return string(e) }

// The errors.
const (
	ErrOneClass    Error = "the training rows all belong to one class"
	ErrNoSeparator Error = "the support vector machine did not converge: the classes may not be separable by this kernel at this cost"
)

func init() { work.Carry[Error]() }

const (
	// The usual stopping rule, which must be met. Training goes on to polishedGap, as far as a few times more steps
	// reach, so that the answer does not depend on how ties were rounded on the way.
	usualGap    = 1e-3
	polishedGap = 1e-9
	// Two copies of a point have no curvature between them.
	leastCurvature = 1e-12
)

// Train solves by sequential minimal optimisation on a working set, which grows until no other row violates the
// optimality conditions. row(i) returns row i of K, at least as long as y, and valid until the second next call.
// start may hold the solution for a prefix of the rows.
func (s Machine) Train(ctx context.Context, row func(i int) []float64, diagonal, y, start []float64) (Margin, error) {
	if !slices.Contains(y, 1) || !slices.Contains(y, -1) {
		return Margin{}, ErrOneClass
	}
	n := len(y)
	t := &smo{Machine: s, row: row, all: make([]variable, n)}
	for i := range t.all {
		t.all[i] = variable{index: i, diagonal: diagonal[i], low: min(0, y[i]*s.Cost), high: max(0, y[i]*s.Cost)}
	}
	c, g := make([]float64, n), slices.Clone(y)
	copy(c, start)
	for i, v := range start {
		if v != 0 {
			linalg.AddScaled(-v, row(i)[:n], g)
		}
	}
	for limit, polishing := 1000*n+10000, false; ; {
		for i := range t.all {
			t.all[i].c, t.all[i].g = c[i], g[i]
		}
		top, bottom := t.extremes(t.all)
		gap := t.gap(top, bottom)
		if gap < usualGap && !polishing {
			limit, polishing = 8*t.steps+20000, true
		}
		if gap < polishedGap || (t.steps >= limit && gap < usualGap) {
			return t.margin(y, c, (top+bottom)/2), nil
		}
		if t.steps >= limit && !polishing || math.IsNaN(gap) {
			return Margin{}, ErrNoSeparator
		}
		set := t.workingSet(top, bottom)
		if err := t.optimise(ctx, set, max(gap/30, polishedGap/2)); err != nil {
			return Margin{}, err
		}
		for _, v := range set {
			if change := v.c - c[v.index]; change != 0 {
				linalg.AddScaled(-change, row(v.index)[:n], g)
				c[v.index] = v.c
			}
		}
	}
}

// A variable is one coefficient c in [low, high], with g = y - Kc.
type variable struct {
	index                     int
	c, g, low, high, diagonal float64
}

type smo struct {
	Machine
	row   func(int) []float64
	all   []variable
	steps int
}

// extremes returns the largest g among coefficients that can rise, and the least among those that can fall.
func (t *smo) extremes(set []variable) (top, bottom float64) {
	top, bottom = math.Inf(-1), math.Inf(1)
	for i := range set {
		v := &set[i]
		if v.g > top && v.c < v.high {
			top = v.g
		}
		if v.g < bottom && v.c > v.low {
			bottom = v.g
		}
	}
	return top, bottom
}

func (t *smo) gap(top, bottom float64) float64 {
	if t.Bias {
		return top - bottom
	}
	return max(top, -bottom)
}

// workingSet returns the free coefficients and, from each side, the worst violators among the bounded ones.
func (t *smo) workingSet(top, bottom float64) []variable {
	if !t.Bias {
		top, bottom = 0, 0
	}
	var free, rising, falling []variable
	for _, v := range t.all {
		switch {
		case v.c > v.low && v.c < v.high:
			free = append(free, v)
		case v.c < v.high && v.g > bottom:
			rising = append(rising, v)
		case v.c > v.low && v.g < top:
			falling = append(falling, v)
		}
	}
	slices.SortFunc(rising, func(a, b variable) int { return cmp.Compare(b.g, a.g) })
	slices.SortFunc(falling, func(a, b variable) int { return cmp.Compare(a.g, b.g) })
	room := max(32, len(free)/2, len(t.all)/16)
	return slices.Concat(free, rising[:min(room, len(rising))], falling[:min(room, len(falling))])
}

func (t *smo) optimise(ctx context.Context, set []variable, stop float64) error {
	for end := t.steps + 20*len(set); t.steps < end; t.steps++ {
		if t.steps%256 == 0 {
			if err := ctx.Err(); err != nil {
				return err
			}
		}
		if t.Bias && !t.stepPair(set, stop) || !t.Bias && !t.sweep(set, stop) {
			break
		}
	}
	t.steps++
	return nil
}

// stepPair moves the pair that second-order selection picks, and reports whether the gap was still open.
func (t *smo) stepPair(set []variable, stop float64) bool {
	var up, down *variable
	for i := range set {
		if v := &set[i]; v.c < v.high && (up == nil || v.g > up.g) {
			up = v
		}
	}
	if up == nil {
		return false
	}
	upRow := t.row(up.index)
	gap, gain, curvature := 0.0, 0.0, 1.0
	for i := range set {
		v := &set[i]
		if slope := up.g - v.g; slope > 0 && v.c > v.low {
			a := up.diagonal + v.diagonal - 2*upRow[v.index]
			if a < leastCurvature {
				a = leastCurvature
			}
			if slope > gap {
				gap = slope
			}
			if slope*slope*curvature > gain*a {
				down, gain, curvature = v, slope*slope, a
			}
		}
	}
	if gap < stop {
		return false
	}
	rise, fall := up.high-up.c, down.c-down.low
	step := min((up.g-down.g)/curvature, rise, fall)
	up.c += step
	down.c -= step
	if step == rise {
		up.c = up.high
	}
	if step == fall {
		down.c = down.low
	}
	downRow := t.row(down.index)
	for i := range set {
		v := &set[i]
		v.g -= step * (upRow[v.index] - downRow[v.index])
	}
	return true
}

// sweep moves each coefficient alone, as there is no bias to tie them, and reports whether any had to move.
func (t *smo) sweep(set []variable, stop float64) (moved bool) {
	for i := range set {
		v := &set[i]
		target := max(v.low, min(v.high, v.c+v.g/v.diagonal))
		if change := target - v.c; change != 0 && math.Abs(v.g) >= stop {
			v.c, moved = target, true
			t.steps++
			row := t.row(v.index)
			for j := range set {
				set[j].g -= change * row[set[j].index]
			}
		}
	}
	return moved
}

func (t *smo) margin(y, c []float64, middle float64) Margin {
	m := Margin{C: c}
	free, square := 0, 0.0
	for i, v := range t.all {
		if v.c != 0 {
			m.SupportVectors++
		}
		if v.c > v.low && v.c < v.high {
			free++
			m.Bias += v.g
		}
		square += v.c * (y[i] - v.g)
	}
	switch {
	case !t.Bias:
		m.Bias = 0
	case free > 0:
		m.Bias /= float64(free)
	default:
		m.Bias = middle
	}
	m.Objective, m.Norm = linalg.Dot(y, c)-square/2, math.Sqrt(square)
	return m
}

// Support returns the rows whose coefficient is not zero, and those coefficients.
func (m Margin) Support() (rows []int, weights []float64) {
	for i, c := range m.C {
		if c != 0 {
			rows, weights = append(rows, i), append(weights, c)
		}
	}
	return rows, weights
}
