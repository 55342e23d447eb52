package table

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A reader fills a table in one pass, taking every cell for a plain number. Columns where that fails are read again,
// as words.
type reader struct {
	frame
	*Table
	options Options
	decimal byte // of a plain number; 0 while even 1.234 is in doubt

	bytes     []byte // the cells, while all are whole numbers from 0 to 255
	floats    []float64
	irregular []bool

	short, passed []int     // lines that end early, and those among and below the data that are no rows
	totals        []sampled // at the end
}

// readDelimited reads a text or a sheet.
func readDelimited(ctx context.Context, s scanner, options Options) (*Table, error) {
	f, err := findFrame(s, options)
	if err != nil {
		return nil, withHead(err, s)
	}
	t, err := f.read(ctx, options)
	if err != nil {
		return nil, withHead(err, s)
	}
	t.Layout.IsText, t.Layout.HasLines, t.Layout.Head = s.rows == nil, true, s.head()
	return t, nil
}

// withHead lets a reader see the lines that a failure is about.
func withHead(err error, s scanner) error {
	d, isDoubt := err.(*Doubt) //nolint:errorlint // a wrapped one has said more than its cause
	if !isDoubt {
		d = &Doubt{Cause: err.Error()}
	}
	d.Head = s.head()
	return d
}

func (f frame) read(ctx context.Context, options Options) (*Table, error) {
	r := &reader{frame: f, Table: &Table{Format: "text"}, options: options, irregular: make([]bool, f.width)}
	r.decimal = cmp.Or(options.Decimal, f.marks.decimal())
	if separator := f.start.separator; r.decimal == 0 && separator != ';' && separator != '\t' && r.likeDecimal() != ',' {
		r.decimal = '.' // points group thousands only where commas cannot separate
	}
	if err := r.readNumbers(ctx); err != nil {
		return nil, err
	}
	r.Layout = Layout{Separator: f.start.separator, HeaderLine: f.headerLine, FirstLine: f.firstLine}
	if err := r.readWords(ctx); err != nil {
		return nil, err
	}
	if err := cmp.Or(r.checkTotals(), r.markMissing(ctx)); err != nil {
		return nil, err
	}
	r.Columns = slices.DeleteFunc(r.Columns, r.isBlank)
	if len(r.Columns) == 0 {
		return nil, checkSize(0, 0, false)
	}
	r.Columns[0].RowNames = r.header != nil && r.Columns[0].Unnamed
	for _, c := range r.Columns {
		r.Layout.columns = append(r.Layout.columns, c.withoutValues())
	}
	r.noteLines("Skipped above the table", r.skipped)
	r.noteLines("Not read as a row, being a comment, the header again or a footer", r.passed)
	r.noteLines("Ending early, so that the last values are missing", r.short)
	r.recogniseImages()
	return r.Table, nil
}

// writtenAlike reports whether there is a first file whose way of writing numbers says something about this one's.
// Another separator shows that another program, or another country, wrote it.
func (r *reader) writtenAlike() bool {
	like := r.options.Like
	return like != nil && (!like.IsText || r.width == 1 || like.Separator == r.start.separator)
}

func (r *reader) likeDecimal() byte {
	if !r.writtenAlike() {
		return 0
	}
	return r.options.Like.Decimal
}

func (r *reader) noteLines(what string, lines []int) {
	if n := len(lines); n == 1 {
		r.notef("%s: line %d.", what, lines[0])
	} else if n > 1 {
		r.notef("%s: %d lines, from line %d.", what, n, lines[0])
	}
}

// rows visits the rows of data, and records which lines are not. In a second file those are rows without fields.
func (r *reader) rows(ctx context.Context, visit func(row int, s *scanner) error) error {
	const retryEvery = 16 // rows, after which the scanner looks for numbers alone again
	s, row := r.start.fork(), 0
	r.short, r.passed, r.totals = nil, nil, nil
	for inFooter, polled := false, s.at; s.next() && (r.options.LastLine == 0 || s.line <= r.options.LastLine); {
		if s.at-polled > 1<<18 {
			if polled = s.at; ctx.Err() != nil {
				return ctx.Err()
			}
		}
		if row%retryEvery == 0 && r.decimal != s.separator {
			s.decimal = r.decimal
		}
		for len(s.fields) > r.width && len(s.fields[len(s.fields)-1]) == 0 {
			s.fields = s.fields[:len(s.fields)-1]
		}
		inFooter = inFooter || row > 0 && r.startsFooter(&s)
		isRow := !inFooter && !r.isInterruption(&s)
		for blank := s.gap + count(!isRow); r.options.Like != nil && blank > 0; blank, row = blank-1, row+1 {
			if err := visit(row, &scanner{}); err != nil {
				return err
			}
		}
		switch {
		case !isRow:
			if r.passed = append(r.passed, s.line); inFooter && isTotal(&s) {
				r.totals = append(r.totals, sampled{cells: s.writtenFields(), line: s.line})
			}
			continue
		case len(s.fields) > r.width || len(s.fields) < r.width && s.separator == ' ':
			return fmt.Errorf("line %d has %d values, and the table has %d columns; a value that holds the separator needs quotes", s.line, len(s.fields), r.width)
		case len(s.fields) < r.width:
			r.short = append(r.short, s.line)
		}
		if err := visit(row, &s); err != nil {
			return err
		}
		row++
	}
	r.Rows = row
	return cmp.Or(s.err, checkSize(row, r.width, true))
}

