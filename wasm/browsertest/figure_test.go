//go:build !js

package browsertest

import (
	"bytes"
	"fmt"
	"image/png"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"kernelscope/wasm/chrome"
)

func TestFigure1ThenFashionMNIST(t *testing.T) {
	s := withoutCaching(t)
	b := open(t, s.at(""))
	matchesCommand(t, b.shown("learnability"), "learnability")
	if total := s.bytes(""); total > 4e6 {
		t.Errorf("%d bytes were sent before the first figure", total)
	}
	b.click("Figure 1: Fashion-MNIST")
	b.waitText("T-shirts and trousers")
	b.wait(chrome.Finished)
	once := s.bytes("fashion")
	b.do(chromedp.Reload())
	matchesCommand(t, b.shown("learnability"), "learnability?data=fashion-mnist")
	if s.bytes("fashion") != once {
		t.Error("the dataset was fetched again")
	}
	b.clean()
}

func TestEveryStudyMatchesTheCommandExhaustive(t *testing.T) {
	b := open(t, withoutCaching(t).at("#/bound"))
	for _, link := range []string{
		"learnability?samples=900&target=abs(x1)+x2&held-out=100&kernel=laplace", "spectrum?data=cube&measure=cube&samples=100", "bound?dim=784", "manifold", "parity?samples=300",
		"copying?samples=300&data=english", "teacher-student?teacher=matern&repeats=2", "learning-curve?learner=svm&repeats=2", "svm", "fit", "fit?samples=8200&dim=2", "learning-curve?data=gaussian&noise=0.3&samples=300&forecast=3000&goal=0.12", "fit?learner=svm&data=fashion-mnist&pca=8&samples=400",
		"network?widths=0&samples=700", "playground?kernel=laplace", "inspect?preview=true", "spectrum?compare=dim=3&compare=dim=20000",
	} {
		matchesCommand(t, b.run(link), link)
	}
	b.expect(`await kernelscope.run("learnability?ridge=-1").catch(e => e.message.slice(0, 13))`, "ridge must be")
}

func TestAnyNumberOfWorkersExhaustive(t *testing.T) {
	const link = "learnability?samples=3000"
	for _, workers := range []int{1, 3, 16} {
		b := open(t, withoutCaching(t).at(fmt.Sprintf("?workers=%d#/bound", workers)))
		matchesCommand(t, b.run(link), link)
		b.expect("workers.size", fmt.Sprint(workers+1))
		b.Close()
	}
}

func TestDragCaretAndFocusSurviveStreaming(t *testing.T) {
	b := open(t, withoutCaching(t).at("#/learnability?target=x1&repeats=30"))
	b.click("More settings")
	slider, formula := query("#slider-0-ridge"), query("#text-0-target")
	from, to := b.spot(slider, 0.5, 0.5), b.spot(slider, 1, 0.5)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, from.X, from.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	for step := range 10 {
		b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, from.X+(to.X-from.X)*float64(step+1)/10, from.Y+40, chromedp.ButtonLeft), chromedp.Sleep(60*time.Millisecond))
	}
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, to.X, to.Y, chromedp.ButtonLeft))
	b.wait(`location.hash.includes("ridge=1000&")`)
	b.expect("document.activeElement.id", "slider-0-ridge")

	b.fill("#text-0-target", "x1*x3"+kb.ArrowLeft+kb.ArrowLeft)
	for _, key := range "x2*" {
		b.do(chromedp.Sleep(200*time.Millisecond), chromedp.KeyEvent(string(key)))
	}
	b.wait(query(`[data-state="running"]`))
	b.expect("[document.activeElement.id, "+formula+".value, "+formula+".selectionStart, "+query("#more")+".open]", "text-0-target,x1*x2*x3,6,true")
	b.click("Stop")
	b.waitText("Stopped before the end")
	b.waitText("cubic feature")
	b.clean()
}

