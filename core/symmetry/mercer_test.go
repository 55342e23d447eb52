package symmetry_test

import (
	"math/rand/v2"
	"testing"

	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/symmetry"
)

func TestPartOfADegreeStaysBelowTheKernelAndKnowsItsOverlaps(t *testing.T) {
	const dim, samples = 6, 100000
	rng, bell := rand.New(rand.NewPCG(5, 5)), kernel.Gaussian{Length: 1}
	pooled := kernel.Design{Patches: kernel.Patches{Dim: dim, Filter: 3, Stride: 1, Pool: 2}}.Wrap(bell)
	for name, c := range map[string]struct {
		space   symmetry.Space
		kernel  kernel.Kernel
		columns []int // too few for degree 1, and for degree 2
	}{
		"sphere":      {symmetry.Sphere{Dim: dim}, bell, []int{4, 15}},
		"cube":        {symmetry.Cube{Dim: dim}, bell, []int{4, 15}},
		"Gaussian":    {symmetry.Gaussian{Dim: dim, Variance: 0.1}.For(bell), bell, []int{4, 15}},
		"convolution": {symmetry.Cube{Dim: dim}.For(pooled), pooled, []int{9, 28}},
	} {
		spectrum, x := ref.Must(c.space.Spectrum(c.kernel, 2)), c.space.Sample(rng, samples)
		for top, columns := range c.columns {
			m := symmetry.FilledMercer(c.space, spectrum, x, columns)
			if m.Top != top || m.U.Cols != columns {
				t.Fatalf("%s: %d columns, whole up to degree %d", name, m.U.Cols, m.Top)
			}
			phi := c.space.Random(rng, top+1)
			sampled := linalg.Product(linalg.FromRows(phi.At(x)).N(), m.Partial().N()).Data
			linalg.Scale(1./samples, sampled)
			ref.Tolerance{Atol: 0.04 * linalg.Norm(sampled)}.CheckAll(t, name+" overlaps", m.Overlaps(phi), sampled)

			head, u := x.RowRange(0, 150), m.U.RowRange(0, 150)
			rest := kernel.Matrix(c.kernel, head, head)
			linalg.MulAdd(rest, -1, u.N(), u.T())
			if size := ref.Must(kernel.FirstIndefinite(t.Context(), rest, 1e-10)); size > 0 {
				t.Errorf("%s: the columns exceed the kernel on %d points", name, size)
			}
		}
	}
}
