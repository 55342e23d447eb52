package table

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"kernelscope/core/internal/list"
)

// A top is the first records of a file, with what its columns hold further down.
type top struct {
	records []sampled
	width   int
	used    []bool   // some row has something in it
	valued  []bool   // mostly numbers or dates
	units   []string // of its numbers
}

func isValue(cell string) bool { return spell(cell).isNumber() || readDate(cell).isDate() }

// newTop judges the columns from the last three quarters of the records.
func newTop(records []sampled, width int) top {
	t := top{records, width, make([]bool, width), make([]bool, width), make([]string, width)}
	balance := make([]int, width)
	for _, r := range records[min(len(records)/4+1, len(records)-1):] {
		for j := 0; j < width && len(r.cells) == width; j++ {
			cell := r.cells[j]
			t.used[j] = t.used[j] || cell != ""
			if s := spell(cell); s.isNumber() {
				t.units[j] = s.unit
				balance[j]++
			} else if readDate(cell).isDate() {
				balance[j]++
			} else if !isMissing(cell) {
				balance[j]--
			}
		}
	}
	t.valued = list.Map(balance, func(votes int) bool { return votes > 0 })
	return t
}

func (t top) hasValues() bool { return slices.Contains(t.valued, true) }

// marks gathers what the records from one on show about the decimal mark.
func (t top) marks(first int) (e evidence) {
	for _, r := range t.records[first:] {
		for j := 0; j < min(t.width, len(r.cells)) && r.before.rows == nil; j++ {
			if t.valued[j] && strings.ContainsAny(r.cells[j], ".,") {
				e.add(spell(r.cells[j]))
			}
		}
	}
	return e
}

// A tally counts what a record has in the columns of values, and whether it fills most of the table's width.
type tally struct {
	words, values int
	isFull        bool
}

func (t top) count(r sampled) (n tally) {
	balance := 0
	for j := range t.width {
		cell := ""
		if j < len(r.cells) {
			cell = r.cells[j]
		}
		switch {
		case cell != "" && t.used[j]:
			balance++
		case t.used[j] && j != slices.Index(t.used, true): // an index has no name
			balance--
		}
		switch s := spell(cell); {
		case !t.valued[j] || isMissing(cell):
		case s.isNumber() && (s.unit == "" || s.unit == t.units[j]) || readDate(cell).isDate():
			n.values++
		default:
			n.words++
		}
	}
	fits := len(r.cells) >= t.width-1 && (len(r.cells) > 1 || t.width == 1)
	if r.before.separator == ' ' { // any sentence splits into fields
		fits = !r.isComment() && (len(r.cells) == t.width || len(r.cells) == t.width-1 && t.width > 2)
	}
	n.isFull = fits && balance > 0
	return n
}

// recurrence counts the text columns in which a record's cell comes again further down, and those in which it does
// not although their other cells do.
func (t top) recurrence(at int) (again, alone int) {
	own := t.records[at]
	for j := 0; j < t.width && len(own.cells) == t.width; j++ {
		if t.valued[j] || isMissing(own.cells[j]) {
			continue
		}
		seen, rows := map[string]bool{}, 0
		for _, r := range t.records[at+1:] {
			if len(r.cells) == t.width && !slices.Equal(r.cells, own.cells) {
				seen[r.cells[j]] = true
				rows++
			}
		}
		if seen[own.cells[j]] {
			again++
		} else if 3*len(seen) <= rows && rows > 0 {
			alone++
		}
	}
	return again, alone
}

func (t top) recurs(at int) bool {
	again, _ := t.recurrence(at)
	return again > 0
}

// findHeader returns the index of the first record of data, and that of the header, or -1.
func (t top) findHeader(options Options) (first, header int, err error) {
	header = t.wordedHeader()
	switch {
	case options.HeaderLine > 0:
		header = 0
	case options.Header == No:
		return t.firstRow(), -1, nil
	case options.Like != nil && slices.ContainsFunc(t.records, options.Like.names):
		header = slices.IndexFunc(t.records, options.Like.names)
	}
	if header >= 0 {
		return t.afterUnits(header), header, nil
	}
	first = t.firstRow()
	isHeader := options.Header == Yes
	if !isHeader && first < len(t.records) && (options.Like == nil || options.Like.HeaderLine > 0) {
		isHeader, err = t.looksLikeNames(first, options)
	}
	if isHeader && first < len(t.records) {
		return first + 1, first, err
	}
	return first, -1, err
}

// firstRow passes titles and comments.
func (t top) firstRow() int {
	first := slices.IndexFunc(t.records, func(r sampled) bool {
		n := t.count(r)
		if r.isComment() && (t.valued[0] || !n.isFull || strings.HasPrefix(r.cells[0], "# ")) {
			return false
		}
		return n.isFull || n.values > 0 && n.words == 0 && len(r.cells) == t.width
	})
	if first < 0 {
		return len(t.records)
	}
	return first
}

