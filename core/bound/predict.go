package bound

import (
	"math"

	"kernelscope/core/symmetry"
)

// An EffectiveRidge predicts learnability for data drawn from the symmetric measure itself. It is no bound.
type EffectiveRidge struct {
	eigenvalues, shares []float64 // a share is eigenvalue times multiplicity
	ridge, trace        float64   // the ridge includes the trace past the listed degrees
}

// NewEffectiveRidge takes the spectrum's leading eigenspaces.
func NewEffectiveRidge(spectrum symmetry.Spectrum, ridge float64) EffectiveRidge {
	e, tail := EffectiveRidge{trace: spectrum.Trace}, spectrum.Trace
	for _, space := range spectrum.Spaces {
		if share := math.Exp(space.LogEigenvalue + space.LogDimension); share > 0 {
			e.eigenvalues = append(e.eigenvalues, space.Eigenvalue())
			e.shares = append(e.shares, share)
			tail -= share
		}
	}
	e.ridge = ridge + max(0, tail)
	return e
}

// Samples returns the number of samples at which the effective ridge is kappa.
func (e EffectiveRidge) Samples(kappa float64) float64 {
	samples := e.ridge / kappa
	for i, share := range e.shares {
		samples += share / (e.eigenvalues[i] + kappa)
	}
	return samples
}

// Kappa is the inverse of Samples. A feature's predicted learnability is eigenvalue / (eigenvalue + kappa).
func (e EffectiveRidge) Kappa(samples float64) float64 {
	high := math.Log((e.ridge + e.trace) / samples)
	low := high - 200
	for range 56 {
		if middle := (low + high) / 2; e.Samples(math.Exp(middle)) > samples {
			low = middle
		} else {
			high = middle
		}
	}
	return math.Exp(high)
}
