//go:build !js

package browsertest

import (
	"net/http"
	"testing"

	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"kernelscope/wasm/chrome"
)

func TestAFailedDownloadIsNotRemembered(t *testing.T) {
	for _, status := range []int{http.StatusNotFound, http.StatusServiceUnavailable} {
		s := withoutCaching(t)
		s.failing = status
		b := open(t, s.at("#/bound"))
		b.waitText("the server answers")
		s.Lock()
		s.failing = 0
		s.Unlock()
		b.do(chromedp.Reload())
		b.wait(chrome.Finished)
	}
}

func TestLostCachesAreFilledAgainExhaustive(t *testing.T) {
	const emptyCaches = "await Promise.all((await caches.keys()).map(name => caches.delete(name)))"
	s := serve(t, nil)
	b := open(t, s.at("#/bound"))
	b.waitText("Ready offline")
	b.text(emptyCaches)
	b.wait(`await caches.match("index.html") && await caches.match("LICENCES.txt")`)
	s.Close()
	b.do(chromedp.Reload())
	b.wait(chrome.Finished)
	b.text(emptyCaches)
	b.waitText("Not ready offline")
}

func TestClearedStorageIsOpenedAgain(t *testing.T) {
	s := withoutCaching(t)
	b := open(t, s.at("#/datasets"))
	b.add(shelfDrop, write(t, "before.csv", table(30)))
	b.waitText("30 rows")
	must(chromedp.Call(b, storage.ClearDataForOrigin, storage.ClearDataForOriginParams{Origin: s.URL, StorageTypes: "all"}))
	b.add(shelfDrop, write(t, "after.csv", table(40)))
	b.waitText("40 rows")
	for range 2 {
		b.wait(chrome.Finished + " && " + query(".datasets li"))
		b.expect(`[...document.querySelectorAll(".datasets input")].map(e => e.value)`, "after.csv")
		b.expect(query("#shelf-message"), "null")
		b.do(chromedp.Reload())
	}
}

func TestASandboxedFrameSaysWhatItLacks(t *testing.T) {
	b := open(t, withoutCaching(t).at("#/bound"), `globalThis.fetch = () => Promise.reject(new TypeError("Failed to fetch")); globalThis.origin = "null"`)
	b.waitText("allow-same-origin")
}

func TestForwardGivesTheWholeEntry(t *testing.T) {
	b := open(t, withoutCaching(t).at("#/bound"))
	b.wait(chrome.Finished)
	b.fill("#text-0-dim", "123")
	b.text("history.back()")
	b.wait(query("#text-0-dim") + `.value === "14"`)
	b.text("history.forward()")
	b.wait(query("#text-0-dim") + `.value === "123" && location.hash === "#/bound?dim=123"`)
}

func TestNextLessonTakesTheFocusToItsHeading(t *testing.T) {
	b := open(t, withoutCaching(t).at("#/lessons"))
	b.wait(chrome.Finished)
	b.text(query("article > p > a.button") + ".focus()")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.wait(`document.activeElement.tagName === "H1" && document.activeElement.innerText.startsWith("Is a network")`)
}

// The first workers never get their start, as if they were still compiling, so stopping their run replaces them.
func TestAnImportOutlastsTheWorkersOfAStoppedRunExhaustive(t *testing.T) {
	const firstWorkersHang = `;{
		const post = Worker.prototype.postMessage;
		Worker.prototype.postMessage = function (...args) { if (globalThis.stopped) post.apply(this, args); };
		const terminate = Worker.prototype.terminate;
		Worker.prototype.terminate = function () { globalThis.stopped = true; terminate.call(this); };
	}`
	b := open(t, withoutCaching(t).at(""), firstWorkersHang)
	b.wait("workers.size > 0")
	b.click("Datasets")
	b.add(shelfDrop, write(t, "early.csv", table(30)))
	b.waitText("30 rows")
	b.expect("stopped", "true")
}

func TestAnEmbedsAddressOpensInTheSameTab(t *testing.T) {
	b := open(t, withoutCaching(t).at("#/bound"))
	b.wait(chrome.Finished)
	for _, dim := range []string{"5", "6"} {
		b.text(`location.hash = "#/embed/bound?controls=dim&dim=` + dim + `"`)
		b.wait(query(`#embed [data-state="done"] #text-0-dim`) + `?.value === "` + dim + `"`)
	}
}

func TestAnErrorTakesTheLastPredictionsAway(t *testing.T) {
	b := open(t, withoutCaching(t).at("#/fit?samples=30"))
	b.add("#control-0-predict input[type=file]", write(t, "good.csv", []byte("x1,x2,x3\n1,2,3\n")))
	b.waitText("The predictions are ready")
	b.add("#control-0-predict input[type=file]", write(t, "bad.csv", []byte("p,q\n1,2\n")))
	b.wait(query(`[data-state="failed"]`))
	b.expect(`document.body.innerText.includes("The predictions are ready")`, "false")
}