// wordedHeader returns the best of the full records above the data that have words where the data has values, or -1.
func (t top) wordedHeader() (header int) {
	header = -1
	var best []int
	for i, r := range t.records {
		n := t.count(r)
		if n.isFull && n.words == 0 && (n.values > 0 && !r.isComment() || !t.hasValues()) {
			break
		}
		if !n.isFull || n.words == 0 || n.words <= n.values && !ascends(r) || t.recurs(i) && header >= 0 {
			continue
		}
		// Of two, the first names the columns and the second holds units, unless the first is plainly a title or groups them.
		rank := []int{count(!r.isComment()), count(len(r.cells) == t.width), count(n.values == 0), distinct(r.cells)}
		isApart := slices.ContainsFunc(t.records[header+1:i+1], func(r sampled) bool { return r.afterGap }) && !t.isDoubleSpaced()
		if header < 0 || isApart && !r.isComment() || slices.Compare(rank, best) > 0 {
			header, best = i, rank
		}
	}
	return header
}

func (t top) isDoubleSpaced() bool {
	return list.All(t.records[1:], func(r sampled) bool { return r.afterGap }) && len(t.records) > 3
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// afterUnits passes the lines under a header that have words but not one value, such as units or a rule.
func (t top) afterUnits(header int) (first int) {
	const mostLines = 2
	for first = header + 1; first < len(t.records)-1 && first <= header+mostLines; first++ {
		n := t.count(t.records[first])
		hasDashes := slices.Contains(t.records[first].cells, "-") && t.hasValues() // for "no unit"
		if n.words == 0 && !hasDashes || n.values > 0 || t.recurs(first) {
			break
		}
	}
	return first
}

// looksLikeNames judges a first record that has values wherever the data has them.
func (t top) looksLikeNames(first int, options Options) (bool, error) {
	again, alone := t.recurrence(first)
	outliers := t.outliers(first)
	switch {
	case !t.hasValues() && again == 0, isCounting(t.records[first:]), outliers > 1 && alone > 0 && again == 0:
		return true, nil
	case !t.hasValues() && alone > again, outliers > 0 && again == 0 && (alone > 0 || ascends(t.records[first])):
		r := t.records[first]
		d := doubtf("line %d, %.60q, may be a header or the first row", r.line, strings.Join(r.cells, " "))
		options.offer(d, HeaderOption, Yes, "name the columns by it")
		options.offer(d, HeaderOption, No, "keep it as a row")
		return false, d
	}
	return false, nil
}

// outliers counts a record's numbers, if each is further from those below it than they are from each other.
func (t top) outliers(at int) (outside int) {
	const leastRows = 8
	for j := 0; j < t.width && len(t.records[at].cells) == t.width; j++ {
		own := spell(t.records[at].cells[j]).either()
		if !t.valued[j] || math.IsNaN(own) {
			continue
		}
		rows := list.Filter(t.records[at+1:], func(r sampled) bool { return len(r.cells) == t.width })
		below := list.Known(list.Map(rows, func(r sampled) float64 { return spell(r.cells[j]).either() }))
		if len(below) < leastRows {
			return 0
		}
		low, high := slices.Min(below), slices.Max(below)
		if low == high || own >= low-(high-low) && own <= high+(high-low) {
			return 0
		}
		outside++
	}
	return outside
}

// isCounting reports whether the first record counts upwards, as pandas' default names and years do, and the second does not.
func isCounting(records []sampled) bool {
	counts := func(r sampled) bool {
		cells := r.cells
		if !spell(cells[0]).isNumber() {
			cells = cells[1:]
		}
		if len(cells) < 3 && (r.cells[0] != "" || len(cells) == 0) {
			return false
		}
		start, err := strconv.Atoi(cells[0])
		for j, cell := range cells {
			if err != nil || cell != strconv.Itoa(start+j) {
				return false
			}
		}
		return start == 0 || start >= 1800 && start < 2200
	}
	if len(records) < 2 || !counts(records[0]) || counts(records[1]) {
		return false
	}
	// Among small whole numbers, 0, 1, 2 is as likely to be data.
	return len(records[0].cells) > 5 || records[0].cells[0] != "0" || strings.ContainsAny(strings.Join(records[1].cells, ""), ".,")
}

// ascends reports whether a record has numbers that rise from left to right, as years or wavelengths in a header do.
func ascends(r sampled) bool {
	values := list.Known(list.Map(r.cells, func(cell string) float64 { return spell(cell).either() }))
	isRising := slices.IsSorted(values) && len(slices.Compact(slices.Clone(values))) == len(values)
	return len(values) > 1 && isRising && (len(values) > 2 || len(values) == len(r.cells) || values[1]-values[0] == 1)
}

func distinct(cells []string) int {
	return len(slices.Compact(slices.Sorted(slices.Values(append([]string{""}, cells...)))))
}

// names returns a header's names, in line with the columns.
func (t top) names(header, first int) []string {
	r := t.records[header]
	names := slices.Clone(r.cells)
	if r.isComment() {
		names[0] = cmp.Or(strings.TrimLeft(names[0], "# "), names[0])
	}
	if len(names) == t.width-1 && t.used[t.width-1] && t.hasRowNames(first) { // R writes no name above them
		names = slices.Insert(names, 0, "")
	}
	return names
}

// hasRowNames reports whether the first column has a name or a whole number of its own for each row.
func (t top) hasRowNames(first int) bool {
	names := list.Map(t.records[first:], func(r sampled) string { return r.cells[0] })
	isFraction := func(name string) bool { return spell(name).isNumber() && strings.ContainsAny(name, ".,") }
	return distinct(names) == len(names)+1 && !slices.ContainsFunc(names, isFraction)
}
