package solve

import (
	"context"
	"math"
	"slices"

	"kernelscope/core/linalg"
)

// A Form asks for u' A^-1 v on each leading block, where u and v are the vectors with these indices.
type Form struct {
	Left, Right int
	Tolerance   []float64 // absolute, for each size
}

// Forms evaluates the forms at each of the ascending sizes. It calls report with values[size index][form], for more
// of the sizes each time. After a Refusal what has been reported still holds.
func (s *Solver) Forms(ctx context.Context, vectors linalg.Matrix, forms []Form, sizes []int, report func(values [][]float64)) error {
	return s.answer(ctx, vectors, sizes, &formQuestion{Solver: s, vectors: vectors, forms: forms, sizes: sizes, report: report})
}

type formQuestion struct {
	*Solver
	vectors linalg.Matrix
	forms   []Form
	sizes   []int
	report  func([][]float64)
	values  [][]float64
}

func (q *formQuestion) flush() { q.report(q.values) }

// fromFactor uses u' A^-1 v = (G^-1 u).(G^-1 v). Rounding moves that by about noise |A^-1 u| |A^-1 v|. Where the
// ridge alone does not show this to be small enough, the two solutions are computed.
func (q *formQuestion) fromFactor(ctx context.Context, at int, half linalg.Matrix) error {
	if !q.withinTolerance(at, half, q.noise()/q.floor) {
		solutions := half.Clone()
		if err := q.factor.Backward(ctx, solutions); err != nil {
			return err
		}
		if !q.withinTolerance(at, solutions, q.noise()) {
			return &Refusal{q.sizes[at], Rounding}
		}
	}
	values := make([]float64, len(q.forms))
	for i, form := range q.forms {
		values[i] = linalg.Dot(half.Row(form.Left), half.Row(form.Right))
	}
	q.values = append(q.values, values)
	return nil
}

// withinTolerance reports whether, for each form, scale times the lengths of its two rows is.
func (q *formQuestion) withinTolerance(at int, rows linalg.Matrix, scale float64) bool {
	return !slices.ContainsFunc(q.forms, func(form Form) bool {
		return !(scale*linalg.Norm(rows.Row(form.Left))*linalg.Norm(rows.Row(form.Right)) <= form.Tolerance[at])
	})
}

// goals shares each form's tolerance between its two vectors. With residuals r = u - A a and w = v - A b, the form
// is within |r| |w| / (2 ridge) of u.b + a.w + r.w / (2 ridge), so without a ridge there is no certificate.
func (q *formQuestion) goals(at int) []float64 {
	if q.floor == 0 {
		return nil
	}
	goals, norms := make([]float64, q.vectors.Rows), make([]float64, q.vectors.Rows)
	for i := range goals {
		goals[i], norms[i] = math.Inf(1), linalg.Norm(q.vectors.Row(i)[:q.sizes[at]])
	}
	for _, form := range q.forms {
		if product := norms[form.Left] * norms[form.Right]; product > 0 {
			relative := math.Sqrt(2 * q.floor * form.Tolerance[at] / product)
			goals[form.Left] = min(goals[form.Left], relative*norms[form.Left])
			goals[form.Right] = min(goals[form.Right], relative*norms[form.Right])
		}
	}
	return goals
}

// fromIterates applies the same check of rounding as fromFactor, since the certificate does not cover it.
func (q *formQuestion) fromIterates(at int, columns []*column) error {
	values := make([]float64, len(q.forms))
	for i, form := range q.forms {
		u, v := columns[form.Left], columns[form.Right]
		if q.noise()*linalg.Norm(u.x)*linalg.Norm(v.x) > form.Tolerance[at] {
			return &Refusal{q.sizes[at], Rounding}
		}
		values[i] = linalg.Dot(u.b, v.x) + linalg.Dot(u.x, v.r) + linalg.Dot(u.r, v.r)/(2*q.floor)
	}
	q.values = append(q.values, values)
	return nil
}
