package table

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"kernelscope/core/internal/lazy"
)

// A frame says where a table lies in a text or a sheet.
type frame struct {
	start        scanner // just before the first row of data
	width        int
	header       []string // nil if there is none
	headerLine   int
	firstLine    int
	headerIsOdd  bool     // it cannot be a row, so a line like it is the header again
	marks        evidence // from the first lines
	skipped      []int    // the lines above the data that are not the header
	declaredText []bool   // by column, if the file declares its types
}

// A sampled is one record from the top of a file.
type sampled struct {
	cells    []string
	before   scanner
	line     int
	afterGap bool
}

// isComment takes "#" alone for a column's name, and "#N/A" for a value.
func (r sampled) isComment() bool {
	first := r.cells[0]
	return strings.HasPrefix(first, "#") && !isMissing(first) && (first != "#" || r.before.separator == ' ' || len(r.cells) == 1)
}

// sample returns the first records, and the most common number of fields with how many records have it.
func sample(s scanner) (records []sampled, width, agreeing int) {
	const mostRecords, mostCells, leastRecords = 200, 5000, 8
	counts := map[int]int{}
	s = s.fork()
	for before, cells := s, 0; (len(records) < mostRecords && cells < mostCells || len(records) < leastRecords) && s.next(); before = s {
		r := sampled{cells: s.writtenFields(), before: before.fork(), line: s.line, afterGap: s.gap > 0}
		records, cells = append(records, r), cells+len(r.cells)
		if n := len(r.cells); !r.isComment() || n > 1 && !strings.ContainsAny(r.cells[0], " ") && r.cells[0] != "#" {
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

// findSeparator picks the separator that splits most records alike. Ties go to the one that yields more values.
func findSeparator(s scanner, decimal byte) byte {
	best, bestAgreeing, bestValues := byte(0), 0, 0
	for _, s.separator = range []byte{'\t', ';', '|', ',', ' '} {
		if s.separator == decimal || s.separator == ' ' && best != 0 {
			continue
		}
		records, width, agreeing := sample(s)
		if width < 2 {
			continue
		}
		middle, values := records[len(records)/2].cells, 0
		if s.separator == '\t' && slices.ContainsFunc(middle, blankColumns().MatchString) {
			continue // the tab is only one of the blanks between columns
		}
		for _, cell := range middle {
			if isValue(cell) {
				values++
			}
		}
		if s.separator == ' ' && (values == 0 || readDate(strings.Join(middle, " ")).isDate()) {
			continue // words or a date, not columns
		}
		if agreeing > bestAgreeing && (values > 0 || bestValues == 0) || agreeing == bestAgreeing && values > bestValues {
			best, bestAgreeing, bestValues = s.separator, agreeing, values
		}
	}
	return cmp.Or(best, '\t')
}

// chooseSeparator is findSeparator, except that a second file's decimal commas are not taken for separators.
func chooseSeparator(s scanner, options Options) byte {
	s.separator = findSeparator(s, options.Decimal)
	like := options.Like
	if like == nil || !like.IsText || s.separator != like.Decimal || like.Separator == like.Decimal {
		return s.separator
	}
	if records, _, _ := sample(s); slices.ContainsFunc(records, func(r sampled) bool { return len(r.cells) > 1 && like.names(r) }) {
		return s.separator
	}
	return like.Separator
}

func findFrame(s scanner, options Options) (frame, error) {
	if hint := separatorLine().FindSubmatch(s.text[:min(len(s.text), 64)]); hint != nil {
		s.separator = hint[1][0]
		s.rawLine()
	}
	if options.Header == No {
		options.HeaderLine = 0
	}
	s.skipTo(options.HeaderLine)
	if s.separator = cmp.Or(options.Separator, s.separator); s.rows != nil {
		s.separator = 0
	} else if s.separator == 0 {
		s.separator = chooseSeparator(s, options)
	}
	records, width, _ := sample(s)
	if options.LastLine > 0 {
		records = slices.DeleteFunc(records, func(r sampled) bool { return r.line > options.LastLine })
	}
	if width == 0 || len(records) == 0 {
		return frame{}, whyEmpty(s, options)
	}
	if width > MaxColumns {
		return frame{}, doubtf("a line has more than the limit of %d columns", MaxColumns)
	}
	t := newTop(records, width)
	first, headerAt, err := t.findHeader(options)
	if err != nil {
		return frame{}, err
	}
	if first == len(records) {
		return frame{}, errors.New("there is a header, but no rows of data")
	}
	f := frame{start: records[first].before, width: width, firstLine: records[first].line, marks: t.marks(first)}
	for i, r := range records[:first] {
		if i != headerAt {
			f.skipped = append(f.skipped, r.line)
		}
	}
	if headerAt >= 0 {
		f.header, f.headerLine = t.names(headerAt, first), records[headerAt].line
		f.headerIsOdd = t.count(records[headerAt]).words > 0 || !t.hasValues() && !t.recurs(headerAt)
		f.width = max(width, len(f.header))
	}
	return f, f.checkCommas(records[:first+1], options)
}

func whyEmpty(s scanner, options Options) error {
	for s.next() {
	}
	switch {
	case s.err != nil:
		return s.err
	case options.HeaderLine > 0 || options.LastLine > 0:
		return errors.New("there is no table between " + marked(options.Prefix+HeaderLineOption) + " and " + marked(options.Prefix+LastLineOption))
	}
	return errors.New("the file is empty")
}

// checkCommas doubts two columns of whole numbers under a single name, which may be one column with decimal commas.
func (f frame) checkCommas(above []sampled, options Options) error {
	s, first := f.start, above[len(above)-1]
	hasOneName := len(f.header) == 0 && len(above) > 1 && len(above[len(above)-2].cells) == 1 && !above[len(above)-2].isComment()
	if options.Separator != 0 || s.separator != ',' || f.width != 2 || !hasOneName || bytes.ContainsAny(s.text[s.at:], ".") {
		return nil
	}
	d := doubtf("line %d: %s is either two columns or one number with a decimal comma", first.line, strconv.Quote(strings.Join(first.cells, ",")))
	options.offer(d, DecimalOption, "comma", "read one number")
	options.offer(d, SeparatorOption, "comma", "read two columns")
	return d
}

// names reports whether most of a record's cells name columns of this layout.
func (l *Layout) names(r sampled) bool {
	known := map[string]bool{}
	for _, c := range l.columns {
		known[nameKey(c.Name)] = true
	}
	balance := 0
	for _, cell := range r.cells {
		if known[nameKey(cell)] {
			balance++
		} else if cell != "" {
			balance--
		}
	}
	return balance > 0
}
