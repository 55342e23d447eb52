package main

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"kernelscope/core/study/catalogue"
)

func TestFormulasAndQuestions(t *testing.T) {
	got, err := render("So $\\frac{a_1^2}{\\sqrt{b}} < c$ and *x*.\n\nQ: Why?\nA: Because.\n")
	const want = "<mfrac><mrow><msubsup><mi>a</mi><mn>1</mn><mn>2</mn></msubsup></mrow><mrow><msqrt><mrow><mi>b</mi></mrow></msqrt></mrow></mfrac><mo>&lt;</mo>"
	if err != nil || !strings.Contains(got, want) || !strings.Contains(got, "<em>x</em>") || !strings.Contains(got, "<summary>Why?</summary>\n<p>Because.</p>") {
		t.Errorf("%v: %s", err, got)
	}
}

func TestUnknownTeXFailsTheBuild(t *testing.T) {
	for _, source := range []string{`$\alpha$`, `$a \, b$`, `$\Sigma_i$`, `$\textbf{a}$`, `$x^$`} {
		if got, err := render(source); err == nil {
			t.Errorf("%s becomes %s", source, got)
		}
	}
}

func TestEveryFigureOfTheLessonsIsValid(t *testing.T) {
	t.Chdir("../../..")
	prose, lessons, err := readProse()
	if err != nil || len(lessons) < 8 {
		t.Fatalf("%d lessons: %v", len(lessons), err)
	}
	for name, text := range prose {
		for _, figure := range regexp.MustCompile(`language-figure">([^<]*)`).FindAllStringSubmatch(text, -1) {
			request, _ := catalogue.All.ParseLink(html.UnescapeString(figure[1]))
			if _, err := request.Values(); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			for _, control := range request.Controls {
				if s, _ := catalogue.All.Find(request.Study); s.Params.Find(control) == nil {
					t.Errorf("%s: %s has no %s", name, request.Study, control)
				}
			}
		}
	}
}
