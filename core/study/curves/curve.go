// Package curves holds the studies of how fast a test error falls with the number of samples.
package curves

import (
	"errors"
	"math"
	"slices"

	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/scaling"
	"kernelscope/core/solve"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
)

const usualSize, largestSize = 1024, 8192

var (
	samples = input.Samples.Automatic("1,024").Sliding(64, 4096).With(func(s *param.Spec) { s.Label, s.Min, s.Max = "Samples n", 2, largestSize })
	sizes   = input.Sizes.With(func(s *param.Spec) { s.Min, s.Max, s.Auto = 2, largestSize, "samples, halved seven times" })
	tests   = param.NewInteger(param.Spec{
		Name: "test-points", Label: "Test points", Group: input.DataGroup, Min: 1, Max: 10000, More: true,
		Help: "How many fresh points each repeat is scored on.",
	})
	learners = input.Kernels{
		Families: kernel.Families,
		Choice:   input.Family.Explained("The learner's kernel. Laplace is rough, Gaussian is infinitely smooth, and Matérn lies anywhere between. The first two are infinitely wide networks."),
	}.ByDefault(kernel.Laplace{})
	length = learners.Number(kernel.Length)
)

// halvings resolves sizes: by default the largest and its halves, over two decades.
func halvings(v param.Reader, largest int) []int {
	const times = 7
	halved := list.Map(list.Count(times+1), func(i int) int { return max(2, largest>>(times-i)) })
	return sizes.OrElse(v, slices.Compact(halved))
}

// costOf returns the machine's cost, which is infinite for a hard margin.
func costOf(v param.Reader) float64 {
	if !input.Cost.HasValue(v) {
		return math.Inf(1)
	}
	return input.Cost.Of(v)
}

// watch redraws the result as the repeats come in.
func watch(r *study.Run, word func(scaling.Curve) *report.Result) scaling.Watcher {
	progress, repeats := r.Stage("Measuring"), input.Repeats.Of(r)
	return func(c scaling.Curve) {
		progress(float64(c.Repeats) / float64(repeats))
		if c.Repeats < repeats {
			r.Publish(func() *report.Result { return word(c) })
		}
	}
}

const (
	measuredKind, fittedKind    = "measured", "fitted power law"
	squaredError, misclassified = "Mean squared error", "Share misclassified"
)

var (
	curveTerm     = report.Term{Label: "Curve", Help: "What was learned."}
	betaTerm      = report.Term{Label: "β, measured", Help: "The error falls as n^−β, fitted within a factor 8 of the largest size. The ± covers the noise of sampling, not the distance from infinite n."}
	driftTerm     = report.Term{Label: "Drift", Help: "The exponent between the last two sizes, less that between the first two. Far from 0, the curve is not yet a power law."}
	predictedTerm = report.Term{Label: "β, predicted", Help: "The theory’s exponent for infinitely many samples."}
	sizeAxis      = chart.Axis{Label: "Training samples, n", Log: true}
)

// A curveReport words what the three studies share: the table, the figure and the exponent.
type curveReport struct {
	scaling.Curve
	title, errorName string
	predicted        report.Claim // not known where the theory has no power law
	// onlyIfStraight withholds the exponent of a curve that is no power law. Beside a theory it is given anyway.
	onlyIfStraight bool
}

func (c curveReport) isPowerLaw() bool { return c.Fitted && c.Law.Holds() }

func (c curveReport) beta() report.Claim {
	if !c.Fitted || c.onlyIfStraight && !c.Law.Holds() {
		return report.Measured(math.NaN(), report.Plain)
	}
	return report.Measured(c.Law.Beta, report.Plain).PlusMinus(c.Law.Error())
}

// differsFromTheory reports whether noise cannot explain the gap between the two exponents.
func (c curveReport) differsFromTheory() bool {
	return c.Fitted && math.Abs(c.Law.Beta-c.predicted.Value) > 3*c.Law.Error()
}

