package table

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"kernelscope/core/table/sheet"
)

// words settles a column in which some cells are no plain numbers: it holds numbers after all, dates, or categories.
type words struct {
	*Column
	reader *reader
	index  int
	like   *Column // the first file's column of this name
	asText bool    // it is declared to hold categories

	plain, typedDates int              // cells that need no interpretation
	plainLine         int              // of the first of them
	codes             map[float64]bool // the plain numbers, while they are few and whole
	marks             evidence
	places            map[string]int // of each other cell, in others
	others            []word

	levels   map[string]int // of a column of categories, by levelKey
	merged   bool
	naIsCode bool
}

// A word is one distinct cell.
type word struct {
	text        string
	line, count int
	isBare      bool // somewhere it is not quoted
	isQuoted    bool // and somewhere it is
	typed       sheet.Cell
	spelling
	dating
	value float64
}

// More distinct whole numbers than this are a measurement, not the codes of categories.
const mostCodes = 12

// readWords makes the columns, and reads again those that are not plain numbers.
func (r *reader) readWords(ctx context.Context) error {
	columns, err := r.makeColumns()
	if err != nil || columns == nil {
		r.Layout.Decimal = cmp.Or(r.options.Decimal, r.marks.decimal())
		return err
	}
	each := func(visit func(w *words, row int, s *scanner)) error {
		return r.rows(ctx, func(row int, s *scanner) error {
			for _, w := range columns {
				if w.index < len(s.fields) && len(s.fields[w.index]) > 0 {
					visit(w, row, s)
				}
			}
			return nil
		})
	}
	if err := each(func(w *words, _ int, s *scanner) { w.survey(s) }); err != nil {
		return err
	}
	marks, orders := r.marks, orderEvidence{}
	for _, w := range columns {
		w.spellOut(&orders)
		if w.holdsMostly(word.isNumber, w.plain) {
			marks.points, marks.commas = marks.points+w.marks.points, marks.commas+w.marks.commas
		}
	}
	r.Layout.Decimal = cmp.Or(r.options.Decimal, marks.only())
	for _, w := range columns {
		w.decide(marks, orders)
	}
	return each(func(w *words, row int, s *scanner) { w.floats[row*w.stride] = w.value(s) })
}

// makeColumns names the columns, and returns those that need a closer look.
func (r *reader) makeColumns() (irregular []*words, err error) {
	names, unnamed := r.names()
	for j, name := range names {
		w := &words{reader: r, index: j, like: r.options.Like.column(name, unnamed[j], r.width)}
		w.asText = j < len(r.declaredText) && r.declaredText[j] || slices.ContainsFunc(r.options.Categories, func(named string) bool { return nameKey(named) == nameKey(name) })
		if r.irregular[j] || w.asText || w.like != nil && (w.like.Levels != nil || w.like.unit != "") {
			w.codes, w.places = map[float64]bool{}, map[string]int{}
			irregular = append(irregular, w)
		}
	}
	if irregular != nil || r.options.Missing != nil {
		if err := checkSize(r.Rows, r.width, false); err != nil {
			return nil, err
		}
		r.widen(0)
	}
	r.Columns = block(r.bytes, r.floats, r.width, r.width)
	for j := range r.Columns {
		r.Columns[j].Name, r.Columns[j].Unnamed, r.Columns[j].decimal = names[j], unnamed[j], r.decimal
	}
	for _, w := range irregular {
		w.Column = &r.Columns[w.index]
	}
	for _, named := range r.options.Categories {
		if r.Find(named) == nil && r.options.Like == nil {
			return nil, doubtf("%s names %s, and there is no such column", CategoriesOption, named)
		}
	}
	return irregular, nil
}

// column returns the one that a second file's column stands for, or nil.
func (l *Layout) column(name string, unnamed bool, width int) *Column {
	if l == nil || unnamed && width != len(l.columns) { // positions shift where the target is left out
		return nil
	}
	return findColumn(l.columns, name)
}

