package symmetry_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"kernelscope/core/formula"
	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/symmetry"
)

type spectrumCase struct {
	ref.Tolerance
	Kernel           ref.Kernel
	D, L, V          int
	Coefficients     []float64
	Variance, Length float64
	Degrees          []int
	Log10            []*float64 `json:"log10_lambda"`
}

func TestReferenceSpectra(t *testing.T) {
	for section, build := range map[string]func(spectrumCase) (symmetry.Measure, kernel.Kernel){
		"sphere_spectrum": func(c spectrumCase) (symmetry.Measure, kernel.Kernel) {
			return symmetry.Sphere{Dim: c.D}, c.Kernel.For(c.D)
		},
		"cube_spectrum": func(c spectrumCase) (symmetry.Measure, kernel.Kernel) {
			return symmetry.Cube{Dim: c.D}, c.Kernel.For(c.D)
		},
		"token_spectrum": func(c spectrumCase) (symmetry.Measure, kernel.Kernel) {
			return symmetry.Tokens{Context: c.L, Vocabulary: c.V}, kernel.Series{Coefficients: c.Coefficients}
		},
		"gaussian_spectrum": func(c spectrumCase) (symmetry.Measure, kernel.Kernel) {
			k := kernel.Gaussian{Length: c.Length}
			return symmetry.Gaussian{Dim: c.D, Variance: c.Variance}.For(k), k
		},
	} {
		for _, c := range ref.Section[spectrumCase](t, "learnability", section) {
			measure, k := build(c)
			spectrum, err := measure.Spectrum(k, c.Degrees[len(c.Degrees)-1])
			if err != nil {
				t.Fatal(err)
			}
			for i, degree := range c.Degrees {
				want := math.Inf(-1)
				if c.Log10[i] != nil {
					want = *c.Log10[i]
				}
				c.Check(t, fmt.Sprintf("%s %v d=%d l=%d", section, c.Kernel, c.D, degree), spectrum.Of(degree).LogEigenvalue/math.Ln10, want)
			}
		}
	}
}

func TestReferenceMultiplicities(t *testing.T) {
	for _, c := range ref.Section[struct {
		ref.Tolerance
		D, L  int
		Exact string
		Ln    float64
	}](t, "learnability", "multiplicity") {
		sphere := symmetry.Sphere{Dim: c.D}
		dimension := symmetry.Eigenspace{LogDimension: sphere.LogMultiplicity(c.L)}.Dimension()
		c.Check(t, "ln N", sphere.LogMultiplicity(c.L), c.Ln)
		if len(c.Exact) < 13 && strconv.Itoa(dimension) != c.Exact {
			t.Errorf("N(%d, %d) = %d, want %s", c.D, c.L, dimension, c.Exact)
		}
	}
	ref.Tolerance{Rtol: 1e-13}.Check(t, "past float64", symmetry.Sphere{Dim: 3072}.LogMultiplicity(200), 749.123124308223)
	ref.Tolerance{Rtol: 1e-13}.Check(t, "past int64", math.Exp(symmetry.Sphere{Dim: 784}.LogMultiplicity(9)), 322776587659214472000)
}

func TestReferenceFeatures(t *testing.T) {
	for _, c := range ref.Section[struct {
		ref.Tolerance
		Kind                         string
		L                            int
		W, X                         ref.Rows
		Weights                      []float64 `json:"c"`
		C                            ref.Rows  `json:"C"`
		B, Y, Phi, Phi1, Phi2        []float64
		A, Ridge, Mean, Norm1, Norm2 float64
	}](t, "learnability", "features") {
		x := c.X.Unit()
		sphere, q := symmetry.Sphere{Dim: x.Cols}, symmetry.Quadratic{A: c.A, B: c.B, C: c.C.Matrix()}
		switch c.Kind {
		case "zonal":
			c.CheckAll(t, "zonal", sphere.Harmonic(c.L, c.W.Unit(), c.Weights)(x), c.Phi)
			continue
		case "surrogate":
			q = symmetry.SurrogateQuadratic(x, ref.Weights(kernel.Surrogate(), x, c.Ridge, c.Y))
		}
		for degree, want := range [][]float64{nil, c.Phi1, c.Phi2} {
			phi, norm := q.Project(sphere, degree)
			c.Check(t, c.Kind+" norm", norm, math.Abs([]float64{c.Mean, c.Norm1, c.Norm2}[degree]))
			if degree > 0 {
				c.CheckAll(t, c.Kind, phi.At(x), want)
			}
		}
	}
}

type space struct {
	symmetry.Space
	kernel kernel.Kernel
}

func spaces(dim int) map[string]space {
	bell, linear := kernel.Gaussian{Length: 1.5}, kernel.Linear(dim)
	return map[string]space{
		"sphere": {symmetry.Sphere{Dim: dim}, bell}, "cube": {symmetry.Cube{Dim: dim}, bell},
		"hermite": {symmetry.Gaussian{Dim: dim, Variance: 0.5}.For(linear), linear}, "bells": {symmetry.Gaussian{Dim: dim, Variance: 0.5}.For(bell), bell},
	}
}

