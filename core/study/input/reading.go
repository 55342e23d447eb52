package input

import (
	"slices"
	"strings"

	"kernelscope/core/internal/list"
	"kernelscope/core/param"
	"kernelscope/core/table"
)

// A Reading is the parameters that say how one file is read.
type Reading struct {
	prefix                                            string
	Encoding, Separator, Decimal, Header, Dates, Part param.Handle[string]
	HeaderLine, LastLine                              param.Handle[int]
	Missing, Categories                               param.Handle[[]string]
}

var marks = map[string]byte{"comma": ',', "semicolon": ';', "tab": '\t', "space": ' ', "bar": '|', "point": '.'}

// newReading declares them, each adjusted by a function.
func newReading(prefix string, adjust func(param.Spec) param.Spec) Reading {
	declare := func(name, label, help string, choices ...string) param.Spec {
		s := ofFile(prefix+name, label, help, choices...)
		s.Group = FileGroup
		return adjust(s)
	}
	line := func(name, label, help string) param.Handle[int] {
		s := declare(name, label, help)
		s.Min, s.Max, s.Auto = 1, 1e9, "from the content"
		return param.NewInteger(s)
	}
	r := Reading{
		prefix:    prefix,
		Encoding:  param.NewChoice(declare(table.EncodingOption, "Encoding", "How a text file’s bytes stand for letters. A byte-order mark overrides it.", table.Encodings...)),
		Separator: param.NewChoice(declare(table.SeparatorOption, "Separator", "What separates the columns of a text file.", "comma", "semicolon", "tab", "space", "bar")),
		Decimal:   param.NewChoice(declare(table.DecimalOption, "Decimal mark", "The decimal mark of numbers that are written as text.", "point", "comma")),
		Header:    param.NewChoice(declare(table.HeaderOption, "Header row", "Whether a row names the columns.", table.Yes, table.No)),
		Dates:     param.NewChoice(declare(table.DatesOption, "Dates", "What comes first in a date such as 01/02/2024.", table.DayFirst, table.MonthFirst)),
		Part:      param.NewText(declare(table.PartOption, "Sheet or part", "The sheet of a workbook, or a word in the names of the files or arrays to read, such as test.")),

		HeaderLine: line(table.HeaderLineOption, "Header line", "The line that names the columns, counted from 1. All above it is skipped."),
		LastLine:   line(table.LastLineOption, "Last line", "The table’s last line. All below it is skipped."),

		Missing:    param.NewNames(declare(table.MissingOption, "Missing values", "Cells that mean “no value”, besides the usual ones, such as -999 or k.A.; none says that a value like -999 is meant.")),
		Categories: param.NewNames(declare(table.CategoriesOption, "As categories", "Columns to read as text, exactly as it is written, whatever they look like.")).With(namingColumns),
	}
	r.HeaderLine = r.HeaderLine.When(r.Header.IsNot(table.No))
	if prefix == "" {
		r.Encoding = r.Encoding.ByDefault(table.Encodings[0])
	}
	return r
}

// Params lists them.
func (r Reading) Params() param.Set {
	all := param.Join(r.Part, r.Encoding, r.Separator, r.Decimal, r.Header, r.HeaderLine, r.LastLine, r.Dates, r.Missing)
	if r.prefix == "" { // a second file's columns are of the first's kinds
		all = param.Join(all, r.Categories)
	}
	return all
}

// given returns a parameter's value only if the user set it, and not what an earlier reading resolved.
func given[T any](v param.Reader, h param.Handle[T]) (value T) {
	if h.Given(v) {
		return h.Of(v)
	}
	return value
}

func (r Reading) options(v param.Reader) table.Options {
	return table.Options{
		Prefix: r.prefix, Encoding: given(v, r.Encoding), Separator: marks[given(v, r.Separator)], Decimal: marks[given(v, r.Decimal)],
		Header: given(v, r.Header), HeaderLine: given(v, r.HeaderLine), LastLine: given(v, r.LastLine), Dates: given(v, r.Dates),
		Missing: r.Missing.Of(v), Categories: r.Categories.Of(v), Part: given(v, r.Part),
	}
}

// resolve records what reading settled, so that the page shows it and a link spells it out.
func (r Reading) resolve(v param.Reader, l table.Layout) {
	resolveMark := func(h param.Handle[string], mark byte) {
		if at := slices.IndexFunc(h.Values(), func(name string) bool { return marks[name] == mark }); at >= 0 {
			h.OrElse(v, h.Values()[at])
		}
	}
	if !l.HasLines {
		return
	}
	resolveMark(r.Separator, l.Separator)
	resolveMark(r.Decimal, l.Decimal)
	r.Dates.OrElse(v, l.Dates)
	if l.HeaderLine == 0 {
		r.Header.OrElse(v, table.No)
	} else {
		r.Header.OrElse(v, table.Yes)
		r.HeaderLine.OrElse(v, l.HeaderLine)
	}
}

// SecondFile declares a dataset that is read like the main one, unless its own parameters say otherwise.
func SecondFile(name param.Handle[string]) File {
	adjust := func(s param.Spec) param.Spec {
		s.Group, s.Applies, s.Needs = "Second file", []param.Condition{name.IsNot("")}, param.NamesOf(name, Data)
		s.Help = "As " + strings.TrimPrefix(s.Name, name.Name+"-") + ", for the second file."
		if s.Auto != "" {
			s.Auto = "as in the first file, unless its content shows otherwise"
		}
		return s
	}
	checksum := Checksum.Needing(name).With(func(s *param.Spec) {
		s.Name, s.Identifies, s.Applies = name.Name+"-checksum", name.Name, []param.Condition{name.IsNot("")}
	})
	return File{name, checksum, newReading(name.Name+"-", adjust)}
}

// Params lists those of a second file.
func (f File) Params() param.Set { return param.Join(f.Name, f.Checksum, f.Reading.Params()) }

// ImportChoices names the parameters that say how the main file is read and which part of it is used.
func ImportChoices() []string {
	return list.Map(param.Join(Target, SelectParams, MainFile.Reading.Params()), func(s param.Spec) string { return s.Name })
}
