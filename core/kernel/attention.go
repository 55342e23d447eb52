package kernel

import (
	"math"

	"kernelscope/core/linalg"
)

const linearWeights = "linear"

var attentionWeights = &Setting{
	Name: "attention", Label: "Attention weights", Default: "exponential", Choices: []Choice{{"exponential", "Exponential"}, {linearWeights, "Linear"}},
	Help: "How a score G becomes a weight: exp(G − 1), which is softmax without its normaliser, or G itself.",
}

// AttentionFamily is the kernel of the copying task. Its points are of a kind that no other study has.
var AttentionFamily = &Family{
	Name: "attention", Title: "Attention", Settings: []*Setting{attentionWeights},
	Build: func(v Values, _ Shape) Kernel { return Attention{Linear: v(attentionWeights) == linearWeights} },
}

// Attention is the covariance of one unmasked attention layer, infinite in width and in heads, on embedded tokens and
// positions (Hron et al. 2020). A point is one position of a sequence: that position, and then the L tokens.
//
// Between two such, let u be the mean of [same token there] and [same position], m the number of positions at which the
// sequences agree, and h the number of pairs of equal tokens. The kernel is (m Z(u) + (L + h - 2m) Z(u/2)/2)/L.
type Attention struct{ Linear bool }

// Z returns the mean product of two weights whose scores have covariance c.
func (k Attention) Z(c float64) float64 {
	if k.Linear {
		return c
	}
	return math.Exp(c - 1)
}

// Slopes returns the a and b in a m + b (L + h), for two points that share none, one or both of token and position.
func (k Attention) Slopes(shared, context int) (a, b float64) {
	u, l := float64(shared)/2, float64(context)
	return (k.Z(u) - k.Z(u/2)) / l, k.Z(u/2) / (2 * l)
}

// At implements Kernel.
func (k Attention) At(x []float64) float64 {
	point := linalg.Shape(x, 1, len(x))
	return Matrix(k, point, point).Data[0]
}

// On implements Kernel.
func (k Attention) On(points linalg.Matrix) Gram {
	context := points.Cols - 1
	var a, b [3]float64
	for shared := range a {
		a[shared], b[shared] = k.Slopes(shared, context)
	}
	return stripGram(func(dst, rows linalg.Matrix, firstCol int) {
		for i := range dst.Rows {
			position, tokens := int(rows.At(i, 0)), rows.Row(i)[1:]
			counts := tokenCounts(tokens)
			for j := range dst.Cols {
				other := points.Row(firstCol + j)
				otherPosition, otherTokens := int(other[0]), other[1:]
				shared := ifEqual(position, otherPosition) + ifEqual(tokens[position], otherTokens[otherPosition])
				agreeing, pairs := 0, 0
				for at, token := range otherTokens {
					agreeing += ifEqual(token, tokens[at])
					pairs += counts[min(int(token), len(counts)-1)]
				}
				dst.Set(i, j, a[shared]*float64(agreeing)+b[shared]*float64(context+pairs))
			}
		}
	})
}

// tokenCounts says how often each token occurs. Its last entry is 0, and stands for all higher tokens.
func tokenCounts(tokens []float64) []int {
	counts := []int{0}
	for _, token := range tokens {
		counts = append(counts, make([]int, max(0, int(token)+2-len(counts)))...)
		counts[int(token)]++
	}
	return counts
}

func ifEqual[T comparable](a, b T) int {
	if a == b {
		return 1
	}
	return 0
}
