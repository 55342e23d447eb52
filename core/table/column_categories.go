package table

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"kernelscope/core/internal/list"
)

func (w *words) takeAsCategories() {
	w.levels, w.Levels, w.unit = map[string]int{}, []string{}, ""
	isCode := func(o word) bool { return len(o.text) == 2 && o.text == strings.ToUpper(o.text) && o.text[0] >= 'A' }
	w.naIsCode = len(w.others) > 2 && list.All(w.others, isCode)
	for i := range w.others {
		o := &w.others[i]
		if w.isSaidMissing(o.text) || !o.isQuoted && w.isBareMissing(o.text) {
			o.value = math.NaN()
		} else {
			o.value = w.level(o.text)
		}
	}
}

// isBareMissing reports whether a text stands for a missing category. In quotes of its own, or among other codes of
// two capitals, NA is Namibia or North America.
func (w *words) isBareMissing(text string) bool {
	return !w.naIsCode && len(text) < 12 && missingText().MatchString(text)
}

// shortWords are words, although they are as short as a code.
var shortWords = []string{"no", "ja", "si", "sí", "ok", "on"}

// levelKey is the same for spellings of one category: a word in lower case, in capitals or with a capital. Codes keep
// their case, since a and A, or AaBb and AAbb, may be two classes.
func levelKey(text string) string {
	if !utf8.ValidString(text) {
		return text
	}
	text = strings.Join(strings.Fields(norm.NFKC.String(text)), " ")
	lower := strings.ToLower(text)
	isPlainCase := list.All(strings.FieldsFunc(text, func(r rune) bool { return r < 'A' || r == '_' }), func(part string) bool {
		_, size := utf8.DecodeRuneInString(part)
		return part == strings.ToUpper(part) || part[size:] == strings.ToLower(part[size:])
	})
	if !isPlainCase || utf8.RuneCountInString(text) <= 2 && !slices.Contains(shortWords, lower) {
		return text
	}
	return strings.TrimSuffix(lower, ".")
}

func (w *words) level(text string) float64 {
	if code, seen := w.levels[text]; seen && w.Levels[code] == text {
		return float64(code)
	}
	key, text := levelKey(text), norm.NFC.String(text)
	if w.asText {
		key = text
	}
	code, seen := w.levels[key]
	if !seen {
		code, w.levels[key] = len(w.Levels), len(w.Levels)
		w.Levels = append(w.Levels, text)
	}
	if !w.merged && w.Levels[code] != text {
		w.merged = true
		w.reader.notef("In column %s, spellings such as %.40q and %.40q were taken for one value. Name it in %s to keep them apart.", w.Name, w.Levels[code], text, CategoriesOption)
	}
	return float64(code)
}
