// Package dataset turns a table into points: it picks rows and features, and scales, projects and whitens them.
package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"kernelscope/core/internal/lazy"
	"kernelscope/core/internal/list"
	"kernelscope/core/table"
)

// MaxLevels is the most distinct values that a text column may have and still become one-hot features.
const MaxLevels = 50

// A Choice says which part of a table is used. Names may be empty.
type Choice struct {
	Target          string
	Columns, Ignore []string      // no Columns means all that can be features
	Classes         []string      // values of the label, or failing that of the target
	Raw             bool          // identifiers stay, and pixels are not divided by 255
	Only            *table.Column // if set, the one feature, in place of the table's own
}

// A Selection is the usable rows of a table, with the columns that are its features.
type Selection struct {
	Table      *table.Table
	Target     *table.Column // nil if there is none
	Features   []Feature
	Rows       []int
	Incomplete int // rows left out for a missing value
	Notes      []string
	Raw        bool // pixels are not divided by 255
}

// A Feature is a numeric column, or the indicator of one value of a text column.
type Feature struct {
	Column *table.Column
	Level  float64 // -1 for a numeric column
}

// A ChoiceError blames one field of a Choice, by its name in lower case.
type ChoiceError struct {
	Field, Message string
	Fixes          []table.Fix
}

func (e *ChoiceError) Error() string { return e.Message }

func find(t *table.Table, field, name string) (*table.Column, error) {
	if c := t.Find(name); c != nil {
		return c, nil
	}
	var names []string
	for _, c := range t.Columns[:min(len(t.Columns), 15)] {
		names = append(names, c.Name)
	}
	if len(t.Columns) > len(names) {
		names = append(names, "...")
	}
	return nil, &ChoiceError{Field: field, Message: fmt.Sprintf("%s has no column named %s; it has %s", t.Name, name, strings.Join(names, ", "))}
}

// Select applies a choice to a table.
func Select(t *table.Table, choice Choice) (s *Selection, err error) {
	s = &Selection{Table: t, Notes: slices.Clone(t.Notes), Raw: choice.Raw}
	if choice.Target != "" {
		if s.Target, err = find(t, "target", choice.Target); err != nil {
			return nil, err
		}
	}
	used, err := s.pickColumns(choice)
	if err != nil {
		return nil, err
	}
	checked := slices.DeleteFunc(append(slices.Clone(used), s.Target), func(c *table.Column) bool { return c == nil || c.IsByte() })
	for _, c := range checked {
		if c.Problem != nil {
			return nil, s.doubted(c)
		}
	}
	inClasses, err := s.classFilter(choice.Classes)
	if err != nil {
		return nil, err
	}
	gapped, worst := withMissing(t, checked)
	s.Rows = make([]int, 0, t.Rows)
	for row := range t.Rows {
		switch {
		case !inClasses(row):
		case slices.ContainsFunc(gapped, func(c *table.Column) bool { return math.IsNaN(c.At(row)) }):
			s.Incomplete++
		default:
			s.Rows = append(s.Rows, row)
		}
	}
	if s.Incomplete > 0 {
		message := fmt.Sprintf("%d of %d rows are left out for a missing value, most often in %s", s.Incomplete, s.Incomplete+len(s.Rows), worst.Name)
		if s.Notes = append(s.Notes, message+"."); len(s.Rows) == 0 {
			return nil, &ChoiceError{Field: "ignore", Message: message + "; ignore that column"}
		}
	}
	for _, c := range used {
		if c.Levels == nil {
			s.Features = append(s.Features, Feature{c, -1})
			continue
		}
		for _, level := range Distinct(c, s.Rows) {
			s.Features = append(s.Features, Feature{c, level})
		}
	}
	if len(s.Features) > table.MaxColumns {
		return nil, &ChoiceError{Field: "columns", Message: fmt.Sprintf("the columns make %d features, and the limit is %d", len(s.Features), table.MaxColumns)}
	}
	return s, nil
}

// doubted reports a column's problem. A feature can also be done without.
func (s *Selection) doubted(c *table.Column) error {
	d := *c.Problem
	if c != s.Target {
		d.Fixes = append(slices.Clone(d.Fixes), table.Fix{Option: "ignore", Value: c.Name, Effect: "leave the column out", Cause: d.Cause})
	}
	return &ChoiceError{Field: "data", Message: s.Table.Name + ": " + d.Error(), Fixes: d.Fixes}
}

// withMissing returns the columns that lack a value somewhere, and the one that lacks most.
func withMissing(t *table.Table, columns []*table.Column) (gapped []*table.Column, worst *table.Column) {
	most := 0
	for j, summary := range t.Summarise(columns) {
		if summary.Missing > 0 {
			gapped = append(gapped, columns[j])
		}
		if summary.Missing > most {
			most, worst = summary.Missing, columns[j]
		}
	}
	return gapped, worst
}

func isEmpty(c *table.Column, rows int) bool {
	for row := range rows {
		if !math.IsNaN(c.At(row)) {
			return false
		}
	}
	return true
}

