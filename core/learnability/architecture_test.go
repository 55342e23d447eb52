package learnability

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"kernelscope/core/bound"
	"kernelscope/core/internal/list"
	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/symmetry"
	"kernelscope/core/work"
)

// allSequences lists those of a measure.
func allSequences(m symmetry.Tokens) [][]int {
	return list.Map(list.Count(int(math.Pow(float64(m.Vocabulary), float64(m.Context)))), func(code int) []int {
		return list.Map(list.Count(m.Context), func(at int) int { return code / int(math.Pow(float64(m.Vocabulary), float64(at))) % m.Vocabulary })
	})
}

// attentionRows returns every position as a point, with Phi and Y there, an output to a row.
func attentionRows(task symmetry.PreviousToken, sequences [][]int) (x, phi, y linalg.Matrix) {
	l, rows := task.Context, len(sequences)*task.Context
	x, phi, y = linalg.New(rows, 1+l), linalg.New(task.Vocabulary, rows), linalg.New(task.Vocabulary, rows)
	for i, sequence := range sequences {
		task.Fill(phi.ColRange(i*l, (i+1)*l), y.ColRange(i*l, (i+1)*l), sequence, 0)
		for at := range l {
			copy(x.Row(i*l+at), list.Floats(append([]int{at}, sequence...)))
		}
	}
	return x, phi, y
}

func TestThePreviousTokenIsAnEigenfunctionByEnumeration(t *testing.T) {
	for _, m := range []symmetry.Tokens{{Context: 3, Vocabulary: 2}, {Context: 4, Vocabulary: 3}, {Context: 3, Vocabulary: 5}} {
		for _, k := range []kernel.Attention{{Linear: true}, {}} {
			task, exact := symmetry.PreviousToken{Tokens: m}, ref.Tolerance{Atol: 1e-13}
			x, phi, y := attentionRows(task, allSequences(m))
			n := float64(x.Rows)
			exact.CheckAll(t, "norm, overlap and trace", []float64{linalg.Dot(phi.Data, phi.Data) / n, linalg.Dot(phi.Data, y.Data) / n, floats.Sum(kernel.Diagonal(k, x)) / n},
				[]float64{1, task.Overlap(), task.Trace(k)})
			smoothed := linalg.Product(phi.N(), kernel.Matrix(k, x, x).N())
			linalg.Scale(1/n, smoothed.Data)
			linalg.Scale(math.Exp(task.LogEigenvalue(k)), phi.Data)
			exact.CheckAll(t, "K Phi", smoothed.Data, phi.Data)
		}
	}
}

func TestAttentionOnSkewedTextIsExactAndBounded(t *testing.T) {
	task := symmetry.PreviousToken{Tokens: symmetry.Tokens{Context: 4, Vocabulary: 5}}
	rng := rand.New(rand.NewPCG(1, 1))
	text := list.Map(list.Count(5000), func(int) int { return min(4, int(2*rng.ExpFloat64())) })
	for _, k := range []kernel.Attention{{Linear: true}, {}} {
		for _, ridge := range []float64{0.02, 1} {
			a := Attending{Kernel: k, Task: task, Ridge: ridge, Sequences: Windows(rng, text, 4, 200), Sizes: []int{1, 30, 150, 200}}
			e := ref.Must(a.Run(t.Context(), ref.Wire{Local: work.NewLocal(2, 1<<20)}, func(float64) {})) // too little for a factor
			x, phi, y := attentionRows(task, a.Sequences)
			for at, size := range a.Sizes {
				form := 0.0
				for output := range y.Rows {
					form += linalg.Dot(ref.Weights(k, x, ridge, y.Row(output)[:4*size]), phi.Row(output))
				}
				cross := a.feature().Cross(form)
				ref.Tolerance{Atol: Accuracy}.Check(t, "cross", e.Cross[at], cross)
				needed := math.Exp(bound.AttentionDemand(ridge, math.Abs(cross), task).LogSharpSamples(task.LogEigenvalue(k)))
				if cross > e.Sharp[at] || e.Sharp[at] > e.Paper[at] || needed > float64(size)*(1+1e-9) {
					t.Errorf("%d sequences learn %g, with bounds %g and %g, which should take %g", size, cross, e.Sharp[at], e.Paper[at], needed)
				}
			}
		}
	}
}

