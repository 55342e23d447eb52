package scaling_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"kernelscope/core/dataset"
	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/random"
	"kernelscope/core/scaling"
	"kernelscope/core/solve"
	"kernelscope/core/symmetry"
	"kernelscope/core/work"
)

const file, budget = "learning-curves", 1 << 28

func TestReferenceTeacherStudent(t *testing.T) {
	type input struct {
		Teacher, Student ref.Kernel
		Seen             int `json:"d_par"`
		Ridge            float64
		Train, Test      ref.Rows
		Z                []float64
	}
	type expected struct {
		Errors, Predictions []float64
		Mean                float64 `json:"mean_error"`
	}
	for _, c := range ref.Section[ref.Curve[input, expected]](t, file, "teacher_student") {
		in, train, test := c.Input, c.Input.Train.Matrix(), c.Input.Test.Matrix()
		lesson := scaling.Lesson{Teacher: in.Teacher.Radial(), Student: in.Student.For(0), Seen: in.Seen, Ridge: in.Ridge}
		if in.Seen == 0 {
			lesson.Seen = train.Cols
		}
		got, err := lesson.Errors(t.Context(), train, test, []int{2, train.Rows}, budget)
		weights := linalg.FromRows(ref.Weights(lesson.Student, train, in.Ridge, in.Z))
		if err != nil {
			t.Fatal(err)
		}
		c.Check(t, "errors", got[1], c.Expected.Errors...)
		c.Check(t, "mean_error", []float64{stat.Mean(got[1], nil)}, c.Expected.Mean)
		c.Check(t, "predictions", linalg.Product(weights.N(), kernel.Matrix(lesson.Student, train, test).N()).Data, c.Expected.Predictions...)
	}
}

func TestReferenceLattice(t *testing.T) {
	type input struct {
		D                int
		M                []int
		Teacher, Student ref.Kernel
	}
	for _, c := range ref.Section[ref.Curve[input, struct{ Errors []float64 }]](t, file, "lattice") {
		got := make([]float64, len(c.Input.M))
		for i, m := range c.Input.M {
			got[i], _ = scaling.LatticeError(t.Context(), c.Input.Teacher.Radial(), c.Input.Student.Radial(), c.Input.D, m)
		}
		c.Check(t, "errors", got, c.Expected.Errors...)
	}
}

func TestReferenceNeighbours(t *testing.T) {
	type input struct {
		Points ref.Rows
		N      []int
		Beta   float64
	}
	type expected struct {
		Delta      []float64
		Dimension  float64 `json:"d_eff"`
		Smoothness float64 `json:"s_eff"`
	}
	for _, c := range ref.Section[ref.Curve[input, expected]](t, file, "nearest_neighbour") {
		x := c.Input.Points.Matrix()
		delta := scaling.NeighbourDistances(squaredDistances(x, x), c.Input.N)
		dimension, _ := scaling.Summarise(c.Input.N, []scaling.Trial{{Errors: delta, Neighbours: delta}}, 0, 0).EffectiveDimension()
		c.Check(t, "delta", delta, c.Expected.Delta...)
		c.Check(t, "d_eff", []float64{dimension}, c.Expected.Dimension)
		c.Check(t, "s_eff", []float64{scaling.EffectiveSmoothness(c.Input.Beta, dimension)}, c.Expected.Smoothness)
	}
	repeated := linalg.Shape([]float64{0, 0, 1, 3, 7, 15}, 6, 1)
	got := scaling.NeighbourDistances(squaredDistances(repeated, repeated), []int{2, 6})
	ref.Tolerance{Atol: 1e-13}.CheckAll(t, "a repeat counts as 0", got, []float64{0, (1 + 2 + 4 + 8) / 6.})
}

func TestReferencePowerLaws(t *testing.T) {
	type input struct {
		N      []int
		Errors [][]float64
		Floor  float64
	}
	type expected struct {
		OK          bool
		Used        []float64 `json:"n_used"`
		Beta, Drift float64
		Prefactor   float64 `json:"ln_prefactor"`
		Fit         float64 `json:"se_fit"`
		Jackknife   float64 `json:"se_jackknife"`
	}
	for _, c := range ref.Section[ref.Curve[input, expected]](t, file, "power_law_fit") {
		law, ok := scaling.FitPowerLaw(c.Input.N, c.Input.Errors, c.Input.Floor)
		if ok != c.Expected.OK {
			t.Errorf("%s: ok = %v", c.ID, ok)
		}
		var used []float64
		for _, n := range law.Sizes {
			used = append(used, float64(n))
		}
		c.Check(t, "n_used", used, c.Expected.Used...)
		c.Check(t, "beta", []float64{law.Beta}, c.Expected.Beta)
		c.Check(t, "ln_prefactor", []float64{law.LogPrefactor}, c.Expected.Prefactor)
		c.Check(t, "se_fit", []float64{law.FitError}, c.Expected.Fit)
		c.Check(t, "se_jackknife", []float64{law.JackknifeError}, c.Expected.Jackknife)
		c.Check(t, "drift", []float64{law.Drift}, c.Expected.Drift)
	}
}

