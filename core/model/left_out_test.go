package model

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"kernelscope/core/internal/list"
	ref "kernelscope/core/internal/reference"
	"kernelscope/core/solve"
)

// predictLeftOut fits again without a row, and predicts that.
func predictLeftOut(t *testing.T, sample Sample, settings Settings, row int) (*Model, Prediction) {
	others := slices.Delete(list.Count(sample.X.Rows), row, row+1)
	rest, _ := Merge(sample.X.Pick(others), sample.Y.PickCols(others))
	m := fit(t, rest, settings, solve.AlwaysFactor)
	return m, ref.Must(m.Predict(t.Context(), sample.X.RowRange(row, row+1)))
}

func TestAProbeLeavesEachRowOutOfItsOwnNeighbourhood(t *testing.T) {
	const rows = 30
	sample, settings := wave(rows), Settings{Kernel: bell, Ridge: 0.01, Intercept: true}
	want := 0.0
	for row := range rows {
		_, p := predictLeftOut(t, sample, settings, row)
		miss := p.Means.At(0, 0) - sample.Y.At(0, row)
		want += miss * miss
	}
	got := ref.Must(probe(t.Context(), wire, sample, []Settings{settings}, []int{rows - 1}))
	ref.Tolerance{Rtol: 1e-8}.Check(t, "squared errors", got.At(0, 0), want)
}

func TestAWidenedIntervalJustHoldsItsShareOfTheLeftOutErrors(t *testing.T) {
	const rows, held = 59, 57 // 95% of the 60 gaps that a new error can fall into
	sample, settings := wave(rows), Settings{Kernel: bell, Ridge: 1, Intercept: true}
	for row := range 4 { // heavy tails
		sample.Y.Data[row] += 10
	}
	m := fit(t, sample, settings, solve.AlwaysFactor)
	m.widen(ref.Must(m.LeaveOneOut(t.Context())))

	deviations := list.Map(list.Count(rows), func(row int) float64 {
		without, p := predictLeftOut(t, sample, settings, row)
		variance := (p.Variances[0] + p.Noises[0]) * m.Amplitude / without.Amplitude
		return math.Abs(p.Means.At(0, 0)-sample.Y.At(0, row)) / math.Sqrt(variance*m.Widening)
	})
	slices.Sort(deviations)
	ref.Tolerance{Rtol: 1e-6}.Check(t, "the last error inside", deviations[held-1], distuv.UnitNormal.Quantile(0.975))
}
