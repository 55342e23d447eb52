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

// A Cut is a way to cut a text into tokens.
type Cut string

// The cuts.
const (
	ByLetter    Cut = "letters"    // in lower case, with one gap for whatever lies between two words
	ByWord      Cut = "words"      // runs of letters, in lower case
	ByCharacter Cut = "characters" // every one, as it stands
)

// A Text is a text as tokens, with what was lost on the way.
type Text struct {
	Tokens   []int
	Used     float64 // the share of the characters other than white space that the tokens hold
	Distinct int     // tokens, before the rarest were merged
	Merged   float64 // the share of the tokens whose symbol stands for several
}

// Tokenise numbers a text's tokens by falling frequency. The rarest share the last symbol.
func Tokenise(text string, cut Cut, vocabulary int) Text {
	pieces, used := cut.split(text)
	counts := map[string]int{}
	for _, piece := range pieces {
		counts[piece]++
	}
	byFrequency := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	symbols, merged := map[string]int{}, 0
	for rank, piece := range byFrequency {
		symbols[piece] = min(rank, vocabulary-1)
		if rank >= vocabulary-1 && len(counts) > vocabulary {
			merged += counts[piece]
		}
	}
	tokens := list.Map(pieces, func(piece string) int { return symbols[piece] })
	return Text{Tokens: tokens, Used: used, Distinct: len(counts), Merged: float64(merged) / float64(max(1, len(tokens)))}
}

// split returns the pieces, and the share of the characters other than white space that they hold.
func (cut Cut) split(text string) (pieces []string, used float64) {
	if cut == ByCharacter {
		return strings.Split(text, ""), 1
	}
	pieces = strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
	if cut == ByLetter {
		pieces = strings.Split(strings.Join(pieces, " "), "")
	}
	visible, leftOut := 0, 0
	for _, r := range text {
		if unicode.IsSpace(r) {
			continue
		}
		visible++
		if !unicode.IsLetter(r) {
			leftOut++
		}
	}
	return pieces, 1 - float64(leftOut)/float64(max(1, visible))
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
