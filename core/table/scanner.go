package table

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"

	"kernelscope/core/table/sheet"
)

// A scanner splits text into records, or walks the rows of a sheet. Unlike encoding/csv it takes runs of blanks as a
// separator and a lone carriage return as a line end, and allocates nothing for a plain record. A copy keeps its place.
type scanner struct {
	text      []byte
	separator byte // ' ' means runs of blanks
	isARFF    bool // single quotes count too, a backslash escapes, and % starts a comment
	decimal   byte // if set, records are first tried as numbers alone, with this mark
	rows      [][]sheet.Cell
	width     int // of the widest row

	at    int // a byte of the text, or a row
	ended int // lines so far

	line   int // where the record starts, from 1
	gap    int // empty lines just before it
	fields [][]byte
	quotes []int        // the fields that were quoted
	cells  []sheet.Cell // of a sheet's record, whose numbers have typedField as their field
	values []float64    // of all the fields, if the record has been read as numbers alone
	err    error
}

var typedField = []byte("0")

func sheetScanner(rows [][]sheet.Cell) scanner {
	s := scanner{rows: rows}
	for _, row := range rows {
		s.width = max(s.width, len(row))
	}
	return s
}

// fork returns a copy that does not overwrite this one's record.
func (s scanner) fork() scanner {
	s.fields, s.quotes, s.values = nil, nil, nil
	return s
}

func (s *scanner) atEnd() bool { return s.at >= len(s.text)+len(s.rows) }

// typed returns a sheet's cell. That of a text is the zero Cell.
func (s *scanner) typed(j int) sheet.Cell {
	if j < len(s.cells) {
		return s.cells[j]
	}
	return sheet.Cell{}
}

// written returns a field as a reader sees it.
func (s *scanner) written(j int) string {
	switch cell := s.typed(j); cell.Kind {
	case sheet.Number:
		return formatNumber(cell.Number)
	case sheet.Date:
		return formatDate(cell.Number)
	}
	return string(s.fields[j])
}

// number reads a field that needs no interpretation.
func (s *scanner) number(j int, decimal byte) (value float64, ok bool) {
	if s.rows == nil {
		return plainNumber(s.fields[j], decimal)
	}
	if cell := s.typed(j); cell.Kind == sheet.Number {
		return cell.Number, true
	}
	return math.NaN(), false
}

func isLineEnd(b byte) bool { return b == '\n' || b == '\r' }

func (s *scanner) isPadding(b byte) bool { return b == ' ' || b == '\t' && s.separator != '\t' }

func (s *scanner) endLine() {
	switch rest := s.text[s.at:]; {
	case len(rest) < 2 || rest[0] != '\r':
	case rest[1] == '\n':
		s.at++
	case bytes.HasPrefix(rest, []byte("\r\r\n")): // what Python's csv module leaves on Windows
		s.at += 2
	}
	s.at, s.ended = s.at+1, s.ended+1
}

func (s *scanner) rawLine() []byte {
	rest := s.text[s.at:]
	length := 0
	for length < len(rest) && !isLineEnd(rest[length]) {
		length++
	}
	s.at += length
	s.endLine()
	return rest[:length]
}

// skipTo passes all lines above one.
func (s *scanner) skipTo(line int) {
	for s.ended+1 < line && !s.atEnd() {
		if s.rows != nil {
			s.at, s.ended = s.at+1, s.ended+1
		} else {
			s.rawLine()
		}
	}
}

// next moves to the next record that is not empty. The fields have no padding, and are valid until the next call.
func (s *scanner) next() bool {
	for s.gap = 0; !s.atEnd() && s.err == nil; s.gap++ {
		s.line, s.fields, s.quotes, s.values = s.ended+1, s.fields[:0], s.quotes[:0], s.values[:0]
		switch {
		case s.rows != nil:
			if s.sheetRecord() {
				return true
			}
		case s.decimal != 0 && s.numbersRecord():
			return true
		case s.text[s.at] == '`' && bytes.HasPrefix(s.text[s.at:], []byte("```")) || s.isARFF && s.text[s.at] == '%':
			s.rawLine()
		case s.record():
			return s.err == nil
		}
	}
	return false
}

func (s *scanner) sheetRecord() (filled bool) {
	s.cells = s.rows[s.at]
	s.at, s.ended = s.at+1, s.ended+1
	for j := 0; j < s.width && len(s.cells) > 0; j++ {
		field := typedField
		if cell := s.typed(j); cell.Kind != sheet.Number && cell.Kind != sheet.Date {
			field = []byte(strings.TrimSpace(cell.Text))
		}
		s.fields, filled = append(s.fields, field), filled || len(field) > 0
	}
	return filled
}

