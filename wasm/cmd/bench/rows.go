//go:build !js

package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kernelscope/core/report"
	"kernelscope/wasm/chrome"
)

func newSeeds(tab chrome.Tab, link string, times int) float64 {
	return median(times, func(i int) float64 { return inPage(tab, fmt.Sprint(link, "seed=", i+2)) })
}

func (b *bench) figure1() {
	numpy, factored := peer(5, "figure1_numpy.py")
	sameMethod, iterated := peer(5, "figure1_iterated.py", "figure1")
	tab := b.loaded("")
	twoWorkers := newSeeds(tab, "learnability?", 9)
	b.row("Figure 1 in Chromium, new seed", twoWorkers, numpy, againstFactor("learnability?seed=2", pageResult(tab, "learnability?seed=2")))
	b.row("The same, against NumPy with our algorithm", twoWorkers, sameMethod, within("that peer is off the other by", math.Abs(iterated-factored), 1e-6))
	b.row("Figure 1 in Chromium at ridge 0.01", newSeeds(tab, "learnability?ridge=0.01&", 5), numpy, againstFactor("learnability?ridge=0.01&seed=2", pageResult(tab, "learnability?ridge=0.01&seed=2")))
	tab.Close()

	var last result
	var whole []float64
	firstRun := median(5, func(int) float64 {
		tab := b.fresh("")
		defer tab.Close()
		whole, last = append(whole, must(chrome.Eval[float64](tab, "await first / 1000"))), pageResult(tab, "learnability")
		return must(chrome.Eval[float64](tab, "(await first - started) / 1000"))
	})
	b.row("Figure 1 as a fresh page's first run, starting Go and the workers included", firstRun, numpy, againstFactor("learnability", last))
	b.row("The same from the first request, download and compilation included", median(5, func(i int) float64 { return whole[i] }), numpy, verdict{"", true})

	const fashion = "learnability?data=fashion-mnist"
	withPCA := median(5, func(int) float64 {
		tab := b.loaded("")
		defer tab.Close()
		defer func() { last = pageResult(tab, fashion) }()
		return inPage(tab, fashion)
	})
	b.row("Figure 1 on Fashion-MNIST, unpacking and PCA included", withPCA, numpy, againstFactor(fashion, last))

	command := median(9, func(i int) (seconds float64) {
		seconds, last = inCommand(fmt.Sprint("learnability?seed=", 10-i))
		return seconds
	})
	b.row("Figure 1 in the command, the whole process", command, numpy, againstFactor("learnability?seed=2", last))

	times := map[int]float64{}
	for _, workers := range []int{1, 2} {
		tab = b.loaded(fmt.Sprint("?workers=", workers))
		times[workers] = newSeeds(tab, "learnability?", 9)
		last = pageResult(tab, "learnability?seed=2")
		tab.Close()
	}
	b.row("Figure 1 with two workers; the peer is one worker", times[2], times[1], againstFactor("learnability?seed=2", last))
}

func (b *bench) untuned() {
	tab := b.loaded("")
	defer tab.Close()
	for _, c := range []struct {
		name, query string
		peer        []string
	}{
		{"d = 100", "dim=100&", []string{"10000", "100"}}, {"d = 784", "dim=784&", []string{"10000", "784"}},
		{"ridge 0.0001", "ridge=0.0001&", nil}, {"10 hidden layers (the peer has one)", "depth=10&", nil}, {"1,000 samples", "samples=1000&", []string{"1000"}},
	} {
		link := "learnability?" + c.query
		numpy, _ := peer(3, "figure1_numpy.py", c.peer...)
		b.row("Figure 1 in Chromium with "+c.name, newSeeds(tab, link, 3), numpy, againstFactor(link+"seed=2", pageResult(tab, link+"seed=2")))
	}
}

// sweep takes the corners of the usual settings, and the dimensions at which the preconditioner changes.
func (b *bench) sweep() {
	tab := b.loaded("")
	defer tab.Close()
	for _, c := range []struct {
		samples int
		dims    []int
	}{{8000, []int{3, 6, 14, 23, 32, 50}}, {16000, []int{3, 50}}} {
		numpy, _ := peer(3, "figure1_numpy.py", fmt.Sprint(c.samples)) // neither dimension nor ridge matters to it here
		for _, dim := range c.dims {
			for _, ridge := range []float64{0.01, 1} {
				link := fmt.Sprintf("learnability?samples=%d&dim=%d&ridge=%g&", c.samples, dim, ridge)
				work := fmt.Sprintf("Figure 1 in Chromium with %s samples, d = %d, ridge %g", report.Whole(c.samples), dim, ridge)
				b.row(work, newSeeds(tab, link, 3), numpy, againstFactor(link+"seed=2", pageResult(tab, link+"seed=2")))
			}
		}
	}
}

func (b *bench) studies() {
	tab := b.loaded("")
	defer tab.Close()
	for _, c := range []struct {
		name, query string
		args        []string
		tolerance   float64 // about four standard deviations between seeds
	}{{"teacher-student", "", nil, 0.02}, {"learning-curve", "ridge=0&", []string{tenGarments}, 0.08}, {"svm", "", nil, 0.17}} {
		numpy, beta := peer(5, "studies.py", append([]string{c.name}, c.args...)...)
		command, native := inCommandOften(c.name + "?" + c.query)
		b.row("`"+c.name+"` in the command", command, numpy, within("β off the peer's, on other draws, by", math.Abs(native.Values["beta"]-beta), c.tolerance))
		b.row("`"+c.name+"` in Chromium", newSeeds(tab, c.name+"?"+c.query, 5), numpy, within("β off the command's by", math.Abs(pageResult(tab, c.name+"?"+c.query).Values["beta"]-native.Values["beta"]), 2e-6))
	}
}

