package table

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"kernelscope/core/table/sheet"
)

// Beside numbers, more distinct words than this that are no numbers at all make a column one of names.
const mostStrangers = 10

// takeAsNumbers reports whether every cell is a number or missing. If most are, the first other one is a problem.
func (w *words) takeAsNumbers(file evidence) bool {
	options := w.reader.options
	w.decimal = cmp.Or(options.Decimal, w.marks.decimal(), file.only())
	if w.like != nil && w.reader.writtenAlike() && file.decimal() == 0 {
		w.decimal = cmp.Or(w.decimal, w.like.decimal)
	}
	w.decimal = cmp.Or(w.decimal, w.reader.likeDecimal())
	w.unit = w.commonUnit()
	fits := func(o word) bool {
		isFlag := o.typed.Kind == sheet.Boolean && w.like != nil
		return isFlag || !math.IsNaN(o.spelling.by(w.decimal)) && (o.unit == w.unit || isCurrency(o.unit+w.unit))
	}
	numbers, strangers, strangerCells := w.sort(fits)
	if w.unit != "" && !isCurrency(w.unit) && w.plain > 0 || w.typedDates > 0 {
		plain := word{line: w.plainLine} // it stands for them all
		strangers, strangerCells = append(strangers, plain), strangerCells+w.plain+w.typedDates
	}
	if strangers != nil {
		w.doubtStranger(numbers+w.plain, strangers, strangerCells)
		return false
	}
	for i := range w.others {
		o := &w.others[i]
		if o.value = o.spelling.by(w.decimal); o.typed.Kind == sheet.Boolean {
			o.value = o.typed.Number
		}
		if w.decimal == 0 && o.spelling.isAmbiguous() {
			d := w.doubt(*o, "is either %s or %s", formatNumber(o.byPoint), formatNumber(o.byComma))
			options.offer(d, DecimalOption, "point", "read "+formatNumber(o.byPoint))
			options.offer(d, DecimalOption, "comma", "read "+formatNumber(o.byComma))
			return false
		}
	}
	w.checkUnit()
	return true
}

func isCurrency(unit string) bool {
	return utf8.RuneCountInString(unit) == 1 && strings.ContainsAny(unit, "$€£¥")
}

// commonUnit returns the unit of most numbers, which may be none. A currency sign may be left out, so any counts.
func (w *words) commonUnit() (unit string) {
	counts := map[string]int{"": w.plain}
	for _, o := range w.others {
		if !o.isNumber() {
			continue
		}
		if counts[o.unit] += o.count; counts[o.unit] > counts[unit] && !isCurrency(unit) || isCurrency(o.unit) && unit == "" {
			unit = o.unit
		}
	}
	return unit
}

// doubtStranger decides about a column with both numbers and other cells. It holds categories only if its numbers
// look like their codes, or are lost among words.
func (w *words) doubtStranger(numbers int, strangers []word, strangerCells int) {
	const rare = 9 // numbers to each stranger
	first, options := strangers[0], w.reader.options
	hasFractions := w.codes == nil || slices.ContainsFunc(w.others, func(o word) bool { return o.isNumber() && o.either() != math.Floor(o.either()) })
	areCodes := !hasFractions && len(w.others) <= mostCodes
	areNames := len(strangers) > mostStrangers && !slices.ContainsFunc(strangers[:mostStrangers], word.isNumber)
	isSlip := numbers >= rare*strangerCells || numbers > strangerCells && strangerCells <= 2 && len(w.codes) > 2
	switch {
	case !utf8.ValidString(first.text) && strings.ContainsAny(first.text, "0123456789"):
		options.offerWestern(w.doubt(first, "is not UTF-8"))
	case numbers == 0 && w.like == nil:
	case !isSlip && w.like == nil && (areCodes || areNames):
		if numbers > strangerCells {
			w.reader.notef("Column %s is read as categories, since line %d has %.40q among its numbers.", w.Name, first.line, first.text)
		}
	case w.others == nil:
		w.Problem = w.mixesDatesAndNumbers()
	case first.count == 0:
		w.offerRemedies(w.doubt(w.others[0], "is unlike the plain value in line %d", first.line), w.others[0])
	default:
		w.offerRemedies(w.doubt(first, "is not a number like the rest of the column"), first)
	}
}

// offerRemedies lists what a cell that does not fit its column may be.
func (w *words) offerRemedies(d *Doubt, o word) {
	const nearTop = 20 // lines
	options := w.reader.options
	if !o.isNumber() {
		options.offer(d, MissingOption, o.text, "take it for missing")
	}
	if options.Like == nil {
		options.offer(d, CategoriesOption, w.Name, "read the column as categories")
	}
	if o.count == 1 && !o.isNumber() && w.reader.header == nil && o.line < nearTop {
		options.offer(d, HeaderLineOption, strconv.Itoa(o.line), "name the columns by that line")
	}
}

// checkUnit notes a unit that is dropped, and doubts one that may scale a second file's numbers unlike the first's.
func (w *words) checkUnit() {
	if w.unit != "" {
		w.reader.notef("Column %s was read as numbers, without the %q in its cells.", w.Name, w.unit)
	}
	if w.like == nil || w.like.unit == w.unit || isCurrency(w.like.unit+w.unit) {
		return
	}
	if mayBeLeftOut := utf8.RuneCountInString(w.like.unit) > 1; w.unit != "" || !mayBeLeftOut {
		describe := func(unit string) string { return cmp.Or(strings.Trim(strconv.Quote(unit), `"`), "no unit") }
		w.Problem = doubtf("column %s has %s here, and %s in the first file; write both alike", w.Name, describe(w.unit), describe(w.like.unit))
	}
}
