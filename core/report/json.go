package report

import (
	"bytes"
	"encoding/json/jsontext"
	"math"

	"kernelscope/core/internal/list"
	"kernelscope/core/param"
)

// JSON returns the result in its public form, with keys in a fixed order and null for what is not finite. It is
// written token by token: the reflecting layer of encoding/json would add a tenth to the page's download.
func (r *Result) JSON() []byte {
	var out bytes.Buffer
	// Two columns of a user's file may have one name, and its text may be no UTF-8.
	e := encoder{jsontext.NewEncoder(&out, jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
	e.object(func() {
		e.key("study").text(r.Study)
		e.key("answer").text(param.Unmarked(r.Answer))
		e.key("detail").text(param.Unmarked(r.Detail()))
		e.key("params").object(func() { e.params(r) })
		e.key("values").object(func() {
			for _, v := range r.Values {
				e.key(v.Name).number(v.Number)
			}
		})
		e.key("tables").object(func() {
			for _, t := range r.Tables {
				e.key(t.Name).object(func() { e.columns(t) })
			}
		})
		e.key("notes").array(list.Map(r.Notes, param.Unmarked), nil)
	})
	return out.Bytes()
}

type encoder struct{ *jsontext.Encoder }

func (e encoder) token(t jsontext.Token) {
	if err := e.WriteToken(t); err != nil {
		panic(err) // a buffer cannot fail, so the tokens are out of order
	}
}

func (e encoder) text(text string) { e.token(jsontext.String(text)) }

func (e encoder) key(name string) encoder {
	e.text(name)
	return e
}

func isFinite(number float64) bool { return !math.IsNaN(number) && !math.IsInf(number, 0) }

func (e encoder) number(number float64) {
	if isFinite(number) {
		e.token(jsontext.Float(number + 0)) // -0 becomes 0
	} else {
		e.token(jsontext.Null)
	}
}

func (e encoder) object(members func()) {
	e.token(jsontext.BeginObject)
	members()
	e.token(jsontext.EndObject)
}

func (e encoder) array(texts []string, numbers []float64) {
	e.token(jsontext.BeginArray)
	for _, text := range texts {
		e.text(text)
	}
	for _, number := range numbers {
		e.number(number)
	}
	e.token(jsontext.EndArray)
}

func (e encoder) columns(t Table) {
	for _, c := range t.Columns {
		e.key(c.Name).array(c.Texts, c.Numbers)
	}
}

func (e encoder) params(r *Result) {
	for _, s := range r.Params {
		e.key(s.Name)
		switch s.Kind {
		case param.Number, param.Integer:
			e.number(param.ParseNumbers(s.Value)[0])
		case param.Numbers, param.Integers:
			e.array(nil, param.ParseNumbers(s.Value))
		case param.Flag:
			e.token(jsontext.Bool(s.Value == "true"))
		default:
			e.text(s.Value)
		}
	}
	if r.Series != nil {
		e.key(param.Compare).array(list.Map(r.Series, param.Series.Text), nil)
	}
}
