//go:build !js

package main

import (
	"math"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"

	"kernelscope/wasm/chrome"
)

// jumps measures what wasm/rewrite gains, against a site that is built with Go's own jumps.
func (b *bench) jumps() {
	folder := filepath.Join(b.folder, "site")
	check(exec.Command("go", "run", "./app/cmd/site", "-keep-jumps", "-out", folder).Run())
	server := httptest.NewServer(http.FileServer(http.Dir(folder)))
	defer server.Close()
	plain := &bench{browser: b.browser, address: server.URL + "/"}

	firstVisit := func(site *bench) float64 {
		return median(9, func(int) float64 {
			tab := site.fresh("")
			defer tab.Close()
			return must(chrome.Eval[float64](tab, "await first / 1000"))
		})
	}
	b.row("A first visit; the peer is the page with Go's own jumps", firstVisit(b), firstVisit(plain), verdict{"", true})
	for _, work := range []struct{ name, link string }{{"Figure 1, new seed", "learnability?"}, {"`svm`, new seed", "svm?"}} {
		var seconds [2]float64
		var curves [2][]float64
		for i, site := range []*bench{b, plain} {
			tab := site.loaded("")
			seconds[i] = newSeeds(tab, work.link, 9)
			curve := pageResult(tab, work.link).Tables.Curve
			curves[i] = slices.Concat(curve.Cross, curve.Error)
			tab.Close()
		}
		b.row(work.name+", likewise", seconds[0], seconds[1], within("the two differ by", floats.Distance(curves[0], curves[1], math.Inf(1)), 0))
	}
}
