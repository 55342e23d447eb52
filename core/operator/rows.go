package operator

import (
	"cmp"
	"math"
	"slices"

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

// cuspTolerance is the share of the largest entry by which the rounding of a cosine may move an entry.
const cuspTolerance = 2e-11

// cuspRadius returns the distance within which rounding a cosine moves the kernel by more than cuspTolerance. It moves
// a distance r by its slack over r, which a kernel with a cusp passes on. For a smooth kernel the radius is 0.
func cuspRadius(k kernel.Zonal, dim int) float64 {
	slack, allowed := kernel.CosineSlack(dim), cuspTolerance*kernel.OfCosine(k, 1)
	for r := 1e-2; r*r > slack; r /= 2 {
		t := 1 - r*r/2
		if math.Abs(kernel.OfCosine(k, t)-kernel.OfCosine(k, t-slack)) > allowed {
			return 2 * r
		}
	}
	return 0
}

// hasNearCopies reports whether two rows lie within a radius of each other, or of each other's opposite, but not on it.
// Such rows are as close along any direction, so only neighbours along one are compared.
func hasNearCopies(x linalg.Matrix, radius float64) bool {
	if radius == 0 {
		return false
	}
	direction := list.Map(list.Count(x.Cols), func(j int) float64 { return math.Sin(float64(j*j + 1)) })
	linalg.Scale(1/linalg.Norm(direction), direction)
	order := list.Count(x.Rows)
	along := list.Map(order, func(i int) float64 { return math.Abs(linalg.Dot(direction, x.Row(i))) })
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(along[a], along[b]) })
	order = slices.CompactFunc(order, func(a, b int) bool { return along[a] == along[b] && gapUpToSign(x.Row(a), x.Row(b)) == 0 })

	for at, row := range order {
		for _, next := range order[at+1:] {
			if along[next]-along[row] > radius {
				break
			}
			if a, b := x.Row(row), x.Row(next); mayBeNear(a, b, radius) && gapUpToSign(a, b) < radius {
				return true
			}
		}
	}
	return false
}

// mayBeNear rules most pairs out by their first few coordinates.
func mayBeNear(a, b []float64, radius float64) bool {
	for j, value := range a {
		if math.Abs(math.Abs(value)-math.Abs(b[j])) > radius {
			return false
		}
	}
	return true
}

func gapUpToSign(a, b []float64) float64 {
	sign, square := math.Copysign(1, linalg.Dot(a, b)), 0.0
	for j, value := range a {
		square += (value - sign*b[j]) * (value - sign*b[j])
	}
	return math.Sqrt(square)
}
