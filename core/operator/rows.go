package operator

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// HasUnitRows reports whether every row has length 1, up to rounding.
func HasUnitRows(x linalg.Matrix) bool {
	slack := kernel.CosineSlack(x.Cols)
	for i := range x.Rows {
		if math.Abs(linalg.Dot(x.Row(i), x.Row(i))-1) >= slack {
			return false
		}
	}
	return true
}

// nearCopy is the distance r below which a rounded cosine, which moves r by its slack over r, costs ten digits.
const nearCopy = 1e-4

// followsFromCosines reports whether the rows' dot products give the kernel as well as its own formula does. They do
// not for a radial kernel with a cusp on rows that almost coincide: its formula subtracts those rows.
func followsFromCosines(k kernel.Kernel, x linalg.Matrix) bool {
	if _, isZonal := k.(kernel.Zonal); !isZonal || !HasUnitRows(x) {
		return false
	}
	radial, isRadial := k.(kernel.Radial)
	hasCusp := isRadial && radial.Smoothness() < 1
	return !hasCusp || !hasNearCopies(x)
}

// hasNearCopies reports whether two rows differ, but by less than nearCopy. Such rows are as close along any direction.
func hasNearCopies(x linalg.Matrix) bool {
	direction := list.Map(list.Count(x.Cols), func(j int) float64 { return math.Sin(float64(j*j + 1)) })
	linalg.Scale(1/linalg.Norm(direction), direction)
	order := list.Count(x.Rows)
	along := list.Map(order, func(i int) float64 { return linalg.Dot(direction, x.Row(i)) })
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(along[a], along[b]) })
	order = slices.CompactFunc(order, func(a, b int) bool { return slices.Equal(x.Row(a), x.Row(b)) })

	for at, row := range order {
		for _, next := range order[at+1:] {
			if along[next]-along[row] > nearCopy {
				break
			}
			if floats.Distance(x.Row(row), x.Row(next), 2) < nearCopy {
				return true
			}
		}
	}
	return false
}