// skewedCorners are points of the cube, most of whose signs agree.
type skewedCorners struct{ Generated }

func (s skewedCorners) Draw(_ symmetry.Space, n, _ int) (Draw, error) {
	x := ref.SkewedPoints(s.Seed.Stream("data", 0), n, s.Coordinates)
	x.Data = list.Map(x.Data, func(v float64) float64 { return math.Copysign(1, v) / math.Sqrt(float64(x.Cols)) })
	return Draw{X: x}, nil
}

func TestAConvolutionOnSkewedCornersIsExactAndBounded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		k := ref.SmallConvolution(t)
		space := symmetry.Cube{Dim: k.Dim}.For(k)
		e := Experiment{
			Kernel: k, Ridge: rapid.SampledFrom([]float64{0.01, 1}).Draw(t, "ridge"), Space: space, Spectrum: ref.Must(space.Spectrum(k, SpectrumDegree)),
			Points: skewedCorners{Generated{From: space, Coordinates: k.Dim}}, Samples: 40, Repeats: 1, Sizes: []int{3, 40}, Level: 0.5,
			Target: ref.Must(Harmonics(space, 1, []int{1, 2, 3})),
		}
		outcome := ref.Must(e.Run(t.Context(), work.NewLocal(1, 1<<26), Watcher{func(*Outcome) {}, func(float64) {}}))
		x, corners := ref.Must(e.Points.Draw(space, 40, 0)).X, ref.Corners(k.Dim)
		for i, f := range outcome.Features {
			phi, c := e.Target.Parts[i].At, f.Curves[0]
			predictions := linalg.Product(linalg.FromRows(ref.Weights(k, x, e.Ridge, phi(x))).N(), kernel.Matrix(k, x, corners).N())
			want := linalg.Dot(predictions.Data, phi(corners)) / float64(corners.Rows)
			if math.Abs(c.Cross[1]-want) > Accuracy || math.Abs(want) > c.Sharp[1]+1e-9 || c.Sharp[1] > c.Paper[1] {
				t.Fatalf("degree %d: got %g, want %g, with bounds %g and %g", f.Degree, c.Cross[1], want, c.Sharp[1], c.Paper[1])
			}
		}
	})
}

func TestTheCountingBoundHoldsOnSkewedData(t *testing.T) {
	const dim = 5
	sphere, k := symmetry.Sphere{Dim: dim}, kernel.Laplace{Length: 1}
	space := ref.Must(sphere.Spectrum(k, 2)).Of(2)
	rng := rand.New(rand.NewPCG(2, 2))
	distinct := sphere.Sample(rng, 60)
	for i := range distinct.Rows { // towards one pole, with no copies, which ridge 0 forbids
		distinct.Row(i)[0] += 0.7
	}
	_ = sphere.Place(distinct, 0)
	basis := linalg.New(distinct.Rows, space.Dimension())
	sphere.Basis(basis, distinct, space)
	for _, ridge := range []float64{0, 0.01, 10} {
		for _, size := range []int{1, 7, 14, 60} {
			mean := 0.0
			for j := range basis.Cols {
				phi := basis.Column(j)[:size]
				mean += space.Eigenvalue() * linalg.Dot(ref.Weights(k, distinct, ridge, phi), phi) / float64(basis.Cols)
			}
			counting := bound.Counting{Eigenspace: space, Ridge: ridge}
			limit := counting.Mean(float64(size))
			if mean > limit || ridge == 10 && size == 1 && mean < 0.9*limit { // there it is tight
				t.Errorf("ridge %g, %d samples: the mean is %g, and its bound %g", ridge, size, mean, limit)
			}
			if limit < 1 {
				ref.Tolerance{Rtol: 1e-9}.Check(t, "its inverse", math.Exp(counting.LogSamples(limit)), float64(size))
			}
		}
	}
}
