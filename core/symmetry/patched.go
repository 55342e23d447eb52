package symmetry

import (
	"math"
	"slices"

	"kernelscope/core/formula"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// ErrNeedsCube reports a convolution under another measure.
const ErrNeedsCube = UnknownError("A convolution is not unchanged by rotations, and its eigenfunctions are known only on the hypercube. Judge on that.")

// A PatchedCube is the cube as a convolution sees it. With xi the base kernel's eigenvalues on one patch, and chi_S the
// product of the signs in a set S,
//
//	K chi_S = xi_|S| sum_pq W_pq [S lies in patch q] chi_(S moved from q to p).
//
// So it keeps degrees apart, but a product of signs need not be an eigenfunction.
type PatchedCube struct {
	Cube
	Patches kernel.Patches
}

// Spectrum implements Measure, for the convolution that the space was made for.
func (c PatchedCube) Spectrum(k kernel.Kernel, maxDegree int) (Spectrum, error) {
	convolution, _ := k.(kernel.Convolution)
	base, err := Cube{Dim: c.Patches.Size()}.Spectrum(convolution.Base, maxDegree)
	if err != nil {
		return Spectrum{}, err
	}
	for i := range base.Spaces {
		base.Spaces[i].LogEigenvalue += math.Log(convolution.Gain)
	}
	zonal, _ := convolution.Base.(kernel.Zonal) // or it would have no spectrum
	s := Spectrum{Trace: convolution.Gain * c.trace(zonal), onPatch: list.Map(base.Spaces, Eigenspace.Eigenvalue)}
	s.Spaces, s.Unlisted = c.eigenspaces(base)
	return s, nil
}

// trace sums W_pq times the mean of the base kernel between two patches of one point.
func (c PatchedCube) trace(base kernel.Zonal) (sum float64) {
	type loops struct{ count, length int }
	means := map[loops]float64{{c.Patches.Size(), 1}: kernel.OfCosine(base, 1)}
	down, across := c.Patches.Axes()
	for q := range c.Patches.Count() {
		share := 1.0
		if isRegular(down) && isRegular(across) { // then every patch adds the same
			share = float64(c.Patches.Count())
		}
		for _, p := range c.Patches.Partners(q) {
			var l loops
			l.count, l.length = closedLoops(c.Patches.Cells(q), c.Patches.Cells(p.Patch))
			if _, known := means[l]; !known {
				means[l] = meanOverSigns(base, c.Patches.Size(), l.count, l.length)
			}
			sum += share * p.Weight * means[l]
		}
		if share > 1 {
			break
		}
	}
	return sum
}

func isRegular(a kernel.Axis) bool { return a.Side%a.Stride == 0 }

// closedLoops follows each cell of a patch to its counterpart in another, for as long as that lies in the first. A
// shift's loops all have one length.
func closedLoops(from, to []int) (count, length int) {
	next := map[int]int{}
	for i, cell := range from {
		next[cell] = to[i]
	}
	for _, start := range from {
		for cell, steps := start, 1; ; steps++ {
			moved, isInside := next[cell]
			if !isInside {
				break
			}
			delete(next, cell)
			if cell = moved; cell == start {
				count, length = count+1, steps
			}
		}
	}
	return count, length
}

// meanOverSigns returns the mean of a kernel whose cosine is the mean of m products of two signs. Those are
// independent, except that around a loop an even number of them is negative.
func meanOverSigns(k kernel.Zonal, m, loops, length int) (mean float64) {
	chances := binomialChances(m - loops*length) // of each number of negative products
	around := binomialChances(length)
	for negative := range around {
		around[negative] *= 1 + alternating(negative)
	}
	for range loops {
		wider := make([]float64, len(chances)+length)
		for negative, chance := range around {
			linalg.AddScaled(chance, chances, wider[negative:])
		}
		chances = wider
	}
	for negative, chance := range chances {
		mean += chance * kernel.OfCosine(k, 1-2*float64(negative)/float64(m))
	}
	return mean
}

func binomialChances(n int) []float64 {
	return list.Map(list.Count(n+1), func(k int) float64 { return math.Exp(logBinomial(n, k) - float64(n)*math.Ln2) })
}

// Smooth implements Space.
func (c PatchedCube) Smooth(spectrum Spectrum, phi Feature) Smoothed {
	cells := list.Map(list.Count(c.Patches.Count()), c.Patches.Cells)
	moved := formula.Polynomial{}
	for q, own := range cells {
		partners := c.Patches.Partners(q)
		for set, coefficient := range phi.Terms.Terms() {
			places := list.Map([]rune(set), func(cell rune) int { return slices.Index(own, int(cell)) })
			if slices.Contains(places, -1) {
				continue
			}
			for _, p := range partners {
				moved.Add(formula.Of(list.Pick(cells[p.Patch], places)...), p.Weight*coefficient)
			}
		}
	}
	overlap := 0.0
	for set, coefficient := range phi.Terms.Terms() {
		overlap += coefficient * moved[set]
	}
	shape, norm := c.product().feature(moved, phi.Degree)
	if norm == 0 {
		return Smoothed{}
	}
	smoothed := Smoothed{Gain: spectrum.onPatch[phi.Degree] * overlap}
	if rest := (formula.Polynomial{}).AddScaled(overlap, phi.Terms).AddScaled(-1, moved); len(rest) > 0 {
		smoothed.Shape = scaled(shape.At, norm/overlap)
	}
	return smoothed
}
