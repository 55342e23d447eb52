package bound

import (
	"math"
	"testing"

	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/symmetry"
)

// Under the Gaussian measure a point can lie far out, where the features are large, and teach more than the trace
// allows on average. For the linear kernel the mean learnability from one point x is k(x, x)/(k(x, x) + ridge)/N.
func TestCountingUsesOnlyTheRankOfAnUnevenEigenspace(t *testing.T) {
	const dim, ridge = 3, 10.0
	k, far := kernel.Linear(dim), linalg.FromRows([]float64{300, 0, 0})
	space := ref.Must(symmetry.Gaussian{Dim: dim, Variance: 1}.Spectrum(k, 1)).Of(1)
	self := k.At(far.Row(0))
	mean := self / (self + ridge) / dim

	counting := Counting{Eigenspace: space, Ridge: ridge}
	if limit := counting.Mean(1); mean > limit || mean < 0.99*limit {
		t.Errorf("one point teaches %g, and its bound, which is tight here, is %g", mean, limit)
	}
	if samples := math.Exp(counting.LogSamples(mean)); samples > 1 {
		t.Errorf("one point teaches %g, which is said to take %g", mean, samples)
	}
}
