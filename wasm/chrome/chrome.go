//go:build !js

// Package chrome drives headless Chrome or Chromium, for the tests and the benchmarks.
package chrome

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"
)

// Find returns the browser that CHROME names, or else the first on PATH.
func Find() (string, error) {
	names := []string{
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	}
	if chosen := os.Getenv("CHROME"); chosen != "" {
		names = []string{chosen}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("found no Chrome or Chromium; install one, or set CHROME to its path")
}

// A Tab is one page. The first of a browser keeps it alive.
type Tab struct {
	context.Context
	Close func()
}

// Launch starts a browser with an empty profile.
func Launch(flags ...chromedp.ExecAllocatorOption) (Tab, error) {
	path, err := Find()
	if err != nil {
		return Tab{}, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1360, 1100),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, release := chromedp.NewExecAllocator(context.Background(), append(options, flags...)...)
	ctx, cancel := chromedp.NewContext(allocator)
	return Tab{ctx, func() { cancel(); release() }}, chromedp.Do(ctx)
}

// Open opens an address in a new tab.
func (t Tab) Open(address string, options ...chromedp.ContextOption) (Tab, error) {
	ctx, cancel := chromedp.NewContext(t, options...)
	return Tab{ctx, cancel}, chromedp.Do(ctx, chromedp.Navigate(address))
}

// Eval returns the value of an expression, which may use await.
func Eval[T any](t Tab, expression string) (T, error) {
	return chromedp.Run(t, chromedp.Evaluate[T]("(async () => ("+expression+"))()", chromedp.EvalAwaitPromise))
}

// Wait polls until an expression is true. It outlasts a reload.
func (t Tab) Wait(expression string, patience time.Duration) error {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(30 * time.Millisecond) {
		if holds, _ := Eval[bool](t, "Boolean("+expression+")"); holds {
			return nil
		}
	}
	shown, _ := Eval[string](t, "document.body.innerText.slice(0, 900)")
	return fmt.Errorf("never came true: %s\nthe page shows: %s", expression, strings.Join(strings.Fields(shown), " "))
}

// Finished is true once the page's first figure is complete.
const Finished = `document.querySelector('[data-state="done"]') && !document.documentElement.className`

// Memory returns a line of /proc/PID/status, such as VmRSS, for the browser's largest renderer, in megabytes. Workers
// live in their page's renderer. It returns 0 where there is no /proc.
func (t Tab) Memory(line string) (megabytes float64) {
	info, _ := chromedp.CallBrowser(t, systeminfo.GetProcessInfo, cdp.Empty{})
	for _, process := range info.ProcessInfo {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.ID))
		var kilobytes float64
		if _, rest, found := strings.Cut(string(status), line+":"); found && process.Type == "renderer" {
			_, _ = fmt.Sscan(rest, &kilobytes)
		}
		megabytes = max(megabytes, kilobytes/1024)
	}
	return megabytes
}

// Upload picks files in the first file input that the selector matches.
func (t Tab) Upload(selector string, paths ...string) error {
	return chromedp.Do(t, chromedp.SetUploadFiles(chromedp.CSS(selector), paths))
}
