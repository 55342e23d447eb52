package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	markdownhtml "github.com/yuin/goldmark/renderer/html"

	"kernelscope/core/param"
)

var (
	formulas    = regexp.MustCompile(`\$\$[^$]+\$\$|\$[^$\n]+\$`)
	placeholder = regexp.MustCompile(`⟦(\d+)⟧`)
	question    = regexp.MustCompile(`(?m)^Q: (.+)\nA: (.+)$`)
)

// render turns Markdown into HTML. Between dollar signs stands a formula, and a line "Q: ..." followed by a line
// "A: ..." is a question with its answer folded away.
func render(source string) (string, error) {
	var math []string
	var unknown error
	source = formulas.ReplaceAllStringFunc(source, func(formula string) string {
		converted, err := mathML(strings.Trim(formula, "$"), strings.HasPrefix(formula, "$$"))
		math, unknown = append(math, converted), errors.Join(unknown, err)
		return "⟦" + strconv.Itoa(len(math)-1) + "⟧"
	})
	source = question.ReplaceAllString(source, "<details><summary>$1</summary>\n\n$2\n\n</details>")
	var out bytes.Buffer
	err := goldmark.New(goldmark.WithRendererOptions(markdownhtml.WithUnsafe())).Convert([]byte(source), &out)
	return placeholder.ReplaceAllStringFunc(out.String(), func(mark string) string {
		index, _ := strconv.Atoi(strings.Trim(mark, "⟦⟧")) // the pattern admits only digits
		return math[index]
	}), errors.Join(err, unknown)
}

// readProse renders static/prose. A lesson's file name is its place in the order, a dash, and its name.
func readProse() (prose map[string]string, lessons []param.Option, err error) {
	prose = map[string]string{}
	methods, _ := filepath.Glob("static/prose/*.md") // the patterns are valid
	numbered, _ := filepath.Glob("static/prose/lessons/*.md")
	for i, path := range append(methods, numbered...) {
		source, err := os.ReadFile(path)
		if err != nil {
			return nil, nil, err
		}
		name := strings.TrimSuffix(filepath.Base(path), ".md")
		if i >= len(methods) {
			title, _, _ := strings.Cut(strings.TrimPrefix(string(source), "# "), "\n")
			_, name, _ = strings.Cut(name, "-")
			lessons, name = append(lessons, param.Option{Value: name, Label: title}), "lessons/"+name
		}
		if prose[name], err = render(string(source)); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return prose, lessons, nil
}
