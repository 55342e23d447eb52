package table

import (
	"errors"
	"slices"
	"strings"

	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// Schema returns, as arrays, all of a table but its rows: enough to read another file like it, and to match the two.
// The levels of a column are left out unless they are wanted.
func (t *Table) Schema(wanted func(*Column) bool) map[string]Array {
	var names, kinds, units, levels []string
	var traits [][]float64
	for i := range t.Columns {
		c := &t.Columns[i]
		own := 0
		if wanted(c) {
			levels, own = append(levels, c.Levels...), len(c.Levels)
		}
		names, kinds, units = append(names, c.Name), append(kinds, c.Kind()), append(units, c.unit)
		traits = append(traits, list.Floats([]int{own, count(c.Unnamed), count(c.IsLabel), int(c.decimal)}))
	}
	l, im := t.Layout, t.Image
	layout := []int{
		count(l.IsText), int(l.Separator), int(l.Decimal), l.HeaderLine, slices.Index([]string{"", DayFirst, MonthFirst}, l.Dates),
		im.Height, im.Width, im.Channels, count(im.Planar), count(t.sparse), count(t.zeroBased),
	}
	grid := list.Floats([]int{t.grid.Height, t.grid.Width, t.grid.Channels, count(t.grid.Planar)})
	return map[string]Array{
		"column_names": TextList(names...), "column_kinds": TextList(kinds...), "column_units": TextList(units...), "levels": TextList(levels...),
		"column_traits": {Numbers: linalg.FromRows(traits...)}, "layout": NumberList(list.Floats(layout)...), "grid": NumberList(grid...),
	}
}

var errSchema = errors.New("the description of its columns is not whole")

// FromSchema is the inverse of Schema. The table has no rows.
func FromSchema(name string, arrays map[string]Array) (*Table, error) {
	const traitCount, layoutCount = 4, 11
	names, kinds, units := arrays["column_names"].Texts, arrays["column_kinds"].Texts, arrays["column_units"].Texts
	levels, traits := arrays["levels"].Texts, arrays["column_traits"].Numbers
	wholes := func(name string) []int {
		return list.Map(arrays[name].Numbers.Data, func(value float64) int { return int(min(max(value, 0), 1<<20)) })
	}
	l := wholes("layout")
	if n := len(names); n == 0 || len(kinds) != n || len(units) != n || traits.Rows != n || traits.Cols != traitCount || len(l) != layoutCount || l[4] < 0 || l[4] > 2 {
		return nil, errSchema
	}
	t := &Table{Name: name, Image: Image{l[5], l[6], l[7], l[8] == 1}, sparse: l[9] == 1, zeroBased: l[10] == 1}
	if g := wholes("grid"); len(g) == 4 {
		t.grid = Image{g[0], g[1], g[2], g[3] == 1}
	}
	t.Layout = Layout{IsText: l[0] == 1, Separator: byte(l[1]), Decimal: byte(l[2]), HeaderLine: l[3], Dates: []string{"", DayFirst, MonthFirst}[l[4]]}
	for j := range names {
		own := traits.Row(j)
		if !(own[0] >= 0 && own[0] <= float64(len(levels))) {
			return nil, errSchema
		}
		c := Column{Name: strings.Clone(names[j]), Unnamed: own[1] == 1, IsLabel: own[2] == 1, IsDate: kinds[j] == Dates, decimal: byte(own[3]), unit: units[j]}
		if kinds[j] == Texts {
			c.Levels, levels = append([]string{}, levels[:int(own[0])]...), levels[int(own[0]):]
		}
		t.Columns = append(t.Columns, c)
	}
	t.Layout.columns = t.Columns
	return t, nil
}
