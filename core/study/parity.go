package study

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"kernelscope/core/bound"
	"kernelscope/core/chart"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/solve"
	"kernelscope/core/symmetry"
)

func parity() *Study {
	return &Study{
		Name: "parity", Title: "Parity", run: runParity,
		About: "The product of d signs (section 4.2): exponentially hard on any data, even when the error on that data is small.",
		Params: slices.Concat(
			[]Param{dim.byDefault("10").with(func(p *Param) { p.Min, p.Slider, p.Log = 2, [2]float64{2, 40}, false }), {
				Name: "mixing", Label: "Mixing α", Group: dataGroup, Default: "0.05", Min: 0, Max: 1, Slider: [2]float64{0, 1},
				Help: "The share of inputs drawn uniformly from the cube. In the rest all coordinates are equal.",
			}},
			vignetteParams("2,000", 5000), kernelParams, []Param{ridge, level, measure.only("sphere", "cube").folded().with(func(p *Param) {
				p.Help = "The measure on which learning is judged: the sphere through the cube’s corners, as in the paper, or the cube itself."
			})}),
		Presets: []Preset{{"Correlated data", ""}, {"Uniform, d = 4", "dim=4&mixing=1"}, {"d = 100", "dim=100&samples=0"}},
	}
}

const (
	maxParityDim  = 100  // of exact regression
	parityCorners = 1024 // on which the error is measured: all of them, if there are no more
)

func parityDemand(r *run, d int) (logNorm, irrep float64) {
	sphere := symmetry.Sphere{Dim: d}
	demand := bound.Demand{Ridge: r.Float("ridge"), Level: r.Float("level"), Overlap: 1, FeatureNorm: 1, TargetNorm: 1}
	logNorm = sphere.LogParityNorm()
	return logNorm, demand.LogPaperSamples(-sphere.LogMultiplicity(d)) + logNorm
}

func runParity(r *run) error {
	d := r.int("dim")
	if r.Float("ridge") == 0 {
		return uncoveredError(noRidgeNote)
	}
	k, err := r.kernel(d)
	if err != nil {
		return err
	}
	sizes, err := r.prefixSizes(2000, math.MaxInt32)
	if err != nil {
		return err
	}
	logNorm, irrep := parityDemand(r, d)
	irrep -= math.Log(k.Diagonal(1))
	r.set("log10_irrep_samples", irrep/math.Ln10)
	r.Answer = fmt.Sprintf("%s of parity on %s bits takes at least %s samples.", share(r.Float("level")), count(d), atLeast(irrep))
	r.Detail = fmt.Sprintf("At ridge %s, judged on the whole sphere, for any data on the cube and any rotation-invariant kernel of this size (eq 20).", chart.Number(r.Float("ridge")))
	r.trend = []metric{{neededAxis, "", "proved", chart.Solid, irrep / math.Ln10}}
	r.plotParity(k, d)
	r.note("The paper’s eq 22 is an asymptote that lies above eq 20, so it is no bound. P counts repeated points, which is how it can exceed 2ᵈ.")
	switch {
	case sizes == nil:
		return nil
	case d > maxParityDim:
		r.notef("Exact regression is run up to d = %d; past that there is only the bound.", maxParityDim)
		return nil
	case r.Values.Text("measure") == "cube":
		logNorm = 0
	}
	r.publish()
	return r.regressParity(k, sizes, logNorm)
}

func (r *run) plotParity(k kernel.Kernel, here int) {
	t, scale := newTable("by_dim", "dim", "log10_irrep_samples", "log10_asymptote"), math.Log(k.Diagonal(1))
	top := max(40, here)
	for d := 2; d < top+top/40; d += top / 40 {
		_, irrep := parityDemand(r, d)
		t.add(float64(d), (irrep-scale)/math.Ln10, (bound.LogParityAsymptote(d)+math.Log(r.Float("ridge")*r.Float("level"))-scale)/math.Ln10)
	}
	figure := chart.Figure{X: chart.Axis{Label: "Bits, d", Whole: true}, Y: neededAxis, Rules: []chart.Rule{{Kind: "your setting", Color: chart.Ink, At: float64(here)}}}
	figure.Add("", "eq 20 (proved)", 0, chart.Solid, t.Columns[0].Numbers, t.Columns[1].Numbers)
	figure.Add("", "eq 22 (asymptote)", 1, chart.Dotted, t.Columns[0].Numbers, t.Columns[2].Numbers)
	r.Tables, r.Figures = append(r.Tables, t), append(r.Figures, figure)
}

func signProduct(x []float64) float64 {
	product := 1.0
	for _, v := range x {
		product *= math.Copysign(1, v)
	}
	return product
}

