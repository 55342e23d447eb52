package symmetry

import (
	"math"
	"math/rand/v2"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// Cube is the uniform measure on the points whose Dim coordinates are all +-1/sqrt(Dim). Its eigenfunctions are the
// products of the signs of some coordinates.
type Cube struct{ product }

// NewCube returns the cube of a dimension.
func NewCube(dim int) Cube {
	side := 1 / math.Sqrt(float64(dim))
	return Cube{product{
		dim: dim, maxLevel: 1,
		levels: func(x float64, out []float64) { copy(out, []float64{1, x / side}) },
		nodes:  []float64{-side, side}, weights: []float64{0.5, 0.5},
	}}
}

// LogMultiplicity implements Measure.
func (c Cube) LogMultiplicity(degree int) float64 { return logBinomial(c.dim, degree) }

// Sample implements Space.
func (c Cube) Sample(rng *rand.Rand, n int) linalg.Matrix {
	x := linalg.New(n, c.dim)
	for i := range x.Data {
		x.Data[i] = c.nodes[rng.IntN(2)]
	}
	return x
}

// Spectrum implements Measure.
func (c Cube) Spectrum(k kernel.Kernel, maxDegree int) (Spectrum, error) {
	d := float64(c.dim)
	if k.Family != kernel.Gaussian {
		return walk{c, c.dim, 2, true}.spectrum(k, maxDegree), nil
	}
	// The Gaussian is a product over coordinates, each 1 or 1 - drop.
	drop, logs := -math.Expm1(-2/(d*k.Length*k.Length)), make([]float64, maxDegree+1)
	for s := range logs {
		if logs[s] = (d-float64(s))*math.Log1p(-drop/2) + float64(s)*math.Log(drop/2); s > c.dim {
			logs[s] = math.Inf(-1)
		}
	}
	return Spectrum{logs, 1}, nil
}

// Tokens is the uniform measure on sequences of Context symbols out of Vocabulary. A kernel sees the fraction t of
// positions that agree, which is the dot product of one-hot sequences scaled to unit length.
type Tokens struct{ Context, Vocabulary int }

// LogMultiplicity implements Measure.
func (t Tokens) LogMultiplicity(degree int) float64 {
	return logBinomial(t.Context, degree) + float64(degree)*math.Log(float64(t.Vocabulary-1))
}

// Spectrum implements Measure.
func (t Tokens) Spectrum(k kernel.Kernel, maxDegree int) (Spectrum, error) {
	return walk{t, t.Context, t.Vocabulary, false}.spectrum(k, maxDegree), nil
}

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
			if peak[s] = max(peak[s], chance); chance > 1e-20*peak[s] {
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

func (w walk) spectrum(k kernel.Kernel, maxDegree int) Spectrum {
	steps, finite := k.Degree()
	if !finite {
		steps = min(40*w.positions, 2000) + maxDegree
	}
	chances, left := w.chances(maxDegree, steps)
	order, trace := len(chances)-1, k.Diagonal(1)
	a := k.Taylor(0, 1, order)

	// What the series has not reached acts only at t = 1 and t = -1.
	atOne, atMinusOne, largest := trace, k.Zonal(-1), 0.0
	for n, c := range a {
		atOne, atMinusOne, largest = atOne-c, atMinusOne-c*float64(1-2*(n%2)), max(largest, c)
	}
	hasTail := !finite && !left && max(a[order], a[order-1]) > 1e-18*largest

	logs := make([]float64, maxDegree+1)
	for s := range logs {
		share, logCount := 0.0, w.LogMultiplicity(s)
		for n, c := range a {
			share += c * chances[n][s]
		}
		if hasTail {
			tail, settled := atOne, math.Exp(logCount-float64(w.positions)*math.Log(float64(w.symbols)))
			if w.signed {
				tail += atMinusOne * float64(1-2*(s%2))
			}
			if share += tail * settled; share < 1e-14*trace*settled {
				share = 0
			}
		}
		if logs[s] = math.Inf(-1); share > 0 {
			logs[s] = math.Log(share) - logCount
		}
	}
	return Spectrum{logs, trace}
}
