package learnability

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"kernelscope/core/internal/list"
	"kernelscope/core/symmetry"
)

// Tokenise numbers a text's lower-case words, or its letters and the gaps between words, by falling frequency. The
// rarest share the last symbol.
func Tokenise(text string, byWord bool, vocabulary int) []int {
	pieces := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
	if !byWord {
		pieces = strings.Split(strings.Join(pieces, " "), "")
	}
	counts := map[string]int{}
	for _, piece := range pieces {
		counts[piece]++
	}
	byFrequency := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	symbols := map[string]int{}
	for rank, piece := range byFrequency {
		symbols[piece] = min(rank, vocabulary-1)
	}
	return list.Map(pieces, func(piece string) int { return symbols[piece] })
}

// Windows draws n sequences at random places in the tokens, which hold at least one context.
func Windows(rng *rand.Rand, tokens []int, context, n int) [][]int {
	sequences := make([][]int, n)
	for i := range sequences {
		sequences[i] = tokens[rng.IntN(len(tokens)-context+1):][:context]
	}
	return sequences
}

// UniformSequences draws n sequences from the measure.
func UniformSequences(rng *rand.Rand, measure symmetry.Tokens, n int) [][]int {
	tokens := make([]int, n*measure.Context)
	for i := range tokens {
		tokens[i] = rng.IntN(measure.Vocabulary)
	}
	return slices.Collect(slices.Chunk(tokens, measure.Context))
}
