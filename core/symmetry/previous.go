package symmetry

import (
	"math"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
)

// PreviousToken is the task of an attention head on uniform tokens, with a context of at least 3. A row is one position
// of a sequence, and its target Y is the one-hot token before it, cyclically. The feature Phi is Y less the mean of the
// tokens at all other positions, over Overlap. Means are over rows, and sum over the outputs.
type PreviousToken struct{ Tokens }

// LeastAttentionContext is the shortest context in which the previous token differs from the mean of the others.
const LeastAttentionContext = 3

// Overlap returns the mean of Phi.Y.
func (p PreviousToken) Overlap() float64 {
	l, v := p.sizes()
	return math.Sqrt((1 - 1/v) * (l - 2) / (l - 1))
}

// LogEigenvalue returns that of Phi, which is an exact eigenfunction of the attention kernel.
func (p PreviousToken) LogEigenvalue(k kernel.Attention) float64 {
	l, v := p.sizes()
	return math.Log((k.Z(1)-k.Z(0.5))/v+(1-2/v)*(k.Z(0.5)-k.Z(0.25))) - math.Log(l*l*v)
}

// Trace returns the mean of k(x, x).
func (p PreviousToken) Trace(k kernel.Attention) float64 {
	l, v := p.sizes()
	return 1 + (l-1)*k.Z(0.5)/(2*v)
}

// Dimension returns the N for which the mean of Phi K Phi is at most trace/N, for any kernel that is unchanged when
// positions or symbols are permuted. Phi lies in two representations, and N weighs their dimensions.
func (p PreviousToken) Dimension() float64 {
	l, v := p.sizes()
	return (v - 1) * (l - 2) * (l - 2)
}

// Fill writes Phi and Y for one sequence, with a column for each position and a row for each output from the first on.
func (p PreviousToken) Fill(phi, y linalg.Matrix, sequence []int, first int) {
	counts, others, overlap := make([]float64, p.Vocabulary), float64(p.Context-1), p.Overlap()
	for _, token := range sequence {
		counts[token]++
	}
	for row := range y.Rows {
		symbol := first + row
		for position, token := range sequence {
			target, elsewhere := 0.0, counts[symbol]
			if sequence[(position+p.Context-1)%p.Context] == symbol {
				target = 1
			}
			if token == symbol {
				elsewhere--
			}
			y.Set(row, position, target)
			phi.Set(row, position, (target-elsewhere/others)/overlap)
		}
	}
}