func TestALargeFitShowsProgressAndStops(t *testing.T) {
	b := open(t, withoutCaching(t).at("#/fit?samples=60000&dim=8"))
	b.wait(`document.querySelector("progress")?.value > 0`)
	b.text("globalThis.hired = [...workers]")
	b.click("Stop")
	b.waitText("Stopped")
	b.fill("#text-0-samples", "100")
	b.waitText("100 rows used")
	b.expect("hired.every((worker) => workers.has(worker))", "true") // they heard the stop, and were not replaced
	b.clean()
}

func TestTwoHundredRapidChangesExhaustive(t *testing.T) {
	b := open(t, withoutCaching(t).at("#/learnability?samples=5000"))
	burst := func() {
		b.text(`await (async (field) => { for (let seed = 1; seed <= 200; seed++) {
			field.value = seed; field.dispatchEvent(new Event("input", { bubbles: true })); await new Promise(r => setTimeout(r, 12));
		} })(` + query("#text-0-seed") + ")")
		b.wait(chrome.Finished)
	}
	b.wait(chrome.Finished)
	b.click("More settings")
	b.wait(query("#text-0-seed"))
	workers := b.text("workers.size")
	burst()
	before := b.Memory("VmRSS")
	burst()
	matchesCommand(t, b.shown("learnability"), "learnability?samples=5000&seed=200")
	if b.expect("workers.size", workers); b.Memory("VmRSS") > 1.2*before {
		t.Errorf("memory grew from %.0f to %.0f MB", before, b.Memory("VmRSS"))
	}
}

func TestBadInputAndBack(t *testing.T) {
	b := open(t, withoutCaching(t).at("#/learnability?samples=200"))
	b.wait(chrome.Finished)
	b.fill("#text-0-ridge", "-1")
	b.wait(query("#control-0-ridge .error") + `.innerText.includes("not -1")`)
	b.text("history.back()")
	b.wait(chrome.Finished)
	b.expect(query("#text-0-ridge")+".value", "1")
	b.text(`location.hash = "#/learnability?dim=%E0%A4%A"`)
	b.waitText("the link is damaged")
	b.click("Open link")
	b.fill("#link", "https://example.org/teacher/index.html#/parity?dim=7&samples=0"+kb.Enter)
	b.waitText("parity on 7 bits")
	b.clean()
}

func TestAPageThatRunsNothingHiresNoWorkers(t *testing.T) {
	b := open(t, withoutCaching(t).at("#/lessons/glossary"))
	b.wait(query("#lessons-glossary"))
	b.expect("workers.size", "0")
	b.visit("#/bound")
	b.expect("workers.size > 1", "true")
}

func TestCrashedWorkerIsReplacedExhaustive(t *testing.T) {
	b := open(t, withoutCaching(t).at("#/learnability?samples=3000&repeats=30"))
	b.wait(query(`[data-state="running"]`))
	b.text(`[...workers][0].postMessage("crash")`)
	b.waitText("A worker crashed")
	b.click("Try again")
	b.wait(chrome.Finished)
}

