package symmetry

import (
	"fmt"
	"math"

	"kernelscope/core/kernel"
)

// A user's formula is the one kernel whose eigenvalues may be negative, or which may be too rough for its series.

// ErrRoughFormula reports a formula whose spectrum is not computed.
const ErrRoughFormula = UnknownError("A spectrum needs a formula that is finite from t = −1 to 1, has no kink or pole between those, " +
	"and is no narrower than a length of 0.01. fit and learning-curve need no spectrum.")

// A NegativeError reports a function that is no kernel under a measure.
type NegativeError struct {
	Degree int
	Share  float64 // the eigenvalue times its multiplicity
}

func (e *NegativeError) Error() string {
	return fmt.Sprintf("it is not positive semidefinite: its eigenvalues of degree %d are negative, and sum to %.3g", e.Degree, e.Share)
}

// checkedDegree is how far a formula is searched for a negative eigenvalue, at the least.
const checkedDegree = 60

func mayBeNegative(k kernel.Kernel) bool {
	typed, isFormula := k.(kernel.Formula)
	return isFormula && typed.HasNegativePower()
}

// checkShares finds the first negative eigenvalue. Terms of both signs cancel, so it also withdraws the logarithms
// of those whose share of the trace is too near 0.
func checkShares(logs, shares []float64, trace float64) error {
	const rounding = 1e-11
	for degree, share := range shares {
		if share < -rounding*trace {
			return &NegativeError{degree, share}
		}
		if share < rounding*trace {
			logs[degree] = math.NaN()
		}
	}
	return nil
}

// width returns the distance over which a kernel falls off, where that is known and may be short.
func width(k kernel.Kernel) float64 {
	switch k := k.(type) {
	case kernel.Radial:
		return k.Scale()
	case kernel.Formula:
		return k.Width() / 2
	}
	return math.Inf(1)
}
