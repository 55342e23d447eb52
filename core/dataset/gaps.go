package dataset

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"kernelscope/core/internal/list"
	"kernelscope/core/table"
)

// lacks reports whether a row has no value in some columns: in any of them, or if gaps are filled in all.
func (s *Selection) lacks(columns []*table.Column, row int) bool {
	isGap := func(c *table.Column) bool { return math.IsNaN(c.At(row)) }
	if s.Fills {
		return list.All(columns, isGap)
	}
	return slices.ContainsFunc(columns, isGap)
}

// pickRows keeps those that are wanted, and have a target and features.
func (s *Selection) pickRows(used []*table.Column, isWanted func(row int) bool) error {
	checked := used
	if !s.Fills { // most tables are then spared the look at every cell
		checked, _ = withMissing(s.Table, used)
	}
	s.Rows = make([]int, 0, s.Table.Rows)
	for row := range s.Table.Rows {
		switch {
		case !isWanted(row):
		case s.Target != nil && math.IsNaN(s.Target.At(row)), s.lacks(checked, row):
			s.Incomplete++
		default:
			s.Rows = append(s.Rows, row)
		}
	}
	if s.Incomplete == 0 {
		return nil
	}
	cause := "having no target, or no feature at all"
	if !s.Fills {
		_, worst := withMissing(s.Table, append(checked, s.Target))
		cause = "a missing value, most often in " + worst.Name
	}
	message := fmt.Sprintf("%d of %d rows are left out for %s", s.Incomplete, s.Incomplete+len(s.Rows), cause)
	s.Notes = append(s.Notes, message+".")
	switch {
	case len(s.Rows) > 0:
		return nil
	case s.Fills:
		return &ChoiceError{Field: "target", Message: message}
	}
	return &ChoiceError{Field: "ignore", Message: message + "; ignore that column"}
}

// withMissing returns the columns that lack a value somewhere, and the one that lacks most.
func withMissing(t *table.Table, columns []*table.Column) (gapped []*table.Column, worst *table.Column) {
	columns = list.Filter(columns, func(c *table.Column) bool { return c != nil && !c.IsByte() })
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

// markGaps adds a feature for each column with gaps, and says in one line what is filled.
func (s *Selection) markGaps(used []*table.Column) {
	const mostNamed = 4
	var names []string
	gapped, _ := withMissing(s.Table, used)
	for _, c := range gapped {
		gaps := len(list.Filter(s.Rows, func(row int) bool { return math.IsNaN(c.At(row)) }))
		if gaps > 0 {
			s.Features, names = append(s.Features, Feature{Column: c, Kind: Gap}), append(names, c.Name)
			s.Filled += gaps
		}
	}
	if len(names) > mostNamed+1 {
		names = append(names[:mostNamed], fmt.Sprintf("%d more columns", len(names)-mostNamed))
	}
	if names != nil {
		s.Notes = append(s.Notes, fmt.Sprintf("Empty cells that are filled: %d, in %s. A number gets its column’s median and a mark; in text, a gap is a value of its own.",
			s.Filled, strings.Join(names, ", ")))
	}
}
