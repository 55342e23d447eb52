package app

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// sharedPage opens, in a page of its own, the link that a page offers.
func sharedPage(t *testing.T, p harness, prefix string) harness {
	p.result(t)
	return open(t, "#/"+prefix+p.panels[0].shared().Link())
}

var controlState = regexp.MustCompile(`<(input|select) [^>]*id="(text|select|check)-0-[^>]*>`)

func controlsOf(p harness) string {
	html := p.after(func() { p.Toggle("more", true) })
	return regexp.MustCompile(` data-revision="\d+"`).ReplaceAllString(strings.Join(controlState.FindAllString(html, -1), "\n"), "")
}

func TestASharedLinkBehavesAsTheSiteDoes(t *testing.T) {
	moves := map[string][]string{
		"spectrum":                {"architecture=conv", "dim=6", "kernel=gaussian", "data=cube"},
		"bound?architecture=conv": {"architecture=dense", "measure=other", "filter=2"},
		"fit?samples=60":          {"noise=1", "seed=2", "ridge=0.5", "kernel=laplace", "dim=2"},
		"fit?samples=60&compare=ridge=1&compare=kernel=laplace": {"noise=1", "ridge=0.5", "kernel=gaussian"},
		"copying?samples=20": {"kernel=match", "context=5", "samples=30"},
		"copying?samples=20&compare=kernel=match&compare=kernel=attention":         {"vocabulary=4", "attention=linear"},
		"learnability?samples=30&dim=5&compare=kernel=ntk&compare=kernel=gaussian": {"architecture=conv", "depth=2", "length=2", "target=x1"},
		"teacher-student?samples=32&repeats=1&compare=dim=2&compare=dim=3":         {"length=1", "architecture=conv", "samples=16"},
	}
	for link, changes := range moves {
		t.Run(link, func(t *testing.T) {
			site := open(t, "#/"+link)
			shared := sharedPage(t, site, "")
			if got, want := controlsOf(shared), controlsOf(site); got != want {
				t.Errorf("the link's controls are\n%s\nand the site's\n%s", got, want)
			}
			sharedLink := "#/" + shared.panels[0].request.Link()
			for _, change := range changes {
				name, value, _ := strings.Cut(change, "=")
				site.visit("#/" + link)
				shared.visit(sharedLink)
				site.set(name, value)
				shared.set(name, value)
				if got, want := shared.result(t).JSON(), site.result(t).JSON(); string(got) != string(want) {
					t.Errorf("after %s the link gives\n%.1200s\nand the site\n%.1200s", change, got, want)
				}
			}
		})
	}
}

func TestAControlShowsOnlyAValueThatIsInUse(t *testing.T) {
	curse := sharedPage(t, open(t, "#/teacher-student?samples=32&repeats=1&compare=dim=2&compare=dim=3"), "")
	if length := regexp.MustCompile(`id="text-0-length".*`).FindString(controlsOf(curse)); !strings.Contains(length, `value="" placeholder="auto"`) {
		t.Errorf("the series have the lengths 2 and 3, and the control is %s", length)
	}
	copying := open(t, "#/copying?samples=0&compare=kernel=match&compare=kernel=attention")
	expect(t, copying.look(), `aria-describedby="help-0-context" value="6"`, `aria-describedby="help-0-vocabulary" value="8"`)
	fair := open(t, "#/bound?compare=architecture=dense&compare=architecture=conv")
	expect(t, fair.look(), `<option value="cube" selected>`, "no whole sphere")
}

func TestALookStaysWithItsFigure(t *testing.T) {
	typed := open(t, "#/copying?samples=20")
	typed.after(func() { typed.Act("box", 0, "0:Adjust"); typed.Edit(0, "text", "title", "Mine") })
	for _, p := range []harness{typed, open(t, "#/copying?samples=20&title=Mine")} {
		expect(t, p.look(), ">Mine<")
		expect(t, p.set("vocabulary", "500"), "no >Mine<", "Copying the previous token")
		expect(t, p.set("vocabulary", "8"), ">Mine<")
	}
	embed := open(t, "#/embed/copying?samples=20&figure=2&controls=vocabulary")
	expect(t, embed.look(), ">Context L</text>")
	expect(t, embed.set("vocabulary", "500"), ">Context L</text>")
}

func TestASeriesBuildsOnThoseThatGiveItAnEffect(t *testing.T) {
	add := func(action, setting, values string) []string {
		p := open(t, "#/bound?compare=architecture=dense&compare=architecture=conv")
		p.after(func() {
			p.Edit(0, "add-setting", "", setting)
			p.Edit(0, "add-values", "", values)
			p.Act(action, 0, "")
		})
		p.result(t)
		return p.panels[0].request.Compare
	}
	for got, want := range map[string]string{
		fmt.Sprint(add("add-series", "pool", "14")):      "[architecture=dense architecture=conv architecture=conv&pool=14]",
		fmt.Sprint(add("cross-series", "pool", "2, 14")): "[architecture=dense architecture=conv&pool=2 architecture=conv&pool=14]",
		fmt.Sprint(add("add-series", "ridge", "1,000")):  "[architecture=dense architecture=conv ridge=1000]",
	} {
		if got != want {
			t.Errorf("the series are %s, want %s", got, want)
		}
	}
}

func TestAnEmbedShowsTheNotesThatChangeTheMeaning(t *testing.T) {
	const link = "teacher-student?dim=8&samples=256&teacher=matern&teacher-nu=4"
	expect(t, open(t, "#/embed/"+link).look(), "Measurement and limit differ by more than noise")
	expect(t, open(t, "#/embed/manifold?samples=0").look(), "no lack the minus signs")
}
