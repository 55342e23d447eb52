package solve_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"kernelscope/core/internal/list"
	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/operator"
	"kernelscope/core/solve"
	"kernelscope/core/work"
)

// certifiedAt returns the probes' values at those of the times that have any.
func certifiedAt(at solve.FlowAt, times []float64) [][]float64 {
	return list.Filter(list.Map(times, at), func(values []float64) bool { return values != nil })
}

func TestTheFlowMatchesAnEigendecomposition(t *testing.T) {
	pool := work.NewLocal(2, plenty)
	rapid.Check(t, func(t *rapid.T) {
		n, dim := rapid.SampledFrom([]int{1, 2, 30, 130}).Draw(t, "samples"), rapid.SampledFrom([]int{3, 14}).Draw(t, "dim")
		k, x := ref.AnyKernel(dim).Draw(t, "kernel"), ref.SkewedPoints(rand.New(rand.NewPCG(rapid.Uint64Range(0, 9).Draw(t, "seed"), 0)), n, dim)
		ridge, times := rapid.SampledFrom([]float64{0, 0.01, 3}).Draw(t, "ridge"), []float64{1e-4, 0.01, 1, 30}
		targets, probe := linalg.FromRows(x.Column(0), x.Column(1)), x.Column(2)
		sharded := operator.New(pool, k, x)
		defer sharded.Close()
		var got [][]float64
		probes := []solve.Probe{{Vector: probe, Tolerance: tolerance}, {Vector: probe, Target: 1, Tolerance: tolerance}}
		err := solve.New(solve.System{K: sharded, Ridge: ridge}).Flow(t.Context(), targets, probes, times, func(at solve.FlowAt) {
			got = certifiedAt(at, times)
		})
		if err != nil || len(got) != len(times) {
			t.Fatalf("%d times were certified: %v", len(got), err)
		}
		var modes mat.EigenSym
		var vectors mat.Dense
		modes.Factorize(mat.NewSymDense(n, kernel.Matrix(k, x, x).Data), true)
		modes.VectorsTo(&vectors)
		for at, time := range times {
			for target := range targets.Rows {
				want := 0.0
				for i, eigenvalue := range modes.Values(nil) {
					mode, rate := mat.Col(nil, i, &vectors), max(eigenvalue, 1e-300)+ridge
					want -= math.Expm1(-time*rate) / rate * linalg.Dot(mode, probe) * linalg.Dot(mode, targets.Row(target))
				}
				if !(math.Abs(got[at][target]-want) <= tolerance) {
					t.Fatalf("time %g, target %d: %g, want %g", time, target, got[at][target], want)
				}
			}
		}
	})
}

func TestAFlowThatRoundingSpoilsIsRefused(t *testing.T) {
	p, certified := newProblem(60, 0), 0
	p.kernel = kernel.Gaussian{Length: 100}
	probes := []solve.Probe{{Vector: p.vectors.Row(1), Tolerance: tolerance}}
	times := []float64{1, 1e14}
	err := solve.New(solve.System{K: p.dense(plenty)}).Flow(t.Context(), p.vectors, probes, times, func(at solve.FlowAt) {
		certified = len(certifiedAt(at, times))
	})
	if _, refused := errors.AsType[*solve.Refusal](err); !refused || certified != 1 {
		t.Errorf("%d times were certified: %v", certified, err)
	}
}
