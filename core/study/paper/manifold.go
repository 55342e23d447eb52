package paper

import (
	"context"
	"math"

	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/learnability"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
)

const usualManifoldSamples = 10000

// Manifold is the example of section 4.1.
var Manifold = &study.Study{
	Name: "manifold", Title: "Manifold", Run: runManifold,
	About:   "Linear regression on data that lies along one line (section 4.1): the bound sees that this is easy.",
	Params:  param.Join(input.Dim.ByDefault(20), exampleParams(exampleSamples(report.Whole(usualManifoldSamples), input.MaxSamples)), input.Ridge.ByDefault(100), input.Level),
	Presets: []study.Preset{{Title: "d = 20"}, {Title: "d = 1,000", Query: "dim=1000&samples=100000"}},
}

var (
	onLineTerm    = report.Term{Label: "P*, bound on a line", Help: "Eq 8 with the norms that are expected of data on the line. One draw has other norms, and so another bound."}
	spreadOutTerm = report.Term{Label: "P*, bound if spread out", Help: "The same for data drawn from the whole Gaussian measure."}
)

func runManifold(_ context.Context, r *study.Run) (*report.Result, error) {
	m := learnability.Manifold{Dim: input.Dim.Of(r), Ridge: input.Ridge.Of(r)}
	if m.Ridge == 0 {
		return nil, errNoRidge
	}
	sizes, err := input.PrefixSizes(r, usualManifoldSamples, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	logOnLine, logSpreadOut := m.LogSamples(input.Level.Of(r))
	onLine, spreadOut := report.Predicted(math.Exp(logOnLine), report.Samples), report.Predicted(math.Exp(logSpreadOut), report.Samples)

	result := &report.Result{Headlines: []report.Headline{{Topic: "Samples that the paper’s bound asks for on a line", Claim: onLine}}}
	result.Say("For data on a line, the paper’s bound allows %s from %s on, whatever the dimension.", levelOf(r, "x₁"), onLine)
	result.Add("%s, by eq 8 with the norms expected of such data.", atRidge(r))
	result.Add("For data spread over the whole Gaussian measure it asks for %s.", spreadOut.Short())
	result.Aside("The sharp bound is exact here. The Gaussians of the paper’s eq 16 and 17 lack the minus signs in their exponents.")
	result.Set("log10_paper_samples", inLog10(logOnLine))
	result.Set("log10_symmetric_samples", inLog10(logSpreadOut))
	result.Summary.Add(0, taskTerm.Text("x₁"), onLineTerm.Claim(onLine), spreadOutTerm.Claim(spreadOut))
	result.Trend.Axis = chart.Axis{Label: "Samples needed, P*", Log: true, Exponents: true}
	if sizes == nil {
		return result, nil
	}

	words := exampleReport{
		task: "x₁", proved: report.Proved(math.NaN(), report.Samples),
		title: "Linear kernel, d = " + report.Whole(m.Dim), group: "on a line", data: "the data drawn here, on the line",
	}
	example, err := m.Run(sizes, input.Level.Of(r), input.SeedOf(r))
	if err != nil {
		return nil, err
	}
	words.addCurve(result, r, example)
	predicted := m.Predicted(sizes)
	result.Tables[0].Columns = append(result.Tables[0].Columns, report.Numbers("predicted", predicted))
	result.Figures[0].Joint = true
	result.Figures[0].Add("spread out", predictedKind, 1, chart.Dotted, list.Floats(sizes), predicted)
	return result, nil
}
