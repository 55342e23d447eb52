// Package table reads data files into tables. It goes by content, not by name, and what is ambiguous gets a message
// with the file, line and column instead of a guess.
package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"kernelscope/core/internal/list"
)

// The limits, all checked before the memory is allocated.
const (
	MaxFileBytes     = 512 << 20
	MaxUnpackedBytes = 768 << 20
	MaxRows          = 5_000_000
	MaxColumns       = 20_000
	MaxNumbers       = 100_000_000 // cells, unless all are whole numbers from 0 to 255
)

// Label is the name of the class column that image sets and LIBSVM files come with.
const Label = "label"

// A Table is the content of a dataset. It is not changed once read.
type Table struct {
	Name    string
	Format  string
	Rows    int
	Columns []Column
	Image   Image
	Layout  Layout
	Notes   []string // what the reader skipped or interpreted
	Doubts  []*Doubt // about what changes no number

	grid      Image // of an array's rows, even if they are too small to count as pictures
	sparse    bool  // LIBSVM: an absent column is zero
	zeroBased bool
}

// Grid returns the shape of a row, where that is known.
func (t *Table) Grid() Image { return cmp.Or(t.Image, t.grid) }

// Image is the shape of a row that is a picture, whose pixels are the table's last columns. It is zero otherwise.
type Image struct {
	Height, Width, Channels int
	Planar                  bool // one whole channel after the other
}

// Pixels returns the number of columns that the picture takes.
func (i Image) Pixels() int { return i.Height * i.Width * i.Channels }

// A Column is a strided view of numbers, bytes or codes of text.
type Column struct {
	Name     string
	Unnamed  bool     // the name was made up from the position
	RowNames bool     // it comes first, with no name in a header that names the others
	Levels   []string // of a text column, which At indexes; nil for numbers
	IsDate   bool     // its numbers are days since 1970
	IsLabel  bool     // it came with pictures, arrays or LIBSVM data as their class, and is never a feature
	Problem  *Doubt   // why it cannot be trusted as it was read

	decimal byte     // the mark of its numbers
	unit    string   // that was dropped from them
	summary *Summary // if the reader needed it

	bytes  []byte
	floats []float64
	stride int
}

// The kinds of column.
const (
	Numbers = "number"
	Dates   = "date"
	Texts   = "text"
)

// Kind says what the column holds.
func (c *Column) Kind() string {
	switch {
	case c.Levels != nil:
		return Texts
	case c.IsDate:
		return Dates
	}
	return Numbers
}

func (c Column) withoutValues() Column {
	c.bytes, c.floats, c.summary = nil, nil, nil
	if c.Levels != nil {
		c.Levels = []string{}
	}
	return c
}

// At returns the value in a row. NaN is a missing one.
func (c *Column) At(row int) float64 {
	if c.bytes != nil {
		return float64(c.bytes[row*c.stride])
	}
	return c.floats[row*c.stride]
}

// IsByte reports whether the column is stored as whole numbers from 0 to 255, of which none is missing.
func (c *Column) IsByte() bool { return c.bytes != nil }

// Text returns the value in a row as text, empty if it is missing.
func (c *Column) Text(row int) string { return c.Format(c.At(row)) }

// Format returns a value of this column as text.
func (c *Column) Format(value float64) string {
	switch {
	case math.IsNaN(value):
		return ""
	case c.Levels != nil:
		return c.Levels[int(value)]
	case c.IsDate:
		return formatDate(value)
	}
	return formatNumber(value)
}

