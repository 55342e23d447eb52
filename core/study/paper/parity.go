package paper

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"kernelscope/core/bound"
	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/learnability"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
)

const (
	usualExampleSamples, mostExampleSamples = 2000, 5000
	mostParityBits                          = 100 // of the exact eigenvalue, and of regression
)

var mixing = param.NewNumber(param.Spec{
	Name: "mixing", Label: "Mixing α", Group: input.DataGroup, Default: "0.05", Min: 0, Max: 1, Slider: [2]float64{0, 1},
	Help: "The share of inputs drawn uniformly from the cube. In the rest all coordinates are equal.",
})

// Parity is the example of section 4.2.
var Parity = &study.Study{
	Name: "parity", Title: "Parity", Run: runParity,
	About: "The product of d signs (section 4.2): exponentially hard on any data, even when the error on that data is small.",
	Params: param.Join(
		input.Dim.ByDefault(10).Sliding(2, 40).With(func(s *param.Spec) { s.Min, s.Log = 2, false }), mixing,
		exampleParams(exampleSamples(report.Whole(usualExampleSamples), mostExampleSamples)), input.AnyKernel.Params(), input.Ridge, input.Level,
		input.SuitedMeasure.Folded().With(func(s *param.Spec) {
			s.Choices = input.MeasureOptions(input.Sphere, input.Cube)
			s.Help = "The measure on which learning is judged: the sphere through the cube’s corners, as in the paper, or the cube itself."
		})),
	Presets: []study.Preset{{Title: "Correlated data"}, {Title: "Uniform, d = 4", Query: "dim=4&mixing=1"}, {Title: "d = 100", Query: "dim=100&samples=0"}},
}

func runParity(ctx context.Context, r *study.Run) (*report.Result, error) {
	p := learnability.Parity{Dim: input.Dim.Of(r), Ridge: input.Ridge.Of(r), Mixing: mixing.Of(r), Level: input.Level.Of(r), Seed: input.SeedOf(r)}
	if p.Ridge == 0 {
		return nil, errNoRidge
	}
	setting, err := input.Judge(r, input.AnyKernel, kernel.Shape{Dim: p.Dim})
	if err != nil {
		return nil, err
	}
	if p.Sizes, err = input.PrefixSizes(r, usualExampleSamples, math.MaxInt32); err != nil {
		return nil, err
	}
	top := p.Dim
	if top > mostParityBits {
		top = 0
	}
	spectrum, err := setting.Spectrum(r, top)
	if err = cmp.Or(err, spectrum.Unlisted); err != nil {
		return nil, err
	}
	p.Kernel, p.Space = setting.Kernel, setting.Space()
	words := parityReport{Values: r.Values, Parity: p, trace: spectrum.Trace, logEigenvalue: math.NaN()}
	if top > 0 {
		p.Eigenvalue, words.logEigenvalue = spectrum.Of(top).Eigenvalue(), spectrum.Of(top).LogEigenvalue
	}
	if p.Sizes == nil || top == 0 {
		result, _ := words.bounds()
		return result, nil
	}
	n := float64(list.Last(p.Sizes))
	if err := r.Expect(n * n * kernel.ExtraFlops(setting.Kernel)); err != nil {
		return nil, err
	}
	r.Publish(func() *report.Result {
		result, _ := words.bounds()
		return result
	})
	example, losses, err := p.Run(ctx, r.Pool, r.Stage("Solving"))
	if err != nil {
		return nil, err
	}
	return words.withRegression(example, losses), nil
}

type parityReport struct {
	param.Values
	learnability.Parity
	trace, logEigenvalue float64
}