// Distinct returns the values that a column takes in the rows: numbers in ascending order, text alphabetically.
func Distinct(c *table.Column, rows []int) []float64 {
	var values []float64
	seen := map[float64]bool{}
	for _, row := range rows {
		if value := c.At(row); !seen[value] && !math.IsNaN(value) {
			seen[value], values = true, append(values, value)
		}
	}
	slices.SortFunc(values, func(a, b float64) int {
		if c.Levels != nil {
			return strings.Compare(c.Format(a), c.Format(b))
		}
		return cmp.Compare(a, b)
	})
	return values
}

func (s *Selection) pickColumns(choice Choice) (used []*table.Column, err error) {
	if choice.Only != nil {
		return []*table.Column{choice.Only}, nil
	}
	t, label := s.Table, s.Table.Find(table.Label)
	named := map[*table.Column]string{}
	for _, given := range []struct {
		field string
		names []string
	}{{"columns", choice.Columns}, {"ignore", choice.Ignore}} {
		for _, name := range given.names {
			c, err := find(t, given.field, name)
			if err != nil {
				return nil, err
			}
			named[c] = given.field
		}
	}
	var identifiers []*table.Column
	for i := range t.Columns {
		c := &t.Columns[i]
		switch {
		case c == s.Target || c.IsLabel || c == label && s.Target == nil || named[c] == "ignore" || choice.Columns != nil && named[c] == "":
		case i >= len(t.Columns)-t.Image.Pixels():
			used = append(used, c)
		case isEmpty(c, t.Rows):
			s.Notes = append(s.Notes, fmt.Sprintf("Column %s is left out: it is empty.", c.Name))
		case named[c] == "" && !choice.Raw && isIdentifier(c, t.Rows):
			identifiers = append(identifiers, c)
		case len(c.Levels) > MaxLevels && c.Problem == nil:
			s.Notes = append(s.Notes, fmt.Sprintf("Column %s is left out: it is text with %d distinct values, and the limit is %d.", c.Name, len(c.Levels), MaxLevels))
		default:
			used = append(used, c)
		}
	}
	if used == nil && len(identifiers) == 1 && identifiers[0].Levels == nil { // a series against its step number
		return identifiers, nil
	}
	for _, c := range identifiers {
		s.Notes = append(s.Notes, fmt.Sprintf("Column %s is left out as a row number or identifier. Name it in ‹columns› to use it.", c.Name))
	}
	if used == nil {
		return nil, &ChoiceError{Field: "columns", Message: t.Name + " has no column left to use as a feature. " + strings.Join(s.Notes, " ")}
	}
	return used, nil
}

var identifierName = lazy.Regexp(`^(?i:id|index|idx|uuid|row|rows?[ _.]?(id|names?|number|no)|no\.?|nr\.?|#|unnamed: ?\d+|.*[ _.-]id|id[ _.-].*)$|[a-z](Id|ID)$`)

// isIdentifier goes by the name, or by values that count the rows, or by text that never repeats.
func isIdentifier(c *table.Column, rows int) bool {
	if identifierName().MatchString(c.Name) {
		return true
	}
	if c.Levels != nil {
		return len(c.Levels) == rows && rows >= 5 && rows <= MaxLevels && c.Problem == nil
	}
	// pandas and R leave their row numbers unnamed. Sampling shuffles them and leaves gaps, and joining repeats them.
	seen, top := map[float64]bool{}, 0.0
	for row := range rows {
		value := c.At(row)
		if seen[value] && !c.RowNames || value != math.Floor(value) || value < 0 || c.IsDate {
			return false
		}
		seen[value], top = true, max(top, value)
	}
	return rows >= 5 && top <= float64(rows) || c.RowNames
}

func (s *Selection) classFilter(classes []string) (func(row int) bool, error) {
	if classes == nil {
		return func(int) bool { return true }, nil
	}
	c := cmp.Or(s.Table.Find(table.Label), s.Target)
	if c == nil {
		return nil, &ChoiceError{Field: "classes", Message: s.Table.Name + " has neither a label column nor a target to pick classes from"}
	}
	present, wanted := Distinct(c, list.Count(s.Table.Rows)), []float64{}
	for _, class := range classes {
		if wanted = append(wanted, c.Value(class)); !slices.Contains(present, c.Value(class)) {
			var names []string
			for _, value := range present[:min(len(present), 20)] {
				names = append(names, c.Format(value))
			}
			return nil, &ChoiceError{Field: "classes", Message: fmt.Sprintf("column %s has no class %s; it has %s", c.Name, class, strings.Join(names, ", "))}
		}
	}
	return func(row int) bool { return slices.Contains(wanted, c.At(row)) }, nil
}

// MaxClasses is the most classes that a target may have.
const MaxClasses = 100

// HoldsClasses tells classes from numbers to regress, given the target's distinct values: text, or a label with a
// few whole values.
func (s *Selection) HoldsClasses(values []float64) bool {
	whole := list.All(values, func(v float64) bool { return v == math.Floor(v) })
	isLabel := s.Target == s.Table.Find(table.Label)
	return s.Target.Levels != nil || isLabel && whole && len(values) <= MaxClasses
}

// InTurn labels the classes, which are the distinct values in order, +1 and -1 in turn.
func InTurn(values, classes []float64) []float64 {
	return list.Map(values, func(value float64) float64 { return float64(1 - 2*(slices.Index(classes, value)%2)) })
}
