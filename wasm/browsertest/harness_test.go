//go:build !js

// Package browsertest tests the built site, dist, in a real browser, against the built command.
package browsertest

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"kernelscope/wasm/chrome"
)

const (
	dist     = "../../dist"
	subPath  = "/some/sub/path/"
	patience = time.Minute
	// classroom is a name for this machine that the browser does not trust as it does localhost.
	classroom = "classroom.test"
)

var chromium chrome.Tab

func TestMain(m *testing.M) {
	if _, err := os.Stat(dist + "/index.html"); err != nil {
		log.Fatal("there is no built site to test; run make test")
	}
	chromium = must(chrome.Launch(chromedp.Flag("host-resolver-rules", "MAP "+classroom+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")))
	defer chromium.Close()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A site is a plain static server that records what it sends.
type site struct {
	*httptest.Server
	sync.Mutex
	sent     map[string]int    // bytes, by file
	override map[string]string // content in place of dist's; empty means not found
	failing  int               // the status of every asset, if it is set
}

func serve(t *testing.T, override map[string]string) *site {
	s := &site{sent: map[string]int{}, override: override}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Lock()
		defer s.Unlock()
		name, inside := strings.CutPrefix(r.URL.Path, subPath)
		if name == "" {
			name = "index.html"
		}
		if s.failing != 0 && strings.HasPrefix(name, "assets/") {
			w.Header().Set("Cache-Control", "max-age=600")
			http.Error(w, "not now", s.failing)
			return
		}
		content, overridden := s.override[name]
		if !overridden {
			raw, _ := os.ReadFile(filepath.Join(dist, name))
			content = string(raw)
		}
		if s.sent[name] += len(content); content == "" || !inside {
			http.NotFound(w, r)
			return
		}
		http.ServeContent(w, r, name, time.Time{}, strings.NewReader(content))
	}))
	t.Cleanup(s.Close)
	return s
}

// withoutCaching serves the site with no service worker, so that every fetch is the page's own.
func withoutCaching(t *testing.T) *site { return serve(t, map[string]string{"service-worker.js": ""}) }

func (s *site) at(suffix string) string { return s.URL + subPath + suffix }

func (s *site) bytes(part string) (total int) {
	s.Lock()
	defer s.Unlock()
	for name, n := range s.sent {
		if strings.Contains(name, part) {
			total += n
		}
	}
	return total
}

// watch runs before the page. It records faults and counts workers, and lets a test crash one.
const watch = `
	globalThis.faults = [];
	addEventListener("error", (e) => faults.push(e.message));
	addEventListener("securitypolicyviolation", (e) => faults.push(e.violatedDirective + " " + e.blockedURI));
	globalThis.workers = new Set();
	globalThis.Worker = class extends Worker {
		constructor(url) { super(url); workers.add(this); }
		terminate() { workers.delete(this); super.terminate(); }
	};
	globalThis.Blob = class extends Blob {
		constructor(parts, options) {
			super(options?.type === "text/javascript" ? [...parts, ";addEventListener('message', (e) => { if (e.data === 'crash') throw new Error('crash'); })"] : parts, options);
		}
	};`

type tab struct {
	chrome.Tab
	t         *testing.T
	downloads string
}

// open visits an address in a profile of its own, after running the scripts.
func open(t *testing.T, address string, scripts ...string) tab {
	b := tab{must(chromium.Open("about:blank", chromedp.WithNewBrowserContext())), t, t.TempDir()}
	t.Cleanup(b.Close)
	must(chromedp.CallBrowser(b, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: "allow", DownloadPath: b.downloads, BrowserContextID: chromedp.FromContext(b).BrowserContextID,
	}))
	must(chromedp.Call(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: watch + strings.Join(scripts, ";")}))
	b.do(chromedp.Navigate(address))
	return b
}

func (b tab) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	b.check(chromedp.Do(b, actions...))
}

func (b tab) wait(expression string) {
	b.t.Helper()
	b.check(b.Wait(expression, patience))
}

