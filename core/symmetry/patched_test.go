package symmetry

import (
	"errors"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"kernelscope/core/internal/list"
	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// enumerated returns the eigenvalues of each degree, largest first, from the kernel's matrix on every corner.
func enumerated(k kernel.Kernel, dim int) (byDegree [][]float64) {
	x := ref.Corners(dim)
	matrix := kernel.Matrix(k, x, x)
	for degree := range dim + 1 {
		sets := list.Filter(list.Count(x.Rows), func(set int) bool { return bits.OnesCount(uint(set)) == degree })
		basis := linalg.New(len(sets), x.Rows)
		for i := range basis.Data {
			basis.Data[i] = alternating(bits.OnesCount(uint(sets[i/x.Rows]&(i%x.Rows)))) / float64(x.Rows)
		}
		byDegree = append(byDegree, ref.Must(linalg.Eigenvalues(linalg.Product(linalg.Product(basis.N(), matrix.N()).N(), basis.T()))))
	}
	return byDegree
}

func TestAConvolutionOnTheCubeAgreesWithEnumeration(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		k := ref.SmallConvolution(t)
		space, x := Cube{Dim: k.Dim}.For(k), ref.Corners(k.Dim)
		spectrum, matrix := ref.Must(space.Spectrum(k, k.Dim)), kernel.Matrix(k, x, x)
		near := func(what string, got, want []float64) {
			if len(got) != len(want) || !(floats.Distance(got, want, math.Inf(1)) < 1e-10*spectrum.Trace) {
				t.Fatalf("%s: got %v, want %v", what, got, want)
			}
		}
		near("the trace", []float64{spectrum.Trace}, []float64{floats.Sum(kernel.Diagonal(k, x)) / float64(x.Rows)})
		for degree, want := range enumerated(k, k.Dim) {
			var got []float64
			for _, e := range list.Filter(spectrum.Spaces, func(e Eigenspace) bool { return e.Degree == degree }) {
				value := floats.Sum(list.Known([]float64{e.Eigenvalue()})) // 0 if it is too small to compute
				got = append(got, slices.Repeat([]float64{value}, e.Dimension())...)
				if e.LogEigenvalue+e.LogIrrep > math.Log(spectrum.Trace)+1e-9 {
					t.Fatalf("%s is above its irrep bound", e.Label)
				}
			}
			if slices.Sort(got); spectrum.Unlisted == nil {
				slices.Reverse(got)
				near("the eigenvalues", got, want)
			}
		}

		phi := space.Random(rand.New(rand.NewPCG(1, 1)), rapid.IntRange(0, 3).Draw(t, "degree"))
		smoothed, want := space.Smooth(spectrum, phi), linalg.Product(linalg.FromRows(phi.At(x)).N(), matrix.N()).Data
		got := phi.At(x)
		if smoothed.Shape != nil {
			got = smoothed.Shape(x)
		}
		floats.Scale(smoothed.Gain, got)
		floats.Scale(1/float64(x.Rows), want)
		near("the smoothed feature", got, want)

		u, top := MercerColumns(space, spectrum, x, 256)
		linalg.MulAdd(matrix, -1, u.N(), u.T())
		low := space.Random(rand.New(rand.NewPCG(2, 2)), top).At(x)
		near("what the Mercer columns leave of their degrees", linalg.Product(linalg.FromRows(low).N(), matrix.N()).Data, make([]float64, x.Rows))
	})
}

func TestAFormulaHasTheSpectrumOfTheKernelThatItSpells(t *testing.T) {
	relu := kernel.Network{Activation: kernel.ReLU, Depth: 1, WeightVar: 1, InputScale: 1}
	for text, same := range map[string]kernel.Kernel{
		"exp(-r^2/2)": kernel.Gaussian{Length: 1}, "exp(-r*r/0.08)": kernel.Gaussian{Length: 0.2}, "exp(-r/0.7)": kernel.Laplace{Length: 0.7},
		"(1 + t)^3": kernel.Polynomial{Power: 3, Gamma: 1, Offset: 1}, "cosh(t - 1) + sinh(t - 1)": kernel.Gaussian{Length: 1},
		"(sqrt(1 - t^2) + (pi - acos(t))*t)/(2*pi)": relu, "(1 + sqrt(3)*r)*exp(-sqrt(3)*r)": kernel.Matern{Length: 1, Nu: 1.5},
	} {
		for _, m := range []Measure{Sphere{Dim: 3}, Sphere{Dim: 50}, Cube{Dim: 9}, Tokens{Context: 5, Vocabulary: 4}} {
			got, want := ref.Must(m.Spectrum(kernel.Formula{Text: text}, 4)), ref.Must(m.Spectrum(same, 4))
			for degree, e := range want.Spaces {
				if value := got.Spaces[degree].Eigenvalue(); !(e.Vanishes() && !(value > 0)) {
					ref.Tolerance{Rtol: 1e-6}.Check(t, text, value, e.Eigenvalue())
				}
			}
		}
	}
}

func TestAFormulaThatIsNoKernelIsRefused(t *testing.T) {
	for _, m := range []Measure{Sphere{Dim: 4}, Sphere{Dim: 784}, Cube{Dim: 12}} {
		for _, text := range []string{"1 + t - t^2", "1 + t - 0.1*t^10", "-1", "tanh(2*t)", "cos(3*r^2)"} {
			if _, err := m.Spectrum(kernel.Formula{Text: text}, 1); !errors.As(err, new(*NegativeError)) && !errors.As(err, new(UnknownError)) {
				t.Errorf("%s on %v: %v", text, m, err)
			}
		}
		for _, text := range []string{"abs(t)", "sqrt(t^2)", "1/(1 - 2*t)", "max(0, 1 - r/0.3)", "log(t)", "1/(1 - t)"} {
			if _, err := m.Spectrum(kernel.Formula{Text: text}, 1); !errors.Is(err, ErrRoughFormula) {
				t.Errorf("%s on %v: %v", text, m, err)
			}
		}
	}
	// The Legendre polynomial of degree 2 in three dimensions is a kernel there and below, with eigenvalue 1/5.
	legendre := kernel.Formula{Text: "(3*t^2 - 1)/2"}
	ref.Tolerance{Rtol: 1e-9}.Check(t, "P2", ref.Must(Sphere{Dim: 3}.Spectrum(legendre, 2)).Of(2).Eigenvalue(), 0.2)
	if _, err := (Sphere{Dim: 4}).Spectrum(legendre, 2); !errors.As(err, new(*NegativeError)) {
		t.Errorf("in four dimensions: %v", err)
	}
}
