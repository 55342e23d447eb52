package app

import (
	"slices"
	"strings"
	"testing"
	"time"

	"kernelscope/core/param"
	"kernelscope/core/study/catalogue"
)

type harness struct {
	*Page
	host *host
}

func open(t *testing.T, fragment string) harness {
	h := newHost()
	page := harness{New(Site{Address: "https://example.org/"}, h), h}
	go page.Loop(t.Context(), func() {})
	page.after(func() { page.Navigate(fragment) })
	return page
}

// after makes a change, and returns the HTML once the page has settled.
func (p harness) after(change func()) string {
	p.Post(change)
	for views := make(chan string); ; time.Sleep(time.Millisecond) {
		p.Post(func() {
			var html strings.Builder
			if p.Settled() {
				_ = p.View().Render(&html)
			}
			views <- html.String()
		})
		if html := <-views; html != "" {
			return html
		}
	}
}

func expect(t *testing.T, html string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if absent, negated := strings.CutPrefix(want, "no "); strings.Contains(html, absent) == negated {
			t.Errorf("expected %s", want)
		}
	}
}

func TestControlsFollowTheDeclarations(t *testing.T) {
	p := open(t, "#/learnability?samples=50")
	expect(t, p.after(func() {}), `id="control-0-depth"`, `no id="control-0-length"`, `placeholder="auto (1,2,3)"`, `data-state="done"`)
	expect(t, p.after(func() { p.Edit(0, "select", "kernel", "laplace") }), `no id="control-0-depth"`, `id="control-0-length"`)
}

func TestAnErrorStandsBesideItsControlAndNothingIsLost(t *testing.T) {
	p := open(t, "#/learnability?samples=50")
	expect(t, p.after(func() { p.Edit(0, "text", "target", "x1*<b>") }), `id="error-0-target"`, `value="x1*&lt;b&gt;"`, "no <b>", `aria-invalid="true"`)
	expect(t, p.after(func() { p.Edit(0, "text", "target", "x1"); p.Edit(0, "text", "seed", "-1") }), `id="error-0-seed"`, `<details id="more" open`)
	expect(t, p.after(func() { p.Act("reset", 0, "seed") }), `no class="error"`, "linear feature")
	expect(t, p.after(func() { p.Navigate("#/lernability") }), "study named &#34;lernability")
}

func TestADragIsOneStepOfTheHistoryAndEndsOnItsLastValue(t *testing.T) {
	p := open(t, "#/bound")
	html := p.after(func() {
		for _, stop := range []string{"1", "2", "3"} {
			p.Edit(0, "slider", "degree", stop)
		}
		p.Edit(0, "text", "dim", "20")
	})
	if !slices.Equal(p.host.history, []string{"#/bound?degree=3", "#/bound?dim=20&degree=3"}) || p.host.runs.Load() != 2 {
		t.Errorf("history %q after %d runs", p.host.history, p.host.runs.Load())
	}
	expect(t, html, "d = 20, l = 3")
}

func TestALinkThatAsksForMinutesWaits(t *testing.T) {
	expect(t, open(t, "#/learnability?samples=100000&repeats=50").after(func() {}), "minutes of computing", "Start it")
}

func TestSharedTextsSpellEverythingOut(t *testing.T) {
	p := open(t, "#/learnability?samples=3")
	expect(t, p.after(func() { p.Act("box", 0, "0:Link") }), "https://example.org/#/learnability?data=sphere&amp;dim=14&amp;samples=3&amp;sizes=1,2,3&amp;repeats=1&amp;seed=1", "no length=")
	expect(t, p.after(func() { p.Act("box", 0, "0:Embed"); p.Edit(0, "pick", "ridge", "true") }), "#/embed/learnability?data=sphere", "controls=ridge")
}

func TestSlidersStepThroughValidRoundValues(t *testing.T) {
	for _, s := range catalogue.All {
		for _, spec := range s.Params {
			if spec.Slider[1] == 0 {
				continue
			}
			stops := sliderStops(&spec)
			hasEveryValue := spec.Kind == param.Integer && float64(len(stops)) == spec.Slider[1]-spec.Slider[0]+1
			if len(stops) < 5 && !hasEveryValue || len(stops) > 130 || !slices.IsSorted(stops) || stops[0] < spec.Min || stops[len(stops)-1] > spec.Max {
				t.Errorf("%s %s: %v", s.Name, spec.Name, stops)
			}
		}
	}
}

