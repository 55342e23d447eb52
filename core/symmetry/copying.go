package symmetry

import (
	"math"

	"kernelscope/core/linalg"
)

// Copying is the task of repeating a sequence, on uniform tokens. The target is the table Y of one-hot tokens, a
// column for each position and symbol. The feature is Phi = (Y - its mean over positions) / Overlap.
//
// With t the fraction of positions that agree and m a sequence's symbol frequencies, the kernel is
// (1 + t + t^2)/3, or (1 + t)(1 + m.m')/4 if Bag is set.
type Copying struct {
	Tokens
	Bag bool
}

func (c Copying) sizes() (l, v float64) { return float64(c.Context), float64(c.Vocabulary) }

// Overlap returns the mean of Phi.Y.
func (c Copying) Overlap() float64 {
	l, v := c.sizes()
	return math.Sqrt((l - 1) * (1 - 1/v))
}

// Dimension returns that of the irreducible representation which Phi spans.
func (c Copying) Dimension() float64 {
	l, v := c.sizes()
	return (l - 1) * (v - 1)
}

// Trace returns the mean of k(X, X).
func (c Copying) Trace() float64 {
	if l, v := c.sizes(); c.Bag {
		return (1 + 1/l + (l-1)/(l*v)) / 2
	}
	return 1
}

// gains describe the kernel's action on Phi, as Smoothed spells out.
func (c Copying) gains() (linear, bag float64) {
	l, v := c.sizes()
	if c.Bag {
		return (1 + 1/v) / (4 * l * v), 1 / (4 * l * l * v)
	}
	return (1 + (1+2*(l-1)/v)/l) / (3 * l * v), 0
}

// Rayleigh returns the mean of Phi K Phi. Without Bag, Phi is an eigenfunction and this is its eigenvalue.
func (c Copying) Rayleigh() float64 {
	l, v := c.sizes()
	linear, bag := c.gains()
	return linear + bag*(1-2/v)/l
}

func (c Copying) frequencies(sequence []int) []float64 {
	m := make([]float64, c.Vocabulary)
	for _, token := range sequence {
		m[token] += 1 / float64(c.Context)
	}
	return m
}

// Target writes Y for one sequence.
func (c Copying) Target(dst []float64, sequence []int) {
	clear(dst)
	for position, token := range sequence {
		dst[position*c.Vocabulary+token] = 1
	}
}

// Feature writes Phi for one sequence.
func (c Copying) Feature(dst []float64, sequence []int) {
	c.Target(dst, sequence)
	c.centre(dst)
}

// Smoothed writes the mean over uniform X of Phi(X) k(X, sequence), in closed form. Before centring, the entry of
// symbol w at a position that holds s is linear [w = s] + bag ([w = s] (m_s - 1/V) - (m_s - 1/V)/V).
func (c Copying) Smoothed(dst []float64, sequence []int) {
	_, v := c.sizes()
	linear, bag := c.gains()
	m := c.frequencies(sequence)
	for position, token := range sequence {
		row, excess := dst[position*c.Vocabulary:][:c.Vocabulary], bag*(m[token]-1/v)
		for w := range row {
			row[w] = -excess / v
		}
		row[token] += linear + excess
	}
	c.centre(dst)
}

func (c Copying) centre(table []float64) {
	rows, mean := linalg.Shape(table, c.Context, c.Vocabulary), make([]float64, c.Vocabulary)
	for i := range rows.Rows {
		linalg.AddScaled(1/float64(c.Context), rows.Row(i), mean)
	}
	for i := range rows.Rows {
		linalg.Combine(-1/c.Overlap(), mean, 1/c.Overlap(), rows.Row(i))
	}
}

// Kernel returns the kernel between all pairs of the sequences.
func (c Copying) Kernel(sequences [][]int) linalg.Matrix {
	k := linalg.New(len(sequences), len(sequences))
	if c.Bag {
		m := linalg.New(len(sequences), c.Vocabulary)
		for i, sequence := range sequences {
			copy(m.Row(i), c.frequencies(sequence))
		}
		linalg.Mul(k, m.N(), m.T())
	}
	for i, a := range sequences {
		for j, b := range sequences[:i+1] {
			agree := 0
			for position, token := range a {
				if token == b[position] {
					agree++
				}
			}
			if t := float64(agree) / float64(c.Context); c.Bag {
				k.Set(i, j, (1+t)*(1+k.At(i, j))/4)
			} else {
				k.Set(i, j, (1+t+t*t)/3)
			}
		}
	}
	linalg.MirrorLower(k)
	return k
}
