package model

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"kernelscope/core/internal/list"
	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/solve"
	"kernelscope/core/svm"
	"kernelscope/core/work"
)

const budget = 1 << 26

var (
	bell = kernel.Gaussian{Length: 1}
	wire = ref.Wire{Local: work.NewLocal(2, budget)}
)

func fit(t *testing.T, sample Sample, settings Settings, method solve.Method) *Model {
	return ref.Must(Fit(t.Context(), wire, sample, settings, method, nil))
}

func TestMergedCopiesGiveTheSameFit(t *testing.T) {
	x, y := linalg.Shape([]float64{0, 0, 1}, 3, 1), linalg.FromRows([]float64{1, 3, 5})
	merged, _ := Merge(x, y)
	ridgeless := ref.Must(fit(t, merged, Settings{Kernel: bell}, solve.AlwaysFactor).Predict(t.Context(), linalg.Shape([]float64{0, 1, 0.5}, 3, 1)))
	ref.Tolerance{Rtol: 1e-12}.CheckAll(t, "the limit of no ridge", ridgeless.Means.Data, []float64{2, 5, 3.84522902239361})

	settings, unmerged := Settings{Kernel: bell, Ridge: 0.3}, Sample{X: x, Y: y, Counts: []float64{1, 1, 1}, Scatter: linalg.New(1, 3)}
	ref.Tolerance{Rtol: 1e-12}.Check(t, "likelihood", fit(t, merged, settings, solve.AlwaysFactor).LogLikelihood, fit(t, unmerged, settings, solve.AlwaysFactor).LogLikelihood)
}

func wave(n int) Sample {
	rng, x, y := rand.New(rand.NewPCG(1, 1)), linalg.New(n, 2), linalg.New(1, n)
	for i := range n {
		copy(x.Row(i), []float64{rng.NormFloat64(), rng.NormFloat64()})
		y.Data[i] = 10 + math.Sin(3*x.At(i, 0)) + 0.1*rng.NormFloat64()
	}
	sample, _ := Merge(x, y)
	return sample
}

func TestTuningReachesTheNoiseFloor(t *testing.T) {
	sample, search := wave(450), Search{Length: true, Ridge: true, Progress: func(float64) {}}
	tuned := ref.Must(Problem{}.Tune(t.Context(), wire, Split{X: sample.X, Y: sample.Y}, Settings{Kernel: bell, Intercept: true}, search))
	m := fit(t, sample, tuned.Settings, solve.AlwaysFactor)
	if loss := m.leftOutLoss(ref.Must(m.leaveOut(t.Context())), 450) / 450; loss < 0.008 || loss > 0.03 {
		t.Errorf("the error is %g with %+v, and the noise alone 0.01", loss, tuned)
	}
}

func TestAModelPredictsAlikeWhereverAndHoweverItWasFitted(t *testing.T) {
	queries := linalg.FromRows([]float64{0.3, 0}, []float64{4, 4})
	j := job{Sample: wave(700), Settings: Settings{Kernel: bell, Ridge: 0.01, Intercept: true}, Queries: queries, Budget: budget}
	there := ref.Must(fitTask.On(t.Context(), wire, 0, j))
	here := ref.Must(there.Model.Predict(t.Context(), queries))
	ref.Tolerance{Rtol: 1e-12}.CheckAll(t, "means after the wire", here.Means.Data, there.Prediction.Means.Data)
	ref.Tolerance{Rtol: 1e-9}.CheckAll(t, "variances after the wire", here.Variances, there.Prediction.Variances)
	iterated := ref.Must(fit(t, j.Sample, j.Settings, solve.AlwaysIterate).Predict(t.Context(), queries))
	ref.Tolerance{Atol: 2e-6}.CheckAll(t, "iterated means", iterated.Means.Data, here.Means.Data)
}

func TestAFailedFitGivesItsRealCause(t *testing.T) {
	twins := Sample{X: linalg.New(2, 1), Y: linalg.FromRows([]float64{1, -1})}
	_, err := fitTask.On(t.Context(), wire, 0, job{Sample: twins, Settings: Settings{Kernel: bell, Learner: Machine{math.Inf(1)}}})
	if !errors.Is(err, svm.ErrNoSeparator) {
		t.Errorf("an inseparable pair: %v", err)
	}
	_, err = fitTask.On(t.Context(), wire, 0, job{Sample: wave(700), Settings: Settings{Kernel: bell, Ridge: 1}})
	if refusal, is := errors.AsType[*solve.Refusal](err); !is || refusal.Cause != solve.TooLarge {
		t.Errorf("no budget: %v", err)
	}
}

