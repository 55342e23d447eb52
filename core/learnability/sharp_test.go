package learnability

import (
	"math"
	"testing"

	"kernelscope/core/formula"
	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/symmetry"
	"kernelscope/core/work"
)

// The kernel t is the sum of its d linear terms. At d = 256 the columns hold all but the last, and the remainder of any
// feature with a share of that is the last. B is then A, and for a feature that is its own target the bound is exact.
func TestTheRemainderOfAFeatureCompletesTheKernel(t *testing.T) {
	const dim = lowRankColumns
	k := kernel.Linear(1)
	for _, space := range []symmetry.Space{symmetry.Sphere{Dim: dim}, symmetry.Cube{Dim: dim}, symmetry.Gaussian{Dim: dim, Variance: 0.01}} {
		for text, isExact := range map[string]bool{"x1 - 2*x7 + x256": true, "x256": true, "x1 + 0.01*x256": true, "x1 + x2": false} {
			e := Experiment{Kernel: k, Ridge: 0.01, Space: space, Samples: 200, Repeats: 1, Sizes: []int{20, 200}, Level: 1}
			e.Points, e.Spectrum = Generated{From: space, Coordinates: dim}, ref.Must(space.Spectrum(k, SpectrumDegree))
			e.Target = ref.Must(FromFormula(t.Context(), space, ref.Must(formula.Parse(text, dim)), 0, nil))
			c := ref.Must(e.Run(t.Context(), work.NewLocal(1, 1<<26), unwatched)).Features[0].Curves[0]
			for at, cross := range c.Cross {
				if gap := c.Sharp[at] - cross; !(gap > -1e-9 && gap < 0.05) || isExact && math.Abs(gap) > 1e-6 {
					t.Errorf("%T, %s: the bound is %g, and the learnability %g", space, text, c.Sharp[at], cross)
				}
			}
		}
	}
}