func (c curveReport) result() *report.Result {
	beta, drift := c.beta(), math.NaN()
	if c.Fitted {
		drift = c.Law.Drift
	}
	r := &report.Result{
		Tables:    []report.Table{report.NewTable("curve", report.Numbers("samples", list.Floats(c.Sizes)), report.Numbers("error", c.Errors), report.Numbers("standard_error", c.Spreads))},
		Figures:   []chart.Figure{c.figure()},
		Headlines: []report.Headline{{Topic: "The exponent β of the error, as measured", Claim: beta}, {Topic: "As predicted for infinitely many samples", Claim: c.predicted}},
	}
	r.Set("beta", beta.Value)
	r.Set("beta_error", beta.StandardError())
	r.Set("drift", drift)
	r.Summary.Add(0, curveTerm.Text(c.title), betaTerm.Claim(beta), driftTerm.Claim(report.Measured(math.Round(100*drift)/100, report.Plain)))
	r.Trend.Axis = chart.Axis{Label: "Exponent β"}
	r.Trend.Add("", measuredKind, chart.Dot, beta.Value)
	r.Trend.Add("", "predicted, for infinite n", chart.Dotted, c.predicted.Value)
	c.answer(r)
	return r
}

func (c curveReport) answer(r *report.Result) {
	if c.Failure != nil {
		r.Note(explainFailure(c.Failure))
	}
	if c.Lost {
		r.Notef("Errors below %g are lost in rounding, and are left out.", scaling.ErrorFloor)
	}
	switch {
	case c.isPowerLaw():
		r.Say("The error falls with exponent β = %s.", c.beta())
	case c.beta().IsKnown() && c.Law.IsFlat():
		r.Say("The error shows no trend at these sizes: a straight line through it is flat, with β = %s.", c.beta())
	case c.beta().IsKnown():
		r.Say("This curve is no clear power law at these sizes; a straight line through it has β = %s.", c.beta())
	case c.Fitted:
		r.Say("This curve is no power law at these sizes.")
		r.Add("The error does not fall clearly, or its slope changes too much, so there is no exponent and nothing to extrapolate.")
		r.Aside("The curve is no power law here, so beta and smoothness are undefined.")
	case c.Failure != nil:
		r.Say("Too few sizes could be solved to fit an exponent.")
		r.Add("%s", explainFailure(c.Failure))
	default:
		r.Say("There are too few sizes with a measurable error to fit an exponent.")
		r.Aside("A fit needs three sizes within a factor 8 of the largest, at each of which several repeats have an error, so beta is undefined.")
	}
}

func explainFailure(err error) string {
	refusal, refused := errors.AsType[*solve.Refusal](err)
	switch {
	case !refused:
		return "The support vector machine did not converge: this kernel cannot separate the classes at this cost. Set a lower cost, or a shorter length."
	case refusal.Cause == solve.Singular || refusal.Cause == solve.Rounding:
		return "From sample " + report.Whole(refusal.Size) + " on, the kernel is so smooth, or the points are so close, that its matrix is singular or nearly so. " +
			"No ridge is added silently, since it would change the curve. Set a ridge, or a shorter length."
	}
	return "The largest sizes are not measured: " + refusal.Error() + "."
}

func (c curveReport) figure() chart.Figure {
	figure := chart.Figure{Name: "curve", Title: c.title, X: sizeAxis, Y: chart.Axis{Label: c.errorName, Log: true}}
	figure.Add("", measuredKind, 0, chart.Dot, list.Floats(c.Sizes), c.Errors)
	if list.Known(c.Spreads) != nil {
		figure.Add("", "± one standard error", 0, chart.Bar, list.Floats(c.Sizes), c.errorsPlus(1)).Low = c.errorsPlus(-1)
	}
	if !c.beta().IsKnown() {
		return figure
	}
	x := list.Floats(c.Law.Sizes)
	figure.Add("", fittedKind, 0, chart.Thin, x, list.Map(x, c.Law.At)).Tag = "β = " + c.beta().Number()
	if last := list.Last(x); c.predicted.IsKnown() {
		slope := list.Map(x, func(n float64) float64 { return c.Law.At(last) * math.Pow(n/last, -c.predicted.Value) })
		figure.Add("", "predicted slope, for infinite n", 0, chart.Dotted, x, slope)
	}
	return figure
}

func (c curveReport) errorsPlus(spreads float64) []float64 {
	return list.Map(list.Count(len(c.Errors)), func(i int) float64 { return c.Errors[i] + spreads*c.Spreads[i] })
}
