package symmetry

import (
	"errors"
	"math"
	"strconv"

	"kernelscope/core/kernel"
)

const (
	// MaxDegree is the highest degree of a spectrum.
	MaxDegree = 150
	// LeastLength is the shortest length of a radial kernel whose spectrum on unit vectors is computed.
	LeastLength = 0.01
	// A sum is too small to compute if it is this close to underflow, or this share of its terms' magnitudes.
	nearUnderflow = 1e-290
	cancelled     = 1e-10
)

// A Spectrum lists a kernel's eigenspaces by ascending degree.
type Spectrum struct {
	Spaces []Eigenspace
	Trace  float64 // the mean of k(x, x)

	// Of a convolution:
	Unlisted error     // why there are no Spaces, though features can be smoothed
	onPatch  []float64 // the base kernel's eigenvalue of each degree, on the cube of one patch
}

// An Eigenspace is a set of functions that share one eigenvalue by symmetry. A degree may hold several.
type Eigenspace struct {
	Label         string // tells it from the others of its spectrum
	Degree        int
	LogEigenvalue float64 // -Inf only for an exact zero; NaN if it is too small to compute
	LogDimension  float64 // -Inf if the measure has no function of this degree
	LogIrrep      float64 // the dimension of the irreducible representations that it is made of
	Uneven        bool    // the squares of its orthonormal functions do not have the same sum at every point
}

// Exists reports whether the eigenspace holds any function.
func (e Eigenspace) Exists() bool { return !math.IsInf(e.LogDimension, -1) }

// Vanishes reports whether the eigenvalue is exactly 0.
func (e Eigenspace) Vanishes() bool { return math.IsInf(e.LogEigenvalue, -1) }

// Eigenvalue returns 0 only for an exact zero, and NaN for one that is too small to compute or for float64.
func (e Eigenspace) Eigenvalue() float64 {
	value := math.Exp(e.LogEigenvalue)
	if value < nearUnderflow && !e.Vanishes() {
		return math.NaN()
	}
	return value
}

// Dimension returns the dimension, which must be small enough for an int.
func (e Eigenspace) Dimension() int { return int(math.Round(math.Exp(e.LogDimension))) }

// Of returns the eigenspace of a degree that has the largest eigenvalue, and so is the first to be learned.
func (s Spectrum) Of(degree int) Eigenspace {
	var best Eigenspace
	for _, e := range s.Spaces {
		if e.Degree == degree && (best.Label == "" || e.LogEigenvalue > best.LogEigenvalue) {
			best = e
		}
	}
	return best
}

// byDegree returns the spectrum in which each degree is one eigenspace. present tells from the kernel's formula which
// eigenvalues are above 0: a computed 0 may be an underflow, and a computed small number may be rounding.
func byDegree(m Measure, logEigenvalues []float64, trace float64, present func(degree int) bool) Spectrum {
	s := Spectrum{Trace: trace}
	for degree, log := range logEigenvalues {
		e := Eigenspace{Label: "degree " + strconv.Itoa(degree), Degree: degree, LogEigenvalue: log, LogDimension: m.LogMultiplicity(degree)}
		e.LogIrrep = e.LogDimension
		switch {
		case !e.Exists() || !present(degree):
			e.LogEigenvalue = math.Inf(-1)
		case math.IsInf(log, 0):
			e.LogEigenvalue = math.NaN()
		}
		s.Spaces = append(s.Spaces, e)
	}
	return s
}

// uneven marks every eigenspace so.
func (s Spectrum) uneven() Spectrum {
	for i := range s.Spaces {
		s.Spaces[i].Uneven = true
	}
	return s
}

// An UnknownError explains why a kernel's eigenspaces under a measure are not known.
type UnknownError string

func (e UnknownError) Error() string { return string(e) }

// ErrTooNarrow reports a radial kernel below LeastLength.
var ErrTooNarrow = errors.New("the kernel is too narrow for a spectrum on unit vectors")

// asZonal admits the kernels whose eigenspaces on unit vectors are fixed by symmetry.
func asZonal(k kernel.Kernel) (kernel.Zonal, error) {
	switch k := k.(type) {
	case kernel.Convolution:
		return nil, ErrNeedsCube
	case kernel.Radial:
		if k.Scale() < LeastLength {
			return nil, ErrTooNarrow
		}
	case kernel.Formula:
		if !k.IsSmooth() || k.Width() < LeastLength {
			return nil, ErrRoughFormula
		}
	}
	zonal, is := k.(kernel.Zonal)
	if !is {
		return nil, UnknownError("This kernel is no function of the dot product between unit vectors, so symmetry does not fix its eigenfunctions. The norm bound needs none: bound gives it for another group, and copying for the kernel bag.")
	}
	return zonal, nil
}
