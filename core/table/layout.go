package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kernelscope/core/internal/lazy"
)

// A layout is what the top of a text file shows about its table.
type layout struct {
	start   scanner // just before the first row of data
	width   int
	header  []string // nil if there is none
	decimal byte     // 0 if nothing shows it
	skipped []int    // the lines above the data that are not the header
}

// A sampled is one record from the top of a file.
type sampled struct {
	cells  []string
	before scanner
	line   int
}

func (r sampled) isComment() bool {
	return strings.HasPrefix(r.cells[0], "#") && !isMissing(r.cells[0])
}

func (r sampled) filled() (count int) {
	for _, cell := range r.cells {
		if cell != "" {
			count++
		}
	}
	return count
}

// sample returns the first records, and the most common number of fields with how many records have it.
func sample(s scanner) (records []sampled, width, agreeing int) {
	counts := map[int]int{}
	for before, cells := s, 0; (len(records) < 200 && cells < 5000 || len(records) < 8) && s.next(); before = s {
		r := sampled{cells: make([]string, min(len(s.fields), MaxColumns+1)), before: before, line: s.line}
		for i := range r.cells {
			r.cells[i] = string(s.fields[i])
		}
		records, cells = append(records, r), cells+len(r.cells)
		if n := len(r.cells); !r.isComment() {
			if counts[n]++; counts[n] > agreeing || counts[n] == agreeing && n > width {
				width, agreeing = n, counts[n]
			}
		}
	}
	return records, width, agreeing
}

var (
	separatorLine = lazy.Regexp(`^"?sep=(.)"?[,;\t]*[\r\n]`)
	blankColumns  = lazy.Regexp(`^[-+.\d?]\S*  +[-+.\d?]\S* +[-+.\d?]`)
)

// findSeparator picks the separator that splits most records alike. Ties go to the one that yields more numbers.
func findSeparator(s scanner, decimal byte) byte {
	best, bestAgreeing, bestNumbers := byte(0), 0, 0
	for _, s.separator = range []byte{'\t', ';', '|', ',', ' '} {
		records, width, agreeing := sample(s)
		if width < 2 || s.separator == decimal || s.separator == ' ' && best != 0 {
			continue
		}
		last, numbers := records[len(records)/2].cells, 0
		if s.separator == '\t' && slices.ContainsFunc(last, blankColumns().MatchString) {
			continue // the tab is only one of the blanks between columns
		}
		for _, cell := range last {
			if spell(cell).isNumber() {
				numbers++
			}
		}
		if s.separator == ' ' && numbers == 0 {
			continue // words, not columns
		}
		if agreeing > bestAgreeing && (numbers > 0 || bestNumbers == 0) || agreeing == bestAgreeing && numbers > bestNumbers {
			best, bestAgreeing, bestNumbers = s.separator, agreeing, numbers
		}
	}
	return cmp.Or(best, '\t')
}

func findLayout(text []byte, options Options) (layout, error) {
	s := scanner{text: text, separator: options.Separator}
	if hint := separatorLine().FindSubmatch(text[:min(len(text), 64)]); hint != nil {
		s.separator = cmp.Or(s.separator, hint[1][0])
		s.rawLine()
	}
	if s.separator == 0 {
		s.separator = findSeparator(s, options.Decimal)
	}
	records, width, _ := sample(s)
	if width == 0 {
		for s.next() {
		}
		return layout{}, cmp.Or(s.err, errors.New("the file is empty"))
	}
	if err := checkSize(1, width, false); err != nil {
		return layout{}, err
	}
	numeric, marks := numericColumns(records, width)
	l := layout{width: width, decimal: cmp.Or(options.Decimal, marks.decimal())}
	first, headerAt := findHeader(records, numeric, options.Header, s.separator)
	if first == len(records) {
		return l, errors.New("there is a header, but no rows of data")
	}
	l.start = records[first].before
	l.start.fields = nil
	for i, r := range records[:first] {
		if i != headerAt {
			l.skipped = append(l.skipped, r.line)
			continue
		}
		if l.header = slices.Clone(r.cells); r.isComment() && len(r.cells[0]) > 1 {
			l.header[0] = strings.TrimLeft(r.cells[0], "# ")
		}
		if len(l.header) < width && numeric[width-1] { // R writes no name above its row names
			l.header = slices.Insert(l.header, 0, "")
		}
		l.width = max(width, len(l.header))
	}
	if options.Separator == 0 && s.separator == ',' && width == 2 && headerAt < 0 && first > 0 && !records[first-1].isComment() &&
		!bytes.ContainsAny(text[l.start.at:], ".") {
		return l, fmt.Errorf("line %d: %q is either two columns or one number with a decimal comma; set separator or decimal to comma",
			records[first].line, strings.Join(records[first].cells, ","))
	}
	return l, nil
}

