package table

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"kernelscope/core/internal/lazy"
)

var libsvmLine = lazy.Regexp(`^[-+\d.,eE]+(\s+(qid|\d+):[^\s:]+)*$`)

// libsvmLines visits the lines that hold data, with their numbers.
func libsvmLines(text []byte) func(func(number int, line []byte) bool) {
	return func(yield func(int, []byte) bool) {
		for s := (scanner{text: text}); !s.atEnd(); {
			line, _, _ := bytes.Cut(s.rawLine(), []byte("#"))
			if line = bytes.TrimSpace(line); len(line) > 0 && !bytes.HasPrefix(line, []byte("```")) && !yield(s.ended, line) {
				return
			}
		}
	}
}

func isLIBSVM(text []byte) bool {
	const longEnough = 1000 // bytes of a line
	checked, pairs := 0, false
	for _, line := range libsvmLines(text) {
		if len(line) > longEnough {
			line = bytes.TrimSpace(line[:1+bytes.LastIndexAny(line[:longEnough], " \t")])
		}
		if !libsvmLine().Match(line) {
			return pairs // a fault further down is reported by the reader
		}
		if checked, pairs = checked+1, pairs || bytes.IndexByte(line, ':') >= 0; checked == 10 {
			break
		}
	}
	return pairs
}

func readLIBSVM(ctx context.Context, text []byte) (*Table, error) {
	t, top := &Table{Format: "LIBSVM", sparse: true}, 0
	var labels []float64
	// The first pass finds the shape, so that the limits are checked before the second fills it.
	pass := func(store func(row, index int, value float64)) error {
		labels = labels[:0]
		for number, line := range libsvmLines(text) {
			if err := ctx.Err(); err != nil {
				return err
			}
			isLabel := true
			for field := range bytes.FieldsSeq(line) {
				name, written, _ := bytes.Cut(field, []byte(":"))
				index, err := strconv.Atoi(string(name))
				if isLabel {
					written, index, err = field, 0, nil
				}
				value, valid := plainNumber(written, '.')
				switch {
				case string(name) == "qid":
				case !valid || err != nil || index < 0:
					return fmt.Errorf("line %d: cannot read %.40q; LIBSVM lines are one number, then index:value pairs", number, field)
				case isLabel:
					labels, isLabel = append(labels, value), false
				default:
					store(len(labels)-1, index, value)
				}
			}
			if isLabel {
				return fmt.Errorf("line %d has no label", number)
			}
		}
		return nil
	}
	if err := pass(func(_, index int, _ float64) { top, t.zeroBased = max(top, index), t.zeroBased || index == 0 }); err != nil {
		return nil, err
	}
	base := 1
	if t.zeroBased {
		base = 0
	}
	cols := min(top, math.MaxInt32) + 1 - base
	if t.Rows = len(labels); checkSize(t.Rows, cols, false) != nil {
		return nil, checkSize(t.Rows, cols, false)
	}
	values := make([]float64, t.Rows*cols)
	err := pass(func(row, index int, value float64) { values[row*cols+index-base] = value })
	t.Columns = append([]Column{{Name: Label, IsLabel: true, floats: labels, stride: 1}}, block(nil, values, cols, cols)...)
	return t, err
}

// Align returns two tables whose columns correspond. A LIBSVM file shows neither its width nor whether it counts
// from 0, so both are decided once for the pair; other tables come back as they are.
func Align(a, b *Table) (*Table, *Table) {
	if !a.sparse || !b.sparse {
		return a, b
	}
	zero, pair, width := Column{Unnamed: true, floats: []float64{0}}, [2]Table{*a, *b}, 0
	for i := range pair {
		if pair[i].Columns = slices.Clone(pair[i].Columns); !pair[i].zeroBased && (a.zeroBased || b.zeroBased) {
			pair[i].Columns = slices.Insert(pair[i].Columns, 1, zero)
		}
		width = max(width, len(pair[i].Columns))
	}
	for i := range pair {
		pair[i].Columns = append(pair[i].Columns, slices.Repeat([]Column{zero}, width-len(pair[i].Columns))...)
		for j := 1; j < width; j++ {
			pair[i].Columns[j].Name = "x" + strconv.Itoa(j)
		}
	}
	return &pair[0], &pair[1]
}

// AlignTo returns a table with the columns of a first one that is already fitted, and so cannot change.
func AlignTo(first, other *Table) *Table {
	_, aligned := Align(first, other)
	if aligned != other && other.zeroBased && !first.zeroBased { // the first had no index 0
		aligned.Columns = slices.Delete(aligned.Columns, 1, 2)
	}
	if aligned != other {
		aligned.Columns = aligned.Columns[:len(first.Columns)]
	}
	return aligned
}
