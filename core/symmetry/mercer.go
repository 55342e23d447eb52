package symmetry

import (
	"math"

	"kernelscope/core/formula"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
	"kernelscope/core/random"
)

// highestMercerDegree is the last whose functions are listed.
const highestMercerDegree = 2

// A Mercer holds leading terms of a kernel's Mercer sum at some points: K - U U' is positive semidefinite. Its first
// columns are all degrees up to Top, and the rest are part of the next degree.
type Mercer struct {
	U            linalg.Matrix // a row for each point
	Top          int
	WholeColumns int
	// Overlaps returns the mean over the measure of each of the Partial columns times a feature of degree Top + 1.
	Overlaps func(phi Feature) []float64
}

// Whole returns the columns of the degrees up to Top.
func (m Mercer) Whole() linalg.Matrix { return m.U.ColRange(0, m.WholeColumns) }

// Partial returns those of the next degree.
func (m Mercer) Partial() linalg.Matrix { return m.U.ColRange(m.WholeColumns, m.U.Cols) }

// A mercerPlan shares out the columns.
type mercerPlan struct {
	top   int // the highest degree that is held whole
	whole int // the columns that those degrees take
	spare int // the columns that the next degree may take
}

func planMercer(maxColumns int, partly bool, columnsOf func(degree int) float64) mercerPlan {
	plan := mercerPlan{top: -1}
	for plan.top < highestMercerDegree && float64(plan.whole)+columnsOf(plan.top+1) <= float64(maxColumns) {
		plan.top++
		plan.whole += int(columnsOf(plan.top))
	}
	if partly && plan.top < highestMercerDegree {
		plan.spare = maxColumns - plan.whole
	}
	return plan
}

// MercerColumns returns sqrt(eigenvalue) times an orthonormal basis of all degrees up to the highest, at most 2,
// that fits in maxColumns, and that degree.
func MercerColumns(space Space, spectrum Spectrum, x linalg.Matrix, maxColumns int) (u linalg.Matrix, top int) {
	m := newMercer(space, spectrum, x, maxColumns, false)
	return m.U, m.Top
}

// FilledMercer is MercerColumns with the spare columns given to the next degree, if that is at most 2.
func FilledMercer(space Space, spectrum Spectrum, x linalg.Matrix, maxColumns int) Mercer {
	return newMercer(space, spectrum, x, maxColumns, true)
}

func newMercer(space Space, spectrum Spectrum, x linalg.Matrix, maxColumns int, partly bool) Mercer {
	if patched, is := space.(PatchedCube); is {
		return patched.mercer(spectrum, x, maxColumns, partly)
	}
	plan := planMercer(maxColumns, partly, func(degree int) float64 { return math.Round(math.Exp(space.LogMultiplicity(degree))) })
	root := math.Sqrt(spectrum.Of(plan.top + 1).Eigenvalue())
	var sets []formula.Monomial
	if root > 0 {
		sets = firstSets(x.Cols, plan.top+1, plan.spare)
	}
	m := Mercer{U: linalg.New(x.Rows, plan.whole+len(sets)), Top: plan.top, WholeColumns: plan.whole}

	first := 0
	for _, e := range spectrum.Spaces {
		if e.Degree > plan.top {
			break
		}
		part := m.U.ColRange(first, first+e.Dimension())
		first += part.Cols
		if eigenvalue := e.Eigenvalue(); eigenvalue > 0 {
			space.Basis(part, x, e)
			scaleRows(math.Sqrt(eigenvalue), part)
		}
	}
	if len(sets) > 0 {
		space.Products(m.Partial(), x, sets)
		scaleRows(root, m.Partial())
		m.Overlaps = func(phi Feature) []float64 {
			overlaps := coefficients(space, phi, sets)
			linalg.Scale(root, overlaps)
			return overlaps
		}
	}
	return m
}

func scaleRows(scale float64, m linalg.Matrix) {
	for i := range m.Rows {
		linalg.Scale(scale, m.Row(i))
	}
}

// firstSets lists up to count sets of some distinct coordinates, from as few of the first coordinates as it can.
func firstSets(dim, size, count int) []formula.Monomial {
	used := size
	for used < dim && math.Round(math.Exp(logBinomial(used, size))) < float64(count) {
		used++
	}
	sets := monomials(list.Count(min(used, dim)), size, 1)
	return sets[:min(count, len(sets))]
}

// coefficients returns those of a feature on the Products of some sets of its degree. Within that degree a set's
// product is the only function that is odd in all its coordinates, so differences over their signs leave it alone.
func coefficients(space Space, phi Feature, sets []formula.Monomial) []float64 {
	// No product is small at a point of typical length whose coordinates are equal.
	point := space.Sample(random.Seed(0).Stream("typical", 0), 1)
	side := linalg.Norm(point.Data) / math.Sqrt(float64(point.Cols))
	for j := range point.Data {
		point.Data[j] = side
	}
	products := linalg.New(1, len(sets))
	space.Products(products, point, sets)

	patterns := 1 << phi.Degree
	flipped := linalg.New(len(sets)*patterns, point.Cols)
	signs := make([]float64, flipped.Rows)
	for i := range flipped.Rows {
		copy(flipped.Row(i), point.Data)
		signs[i] = 1
		for bit, coordinate := range []rune(sets[i/patterns]) {
			if i>>bit&1 == 1 {
				flipped.Set(i, int(coordinate), -side)
				signs[i] = -signs[i]
			}
		}
	}
	odd := make([]float64, len(sets))
	for i, value := range phi.At(flipped) {
		odd[i/patterns] += signs[i] * value / float64(patterns) / products.Data[i/patterns]
	}
	return odd
}
