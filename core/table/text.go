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

	"kernelscope/core/internal/lazy"
)

var totalsWord = lazy.Regexp(`(?i)^((grand |sub)?totals?|sum|mean|average|summe|gesamt|合计|合計|итого):?$`)

// A textReader fills a table in one pass, taking every cell for a plain number. Columns where that fails are read
// again, as words.
type textReader struct {
	layout
	*Table
	bytes     []byte // the cells, while all are whole numbers from 0 to 255
	floats    []float64
	irregular []bool
	short     []int // lines that end early
	passed    []int // lines among and below the data that are no rows
}

func readText(ctx context.Context, text []byte, options Options) (*Table, error) {
	l, err := findLayout(text, options)
	if err != nil {
		return nil, err
	}
	r := &textReader{layout: l, Table: &Table{Format: "text"}, irregular: make([]bool, l.width)}
	if err := r.readNumbers(ctx); err != nil {
		return nil, err
	}
	if r.floats == nil && !slices.Contains(r.irregular, true) {
		r.Columns = block(r.bytes, nil, r.width, r.width)
	} else {
		r.Columns = block(nil, r.floats, r.width, r.width)
	}
	r.name()
	if err := r.readWords(ctx); err != nil {
		return nil, err
	}
	r.Columns = slices.DeleteFunc(r.Columns, r.isBlank)
	if len(r.Columns) == 0 {
		return nil, checkSize(0, 0, false)
	}
	r.noteLines("Skipped above the table", r.skipped)
	r.noteLines("Skipped as a comment, a repeated header or a total", r.passed)
	r.noteLines("Ending early, so that the last values are missing", r.short)
	r.recogniseImages()
	return r.Table, nil
}

func (r *textReader) noteLines(what string, lines []int) {
	if n := len(lines); n == 1 {
		r.notef("%s: line %d.", what, lines[0])
	} else if n > 1 {
		r.notef("%s: %d lines, from line %d.", what, n, lines[0])
	}
}

// rows visits the rows of data, and records which lines are not.
func (r *textReader) rows(ctx context.Context, visit func(row, line int, fields [][]byte) error) error {
	s, row := r.start, 0
	r.short, r.passed = nil, nil
	for polled := s.at; s.next(); {
		if s.at-polled > 1<<18 {
			if polled = s.at; ctx.Err() != nil {
				return ctx.Err()
			}
		}
		fields := s.fields
		for len(fields) > r.width && len(fields[len(fields)-1]) == 0 {
			fields = fields[:len(fields)-1]
		}
		switch {
		case r.isNoRow(s, fields):
			r.passed = append(r.passed, s.line)
			continue
		case len(fields) > r.width || len(fields) < r.width && s.separator == ' ':
			return fmt.Errorf("line %d has %d values, and the table has %d columns; a value that holds the separator needs quotes", s.line, len(fields), r.width)
		case len(fields) < r.width:
			r.short = append(r.short, s.line)
		}
		if err := visit(row, s.line, fields); err != nil {
			return err
		}
		row++
	}
	r.Rows = row
	return cmp.Or(s.err, checkSize(row, r.width, true))
}

func (r *textReader) isNoRow(s scanner, fields [][]byte) bool {
	lead := fields[slices.IndexFunc(fields, func(field []byte) bool { return len(field) > 0 })]
	if lead[0]-'0' <= 9 {
		return false
	}
	if lead[0] == '#' && (len(fields) != r.width || len(lead) == 1 || lead[1] == ' ') && !isMissing(string(lead)) {
		return true
	}
	if len(fields) == len(r.header) && slices.EqualFunc(fields, r.header, func(a []byte, b string) bool { return string(a) == b }) {
		return true
	}
	if len(s.text)-s.at > 2000+8*r.width || r.width == 1 { // totals and footnotes stand at the end
		return false
	}
	if totalsWord().Match(lead) {
		return bytes.Count(s.text, lead) == 1+strings.Count(strings.Join(r.header, ","), string(lead))
	}
	return len(fields) == 1 && !spell(string(lead)).isNumber()
}

func (r *textReader) readNumbers(ctx context.Context) error {
	text := r.start.text[r.start.at:]
	lines := 1 + max(bytes.Count(text, []byte("\n")), bytes.Count(text, []byte("\r")))
	room := min(lines*r.width, len(text)+r.width) // a cell takes at least its separator
	r.bytes = make([]byte, 0, room)
	decimal, values := cmp.Or(r.decimal, '.'), make([]float64, r.width)
	return r.rows(ctx, func(row, _ int, fields [][]byte) error {
		small := len(fields) == r.width
		for j, field := range fields {
			value, ok := plainNumber(field, decimal)
			if !ok {
				value, r.irregular[j] = math.NaN(), r.irregular[j] || len(field) > 0
			}
			values[j], small = value, small && value >= 0 && value <= 255 && value == float64(int32(value))
		}
		for j := len(fields); j < r.width; j++ {
			values[j] = math.NaN()
		}
		if err := checkSize(row+1, r.width, small && r.floats == nil); err != nil {
			return err
		}
		if small && r.floats == nil {
			for _, value := range values {
				r.bytes = append(r.bytes, byte(int32(value)))
			}
			return nil
		}
		if r.floats == nil {
			r.floats = make([]float64, len(r.bytes), min(max(room, len(r.bytes)), MaxNumbers))
			for i, b := range r.bytes {
				r.floats[i] = float64(b)
			}
			r.bytes = nil
		}
		r.floats = append(r.floats, values...)
		return nil
	})
}

func (r *textReader) name() {
	seen := map[string]int{}
	r.Columns[0].RowNames = r.header != nil && r.header[0] == ""
	for j, written := range r.header {
		if name := strings.Join(strings.Fields(norm.NFC.String(written)), " "); name != "" {
			r.Columns[j].Name, r.Columns[j].Unnamed = name, false
		}
	}
	for j := range r.Columns {
		c := &r.Columns[j]
		for name := c.Name; seen[c.Name] > 0; c.Name = name + "_" + strconv.Itoa(seen[name]) {
			seen[name]++
		}
		seen[c.Name]++
	}
}

// isBlank reports whether a column has neither name nor values, as a trailing separator leaves.
func (r *textReader) isBlank(c Column) bool {
	for row := 0; row < r.Rows && c.Unnamed; row++ {
		if !math.IsNaN(c.At(row)) {
			return false
		}
	}
	return c.Unnamed
}

func (r *textReader) readWords(ctx context.Context) error {
	var columns []*words
	for j, irregular := range r.irregular {
		if irregular {
			columns = append(columns, &words{Column: &r.Columns[j], index: j, codes: map[string]int{}})
		}
	}
	if columns == nil {
		return nil
	}
	decimal := cmp.Or(r.decimal, '.')
	err := r.rows(ctx, func(row, line int, fields [][]byte) error {
		for _, w := range columns {
			if w.index < len(fields) {
				w.survey(fields[w.index], line, decimal)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, w := range columns {
		w.decide(r.Table, r.decimal)
	}
	return r.rows(ctx, func(row, _ int, fields [][]byte) error {
		for _, w := range columns {
			if w.index < len(fields) {
				w.floats[row*w.stride] = w.value(fields[w.index], decimal)
			}
		}
		return nil
	})
}
