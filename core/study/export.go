package study

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"
	"unicode"
)

// JSON returns the result in its public form, with keys in a fixed order and null for what is not finite.
func (r *Result) JSON() []byte {
	s, _ := Find(r.Study) // a result comes from a study
	params := mapOver(r.Params, func(setting Setting) string { return member(setting.Name, s.Param(setting.Name).json(setting.Value)) })
	if r.Compare != nil {
		params = append(params, member(Compare, list(mapOver(r.Compare, quote))))
	}
	return []byte(object([]string{
		member("study", quote(r.Study)), member("answer", quote(r.Answer)), member("detail", quote(r.Detail)), member("params", object(params)),
		member("values", object(mapOver(r.Values, func(v Value) string { return member(v.Name, jsonNumber(v.Number)) }))),
		member("tables", object(mapOver(r.Tables, func(t Table) string {
			return member(t.Name, object(mapOver(t.Columns, func(c Column) string {
				return member(c.Name, list(append(mapOver(c.Texts, quote), mapOver(c.Numbers, jsonNumber)...)))
			})))
		}))),
		member("notes", list(mapOver(r.Notes, quote))),
	}) + "\n")
}

func (p *Param) json(value string) string {
	switch p.Kind {
	case Number, Integer, Flag:
		return value
	case Numbers, Integers:
		return "[" + value + "]"
	default:
		return quote(value)
	}
}

// quote writes a JSON string. encoding/json would add a tenth to the page's download for this alone.
func quote(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteString(`\` + string(r))
		case unicode.IsControl(r):
			fmt.Fprintf(&quoted, `\u%04x`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}

func jsonNumber(value float64) string {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return "null"
	}
	return formatNumber(value)
}

func member(name, value string) string { return quote(name) + ": " + value }
func object(members []string) string   { return "{" + strings.Join(members, ", ") + "}" }
func list(items []string) string       { return "[" + strings.Join(items, ", ") + "]" }

// WriteCSV writes the table for a spreadsheet. What is not finite is an empty cell.
func (t Table) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	err := out.Write(mapOver(t.Columns, func(c Column) string { return inert(c.Name) }))
	for row := 0; row < t.Rows() && err == nil; row++ {
		err = out.Write(mapOver(t.Columns, func(c Column) string {
			if c.IsText {
				return inert(c.Texts[row])
			}
			return strings.TrimPrefix(jsonNumber(c.Numbers[row]), "null")
		}))
	}
	if out.Flush(); err != nil {
		return err
	}
	return out.Error()
}

// inert keeps a spreadsheet from taking a text for a formula. A plain signed number is safe as it is.
func inert(text string) string {
	if text != "" && strings.ContainsRune("=+-@\t\r", rune(text[0])) && (strings.Trim(text[1:], "0123456789.") != "" || text[0] > '-') {
		return "'" + text
	}
	return text
}

// Printable keeps a user's text from steering a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// Text returns the summary that the command prints.
func (r *Result) Text() string {
	var out strings.Builder
	out.WriteString(strings.TrimSpace(Printable(r.Answer)+"\n"+Printable(r.Detail)) + "\n")
	for i, step := range r.Steps {
		fmt.Fprintf(&out, "\n%d. %s. %s\n   %s\n", i+1, step.Title, step.Text, step.Formula)
	}
	if len(r.Summary.Rows) > 0 {
		out.WriteString("\n")
		lines := []string{strings.Join(mapOver(r.Summary.Head, func(t Term) string { return t.Label }), "\t")}
		for _, row := range r.Summary.Rows {
			lines = append(lines, strings.Join(mapOver(row.Cells, Printable), "\t"))
		}
		columns := tabwriter.NewWriter(&out, 0, 0, 3, ' ', 0)
		_, _ = io.WriteString(columns, strings.Join(lines, "\n")+"\n") // a strings.Builder cannot fail
		_ = columns.Flush()
	}
	if len(r.Notes) > 0 {
		out.WriteString("\n- " + strings.Join(mapOver(r.Notes, Printable), "\n- ") + "\n")
	}
	return out.String()
}
