package kernel_test

import (
	"math"
	"testing"

	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

func TestARemovableSingularityGetsItsLimit(t *testing.T) {
	// The first two points coincide, and the third is so near that 1 - cos(r) rounds to 0.
	x := linalg.FromRows([]float64{1, 0}, []float64{1, 0}, []float64{1, 1e-9})
	for text, limit := range map[string]float64{
		"sin(r)/r": 1, "sin(300*r)/r": 300, "(1 - cos(r))/r^2": 0.5, "(sin(r) - r*cos(r))/r^3": 1. / 3, "(1 - exp(-2*r))/r": 2,
		"(1 + t)*sin(r)/r": 2, "(1/r)*sin(r)": 1, "2 + r^2*log(r)": 2,
	} {
		k := kernel.Formula{Text: text}
		got := append(kernel.Matrix(k, x, x).Row(0), k.At(x.Row(0)), kernel.OfCosine(k, 1))
		for _, value := range got {
			ref.Tolerance{Rtol: 1e-8}.Check(t, text, value, limit)
		}
	}
	for _, text := range []string{"1/r", "sin(r)/r^2", "(1 - cos(r))/r^3", "sin(1/r)", "(1 - exp(-r^1.5))/r^1.5"} {
		if value := kernel.OfCosine(kernel.Formula{Text: text}, 1); !math.IsNaN(value) && !math.IsInf(value, 0) {
			t.Errorf("%s is given the limit %g", text, value)
		}
	}
}
