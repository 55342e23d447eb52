// Package bound holds Theorem 3.1 and its sharper forms, one formula to a function. With A = K + ridge I,
// everything is about Q = phi' A^-1 y, for a feature phi and a target y on the training points.
package bound

import (
	"math"

	"kernelscope/core/linalg"
	"kernelscope/core/symmetry"
)

// A Feature is a function of unit norm under the symmetric measure, seen by regression at one ridge. If it is no
// eigenfunction, Eigenvalue is the mean of phi K phi, and K phi over that stands for phi on the training points.
type Feature struct {
	Eigenvalue float64
	Overlap    float64 // with the target, under the measure
	Ridge      float64
}

// sumRounding is how far a computed dot product may be off, as a share of the product of the two norms.
const sumRounding = 64 * 0x1p-52

// Sums are the dot products of feature and target over the training points.
type Sums struct{ PhiPhi, PhiY, YY float64 }

// Plus adds one more point.
func (s Sums) Plus(phi, y float64) Sums { return Sums{s.PhiPhi + phi*phi, s.PhiY + phi*y, s.YY + y*y} }

// PlusAll adds several.
func (s Sums) PlusAll(phi, y []float64) Sums {
	return Sums{s.PhiPhi + linalg.Dot(phi, phi), s.PhiY + linalg.Dot(phi, y), s.YY + linalg.Dot(y, y)}
}

// Running returns the sums over each prefix, from the empty one on.
func Running(phi, y []float64) []Sums {
	sums := make([]Sums, len(phi)+1)
	for i := range phi {
		sums[i+1] = sums[i].Plus(phi[i], y[i])
	}
	return sums
}

// Cross returns the cross-dataset learnability, with its sign (eq 6).
func (f Feature) Cross(q float64) float64 { return f.Eigenvalue * q / f.Overlap }

// OnDataset returns the fit to the training points (eq 4 with the feature inserted).
func (f Feature) OnDataset(q float64, s Sums) float64 { return 1 - f.Ridge*q/s.PhiY }

// Paper returns the paper's bound on |Cross| (eq 7).
func (f Feature) Paper(s Sums) float64 {
	return f.Eigenvalue * math.Sqrt(s.PhiPhi*s.YY) / (f.Ridge * math.Abs(f.Overlap))
}

// Ratio returns |Cross| / Paper (eq 46, corrected), which needs neither eigenvalue nor overlap.
func (f Feature) Ratio(q float64, s Sums) float64 {
	return f.Ridge * math.Abs(q) / math.Sqrt(s.PhiPhi*s.YY)
}

// Below returns the bound on |Cross| from any matrix 0 < B <= A, given the products u' B^-1 v.
func (f Feature) Below(products Sums) float64 {
	return f.Eigenvalue * (math.Abs(products.PhiY) + math.Sqrt(products.PhiPhi*products.YY)) / (2 * math.Abs(f.Overlap))
}

// Sharp returns Below for B = ridge I + eigenvalue phi phi'.
func (f Feature) Sharp(s Sums) float64 {
	if s.PhiPhi == 0 || s.YY == 0 {
		return 0
	}
	explained := f.Eigenvalue * s.PhiPhi
	learned := explained / (explained + f.Ridge) // t/(1 + t), for the signal t = explained/ridge
	rho := min(1, math.Abs(s.PhiY)/math.Sqrt(s.PhiPhi)/math.Sqrt(s.YY))
	root := 1.0 // of 1 + t (1 - rho^2), where a large t would magnify the rounding of rho
	if isFeature := s.PhiPhi == s.YY && math.Abs(s.PhiY) == s.YY; !isFeature {
		root = math.Hypot(1, math.Sqrt(explained*(1-rho*rho+sumRounding))/math.Sqrt(f.Ridge))
	}
	return min(f.Paper(s), learned*math.Sqrt(s.YY/s.PhiPhi)/math.Abs(f.Overlap)*(rho+root)/2)
}

// Norm returns the bound on |Cross| that holds for any feature of unit norm, eigenfunction or not. Eigenvalue then
// stands for the mean of phi K phi, or anything above it.
func (f Feature) Norm(yy float64) float64 {
	return math.Sqrt(f.Eigenvalue*yy/f.Ridge) / (2 * math.Abs(f.Overlap))
}

