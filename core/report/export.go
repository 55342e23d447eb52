package report

import (
	"encoding/csv"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"
	"unicode"

	"kernelscope/core/internal/list"
	"kernelscope/core/param"
)

// object is a JSON object whose members keep their order.
type object[T any] []member[T]

type member[T any] struct {
	name  string
	value T
}

func (o object[T]) MarshalJSONTo(encoder *jsontext.Encoder) error {
	err := encoder.WriteToken(jsontext.BeginObject)
	for _, m := range o {
		if err == nil {
			err = encoder.WriteToken(jsontext.String(m.name))
		}
		if err == nil {
			err = json.MarshalEncode(encoder, m.value)
		}
	}
	if err != nil {
		return err
	}
	return encoder.WriteToken(jsontext.EndObject)
}

// finite returns the number, or nil, which JSON writes as null.
func finite(number float64) *float64 {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return nil
	}
	return &number
}

// MarshalJSONTo writes the column's cells.
func (c Column) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if c.IsText {
		return json.MarshalEncode(encoder, c.Texts)
	}
	return json.MarshalEncode(encoder, list.Map(c.Numbers, finite))
}

// Two columns of a user's file may have one name, and its text may be no UTF-8.
var jsonOptions = json.JoinOptions(jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

func marshal[T any](value T) jsontext.Value {
	encoded, err := json.Marshal(value, jsonOptions)
	if err != nil {
		panic(err) // only finite numbers and strings are written
	}
	return encoded
}

// typed writes a checked value, whose numbers and flags are JSON as they stand.
func typed(s param.Setting) jsontext.Value {
	switch s.Kind {
	case param.Number, param.Integer, param.Flag:
		return jsontext.Value(s.Value)
	case param.Numbers, param.Integers:
		return jsontext.Value("[" + s.Value + "]")
	}
	return marshal(s.Value)
}

// JSON returns the result in its public form.
func (r *Result) JSON() []byte {
	params := list.Map(r.Params, func(s param.Setting) member[jsontext.Value] { return member[jsontext.Value]{s.Name, typed(s)} })
	if r.Series != nil {
		params = append(params, member[jsontext.Value]{param.Compare, marshal(list.Map(r.Series, param.Series.Text))})
	}
	values := list.Map(r.Values, func(v Value) member[*float64] { return member[*float64]{v.Name, finite(v.Number)} })
	tables := list.Map(r.Tables, func(t Table) member[object[Column]] {
		return member[object[Column]]{t.Name, list.Map(t.Columns, func(c Column) member[Column] { return member[Column]{c.Name, c} })}
	})
	return append(marshal(struct {
		Study  string                 `json:"study"`
		Answer string                 `json:"answer"`
		Detail string                 `json:"detail"`
		Params object[jsontext.Value] `json:"params"`
		Values object[*float64]       `json:"values"`
		Tables object[object[Column]] `json:"tables"`
		Notes  []string               `json:"notes"`
	}{r.Study, r.Answer, r.Detail(), params, values, tables, r.Notes}), '\n')
}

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
	case finite(c.Numbers[row]) == nil:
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
