//go:build !js

// Command bench times the product in Chromium and as a command, beside its peers in Python, and checks each
// answer. Run it from the project's root after a build. Arguments pick groups of rows; "scale" runs only when named.
package main

import (
	"fmt"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"

	"kernelscope/core/chart"
	"kernelscope/core/linalg"
	"kernelscope/wasm/chrome"
)

type bench struct {
	browser chrome.Tab
	address string
	folder  string
	wrong   int
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func main() {
	if wrong := run(os.Args[1:]); wrong > 0 {
		log.Fatalf("%d answers were wrong", wrong)
	}
}

func run(chosen []string) (wrong int) {
	server := httptest.NewServer(http.FileServer(http.Dir("dist")))
	defer server.Close()
	b := &bench{browser: must(chrome.Launch()), address: server.URL + "/", folder: must(os.MkdirTemp("", "bench"))}
	defer b.browser.Close()
	defer func() { check(os.RemoveAll(b.folder)) }()
	fmt.Println("| Work | Kernelscope | Peer | Times as fast | Check |\n| --- | --- | --- | --- | --- |")
	for _, group := range []struct {
		name string
		run  func()
	}{{"figure1", b.figure1}, {"jumps", b.jumps}, {"sweep", b.sweep}, {"untuned", b.untuned}, {"studies", b.studies}, {"architectures", b.architectures}, {"networks", b.networks}, {"fit", b.fit}, {"tables", b.tables}, {"ordinary", b.ordinary}, {"images", b.images}, {"data", b.data}, {"feel", b.feel}, {"scale", b.scale}} {
		if slices.Contains(chosen, group.name) || len(chosen) == 0 && group.name != "scale" {
			group.run()
		}
	}
	return b.wrong
}

// A verdict is the outcome of checking an answer.
type verdict struct {
	text string
	ok   bool
}

func within(what string, gap, limit float64) verdict {
	if math.IsNaN(gap) {
		return verdict{"no peer to check against", true}
	}
	return verdict{fmt.Sprintf("%s %.1g", what, gap), gap <= limit}
}

// row prints one line. A peer's time is NaN if there is no peer.
func (b *bench) row(work string, ours, peer float64, v verdict) {
	seconds := func(s float64) string {
		if math.IsNaN(s) {
			return "–"
		}
		return chart.Number(s) + " s"
	}
	if !v.ok {
		v.text, b.wrong = "WRONG: "+v.text, b.wrong+1
	}
	fmt.Printf("| %s | %s | %s | %s | %s |\n", work, seconds(ours), seconds(peer), chart.Number(linalg.Significant(peer/ours, 2)), v.text)
}

func median(times int, measure func(i int) float64) float64 {
	values := make([]float64, times)
	for i := range values {
		values[i] = measure(i)
	}
	slices.Sort(values)
	return values[times/2]
}
