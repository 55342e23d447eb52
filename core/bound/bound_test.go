package bound_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"kernelscope/core/bound"
	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/symmetry"
)

func exactForm(k kernel.Kernel, x linalg.Matrix, ridge float64, phi, y []float64) float64 {
	return linalg.Dot(ref.Weights(k, x, ridge, y), phi)
}

func sums(phi, y []float64) bound.Sums {
	return bound.Sums{PhiPhi: linalg.Dot(phi, phi), PhiY: linalg.Dot(phi, y), YY: linalg.Dot(y, y)}
}

type harmonicCase struct {
	ref.Tolerance
	Kernel     ref.Kernel
	X          ref.Rows
	Ridge, Eps float64
	Terms      []struct {
		L      int
		W      ref.Rows
		C      []float64
		Weight float64
	}
	Prefixes                                               []int
	Eigenvalue                                             float64
	Phi, Y, Numerator, Cross, Eq7, Sharp, Norm, Eq33, Eq36 []float64
	OnDataset                                              []float64 `json:"on_dataset"`
	Ratio                                                  []float64 `json:"ratio_eq46"`
	Samples                                                []float64 `json:"pstar_eq8"`
	LowRank                                                []float64 `json:"sharp_degree1"`
	Eq35                                                   []float64 `json:"eq35_estimate"`
}

func (c harmonicCase) setUp() (x linalg.Matrix, k kernel.Kernel, spectrum symmetry.Spectrum, parts []bound.Component, phis [][]float64, y []float64) {
	x = c.X.Unit()
	sphere := symmetry.Sphere{Dim: x.Cols}
	k, y = c.Kernel.For(x.Cols), make([]float64, x.Rows)
	spectrum, _ = sphere.Spectrum(k, 8)
	for i, term := range c.Terms {
		phis = append(phis, sphere.Harmonic(term.L, term.W.Unit(), term.C)(x))
		parts = append(parts, bound.Component{Eigenvalue: spectrum.Of(term.L).Eigenvalue(), Overlap: term.Weight})
		linalg.AddScaled(term.Weight, phis[i], y)
	}
	return x, k, spectrum, parts, phis, y
}

func TestReferenceLearnability(t *testing.T) {
	for _, c := range ref.Section[harmonicCase](t, "learnability", "learnability") {
		x, k, _, parts, phis, y := c.setUp()
		f := bound.Feature{Eigenvalue: parts[0].Eigenvalue, Overlap: parts[0].Overlap, Ridge: c.Ridge}
		c.Check(t, "eigenvalue", f.Eigenvalue, c.Eigenvalue)
		c.CheckAll(t, "phi", phis[0], c.Phi)
		c.CheckAll(t, "y", y, c.Y)
		for i, n := range c.Prefixes {
			q := exactForm(k, x, c.Ridge, phis[0], y[:n])
			c.Check(t, "numerator", f.Eigenvalue*q, c.Numerator[i])
			c.Check(t, "cross", f.Cross(q), c.Cross[i])
			c.Check(t, "on dataset", f.OnDataset(q, sums(phis[0][:n], y[:n])), c.OnDataset[i])
		}
	}
}

func TestReferenceBounds(t *testing.T) {
	for _, c := range ref.Section[harmonicCase](t, "learnability", "bounds") {
		x, k, spectrum, parts, phis, y := c.setUp()
		f := bound.Feature{Eigenvalue: parts[0].Eigenvalue, Overlap: parts[0].Overlap, Ridge: c.Ridge}
		u, top := symmetry.MercerColumns(symmetry.Sphere{Dim: x.Cols}, spectrum, x, x.Cols+1)
		lowRank := bound.NewLowRank(u, linalg.FromRows(phis[0], y).Transpose(), c.Ridge, c.Prefixes[1:2])
		var extra []bound.Term
		if c.Terms[0].L > top {
			extra = []bound.Term{{Eigenvalue: f.Eigenvalue}}
		}
		for i, n := range c.Prefixes {
			s := sums(phis[0][:n], y[:n])
			demand := bound.Demand{Ridge: c.Ridge, Level: 1 - c.Eps, Overlap: f.Overlap, FeatureNorm: math.Sqrt(s.PhiPhi / float64(n)), TargetNorm: math.Sqrt(s.YY / float64(n))}
			c.Check(t, "eq 7", f.Paper(s), c.Eq7[i])
			c.Check(t, "eq 46", f.Ratio(exactForm(k, x, c.Ridge, phis[0], y[:n]), s), c.Ratio[i])
			c.Check(t, "eq 8", math.Exp(demand.LogPaperSamples(math.Log(f.Eigenvalue))), c.Samples[i])
			c.Check(t, "sharp", f.Sharp(s), c.Sharp[i])
			c.Check(t, "low rank", lowRank.Bound(f, 0, 1, extra, n), c.LowRank[i])
			c.Check(t, "norm", f.Norm(s.YY), c.Norm[i])
		}
	}
}

