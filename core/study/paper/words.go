// Package paper holds the studies of the learnability bound: its main experiment, the spectrum, the calculator, and
// its three worked examples.
package paper

import (
	"math"
	"slices"
	"strings"

	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/learnability"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
)

// The layers of the figures.
const (
	measuredKind  = "measured"
	sharpKind     = "sharp bound (proved)"
	paperKind     = "paper’s bound (proved)"
	normKind      = "bound for any feature (proved)"
	predictedKind = "predicted for symmetric data"
	countingKind  = "counting bound, on the mean feature (proved)"
	bestKind      = "largest count (proved)"
	yourSetting   = "your setting"
)

var (
	samplesAxis      = chart.Axis{Label: "Training samples, P", Log: true}
	learnabilityAxis = chart.Axis{Label: "Learnability", Max: 1, Clip: true}
	neededAxis       = chart.Axis{Label: "Samples needed at the least, P*", Log: true, Exponents: true}
)

const (
	errNoRidge       = study.Uncovered("With ridge 0 the paper’s theorem gives no bound, since it divides by the ridge. Use any positive ridge.")
	errNoCoordinates = study.Uncovered("Token sequences are not points with coordinates. The copying study runs regression on them, and spectrum and bound take them too.")
	onlyCounting     = "With ridge 0 the paper’s theorem gives nothing, as it divides by the ridge. The counting bound holds, but for the mean over an eigenspace: one chosen feature may be learned sooner."
)

var countingTerm = report.Term{Label: "P*, counting bound", Help: "The least number of samples for the mean over all features of the eigenspace, which is what a randomly rotated one gets. It needs no ridge."}

var trace = param.NewNumber(param.Spec{
	Name: "trace", Label: "Trace", Group: input.KernelGroup, Min: 1e-100, Max: 1e100, Slider: [2]float64{0.1, 100}, Log: true, Auto: "the kernel’s own, or 1",
	Help: "The mean of k(x, x) under the measure, which is the sum of all eigenvalues.",
})

func degreeName(degree int) string {
	if names := []string{"constant", "linear", "quadratic", "cubic", "quartic", "quintic"}; degree < len(names) {
		return names[degree]
	}
	return "degree-" + report.Whole(degree)
}

// levelOf words the share that counts as learned: "half of" something.
func levelOf(v param.Reader, what string) string {
	return report.Level(input.Level.Of(v)) + " of " + what
}

// listFirst lists some names, or the first of many.
func listFirst(names []string) string {
	const mostNamed = 6
	if len(names) > mostNamed {
		names = append(slices.Clone(names[:mostNamed-1]), report.Whole(len(names)-mostNamed+1)+" more")
	}
	return param.Listed(names, "and")
}

// thisKernel names the kernel in a sentence about what it never learns, which for a convolution depends on its reach.
func thisKernel(v param.Reader) string {
	if !input.IsConvolutional.Holds(v) {
		return "this kernel"
	}
	return "this single convolution with a field of view " + report.Whole(input.Filter.Of(v)) + " wide"
}

// explainConvolution returns what limits a convolution, or nothing for a dense kernel.
func explainConvolution(v param.Reader) []string {
	if !input.IsConvolutional.Holds(v) {
		return nil
	}
	return []string{"Any further layers act on each patch alone, so depth does not widen that view: " +
		"it sees only products of coordinates that fit in one patch, and that its pooling does not average away."}
}

// sayNever answers that something is never learned, as its eigenvalue is 0.
func sayNever(r *report.Result, v param.Reader, what string) {
	r.Say("%s never learns %s.", report.Capital(thisKernel(v)), what)
	r.Add("The eigenvalue is exactly 0, so no number of samples helps.")
	r.Details = append(r.Details, explainConvolution(v)...)
	r.Aside("The eigenvalue is 0, so no sample count follows from it.")
}

// neverAll explains a count that is infinite although the eigenvalue is not 0.
const neverAll = "With a ridge, regression only approaches 100% of a feature that is its own target, so no sample count is enough."

// measuredAt words a crossing: its size, or else the measured sizes that limit it.
func measuredAt(c learnability.Crossing, unit report.Unit) report.Claim {
	below, above := c.Bracket()
	measured := report.Measured(c.Size(), unit)
	switch {
	case measured.IsKnown():
	case above > 0:
		return report.Between(float64(below), float64(above), unit)
	case below > 0:
		return measured.OrMoreThan(below)
	}
	return measured
}

// noteIfBracketed explains why a crossing that is only bracketed has no value.
func noteIfBracketed(r *report.Result, what string, crossing report.Claim) {
	if crossing.AtMost {
		r.Notef("%s takes %s. No size in between is measured, so it has no sample count.", report.Capital(what), crossing)
	}
}

// atRidge starts the sentence that gives a bound's conditions.
func atRidge(v param.Reader) string { return "At ridge " + report.Exact(input.Ridge.Of(v)).String() }

// spectrumTitle names the kernel and the measure.
func spectrumTitle(v param.Reader) string {
	return withTokenKernels.Title(v) + " kernel" + input.DesignTitle(v) + ", on " + input.ChosenMeasure(v).Whole
}

// sizeText gives the size of the measure: "d = 14".
func sizeText(v param.Reader, size int) string {
	symbol := list.Last(strings.Fields(input.ChosenMeasure(v).Size().Label))
	return symbol + " = " + report.Whole(size)
}

// inLog10 converts a natural logarithm.
func inLog10(log float64) float64 { return log / math.Ln10 }

// widen makes room for measured points outside the usual range of 0 to 1.
func widen(axis *chart.Axis, values []float64) {
	for _, value := range list.Known(values) {
		axis.Min, axis.Max = min(axis.Min, value), max(axis.Max, value)
	}
}

// addKnown is figure.Add, but leaves out a series that has no value at all.
func addKnown(figure *chart.Figure, group, kind string, color int, mark chart.Mark, x, y []float64) *chart.Series {
	if list.Known(y) == nil {
		return &chart.Series{}
	}
	return figure.Add(group, kind, color, mark, x, y)
}
