package main

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var mathToken = regexp.MustCompile(`\\text\{[^}]*\}|\\[a-zA-Z]+|\d+(\.\d+)?|\S`)

// mathML converts the little of TeX that the prose uses: groups, ^, _, \frac, \sqrt, \text, \quad and the names of
// functionNames. Symbols are written as themselves. Anything else is an error, so that it never reaches a reader.
func mathML(formula string, block bool) (string, error) {
	p := mathParser{tokens: mathToken.FindAllString(formula, -1)}
	start := "<math>"
	if block {
		start = `<math display="block">`
	}
	converted := start + p.row() + "</math>"
	if p.unknown != "" {
		return "", fmt.Errorf("the formula %q has %s, which the converter does not know", formula, p.unknown)
	}
	return converted, nil
}

var functionNames = []string{`\min`, `\max`, `\sin`, `\cos`, `\exp`, `\ln`}

type mathParser struct {
	tokens  []string // that are left
	unknown string
}

func (p *mathParser) take(token string) bool {
	if len(p.tokens) == 0 || p.tokens[0] != token {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *mathParser) row() string {
	var row strings.Builder
	for len(p.tokens) > 0 && !p.take("}") {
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
	if len(p.tokens) == 0 {
		p.unknown = "an end without an operand"
		return ""
	}
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	switch first := []rune(token)[0]; {
	case token == "{":
		return p.row()
	case token == `\frac`:
		return "<mfrac>" + p.atom() + p.atom() + "</mfrac>"
	case token == `\sqrt`:
		return "<msqrt>" + p.atom() + "</msqrt>"
	case token == `\quad`:
		return `<mspace width="1.2em"></mspace>`
	case strings.HasPrefix(token, `\text{`):
		return "<mtext>" + html.EscapeString(strings.ReplaceAll(token[6:len(token)-1], " ", "\u00a0")) + "</mtext>"
	case slices.Contains(functionNames, token):
		return "<mi>" + token[1:] + "</mi>"
	case first == '\\':
		p.unknown = token
		return ""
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
