package main

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kernelscope/app"
)

// sources are the files that the page is made of, by base name.
type sources map[string]string

func readSources() (sources, error) {
	root, err := goRoot()
	paths := []string{"index.html", filepath.Join(root, "lib", "wasm", "wasm_exec.js")}
	for _, name := range []string{"style.css", "loader.js", "worker.js", "service-worker.js", "manifest.webmanifest", "icon.svg", "icon-512.png"} {
		paths = append(paths, filepath.Join("static", name))
	}
	s := sources{}
	for _, path := range paths {
		content, readErr := os.ReadFile(path)
		if s[filepath.Base(path)], err = string(content), errors.Join(err, readErr); !strings.HasSuffix(path, ".png") {
			s[filepath.Base(path)] = strings.ReplaceAll(string(content), "\r\n", "\n") // as a browser does before hashing
		}
	}
	return s, err
}

func hashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func jsonElement[T any](id string, value T) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // that would double the prose; only these two could end the element
	_ = encoder.Encode(value)    // strings always encode
	return fmt.Sprintf("<script type=\"application/json\" id=%q>%s</script>\n", id, strings.NewReplacer("</s", `<\/s`, "</S", `<\/S`, "<!", `\u003c!`).Replace(encoded.String()))
}

// page fills the shell. The site gives the assets' addresses, and the single file their content.
func (s sources) page(site app.Site, fusions map[string][][2]int, addresses map[string]string, embedded map[string][]byte) []byte {
	head := `<link rel="icon" href="data:image/svg+xml;base64,` + base64.StdEncoding.EncodeToString([]byte(s["icon.svg"])) + "\">\n<style>" + s["style.css"] + "</style>"
	var scripts strings.Builder
	if embedded == nil {
		head += "\n<link rel=\"manifest\" href=\"manifest.webmanifest\">\n<link rel=\"apple-touch-icon\" href=\"icon-512.png\">"
	} else {
		addresses = map[string]string{}
	}
	for i, name := range slices.Sorted(maps.Keys(embedded)) {
		addresses[name] = fmt.Sprint("#asset-", i)
		fmt.Fprintf(&scripts, "<script type=\"application/octet-stream\" id=\"asset-%d\">%s</script>\n", i, base64.StdEncoding.EncodeToString(embedded[name]))
	}
	scripts.WriteString(jsonElement("assets", addresses) + jsonElement("fusions", fusions) + jsonElement("site", site))
	fmt.Fprintf(&scripts, "<script type=\"text/plain\" id=\"worker\">%s</script>\n<script id=\"runtime\">%s</script>\n<script>%s</script>", s["worker.js"], s["wasm_exec.js"], s["loader.js"])

	policy := fmt.Sprintf("default-src 'none'; script-src 'wasm-unsafe-eval' %s %s; style-src %s; worker-src 'self' blob:; connect-src 'self'; "+
		"img-src 'self' data:; manifest-src 'self'; base-uri 'none'; form-action 'none'", hashSource(s["wasm_exec.js"]), hashSource(s["loader.js"]), hashSource(s["style.css"]))
	before, rest, _ := strings.Cut(s["index.html"], "<!--site:shell-->")
	_, after, _ := strings.Cut(rest, "<!--site:end-->")
	fill := strings.NewReplacer(
		"<!--site:policy-->", `<meta http-equiv="Content-Security-Policy" content="`+policy+`">`, "<!--site:head-->", head, "<!--site:scripts-->", scripts.String())
	return []byte(fill.Replace(before) + shell(site) + fill.Replace(after))
}

// shell is the default page as it looks before anything is computed, drawn by the same components.
func shell(site app.Site) string {
	var html strings.Builder
	page := app.New(site, nil)
	page.Navigate("")
	_ = page.View().Render(&html) // a strings.Builder cannot fail
	return html.String()
}
