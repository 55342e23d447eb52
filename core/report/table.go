package report

import (
	"slices"

	"kernelscope/core/internal/list"
)

// A Table is named columns of equal length.
type Table struct {
	Name    string
	Columns []Column
}

// A Column holds numbers or, if IsText is set, texts.
type Column struct {
	Name    string
	Numbers []float64
	Texts   []string
	IsText  bool
}

// NewTable returns a table of these columns.
func NewTable(name string, columns ...Column) Table { return Table{name, columns} }

// Numbers returns a column of numbers.
func Numbers(name string, values []float64) Column { return Column{Name: name, Numbers: values} }

// Texts returns a column of texts.
func Texts(name string, values []string) Column {
	return Column{Name: name, Texts: values, IsText: true}
}

// Column returns a column by name, or an empty one.
func (t Table) Column(name string) Column {
	if at := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name }); at >= 0 {
		return t.Columns[at]
	}
	return Column{}
}

// Rows returns the length of the columns.
func (t Table) Rows() int {
	if len(t.Columns) == 0 {
		return 0
	}
	return len(t.Columns[0].Numbers) + len(t.Columns[0].Texts)
}

// Stack appends rows, given as columns of equal length. A column that only one side has is undefined on the other.
func (t *Table) Stack(columns ...Column) {
	before, added := t.Rows(), Table{Columns: columns}.Rows()
	for _, c := range columns {
		at := slices.IndexFunc(t.Columns, func(own Column) bool { return own.Name == c.Name })
		if at < 0 {
			at = len(t.Columns)
			t.Columns = append(t.Columns, Column{Name: c.Name, IsText: c.IsText})
		}
		if own := &t.Columns[at]; own.IsText == c.IsText {
			own.pad(before)
			own.Texts, own.Numbers = append(own.Texts, c.Texts...), append(own.Numbers, c.Numbers...)
		}
	}
	for j := range t.Columns {
		t.Columns[j].pad(before + added)
	}
}

// AddRow appends one row of numbers.
func (t *Table) AddRow(values ...Value) {
	t.Stack(list.Map(values, func(v Value) Column { return Numbers(v.Name, []float64{v.Number}) })...)
}

// Named returns a number with its name.
func Named(name string, number float64) Value { return Value{name, number} }

func (c *Column) pad(rows int) {
	if c.IsText {
		c.Texts = append(c.Texts, make([]string, rows-len(c.Texts))...)
	} else {
		c.Numbers = append(c.Numbers, list.NaNs(rows-len(c.Numbers))...)
	}
}

// A Summary is the few numbers that a reader wants, already written out.
type Summary struct {
	Head []Term
	Rows []SummaryRow
}

// A Term is a heading with its plain explanation.
type Term struct{ Label, Help string }

// A SummaryRow starts with the name of a figure's group, in its colour. It has a cell under each term.
type SummaryRow struct {
	Color int
	Cells []string
}

// A Cell is a text with the term that it stands under.
type Cell struct {
	Term Term
	Text string
}

// Text returns a cell under this term.
func (t Term) Text(text string) Cell { return Cell{t, text} }

// Claim returns a claim as a cell under this term.
func (t Term) Claim(c Claim) Cell { return Cell{t, c.Cell()} }

// Add appends a row, and any term that is new.
func (s *Summary) Add(color int, cells ...Cell) {
	row := SummaryRow{color, make([]string, len(s.Head))}
	for _, cell := range cells {
		at := slices.IndexFunc(s.Head, func(t Term) bool { return t.Label == cell.Term.Label })
		if at >= 0 {
			row.Cells[at] = cell.Text
			continue
		}
		s.Head, row.Cells = append(s.Head, cell.Term), append(row.Cells, cell.Text)
		for i := range s.Rows {
			s.Rows[i].Cells = append(s.Rows[i].Cells, "")
		}
	}
	s.Rows = append(s.Rows, row)
}

// Extend adds cells to the last row.
func (s *Summary) Extend(cells ...Cell) {
	last := list.Last(s.Rows)
	s.Rows = s.Rows[:len(s.Rows)-1]
	own := list.Map(list.Count(len(last.Cells)), func(j int) Cell { return s.Head[j].Text(last.Cells[j]) })
	s.Add(last.Color, append(own, cells...)...)
}
