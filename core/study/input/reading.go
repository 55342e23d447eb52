package input

import (
	"slices"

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

// newReading declares the options of one role. declare gives what they all have in common.
func newReading(prefix string, declare func(option, label, help string) param.Spec) Reading {
	choice := func(option, label, help string, values ...string) param.Handle[string] {
		s := declare(option, label, help)
		s.Choices = list.Map(values, func(value string) param.Option { return param.Option{Value: value, Label: value} })
		return param.NewChoice(s).Automatic(fromContent)
	}
	part := param.NewText(declare(table.PartOption, "Sheet or part", "The sheet of a workbook, or a word in the names of the files or arrays to read, such as test."))
	line := func(option, label, help string) param.Handle[int] {
		s := declare(option, label, help)
		s.Min, s.Max = 1, 1e9
		return param.NewInteger(s).Automatic(fromContent).Needing(part)
	}
	r := Reading{
		prefix:    prefix,
		Part:      part,
		Encoding:  choice(table.EncodingOption, "Encoding", "How a text file’s bytes stand for letters. A byte-order mark overrides it.", table.Encodings...),
		Separator: choice(table.SeparatorOption, "Separator", "What separates the columns of a text file.", "comma", "semicolon", "tab", "space", "bar"),
		Decimal:   choice(table.DecimalOption, "Decimal mark", "The decimal mark of numbers that are written as text.", "point", "comma"),
		Header:    choice(table.HeaderOption, "Header row", "Whether a row names the columns.", table.Yes, table.No),
		Dates:     choice(table.DatesOption, "Dates", "What comes first in a date such as 01/02/2024.", table.DayFirst, table.MonthFirst),

		HeaderLine: line(table.HeaderLineOption, "Header line", "The line that names the columns, counted from 1. All above it is skipped."),
		LastLine:   line(table.LastLineOption, "Last line", "The table’s last line. All below it is skipped."),

		Missing:    param.NewNames(declare(table.MissingOption, "Missing values", "Cells that mean “no value”, besides the usual ones, such as -999 or k.A.; none says that a value like -999 is meant.")),
		Categories: param.NewNames(declare(table.CategoriesOption, "As categories", "Columns to read as text, exactly as it is written, whatever they look like.")),
	}
	r.Encoding = r.Encoding.ByDefault(table.Encodings[0])
	r.Header = r.Header.Needing(part)
	r.HeaderLine = r.HeaderLine.When(r.Header.IsNot(table.No))
	r.Categories = r.Categories.Needing(part)
	if prefix == "" { // the page lists the columns of the main file alone
		r.Categories = r.Categories.With(namingColumns)
	}
	return r
}

const fromContent = "from the content"

// Params lists them.
func (r Reading) Params() param.Set {
	return param.Join(r.Part, r.Encoding, r.Separator, r.Decimal, r.Header, r.HeaderLine, r.LastLine, r.Dates, r.Missing, r.Categories)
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

// Inherited lists the options that a file to predict for takes from the one that was fitted, and a saved model keeps.
// The others are in the table's layout.
func (r Reading) Inherited() param.Set {
	return param.Join(r.Part, r.Encoding, r.Missing, r.Categories)
}

// inherit returns the options of a file that is read like a first one, unless its own say otherwise.
func inherit(own, first table.Options, layout *table.Layout) table.Options {
	own.Like = layout
	if own.Encoding == "" {
		own.Encoding, own.LikeEncoding = first.Encoding, true
	}
	own.Missing = slices.Concat(own.Missing, first.Missing)
	own.Categories = slices.Concat(own.Categories, first.Categories)
	if own.Part == "" && first.Part != "" { // the first file's sheet, if this one has it too
		own.Part, own.PartIsOptional = first.Part, true
	}
	return own
}
