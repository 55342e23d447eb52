//go:build !js

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"kernelscope/core/disk"
	"kernelscope/core/solve"
	"kernelscope/core/study"
	"kernelscope/core/study/catalogue"
	"kernelscope/wasm/chrome"
)

// result is the part of the JSON result that the checks read.
type result struct {
	Values map[string]float64
	Tables struct {
		Curve struct {
			Cross     []float64 `json:"cross_dataset"`
			OnDataset []float64 `json:"on_dataset"`
			Error     []float64
		}
		Spectrum struct {
			Eigenvalue []float64 `json:"log10_eigenvalue"`
		}
		ByDegree struct {
			Counting []float64 `json:"log10_counting_samples"`
		} `json:"by_degree"`
		ByContext struct {
			Norm []float64 `json:"log10_norm_samples"`
		} `json:"by_context"`
		Columns  struct{ Sum []float64 }
		Variance struct{ Share []float64 }
		HeldOut  struct{ Row []int } `json:"held_out"`
	}
	Notes []string
}

func (r result) lastCross() float64 { return r.Tables.Curve.Cross[len(r.Tables.Curve.Cross)-1] }

// stopwatch runs before the page. drawn() resolves, with the time, in the frame that shows the next finished figure.
const stopwatch = `
	globalThis.drawn = () => new Promise((resolve, reject) => {
		let begun = false; // the figure before may be redrawn once more
		const observer = new MutationObserver((changes) => {
			const state = document.querySelector("[data-panel]")?.dataset.state;
			const ended = state === "done" || state === "failed";
			begun ||= !ended || changes.some((change) => change.attributeName === "data-state");
			if (!ended || !begun) return;
			observer.disconnect();
			if (state === "failed") reject(new Error(document.querySelector(".alert").innerText));
			requestAnimationFrame(() => resolve(performance.now()));
		});
		observer.observe(document, { subtree: true, childList: true, attributes: true });
	});
	globalThis.first = drawn();
	Object.defineProperty(globalThis, "kernelscopeStart", { get: () => globalThis.start, set(start) { globalThis.start = start; globalThis.started = performance.now(); } });
	globalThis.longest = 0;
	new PerformanceObserver((list) => list.getEntries().forEach((e) => { longest = Math.max(longest, e.duration); })).observe({ type: "longtask" });`

// fresh opens the page with nothing cached or stored, and waits for its first figure.
func (b *bench) fresh(suffix string) chrome.Tab {
	tab := must(b.browser.Open("about:blank", chromedp.WithNewBrowserContext()))
	must(chromedp.Call(tab, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: stopwatch}))
	check(chromedp.Do(tab, chromedp.Navigate(b.address+suffix)))
	must(chrome.Eval[float64](tab, "await first"))
	return tab
}

// loaded is a fresh page once it has cached itself.
func (b *bench) loaded(suffix string) chrome.Tab {
	tab := b.fresh(suffix)
	check(tab.Wait(`document.body.innerText.includes("Ready offline")`, time.Minute))
	time.Sleep(time.Second)
	return tab
}

// inPage returns the seconds from a change of the link to the last drawn point.
func inPage(tab chrome.Tab, link string) float64 {
	return must(chrome.Eval[float64](tab, fmt.Sprintf(`await (async (from) => { location.hash = %q; return (await drawn() - from) / 1000; })(performance.now())`, "#/"+link)))
}

func pageResult(tab chrome.Tab, link string) result {
	return must(chrome.Eval[result](tab, fmt.Sprintf(`(r => ({ Values: r.values, Notes: r.notes, Tables: {
		Curve: r.tables.curve ?? {}, Spectrum: r.tables.spectrum ?? {}, by_degree: r.tables.by_degree ?? {}, by_context: r.tables.by_context ?? {},
		Columns: { Sum: r.tables.columns?.sum }, Variance: { Share: r.tables.variance?.share }, held_out: { Row: r.tables.held_out?.row } } }))(await kernelscope.run(%q))`, link)))
}

// commandOutput returns the seconds that the whole process takes, and its JSON.
func commandOutput(link string) (seconds float64, output []byte) {
	start := time.Now()
	output = must(exec.Command("bin/kernelscope", "open", link, "--json").Output())
	return time.Since(start).Seconds(), output
}

// inCommand is commandOutput with the result read.
func inCommand(link string) (seconds float64, r result) {
	seconds, output := commandOutput(link)
	check(json.Unmarshal(output, &r))
	return seconds, r
}

// inCommandOften is inCommand with the median of several times.
func inCommandOften(link string) (seconds float64, r result) {
	return median(5, func(int) (seconds float64) {
		seconds, r = inCommand(link)
		return seconds
	}), r
}

// againstFactor compares a learnability result with the same one from a Cholesky factor.
func againstFactor(link string, got result) verdict {
	session := disk.NewSession(disk.Library{}, runtime.NumCPU(), 1<<30)
	session.Method = solve.AlwaysFactor
	curve, worst := must(session.Run(context.Background(), must(catalogue.All.ParseLink(link)), study.Observer{})).Table("curve"), 0.0
	for i, want := range curve.Column("cross_dataset").Numbers {
		worst = max(worst, math.Abs(got.Tables.Curve.Cross[i]-want), math.Abs(got.Tables.Curve.OnDataset[i]-curve.Column("on_dataset").Numbers[i]))
	}
	runtime.GC()
	return within("off a Cholesky factor by", worst, 1e-6)
}

func python(args ...string) *exec.Cmd {
	cmd := exec.Command(cmp.Or(os.Getenv("PYTHON"), "python3"), append([]string{"-B"}, args...)...) // -B leaves no compiled files
	// These pin OpenBLAS to an older, slower kernel.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "OPENBLAS_CORETYPE=") || strings.HasPrefix(setting, "OPENBLAS_L2_SIZE=")
	})
	return cmd
}

var hasPeers = sync.OnceValue(func() bool { return python("-c", "import scipy, sklearn").Run() == nil })

// peer returns a script's median seconds and its value, or NaN if Python lacks what it needs.
func peer(times int, script string, args ...string) (seconds, value float64) {
	if !hasPeers() {
		return math.NaN(), math.NaN()
	}
	var out struct{ Seconds, Value float64 }
	seconds = median(times, func(int) float64 {
		check(json.Unmarshal(must(python(append([]string{"wasm/cmd/bench/peers/" + script}, args...)...).Output()), &out))
		return out.Seconds
	})
	return seconds, out.Value
}
