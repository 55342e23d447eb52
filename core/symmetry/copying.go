package symmetry

import (
	"math"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// Copying is the task of repeating a sequence, on uniform tokens. The target is the table Y of one-hot tokens, a
// column for each position and symbol. The feature is Phi = (Y - its mean over positions) / Overlap.
type Copying struct{ Tokens }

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

// A CopyingAction is what a kernel does to the copying feature.
type CopyingAction struct {
	Copying
	Trace       float64
	linear, bag float64 // see Smoothed
}

// Under returns the action of a zonal kernel, for which Phi is an eigenfunction of degree 1, or of the bag kernel.
func (c Copying) Under(k kernel.Kernel) (CopyingAction, error) {
	if _, isBag := k.(kernel.Bag); isBag {
		l, v := c.sizes()
		return CopyingAction{Copying: c, Trace: (1 + 1/l + (l-1)/(l*v)) / 2, linear: (1 + 1/v) / (4 * l * v), bag: 1 / (4 * l * l * v)}, nil
	}
	spectrum, err := c.Spectrum(k, 1)
	if err != nil {
		return CopyingAction{}, err
	}
	return CopyingAction{Copying: c, Trace: spectrum.Trace, linear: spectrum.Of(1).Eigenvalue()}, nil
}

// IsEigenfunction reports whether Phi is one.
func (a CopyingAction) IsEigenfunction() bool { return a.bag == 0 }

// Gain returns the mean of Phi K Phi: the eigenvalue, if Phi has one.
func (a CopyingAction) Gain() float64 {
	l, v := a.sizes()
	return a.linear + a.bag*(1-2/v)/l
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
// symbol w at a position that holds s is linear [w = s] + bag ([w = s] (m_s - 1/V) - (m_s - 1/V)/V),
// where m holds the sequence's symbol frequencies.
func (a CopyingAction) Smoothed(dst []float64, sequence []int) {
	_, v := a.sizes()
	m := a.frequencies(sequence)
	for position, token := range sequence {
		row, excess := dst[position*a.Vocabulary:][:a.Vocabulary], a.bag*(m[token]-1/v)
		for w := range row {
			row[w] = -excess / v
		}
		row[token] += a.linear + excess
	}
	a.centre(dst)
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

// Points returns the sequences as the unit vectors that kernels take.
func (c Copying) Points(sequences [][]int) linalg.Matrix {
	x := linalg.New(len(sequences), c.Context*c.Vocabulary)
	for i, sequence := range sequences {
		c.Target(x.Row(i), sequence)
	}
	linalg.Scale(1/math.Sqrt(float64(c.Context)), x.Data)
	return x
}