func TestReferenceSpreadTargets(t *testing.T) {
	for _, c := range ref.Section[harmonicCase](t, "learnability", "multispectral") {
		x, k, _, parts, phis, y := c.setUp()
		f, weights := bound.Combine(c.Ridge, parts[:2])
		phi := make([]float64, x.Rows)
		for j, weight := range weights {
			linalg.AddScaled(weight, phis[j], phi)
		}
		for i, n := range c.Prefixes {
			s := sums(phi[:n], y[:n])
			estimate, eq36 := bound.Spread(c.Ridge, parts[:2], []float64{linalg.Dot(phis[0][:n], phis[0]), linalg.Dot(phis[1][:n], phis[1])}, s.YY)
			c.CheckAll(t, "cross, eq 33, 35, 36, sharp, norm",
				[]float64{f.Cross(exactForm(k, x, c.Ridge, phi, y[:n])), f.Paper(s), estimate, eq36, f.Sharp(s), f.Norm(s.YY)},
				[]float64{c.Cross[i], c.Eq33[i], c.Eq35[i], c.Eq36[i], c.Sharp[i], c.Norm[i]})
		}
	}
}

func TestReferenceEffectiveRidge(t *testing.T) {
	for _, c := range ref.Section[struct {
		ref.Tolerance
		Kernel    ref.Kernel
		D         int
		Ridge     float64
		MaxDegree int `json:"max_degree"`
		P, Kappa  []float64
	}](t, "learnability", "kappa") {
		sphere := symmetry.Sphere{Dim: c.D}
		spectrum, _ := sphere.Spectrum(c.Kernel.For(c.D), c.MaxDegree)
		for i, p := range c.P {
			c.Check(t, "kappa", bound.NewEffectiveRidge(spectrum, c.Ridge).Kappa(p), c.Kappa[i])
		}
	}
}

func TestReferenceManifold(t *testing.T) {
	for _, c := range ref.Section[struct {
		ref.Tolerance
		D                             int
		X1                            []float64
		Ridge, Eps, Cross, Eq7, Sharp float64
		Samples                       float64 `json:"pstar_eq8"`
	}](t, "learnability", "linear_manifold") {
		f, s := bound.Feature{Eigenvalue: 1 / float64(c.D), Overlap: 1, Ridge: c.Ridge}, sums(c.X1, c.X1)
		norm := math.Sqrt(s.YY / float64(len(c.X1)))
		demand := bound.Demand{Ridge: c.Ridge, Level: 1 - c.Eps, Overlap: 1, FeatureNorm: norm, TargetNorm: norm}
		q := exactForm(kernel.Linear(c.D), linalg.Shape(c.X1, len(c.X1), 1), c.Ridge, c.X1, c.X1)
		c.CheckAll(t, "manifold", []float64{f.Cross(q), f.Paper(s), f.Sharp(s), math.Exp(demand.LogPaperSamples(math.Log(f.Eigenvalue)))},
			[]float64{c.Cross, c.Eq7, c.Sharp, c.Samples})
	}
}

func TestReferenceParity(t *testing.T) {
	for _, c := range ref.Section[struct {
		ref.Tolerance
		D      int
		Kernel ref.Kernel
		X      ref.Rows
		Ridge  float64
		Norm   float64 `json:"log10_nhat"`
		N      float64 `json:"log10_N"`
		Eq20   float64 `json:"log10_eq20"`
		Eq22   float64 `json:"log10_eq22"`
		Sphere float64 `json:"cross_sphere"`
		Cube   float64 `json:"cross_cube"`
	}](t, "learnability", "parity") {
		sphere := symmetry.Sphere{Dim: c.D}
		norm, count := sphere.LogParityNorm(), sphere.LogMultiplicity(c.D)
		logs := []float64{norm, count, norm + count, bound.LogParityAsymptote(c.D)}
		linalg.Scale(1/math.Ln10, logs)
		ref.Tolerance{Atol: c.Atol}.CheckAll(t, "logs", logs, []float64{c.Norm, c.N, c.Eq20, c.Eq22})
		if c.X == nil {
			continue
		}
		y := make([]float64, len(c.X))
		for i, row := range c.X {
			y[i] = 1
			for _, sign := range row {
				y[i] *= sign
			}
		}
		k := c.Kernel.For(c.D)
		q := exactForm(k, c.X.Unit(), c.Ridge, y, y)
		round, _ := sphere.Spectrum(k, c.D)
		square, _ := symmetry.Cube{Dim: c.D}.Spectrum(k, c.D)
		c.CheckAll(t, "cross", []float64{round.Of(c.D).Eigenvalue() * q / math.Exp(norm), square.Of(c.D).Eigenvalue() * q}, []float64{c.Sphere, c.Cube})
	}
}

