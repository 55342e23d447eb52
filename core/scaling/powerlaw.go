// Package scaling measures and predicts how fast a test error falls with the number of samples n: as n^-beta.
package scaling

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// ErrorFloor is the level below which a sampled error is rounding noise.
const ErrorFloor = 1e-14

// A PowerLaw is a fit of ln error = LogPrefactor - Beta ln n.
type PowerLaw struct {
	Sizes              []int // those that were fitted
	Beta, LogPrefactor float64
	FitError           float64 // of Beta, from the residuals
	JackknifeError     float64 // of Beta, from leaving out each repeat; nested sizes make the residuals too small
	PoolError          float64 // of Beta, where a few repeats share one pool of points
	Drift              float64 // the last interval's exponent less the first's
	DriftError         float64 // from the same jackknife
}

// Error returns the uncertainty of Beta from noise.
func (p PowerLaw) Error() float64 { return max(p.FitError, p.JackknifeError, p.PoolError) }

// At returns the fitted error at n samples.
func (p PowerLaw) At(n float64) float64 { return math.Exp(p.LogPrefactor - p.Beta*math.Log(n)) }

// Mean averages curves[repeat][size] over the repeats, without the one at index skip.
func Mean(curves [][]float64, skip int) []float64 {
	mean, count := make([]float64, len(curves[0])), 0.0
	for r, curve := range curves {
		if r != skip {
			count++
			for i, v := range curve[:len(mean)] {
				mean[i] += (v - mean[i]) / count
			}
		}
	}
	return mean
}

// FitPowerLaw fits the mean curve on the ascending sizes within a factor 8 of the largest one whose mean is above
// floor. It fails if those are fewer than three.
func FitPowerLaw(sizes []int, curves [][]float64, floor float64) (law PowerLaw, ok bool) {
	mean := Mean(curves, -1)
	var kept []int
	for i := len(sizes) - 1; i >= 0; i-- {
		if mean[i] > floor && (len(kept) == 0 || 8*sizes[i] >= sizes[kept[len(kept)-1]]) {
			kept = append([]int{i}, kept...)
		}
	}
	k := len(kept)
	if k < 3 {
		return PowerLaw{}, false
	}
	x, y := make([]float64, k), make([]float64, k)
	fit := func(curve []float64) (logPrefactor, beta, drift float64) {
		for j, i := range kept {
			x[j], y[j] = math.Log(float64(sizes[i])), math.Log(curve[i])
		}
		intercept, slope := stat.LinearRegression(x, y, nil, false)
		return intercept, -slope, (y[1]-y[0])/(x[1]-x[0]) - (y[k-1]-y[k-2])/(x[k-1]-x[k-2])
	}
	if r := float64(len(curves)); r > 1 {
		betas, drifts := make([]float64, len(curves)), make([]float64, len(curves))
		for skip := range curves {
			_, betas[skip], drifts[skip] = fit(Mean(curves, skip))
		}
		law.JackknifeError = math.Sqrt((r - 1) * stat.PopVariance(betas, nil))
		law.DriftError = math.Sqrt((r - 1) * stat.PopVariance(drifts, nil))
	}
	if math.IsNaN(law.JackknifeError) { // at some size a single repeat has all the errors
		return PowerLaw{}, false
	}
	law.LogPrefactor, law.Beta, law.Drift = fit(mean)
	residuals := 0.0
	for j, i := range kept {
		law.Sizes = append(law.Sizes, sizes[i])
		residual := y[j] - law.LogPrefactor + law.Beta*x[j]
		residuals += residual * residual
	}
	law.FitError = math.Sqrt(residuals / float64(k-2) / (float64(k) * stat.PopVariance(x, nil)))
	return law, true
}

// IsFlat reports whether the exponent is 0 to two decimals, however small its uncertainty.
func (p PowerLaw) IsFlat() bool { return math.Abs(p.Beta) < 0.005 }

// Holds reports whether the curve falls, and along a straight line: its exponent neither is lost in its own
// uncertainty nor, beyond noise, drifts by more than half of itself.
func (p PowerLaw) Holds() bool {
	return !p.IsFlat() && p.Beta > 2*p.Error() && math.Abs(p.Drift) <= p.Beta/2+2*p.DriftError
}

// SamplesFor extrapolates to the samples at which the error is goal. The interval turns the line about the middle of
// the fitted sizes, by two standard errors and half the drift.
func (p PowerLaw) SamplesFor(goal float64) (low, estimate, high float64) {
	middle := math.Sqrt(float64(p.Sizes[0]) * float64(p.Sizes[len(p.Sizes)-1]))
	at := func(beta float64) float64 { return middle * math.Pow(p.At(middle)/goal, 1/max(beta, 0)) }
	spread := 2*p.Error() + math.Abs(p.Drift)/2
	steep, flat := at(p.Beta+spread), at(p.Beta-spread)
	return min(steep, flat), at(p.Beta), max(steep, flat)
}
