package learnability

import (
	"context"
	"math"
	"slices"

	"kernelscope/core/bound"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/solve"
)

// An overlap on the data counts as at least this share of the product of the two norms, so that a tolerance which
// is relative to it stays within reach.
const leastCosine = 1e-4

// A measurement is what one feature needs from the solver: indices of forms, and the sums that turn them into shares.
type measurement struct {
	cross, fit, held int          // shape' A^-1 y; phi' A^-1 y; (K' phi)' A^-1 y, with phi on the held-out points
	shapeSums, sums  []bound.Sums // of the shape and of phi, with the target, by size
	heldOverlap      float64
}

// questions collects the forms of all features.
type questions struct {
	vectors [][]float64
	forms   []solve.Form
}

func (q *questions) ask(left, right int, tolerance []float64) int {
	q.forms = append(q.forms, solve.Form{Left: left, Right: right, Tolerance: tolerance})
	return len(q.forms) - 1
}

// measure solves at every size, to the accuracy that each number derived from the solution needs.
func (r *repeat) measure(ctx context.Context, solver *solve.Solver, fn functions) error {
	var q questions
	for row := range fn.solved {
		q.vectors = append(q.vectors, fn.values.Row(row)[:list.Last(r.Sizes)])
	}
	measurements := make([]measurement, len(fn.of))
	for i, f := range r.outcome.Features {
		measurements[i] = r.askOnTraining(&q, f, fn, fn.of[i])
	}
	if r.outcome.HeldOut {
		if err := r.askOnHeldOut(ctx, &q, fn, measurements); err != nil {
			return err
		}
	}
	return solver.Forms(ctx, linalg.FromRows(q.vectors...), q.forms, r.Sizes, func(values [][]float64) {
		for i, f := range r.outcome.Features {
			r.record(f, measurements[i], values)
			r.bracket(f)
		}
		if len(values) < len(r.Sizes) { // the last points come with the next bounds, or the result
			r.watch.Partial(r.outcome)
		}
	})
}

func (r *repeat) askOnTraining(q *questions, f *Feature, fn functions, own rows) measurement {
	y := fn.values.Row(own.target)
	m := measurement{shapeSums: list.Pick(bound.Running(fn.values.Row(own.shape), y), r.Sizes)}

	// Cross is the form times eigenvalue/overlap. Where the overlap is not known, the target's size stands for it.
	overlap := math.Abs(f.Overlap)
	if math.IsNaN(overlap) {
		overlap = linalg.Norm(y) / math.Sqrt(float64(len(y)))
	}
	forCross := math.Inf(1)
	if f.Eigenvalue > 0 {
		forCross = Accuracy * overlap / f.Eigenvalue
	}
	// The fit to the training points, and the ratio, are the form times ridge/(phi.y).
	forFit := func(s bound.Sums) float64 {
		return Accuracy * (max(math.Abs(s.PhiY), leastCosine*math.Sqrt(s.PhiPhi*s.YY)) + math.SmallestNonzeroFloat64) / r.Ridge
	}
	m.cross = q.ask(own.shape, own.target, list.Map(m.shapeSums, func(s bound.Sums) float64 { return min(forCross, forFit(s)) }))
	m.fit, m.sums = m.cross, m.shapeSums
	if own.phi != own.shape {
		m.sums = list.Pick(bound.Running(fn.values.Row(own.phi), y), r.Sizes)
		m.fit = q.ask(own.phi, own.target, list.Map(m.sums, forFit))
	}
	return m
}

// askOnHeldOut uses that the sum of phi f over the held-out points is (K' phi)' A^-1 y.
func (r *repeat) askOnHeldOut(ctx context.Context, q *questions, fn functions, measurements []measurement) error {
	held, err := r.evaluate(r.held)
	if err != nil {
		return err
	}
	phis := held.values.Pick(list.Map(held.of, func(own rows) int { return own.phi }))
	smoothed := linalg.New(phis.Rows, list.Last(r.Sizes))
	err = operator.Cross(ctx, r.Kernel, r.held.X, r.train.X.RowRange(0, smoothed.Cols), func(first int, cross linalg.Matrix) error {
		linalg.MulAdd(smoothed, 1, phis.ColRange(first, first+cross.Rows).N(), cross.N())
		return nil
	})
	for i := range measurements {
		m, phi, y := &measurements[i], phis.Row(i), held.values.Row(held.of[i].target)
		m.heldOverlap = linalg.Dot(phi, y)
		tolerance := Accuracy * max(math.Abs(m.heldOverlap), leastCosine*linalg.Norm(phi)*linalg.Norm(y))
		q.vectors = append(q.vectors, smoothed.Row(i))
		m.held = q.ask(len(q.vectors)-1, fn.of[i].target, slices.Repeat([]float64{tolerance}, len(r.Sizes)))
	}
	return err
}

// record turns the forms, as values[size index][form], into the feature's curve of this repeat.
func (r *repeat) record(f *Feature, m measurement, values [][]float64) {
	c := f.Curves[r.index]
	for at, forms := range values {
		c.Numerator[at] = f.Eigenvalue * forms[m.cross]
		c.Cross[at] = f.Cross(forms[m.cross])
		c.OnDataset[at] = f.OnDataset(forms[m.fit], m.sums[at])
		if f.Ridge > 0 {
			c.Ratio[at] = f.Ratio(forms[m.cross], m.shapeSums[at])
		}
		if r.outcome.HeldOut {
			c.HeldOut[at] = forms[m.held] / m.heldOverlap
		}
	}
}
