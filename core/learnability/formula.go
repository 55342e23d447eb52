package learnability

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"kernelscope/core/formula"
	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
	"kernelscope/core/random"
	"kernelscope/core/symmetry"
)

const (
	// MostDegrees is how many features of one target are followed.
	MostDegrees = 12
	// Under the Gaussian measure, projecting a polynomial costs the square of its terms.
	mostGaussianTerms = 600
	// A sampled overlap counts if it lies this many standard errors from 0, as noise does once in two million times.
	significant = 5
)

// FromFormula projects a polynomial exactly, and any other formula, or a polynomial of very many terms, by sampling.
// If degrees is nil it finds those that the formula has.
func FromFormula(ctx context.Context, space symmetry.Space, f *formula.Formula, seed random.Seed, degrees []int) (Target, error) {
	if _, isGaussian := space.(symmetry.Gaussian); isGaussian && len(f.Polynomial) > mostGaussianTerms {
		return Target{}, fmt.Errorf("the formula has %d terms, and under the Gaussian measure the limit is %d", len(f.Polynomial), mostGaussianTerms)
	}
	for _, coefficient := range f.Polynomial {
		if math.IsNaN(coefficient) || math.IsInf(coefficient, 0) {
			return Target{}, symmetry.ErrNotFinite
		}
	}
	p := projector{space: space, Formula: f, seed: seed, sampled: f.Polynomial == nil || !f.Polynomial.IsTractable()}
	if !p.sampled && symmetry.HasPolynomialFeatures(space) {
		return p.ofFewDegrees(ctx, degrees)
	}
	return p.ofEndlessDegrees(ctx, degrees)
}

// A projector finds the parts of a formula.
type projector struct {
	*formula.Formula
	space   symmetry.Space
	seed    random.Seed
	sampled bool
}

func (p projector) values(d Draw) []float64 { return symmetry.Pointwise(p.At)(d.X) }

func (p projector) part(ctx context.Context, degree int) (Part, error) {
	if ctx.Err() != nil {
		return Part{}, ctx.Err()
	}
	if !p.sampled {
		return exactly(p.space.Project(p.Polynomial, degree))
	}
	e, err := symmetry.EstimatePart(ctx, p.space, p.Formula, degree, p.seed.Stream("overlap", degree))
	part := Part{Feature: e.Feature, Overlap: e.Overlap, Estimate: e.Overlap, OverlapError: e.Error}
	if math.Abs(e.Overlap) < significant*e.Error {
		part.Overlap = math.NaN()
	}
	return part, err
}

// ofFewDegrees serves a polynomial that has no part past its own degree, so that all its parts can be listed.
func (p projector) ofFewDegrees(ctx context.Context, followed []int) (Target, error) {
	parts := make([]Part, max(p.Polynomial.Degree(), SpectrumDegree)+1)
	var present []int
	for degree := range p.Polynomial.Degree() + 1 {
		var err error
		if parts[degree], err = p.part(ctx, degree); err != nil {
			return Target{}, err
		}
		if degree > 0 && parts[degree].At != nil {
			present = append(present, degree)
		}
	}
	if followed == nil {
		followed = list.Filter(present[:min(len(present), MostDegrees)], func(degree int) bool { return degree <= SpectrumDegree })
	}
	t, err := project(p.values, followed, func(degree int) (Part, error) { return parts[degree], nil })
	t.Beyond = list.Filter(present, func(degree int) bool { return !slices.Contains(followed, degree) })
	return t, err
}

// ofEndlessDegrees serves a formula that may have a part of every degree, and measures what the followed ones leave.
func (p projector) ofEndlessDegrees(ctx context.Context, followed []int) (t Target, err error) {
	if followed == nil {
		t, err = p.survey(ctx)
	} else {
		t, err = project(p.values, followed, func(degree int) (Part, error) { return p.part(ctx, degree) })
	}
	if err != nil {
		return t, err
	}
	t.Sampled, t.LeftOut = p.sampled, p.leftOut(t.Parts)
	return t, nil
}

// survey looks at the first degrees, and at further ones for as long as it has found nothing. It keeps the parts
// whose overlap can be told from 0.
func (p projector) survey(ctx context.Context) (Target, error) {
	const usualTop, highestSampled = 3, 6
	top := max(p.Polynomial.Degree(), usualTop)
	if p.sampled {
		top = min(top, highestSampled)
	}
	t := Target{Values: p.values}
	for degree := 1; degree <= MostDegrees && (degree <= top || t.Parts == nil); degree++ {
		part, err := p.part(ctx, degree)
		switch {
		case errors.Is(err, symmetry.ErrTooManyTerms) && degree > 1:
			return t, nil
		case err != nil:
			return t, err
		case part.At == nil || math.IsNaN(part.Overlap):
			t.Absent = append(t.Absent, degree)
		default:
			t.Parts = append(t.Parts, part)
		}
	}
	return t, nil
}

// leftOut estimates the variance of the target less its parts, as a share of the target's. It is 0 for a constant.
func (p projector) leftOut(parts []Part) float64 {
	const batches, batch = 20, 1000
	var whole, rest []float64
	rng := p.seed.Stream("left out", 0)
	for range batches {
		d := Draw{X: p.space.Sample(rng, batch)}
		y := p.values(d)
		whole = append(whole, y...)
		for _, part := range parts {
			if !math.IsNaN(part.Overlap) {
				linalg.AddScaled(-part.Overlap, part.At(d.X), y)
			}
		}
		rest = append(rest, y...)
	}
	const rounding = 1e-24 // of a variance, as a share of the mean square
	variance, meanSquare := stat.Variance(whole, nil), linalg.Dot(whole, whole)/float64(len(whole))
	if left := stat.Variance(rest, nil); left > rounding*meanSquare && variance > rounding*meanSquare {
		return left / variance
	}
	return 0
}
