package curves

import (
	"math"
	"slices"
	"strings"

	"kernelscope/core/chart"
	"kernelscope/core/internal/list"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/scaling"
	"kernelscope/core/study/input"
)

var (
	goal = param.NewNumber(param.Spec{
		Name: "goal", Label: "Error to reach", Group: input.TargetGroup, Min: 1e-300, Max: 1e300, Slider: [2]float64{0.001, 1}, Log: true, Auto: "none",
		Help: "A test error to reach, in the figure's unit: the mean squared error, or for the learner svm the share misclassified.",
	})
	goalTerm = report.Term{Label: "Samples for the goal", Help: "Measured if the curve reaches the goal, and otherwise forecast; for the learner svm, extrapolated along its power law."}
)

// Past this many samples an extrapolation says nothing.
const farthestSamples = 1e30

// answerGoal lets the samples for a goal be the answer, and returns them. Without a forecast it extends the power law.
func answerGoal(r *report.Result, c curveReport, aroundGoal scaling.Curve, f *scaling.Forecast, goal float64) (samples float64) {
	what := "a " + strings.ToLower(c.errorName) + " of " + report.Exact(goal).String()
	size, isLimit := aroundGoal.Reaches(goal)
	needed := report.Measured(size, report.Samples)
	if isLimit {
		needed = report.Between(0, size, report.Samples)
		r.Note("The goal is met at the smallest size that is measured. That is only a limit, so there is no sample count for it.")
	}
	low, high := math.NaN(), math.NaN()
	switch {
	case needed.IsKnown():
		r.Say("%s is already reached, with %s.", report.Capital(what), needed)
	case f != nil:
		needed, low, high = forecastGoal(r, f, what, goal, float64(list.Last(c.Sizes)))
	case c.isPowerLaw() && c.errorName == misclassified:
		var estimate float64
		low, estimate, high = c.Law.SamplesFor(goal)
		last := float64(list.Last(c.Law.Sizes)) // the measurements have not reached the goal there
		low, estimate, high = max(low, last), max(estimate, last), max(high, last)
		if estimate > farthestSamples {
			low, high = math.NaN(), math.NaN()
			r.Say("%s lies too far below this curve to extrapolate to.", report.Capital(what))
			break
		}
		needed = report.Extrapolated(estimate, report.Samples).NotBelow(report.Proved(last, report.Samples))
		r.Say("By extrapolation, %s takes %s.", what, needed)
		r.Add("%s, if the power law with β = %s holds that far.", sayRange(low, high), c.beta())
		r.Add("It is measured only up to %s.", report.Samples.Count(int(last)))
		r.Figures[0].Add("", "extrapolation", 0, chart.Dotted, []float64{last, estimate}, []float64{c.Law.At(last), goal})
	}
	r.Headlines = slices.Insert(r.Headlines, 0, report.Headline{Topic: "Samples for " + what, Claim: needed})
	r.Summary.Extend(goalTerm.Claim(needed))
	r.Set("goal_samples", needed.Reached())
	r.Set("goal_samples_low", low)
	r.Set("goal_samples_high", high)
	return needed.Reached()
}

// forecastGoal words what a forecast says of a goal that the measured sizes have not reached.
func forecastGoal(r *report.Result, f *scaling.Forecast, what string, goal, measured float64) (needed report.Claim, low, high float64) {
	rows, floor := f.RowsFor(goal), f.Floor()
	within := func(count float64) float64 {
		if count > farthestSamples {
			return math.NaN()
		}
		return max(count, measured)
	}
	low, high = within(rows.Low), within(rows.High)
	needed = report.Extrapolated(within(rows.Middle), report.Samples).NotBelow(report.Proved(measured, report.Samples))
	switch {
	case math.IsNaN(low) && floor.Low == floor.High && goal <= floor.Low:
		r.Say("%s is out of reach: the noise alone gives %s.", report.Capital(what), report.Exact(floor.Low))
	case math.IsNaN(low):
		r.Say("%s is out of reach, by this forecast.", report.Capital(what))
		r.Add("The error falls too slowly, or levels off at a floor of %s.", guess(floor.Middle))
	case !needed.IsKnown():
		r.Say("%s may be out of reach.", report.Capital(what))
		r.Add("The error seems to level off at a floor of %s. If it does not, the goal takes %s or more.", guess(floor.Middle), report.Extrapolated(low, report.Samples))
	case math.IsNaN(high):
		r.Say("%s may be out of reach.", report.Capital(what))
		r.Add("The forecast starts at %s and has its middle at %s, but the floor may lie above the goal.", report.Extrapolated(low, report.Samples), needed.Short())
	default:
		r.Say("By forecast, %s takes %s.", what, needed)
		r.Add("%s. It is measured only up to %s.", sayRange(low, high), report.Samples.Count(int(measured)))
	}
	return needed, low, high
}

func sayRange(low, high float64) string {
	from := report.Extrapolated(low, report.Samples).Number()
	if high > farthestSamples {
		return "From " + from + " up, with no upper limit"
	}
	return "Between " + from + " and " + report.Extrapolated(high, report.Samples).Number()
}
