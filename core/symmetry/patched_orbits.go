package symmetry

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// Where the stride divides the sides, the shifts by whole strides form a group. On the orbit of a set that lies in c
// patches, K is c xi times W. So its eigenfunctions are waves over the orbit, which must be unchanged by the shifts that
// leave the set as it is.

// An orbitKind is all that the eigenvalues of an orbit depend on, besides its degree.
type orbitKind struct {
	patches int    // in which one of its sets lies
	fixed   string // the shifts that leave a set as it is, besides the identity, one rune each
}

// A census counts, for each degree, the sets in the first patch by the kind of their orbit.
type census []map[orbitKind]*big.Int

func (c census) add(degree int, kind orbitKind, count *big.Int) {
	if c[degree] == nil {
		c[degree] = map[orbitKind]*big.Int{}
	}
	c[degree][kind] = new(big.Int).Add(cmp.Or(c[degree][kind], new(big.Int)), count)
}

// mostEnumeratedCells is the largest patch that may cover over half a side. Its subsets are listed one by one.
const mostEnumeratedCells = 16

// eigenspaces lists those of each degree by falling eigenvalue, given the base kernel's on one patch.
func (c PatchedCube) eigenspaces(base Spectrum) ([]Eigenspace, error) {
	down, across := c.Patches.Axes()
	isNarrow := func(a kernel.Axis) bool { return 2*a.Filter <= a.Side+1 || a.Count() == 1 }
	sets := make(census, len(base.Spaces))
	switch {
	case !isRegular(down) || !isRegular(across):
		return nil, UnknownError("A convolution’s eigenspaces are listed only if the stride divides each side, so that its shifts form a group. learnability needs no such list.")
	case isNarrow(down) && isNarrow(across):
		c.countByExtent(sets)
	case c.Patches.Size() <= mostEnumeratedCells:
		c.countOneByOne(sets)
	default:
		return nil, UnknownError(fmt.Sprintf("A convolution’s eigenspaces are listed only if the filter covers at most half of each side, or at most %d coordinates. learnability needs no such list.", mostEnumeratedCells))
	}
	spaces := []Eigenspace{base.Spaces[0]}
	for _, onPatch := range base.Spaces[1:] {
		spaces = append(spaces, c.ofDegree(onPatch, sets[onPatch.Degree])...)
	}
	return spaces, nil
}

// A reach is the first and last place that a set takes along one axis of a patch, reduced to what counts.
type reach struct{ span, patches int }

// reaches counts them. A set stays in the patch as that moves by whole strides, for as long as it has room.
func reaches(a kernel.Axis) map[reach]int64 {
	counts := map[reach]int64{}
	for first := range a.Filter {
		for last := first; last < a.Filter; last++ {
			counts[reach{last - first + 1, min(a.Count(), 1+first/a.Stride+(a.Filter-1-last)/a.Stride)}]++
		}
	}
	return counts
}

// countByExtent is for patches too narrow to hold a set in two ways round.
func (c PatchedCube) countByExtent(sets census) {
	down, across := c.Patches.Axes()
	binomials := map[int][]*big.Int{}
	subsets := func(height, width, degree int) *big.Int {
		cells := max(height, 0) * max(width, 0) * c.Patches.Channels()
		for row := binomials[cells]; len(row) <= degree; binomials[cells] = row {
			row = append(row, new(big.Int).Binomial(int64(cells), int64(len(row))))
		}
		return binomials[cells][degree]
	}
	trimmed, wide := []int64{1, -2, 1}, reaches(across) // inclusion and exclusion of a box's two edges along an axis
	for high, highCount := range reaches(down) {
		for broad, broadCount := range wide {
			for degree := 1; degree < len(sets) && degree <= high.span*broad.span*c.Patches.Channels(); degree++ {
				touching := new(big.Int) // all four edges of the box
				for i, a := range trimmed {
					for j, b := range trimmed {
						touching.Add(touching, new(big.Int).Mul(big.NewInt(a*b*highCount*broadCount), subsets(high.span-i, broad.span-j, degree)))
					}
				}
				sets.add(degree, orbitKind{patches: high.patches * broad.patches}, touching)
			}
		}
	}
}

