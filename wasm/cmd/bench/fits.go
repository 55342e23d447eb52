//go:build !js

package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// firstFolder returns the one that a variable names, or else the first of the usual ones that is there.
func firstFolder(variable string, usual ...string) string {
	usual = slices.DeleteFunc(usual, func(folder string) bool { _, err := os.Stat(folder); return err != nil })
	if folder := cmp.Or(append([]string{os.Getenv(variable)}, usual...)...); folder != "" {
		return must(filepath.Abs(folder)) // as a browser needs it
	}
	return ""
}

func imageFolder() string {
	return firstFolder("IMAGES", "../shared/data/mnist", "/usr/share/datasets/fashion-mnist")
}

// tables compares the held-out error with that of gradient boosting on the same rows, for four public tables.
func (b *bench) tables() {
	const seeds = 3
	folder := firstFolder("TABLES", "../shared/files/tables")
	if folder == "" {
		return
	}
	tables := []struct{ file, target string }{{"concrete.txt", "x9"}, {"power-plant.txt", "x5"}, {"protein.txt", "x10"}, {"diamonds.csv", "price"}}
	var allOurs, allTheirs, allLogs float64
	for _, table := range tables {
		path := filepath.Join(folder, table.file)
		var ours, theirs, logRatio, coverage float64
		for seed := 1; seed <= seeds; seed++ {
			seconds, fit := inCommand(fmt.Sprintf("fit?data=%s&target=%s&seed=%d", path, table.target, seed))
			boosting, squares := peer(1, "studies.py", "boosting", path, table.target, join(fit.Tables.HeldOut.Row))
			ours, theirs = ours+seconds/seeds, theirs+boosting/seeds
			logRatio, coverage = logRatio+math.Log(fit.Values["test_mse"]/squares)/2/seeds, coverage+fit.Values["interval_coverage"]/seeds
		}
		check := fmt.Sprintf("RMSE %.2f times the peer's; the 95%% intervals cover %.1f%%", math.Exp(logRatio), 100*coverage)
		b.row("`fit` on "+table.file+" in the command; the peer is gradient boosting", ours, theirs, verdict{check, coverage >= 0.92 && coverage <= 0.97})
		allOurs, allTheirs, allLogs = allOurs+ours, allTheirs+theirs, allLogs+logRatio/float64(len(tables))
	}
	b.row("All four", allOurs, allTheirs, verdict{fmt.Sprintf("RMSE %.3f times the peer's, as a geometric mean", math.Exp(allLogs)), !(allLogs > 0)})
}

// images compares a tuned fit of 60,000 images with one untuned support vector machine.
func (b *bench) images() {
	const allowedLoss = 0.002
	folder := imageFolder()
	if folder == "" {
		return
	}
	link := "fit?pca=20&data=" + folder
	command, native := inCommand(link)
	svc, theirs := peer(1, "studies.py", "images", folder, join(native.Tables.HeldOut.Row))
	accuracy := func(r result, more string) verdict {
		ours := r.Values["test_accuracy"]
		return verdict{fmt.Sprintf("%saccuracy %.2f%%, the peer's %.2f%%", more, 100*ours, 100*theirs), !(ours < theirs-allowedLoss)}
	}
	tab := b.loaded("#/bound")
	defer tab.Close()
	_, query := store(tab, must(filepath.Glob(filepath.Join(folder, "train-*")))...)
	start := time.Now()
	inPage := pageResult(tab, "fit?pca=20&"+query)
	seconds := time.Since(start).Seconds()
	b.row("`fit` with tuning on 60,000 images with 20 components, in Chromium; the peer is one SVC", seconds, svc, accuracy(inPage, fmt.Sprintf("%.0f MB for the whole tab; ", tab.Memory("VmHWM"))))
	b.row("The same in the command", command, svc, accuracy(native, ""))
	_, length := peer(1, "studies.py", "svc_length", folder)
	if !math.IsNaN(length) {
		machine, separated := inCommand(fmt.Sprintf("%s&learner=svm&cost=10&length=%.3f", link, length))
		b.row("The same by `learner=svm`, at the peer's length and cost", machine, svc, accuracy(separated, ""))
	}
}
