package symmetry

import (
	"fmt"
	"math"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// A LengthError reports a row that cannot be scaled to length 1.
type LengthError struct {
	Row    int // from 0
	Length float64
}

func (e *LengthError) Error() string { return fmt.Sprintf("row %d has length %.3g", e.Row+1, e.Length) }

func toUnitLength(x linalg.Matrix, floor float64) error {
	for i := range x.Rows {
		length := linalg.Norm(x.Row(i))
		if !(length > floor) || math.IsInf(length, 0) {
			return &LengthError{i, length}
		}
		linalg.Scale(1/length, x.Row(i))
	}
	return nil
}

// AreCorners reports whether all rows are corners of the cube inside the unit sphere.
func AreCorners(x linalg.Matrix) bool {
	const slack = 1e-8
	return kernel.AreCorners(x, slack)
}