func (c PatchedCube) countOneByOne(sets census) {
	first := c.Patches.Cells(0)
	places := make([][]int, c.Patches.Count()) // where each patch has the first one's cells, or -1
	for patch := range places {
		cells := c.Patches.Cells(patch)
		places[patch] = list.Map(first, func(cell int) int { return slices.Index(cells, cell) })
	}
	for set := uint(1); set < 1<<len(first); set++ {
		if bits.OnesCount(set) >= len(sets) {
			continue
		}
		var kind orbitKind
		for patch, place := range places {
			there := uint(0)
			for rest := set; rest != 0 && place[bits.TrailingZeros(rest)] >= 0; rest &= rest - 1 {
				there |= 1 << place[bits.TrailingZeros(rest)]
			}
			if bits.OnesCount(there) == bits.OnesCount(set) {
				kind.patches++
			}
			if there == set && patch > 0 {
				kind.fixed += string(rune(patch))
			}
		}
		sets.add(bits.OnesCount(set), kind, big.NewInt(1))
	}
}

// ofDegree merges what has one eigenvalue, and ends with all that has none.
func (c PatchedCube) ofDegree(onPatch Eigenspace, sets map[orbitKind]*big.Int) (spaces []Eigenspace) {
	type group struct {
		patches  int
		response float64
	}
	n, isPooled := c.Patches.Count(), c.Patches.Pairs() > c.Patches.Count()
	dimensions, irreps := map[group]*big.Int{}, map[group]int{}
	for kind, inPatch := range sets {
		length := n / (1 + len([]rune(kind.fixed)))
		orbits := new(big.Int).Mul(inPatch, big.NewInt(int64(n)))
		orbits.Div(orbits, big.NewInt(int64(kind.patches*length)))
		for response, waves := range c.responses(kind.fixed) {
			if g := (group{kind.patches, response}); response > 0 && orbits.Sign() > 0 && !onPatch.Vanishes() {
				dimensions[g] = new(big.Int).Add(cmp.Or(dimensions[g], new(big.Int)), new(big.Int).Mul(orbits, big.NewInt(waves)))
				irreps[g] = min(cmp.Or(irreps[g], n), length)
			}
		}
	}
	rest := new(big.Int).Binomial(int64(c.Dim), int64(onPatch.Degree))
	descending := slices.SortedFunc(maps.Keys(dimensions), func(a, b group) int {
		return cmp.Or(cmp.Compare(float64(b.patches)*b.response, float64(a.patches)*a.response), b.patches-a.patches)
	})
	for _, g := range descending {
		rest.Sub(rest, dimensions[g])
		e := Eigenspace{
			Label: fmt.Sprintf("degree %d, in %d of %d patches", onPatch.Degree, g.patches, n), Degree: onPatch.Degree,
			LogEigenvalue: onPatch.LogEigenvalue + math.Log(float64(g.patches)*g.response), LogDimension: logOf(dimensions[g]), LogIrrep: math.Log(float64(irreps[g])),
		}
		if isPooled { // flipping a sign is then no symmetry, and shifts alone tie no two waves together
			e.Label += fmt.Sprintf(", of which pooling keeps %.3g%%", 100*g.response*float64(n))
			e.LogIrrep, e.Uneven = 0, true
		}
		spaces = append(spaces, e)
	}
	if rest.Sign() > 0 || spaces == nil {
		label := fmt.Sprintf("degree %d, all the rest", onPatch.Degree)
		spaces = append(spaces, Eigenspace{Label: label, Degree: onPatch.Degree, LogEigenvalue: math.Inf(-1), LogDimension: logOf(rest), Uneven: isPooled})
	}
	return spaces
}

// responses counts the waves that some shifts leave unchanged, by their eigenvalue of W.
func (c PatchedCube) responses(fixed string) map[float64]int64 {
	const digits = 13 // to which equal ones agree
	down, across := c.Patches.Axes()
	rows, cols, counts := down.Count(), across.Count(), map[float64]int64{}
	for i := range rows {
		for j := range cols {
			isChanged := func(shift rune) bool { return (i*(int(shift)/cols)*cols+j*(int(shift)%cols)*rows)%(rows*cols) != 0 }
			if !slices.ContainsFunc([]rune(fixed), isChanged) {
				counts[linalg.Significant(down.Response(min(i, rows-i))*across.Response(min(j, cols-j)), digits)]++
			}
		}
	}
	return counts
}

func logOf(count *big.Int) float64 {
	var mantissa big.Float
	exponent := new(big.Float).SetInt(count).MantExp(&mantissa)
	fraction, _ := mantissa.Float64()
	return math.Log(fraction) + float64(exponent)*math.Ln2
}
