// Package dataset turns a table into points: it picks rows and features, and scales, projects and whitens them.
package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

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

	Fills      bool // a row with gaps is kept
	Derives    bool // a column that counts the rows is kept, and a date gets its cycles
	ManyLevels ManyLevels
	SplitBy    string // a column that is no feature unless Columns names it
}

// ManyLevels says what becomes of a text column with more than MaxLevels values, if those repeat.
type ManyLevels int

// The ways to take many levels.
const (
	LeftOut ManyLevels = iota
	AsMeans
	AsIndicators // up to mostIndicators
)

const mostIndicators = 1000

// A Selection is the usable rows of a table, with the columns that are its features.
type Selection struct {
	Table      *table.Table
	Target     *table.Column // nil if there is none
	Features   []Feature
	Rows       []int
	Incomplete int // rows left out for a missing value
	Filled     int // cells
	Notes      []string
	Raw        bool // pixels are not divided by 255
	Fills      bool

	SplitBy     *table.Column // whose values are never on both sides of a split, or nil
	Individuals *table.Column // the first one of many names that repeat, or nil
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
	s = &Selection{Table: t, Notes: slices.Clone(t.Notes), Raw: choice.Raw, Fills: choice.Fills}
	if choice.Target != "" {
		if s.Target, err = find(t, "target", choice.Target); err != nil {
			return nil, err
		}
	}
	if choice.SplitBy != "" {
		if s.SplitBy, err = find(t, "split-by", choice.SplitBy); err != nil {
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
	if err := s.pickRows(used, inClasses); err != nil {
		return nil, err
	}
	s.addFeatures(used, choice)
	if s.Fills {
		s.markGaps(used)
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