func TestLinearBaselineIsExactOnAPlane(t *testing.T) {
	x := linalg.FromRows([]float64{1, 0, 1}, []float64{0, 1, 1}, []float64{2, 3, 5}, []float64{1, 1, 2}) // the third column is the sum
	means, _ := Linear(t.Context(), x, linalg.FromRows([]float64{9, 6, 8, 8}), linalg.FromRows([]float64{4, 1, 5}))
	ref.Tolerance{Atol: 1e-9}.Check(t, "7 + 2a - b", means.Data[0], 14)
}

func TestALocalFitOnAllRowsIsTheExactOne(t *testing.T) {
	sample, queries := wave(120), linalg.FromRows([]float64{0.3, 0}, []float64{4, 4})
	settings := Settings{Kernel: bell, Ridge: 0.01, Intercept: true, Stretch: []float64{2, 0.5}}
	exact := ref.Must(fit(t, sample, settings, solve.AlwaysFactor).Predict(t.Context(), queries))
	settings.Learner = Local{200}
	local := ref.Must(fit(t, sample, settings, solve.AlwaysFactor).PredictOn(t.Context(), wire, queries, func(float64) {}))
	ref.Tolerance{Rtol: 1e-9}.CheckAll(t, "means", local.Means.Data, exact.Means.Data)
	linalg.Scale(119./120, local.Variances) // its amplitude allows for the intercept
	ref.Tolerance{Rtol: 1e-8}.CheckAll(t, "variances", local.Variances, exact.Variances)
}

func TestAFitOnAllRowsAsCentresIsTheExactOne(t *testing.T) {
	sample, queries := wave(120), linalg.FromRows([]float64{0.3, 0}, []float64{4, 4})
	sample.Counts[7] = 3
	for _, intercept := range []bool{true, false} {
		settings := Settings{Kernel: kernel.Laplace{Length: 2}, Ridge: 0.01, Intercept: intercept, Stretch: []float64{2, 0.5}}
		exact := ref.Must(fit(t, sample, settings, solve.AlwaysFactor).Predict(t.Context(), queries))
		settings.Learner = Centres{200}
		got := ref.Must(fit(t, sample, settings, solve.AlwaysFactor).PredictOn(t.Context(), wire, queries, func(float64) {}))
		ref.Tolerance{Rtol: 1e-8}.CheckAll(t, "means", got.Means.Data, exact.Means.Data)
		ref.Tolerance{Rtol: 1e-7}.CheckAll(t, "variances", got.Variances, exact.Variances)
	}
}

func TestOneAgainstOneAgreesWithItsPairs(t *testing.T) {
	x, classes := wave(90).X, Classes{0, 1, 2}
	labels := list.Map(x.Column(0), func(value float64) float64 { return math.Round(min(max(value+1, 0), 2)) })
	settings, queries := Settings{Kernel: bell, Learner: Machine{3}}, x.RowRange(0, 10)
	want := slices.Repeat([]float64{math.Inf(1)}, queries.Rows)
	for _, other := range []float64{0, 2} {
		rows := list.Filter(list.Count(x.Rows), func(i int) bool { return labels[i] == 1 || labels[i] == other })
		pair := fit(t, Sample{X: x.Pick(rows), Y: Classes{other, 1}.Encode(list.Pick(labels, rows))}, settings, solve.Fastest)
		for i, decision := range ref.Must(pair.Predict(t.Context(), queries)).Means.Data {
			want[i] = min(want[i], decision)
		}
	}
	all := ref.Must(fit(t, Sample{X: x, Y: classes.Encode(labels)}, settings, solve.Fastest).Predict(t.Context(), queries))
	ref.Tolerance{Atol: 1e-5}.CheckAll(t, "the middle class", all.Means.Row(1), want)
}

func TestCalibrationRecoversALogisticLawWithAnOffset(t *testing.T) {
	law := func(score float64) float64 { return 1 / (1 + math.Exp(2-3*score)) }
	rng, outputs, truth := rand.New(rand.NewPCG(2, 2)), linalg.New(1, 5000), make([]float64, 5000)
	for i := range truth {
		if outputs.Data[i] = rng.NormFloat64(); rng.Float64() < law(outputs.Data[i]) {
			truth[i] = 1
		}
	}
	classes, at := Classes{0, 1}, []float64{-0.5, 0, 0.5, 1.5}
	got := fitOdds(classes, outputs, truth, false).chances(classes, linalg.FromRows(at))
	ref.Tolerance{Atol: 0.03}.CheckAll(t, "chances", got.Row(1), list.Map(at, law))
}
