package symmetry

import (
	"math"
	"slices"

	"kernelscope/core/formula"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// A pooledColumn is scale times the sum, over a window of patches, of the product of the signs at some places.
type pooledColumn struct {
	scale  float64
	window []int
	places formula.Monomial
}

// mercer is newMercer. The kernel is the mean over windows of pooling, and the sum over sets T of places in a patch,
// of xi_|T| f f', where f is the window's mean of chi_T.
func (c PatchedCube) mercer(spectrum Spectrum, x linalg.Matrix, maxColumns int, partly bool) Mercer {
	windows := list.Map(list.Count(c.Patches.Count()), c.Patches.Window)
	if len(windows[0]) == len(windows) { // they are all the same
		windows = windows[:1]
	}
	plan := planMercer(maxColumns, partly, func(degree int) float64 {
		if degree == 0 {
			return 1
		}
		return float64(len(windows)) * math.Round(math.Exp(logBinomial(c.Patches.Size(), degree)))
	})
	var columns []pooledColumn
	for degree := 0; degree <= min(plan.top+1, highestMercerDegree); degree++ {
		room := plan.whole + plan.spare - len(columns)
		columns = append(columns, c.pooledColumns(spectrum, windows, degree, room)...)
	}

	cells := list.Map(list.Count(c.Patches.Count()), c.Patches.Cells)
	cellsAt := func(patch int, places formula.Monomial) []int {
		return list.Map([]rune(places), func(place rune) int { return cells[patch][place] })
	}
	u, signs := linalg.New(len(columns), x.Rows), x.Transpose()
	linalg.Scale(math.Sqrt(float64(c.Dim)), signs.Data)
	for j, column := range columns {
		for _, patch := range column.window {
			linalg.AddScaled(column.scale, signProducts(signs, cellsAt(patch, column.places)), u.Row(j))
		}
	}
	overlaps := func(phi Feature) []float64 {
		return list.Map(columns[plan.whole:], func(column pooledColumn) (sum float64) {
			for _, patch := range column.window {
				sum += column.scale * phi.Terms[formula.Of(cellsAt(patch, column.places)...)]
			}
			return sum
		})
	}
	return Mercer{U: u.Transpose(), Top: plan.top, WholeColumns: plan.whole, Overlaps: overlaps}
}

// pooledColumns lists those of one degree, as far as there is room. They are zero where the eigenvalue is not known.
func (c PatchedCube) pooledColumns(spectrum Spectrum, windows [][]int, degree, room int) (columns []pooledColumn) {
	if degree == 0 {
		windows = [][]int{{0}}
	}
	for _, places := range firstSets(c.Patches.Size(), degree, room) {
		for _, window := range windows[:min(len(windows), room-len(columns))] {
			column := pooledColumn{}
			if scale := math.Sqrt(spectrum.onPatch[degree]/float64(len(windows))) / float64(len(window)); scale > 0 {
				column = pooledColumn{scale, window, places}
			}
			columns = append(columns, column)
		}
	}
	return columns
}

// signProducts multiplies some rows of signs.
func signProducts(signs linalg.Matrix, rows []int) []float64 {
	products := slices.Repeat([]float64{1}, signs.Cols)
	for _, row := range rows {
		linalg.Recur(1, signs.Row(row), products, 0, products)
	}
	return products
}