// numericColumns reports which columns hold mostly numbers, judged from the last three quarters of the sample.
func numericColumns(records []sampled, width int) (numeric []bool, marks evidence) {
	balance := make([]int, width)
	for i, r := range records {
		for j := 0; j < width && len(r.cells) == width; j++ {
			vote := -1
			if s := spell(r.cells[j]); s.isNumber() {
				marks.add(s)
				vote = 1
			} else if isMissing(r.cells[j]) {
				vote = 0
			}
			if i > len(records)/4 || i == len(records)-1 {
				balance[j] += vote
			}
		}
	}
	for _, votes := range balance {
		numeric = append(numeric, votes > 0)
	}
	return numeric, marks
}

// findHeader returns the index of the first record of data, and that of the header, or -1.
func findHeader(records []sampled, numeric []bool, choice string, separator byte) (first, header int) {
	width, allText := len(numeric), !slices.Contains(numeric, true)
	header = -1
	for ; first < len(records); first++ {
		r := records[first]
		words, numbers := 0, 0 // in the numeric columns
		for j, cell := range r.cells[:min(len(r.cells), width)] {
			switch {
			case !numeric[j] || isMissing(cell):
			case spell(cell).isNumber() && (spell(cell).unit == "" || header >= 0):
				numbers++
			default:
				words++
			}
		}
		named := r.filled() > width/2 && len(r.cells) >= width-1 && (len(r.cells) > 1 || width == 1)
		if separator == ' ' {
			named = named && len(r.cells) <= width && !r.isComment() && (len(r.cells) == width || header < 0 && width > 2)
		}
		switch {
		case r.isComment() && (!named || numbers > 0 || header >= 0):
		case !named && header < 0 && (words > 0 || len(r.cells) < width || headerFollows(records[first+1:], numeric)):
		case header >= 0 && header == first-1 && words > 0 && numbers == 0 && !named: // units of some columns
		case choice == "no" || !named && (numbers > 0 || words == 0):
			return first, header
		case header < 0 && (words > numbers || words > 0 && ascends(r) || allText || choice == "yes" || isCounting(records[first:])):
			header = first
		case header >= 0 && words > 1 && numbers == 0 || header >= 0 && words > 0 && numbers == 0 && first < 4 && width > 1 && words == r.filled():
			if distinct(r.cells) > distinct(records[header].cells) || len(records[header].cells) != width || records[header].isComment() {
				header = first // the row above named groups of columns; otherwise this one holds units
			}
		default:
			return first, header
		}
	}
	return first, header
}

// headerFollows reports whether a full row of names comes within the next few records, before any full row of data.
func headerFollows(records []sampled, numeric []bool) bool {
	for _, r := range records[:min(len(records), 20)] {
		if r.filled() > len(numeric)/2 && len(r.cells) == len(numeric) {
			return !slices.ContainsFunc(r.cells, func(cell string) bool { return spell(cell).isNumber() }) && slices.Contains(numeric, true)
		}
	}
	return false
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
		start := spell(cells[0]).byPoint
		for j, cell := range cells {
			if cell != fmt.Sprint(start+float64(j)) {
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

// ascends reports whether a record's numbers rise from left to right, as years or wavelengths in a header do.
func ascends(r sampled) bool {
	var values []float64
	for _, cell := range r.cells {
		if s := spell(cell); s.isNumber() {
			values = append(values, s.byPoint)
		}
	}
	return len(values) > 1 && slices.IsSorted(values) && (len(values) > 3 || values[1]-values[0] == 1)
}

func distinct(cells []string) int {
	return len(slices.Compact(slices.Sorted(slices.Values(append([]string{""}, cells...)))))
}
