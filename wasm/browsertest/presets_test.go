//go:build !js

package browsertest

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"kernelscope/core/disk"
	"kernelscope/core/study"
	"kernelscope/core/study/catalogue"
	"kernelscope/wasm/chrome"
)

// optionalData may name a folder with mnist and cifar10, which are not ours to redistribute.
var optionalData = os.Getenv("KERNELSCOPE_DATASETS")

// addOptionalData stores those datasets as a user would, and reports whether they are there.
func (b tab) addOptionalData() bool {
	for name := range study.Optional {
		folder := filepath.Join(optionalData, name)
		if _, err := os.Stat(folder); err != nil {
			return false
		}
		path := write(b.t, name+".tar.gz", must(disk.Cut(b.t.Context(), folder, nil, 1<<30)))
		b.add(shelfDrop, path)
		b.wait(query(fmt.Sprintf(`.datasets input[value="%s.tar.gz"]`, name)) + " && " + chrome.Finished)
		b.fill(".datasets .current input", name+"\r")
		b.wait(query(fmt.Sprintf(`.datasets input[value=%q]`, name)))
	}
	return true
}

// visit goes to a route, and returns once the page has drawn it.
func (b tab) visit(fragment string) {
	b.t.Helper()
	b.text(`location.hash = "#/lessons/credits"`)
	b.wait(query("#lessons-credits"))
	b.text(fmt.Sprintf("location.hash = %q", fragment))
	b.wait(chrome.Finished)
}

// tryControls changes each control in turn, from the last to the first, and lists those whose change does not reach the
// figure's link. A change that takes away a control that is still to be tried is undone.
const tryControls = `await (async (names) => {
	const link = () => document.querySelector(".whole").hash;
	const fieldOf = (name) => document.querySelector('#control-0-' + name + ' :is(select, [type=text], [type=checkbox])');
	const moves = async (field, change) => {
		const before = link();
		Object.assign(field, change).dispatchEvent(new Event("input", { bubbles: true }));
		for (let tries = 0; tries < 500 && link() === before; tries++) await new Promise((wake) => setTimeout(wake, 4));
		return link() !== before;
	};
	const dead = [];
	for (let name; (name = names.pop()); ) {
		const field = fieldOf(name), { checked, value, options, selectedIndex } = field ?? {};
		const change = options ? { selectedIndex: (selectedIndex + 1) %% options.length } : field?.type === "text" ? { value: value + "1" } : { checked: !checked };
		if (!field || !(await moves(field, change))) dead.push(name);
		else if (!names.every(fieldOf)) await moves(fieldOf(name), { checked, value });
	}
	return dead;
})(%q.split(","))`

var snippetParts = regexp.MustCompile(`src="[^#]*(#[^"]*controls=([^"]*))".* height="(\d+)"`)

func TestEveryPresetOpensAndEmbedsWithEveryControlExhaustive(t *testing.T) {
	b := open(t, withoutCaching(t).at("#/datasets"))
	b.add(shelfDrop, write(t, "own.csv", table(30))) // so that every list of files has something to change to
	b.waitText("30 rows")
	hasRealData := b.addOptionalData()
	b.do(chromedp.EmulateViewport(360, 740))
	for _, s := range catalogue.All {
		for _, preset := range s.Presets {
			t.Run(s.Name+" "+preset.Title, func(t *testing.T) {
				b := tab{b.Tab, t, b.downloads}
				b.visit("#/" + s.Name + "?" + preset.Query)
				if shown := b.text(query(".output") + ".textContent"); hasRealData && strings.Contains(shown, "stands in") {
					t.Error("the real data is not used")
				}
				answer := b.text(query(".answer .sentence") + ".innerText")
				b.text(query(`[data-argument="0:Embed"]`) + ".click()")
				b.wait(query(".share .picks input"))
				offered := b.text(`[...document.querySelectorAll(".share .picks input")].map(e => (e.click(), e.name))`)
				b.expect(`(labels => labels.filter((label, i) => labels.indexOf(label) < i))([...document.querySelectorAll(".share .picks label")].map(e => e.innerText))`, "")
				b.wait(query("#share-text") + fmt.Sprintf(".value.includes(%q)", "controls="+offered+`"`))
				parts := snippetParts.FindStringSubmatch(html.UnescapeString(b.text(query("#share-text") + ".value")))

				b.visit(parts[1])
				b.expect(query(".answer .sentence")+".innerText", answer)
				b.expect(fmt.Sprintf("Math.max(0, %s.getBoundingClientRect().bottom + scrollY + 10 - %s)", query(".compact"), parts[3]), "0")
				b.expect(fmt.Sprintf(tryControls, offered), "")
			})
		}
	}
	b.clean()
}
