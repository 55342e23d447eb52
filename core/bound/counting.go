package bound

import (
	"math"

	"kernelscope/core/symmetry"
)

// A Counting bounds the mean learnability over an eigenspace's N features, each taken as the target, on any data and at
// any ridge, 0 included. Their learnabilities sum to tr(A^-1 M), where M <= K holds their Mercer terms. M has rank at
// most min(P, N) and, if the eigenspace is even, trace P eigenvalue N. It says nothing of one chosen feature.
type Counting struct {
	symmetry.Eigenspace
	Ridge float64
}

// logNoise returns the log of ridge/eigenvalue, or -Inf where only the rank can be used.
func (c Counting) logNoise() float64 {
	if c.Uneven || c.Ridge == 0 || math.IsNaN(c.LogEigenvalue) {
		return math.Inf(-1)
	}
	return math.Log(c.Ridge) - c.LogEigenvalue
}

// Mean returns the bound P/(max(P, N) + ridge/eigenvalue).
func (c Counting) Mean(samples float64) float64 {
	if c.Vanishes() {
		return 0
	}
	return samples / (max(samples, math.Exp(c.LogDimension)) + math.Exp(c.logNoise()))
}

// LogSamples returns the log of the least P at which that reaches a level.
func (c Counting) LogSamples(level float64) float64 {
	noise := c.logNoise()
	switch {
	case c.Vanishes():
		return math.Inf(1)
	case math.IsInf(noise, -1):
		return math.Log(level) + c.LogDimension
	}
	return math.Log(level) + max(symmetry.LogAdd(c.LogDimension, noise), noise-math.Log1p(-level))
}
