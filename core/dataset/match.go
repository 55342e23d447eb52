package dataset

import (
	"fmt"
	"math"
	"slices"

	"kernelscope/core/table"
)

// Match returns the same features in another table, found by name, over the rows that can be predicted for. Its
// Target is nil if that table lacks it. An error blames the field.
func (s *Selection) Match(other *table.Table, field string) (*Selection, error) {
	m := &Selection{Table: other, Raw: s.Raw, Fills: s.Fills}
	counterpart, err := s.counterparts(other, field)
	if err != nil {
		return nil, err
	}
	m.Target = counterpart(s.Target)
	for _, f := range s.Features {
		c := counterpart(f.Column)
		switch {
		case c == nil:
			_, err := find(other, field, f.Column.Name)
			return nil, err
		case c.Problem != nil:
			return nil, &ChoiceError{Field: field, Message: other.Name + ": " + c.Problem.Error(), Fixes: c.Problem.Fixes}
		case f.Kind != Indicator && f.Kind != Gap && c.Kind() != f.Column.Kind() && !isEmpty(c, other.Rows):
			return nil, &ChoiceError{Field: field, Message: fmt.Sprintf("%s: column %s is of the kind %s, and the model was fitted on the kind %s", other.Name, c.Name, c.Kind(), f.Column.Kind())}
		case f.Kind == Indicator:
			f.Level = c.Value(f.Column.Format(f.Level))
		case f.Kind == LevelMean:
			f.codes = f.Column.Codes(c.Levels)
		}
		f.Column = c
		m.Features = append(m.Features, f)
	}
	m.matchRows()
	return m, nil
}

// matchRows picks the rows of a second table, and counts what is odd about them.
func (s *Selection) matchRows() {
	columns, gapped, unseen := s.Columns(), 0, 0
	withGaps, _ := withMissing(s.Table, columns)
	for row := range s.Table.Rows {
		hasGap := slices.ContainsFunc(withGaps, func(c *table.Column) bool { return math.IsNaN(c.At(row)) })
		if hasGap && s.lacks(columns, row) {
			s.Incomplete++
			continue
		}
		s.Rows = append(s.Rows, row)
		gapped += int(oneIf(hasGap))
		unseen += int(oneIf(s.hasUnseenLevel(row)))
	}
	lacked := "a missing value"
	if s.Fills {
		lacked = "no feature at all"
	}
	note := func(count int, what string) {
		if count > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("Rows of %s with %s: %d.", s.Table.Name, what, count))
		}
	}
	note(s.Incomplete, lacked+", and so no prediction")
	note(gapped, "a gap that is filled")
	note(unseen, "a category that the fit has not seen, which counts as none of the known ones")
}

func (s *Selection) hasUnseenLevel(row int) bool {
	isKnown := false // among the indicators of one column, which stand together
	for j, f := range s.Features {
		if f.Kind != Indicator && f.Kind != LevelMean || math.IsNaN(f.Column.At(row)) {
			continue
		}
		isKnown = isKnown || f.Kind == Indicator && f.At(row) == 1 || f.Kind == LevelMean && !math.IsNaN(f.At(row))
		if j+1 < len(s.Features) && s.Features[j+1].Column == f.Column && s.Features[j+1].Kind == f.Kind {
			continue
		}
		if !isKnown {
			return true
		}
		isKnown = false
	}
	return false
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
