package table

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// words settles a column in which some cells are no plain numbers: it holds numbers after all, or categories.
type words struct {
	*Column
	index int

	plain, marked int            // cells that are plain numbers, and those of them with a decimal mark
	codes         map[string]int // of each other cell, into others
	others        []word

	decimal byte           // for a column of numbers
	levels  map[string]int // for one of categories, by levelKey
	merged  bool
	table   *Table
}

type word struct {
	text        string
	line, count int
	spelling
	value float64
}

func (w *words) survey(cell []byte, line int, decimal byte) {
	if _, ok := plainNumber(cell, decimal); ok {
		w.plain++
		if mark := bytes.IndexByte(cell, decimal); mark >= 0 && len(cell)-mark != 4 { // 1.234 proves nothing
			w.marked++
		}
		return
	}
	code, seen := w.codes[string(cell)]
	if !seen {
		code = len(w.others)
		w.others = append(w.others, word{text: string(cell), line: line})
		w.codes[w.others[code].text] = code
	}
	w.others[code].count++
}

func (w *words) decide(t *Table, fileDecimal byte) {
	w.table = t
	marks, units := evidence{points: w.marked}, map[string]int{"": w.plain}
	if fileDecimal == ',' {
		marks = evidence{commas: w.marked}
	}
	unit := ""
	for i := range w.others {
		o := &w.others[i]
		if o.spelling = spell(o.text); o.isNumber() {
			marks.add(o.spelling)
			if units[o.unit] += o.count; units[o.unit] > units[unit] {
				unit = o.unit
			}
		}
	}
	w.decimal = cmp.Or(marks.decimal(), fileDecimal)
	numbers, strangers := w.plain, 0
	var stranger, ambiguous *word
	for i := range w.others {
		o := &w.others[i]
		switch o.value = o.by(w.decimal); {
		case !math.IsNaN(o.value) && (o.unit == unit || o.unit == ""):
			if numbers += o.count; w.decimal == 0 && o.isAmbiguous() {
				ambiguous = cmp.Or(ambiguous, o)
			}
		case isMissing(o.text):
			o.value = math.NaN()
		default:
			strangers, stranger = strangers+o.count, cmp.Or(stranger, o)
		}
	}
	switch {
	case strangers == 0 && ambiguous == nil:
		if unit != "" {
			t.notef("Column %s was read as numbers, without the %q in its cells.", w.Name, unit)
		}
		return
	case strangers == 0:
		w.Problem = fmt.Sprintf("line %d, column %s: %q is either %g or %g; set decimal to point or comma", ambiguous.line, w.Name, ambiguous.text, ambiguous.byPoint, ambiguous.byComma)
	case numbers >= 9*strangers || numbers > strangers && strangers <= 2:
		w.Problem = fmt.Sprintf("line %d, column %s: %.40q is not a number like the rest of the column; correct or empty the cell, or ignore the column", stranger.line, w.Name, stranger.text)
	}
	w.levels, w.Levels = map[string]int{}, []string{}
	for i := range w.others {
		if o := &w.others[i]; missingText().MatchString(o.text) {
			o.value = math.NaN()
		} else {
			o.value = w.level(o.text)
		}
	}
}

// levelKey is the same for spellings of one category. Short codes keep their case: a and A may be two classes.
func levelKey(text string) string {
	if text = strings.Join(strings.Fields(norm.NFKC.String(text)), " "); utf8.RuneCountInString(text) <= 2 || !utf8.ValidString(text) {
		return text
	}
	return strings.TrimSuffix(strings.ToLower(text), ".")
}

func (w *words) level(text string) float64 {
	key := levelKey(text)
	code, seen := w.levels[key]
	if !seen {
		code, w.levels[key] = len(w.Levels), len(w.Levels)
		w.Levels = append(w.Levels, norm.NFC.String(text))
	}
	if !w.merged && w.Levels[code] != norm.NFC.String(text) {
		w.merged = true
		w.table.notef("In column %s, spellings such as %.40q and %.40q were taken for one value.", w.Name, w.Levels[code], text)
	}
	return float64(code)
}

func (w *words) value(cell []byte, fileDecimal byte) float64 {
	if code, other := w.codes[string(cell)]; other {
		return w.others[code].value
	}
	if w.levels != nil {
		return w.level(string(cell))
	}
	if w.decimal != 0 && w.decimal != fileDecimal {
		return spell(string(cell)).by(w.decimal)
	}
	value, _ := plainNumber(cell, fileDecimal)
	return value
}
