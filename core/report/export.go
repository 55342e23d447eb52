package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"

	"kernelscope/core/internal/list"
	"kernelscope/core/param"
)

// WriteCSV writes the table for a spreadsheet. What is not finite is an empty cell.
func (t Table) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	err := out.Write(list.Map(t.Columns, func(c Column) string { return inert(c.Name) }))
	for row := 0; row < t.Rows() && err == nil; row++ {
		err = out.Write(list.Map(t.Columns, func(c Column) string { return c.csvCell(row) }))
	}
	if err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}

func (c Column) csvCell(row int) string {
	switch {
	case c.IsText:
		return inert(c.Texts[row])
	case !isFinite(c.Numbers[row]):
		return ""
	}
	return param.FormatNumber(c.Numbers[row])
}

// inert keeps a spreadsheet from taking a text for a formula. A plain signed number is safe as it is.
func inert(text string) string {
	if text == "" || !strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return text
	}
	if signed := text[0] == '+' || text[0] == '-'; signed && strings.Trim(text[1:], "0123456789.") == "" {
		return text
	}
	return "'" + text
}

// Printable is a message for a terminal, which a user's text must not steer.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, param.Unmarked(text))
}

// Text returns the summary that the command prints.
func (r *Result) Text() string {
	var out strings.Builder
	out.WriteString(strings.TrimSpace(Printable(r.Answer)+"\n"+Printable(r.Detail())) + "\n")
	for i, step := range r.Steps {
		fmt.Fprintf(&out, "\n%d. %s. %s\n   %s\n", i+1, step.Title, step.Text, strings.ReplaceAll(step.Formula, "\n", "\n   "))
	}
	if len(r.Summary.Rows) > 0 {
		out.WriteString("\n")
		lines := []string{strings.Join(list.Map(r.Summary.Head, func(t Term) string { return t.Label }), "\t")}
		for _, row := range r.Summary.Rows {
			lines = append(lines, strings.Join(list.Map(row.Cells, Printable), "\t"))
		}
		columns := tabwriter.NewWriter(&out, 0, 0, 3, ' ', 0)
		_, _ = io.WriteString(columns, strings.Join(lines, "\n")+"\n") // a strings.Builder cannot fail
		_ = columns.Flush()
	}
	if len(r.Notes) > 0 {
		out.WriteString("\n" + r.NoteLines())
	}
	return out.String()
}

// NoteLines returns the notes as a list for a terminal.
func (r *Result) NoteLines() string {
	return strings.Join(list.Map(r.Notes, func(note string) string { return "- " + Printable(note) + "\n" }), "")
}