// A Demand is the question "how many samples before the learnability can reach Level?". The norms are root mean
// squares over the training points.
type Demand struct{ Ridge, Level, Overlap, FeatureNorm, TargetNorm float64 }

// LogPaperSamples returns the log of the least number of samples by eq 8.
func (d Demand) LogPaperSamples(logEigenvalue float64) float64 {
	return math.Log(d.Ridge*d.Level*math.Abs(d.Overlap)/(d.FeatureNorm*d.TargetNorm)) - logEigenvalue
}

// LogNormSamples returns the log of the least number of samples by the norm bound.
func (d Demand) LogNormSamples(logEigenvalue float64) float64 {
	return math.Log(4*d.Ridge) + 2*math.Log(d.Level*math.Abs(d.Overlap)/d.TargetNorm) - logEigenvalue
}

// LogSharpSamples returns the log of the least number of samples by Sharp, for any data on which the feature's norm is
// at most FeatureNorm. With t the level's share of what that allows, it is eq 8 over 1 - t, or from 1/2 on the norm bound.
func (d Demand) LogSharpSamples(logEigenvalue float64) float64 {
	t := d.Level * math.Abs(d.Overlap) * d.FeatureNorm / d.TargetNorm
	if t > 0.5 {
		return d.LogNormSamples(logEigenvalue)
	}
	return d.LogPaperSamples(logEigenvalue) - math.Log1p(-t)
}

// LogOwnTargetSamples turns the log of eq 8 into that of the least number of samples by Sharp, where the target is a
// multiple of the feature on all the data. Sharp is then s/(1 + s), for the s of eq 7.
func LogOwnTargetSamples(logPaperSamples, level float64) float64 {
	return logPaperSamples - math.Log1p(-level)
}

// Least holds the logarithms of lower bounds on the samples for one chosen feature.
type Least struct {
	Paper float64 // eq 8, with the exact eigenvalue
	Irrep float64 // eq 8, with the irrep bound in its place
	Norm  float64 // the norm bound, with the irrep bound
	// Sharp is LogSharpSamples with the best that is known of the eigenvalue. It needs an eigenfunction, as the first
	// two do, and is never below any of the others.
	Sharp float64
}

// Least returns the bounds for a feature in a representation of some dimension. The eigenvalue may be unknown.
func (d Demand) Least(logEigenvalue, logDimension, trace float64) Least {
	irrep := LogIrrep(trace, logDimension)
	return Least{
		Paper: d.LogPaperSamples(logEigenvalue),
		Irrep: d.LogPaperSamples(irrep),
		Norm:  d.LogNormSamples(irrep),
		Sharp: d.LogSharpSamples(BestKnown(logEigenvalue, irrep)),
	}
}

// BestKnown returns an eigenvalue or, if that is not known, its upper bound. Every lower bound on the samples holds with either.
func BestKnown(exact, upperBound float64) float64 {
	if math.IsNaN(exact) {
		return upperBound
	}
	return exact
}

// LogIrrep returns the log of trace/dimension, which no eigenvalue of an irreducible representation exceeds (eq 41).
func LogIrrep(trace, logDimension float64) float64 { return math.Log(trace) - logDimension }

// LogParityAsymptote returns the log of eq 22 without ridge level / trace. It lies above eq 20, so it is no bound.
func LogParityAsymptote(dim int) float64 {
	d := float64(dim)
	return math.Log(27/(64*math.Pi*d))/2 + d*math.Log(4*math.E/math.Sqrt(27))
}

// CopyingDemand returns the demand that holds for the copying task on any one-hot data (the corrected eq 25).
func CopyingDemand(ridge, level float64, context, vocabulary int) Demand {
	l, v := float64(context), float64(vocabulary)
	return Demand{ridge, level, math.Sqrt((l - 1) * (1 - 1/v)), math.Sqrt(v / (v - 1)), math.Sqrt(l)}
}

