package learnability

import (
	"math"
	"slices"

	"kernelscope/core/bound"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
	"kernelscope/core/symmetry"
)

// A sharpBound gives the sharp bound of every feature on one draw. Its B is the ridge, the kernel's leading Mercer
// terms, and what those lack of the feature's own term.
type sharpBound struct {
	mercer  symmetry.Mercer
	lowRank *bound.LowRank
	of      []rows         // by feature
	extra   [][]bound.Term // by feature
}

func (r *repeat) newSharpBound(fn functions, maxColumns int, sizes []int) sharpBound {
	s := sharpBound{mercer: symmetry.FilledMercer(r.Space, r.Spectrum, r.train.X, maxColumns), of: fn.of}
	vectors := list.Map(list.Count(fn.values.Rows), fn.values.Row)
	for i, f := range r.outcome.Features {
		var extra []bound.Term
		for j, t := range f.terms {
			row := fn.of[i].terms[j]
			switch {
			case t.Degree <= s.mercer.Top || !(t.Gain > 0): // there is nothing to add
			case t.Degree > s.mercer.Top+1 || s.mercer.Partial().Cols == 0:
				extra = append(extra, bound.Term{Vector: row, Eigenvalue: t.Gain})
			default:
				if rest, weight := remainder(s.mercer, t, vectors[row]); !math.IsNaN(weight) {
					extra = append(extra, bound.Term{Vector: len(vectors), Eigenvalue: weight})
					vectors = append(vectors, rest)
				}
			}
		}
		s.extra = append(s.extra, extra)
	}
	s.lowRank = bound.NewLowRank(s.mercer.U, linalg.FromRows(vectors...).Transpose(), r.Ridge, sizes)
	return s
}

// remainder returns the term weight rest rest' of a feature whose degree U holds in part. R = K - U U' is positive
// semidefinite, so by Cauchy-Schwarz it is at least (R phi)(R phi)' / (phi' R phi). With c the overlaps of U's columns
// with phi, R phi = gain shape - U c and phi' R phi = gain - |c|^2.
func remainder(mercer symmetry.Mercer, t term, shape []float64) (rest []float64, weight float64) {
	// Where U holds nearly all of the feature, both are rounding. A larger divisor only makes the term smaller.
	const margin = 1e-9
	overlaps, columns := mercer.Overlaps(t.Feature), mercer.Partial()
	rest = slices.Clone(shape)
	for i := range rest {
		rest[i] -= linalg.Dot(columns.Row(i), overlaps) / t.Gain
	}
	left := 1 - linalg.Dot(overlaps, overlaps)/t.Gain
	if math.IsInf(left, 0) {
		return nil, math.NaN()
	}
	return rest, t.Gain / (max(0, left) + margin)
}

// at returns the bound on the feature of an index, on a prefix with these sums.
func (s sharpBound) at(index int, f bound.Feature, sums bound.Sums, size int) float64 {
	own := s.of[index]
	return min(f.Sharp(sums), s.lowRank.Bound(f, own.shape, own.target, s.extra[index], size))
}

// withRidge returns the bound on the same points under another ridge.
func (s sharpBound) withRidge(ridge float64) sharpBound {
	s.lowRank = s.lowRank.WithRidge(ridge)
	return s
}

// wholeGram returns the lower triangle of U'U on a prefix, for the degrees that U holds whole.
func (s sharpBound) wholeGram(size int) linalg.Matrix {
	return s.lowRank.Gram(size).View(0, 0, s.mercer.WholeColumns, s.mercer.WholeColumns)
}