// mixture draws the training points, and returns test points with their weights under the same distribution.
func (r *run) mixture(n int) (train, test linalg.Matrix, weights []float64) {
	d, mixing := r.int("dim"), r.Float("mixing")
	cube, side, rng := symmetry.NewCube(d), 1/math.Sqrt(r.Float("dim")), r.stream("mixing", 0)
	train = cube.Sample(r.stream("data", 0), n)
	for i := range n {
		if rng.Float64() >= mixing {
			copy(train.Row(i), slices.Repeat(train.Row(i)[:1], d))
		}
	}
	corners := min(parityCorners, 1<<min(d, 30))
	test = cube.Sample(r.stream("test", 0), 2+corners)
	for i := 0; i < corners && corners == 1<<min(d, 30); i++ {
		for j := range d {
			test.Set(2+i, j, side*float64(1-2*(i>>j&1)))
		}
	}
	copy(test.Data, slices.Concat(slices.Repeat([]float64{side}, d), slices.Repeat([]float64{-side}, d)))
	return train, test, append([]float64{(1 - mixing) / 2, (1 - mixing) / 2}, slices.Repeat([]float64{mixing / float64(corners)}, corners)...)
}

func (r *run) regressParity(k kernel.Kernel, sizes []int, logNorm float64) error {
	d, n, norm := r.int("dim"), sizes[len(sizes)-1], math.Exp(logNorm)
	m, _ := r.measureFor(d, k) // d is at least 2
	spectrum, err := r.spectrum(m, k, d, d)
	if err != nil {
		return err
	}
	train, test, weights := r.mixture(n)
	y, truth := symmetry.Pointwise(signProduct)(train), symmetry.Pointwise(signProduct)(test)
	factor, cross := solve.KernelFactor(k, train, r.Float("ridge"), nil), k.Matrix(test, train)
	v := vignette{Feature: bound.Feature{Eigenvalue: spectrum.Eigenvalue(d), Overlap: math.Sqrt(norm), Ridge: r.Float("ridge")}, sizes: sizes, eigenfunction: true}
	var losses []float64
	for _, size := range sizes {
		r.progress("Solving", math.Pow(float64(size)/float64(n), 3))
		alpha := linalg.FromRows(y[:size])
		if err := factor.Solve(r.ctx, alpha); err != nil {
			return blameRidge(err)
		}
		mse, p := 0.0, float64(size)
		for i, weight := range weights {
			mse += weight * math.Pow(linalg.Dot(alpha.Data, cross.Row(i))-truth[i], 2)
		}
		losses, v.sums = append(losses, mse), append(v.sums, bound.Sums{PhiPhi: p / norm, PhiY: p / v.Overlap, YY: p})
		v.cross = append(v.cross, v.Cross(linalg.Dot(alpha.Data, y)/v.Overlap))
	}
	exact := math.Log(r.Float("ridge")*r.Float("level")) + logNorm - spectrum.LogEigenvalues[d]
	if r.set("log10_paper_samples", exact/math.Ln10); math.IsInf(exact, 1) {
		r.Answer = fmt.Sprintf("This kernel never learns parity on %d bits: its eigenvalue is 0.", d)
		r.note("The eigenvalue is 0, so the bound from it is infinite.")
	} else {
		r.Answer = fmt.Sprintf("%s of parity on %d bits takes this kernel at least %s samples.", share(r.Float("level")), d, atLeast(exact))
	}
	r.Detail = fmt.Sprintf("At ridge %s, judged on %s, for any data on the cube. On the sphere, no rotation-invariant kernel of this size can do with fewer than %s (eq 20).",
		chart.Number(r.Float("ridge")), measureNames[r.Values.Text("measure")], atLeast(r.Value("log10_irrep_samples")*math.Ln10))
	v.draw(r, fmt.Sprintf("Parity of %d bits, mixing %s", d, r.Values.Text("mixing")), "parity learned")
	r.Tables[0].Columns = append(r.Tables[0].Columns, numbers("data_mse", losses))
	r.Figures[0].Y.Label = "Learnability, and mean squared error"
	widen(&r.Figures[0].Y, losses)
	r.Figures[0].Add("error on the data", measuredKind, 1, chart.Dot, toFloats(sizes), losses)
	r.notef("After %s samples the mean squared error on the data’s own distribution is %s, while the learnability of parity is %s.",
		count(n), chart.Number(losses[len(losses)-1]), chart.Number(v.cross[len(losses)-1]))
	return nil
}

// blameRidge explains a matrix that cannot be solved.
func blameRidge(err error) error {
	singular, uncertified := new(solve.SingularError), new(solve.UncertifiedError)
	switch {
	case errors.As(err, &singular):
		return blame("ridge", "%s; use a larger ridge, or a kernel of shorter length", err)
	case errors.As(err, &uncertified):
		return blame("ridge", "%s", err)
	}
	return err
}
