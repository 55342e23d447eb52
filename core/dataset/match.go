package dataset

import (
	"fmt"
	"math"
	"slices"

	"kernelscope/core/table"
)

// Match returns the same features in another table, found by name, over its complete rows. Its Target is nil if that
// table lacks it. An error blames the field.
func (s *Selection) Match(other *table.Table, field string) (*Selection, error) {
	m := &Selection{Table: other, Raw: s.Raw}
	counterpart, err := s.counterparts(other, field)
	if err != nil {
		return nil, err
	}
	m.Target = counterpart(s.Target)
	known := map[*table.Column][]float64{}
	for _, f := range s.Features {
		c, level := counterpart(f.Column), f.Level
		switch {
		case c == nil:
			_, err := find(other, field, f.Column.Name)
			return nil, err
		case c.Problem != nil:
			return nil, &ChoiceError{Field: field, Message: other.Name + ": " + c.Problem.Error(), Fixes: c.Problem.Fixes}
		case level < 0 && c.Kind() != f.Column.Kind() && !isEmpty(c, m.Table.Rows):
			return nil, &ChoiceError{Field: field, Message: fmt.Sprintf("%s: column %s is of the kind %s, and the model was fitted on the kind %s", other.Name, c.Name, c.Kind(), f.Column.Kind())}
		case level >= 0:
			level = c.Value(f.Column.Format(level))
			known[c] = append(known[c], level)
		}
		m.Features = append(m.Features, Feature{c, level})
	}
	unseen := 0
	for row := range other.Rows {
		if slices.ContainsFunc(m.Features, func(f Feature) bool { return math.IsNaN(f.Column.At(row)) }) {
			m.Incomplete++
			continue
		}
		m.Rows = append(m.Rows, row)
		for c, levels := range known {
			if !slices.Contains(levels, c.At(row)) {
				unseen++
				break
			}
		}
	}
	if m.Incomplete > 0 {
		m.Notes = append(m.Notes, fmt.Sprintf("Rows of %s with a missing value, and so no prediction: %d.", other.Name, m.Incomplete))
	}
	if unseen > 0 {
		m.Notes = append(m.Notes, fmt.Sprintf("Rows of %s with a category that the fit has not seen, which counts as none of the known ones: %d.", other.Name, unseen))
	}
	return m, nil
}

// counterparts matches by name. Names made up from positions shift when the other file lacks the target, so it matches
// by position unless that file's header gives such names.
func (s *Selection) counterparts(other *table.Table, field string) (func(*table.Column) *table.Column, error) {
	pairs, own := map[*table.Column]*table.Column{}, s.Table.Columns
	isNamed := func(f Feature) bool { return !f.Column.Unnamed }
	isNamedThere := func(c table.Column) bool { return !c.Unnamed && !c.IsLabel && s.Table.Find(c.Name) != nil }
	if slices.ContainsFunc(s.Features, isNamed) || slices.ContainsFunc(other.Columns, isNamedThere) {
		byName := map[string]*table.Column{}
		for i := range other.Columns {
			byName[other.Columns[i].Name] = &other.Columns[i]
		}
		return func(c *table.Column) *table.Column {
			if same := byName[c.Name]; same != nil {
				return same
			}
			return other.Find(c.Name)
		}, nil
	}
	lacksTarget := len(other.Columns) == len(own)-1
	if !lacksTarget && len(other.Columns) != len(own) {
		return nil, &ChoiceError{Field: field, Message: fmt.Sprintf("the columns have no names to match, so %s needs %d of them, or %d without the target; it has %d", other.Name, len(own), len(own)-1, len(other.Columns))}
	}
	for i := range own {
		if &own[i] != s.Target || !lacksTarget {
			pairs[&own[i]] = &other.Columns[len(pairs)]
		}
	}
	return func(c *table.Column) *table.Column { return pairs[c] }, nil
}