// CopyingCounting returns the counting bound of the copying task, for a kernel of which the feature is an eigenfunction.
// It holds for that one feature: its outputs span their representation evenly, and it sums to 0 over the positions,
// over which the rest of the target is constant. On one-hot data its mean square is at most V/(V - 1).
func CopyingCounting(ridge, logEigenvalue float64, task symmetry.Copying) Counting {
	v := float64(task.Vocabulary)
	return Counting{symmetry.Eigenspace{LogEigenvalue: logEigenvalue + math.Log(v/(v-1)), LogDimension: math.Log(task.Dimension())}, ridge}
}

// AttentionDemand returns the demand, in sequences, that holds for the previous token on any data. A sequence has L rows.
func AttentionDemand(ridge, level float64, task symmetry.PreviousToken) Demand {
	v := float64(task.Vocabulary)
	return Demand{ridge / float64(task.Context), level, task.Overlap(), math.Sqrt(v / (v - 1)), 1}
}

// A Component is one eigenfunction in a target that spreads over several.
type Component struct{ Eigenvalue, Overlap float64 }

// Combine returns the single feature that stands for the sum of the components (Appendix C), and its weights on
// their eigenfunctions. Every bound above applies to it unchanged.
func Combine(ridge float64, components []Component) (combined Feature, weights []float64) {
	square, weighted := 0.0, 0.0
	for _, c := range components {
		square += c.Overlap * c.Overlap
		weighted += c.Eigenvalue * c.Overlap * c.Overlap
	}
	for _, c := range components {
		if weighted == 0 { // nothing is ever learned, whatever the weights
			weights = append(weights, c.Overlap/math.Sqrt(square))
		} else {
			weights = append(weights, c.Eigenvalue*c.Overlap*math.Sqrt(square)/weighted)
		}
	}
	return Feature{weighted / square, math.Sqrt(square), ridge}, weights
}

// Spread returns eq 35, an estimate that ignores how the components correlate on the data, and eq 36, a bound.
// squares holds each component's sum of squares over the training points.
func Spread(ridge float64, components []Component, squares []float64, yy float64) (estimate, bound float64) {
	square := 0.0
	for i, c := range components {
		square += c.Overlap * c.Overlap
		estimate += c.Eigenvalue * c.Eigenvalue * c.Overlap * c.Overlap * squares[i]
		bound += c.Eigenvalue * c.Eigenvalue * squares[i]
	}
	return math.Sqrt(estimate*yy) / (ridge * square), math.Sqrt(square*bound*yy) / (ridge * square)
}

// FirstReach returns the least n in (low, high] at which an increasing function reaches level, given that it does
// at high and not at low. It interpolates, and bisects whenever that stops halving the interval.
func FirstReach(f func(n int) float64, level float64, low, high int) int {
	below, above := f(low), f(high)
	for slow := 0; high-low > 1; {
		width := high - low
		next := low + width/2
		if slow < 3 && above > below {
			next = min(max(low+int(math.Round(float64(width)*(level-below)/(above-below))), low+1), high-1)
		}
		if value := f(next); value >= level {
			high, above = next, value
		} else {
			low, below = next, value
		}
		slow++
		if 2*(high-low) <= width+1 {
			slow = 0
		}
	}
	return high
}

// CopiesToReach returns how many copies of the data take a bound to a level, to about three digits, or NaN if no
// number does. Copying the data m times is the same as dividing the ridge by m.
func CopiesToReach(level float64, bound func(copies float64) float64) float64 {
	type point struct{ logCopies, excess float64 }
	at := func(logCopies float64) point { return point{logCopies, math.Log(bound(math.Exp(logCopies)) / level)} }
	low, high := at(0), at(1)
	for high.excess < 0 && high.logCopies < 500 {
		low, high = high, at(2*high.logCopies)
	}
	if !(low.excess < 0 && high.excess >= 0) {
		return math.NaN()
	}
	for high.logCopies-low.logCopies > 0.1 {
		if middle := at((low.logCopies + high.logCopies) / 2); middle.excess < 0 {
			low = middle
		} else {
			high = middle
		}
	}
	return math.Exp(low.logCopies + (high.logCopies-low.logCopies)*low.excess/(low.excess-high.excess))
}
