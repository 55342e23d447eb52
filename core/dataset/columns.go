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

// namedColumns returns the field of the choice that names each column.
func namedColumns(t *table.Table, choice Choice) (map[*table.Column]string, error) {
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
	return named, nil
}

func (s *Selection) pickColumns(choice Choice) (used []*table.Column, err error) {
	if choice.Only != nil {
		return []*table.Column{choice.Only}, nil
	}
	t, label := s.Table, s.Table.Find(table.Label)
	named, err := namedColumns(t, choice)
	if err != nil {
		return nil, err
	}
	var identifiers []*table.Column
	keepsCounters := choice.Derives && !isSorted(s.Target, t.Rows) // or a row's place would give its target away
	for i := range t.Columns {
		c := &t.Columns[i]
		hasMany := len(c.Levels) > MaxLevels && c.Problem == nil
		if hasMany && c != s.Target && s.Individuals == nil && repeats(c, t.Rows) {
			s.Individuals = c
		}
		switch {
		case c == s.Target || c.IsLabel || c == label && s.Target == nil || named[c] == "ignore":
		case named[c] == "" && (choice.Columns != nil || c == s.SplitBy):
		case i >= len(t.Columns)-t.Image.Pixels():
			used = append(used, c)
		case isEmpty(c, t.Rows):
			s.Notes = append(s.Notes, fmt.Sprintf("Column %s is left out: it is empty.", c.Name))
		case named[c] == "" && !choice.Raw && isIdentifier(c, t.Rows, keepsCounters):
			identifiers = append(identifiers, c)
		case hasMany && !repeats(c, t.Rows):
			s.Notes = append(s.Notes, fmt.Sprintf("Column %s is left out: it is text with %d distinct values, which seldom repeat.", c.Name, len(c.Levels)))
		case hasMany && len(c.Levels) > choice.ManyLevels.limit():
			s.Notes = append(s.Notes, fmt.Sprintf("Column %s is left out: it is text with %d distinct values, and the limit is %d.", c.Name, len(c.Levels), choice.ManyLevels.limit()))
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

func (m ManyLevels) limit() int {
	return map[ManyLevels]int{LeftOut: MaxLevels, AsMeans: math.MaxInt32, AsIndicators: mostIndicators}[m]
}

// isSorted reports whether a column only rises, only falls, or has each of a few values in one run of rows.
func isSorted(c *table.Column, rows int) bool {
	if c == nil {
		return false
	}
	runs := slices.Compact(list.Known(list.Map(list.Count(rows), c.At)))
	if len(runs) <= MaxClasses && len(runs) == len(Distinct(c, list.Count(rows))) && 2*len(runs) <= rows {
		return true
	}
	return slices.IsSorted(runs) || slices.IsSortedFunc(runs, func(a, b float64) int { return cmp.Compare(b, a) })
}

// repeats reports whether at least a third of a text column's cells have the value of an earlier one.
func repeats(c *table.Column, rows int) bool {
	known := 0
	for row := range rows {
		if !math.IsNaN(c.At(row)) {
			known++
		}
	}
	return 3*len(c.Levels) <= 2*known
}

var (
	identifierName = lazy.Regexp(`^(?i:id|index|idx|uuid|row|rows?[ _.]?(id|names?|number|no)|no\.?|nr\.?|#|unnamed: ?\d+|.*[ _.-]id|id[ _.-].*)$|[a-z](Id|ID)$`)
	// What programs and people call a row's number, if it is one.
	rowNumberName = lazy.Regexp(`^(X|X\.1|V1|\.\.\.1|(?i:.*(number|[ _.]no\.?|nr\.?)|obs.*|case|record|sample|subject|serial|key))$`)
)

// isIdentifier goes by the name, or by text that never repeats, or by values that count the rows. A counter with a
// name of its own, such as day, may be kept.
func isIdentifier(c *table.Column, rows int, keepsCounters bool) bool {
	switch {
	case identifierName().MatchString(c.Name):
		return true
	case c.Levels != nil:
		return len(c.Levels) == rows && rows >= 5 && rows <= MaxLevels && c.Problem == nil
	case keepsCounters && !c.Unnamed && !c.RowNames && !rowNumberName().MatchString(c.Name):
		return false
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
