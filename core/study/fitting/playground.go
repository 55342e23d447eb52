package fitting

import (
	"context"
	"math"
	"strconv"

	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/model"
	"kernelscope/core/param"
	"kernelscope/core/random"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
)

const edge, gridPoints, posteriorDraws = 3.0, 121, 4

var playedKernels = input.Kernels{Choice: input.Family, Families: kernel.Families, AlwaysDense: true}.ByDefault(kernel.Gaussian{})

var points = param.NewNumbers(param.Spec{
	Name: "points", Label: "Points", Group: input.DataGroup, Default: "-2.1,-0.9,-1.2,0.6,-0.4,0.9,0.9,-0.5,2,0.4", Min: -edge, Max: edge,
	Help: "The training points, as x, y, x, y, … In the page, click the figure to add one, drag it to move it, and double-click it to remove it.",
})

// Playground is regression by hand.
var Playground = &study.Study{
	Name: "playground", Title: "Playground", Run: runPlayground,
	About: "Regression on a line, by hand: add and drag points, and watch the mean, the band and the posterior samples follow.",
	Params: param.Join(points, input.Seed,
		playedKernels.Params().Replace(playedKernels.Number(kernel.Length).ByDefault(0.8).Sliding(0.05, 10)), input.Ridge.ByDefault(0.01).Sliding(1e-6, 10)),
	Presets: []study.Preset{
		{Title: "Smooth"},
		{Title: "Rough", Query: "kernel=laplace&length=2"},
		{Title: "Noisy", Query: "ridge=0.5"},
		{Title: "A wide network", Query: "kernel=nngp&activation=erf&depth=2&weight-var=4"},
	},
}

func runPlayground(ctx context.Context, r *study.Run) (*report.Result, error) {
	values := points.Of(r)
	if len(values)%2 != 0 {
		return nil, points.Blame("points takes pairs x, y, and has an odd count of numbers: %d", len(values))
	}
	pairs := linalg.Shape(values, len(values)/2, 2)
	x, y := pairs.Column(0), pairs.Column(1)
	line := list.Map(list.Count(gridPoints), func(i int) float64 { return edge * (2*float64(i)/(gridPoints-1) - 1) })
	k, err := playedKernels.BuildOn(ctx, r, kernel.Shape{Dim: 1}, linalg.Shape(line, gridPoints, 1))
	if err != nil {
		return nil, err
	}
	normals := random.Normals(input.SeedOf(r).Stream("posterior", 0), posteriorDraws, gridPoints)
	posterior, err := model.NewPosterior(ctx, k, input.Ridge.Of(r), linalg.Shape(x, len(x), 1), y, linalg.Shape(line, gridPoints, 1), normals)
	if err != nil {
		return nil, input.BlameRidge(err)
	}
	return wordPosterior(posterior, line, x, y), nil
}

func wordPosterior(p model.Posterior, line, x, y []float64) *report.Result {
	band := func(deviations float64) []float64 {
		return list.Map(list.Count(len(line)), func(i int) float64 { return p.Mean[i] + deviations*math.Sqrt(p.Variance[i]) })
	}
	low, high := band(-model.Interval95), band(model.Interval95)
	t := report.NewTable("posterior", report.Numbers("x", line), report.Numbers("mean", p.Mean), report.Numbers("variance", p.Variance), report.Numbers("low", low), report.Numbers("high", high))
	figure := chart.Figure{
		Name: "posterior", Scatter: true, Edits: points.Name, X: chart.Axis{Label: "x", Min: -edge, Max: edge, Clip: true}, Y: chart.Axis{Label: "y", Min: -edge, Max: edge, Clip: true},
		Series: []chart.Series{{Layer: chart.Layer{Kind: "95% band"}, Mark: chart.Area, X: line, Y: high, Low: low}},
	}
	for draw := range p.Draws.Rows {
		t.Columns = append(t.Columns, report.Numbers("sample_"+strconv.Itoa(draw+1), p.Draws.Row(draw)))
		figure.Add("", "posterior sample", 0, chart.Thin, line, p.Draws.Row(draw))
	}
	figure.Add("", "mean", 0, chart.Solid, line, p.Mean)
	figure.Add("", "your points", 1, chart.Dot, x, y)

	likelihood := report.Exact(p.LogLikelihood)
	r := &report.Result{Tables: []report.Table{t}, Figures: []chart.Figure{figure}, Headlines: []report.Headline{{Topic: likelihoodTerm.Label, Claim: likelihood}}}
	r.Set("log_marginal_likelihood", p.LogLikelihood)
	r.Say("Through %s, the log marginal likelihood is %s.", report.Points.Count(len(x)), likelihood)
	r.Add("Click the figure to add a point, drag one to move it, and double-click one to remove it.")
	r.Add("A higher likelihood means a better-suited kernel.")
	return r
}
