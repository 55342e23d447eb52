package learnability_test

import (
	"math"
	"testing"

	"kernelscope/core/formula"
	"kernelscope/core/internal/list"
	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/learnability"
	"kernelscope/core/linalg"
	"kernelscope/core/symmetry"
	"kernelscope/core/work"
)

const dim = 6

// stretched is a kernel that weighs the first coordinate double, so that most features are no eigenfunctions.
type stretched struct{ kernel.Laplace }

func stretch(x linalg.Matrix) linalg.Matrix {
	x = x.Clone()
	for i := range x.Rows {
		x.Row(i)[0] *= 2
	}
	return x
}

type stretchedGram struct{ kernel.Gram }

func (g stretchedGram) Block(dst, rows linalg.Matrix, firstCol int) {
	g.Gram.Block(dst, stretch(rows), firstCol)
}

func (k stretched) On(x linalg.Matrix) kernel.Gram { return stretchedGram{k.Laplace.On(stretch(x))} }

// enumerated is a new measure, which smooths by summing over the cube and offers no eigenfunctions.
type enumerated struct {
	symmetry.Cube
	kernel kernel.Kernel
}

func (enumerated) Basis(linalg.Matrix, linalg.Matrix, symmetry.Eigenspace) {}

func (e enumerated) Smooth(_ symmetry.Spectrum, phi symmetry.Feature) symmetry.Smoothed {
	values := linalg.FromRows(phi.At(ref.Corners(dim)))
	linalg.Scale(1/float64(values.Cols), values.Data)
	g := func(x linalg.Matrix) []float64 {
		return linalg.Product(values.N(), kernel.Matrix(e.kernel, ref.Corners(dim), x).N()).Data
	}
	gain := linalg.Dot(values.Data, g(ref.Corners(dim)))
	return symmetry.Smoothed{Gain: gain, Shape: func(x linalg.Matrix) []float64 {
		return list.Map(g(x), func(value float64) float64 { return value / gain })
	}}
}

func TestAFeatureNeedNotBeAnEigenfunction(t *testing.T) {
	cube, bell := symmetry.Cube{Dim: dim}, kernel.Gaussian{Length: 1}
	bare := stretched{kernel.Laplace{Length: 2}}
	f := ref.Must(formula.Parse("x1 + x2 + 3*x1*x2 - 2*x3*x4", dim))
	for name, e := range map[string]learnability.Experiment{
		"smoothed by the measure": {Kernel: struct{ kernel.Kernel }{bare}, Space: enumerated{cube, bare}},
		"two degrees as one":      {Kernel: bell, Space: cube, Combine: true},
	} {
		e.Ridge, e.Level, e.Samples, e.Repeats, e.Sizes = 0.3, 0.5, 40, 1, []int{5, 40}
		e.Spectrum = ref.Must(cube.Spectrum(bell, learnability.SpectrumDegree))
		e.Points = learnability.Generated{From: cube, Coordinates: dim}
		e.Target = ref.Must(learnability.FromFormula(t.Context(), cube, f, 0, []int{1, 2}))
		outcome := ref.Must(e.Run(t.Context(), work.NewLocal(1, 1<<26), learnability.Watcher{Partial: func(*learnability.Outcome) {}, Progress: func(float64) {}}))

		phi := e.Target.Parts[0].At
		if e.Combine {
			phi = symmetry.Pointwise(f.At)
		}
		x, curve := ref.Must(e.Points.Draw(cube, e.Samples, 0)).X, outcome.Features[0].Curves[0]
		weights := linalg.FromRows(ref.Weights(e.Kernel, x, e.Ridge, symmetry.Pointwise(f.At)(x)))
		learned := func(at linalg.Matrix) float64 {
			predictions := linalg.Product(weights.N(), kernel.Matrix(e.Kernel, x, at).N()).Data
			return linalg.Dot(phi(at), predictions) / linalg.Dot(phi(at), symmetry.Pointwise(f.At)(at))
		}
		ref.Tolerance{Atol: 1e-9}.CheckAll(t, name, []float64{curve.Cross[1], curve.OnDataset[1]}, []float64{learned(ref.Corners(dim)), learned(x)})
		for at, cross := range curve.Cross {
			if !(math.Abs(cross) <= curve.Sharp[at] && curve.Sharp[at] <= curve.Paper[at]) {
				t.Errorf("%s: %g, %g, %g", name, cross, curve.Sharp[at], curve.Paper[at])
			}
		}
	}
}