func formatNumber(value float64) string {
	if size := math.Abs(value); size < 1e15 && size > 1e-5 {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return strconv.FormatFloat(value, 'g', -1, 64)
}

// Value is the inverse of Format. It forgives what reading forgives, and returns NaN for an unknown text.
func (c *Column) Value(text string) float64 {
	switch c.Kind() {
	case Dates:
		return readDate(text).dayFirst
	case Numbers:
		return spell(strings.TrimSpace(text)).either()
	}
	code := slices.Index(c.Levels, text)
	if key := levelKey(text); code < 0 {
		code = slices.IndexFunc(c.Levels, func(level string) bool { return levelKey(level) == key })
	}
	if code < 0 {
		return math.NaN()
	}
	return float64(code)
}

// Codes is Value for many texts, in a text column of many levels.
func (c *Column) Codes(texts []string) []float64 {
	exact, alike := map[string]int{}, map[string]int{}
	for code, level := range slices.Backward(c.Levels) {
		exact[level], alike[levelKey(level)] = code+1, code+1
	}
	codes := list.NaNs(len(texts))
	for i, text := range texts {
		if found := cmp.Or(exact[text], alike[levelKey(text)]); found > 0 {
			codes[i] = float64(found - 1)
		}
	}
	return codes
}

// PixelBytes returns a row's pixels, or nil unless they are stored as bytes.
func (t *Table) PixelBytes(row int) []byte {
	n := t.Image.Pixels()
	if n == 0 || !t.Columns[len(t.Columns)-n].IsByte() {
		return nil
	}
	first := &t.Columns[len(t.Columns)-n]
	return first.bytes[row*first.stride:][:n]
}

// Find returns the column with a name, or failing that the only one that differs from it in case, spacing or
// punctuation alone. It returns nil if there is none.
func (t *Table) Find(name string) *Column { return findColumn(t.Columns, name) }

func findColumn(columns []Column, name string) *Column {
	for i := range columns {
		if columns[i].Name == name {
			return &columns[i]
		}
	}
	var found *Column
	for i, key := 0, nameKey(name); i < len(columns); i++ {
		if nameKey(columns[i].Name) == key {
			if found != nil {
				return nil
			}
			found = &columns[i]
		}
	}
	return found
}

var spacing = strings.NewReplacer(" ", "", "_", "")

func nameKey(name string) string { return spacing.Replace(strings.ToLower(norm.NFKC.String(name))) }

// A Summary is what one pass over a column finds. All but Missing are of the values that are there.
type Summary struct {
	Missing        int
	Low, High, Sum float64
}

// Summarise returns the summaries of some of the table's columns.
func (t *Table) Summarise(columns []*Column) []Summary {
	const cachedRows = 256 // these stay in the cache for all columns
	summaries := slices.Repeat([]Summary{{Low: math.Inf(1), High: math.Inf(-1)}}, len(columns))
	for from := 0; from < t.Rows; from += cachedRows {
		for j, c := range columns {
			switch rows := min(cachedRows, t.Rows-from); {
			case c.summary != nil:
				summaries[j] = *c.summary
			case c.IsByte():
				summaries[j] = including(summaries[j], c.bytes[from*c.stride:], rows, c.stride)
			default:
				summaries[j] = including(summaries[j], c.floats[from*c.stride:], rows, c.stride)
			}
		}
	}
	return summaries
}

func including[T byte | float64](s Summary, values []T, rows, stride int) Summary {
	for row := range rows {
		value := float64(values[row*stride])
		if !(value >= s.Low && value <= s.High) {
			if math.IsNaN(value) {
				s.Missing++
				continue
			}
			s.Low, s.High = min(s.Low, value), max(s.High, value)
		}
		s.Sum += value
	}
	return s
}

// All returns every column.
func (t *Table) All() []*Column {
	return list.Map(list.Count(len(t.Columns)), func(j int) *Column { return &t.Columns[j] })
}

func (t *Table) notef(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

// block makes the columns of a row-major block, which holds either bytes or floats, named x1, x2, ...
func block(bytes []byte, floats []float64, cols, stride int) []Column {
	columns := make([]Column, cols)
	for j := range columns {
		columns[j] = Column{Name: "x" + strconv.Itoa(j+1), Unnamed: true, stride: stride}
		if bytes != nil {
			columns[j].bytes = bytes[j:]
		} else {
			columns[j].floats = floats[j:]
		}
	}
	return columns
}

func checkSize(rows, cols int, asBytes bool) error {
	switch {
	case rows == 0 || cols == 0:
		return fmt.Errorf("there are no rows of data")
	case rows > MaxRows:
		return fmt.Errorf("there are %d rows, and the limit is %d", rows, MaxRows)
	case cols > MaxColumns:
		return fmt.Errorf("there are %d columns, and the limit is %d", cols, MaxColumns)
	case rows*cols > MaxNumbers && !asBytes || rows*cols > MaxUnpackedBytes:
		return fmt.Errorf("%d rows of %d columns are past the limit of %d numbers", rows, cols, MaxNumbers)
	}
	return nil
}
