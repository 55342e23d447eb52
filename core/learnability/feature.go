package learnability

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"kernelscope/core/bound"
	"kernelscope/core/internal/list"
	"kernelscope/core/symmetry"
)

// A Feature is a part of the target, or several as one, with what has been found about it.
type Feature struct {
	bound.Feature
	Degree       int // Combined for several
	OverlapError float64
	Counting     *bound.Counting // of its degree; nil unless that is one eigenspace
	Predicted    []float64       // by size, if the data were drawn from the measure; no bound
	Curves       []*Curve        // by repeat
	// Where the mean of the measured curves reaches the experiment's level, and OnsetLevel. Without the overlap, the
	// onset is where the numerator reaches that share of its last value.
	Learned, Onset Crossing

	terms []term
}

// Combined is the degree of a feature that is made of several.
const Combined = -1

// A term is one part of the target within a feature.
type term struct {
	Part
	symmetry.Smoothed
	weight float64 // of its shape in the feature's
}

// A Curve is a feature on one draw of the data, by size. NaN is a value that is not defined, or not measured yet.
type Curve struct {
	Numerator, Cross, OnDataset, HeldOut, Ratio []float64
	Paper, Sharp                                []float64 // the bounds on |Cross|
	Spread, SpreadEstimate                      []float64 // eq 36 and 35, for a combined feature

	// The first prefixes at which the bounds reach the level, or NaN if none does.
	PaperSamples, SharpSamples float64
	// Extrapolated is where the sharp bound would reach the level if the data went on as they are.
	Extrapolated float64
}

func newCurve(sizes int) *Curve {
	c := &Curve{PaperSamples: math.NaN(), SharpSamples: math.NaN(), Extrapolated: math.NaN()}
	for _, values := range []*[]float64{&c.Numerator, &c.Cross, &c.OnDataset, &c.HeldOut, &c.Ratio, &c.Paper, &c.Sharp, &c.Spread, &c.SpreadEstimate} {
		*values = list.NaNs(sizes)
	}
	return c
}

// features returns one for each part of the target, or the one that combines them.
func (e Experiment) features() ([]*Feature, error) {
	terms := list.Map(e.Target.Parts, func(p Part) term { return term{p, e.Space.Smooth(e.Spectrum, p.Feature), 1} })
	features := list.Map(terms, func(t term) *Feature {
		return &Feature{
			Feature: bound.Feature{Eigenvalue: t.Gain, Overlap: t.Overlap, Ridge: e.Ridge},
			Degree:  t.Degree, OverlapError: t.OverlapError, Counting: e.counting(t.Degree), terms: []term{t},
		}
	})
	if e.Combine {
		terms = list.Filter(terms, func(t term) bool { return !math.IsNaN(t.Overlap) })
		if terms == nil {
			return nil, ErrNoOverlap
		}
		features = []*Feature{combine(terms, e.Ridge)}
	}
	kappas := list.Map(list.Floats(e.Sizes), bound.NewEffectiveRidge(e.Spectrum, e.Ridge).Kappa)
	for _, f := range features {
		f.Predicted = list.NaNs(len(kappas))
		if e.Spectrum.Unlisted == nil {
			f.Predicted = list.Map(kappas, f.predicted)
		}
	}
	return features, nil
}

func (e Experiment) counting(degree int) *bound.Counting {
	spaces := list.Filter(e.Spectrum.Spaces, func(s symmetry.Eigenspace) bool { return s.Degree == degree })
	if len(spaces) != 1 {
		return nil
	}
	return &bound.Counting{Eigenspace: spaces[0], Ridge: e.Ridge}
}

// combine follows Appendix C. A gain that is too small to compute counts as 0 beside one that is not.
func combine(terms []term, ridge float64) *Feature {
	if slices.ContainsFunc(terms, func(t term) bool { return t.Gain > 0 }) {
		for i := range terms {
			if math.IsNaN(terms[i].Gain) {
				terms[i].Gain = 0
			}
		}
	}
	f := &Feature{Degree: Combined, terms: terms}
	var weights []float64
	f.Feature, weights = bound.Combine(ridge, f.components())
	for i, weight := range weights {
		terms[i].weight = weight
	}
	return f
}

func (f *Feature) components() []bound.Component {
	return list.Map(f.terms, func(t term) bound.Component { return bound.Component{Eigenvalue: t.Gain, Overlap: t.Overlap} })
}

// predicted is the learnability at an effective ridge. It is known only for sums of eigenfunctions.
func (f *Feature) predicted(kappa float64) float64 {
	sum := 0.0
	for _, t := range f.terms {
		share := 1.0
		if f.Degree == Combined {
			share = t.Overlap * t.Overlap / (f.Overlap * f.Overlap)
		}
		if t.Shape != nil {
			return math.NaN()
		}
		sum += share * t.Gain / (t.Gain + kappa)
	}
	return sum
}

// IsBounded reports whether the theorem applies: it needs a ridge, the overlap and the eigenvalue.
func (f *Feature) IsBounded() bool {
	return f.Ridge > 0 && !math.IsNaN(f.Overlap) && !math.IsNaN(f.Eigenvalue)
}

// Mean averages one of the curves' lists, at each size over the repeats that have a value there.
func (f *Feature) Mean(of func(*Curve) []float64) []float64 {
	return f.acrossRepeats(of, func(values []float64) float64 { return stat.Mean(list.Known(values), nil) })
}

// Highest gives a bound that holds for every repeat.
func (f *Feature) Highest(of func(*Curve) []float64) []float64 {
	return f.acrossRepeats(of, slices.Max[[]float64])
}

func (f *Feature) acrossRepeats(of func(*Curve) []float64, reduce func([]float64) float64) []float64 {
	return list.Map(list.Count(len(f.Curves[0].Cross)), func(at int) float64 {
		return reduce(list.Map(f.Curves, func(c *Curve) float64 { return of(c)[at] }))
	})
}
