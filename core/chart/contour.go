package chart

import (
	"math"

	"kernelscope/core/linalg"
)

// ZeroContour returns the line on which a grid of values changes sign, in fractional rows and columns, as segments
// with NaN between them.
func ZeroContour(values linalg.Matrix) (rows, cols []float64) {
	corners := [5][2]int{{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}}
	for i := range values.Rows - 1 {
		for j := range values.Cols - 1 {
			crossed := 0
			for side, from := range corners[:4] {
				to := corners[side+1]
				a, b := values.At(i+from[0], j+from[1]), values.At(i+to[0], j+to[1])
				if (a > 0) == (b > 0) {
					continue
				}
				along := a / (a - b)
				rows, cols = append(rows, float64(i+from[0])+along*float64(to[0]-from[0])), append(cols, float64(j+from[1])+along*float64(to[1]-from[1]))
				if crossed++; crossed%2 == 0 {
					rows, cols = append(rows, math.NaN()), append(cols, math.NaN())
				}
			}
		}
	}
	return rows, cols
}
