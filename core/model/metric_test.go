package model

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"

	"kernelscope/core/internal/list"
	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/random"
	"kernelscope/core/solve"
)

func TestGradientsAreThoseOfTheFitWithoutItsCusps(t *testing.T) {
	sample := wave(30)
	linalg.Scale(100, sample.X.Data) // so far apart that the softening does not count
	for i := range sample.X.Rows {
		sample.X.Row(i)[0] = 3 * float64(i)
		sample.X.Row(i)[1] = math.Mod(sample.X.At(i, 1), 3)
	}
	m := fit(t, sample, Settings{Kernel: kernel.Laplace{Length: roundLength}, Ridge: 0.1, Intercept: true}, solve.AlwaysFactor)
	got := ref.Must(m.gradients(t.Context()))[0]
	for i := range 5 { // a central difference cancels the point's own term
		want := fd.Gradient(nil, func(x []float64) float64 {
			return roundLength * ref.Must(m.predict(t.Context(), linalg.FromRows(x), false)).Means.At(0, 0)
		}, sample.X.Row(i), &fd.Settings{Formula: fd.Central})
		ref.Tolerance{Atol: 0.005}.CheckAll(t, "gradient", got.Row(i), want)
	}
}

// learned returns the directions that tuning finds for a target on ten normal features.
func learned(t *testing.T, target func(x []float64) float64) (MetricKind, []Direction) {
	const rows = 500
	rng := rand.New(rand.NewPCG(5, 5))
	x := random.Normals(rng, rows, 10)
	y := linalg.FromRows(list.Map(list.Count(rows), func(i int) float64 { return target(x.Row(i)) + 0.1*rng.NormFloat64() }))
	search := Search{Length: true, Ridge: true, Metrics: []MetricKind{Fixed, Columns, Ramps, Mixed}, Progress: func(float64) {}}
	tuned := ref.Must(Problem{}.Tune(t.Context(), wire, Split{X: x, Y: y}, Settings{Kernel: bell, Intercept: true}, search))
	if !(tuned.OverFixed < 0.5) {
		t.Fatalf("the learned metric has %g of the fixed one's error", tuned.OverFixed)
	}
	return tuned.Metric.Kind, tuned.Metric.Directions(x)
}

func TestIdleFeaturesGetNoWeight(t *testing.T) {
	kind, directions := learned(t, func(x []float64) float64 { return math.Sin(3 * x[4]) })
	if first := directions[0]; first.Share < 0.95 || kind != Mixed && first.Feature != 4 || kind == Mixed && first.Weights[4] < 0.99 {
		t.Errorf("the target is sin(3 x5), and the first direction %+v", first)
	}
}

func TestAMixedDirectionIsFound(t *testing.T) {
	direction := []float64{0.4, -0.4, 0.4, 0.4, -0.3, 0.3, 0.3, -0.3, 0, 0} // of length 1
	kind, directions := learned(t, func(x []float64) float64 { return math.Sin(2 * linalg.Dot(direction, x)) })
	if kind != Mixed || math.Abs(linalg.Dot(directions[0].Weights, direction)) < 0.99 {
		t.Errorf("the metric is %s, and its first direction %+v", kind, directions[0])
	}
}