func TestOnlyAStraightFallingCurveIsExtrapolated(t *testing.T) {
	sizes := []int{100, 200, 400, 800}
	law, _ := scaling.FitPowerLaw(sizes, [][]float64{{0.8, 0.4, 0.2, 0.1}}, 0)
	low, estimate, high := law.SamplesFor(0.01)
	ref.Tolerance{Rtol: 1e-9}.CheckAll(t, "samples", []float64{low, estimate, high}, []float64{8000, 8000, 8000})
	for name, curve := range map[string][]float64{"plateau": {0.8, 0.4, 0.33, 0.32}, "rising": {0.1, 0.2, 0.4, 0.8}} {
		if bent, _ := scaling.FitPowerLaw(sizes, [][]float64{curve}, 0); bent.Holds() || !law.Holds() {
			t.Errorf("a %s curve passes for a power law", name)
		}
	}
}

func squaredDistances(a, b linalg.Matrix) linalg.Matrix {
	squares := linalg.New(a.Rows, b.Rows)
	kernel.NewDistances(b).Squared(squares, a, 0)
	return squares
}

// The budgets lead through stored distances, a factor alone, and conjugate gradients without a ridge.
func TestLearningCurveDoesNotDependOnTheBudget(t *testing.T) {
	x := random.Normals(rand.New(rand.NewPCG(1, 1)), 1000, 4)
	d := scaling.OnData{Learner: scaling.Learner{Kernel: kernel.Laplace{Length: 20}}, X: dataset.BlockOf(x), Y: x.Column(0), Tests: 100, Repeats: 2, Sizes: []int{100, 900}}
	want := ref.Must(d.Run(t.Context(), work.NewLocal(2, budget), func(scaling.Curve) {}))
	for _, bytes := range []int{solve.FactorBytes(900), solve.FactorBytes(700)} {
		got := ref.Must(d.Run(t.Context(), ref.Wire{Local: work.NewLocal(2, bytes)}, func(scaling.Curve) {}))
		ref.Tolerance{Rtol: 1e-6}.CheckAll(t, "errors", got.Errors, want.Errors)
		ref.Tolerance{Rtol: 1e-12}.CheckAll(t, "neighbours", got.Neighbours, want.Neighbours)
	}
}

// A student that is its own teacher takes a shorter way. The least ridge changes no digit, but bars that way.
func TestAStudentThatIsItsOwnTeacherGetsTheSameErrors(t *testing.T) {
	rng, sizes := rand.New(rand.NewPCG(1, 2)), []int{3, 40, 300}
	for _, dim := range []int{2, 4, 9} {
		sphere := symmetry.Sphere{Dim: dim}
		train, test := sphere.Sample(rng, 300), sphere.Sample(rng, 30)
		for _, k := range []kernel.Radial{kernel.Laplace{Length: 2}, kernel.Matern{Length: 4, Nu: 1.5}} {
			short := scaling.Lesson{Teacher: k, Student: k, Seen: dim}
			long := scaling.Lesson{Teacher: k, Student: k, Seen: dim, Ridge: math.SmallestNonzeroFloat64}
			got, want := ref.Must(short.Errors(t.Context(), train, test, sizes, budget)), ref.Must(long.Errors(t.Context(), train, test, sizes, budget))
			for i := range sizes {
				ref.Tolerance{Rtol: 1e-6, Atol: 1e-9 * stat.Mean(want[i], nil)}.CheckAll(t, "errors", got[i], want[i])
			}
		}
	}
}

func TestAStudentThatRoundingSpoilsIsRefusedFromAWorker(t *testing.T) {
	lesson := scaling.Lesson{Teacher: kernel.Laplace{Length: 3}, Student: kernel.Gaussian{Length: 3}, Seen: 4}
	s := scaling.OnSphere{Lesson: lesson, Dim: 3, Tests: 20, Repeats: 1, Sizes: []int{10, 20, 400}}
	curve := ref.Must(s.Run(t.Context(), ref.Wire{Local: work.NewLocal(1, budget)}, func(scaling.Curve) {}))
	if _, refused := errors.AsType[*solve.Refusal](curve.Failure); !refused || !(curve.Errors[1] > 0) || curve.Errors[2] >= 0 {
		t.Errorf("errors %v, failure %v", curve.Errors, curve.Failure)
	}
}
