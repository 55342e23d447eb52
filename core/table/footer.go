package table

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"kernelscope/core/internal/lazy"
)

var totalsWord = lazy.Regexp(`(?i)^((grand |sub)?totals?|sum|mean|average|summe|gesamt|合计|合計|итого):?$`)

func isFilled(field []byte) bool { return len(field) > 0 }

func filled(s *scanner) (n int) {
	for _, field := range s.fields {
		n += count(isFilled(field))
	}
	return n
}

func leadOf(s *scanner) []byte { return s.fields[slices.IndexFunc(s.fields, isFilled)] }

func isTotal(s *scanner) bool { return totalsWord().Match(leadOf(s)) }

// startsFooter reports whether a record and all after it are totals, or remarks in the first column with no value.
func (r *reader) startsFooter(s *scanner) bool {
	const mostLines, mostBytes = 20, 4000
	isNearEnd := len(s.text)-s.at < mostBytes+mostLines*r.width && len(s.rows)-s.at < mostLines
	if !isNearEnd || r.options.LastLine > 0 || r.width == 1 || s.isARFF {
		return false
	}
	isFooter := func(s *scanner) bool {
		lead := leadOf(s)
		isRemark := len(s.fields) == 1 || filled(s) == 1 && r.width > 2 && isFilled(s.fields[0]) || filled(s) == 1 && bytes.ContainsAny(lead, " :")
		return isTotal(s) || isRemark && !isValue(string(lead)) && !isMissing(string(lead))
	}
	if !isFooter(s) || r.isCategory(s) {
		return false
	}
	for rest := s.fork(); rest.next(); {
		if !isFooter(&rest) {
			return false
		}
	}
	return true
}

// isCategory reports whether the word that leads a record also leads a row above it.
func (r *reader) isCategory(s *scanner) bool {
	const mostRows = 2000
	above := r.start.fork()
	for rows := 0; rows < mostRows && above.next() && above.line < s.line; rows++ {
		if bytes.Equal(leadOf(&above), leadOf(s)) {
			return true
		}
	}
	return false
}

// checkTotals lets a line be left out as a total only if most of its numbers are the sums or means of their columns.
func (r *reader) checkTotals() error {
	if r.totals == nil || r.options.Like != nil { // a second file keeps the line, as a row with no result
		return nil
	}
	summaries := r.Summarise(r.All())
	for _, total := range r.totals {
		balance := 0
		for j, cell := range total.cells[:min(len(total.cells), r.width)] {
			value, sum := spell(cell).by(r.Columns[j].decimal), summaries[j].Sum
			if math.IsNaN(value) || r.Columns[j].Kind() == Texts {
				continue
			}
			slack := max(1e-3*math.Abs(value), lastPlace(cell))
			if mean := sum / float64(r.Rows-summaries[j].Missing); min(math.Abs(value-sum), math.Abs(value-mean)) <= slack {
				balance++
			} else {
				balance--
			}
		}
		if balance < 0 {
			d := doubtf("line %d, %.60q, is named like a total, but its numbers are not the columns' sums or means", total.line, strings.Join(total.cells, " "))
			r.options.offer(d, LastLineOption, strconv.Itoa(total.line-1), "leave it out")
			r.options.offer(d, LastLineOption, strconv.Itoa(total.line), "keep it as a row")
			return d
		}
	}
	return nil
}

// lastPlace returns how far rounding can have moved a written number.
func lastPlace(cell string) float64 {
	if mark := strings.LastIndexAny(cell, ".,"); mark >= 0 {
		return 0.5 * math.Pow10(mark+1-len(cell))
	}
	return 0.5
}
