package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"kernelscope/app"
	"kernelscope/core/disk"
	"kernelscope/core/study"
	"kernelscope/static"
	"kernelscope/wasm/rewrite"
)

type options struct {
	out, datasets, version string
	keepJumps              bool
}

const singleFile = "kernelscope.html"

// mainPackage is the one whose module has the vector loops.
const mainPackage = "./wasm"

var wasmTarget = []string{"GOOS=js", "GOARCH=wasm"}

// goTool runs the go command, and returns what it prints.
func goTool(env []string, args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	return cmd.Output()
}

func goRoot() (string, error) {
	root, err := goTool(nil, "env", "GOROOT")
	return strings.TrimSpace(string(root)), err
}

func zipped(data []byte) []byte {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid, and a buffer cannot fail
	_, _ = writer.Write(data)
	_ = writer.Close()
	return packed.Bytes()
}

// coldPackages have no hot loops, and are compiled without inlining. That takes a twentieth off the download.
var coldPackages = []string{
	"kernelscope/core/study/...", "kernelscope/core/param", "kernelscope/core/report", "kernelscope/core/chart", "kernelscope/app", "kernelscope/wasm/...",
	"regexp/...", "archive/...", "fmt", "encoding/json/...", "net/url", "log", "text/...", "math/big",
}

func compile(pkg string) ([]byte, error) {
	folder, err := os.MkdirTemp("", "kernelscope")
	if err != nil {
		return nil, err
	}
	output := filepath.Join(folder, "module.wasm")
	args := []string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", output}
	for _, pattern := range coldPackages {
		args = append(args, "-gcflags="+pattern+"=-l")
	}
	_, err = goTool(wasmTarget, append(args, pkg)...)
	module, readErr := os.ReadFile(output)
	if err := errors.Join(err, readErr, os.RemoveAll(folder)); err != nil {
		return nil, err
	}
	if err := rewrite.Check(module, pkg == mainPackage); err != nil {
		return nil, fmt.Errorf("wasm/rewrite no longer recognises what Go makes of %s, and must be adapted to this Go: %w", pkg, err)
	}
	return module, nil
}

// addModules adds the gzipped modules to the assets, and returns the edits that fuse each one's arithmetic.
func addModules(assets map[string][]byte, keepJumps bool) (fusions map[string][][2]int, err error) {
	fusions = map[string][][2]int{}
	for name, pkg := range map[string]string{"main": mainPackage, "workbook": "./wasm/workbook"} {
		module, err := compile(pkg)
		if err != nil {
			return nil, err
		}
		if keepJumps {
			module = rewrite.WithGosJumps(module)
		} else {
			module = rewrite.Jumps(module)
		}
		assets[name], fusions[name] = zipped(module), rewrite.Fusions(module)
	}
	return fusions, nil
}

// gatherDatasets returns them gzipped, by name, and the names of the optional ones among them.
func gatherDatasets(datasets string) (assets map[string][]byte, optional []string, err error) {
	assets = map[string][]byte{}
	for name, path := range static.Datasets() {
		data, err := static.Data.ReadFile(path)
		if err != nil {
			return nil, nil, err
		}
		if assets["data/"+name] = data; !strings.HasSuffix(path, ".gz") {
			assets["data/"+name] = zipped(data)
		}
	}
	if datasets == "" {
		return assets, nil, nil
	}
	for _, name := range slices.Sorted(maps.Keys(study.Optional)) {
		packed, err := disk.Cut(context.Background(), filepath.Join(datasets, name), nil, 1<<30)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, nil, err
		}
		assets["data/"+name], optional = packed, append(optional, name)
	}
	if optional == nil {
		return nil, nil, fmt.Errorf("%s has neither a folder mnist nor a folder cifar10", datasets)
	}
	return assets, optional, nil
}

func digest(parts ...[]byte) string {
	sum := sha256.Sum256(slices.Concat(parts...))
	return fmt.Sprintf("%x", sum[:6])
}

func build(o options) error {
	assets, optional, err := gatherDatasets(o.datasets)
	if err != nil {
		return err
	}
	fusions, err := addModules(assets, o.keepJumps)
	if err != nil {
		return err
	}
	licences, err := licenceTexts(wasmTarget, "./wasm/...")
	if err != nil {
		return err
	}
	site := app.Site{Version: o.version, Download: singleFile, Datasets: optional}
	if site.Prose, site.Lessons, err = readProse(); err != nil {
		return err
	}
	sources, err := readSources()
	if err != nil {
		return err
	}

	files, addresses := map[string][]byte{}, map[string]string{}
	for name, data := range assets {
		addresses[name] = "assets/" + filepath.Base(name) + "-" + digest(data) + ".gz"
		files[addresses[name]] = data
	}
	for _, name := range []string{"manifest.webmanifest", "icon.svg", "icon-512.png"} {
		files[name] = []byte(sources[name])
	}
	files["LICENCES.txt"] = []byte(licences)
	credits := site.Prose["lessons/credits"]
	site.Prose["lessons/credits"] += `<p><a href="LICENCES.txt">The licences in full</a></p>`
	page := sources.page(site, fusions, addresses, nil)
	release := digest(page, files["LICENCES.txt"], files["manifest.webmanifest"], files["icon.svg"], files["icon-512.png"])
	files["index.html"] = fmt.Appendf(page, "<!-- release %s -->\n", release)
	cached, _ := json.Marshal(slices.Sorted(maps.Keys(files))) // strings always marshal
	files["service-worker.js"] = fmt.Appendf(nil, "const RELEASE = %q;\nconst FILES = %s;\n%s", release, cached, sources["service-worker.js"])
	site.Download, site.Prose["lessons/credits"] = "", credits+"<details><summary>The licences in full</summary><pre>"+html.EscapeString(licences)+"</pre></details>"
	files[singleFile] = sources.page(site, fusions, nil, assets)

	// Only assets are cleared: an author's own data may lie beside the site.
	if err := errors.Join(os.RemoveAll(filepath.Join(o.out, "assets")), os.MkdirAll(filepath.Join(o.out, "assets"), 0o755)); err != nil {
		return err
	}
	for name, data := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(o.out, name), data, 0o644))
	}
	return err
}