func TestReferenceCopying(t *testing.T) {
	for _, c := range ref.Section[struct {
		ref.Tolerance
		Kernel                                      string
		L, V                                        int
		Tokens                                      [][]int
		Ridge, Eps, Overlap, Trace, Rayleigh, Cross float64
		Irrep                                       float64 `json:"irrep_bound"`
		PhiSquare                                   float64 `json:"data_phi2"`
		Norm                                        float64 `json:"bound_norm"`
		NormSamples                                 float64 `json:"pstar_norm_irrep"`
		Eq7                                         float64 `json:"bound_eq7"`
		Eq8                                         float64 `json:"pstar_eq8"`
	}](t, "learnability", "copying") {
		var k kernel.Kernel = kernel.Surrogate()
		if c.Kernel == "bag" {
			k = kernel.Bag{Vocabulary: c.V}
		}
		task, n := ref.Must(symmetry.Copying{Tokens: symmetry.Tokens{Context: c.L, Vocabulary: c.V}}.Under(k)), len(c.Tokens)
		phi, y, smoothed := linalg.New(n, c.L*c.V), linalg.New(n, c.L*c.V), linalg.New(n, c.L*c.V)
		for i, sequence := range c.Tokens {
			task.Feature(phi.Row(i), sequence)
			task.Target(y.Row(i), sequence)
			task.Smoothed(smoothed.Row(i), sequence)
		}
		weights := y.Transpose()
		for output := range weights.Rows {
			copy(weights.Row(output), ref.Weights(k, task.Points(c.Tokens), c.Ridge, weights.Row(output)))
		}
		f, s := bound.Feature{Eigenvalue: task.Gain(), Overlap: task.Overlap(), Ridge: c.Ridge}, sums(phi.Data, y.Data)
		demand, irrep := bound.CopyingDemand(c.Ridge, 1-c.Eps, c.L, c.V), bound.LogIrrep(task.Trace, math.Log(task.Dimension()))
		c.CheckAll(t, c.Kernel, []float64{
			f.Overlap, task.Trace, f.Eigenvalue, math.Exp(irrep), s.PhiPhi / float64(n),
			linalg.Dot(smoothed.Transpose().Data, weights.Data) / f.Overlap, f.Norm(s.YY), math.Exp(demand.LogNormSamples(irrep)),
		}, []float64{c.Overlap, c.Trace, c.Rayleigh, c.Irrep, c.PhiSquare, c.Cross, c.Norm, c.NormSamples})
		if demand.FeatureNorm = math.Sqrt(s.PhiPhi / float64(n)); task.IsEigenfunction() {
			c.CheckAll(t, "eq 7 and 8", []float64{f.Paper(s), math.Exp(demand.LogPaperSamples(math.Log(f.Eigenvalue)))}, []float64{c.Eq7, c.Eq8})
		}
	}
}

func TestBoundsAreOrdered(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		sphere, n := symmetry.Sphere{Dim: rapid.IntRange(2, 9).Draw(t, "dim")}, rapid.IntRange(1, 80).Draw(t, "samples")
		k, ridge, degree := ref.AnyKernel(sphere.Dim).Draw(t, "kernel"), math.Pow(10, rapid.Float64Range(-3, 2).Draw(t, "log ridge")), rapid.IntRange(1, 4).Draw(t, "degree")
		x := ref.SkewedPoints(rng, n, sphere.Dim)
		phi, y := sphere.Random(rng, degree).At(x), sphere.Random(rng, degree+1).At(x)
		overlap := rapid.SampledFrom([]float64{1, -0.3}).Draw(t, "overlap")
		linalg.Combine(overlap, phi, rapid.SampledFrom([]float64{0, 2}).Draw(t, "other part"), y)

		spectrum, _ := sphere.Spectrum(k, 4)
		f, s := bound.Feature{Eigenvalue: spectrum.Of(degree).Eigenvalue(), Overlap: overlap, Ridge: ridge}, sums(phi, y)
		u, top := symmetry.MercerColumns(sphere, spectrum, x, 256)
		var extra []bound.Term
		if degree > top {
			extra = []bound.Term{{Eigenvalue: f.Eigenvalue}}
		}
		lowRank := bound.NewLowRank(u, linalg.FromRows(phi, y).Transpose(), ridge, nil)
		chain := []float64{math.Abs(f.Cross(exactForm(k, x, ridge, phi, y))), lowRank.Bound(f, 0, 1, extra, n), f.Sharp(s), min(f.Paper(s), f.Norm(s.YY))}
		for i := range 3 {
			if !(chain[i] <= chain[i+1]*(1+1e-7)+1e-12) {
				t.Fatalf("|cross|, low rank, rank one, paper = %v", chain)
			}
		}
		if earlier := lowRank.Bound(f, 0, 1, extra, n/2); !(earlier <= chain[1]*(1+1e-7)) {
			t.Fatalf("the bound fell from %g to %g", earlier, chain[1])
		}
	})
}

func TestFirstReach(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, power := rapid.IntRange(1, 5000).Draw(t, "answer"), rapid.Float64Range(0.1, 30).Draw(t, "power")
		f := func(n int) float64 { return math.Pow(float64(n), power) }
		if got := bound.FirstReach(f, f(want), 0, 5000); got != want {
			t.Fatalf("got %d", got)
		}
	})
}
