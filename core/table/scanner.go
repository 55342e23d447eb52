package table

import (
	"bytes"
	"fmt"
)

// A scanner splits text into records. Unlike encoding/csv it takes runs of blanks as a separator and a lone carriage
// return as a line end, and allocates nothing for a plain record.
type scanner struct {
	text      []byte
	separator byte // ' ' means runs of blanks
	at        int
	line      int // of the last record's end, from 1
	fields    [][]byte
	err       error
}

func isLineEnd(b byte) bool { return b == '\n' || b == '\r' }

func (s *scanner) isPadding(b byte) bool { return b == ' ' || b == '\t' && s.separator != '\t' }

func (s *scanner) endLine() {
	if s.line++; s.at+1 < len(s.text) && s.text[s.at] == '\r' && s.text[s.at+1] == '\n' {
		s.at++
	}
	s.at++
}

func (s *scanner) rawLine() []byte {
	start := s.at
	for s.at < len(s.text) && !isLineEnd(s.text[s.at]) {
		s.at++
	}
	line := s.text[start:s.at]
	s.endLine()
	return line
}

// next moves to the next record that is not empty. The fields have no padding, and are valid until the next call.
func (s *scanner) next() bool {
	for s.at < len(s.text) && s.err == nil {
		if bytes.HasPrefix(s.text[s.at:], []byte("```")) {
			s.rawLine()
		} else if s.record() {
			return s.err == nil
		}
	}
	return false
}

func (s *scanner) record() (filled bool) {
	text, separator, at := s.text, s.separator, s.at
	s.fields = s.fields[:0]
	for {
		for at < len(text) && text[at] <= ' ' && s.isPadding(text[at]) {
			at++
		}
		if separator == ' ' && (at == len(text) || isLineEnd(text[at])) {
			break
		}
		var field []byte
		if at < len(text) && text[at] == '"' {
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
		s.fields, filled = append(s.fields, field), filled || len(field) > 0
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

// quoted reads the field whose quote opens at start. It returns nil if the quotes are only part of a plain field.
func (s *scanner) quoted(start int) (field []byte, end int) {
	for end = start + 1; ; end++ {
		next := bytes.IndexByte(s.text[end:], '"')
		if next < 0 {
			s.err = fmt.Errorf("line %d: a quote is opened and never closed", s.line+1)
			return []byte{}, len(s.text)
		}
		if end += next + 1; end == len(s.text) || s.text[end] != '"' {
			break
		}
	}
	field = s.text[start+1 : end-1]
	lines, after := bytes.Count(field, []byte("\n")), end
	for after < len(s.text) && s.isPadding(s.text[after]) {
		after++
	}
	if after < len(s.text) && !isLineEnd(s.text[after]) && s.text[after] != s.separator && (s.separator != ' ' || after == end) {
		if lines > 0 {
			s.err = fmt.Errorf("line %d: a quote is opened and not closed where its field ends", s.line+1)
		}
		return nil, start
	}
	if s.line += lines; bytes.IndexByte(field, '"') >= 0 {
		field = bytes.ReplaceAll(field, []byte(`""`), []byte(`"`))
	}
	return field, after
}
