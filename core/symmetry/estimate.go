package symmetry

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"kernelscope/core/formula"
	"kernelscope/core/linalg"
)

const (
	fitPoints     = 20000
	overlapPoints = 100000
	pointBatch    = 2000
	cheapTerms    = 120  // higher degrees are fitted too, to absorb variance, while the terms are this few
	mostTerms     = 1500 // of the degree itself and those below it
)

// ErrNotFinite reports a target that is undefined on part of the measure.
var ErrNotFinite = errors.New("the formula is not a finite number everywhere on the measure")

// ErrTooManyTerms reports a degree that is too high to estimate, for the number of coordinates in the target.
var ErrTooManyTerms = errors.New("a formula that is no polynomial of modest degree cannot be projected")

// An Estimate is a target's part of one degree, found by sampling.
type Estimate struct {
	Feature        Feature // exactly of that degree and of unit norm; zero if the target has no such part
	Overlap, Error float64 // the mean of feature times target, and its standard error
}

// EstimatePart projects a target that is no polynomial. It fits a polynomial by least squares and projects that
// exactly; fresh points then measure what the polynomial misses of the overlap.
func EstimatePart(ctx context.Context, space Space, target *formula.Formula, degree int, rng *rand.Rand) (Estimate, error) {
	var terms []formula.Monomial
	for n := degree % 2; n <= degree+8; n += 2 {
		count := math.Exp(logBinomial(len(target.Variables)+n-1, n)) + float64(len(terms))
		if n > degree && count > cheapTerms {
			break
		}
		if count > mostTerms {
			return Estimate{}, fmt.Errorf("%w on degree %d with as many as %d coordinates in it", ErrTooManyTerms, degree, len(target.Variables))
		}
		terms = append(terms, monomials(target.Variables, n, n)...)
	}
	// Only the part of the target with the degree's parity can overlap with it.
	sample := func(n int, visit func(x linalg.Matrix, y []float64)) error {
		for range n / pointBatch {
			if err := ctx.Err(); err != nil {
				return err
			}
			x := space.Sample(rng, pointBatch)
			y := Pointwise(target.At)(x)
			linalg.Scale(-1, x.Data)
			linalg.Combine(0.5, Pointwise(target.At)(x), 0.5-float64(degree%2), y)
			if square := linalg.Dot(y, y); math.IsNaN(square) || math.IsInf(square, 0) {
				return ErrNotFinite
			}
			visit(x, y)
		}
		return nil
	}

	n := len(terms)
	normal, design := linalg.New(n+1, n+1), linalg.New(n+1, pointBatch)
	err := sample(fitPoints, func(x linalg.Matrix, y []float64) {
		for j, term := range terms {
			copy(design.Row(j), Pointwise(formula.Polynomial{term: 1}.Function())(x))
		}
		copy(design.Row(n), y)
		linalg.MulAddLower(normal, 1, design.N(), design.T())
	})
	if err != nil {
		return Estimate{}, err
	}
	fitted := formula.Polynomial{}
	for j, c := range linalg.LeastSquares(normal.View(0, 0, n, n), normal.View(n, 0, 1, n)).Data {
		fitted.Add(terms[j], c)
	}
	feature, norm := space.Project(fitted, degree)
	rounding := 1e-8 * math.Sqrt(normal.At(n, n)/fitPoints)
	if feature.At == nil || norm < rounding {
		return Estimate{}, nil
	}

	var missed []float64
	approximation := Pointwise(fitted.Function())
	err = sample(overlapPoints, func(x linalg.Matrix, y []float64) {
		linalg.AddScaled(-1, approximation(x), y)
		for i, value := range feature.At(x) {
			missed = append(missed, value*y[i])
		}
	})
	mean, deviation := stat.MeanStdDev(missed, nil)
	return Estimate{feature, norm + mean, max(deviation/math.Sqrt(overlapPoints), rounding)}, err
}