func TestPartsOfAPolynomialSumToIt(t *testing.T) {
	f, err := formula.Parse("(x1 - 2*x2 + 0.5)^3 * x3 - X1^2/4", 4)
	if err != nil {
		t.Fatal(err)
	}
	for name, s := range spaces(4) {
		x := s.Sample(rand.New(rand.NewPCG(1, 1)), 5)
		sum := make([]float64, x.Rows)
		for degree := range 41 { // the bells' expansion is infinite, and converges geometrically
			if phi, norm := s.Project(f.Polynomial, degree); phi.At != nil {
				linalg.AddScaled(norm, phi.At(x), sum)
			}
		}
		ref.Tolerance{Atol: 1e-6}.CheckAll(t, name, sum, symmetry.Pointwise(f.At)(x))
	}
}

// Sampling is the independent method here: unit norms, overlaps, and the eigenvalue equation itself.
func TestEigenfunctionsBySampling(t *testing.T) {
	const n = 100000
	f, _ := formula.Parse("x1*x2 + x1^2 + x3", 3)
	for name, s := range spaces(3) {
		rng := rand.New(rand.NewPCG(2, 2))
		x := s.Sample(rng, n)
		spectrum, _ := s.Spectrum(s.kernel, 2)
		atFirst, noise := kernel.Matrix(s.kernel, x.RowRange(0, 1), x).Data, ref.Tolerance{Rtol: 0.03, Atol: 0.008}
		for degree := 1; degree <= 2; degree++ {
			projected, norm := s.Project(f.Polynomial, degree)
			noise.Check(t, name+" overlap", linalg.Dot(projected.At(x), symmetry.Pointwise(f.At)(x))/n, norm)
			for _, phi := range [][]float64{projected.At(x), s.Random(rng, degree).At(x)} {
				noise.Check(t, name+" norm", linalg.Dot(phi, phi)/n, 1)
				noise.Check(t, name+" eigenvalue", linalg.Dot(atFirst, phi)/n, s.Smooth(spectrum, symmetry.Feature{Degree: degree}).Gain*phi[0])
			}
		}
		for i := range spectrum.Spaces {
			spectrum.Spaces[i].LogEigenvalue = 0
		}
		u, _ := symmetry.MercerColumns(s, spectrum, x, 256)
		gram := linalg.Product(u.T(), u.N())
		for i := range gram.Rows {
			gram.Row(i)[i] -= n
		}
		ref.Tolerance{Atol: 0.04 * n}.CheckAll(t, name+" basis", gram.Data, make([]float64, len(gram.Data)))
	}
}

func TestEstimatedOverlapCoversTheClosedForm(t *testing.T) {
	// On the 2-sphere x1 is uniform, so sign(x1) overlaps sqrt(3) x1 by sqrt(3)/2, and has no even part.
	f, _ := formula.Parse("sign(x1)", 3)
	rng := rand.New(rand.NewPCG(3, 3))
	odd, err := symmetry.EstimatePart(t.Context(), symmetry.Sphere{Dim: 3}, f, 1, rng)
	if err != nil || odd.Error > 0.002 || math.Abs(odd.Overlap-math.Sqrt(3)/2) > 4*odd.Error {
		t.Errorf("overlap %g +- %g, %v", odd.Overlap, odd.Error, err)
	}
	if even, _ := symmetry.EstimatePart(t.Context(), symmetry.Sphere{Dim: 3}, f, 2, rng); even.Feature.At != nil {
		t.Error("an odd function has a quadratic part")
	}
	f, _ = formula.Parse("abs(x1) + x2", 3)
	if cubic, _ := symmetry.EstimatePart(t.Context(), symmetry.Sphere{Dim: 3}, f, 3, rng); cubic.Feature.At != nil {
		t.Error("rounding passes for a cubic part")
	}
}

func TestCopyingAgainstFullEnumeration(t *testing.T) {
	for _, c := range []struct {
		context, vocabulary int
		kernel.Kernel
	}{{4, 3, kernel.Surrogate()}, {4, 3, kernel.Polynomial{Power: 5, Gamma: 0.3, Offset: 0.7}}, {3, 4, kernel.Gaussian{Length: 1}}, {4, 3, kernel.Bag{Vocabulary: 3}}, {3, 5, kernel.Bag{Vocabulary: 5}}} {
		task := ref.Must(symmetry.Copying{Tokens: symmetry.Tokens{Context: c.context, Vocabulary: c.vocabulary}}.Under(c.Kernel))
		n, width := int(math.Pow(float64(task.Vocabulary), float64(task.Context))), task.Context*task.Vocabulary
		all, phi, y, smoothed := make([][]int, n), linalg.New(n, width), linalg.New(n, width), linalg.New(n, width)
		for i := range all {
			for rest := i; len(all[i]) < task.Context; rest /= task.Vocabulary {
				all[i] = append(all[i], rest%task.Vocabulary)
			}
			task.Feature(phi.Row(i), all[i])
			task.Target(y.Row(i), all[i])
			task.Smoothed(smoothed.Row(i), all[i])
		}
		k, exact := kernel.Matrix(c.Kernel, task.Points(all), task.Points(all)), ref.Tolerance{Atol: 1e-13}
		linalg.Scale(1/float64(n), k.Data)
		exact.CheckAll(t, "K Phi", smoothed.Data, linalg.Product(k.N(), phi.N()).Data)
		exact.Check(t, "norm", linalg.Dot(phi.Data, phi.Data)/float64(n), 1)
		exact.Check(t, "overlap", linalg.Dot(phi.Data, y.Data)/float64(n), task.Overlap())
		exact.Check(t, "rayleigh", linalg.Dot(phi.Data, smoothed.Data)/float64(n), task.Gain())
		if task.Gain() > task.Trace/task.Dimension() {
			t.Error("the irrep bound fails")
		}
	}
}