func (w *words) survey(s *scanner) {
	cell, typed := s.fields[w.index], s.typed(w.index)
	if value, ok := s.number(w.index, w.reader.decimal); ok || typed.Kind == sheet.Date {
		w.plain, w.typedDates, w.plainLine = w.plain+count(ok), w.typedDates+count(!ok), cmp.Or(w.plainLine, s.line)
		if w.codes != nil && (value != math.Floor(value) || len(w.codes) > mostCodes) {
			w.codes = nil
		} else if w.codes != nil {
			w.codes[value] = true
		}
		if mark := bytes.IndexByte(cell, w.reader.decimal); mark >= 0 && len(cell)-mark != 4 { // 1.234 proves nothing
			w.marks.count(w.reader.decimal)
		}
		return
	}
	place, seen := w.places[string(cell)]
	if !seen {
		place = len(w.others)
		w.others = append(w.others, word{text: string(cell), line: s.line, typed: typed})
		w.places[w.others[place].text] = place
	}
	o, isQuoted := &w.others[place], s.isMarkedAsText(w.index)
	o.count, o.isQuoted, o.isBare = o.count+1, o.isQuoted || isQuoted, o.isBare || !isQuoted
}

// spellOut reads each word as a number and as a date, and gathers what they show of the file's conventions.
func (w *words) spellOut(orders *orderEvidence) {
	for i := range w.others {
		o := &w.others[i]
		o.spelling, o.dating = spell(""), readDate("")
		if w.isAbsent(*o) || w.asText {
			continue
		}
		if o.dating = readDate(o.text); !o.isDate() {
			o.spelling = spell(o.text)
		}
		w.marks.add(o.spelling)
		orders.add(o.dating)
	}
}

// isAbsent reports whether a word stands for a missing number or date.
func (w *words) isAbsent(o word) bool { return isMissing(o.text) || w.isSaidMissing(o.text) }

func (w *words) isSaidMissing(text string) bool {
	return slices.ContainsFunc(w.reader.options.Missing, func(said string) bool { return said != NoneMissing && strings.EqualFold(said, text) })
}

// sort counts the cells that a test accepts, and returns the words that it does not. Missing ones are neither.
func (w *words) sort(accept func(word) bool) (accepted int, strangers []word, strangerCells int) {
	for _, o := range w.others {
		switch {
		case w.isAbsent(o):
		case accept(o):
			accepted += o.count
		default:
			strangers, strangerCells = append(strangers, o), strangerCells+o.count
		}
	}
	return accepted, strangers, strangerCells
}

func (w *words) holdsMostly(accept func(word) bool, besides int) bool {
	accepted, _, strangers := w.sort(accept)
	return accepted+besides > strangers+w.plain+w.typedDates-besides
}

func (w *words) decide(marks evidence, orders orderEvidence) {
	if at := slices.IndexFunc(w.others, func(o word) bool { return o.typed.Kind == sheet.Uncalculated }); at >= 0 {
		w.Problem = w.doubt(w.others[at], "is a formula whose value was never saved; open the workbook in a spreadsheet program, and save it")
	}
	switch {
	case w.Problem != nil || w.asText || w.like != nil && w.like.Levels != nil:
	case w.holdsMostly(word.isDate, w.typedDates):
		if w.takeAsDates(orders) {
			return
		}
	case w.takeAsNumbers(marks):
		return
	}
	w.takeAsCategories()
}

// doubt records the first problem of the column.
func (w *words) doubt(o word, format string, args ...any) *Doubt {
	d := doubtf("line %d, column %s: %.40q "+format, append([]any{o.line, w.Name, o.text}, args...)...)
	w.Problem = cmp.Or(w.Problem, d)
	return d
}

func (w *words) value(s *scanner) float64 {
	if place, other := w.places[string(s.fields[w.index])]; other && s.typed(w.index).Kind != sheet.Number && s.typed(w.index).Kind != sheet.Date {
		o := w.others[place]
		if w.levels != nil && o.isBare && !s.isMarkedAsText(w.index) && w.isBareMissing(o.text) {
			return math.NaN()
		}
		return o.value
	}
	switch written := s.written(w.index); {
	case w.levels != nil && w.isSaidMissing(written):
		return math.NaN()
	case w.levels != nil:
		return w.level(written)
	case s.rows != nil:
		return s.typed(w.index).Number
	case w.decimal != w.reader.decimal:
		return spell(written).by(w.decimal)
	}
	value, _ := s.number(w.index, w.decimal) // the survey has read it
	return value
}