func TestExports(t *testing.T) {
	b := open(t, withoutCaching(t).at("#/learnability?samples=100"))
	b.wait(chrome.Finished)
	b.click("SVG")
	if svg := string(b.saved("kernelscope-learnability.svg")); !strings.Contains(svg, "sharp bound (proved)") || strings.Contains(svg, "var(") {
		t.Errorf("the SVG has no legend, or needs the page: %.200s", svg)
	}
	b.click("PNG")
	if size, err := png.DecodeConfig(bytes.NewReader(b.saved("kernelscope-learnability.png"))); err != nil || size.Width < 2000 {
		t.Errorf("the PNG is %d wide: %v", size.Width, err)
	}
	b.click("CSV")
	if csv := b.saved("kernelscope-learnability-curve.csv"); !bytes.HasPrefix(csv, []byte("degree,repeat,samples,")) {
		t.Errorf("the CSV starts %.40s", csv)
	}
	b.click("Link")
	b.wait(query("#share-text"))
	matchesCommand(t, b.shown("learnability"), b.text(query("#share-text")+".value"))
	legend := b.spot(query(`.handles [aria-label="quadratic"]`), 0.5, 0.5)
	b.do(chromedp.MouseClickXY(legend.X, legend.Y))
	b.wait(query("#share-text") + `.value.includes("hide=quadratic")`)
	b.click("SVG")
	if strings.Contains(string(b.saved("kernelscope-learnability.svg")), "quadratic") {
		t.Error("the SVG has the series that was hidden")
	}
	b.text(query(`.handles [aria-label="quadratic"]`) + ".focus()")
	b.do(chromedp.KeyEvent(" "))
	b.wait(`!location.hash.includes("hide") && document.activeElement.ariaLabel === "quadratic"`)
	b.click("Data")
	b.waitText("cubic, measured")
	p := b.spot(query(".plot"), 0.5, 0.4)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, p.X, p.Y))
	b.wait(query(".readout") + `.textContent.includes("sharp bound")`)
	b.clean()
}

func TestPhoneByTouchAndKeyboardExhaustive(t *testing.T) {
	b := open(t, withoutCaching(t).at("#/playground"))
	b.do(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile, chromedp.EmulateTouch))
	b.wait(chrome.Finished + " && " + query(".plot svg") + ".viewBox.baseVal.width < 360")
	p := b.spot(query(".plot"), 0.5, 0.6)
	b.do(chromedp.TapXY(p.X, p.Y))
	b.waitText("Through 6 points")
	b.text(query(".handles circle") + ".focus()")
	before := b.text("location.hash")
	b.do(chromedp.KeyEvent(kb.ArrowUp))
	b.wait(fmt.Sprintf("location.hash !== %q && %s", before, chrome.Finished))
	b.do(chromedp.KeyEvent(kb.Delete))
	b.waitText("Through 5 points")
	b.text(query("#slider-0-length") + ".focus()")
	b.do(chromedp.KeyEvent(kb.ArrowRight))
	b.wait(`location.hash.includes("length=1")`)
	for _, route := range []string{"learnability?samples=100", "bound", "copying?samples=0", "spectrum", "svm?repeats=2", "fit", "inspect?preview=true", "lessons/symmetry"} {
		b.text(fmt.Sprintf("location.hash = %q", "#/"+route))
		b.do(chromedp.Sleep(100 * time.Millisecond))
		b.wait(chrome.Finished)
		b.expect("location.hash + document.documentElement.scrollWidth", "#/"+route+"360")
		b.expect(`[...document.querySelectorAll(".summary .scroll")].some(e => e.scrollWidth > e.clientWidth)`, "false")
	}
}

func TestBrowserWithoutSIMDIsToldSo(t *testing.T) {
	open(t, withoutCaching(t).at(""), "WebAssembly.validate = () => false").waitText("lacks WebAssembly SIMD")
}

func TestArithmeticIsFusedOnlyWhereTheBrowserCanExhaustive(t *testing.T) {
	const link = "learnability?samples=3000"
	const knowsOnlyTheFirstProbe = "{ let asked = 0; WebAssembly.validate = () => asked++ === 0; }"
	fused := open(t, withoutCaching(t).at("#/bound")).run(link)
	plain := open(t, withoutCaching(t).at("#/bound"), knowsOnlyTheFirstProbe).run(link)
	matchesCommand(t, fused, link)
	matchesCommand(t, plain, link)
	if string(fused) == string(plain) {
		t.Error("both round alike")
	}
}

func TestShellShowsBeforeTheModule(t *testing.T) {
	b := open(t, withoutCaching(t).at(""), "globalThis.fetch = () => new Promise(() => {})")
	b.waitText("Figure 1: Fashion-MNIST")
	b.wait(query("#frame svg") + `.textContent.includes("Training samples")`)
}
