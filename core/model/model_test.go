package model

import (
	"math"
	"math/rand/v2"
	"testing"

	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/solve"
	"kernelscope/core/work"
)

var bell = kernel.Kernel{Family: kernel.Gaussian, Length: 1}

func run(t *testing.T, job Job) Fit {
	fit, err := Task.On(t.Context(), work.NewLocal(1, 0), 0, job)
	if err != nil {
		t.Fatal(err)
	}
	return fit
}

func TestMergedCopiesGiveTheSameFit(t *testing.T) {
	x, y := linalg.Shape([]float64{0, 0, 1}, 3, 1), linalg.FromRows([]float64{1, 3, 5})
	sample, _ := Merge(x, y, []int{0, 0, 2})
	job := Job{Sample: sample, Kernel: bell, Queries: linalg.Shape([]float64{0, 1, 0.5}, 3, 1)}
	ref.Tolerance{Rtol: 1e-12}.CheckAll(t, "the limit of no ridge", run(t, job).Means.Data, []float64{2, 5, 3.84522902239361})

	job.Ridge = 0.3
	unmerged, _ := solve.Regress(t.Context(), solve.KernelFactor(bell, x, job.Ridge, nil), y, false)
	ref.Tolerance{Rtol: 1e-12}.Check(t, "likelihood", run(t, job).LogLikelihood, unmerged.LogLikelihood(0, 1))
}

func wave(n int) Sample {
	rng, x, y, first := rand.New(rand.NewPCG(1, 1)), linalg.New(n, 2), linalg.New(1, n), make([]int, n)
	for i := range n {
		copy(x.Row(i), []float64{rng.NormFloat64(), rng.NormFloat64()})
		y.Data[i], first[i] = 10+math.Sin(3*x.At(i, 0))+0.1*rng.NormFloat64(), i
	}
	sample, _ := Merge(x, y, first)
	return sample
}

func TestTuningReachesTheNoiseFloor(t *testing.T) {
	job, err := Search{Length: true, Ridge: true, Progress: func(float64) {}}.Tune(t.Context(), work.NewLocal(2, 0), Job{Sample: wave(450), Kernel: bell, Ridge: 1, Intercept: true, LeaveOneOut: true})
	if loss := job.loss(run(t, job)) / 450; err != nil || loss < 0.008 || loss > 0.03 {
		t.Errorf("the error is %g with length %g and ridge %g, and the noise alone 0.01: %v", loss, job.Kernel.Length, job.Ridge, err)
	}
}

func TestIteratingPredictsAsFactoringDoes(t *testing.T) {
	job := Job{Sample: wave(700), Kernel: bell, Ridge: 0.01, Intercept: true, Queries: linalg.FromRows([]float64{0.3, 0}, []float64{4, 4})}
	iterated, err := Iterate(t.Context(), work.NewLocal(2, 1<<26), job, nil)
	if err != nil {
		t.Fatal(err)
	}
	ref.Tolerance{Atol: 2e-6}.CheckAll(t, "predictions", iterated.Means.Data, run(t, job).Means.Data)
}

func TestLinearBaselineIsExactOnAPlane(t *testing.T) {
	x := linalg.FromRows([]float64{1, 0, 1}, []float64{0, 1, 1}, []float64{2, 3, 5}, []float64{1, 1, 2}) // the third column is the sum
	means, _ := Linear(t.Context(), x, linalg.FromRows([]float64{9, 6, 8, 8}), linalg.FromRows([]float64{4, 1, 5}))
	ref.Tolerance{Atol: 1e-9}.Check(t, "7 + 2a - b", means.Data[0], 14)
}
