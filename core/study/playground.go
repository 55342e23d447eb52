package study

import (
	"fmt"
	"math"
	"slices"

	"kernelscope/core/chart"
	"kernelscope/core/linalg"
	"kernelscope/core/solve"
	"kernelscope/core/symmetry"
)

func playground() *Study {
	return &Study{
		Name: "playground", Title: "Playground", run: runPlayground,
		About: "Regression on a line, by hand: add and drag points, and watch the mean, the band and the posterior samples follow.",
		Params: slices.Concat(
			[]Param{{
				Name: "points", Label: "Points", Group: dataGroup, Kind: Numbers, Default: "-2.1,-0.9,-1.2,0.6,-0.4,0.9,0.9,-0.5,2,0.4", Min: -3, Max: 3,
				Help: "The training points, as x, y, x, y, … In the page, click the figure to add one, drag it to move it, and double-click it to remove it.",
			}, seed},
			replace(kernelParams, family.byDefault("gaussian"), length.byDefault("0.8").with(func(p *Param) { p.Slider = [2]float64{0.05, 10} })),
			[]Param{ridge.byDefault("0.01").with(func(p *Param) { p.Slider = [2]float64{1e-6, 10} })}),
		Presets: []Preset{{"Smooth", ""}, {"Rough", "kernel=laplace&length=2"}, {"Noisy", "ridge=0.5"}, {"A wide network", "kernel=nngp&activation=erf&depth=2&weight-var=4"}},
	}
}

func runPlayground(r *run) error {
	const edge, grid, draws = 3.0, 121, 4
	values := r.Floats("points")
	if len(values)%2 != 0 {
		return blame("points", "points takes pairs x, y, and has %d numbers", len(values))
	}
	k, err := r.kernel(1)
	if err != nil {
		return err
	}
	pairs, line := linalg.Shape(values, len(values)/2, 2), linalg.New(grid, 1)
	x, y := pairs.ColRange(0, 1).Clone(), linalg.FromRows(pairs.Column(1))
	for i := range grid {
		line.Data[i] = edge * (2*float64(i)/(grid-1) - 1)
	}
	factor := solve.KernelFactor(k, x, r.Float("ridge"), nil)
	p, err := solve.Regress(r.ctx, factor, y, false)
	if err != nil {
		return blameRidge(err)
	}
	half, covariance := k.Matrix(line, x), k.Matrix(line, line)
	mean, prior := linalg.Product(p.Weights.N(), half.T()).Data, slices.Max(covariance.Data)
	if err := factor.Forward(r.ctx, half); err != nil {
		return err
	}
	linalg.MulAdd(covariance, -1, half.N(), half.T())
	t := newTable("posterior", "x", "mean", "variance", "low", "high")
	for i, at := range line.Data {
		variance := max(0, covariance.At(i, i))
		t.add(at, mean[i], variance, mean[i]-interval95*math.Sqrt(variance), mean[i]+interval95*math.Sqrt(variance))
		covariance.Row(i)[i] += 1e-8 * prior // for the drawn samples only, and far below a pixel
	}
	figure := chart.Figure{
		Scatter: true, Edits: "points", X: chart.Axis{Label: "x", Min: -edge, Max: edge, Clip: true}, Y: chart.Axis{Label: "y", Min: -edge, Max: edge, Clip: true},
		Series: []chart.Series{{Kind: "95% band", Mark: chart.Area, X: line.Data, Y: t.Column("high").Numbers, Low: t.Column("low").Numbers}},
	}
	// The same normals through a Cholesky factor make the samples follow a dragged point smoothly.
	normals, factored := symmetry.Normals(r.stream("posterior", 0), draws, grid), linalg.Cholesky(covariance, 0)
	for draw := 0; draw < draws && factored == grid; draw++ {
		sample := slices.Clone(mean)
		for i := range sample {
			sample[i] += linalg.Dot(covariance.Row(i)[:i+1], normals.Row(draw))
		}
		t.Columns = append(t.Columns, numbers(fmt.Sprint("sample_", draw+1), sample))
		figure.Add("", "posterior sample", 0, chart.Thin, line.Data, sample)
	}
	figure.Add("", "mean", 0, chart.Solid, line.Data, mean)
	figure.Add("", "your points", 1, chart.Dot, x.Data, y.Data)
	r.Tables, r.Figures = []Table{t}, []chart.Figure{figure}
	r.set("log_marginal_likelihood", p.LogLikelihood(0, 1))
	r.Answer = fmt.Sprintf("Through these %d points, the log marginal likelihood is %s.", x.Rows, chart.Number(p.LogLikelihood(0, 1)))
	r.Detail = "Click the figure to add a point, drag one to move it, and double-click one to remove it. A higher likelihood means a better-suited kernel."
	return nil
}
