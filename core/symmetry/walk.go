package symmetry

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/kernel"
)

const (
	// An endless series is followed for this many steps for each position, and no more than mostSteps in all.
	stepsPerPosition, mostSteps = 40, 2000
	negligibleChance            = 1e-20 // of a degree's highest
	negligibleCoefficient       = 1e-18 // of the largest
	// The rest of a series is found by subtracting from the trace, which leaves it uncertain by this share of that.
	tailRounding = 1e-11
)

// A walk is the Markov chain on degrees that multiplying by t performs. If k is the sum of a_n t^n, a degree's share
// of the trace is the sum of a_n times the chance to be there after n steps. No term is negative.
type walk struct {
	Measure
	positions, symbols int
	signed             bool // t is the cube's mean of signs, not the fraction that agrees
}

func (w walk) step(from, to []float64) {
	clear(to)
	n, v := float64(w.positions), float64(w.symbols)
	for s, chance := range from[:len(from)-1] {
		up, down := (1-float64(s)/n)*(v-1)/v, float64(s)/(n*v)
		if w.signed {
			up, down = 2*up, 2*down
		} else {
			to[s] += chance * (1 - up - down)
		}
		to[s+1] += chance * up
		if s > 0 {
			to[s-1] += chance * down
		}
	}
}

// chances returns, for each step, the chance of each degree up to maxDegree. It stops early once the walk has left
// those degrees for good, and reports whether it has.
func (w walk) chances(maxDegree, steps int) (chances [][]float64, left bool) {
	width := max(min(w.positions, steps), maxDegree) + 2
	now, next, peak := make([]float64, width), make([]float64, width), make([]float64, maxDegree+1)
	now[0] = 1
	for n, quiet := 0, 0; n <= steps; n++ {
		chances = append(chances, append([]float64(nil), now[:maxDegree+1]...))
		quiet++
		for s, chance := range chances[n] {
			peak[s] = max(peak[s], chance)
			if chance > negligibleChance*peak[s] {
				quiet = 0
			}
		}
		if quiet == 2 {
			return chances, true
		}
		reach := min(width, n+2)
		w.step(now[:reach], next[:reach])
		now, next = next, now
	}
	return chances, false
}

// logEigenvalues returns those of degree 0 to maxDegree.
func (w walk) logEigenvalues(k kernel.Zonal, maxDegree int) ([]float64, error) {
	if !mayBeNegative(k) {
		logs, _ := w.logShares(k, maxDegree)
		return logs, nil
	}
	const diverging = 1e6 // times the trace
	if terms := k.Taylor(0, 1, mostSteps/4); !(floats.Norm(terms, 1) <= diverging*kernel.Size(k)) {
		return nil, UnknownError("This formula’s power series does not reach t = ±1, which the spectrum under this measure needs. Judge on the sphere.")
	}
	logs, shares := w.logShares(k, max(maxDegree, checkedDegree))
	return logs[:maxDegree+1], checkShares(logs, shares, kernel.Size(k))
}

// logShares returns the logarithms of the eigenvalues, and each times its multiplicity.
func (w walk) logShares(k kernel.Zonal, maxDegree int) (logs, shares []float64) {
	steps := max(k.Powers().Degree(), 0)
	endless := steps == kernel.Endless
	if endless {
		steps = min(stepsPerPosition*w.positions, mostSteps) + maxDegree
	}
	chances, left := w.chances(maxDegree, steps)
	order, trace := len(chances)-1, kernel.OfCosine(k, 1)
	a := k.Taylor(0, 1, order)

	// What the series has not reached acts only at t = 1 and t = -1.
	atOne, atMinusOne, largest := trace, kernel.OfCosine(k, -1), 0.0
	for n, c := range a {
		atOne -= c
		atMinusOne -= c * alternating(n)
		largest = max(largest, c)
	}
	hasTail := endless && !left && max(math.Abs(a[order]), math.Abs(a[order-1])) > negligibleCoefficient*largest

	logs, shares = make([]float64, maxDegree+1), make([]float64, maxDegree+1)
	for s := range logs {
		share, least, logCount := 0.0, 0.0, w.LogMultiplicity(s)
		for n, c := range a {
			share += c * chances[n][s]
		}
		if hasTail {
			tail, settled := atOne, math.Exp(logCount-float64(w.positions)*math.Log(float64(w.symbols)))
			if w.signed {
				tail += atMinusOne * alternating(s)
			}
			share += tail * settled
			least = tailRounding * trace * settled
		}
		logs[s], shares[s] = math.Log(share)-logCount, share
		if share < least {
			logs[s] = math.NaN()
		}
	}
	return logs, shares
}

// alternating returns (-1)^n.
func alternating(n int) float64 { return float64(1 - 2*(n%2)) }