// store imports files on the Datasets page, and returns the seconds until they are previewed and the query that names them.
func store(tab chrome.Tab, paths ...string) (seconds float64, query string) {
	must(chrome.Eval[string](tab, `location.hash = "#/datasets"`))
	check(tab.Wait(`document.querySelector("#bundled")`, time.Minute))
	must(chrome.Eval[bool](tab, `(globalThis.from = performance.now(), globalThis.longest = 0, globalThis.next = drawn(), true)`))
	check(tab.Upload(".shelf input[type=file]", paths...))
	seconds = must(chrome.Eval[float64](tab, `(await Promise.race([next, new Promise((_, fail) => setTimeout(fail, 60000, "no preview"))]) - from) / 1000`))
	_, query, _ = strings.Cut(strings.Replace(must(chrome.Eval[string](tab, "location.hash")), "&preview=true", "", 1), "?")
	return seconds, query
}

func (b *bench) fit() {
	path, tab := b.friedman(5000), b.loaded("")
	defer tab.Close()
	_, query := store(tab, path)
	seconds := inPage(tab, "fit?"+query)
	command, native := inCommand("fit?data=" + path)
	grid, theirs := peer(1, "studies.py", "fit", path, join(native.Tables.HeldOut.Row))
	ours := pageResult(tab, "fit?"+query).Values["test_mse"]
	b.row("`fit` with tuning on 5,000 rows, in Chromium", seconds, grid, verdict{fmt.Sprintf("held-out error %.3f, the peer's %.3f", ours, theirs), !(ours > 1.01*theirs)})
	b.row("The same in the command", command, grid, within("error off the page's by", math.Abs(native.Values["test_mse"]-ours), 2e-6))
}

func (b *bench) data() {
	for _, megabytes := range []int{10, 100} {
		path, tab := b.friedman(megabytes*10000), b.loaded("#/bound")
		numpy, sum := peer(3, "studies.py", "read", path)
		command, native := inCommand("inspect?data=" + path)
		b.row(fmt.Sprintf("Reading a CSV of %d MB in the command", megabytes), command, numpy, within("sum off the peer's by a share of", math.Abs(native.Tables.Columns.Sum[0]/sum-1), 1e-12))
		before := tab.Memory("VmRSS")
		seconds, query := store(tab, path)
		b.row("Storing, reading and previewing it in Chromium", seconds, numpy, verdict{
			fmt.Sprintf("%.0f MB more memory; %s", tab.Memory("VmHWM")-before, blocked(tab)), pageResult(tab, "inspect?"+query).Tables.Columns.Sum[0] == native.Tables.Columns.Sum[0],
		})
		tab.Close()
	}
	path, tab := cmp.Or(os.Getenv("CIFAR"), b.pictures()), b.loaded("")
	defer tab.Close()
	arpack, share := peer(1, "studies.py", "pca", path)
	_, query := store(tab, path)
	link := "learnability?pca=20&samples=10&" + query
	seconds, said := inPage(tab, link), fmt.Sprintf("keep %.1f%%", 100*share)
	agrees := math.IsNaN(share) || slices.ContainsFunc(pageResult(tab, link).Notes, func(note string) bool { return strings.Contains(note, strings.Replace(said, ".0%", "%", 1)) })
	b.row("PCA of 10,000 CIFAR-10 records to 20 components, in Chromium", seconds, arpack, verdict{"both " + said + " of the variance", agrees})
}

func blocked(tab chrome.Tab) string {
	if longest := must(chrome.Eval[float64](tab, "longest")); longest > 0 {
		return fmt.Sprintf("the page's thread blocked for %.0f ms", longest)
	}
	return "the page's thread never blocked for 50 ms"
}

func (b *bench) feel() {
	const slide = `await (async (slider, from) => {
		slider.value = %d; slider.dispatchEvent(new Event("input", { bubbles: true })); return (await drawn() - from) / 1000;
	})(document.querySelector("#slider-0-%s"), performance.now())`
	for _, c := range []struct{ study, param, what string }{
		{"bound", "dim", "`bound`, from a step of a slider to its frame"}, {"spectrum", "dim", "`spectrum`, the same"},
		{"learnability", "ridge", "Figure 1 after a step of the ridge, with its tiles kept"},
	} {
		tab := b.loaded("#/" + c.study)
		must(chrome.Eval[float64](tab, "longest = 0"))
		seconds := median(11, func(i int) float64 { return must(chrome.Eval[float64](tab, fmt.Sprintf(slide, 31+i, c.param))) })
		b.row(c.what, seconds, math.NaN(), verdict{blocked(tab), true})
		tab.Close()
	}
}

// scale takes a folder of 60,000 training images in IDX files.
func (b *bench) scale() {
	const link = "learnability?pca=20&samples=60000&"
	folder, tab := imageFolder(), b.loaded("#/bound")
	_, query := store(tab, must(filepath.Glob(filepath.Join(folder, "train-*")))...)
	start := time.Now()
	got := pageResult(tab, link+query)
	seconds, memory := time.Since(start).Seconds(), tab.Memory("VmHWM")
	tab.Close()
	command, native := inCommand(link + "data=" + folder)
	gap := 0.0
	for i, want := range native.Tables.Curve.Cross {
		gap = max(gap, math.Abs(got.Tables.Curve.Cross[i]-want))
	}
	b.row("`learnability` on 60,000 images with 20 components, in Chromium", seconds, math.NaN(), within(fmt.Sprintf("%.0f MB for the whole tab; off the command by", memory), gap, 2e-6))
	unmeasured := slices.DeleteFunc(native.Notes, func(note string) bool { return !strings.Contains(note, "not measured") })
	b.row("The same in the command", command, math.NaN(), verdict{strings.Join(unmeasured, " "), true})
}