func TestSeriesAreAddedByPickingValues(t *testing.T) {
	p := open(t, "#/learnability?samples=20")
	html := p.after(func() {
		p.Edit(0, "add-setting", "", "kernel")
		p.Edit(0, "add-tick", "gaussian", "true")
		p.Edit(0, "add-tick", "ntk", "true")
		p.Act("add-series", 0, "")
		p.Edit(0, "add-setting", "", "dim")
		p.Edit(0, "add-values", "", "3,5,8")
		p.Act("cross-series", 0, "")
		p.Act("drop-series", 0, "0")
	})
	want := []string{"kernel=ntk&dim=5", "kernel=ntk&dim=8", "kernel=gaussian&dim=3", "kernel=gaussian&dim=5", "kernel=gaussian&dim=8"}
	if got := p.panels[0].request.Compare; !slices.Equal(got, want) {
		t.Errorf("series %q", got)
	}
	expect(t, html, "Gaussian, dimension 8", `id="control-0-length"`, `id="control-0-depth"`, `no id="control-0-dim"`)
	expect(t, p.after(func() { p.Edit(0, "add-values", "", "4, x"); p.Act("add-series", 0, "") }), "“Dimension d” must be a number", `value="4, x"`, `data-state="done"`)
}

func TestALookIsSharedAndRunsNothing(t *testing.T) {
	p := open(t, "#/bound")
	html := p.after(func() {
		p.Act("switch", 0, "0:for-any-feature")
		p.Act("box", 0, "1:Adjust")
		p.Edit(0, "text", "title", "My <b>")
		p.Act("box", 0, "1:Command")
	})
	expect(t, html, "--figure by-degree --title &#39;My &lt;b&gt;&#39;", "no --hide", "no <b>", `aria-checked="false"`)
	expect(t, p.after(func() { p.Act("box", 0, "1:Embed") }), "figure=by-degree&amp;amp;title=My%20%3Cb%3E&amp;amp;by-dim.hide=for-any-feature")
	expect(t, p.after(func() { p.Act("box", 0, "0:Adjust"); p.Edit(0, "text", "x-min", "0") }), "“Left end” must be above 0", `data-state="done"`)
	expect(t, p.after(func() { p.Navigate("#/bound") }), `no aria-checked="false"`, `data-state="done"`)
	if runs := p.host.runs.Load(); runs != 1 {
		t.Errorf("%d runs", runs)
	}
}

func TestStoppedRunsSayWhatIsOnShow(t *testing.T) {
	p := open(t, "#/bound")
	html := p.after(func() { p.Edit(0, "text", "dim", "20"); p.Act("stop", 0, ""); p.Act("box", 0, "0:Command") })
	expect(t, html, "from earlier settings", "study outdated", "no gives the same numbers", `data-argument="json" disabled`)
	expect(t, p.after(func() { p.Act("start", 0, "") }), "no outdated", "gives the same numbers")
}

func TestLessonsKeepTheReadersWork(t *testing.T) {
	p := open(t, "#/bound")
	p.after(func() {
		p.Prose = map[string]string{"lessons/a": `<pre><code class="language-figure">fit?samples=60&amp;ridge=1&amp;length=9&amp;controls=data</code></pre><a href="#/learning-curve">on</a>`}
		p.Navigate("#/lessons/a")
		p.Reveal(0)
		p.Edit(0, "select", "data", "fashion-mnist")
	})
	expect(t, p.after(func() { p.Navigate("#/bound"); p.Navigate("#/lessons/a") }), `href="#/learning-curve?data=fashion-mnist"`, "T-shirts and trousers, d = 784")
	expect(t, p.after(func() { p.Navigate("#/learning-curve?data=fashion-mnist&sizes=2,3") }), `href="#/learning-curve?data=fashion-mnist&amp;goal=0.05"`)
}

func TestAForeignAddressIsNotOpened(t *testing.T) {
	p := open(t, "#/bound")
	expect(t, p.after(func() {
		p.Act("show", -1, "opening")
		p.Draft("link", "https://example.org/paper")
		p.Act("open-link", -1, "")
	}), "is no link to a figure", "cubic feature")
}
