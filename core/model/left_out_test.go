package model

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"kernelscope/core/internal/list"
	ref "kernelscope/core/internal/reference"
	"kernelscope/core/linalg"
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
	got := ref.Must(probe(t.Context(), wire, sample, []Settings{settings}, []int{rows - 1}, rows))
	ref.Tolerance{Rtol: 1e-8}.Check(t, "squared errors", got.At(0, 0), want)
}

func TestAReplicateIsLeftOutAlone(t *testing.T) {
	rows := wave(24)
	for i := range rows.X.Rows { // ten points, with one to three rows each
		copy(rows.X.Row(i), rows.X.Row(i%10))
	}
	rows.X.Row(9)[0] = 5
	settings := Settings{Kernel: bell, Ridge: 0.3, Intercept: true}
	merged, place := Merge(rows.X, rows.Y)
	m := fit(t, merged, settings, solve.AlwaysFactor)
	left := ref.Must(m.leaveOut(t.Context()))
	got, loss := m.leftOutRows(left, rows.Y, place), 0.0
	for row, y := range rows.Y.Data {
		without, want := predictLeftOut(t, rows, settings, row)
		ref.Tolerance{Rtol: 1e-10}.Check(t, "mean", got.Means.At(0, row), want.Means.At(0, 0))
		ref.Tolerance{Rtol: 1e-8}.Check(t, "variance", got.Variances[row]/m.Amplitude, want.Variances[0]/without.Amplitude)
		loss += (y - want.Means.At(0, 0)) * (y - want.Means.At(0, 0))
	}
	ref.Tolerance{Rtol: 1e-9}.Check(t, "loss", m.leftOutLoss(left, merged.X.Rows), loss)
}

// unitErrors are those of a model that predicts x with a variance of 1.
func unitErrors(n int, deviation func(x float64) float64) (x linalg.Matrix, p Prediction, truth []float64) {
	rng, x := rand.New(rand.NewPCG(4, uint64(n))), linalg.New(n, 1)
	for i := range n {
		x.Data[i] = rng.Float64()
		truth = append(truth, x.Data[i]+deviation(x.Data[i])*rng.NormFloat64())
	}
	return x, Prediction{Means: linalg.FromRows(x.Data), Variances: make([]float64, n), Noises: slices.Repeat([]float64{1}, n)}, truth
}

func TestAWidenedIntervalJustHoldsItsShareOfTheErrors(t *testing.T) {
	const rows, held = 59, 57 // 95% of the 60 gaps that a new error can fall into
	x, p, truth := unitErrors(rows, func(float64) float64 { return 3 })
	widened := ref.Must(ref.Must(fitSpread(t.Context(), x, p, truth)).apply(t.Context(), x, p))
	deviations := list.Map(list.Count(rows), func(i int) float64 { return math.Abs(truth[i]-x.Data[i]) / math.Sqrt(widened.Noises[i]) })
	slices.Sort(deviations)
	ref.Tolerance{Rtol: 1e-6}.Check(t, "the last error inside", deviations[held-1], distuv.UnitNormal.Quantile(0.975))
}

func TestAnIntervalFollowsTheLocalNoise(t *testing.T) {
	for _, deviation := range []func(float64) float64{func(x float64) float64 { return 0.1 + x }, func(float64) float64 { return 0.3 }} {
		x, p, truth := unitErrors(2000, deviation)
		spread := ref.Must(fitSpread(t.Context(), x, p, truth))
		at, fresh, _ := unitErrors(8, deviation)
		got := list.Map(ref.Must(spread.apply(t.Context(), at, fresh)).Noises, math.Sqrt)
		ref.Tolerance{Rtol: 0.22}.CheckAll(t, "deviations", got, list.Map(at.Data, deviation))
	}
}
