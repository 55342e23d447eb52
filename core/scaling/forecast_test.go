package scaling

import (
	"math"
	"testing"

	ref "kernelscope/core/internal/reference"
)

func (r Range) points() []float64 { return []float64{r.Low, r.Middle, r.High} }

func TestRowsForAGoalInvertTheCurve(t *testing.T) {
	f := Forecast{Pilot: 100, futures: []future{{floor: 1, excess: 8, exponent: 0.5, weight: 1}}}
	ref.Tolerance{Rtol: 1e-12}.Check(t, "1 + 8/sqrt(16)", f.At(1600).Middle, 3)
	ref.Tolerance{Rtol: 1e-12}.Check(t, "rows for an error of 3", f.RowsFor(3).Middle, 1600)
	if rows := f.RowsFor(0.9).Middle; !math.IsInf(rows, 1) {
		t.Errorf("%g rows reach a goal below the floor", rows)
	}
}

// Floors with the density 2x on (0, 1) have the quantiles sqrt(share).
func TestARangeHoldsNineTenthsOfTheWeight(t *testing.T) {
	const count = 1000
	var f Forecast
	for i := range count {
		floor := 1 - (float64(i)+0.5)/count
		f.futures = append(f.futures, future{floor: floor, weight: 2 * floor / count})
	}
	ref.Tolerance{Atol: 1.0 / count}.CheckAll(t, "floors", f.Floor().points(), []float64{math.Sqrt(0.05), math.Sqrt(0.5), math.Sqrt(0.95)})
}
