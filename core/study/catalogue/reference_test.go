package catalogue_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"kernelscope/core/param"
	"kernelscope/core/study/catalogue"
)

var update = flag.Bool("update", false, "rewrite docs/reference.md")

// reference lists each study's parameters with their defaults, and then explains each distinct parameter once.
func reference() string {
	var studies, meanings strings.Builder
	explained := map[string]bool{}
	for _, s := range catalogue.All {
		defaults, _ := s.Request().Values()
		fmt.Fprintf(&studies, "## %s\n\n%s\n\n| Parameter | Default | Values |\n| --- | --- | --- |\n", s.Name, s.About)
		for _, p := range s.Params {
			allowed, value := p.Range(), "none"
			for _, o := range p.Choices {
				if p.Kind != param.Choice && o.Value != "" {
					allowed += "`" + o.Value + "`, "
				}
			}
			if text := defaults.Text(p.Name); text != "" {
				value = "`" + text + "`"
			}
			allowed += map[param.Kind]string{param.Flag: "a flag", param.Text: "text", param.Names: "a list of names", param.Data: "a file", param.Numbers: ", a list", param.Integers: ", a list"}[p.Kind]
			fmt.Fprintf(&studies, "| `%s` | %s | %s |\n", p.Name, cmp.Or(p.Auto, value), allowed)
			if !explained[p.Name+p.Help] {
				name := "`" + p.Name + "`"
				if explained[p.Name] {
					name += " in " + s.Name
				}
				explained[p.Name], explained[p.Name+p.Help] = true, true
				fmt.Fprintf(&meanings, "| %s | %s |\n", name, strings.ReplaceAll(p.Help, "*", `\*`))
			}
		}
		studies.WriteString("\n")
	}
	studies.WriteString("## Figures\n\nEvery study takes these. They change the [look of a figure](hosting.md#adjust-a-figure), and none of its numbers.\n\n| Parameter | Meaning |\n| --- | --- |\n")
	for _, p := range param.LookParams {
		fmt.Fprintf(&studies, "| `%s` | %s |\n", p.Name, p.Help)
	}
	studies.WriteString("\n")
	return "# Parameter reference\n\nGenerated from the declarations under `core/study` by `make reference`. A parameter is `--name value` in the command and `name=value` in a link.\n" +
		"Lists are comma-separated. [Meanings](#meanings) come last.\n\n" + studies.String() +
		"## Meanings\n\n| Parameter | Meaning |\n| --- | --- |\n| `compare`, in every study | " + param.CompareHelp + " |\n" + meanings.String()
}

func TestReferenceIsCurrent(t *testing.T) {
	const path = "../../../docs/reference.md"
	if *update {
		if err := os.WriteFile(path, []byte(reference()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if written, err := os.ReadFile(path); err != nil || string(written) != reference() {
		t.Errorf("docs/reference.md is out of date; run make reference (%v)", err)
	}
}
