package kernel

import (
	"math"
	"slices"

	"kernelscope/core/formula"
	"kernelscope/core/linalg"
)

// FormulaText is the setting of a user's own kernel.
var FormulaText = &Setting{
	Name: "kernel-formula", Label: "Formula", Default: "exp(t - 1)",
	Help: "Your own kernel, in the dot product t or the distance r, such as 1/(1 + r^2). One with a negative eigenvalue is refused.",
	Check: func(text string) error {
		_, err := formula.ParseIn(text, "t", "r")
		return err
	},
}

var formulaFamily = &Family{
	Name: "formula", Title: "Your formula", Settings: []*Setting{FormulaText},
	Build: func(v Values, _ Shape) Kernel { return Formula{v(FormulaText)} },
}

// A Formula is a typed function of t and r. Nothing says that it is positive semidefinite: whoever builds it checks.
type Formula struct{ Text string }

// The indices of a formula's variables.
const dotVariable, distanceVariable = 0, 1

func (k Formula) tree() *formula.Node {
	tree, _ := formula.ParseIn(k.Text, "t", "r") // the setting's check has read it
	return tree
}

// At implements Kernel.
func (k Formula) At(x []float64) float64 {
	return compile(k.tree()).at(snapped(linalg.Dot(x, x), len(x)), 0)
}

// On implements Kernel.
func (k Formula) On(points linalg.Matrix) Gram {
	tree := k.tree()
	packed, distances := linalg.Pack(points.T()), NewDistances(points)
	return stripGram(func(dst, rows linalg.Matrix, firstCol int) {
		apart, compiled := linalg.New(dst.Rows, dst.Cols), compile(tree)
		value := compiled.asWritten
		if tree.Uses(dotVariable) {
			packed.Mul(dst, rows.N(), firstCol)
		}
		if tree.Uses(distanceVariable) {
			distances.Squared(apart, rows, firstCol)
			linalg.Sqrt(apart.Data)
			value = compiled.at
		}
		for i := range dst.Rows {
			row := dst.Row(i)
			for j, r := range apart.Row(i) {
				row[j] = value(snapped(row[j], points.Cols), r)
			}
		}
	})
}

// snapped undoes the rounding of a dot product near +-1, where a formula for unit vectors ends or has a cusp.
func snapped(t float64, dim int) float64 {
	if math.Abs(math.Abs(t)-1) < CosineSlack(dim) {
		return math.Copysign(1, t)
	}
	return t
}

// Taylor implements Zonal, with r^2 = 2 - 2t.
func (k Formula) Taylor(t, step float64, order int) []float64 {
	if t == 1 && order == 0 { // the value at r = 0, which may be a limit
		return []float64{compile(k.tree()).at(1, 0)}
	}
	return expand(k.tree(), onUnitVectors(line(t, step, order)))
}

// checkedOrder is how far a formula's series about 0 is looked at.
const checkedOrder = 160

// Powers implements Zonal. The powers of one parity end where those of the other go on without them, or where the
// formula is a polynomial.
func (k Formula) Powers() Powers {
	const lookAhead, nearUnderflow = 6, 1e-250
	coefficients, last := k.Taylor(0, 1, checkedOrder), [2]int{None, None}
	for n, c := range coefficients {
		if c != 0 {
			last[n%2] = n
		}
	}
	if k.tree().DegreeIn(1, 0.5) > checkedOrder {
		top := max(last[0], last[1])
		for parity := range last {
			underflows := last[parity] != None && math.Abs(coefficients[last[parity]]) < nearUnderflow
			if last[parity] > top-lookAhead || underflows {
				last[parity] = Endless
			}
		}
	}
	return Powers{Even: last[0], Odd: last[1]}
}

// HasNegativePower reports whether the series about 0 has a coefficient below 0, or is not known. Otherwise the formula
// is a kernel on unit vectors of any dimension. Where it is 0/0 at r = 0, terms cancel, and the small ones are not known.
func (k Formula) HasNegativePower() bool {
	needsLimit := math.IsNaN(compile(k.tree()).asWritten(1, 0))
	return needsLimit || slices.ContainsFunc(k.Taylor(0, 1, checkedOrder), func(c float64) bool { return !(c >= 0) })
}

// IsSmooth reports whether the formula is finite for all cosines, and has no kink or pole strictly between -1 and 1.
// Then its series about each point gives its value at the next.
func (k Formula) IsSmooth() bool {
	const order, longestStep, nearEnd, tolerance = 24, 0.05, 1e-6, 1e-7
	size := Size(k)
	for t := nearEnd - 1; t < 1-nearEnd; {
		step := min(longestStep, (1-math.Abs(t))/4)
		if gap := linalg.Horner(k.Taylor(t, step, order), 1) - OfCosine(k, t+step); !(math.Abs(gap) <= tolerance*size) {
			return false
		}
		t += step
	}
	return !math.IsInf(size, 0)
}

// Size returns the largest magnitude at three cosines. For a true kernel it is that at 1.
func Size(k Zonal) float64 {
	return max(math.Abs(OfCosine(k, 1)), math.Abs(OfCosine(k, 0)), math.Abs(OfCosine(k, -1)))
}

// Width returns roughly the distance between unit vectors over which the formula loses half its value, at most 2.
func (k Formula) Width() float64 {
	const least = 1e-4
	top, size, r := OfCosine(k, 1), Size(k), 2.0
	for r > least && math.Abs(OfCosine(k, 1-r*r/2)-top) > size/2 {
		r /= 2
	}
	return r
}
