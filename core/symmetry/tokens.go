package symmetry

import (
	"math"

	"kernelscope/core/kernel"
)

// Tokens is the uniform measure on sequences of Context symbols out of Vocabulary. A kernel sees the fraction t of
// positions that agree, which is the dot product of one-hot sequences scaled to unit length.
type Tokens struct{ Context, Vocabulary int }

func (t Tokens) sizes() (l, v float64) { return float64(t.Context), float64(t.Vocabulary) }

// LogMultiplicity implements Measure.
func (t Tokens) LogMultiplicity(degree int) float64 {
	return logBinomial(t.Context, degree) + float64(degree)*math.Log(float64(t.Vocabulary-1))
}

// Spectrum implements Measure. Here t^n holds every degree up to n, of either parity.
func (t Tokens) Spectrum(k kernel.Kernel, maxDegree int) (Spectrum, error) {
	zonal, err := asZonal(k)
	if err != nil {
		return Spectrum{}, err
	}
	logs, err := walk{Measure: t, positions: t.Context, symbols: t.Vocabulary}.logEigenvalues(zonal, maxDegree)
	if err != nil {
		return Spectrum{}, err
	}
	present := func(degree int) bool { return degree <= zonal.Powers().Degree() }
	return byDegree(t, logs, kernel.OfCosine(zonal, 1), present), nil
}
