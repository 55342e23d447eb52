package learnability

import (
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// functions holds all that the features need on some points, one function to a row.
type functions struct {
	values linalg.Matrix
	solved int    // the first rows, which the measurements need; the rest serve only the bounds
	of     []rows // by feature
}

// rows says where a feature's functions are. For an eigenfunction that is its own target, all are one row.
type rows struct {
	phi    int
	shape  int // K phi over its gain
	target int
	terms  []int // the shape of each term
}

func (r *repeat) evaluate(d Draw) (functions, error) {
	var all [][]float64
	add := func(values []float64) int {
		all = append(all, values)
		return len(all) - 1
	}
	var fn functions
	target := -1
	if r.Target.Values != nil {
		target = add(r.Target.Values(d))
	}
	for _, f := range r.outcome.Features {
		if f.Degree == Combined {
			return r.evaluateCombined(f, d, all)
		}
		own := rows{phi: add(f.terms[0].At(d.X)), target: target}
		own.shape = own.phi
		if shape := f.terms[0].Shape; shape != nil {
			own.shape = add(shape(d.X))
		}
		if target < 0 {
			own.target = own.phi
		}
		own.terms = []int{own.shape}
		fn.of = append(fn.of, own)
	}
	fn.solved = len(all)
	return fn.with(all)
}

// evaluateCombined takes the target's values as the only row of all, if it has any.
func (r *repeat) evaluateCombined(f *Feature, d Draw, all [][]float64) (functions, error) {
	sums := linalg.New(3, d.X.Rows)
	target, phi, shape := sums.Row(0), sums.Row(1), sums.Row(2)
	var shapes [][]float64
	for _, t := range f.terms {
		values := t.At(d.X)
		linalg.AddScaled(t.Overlap, values, target)
		linalg.AddScaled(t.Overlap/f.Overlap, values, phi)
		if t.Shape != nil {
			values = t.Shape(d.X)
		}
		linalg.AddScaled(t.weight, values, shape)
		shapes = append(shapes, values)
	}
	if all != nil {
		target = all[0]
	}
	own := rows{target: 0, phi: 1, shape: 2, terms: list.Count(3 + len(shapes))[3:]}
	return functions{solved: 3, of: []rows{own}}.with(append([][]float64{target, phi, shape}, shapes...))
}

func (fn functions) with(all [][]float64) (functions, error) {
	const moderate = 1e200 // a sum of squares that leaves room for products
	fn.values = linalg.FromRows(all...)
	if !(linalg.Dot(fn.values.Data, fn.values.Data) < moderate) {
		return fn, ErrNotFinite
	}
	return fn, nil
}
