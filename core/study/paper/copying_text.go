package paper

import (
	"cmp"
	"context"
	"fmt"

	"kernelscope/core/learnability"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
	"kernelscope/core/symmetry"
	"kernelscope/core/table"
)

const mostTextBytes = 8 << 20

func drawSequences(ctx context.Context, r *study.Run, measure symmetry.Tokens, n int) (sequences [][]int, title string, err error) {
	rng := input.SeedOf(r).Stream("data", 0)
	if text.Of(r) == uniformText {
		return learnability.UniformSequences(rng, measure, n), text.Title(uniformText), nil
	}
	source, err := input.MainFile.Find(ctx, r)
	if err != nil {
		return nil, "", err
	}
	content, err := readText(ctx, r, source)
	if err != nil {
		return nil, "", input.MainFile.Blame(ctx, err)
	}
	cut := learnability.Tokenise(content, learnability.Cut(token.Of(r)), measure.Vocabulary)
	leftOut, fixes := wordLeftOut(r, cut)
	if len(cut.Tokens) < measure.Context {
		message := fmt.Sprintf("%s has %s, fewer than one context of %d", source.Title, report.Tokens.Count(len(cut.Tokens)), measure.Context)
		if leftOut != "" {
			message += ". " + leftOut
		}
		return nil, "", &param.Error{Param: text.Name, Message: message, Fixes: fixes}
	}
	if leftOut != "" {
		r.Caveats(leftOut)
		r.Offer(fixes[0])
	}
	if cut.Merged > 0 {
		r.Caveat("The text has %s different tokens for %s symbols, so the rarest, which make up %s of it, share the last symbol.",
			report.Whole(cut.Distinct), report.Whole(measure.Vocabulary), report.Percent(cut.Merged))
	}
	title = cmp.Or(text.Title(text.Of(r)), source.Title) + ", by " + token.Of(r)
	return learnability.Windows(rng, cut.Tokens, measure.Context, n), title, nil
}

// readText joins all of a dataset's files, and says which if they are several.
func readText(ctx context.Context, r *study.Run, source study.Source) (string, error) {
	files, err := source.Files(ctx)
	if err != nil {
		return "", err
	}
	content, names, err := table.ReadText(ctx, files, input.MainFile.Reading.Encoding.Of(r))
	if len(names) > 1 {
		r.Caveat("The text is that of %s files, one after the other: %s.", report.Whole(len(names)), listFirst(names))
	}
	if len(content) > mostTextBytes {
		r.Caveat("Sequences are drawn from the first %d MB of the text.", mostTextBytes>>20)
		content = content[:mostTextBytes]
	}
	return string(content), err
}

// wordLeftOut says what share of the characters the tokens use, and offers the cure. Both are empty if they use all.
func wordLeftOut(v param.Reader, cut learnability.Text) (string, []param.Fix) {
	if cut.Used == 1 {
		return "", nil
	}
	sentence := fmt.Sprintf("The %s use %s of the text’s characters, white space aside. Digits, signs and punctuation are left out; "+
		"set ‹tokens› to characters to keep them.", token.Of(v), report.Percent(cut.Used))
	return sentence, []param.Fix{{
		Param: token.Name, Value: string(learnability.ByCharacter), Effect: "use every character", Cause: "digits, signs and punctuation are left out",
	}}
}