// isInterruption reports whether a record is the header again, or a comment that cannot be a row.
func (r *reader) isInterruption(s *scanner) bool {
	if first := s.fields[0]; len(first) > 0 && first[0] == '#' && !s.isQuoted(0) && !isMissing(string(first)) {
		isSentence := bytes.HasPrefix(first, []byte("# ")) && filled(s) == 1 || len(first) == 1 && s.separator == ' '
		if len(s.fields) != r.width || isSentence {
			return true
		}
	}
	isName := func(field []byte, name string) bool { return string(field) == name }
	return r.headerIsOdd && len(s.fields) == len(r.header) && slices.EqualFunc(s.fields, r.header, isName)
}

func (r *reader) readNumbers(ctx context.Context) error {
	const paddingAllowed = 1 << 20 // cells, besides a few for each byte
	text := r.start.text[min(r.start.at, len(r.start.text)):]
	lines := expectedLines(text) + len(r.start.rows)
	size := len(text) // a cell takes at least its separator
	for _, row := range r.start.rows {
		size += len(row)
	}
	room, buffer := min(lines*r.width, size+r.width), make([]float64, r.width)
	r.bytes = make([]byte, 0, room)
	return r.rows(ctx, func(row int, s *scanner) error {
		values := s.values
		if len(values) != r.width {
			values = r.plainValues(s, buffer)
		}
		small := r.floats == nil && areBytes(values)
		if row*r.width > 2*size+paddingAllowed {
			return fmt.Errorf("the table has %d columns, but most lines, such as line %d, have far fewer values", r.width, s.line)
		}
		if err := checkSize(row+1, r.width, small); err != nil {
			return err
		}
		if small {
			for _, value := range values {
				r.bytes = append(r.bytes, byte(int32(value)))
			}
			return nil
		}
		r.widen(room)
		r.floats = append(r.floats, values...)
		return nil
	})
}

// plainValues reads a record into values. What is no plain number becomes NaN.
func (r *reader) plainValues(s *scanner, values []float64) []float64 {
	for j, field := range s.fields {
		value, ok := s.number(j, r.decimal)
		if !ok {
			value, r.irregular[j] = math.NaN(), r.irregular[j] || len(field) > 0
		}
		values[j] = value
	}
	for j := len(s.fields); j < r.width; j++ {
		values[j] = math.NaN()
	}
	return values
}

func areBytes(values []float64) bool {
	for _, value := range values {
		if !(value >= 0 && value <= 255 && value == float64(int32(value))) {
			return false
		}
	}
	return true
}

// expectedLines estimates those of a text from samples, and errs upwards.
func expectedLines(text []byte) (lines int) {
	const sample, every = 1 << 11, 1 << 18 // bytes
	for part := range slices.Chunk(text, every) {
		head := part[:min(len(part), sample)]
		lines += max(bytes.Count(head, []byte("\n")), bytes.Count(head, []byte("\r"))) * len(part) / len(head)
	}
	return 1 + lines + lines/8
}

// widen turns the bytes into numbers, with room for more.
func (r *reader) widen(room int) {
	if r.floats != nil {
		return
	}
	r.floats = make([]float64, len(r.bytes), min(max(room, len(r.bytes)), MaxNumbers))
	for i, b := range r.bytes {
		r.floats[i] = float64(b)
	}
	r.bytes = nil
}

// names returns each column's, made distinct, and which were made up from the position.
func (r *reader) names() (names []string, unnamed []bool) {
	seen := map[string]int{}
	for j := range r.width {
		written := ""
		if j < len(r.header) {
			written = strings.Join(strings.Fields(norm.NFC.String(strings.ToValidUTF8(r.header[j], "\uFFFD"))), " ")
		}
		stem := cmp.Or(written, "x"+strconv.Itoa(j+1))
		name := stem
		for seen[name] > 0 {
			seen[stem]++
			name = stem + "_" + strconv.Itoa(seen[stem])
		}
		seen[name]++
		names, unnamed = append(names, name), append(unnamed, written == "")
	}
	return names, unnamed
}

// isBlank reports whether a column has neither name nor values, as a trailing separator leaves.
func (r *reader) isBlank(c Column) bool {
	for row := 0; row < r.Rows && c.Unnamed; row++ {
		if !math.IsNaN(c.At(row)) {
			return false
		}
	}
	return c.Unnamed
}

// lineOf returns the line on which a row starts.
func (r *reader) lineOf(ctx context.Context, wanted int) (line int) {
	_ = r.rows(ctx, func(row int, s *scanner) error { // it has succeeded before, and a stopped run shows no message
		if row == wanted {
			line = s.line
		}
		return nil
	})
	return line
}