// numbersRecord is a quick way through the usual line of a large file: short numbers between single separators. Any
// other line it leaves unread.
func (s *scanner) numbersRecord() bool {
	text, fields, values := s.text, s.fields, s.values
	for at := s.at; len(fields) < MaxColumns && at+lookAhead <= len(text); at++ {
		value, end := leadingNumber(text, at, s.decimal)
		if end == at || math.IsNaN(value) {
			break
		}
		fields, values, at = append(fields, text[at:end]), append(values, value), end
		if isLineEnd(text[at]) {
			s.fields, s.values, s.at = fields, values, at
			s.endLine()
			return true
		}
		if text[at] != s.separator {
			break
		}
	}
	s.decimal = 0 // the next lines will be much like this one
	return false
}

// record keeps one field more than MaxColumns at most, which is enough to refuse the line.
func (s *scanner) record() (filled bool) {
	text, separator, at := s.text, s.separator, s.at
	for {
		for at < len(text) && text[at] <= ' ' && s.isPadding(text[at]) {
			at++
		}
		if separator == ' ' && (at == len(text) || isLineEnd(text[at])) {
			break
		}
		var field []byte
		if at < len(text) && (text[at] == '"' || text[at] == '\'' && s.isARFF) {
			field, at = s.quoted(at)
		}
		if field == nil {
			start := at
			for ; at < len(text); at++ {
				if b := text[at]; b == separator || b <= '\r' && (isLineEnd(b) || b == '\t' && separator == ' ') {
					break
				}
			}
			field = text[start:at]
		}
		if n := len(field); n > 0 && (field[n-1] <= ' ' || field[0] <= ' ') {
			field = bytes.Trim(field, " \t\r\n\x00\x1a")
		}
		if len(s.fields) <= MaxColumns {
			s.fields, filled = append(s.fields, field), filled || len(field) > 0
		}
		if at >= len(text) || isLineEnd(text[at]) {
			break
		}
		if separator != ' ' {
			at++
		}
	}
	s.at = min(at, len(text))
	s.endLine()
	return filled
}

func (s *scanner) isQuoted(j int) bool {
	_, found := slices.BinarySearch(s.quotes, j)
	return found
}

// isMarkedAsText reports whether a field is quoted in a record that does not quote everything.
func (s *scanner) isMarkedAsText(j int) bool { return s.isQuoted(j) && len(s.quotes) < len(s.fields) }

// quoted reads the field whose quote opens at start. It returns nil if the quotes are only part of a plain field.
func (s *scanner) quoted(start int) (field []byte, end int) {
	quote := s.text[start : start+1]
	for end = start + 1; ; {
		next := bytes.IndexByte(s.text[end:], quote[0])
		if next < 0 {
			s.err = fmt.Errorf("line %d: a quote is opened and never closed", s.ended+1)
			return []byte{}, len(s.text)
		}
		end += next + 1
		if s.isARFF && s.text[end-2] == '\\' {
			continue
		}
		if end == len(s.text) || s.text[end] != quote[0] {
			break
		}
		end++
	}
	field = s.text[start+1 : end-1]
	lines, after := bytes.Count(field, []byte("\n")), end
	for after < len(s.text) && s.isPadding(s.text[after]) {
		after++
	}
	if after < len(s.text) && !isLineEnd(s.text[after]) && s.text[after] != s.separator && (s.separator != ' ' || after == end) {
		if lines > 0 {
			s.err = fmt.Errorf("line %d: a quote is opened and not closed where its field ends", s.ended+1)
		}
		return nil, start
	}
	s.ended += lines
	if len(s.fields) <= MaxColumns {
		s.quotes = append(s.quotes, len(s.fields))
	}
	if bytes.Contains(field, quote) {
		escape := quote
		if s.isARFF {
			escape = []byte(`\`)
		}
		field = bytes.ReplaceAll(field, slices.Concat(escape, quote), quote)
	}
	return field, after
}

// head returns the first lines for a reader to look at.
func (s scanner) head() (lines []string) {
	const mostLines, mostBytes = 12, 160
	for s = s.fork(); len(lines) < mostLines && !s.atEnd(); {
		var line string
		if s.rows == nil {
			raw := s.rawLine()
			line = string(raw[:min(len(raw), mostBytes+1)])
		} else {
			s.fields = nil
			s.sheetRecord()
			line = strings.Join(s.writtenFields(), " | ")
		}
		if len(line) > mostBytes {
			line = strings.ToValidUTF8(line[:mostBytes], "") + "…"
		}
		lines = append(lines, strings.ToValidUTF8(line, "\uFFFD"))
	}
	return lines
}

func (s *scanner) writtenFields() []string {
	texts := make([]string, len(s.fields))
	for j := range texts {
		texts[j] = s.written(j)
	}
	return texts
}