func (p parityReport) bounds() (*report.Result, exampleReport) {
	level, task := input.Level.Of(p), fmt.Sprintf("parity on %s bits", report.Whole(p.Dim))
	logAnyKernel, logOwn := learnability.LogParitySamples(p.Dim, p.Ridge, level, p.trace), p.LogSamples(level, p.logEigenvalue)
	logSharp := bound.LogOwnTargetSamples(bound.BestKnown(logOwn, logAnyKernel), level)
	anyKernel, own, sharp := provedSamples(logAnyKernel), provedSamples(logOwn), provedSamples(logSharp)
	title := fmt.Sprintf("Parity of %d bits, mixing %g", p.Dim, p.Mixing)
	words := exampleReport{task: "parity", proved: sharp, title: title, group: "parity learned", data: "the data drawn here"}

	r := &report.Result{}
	r.Set("log10_irrep_samples", inLog10(logAnyKernel))
	r.Set("log10_paper_samples", inLog10(logOwn))
	r.Set("log10_sharp_samples", inLog10(logSharp))
	r.Set("log10_best_samples", inLog10(logSharp))
	switch {
	case own.IsNever():
		sayNever(r, p, task)
	case own.IsKnown():
		r.Say("%s takes this kernel %s, by the sharp bound.", report.Capital(levelOf(p, task)), sharp)
		r.Add("%s, judged on %s, for any data on the cube.", atRidge(p), input.ChosenMeasure(p).Whole)
		r.Add("The paper’s eq 8 gives %s.", own.Short())
		r.Add("Judged on the sphere, any rotation-invariant kernel of this size takes %s (eq 20).", anyKernel.Short())
	default:
		r.Say("Judged on the sphere, %s takes %s, by the sharp bound.", levelOf(p, task), sharp)
		r.Add("%s, for any data on the cube and any rotation-invariant kernel of this size.", atRidge(p))
		r.Add("The paper’s eq 20 gives %s.", anyKernel.Short())
		r.Notef("This kernel’s own eigenvalue is too small to compute, or d is past %d, "+
			"so there is only its irrep bound, which is about the sphere, and no learnability.", mostParityBits)
	}
	if sharp.IsNever() && !own.IsNever() {
		r.Note(neverAll)
	}
	r.Aside("The paper’s eq 22 is an asymptote that lies above eq 20, so it is no bound. P counts repeated points, which is how it can exceed 2ᵈ.")
	words.addBound(r, p)
	p.plotByBits(r)
	return r, words
}

func (p parityReport) plotByBits(r *report.Result) {
	const plotted = 40
	level, top := input.Level.Of(p), max(plotted, p.Dim)
	var bits, proved, asymptote []float64
	for d := 2; d < top+top/plotted; d += top / plotted {
		bits = append(bits, float64(d))
		proved = append(proved, inLog10(learnability.LogParitySamples(d, p.Ridge, level, p.trace)))
		asymptote = append(asymptote, inLog10(bound.LogParityAsymptote(d)+math.Log(p.Ridge*level/p.trace)))
	}
	figure := chart.Figure{Name: "by-dim", Title: "Parity, judged on the sphere", X: chart.Axis{Label: "Bits, d", Whole: true}, Y: neededAxis}
	figure.Mark(yourSetting, chart.Ink, float64(p.Dim))
	figure.Add("", "from symmetry alone (proved)", 0, chart.Solid, bits, proved)
	figure.Add("", "its asymptote", 0, chart.Dotted, bits, asymptote).Minor = true
	r.Figures = append(r.Figures, figure)
	r.Tables = append(r.Tables, report.NewTable("by_dim", report.Numbers("dim", bits), report.Numbers("log10_irrep_samples", proved), report.Numbers("log10_asymptote", asymptote)))
}

func (p parityReport) withRegression(example learnability.Example, losses []float64) *report.Result {
	r, words := p.bounds()
	words.addCurve(r, p, example)
	r.Tables[0].Columns = append(r.Tables[0].Columns, report.Numbers("data_mse", losses))
	figure := &r.Figures[0]
	figure.Y.Label, figure.Joint = "Learnability, and mean squared error", true
	widen(&figure.Y, losses)
	figure.Add("error on the data", measuredKind, 1, chart.Dot, list.Floats(p.Sizes), losses)
	if loss, learned := list.Last(losses), list.Last(example.Cross); !math.IsNaN(loss + learned) {
		r.Notef("After %s the mean squared error on the data’s own distribution is %s, while the learnability of parity is %s.",
			report.Samples.Count(list.Last(p.Sizes)), report.Measured(loss, report.Plain), report.Measured(learned, report.Plain))
	}
	return r
}
