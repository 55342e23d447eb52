//go:build !js

package browsertest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"kernelscope/wasm/chrome"
)

// publishNextRelease makes the site one whose version starts with next-.
func (s *site) publishNextRelease() {
	worker, page := string(must(os.ReadFile(dist+"/service-worker.js"))), string(must(os.ReadFile(dist+"/index.html")))
	release := regexp.MustCompile(`"(\w+)"`).FindStringSubmatch(worker)[1]
	s.Lock()
	defer s.Unlock()
	s.override["service-worker.js"] = strings.ReplaceAll(worker, release, "next")
	s.override["index.html"] = strings.NewReplacer(release, "next", `"Version":"`, `"Version":"next-`).Replace(page)
}

func TestAnUpgradeSparesATabThatAloneHoldsADatasetExhaustive(t *testing.T) {
	s := serve(t, map[string]string{})
	holder := open(t, s.at("#/datasets"), `Object.defineProperty(globalThis, "indexedDB", { value: undefined })`)
	holder.waitText("Ready offline")
	holder.add(shelfDrop, write(t, "only here.csv", table(30)))
	holder.waitText("30 rows")
	s.publishNextRelease()
	other := tab{must(holder.Open(s.at("#/datasets"))), t, ""}
	defer other.Close()
	other.text("(await navigator.serviceWorker.getRegistration()).update()")
	other.click("Reload")
	other.waitText("Kernelscope next-")

	must(chromedp.Call(holder, page.BringToFront, cdp.Empty{}))
	holder.waitText("Reloading loses the datasets")
	holder.waitText("30 rows")
	holder.click("Reload")
	holder.waitText("Kernelscope next-")
}

func TestOfflineAndANewReleaseExhaustive(t *testing.T) {
	s := serve(t, map[string]string{})
	b := open(t, s.at("#/datasets"))
	b.waitText("Ready offline")
	for _, problem := range must(chromedp.Call(b, page.GetInstallabilityErrors, cdp.Empty{})).InstallabilityErrors {
		if problem.ErrorID != "in-incognito" {
			t.Errorf("the app cannot be installed: %s", problem.ErrorID)
		}
	}
	b.add(shelfDrop, write(t, "kept.csv", table(30)))
	b.waitText("30 rows")

	s.publishNextRelease()
	b.do(chromedp.Reload())
	b.waitText("A new release is ready")
	b.expect(`document.querySelector("footer").innerText.includes("next-")`, "false")
	b.click("Reload")
	b.waitText("Kernelscope next-")
	b.wait("(await caches.keys()).length === 1")

	s.Close()
	b.do(chromedp.Reload())
	b.waitText("30 rows")
	b.run("learnability?data=fashion-mnist&samples=50")
	b.add(shelfDrop, workbookFile(t))
	b.waitText("Read as xlsx")
}

func TestSingleFileByDoubleClickExhaustive(t *testing.T) {
	content := must(os.ReadFile(dist + "/kernelscope.html"))
	if len(content) > 20e6 && !strings.Contains(string(content), `"Datasets":["`) {
		t.Errorf("the single file has %d bytes", len(content))
	}
	b := open(t, "file://"+filepath.ToSlash(write(t, "kernelscope.html", content)))
	b.wait(chrome.Finished)
	const link = "learnability?data=fashion-mnist&samples=1000"
	matchesCommand(t, b.run(link), link)
	b.click("Lessons")
	b.waitText("Through 5 points")
	b.lifeOfADataset()
}

func TestPlainHTTPInAClassroomExhaustive(t *testing.T) {
	b := open(t, strings.Replace(serve(t, nil).at("#/learnability?samples=600"), "127.0.0.1", classroom, 1))
	b.expect("isSecureContext", "false")
	b.wait(chrome.Finished)
	b.click("Command")
	b.click("Copy")
	b.waitText("Copied.")
	b.lifeOfADataset()
}

func TestEightEmbeddedFiguresExhaustive(t *testing.T) {
	s := serve(t, map[string]string{"service-worker.js": "", "papers/ours.csv": string(table(80))})
	b := open(t, s.at("#/fit?data=papers/ours.csv"))
	b.waitText("80 rows used")
	b.wait(chrome.Finished)
	b.click("Embed")
	p := b.spot(query(`.picks [name="ridge"]`), 0.5, 0.5)
	b.do(chromedp.MouseClickXY(p.X, p.Y))
	b.wait(query("#share-text") + `.value.includes("controls=ridge")`)
	snippet := b.text(query("#share-text") + ".value")
	s.Lock()
	s.override["paper.html"] = strings.Repeat(snippet+`<p style="height: 1200px">`+"Some text.</p>", 8)
	s.Unlock()

	b.do(chromedp.Navigate(s.at("paper.html")))
	b.wait(`frames[0].document.querySelector('[data-state="done"]')`)
	b.expect(`[...frames[0].document.querySelectorAll(".control label")].map(e => e.innerText)`, "Ridge σ²")
	b.expect("Array.from(frames).filter(f => f.kernelscopeStart).length", "1")
	b.wait("frames[0].workers.size === 0")
	b.text(`document.querySelectorAll("iframe")[7].scrollIntoView()`)
	b.wait(`frames[7].document.body.innerText.includes("80 rows used")`)
	b.expect("Array.from(frames).filter(f => f.kernelscopeStart).length", "2")
}

func TestDataStaysOnTheSitesOrigin(t *testing.T) {
	other := serve(t, map[string]string{"a.csv": string(table(30))})
	b := open(t, withoutCaching(t).at("#/fit?data="+other.at("a.csv")))
	b.waitText("only files on this site")
	b.text(`await fetch("` + other.at("a.csv") + `").catch(() => {})`)
	if other.bytes("") > 0 {
		t.Error("the page reached another origin")
	}
}
