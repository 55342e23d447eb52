package main

import (
	"html"
	"regexp"
	"strings"
	"unicode"
)

var mathToken = regexp.MustCompile(`\\text\{[^}]*\}|\\[a-z]+|\d+(\.\d+)?|\S`)

// mathML converts the little of TeX that the prose uses: groups, ^, _, \frac, \sqrt, \text, \quad and names such as
// \min. Symbols are written as themselves.
func mathML(formula string, block bool) string {
	p := mathParser(mathToken.FindAllString(formula, -1))
	if block {
		return `<math display="block">` + p.row() + "</math>"
	}
	return "<math>" + p.row() + "</math>"
}

// A mathParser is the tokens that are left.
type mathParser []string

func (p *mathParser) take(token string) bool {
	if len(*p) == 0 || (*p)[0] != token {
		return false
	}
	*p = (*p)[1:]
	return true
}

func (p *mathParser) row() string {
	var row strings.Builder
	for len(*p) > 0 && !p.take("}") {
		base, sub, sup := p.atom(), "", ""
		if p.take("_") {
			sub = p.atom()
		}
		if p.take("^") {
			sup = p.atom()
		}
		switch {
		case sub != "" && sup != "":
			base = "<msubsup>" + base + sub + sup + "</msubsup>"
		case sub != "":
			base = "<msub>" + base + sub + "</msub>"
		case sup != "":
			base = "<msup>" + base + sup + "</msup>"
		}
		row.WriteString(base)
	}
	return "<mrow>" + row.String() + "</mrow>"
}

func (p *mathParser) atom() string {
	token := (*p)[0]
	*p = (*p)[1:]
	switch first := []rune(token)[0]; {
	case token == "{":
		return p.row()
	case token == `\frac`:
		return "<mfrac>" + p.atom() + p.atom() + "</mfrac>"
	case token == `\sqrt`:
		return "<msqrt>" + p.atom() + "</msqrt>"
	case token == `\quad`:
		return `<mspace width="1.2em"></mspace>`
	case strings.HasPrefix(token, `\text`):
		return "<mtext>" + html.EscapeString(strings.ReplaceAll(token[6:len(token)-1], " ", "\u00a0")) + "</mtext>"
	case first == '\\':
		return "<mi>" + token[1:] + "</mi>"
	case unicode.IsDigit(first):
		return "<mn>" + token + "</mn>"
	case unicode.IsLetter(first):
		return "<mi>" + token + "</mi>"
	case strings.ContainsRune("()[]|‖/", first):
		return `<mo stretchy="false" lspace="0" rspace="0">` + token + "</mo>"
	default:
		return "<mo>" + html.EscapeString(strings.ReplaceAll(token, "-", "−")) + "</mo>"
	}
}