func (b tab) waitText(text string) {
	b.t.Helper()
	b.wait(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

func (b tab) text(expression string) string {
	b.t.Helper()
	value, err := chrome.Eval[string](b.Tab, "String("+expression+")")
	b.check(err)
	return value
}

func (b tab) expect(expression, want string) {
	b.t.Helper()
	if got := b.text(expression); got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

type point struct{ X, Y float64 }

// spot scrolls to an element, and returns a place in it by shares of its width and height.
func (b tab) spot(element string, across, down float64) point {
	b.t.Helper()
	b.wait(element)
	p, err := chrome.Eval[point](b.Tab, fmt.Sprintf(`(e => { e.scrollIntoView({ block: "nearest" }); const r = e.getBoundingClientRect(); return { X: r.x + %g * r.width, Y: r.y + %g * r.height }; })(%s)`, across, down, element))
	b.check(err)
	return p
}

func query(selector string) string { return fmt.Sprintf("document.querySelector(%q)", selector) }

// click presses the first enabled link, button or fold with this text, with the mouse.
func (b tab) click(label string) {
	b.t.Helper()
	p := b.spot(fmt.Sprintf(`[...document.querySelectorAll("main a, header a, button:enabled, summary")].find(e => e.innerText === %q)`, label), 0.5, 0.5)
	b.do(chromedp.MouseClickXY(p.X, p.Y))
}

// fill replaces a field's text, key by key.
func (b tab) fill(selector, text string) {
	b.t.Helper()
	b.wait(query(selector))
	b.text(query(selector) + ".focus(), " + query(selector) + ".select()")
	b.do(chromedp.KeyEvent(text))
}

func (b tab) choose(selector, value string) {
	b.t.Helper()
	b.wait(query(selector))
	b.text(fmt.Sprintf(`(e => { e.value = %q; e.dispatchEvent(new Event("input", { bubbles: true })); })(%s)`, value, query(selector)))
}

// drag drops files or a folder on an element, as from a file manager.
func (b tab) drag(selector string, paths ...string) {
	b.t.Helper()
	p := b.spot(query(selector), 0.5, 0.5)
	dragged := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		must(chromedp.Call(b, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: p.X, Y: p.Y, Data: dragged}))
	}
}

// saved waits for a download, and removes it.
func (b tab) saved(name string) []byte {
	b.t.Helper()
	path := filepath.Join(b.downloads, name)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(30 * time.Millisecond) {
		if content, err := os.ReadFile(path); err == nil && len(content) > 0 {
			b.check(os.Remove(path))
			return content
		}
	}
	b.t.Fatalf("%s was not saved", name)
	return nil
}

func (b tab) clean() {
	b.t.Helper()
	b.expect("faults", "")
}

func write(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// matchesCommand compares every number of a JSON result with the command's for a link.
func matchesCommand(t *testing.T, got []byte, link string) {
	t.Helper()
	matches(t, got, "open", link)
}

// command runs the built command, and returns its JSON result.
func command(args ...string) ([]byte, error) {
	cmd := exec.Command("../../bin/kernelscope", append(args, "--json")...)
	var message strings.Builder
	cmd.Stderr = &message
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%q: %w: %s", args, err, message.String())
	}
	return output, nil
}

// matches is matchesCommand for any arguments.
func matches(t *testing.T, got []byte, args ...string) {
	t.Helper()
	link := strings.Join(args, " ")
	wanted, err := command(args...)
	if err != nil {
		t.Fatal(err)
	}
	numbers := func(raw []byte) map[string]*float64 {
		var result struct {
			Values map[string]*float64
			Tables map[string]map[string]json.RawMessage
		}
		if err := json.Unmarshal(raw, &result); err != nil {
			t.Fatal(err)
		}
		for table, columns := range result.Tables {
			for name, column := range columns {
				var values []*float64
				if json.Unmarshal(column, &values) == nil { // a column of text is skipped
					for i, value := range values {
						result.Values[fmt.Sprint(table, ".", name, ".", i)] = value
					}
				}
			}
		}
		return result.Values
	}
	ours, theirs := numbers(got), numbers(wanted)
	for name, want := range theirs {
		if value := ours[name]; (value == nil) != (want == nil) || want != nil && math.Abs(*value-*want) > 2e-6*max(1, math.Abs(*want)) {
			t.Fatalf("%s: %s is %s in the page, and %s in the command", link, name, must(json.Marshal(value)), must(json.Marshal(want)))
		}
	}
	if len(theirs) == 0 || len(ours) != len(theirs) {
		t.Errorf("%s: %d numbers in the page, and %d in the command", link, len(ours), len(theirs))
	}
}

func (b tab) run(link string) []byte {
	b.t.Helper()
	return []byte(b.text(fmt.Sprintf("JSON.stringify(await kernelscope.run(%q))", link)))
}

// shown returns the result on the page, through its JSON button.
func (b tab) shown(study string) []byte {
	b.t.Helper()
	b.wait(chrome.Finished)
	b.click("JSON")
	return b.saved("kernelscope-" + study + ".json")
}
