package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

// licenceTexts collects the licences of Go, of the bundled data, and of every module that the packages link.
func licenceTexts(env []string, packages string) (string, error) {
	listed, err := goTool(env, "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Dir}}{{end}}{{end}}", packages)
	if err != nil {
		return "", err
	}
	root, err := goRoot()
	if err != nil {
		return "", err
	}
	modules := slices.Compact(slices.Sorted(strings.Lines(string(listed))))
	var out strings.Builder
	for _, module := range append([]string{"Fashion-MNIST\tstatic/data", "Go\t" + root}, modules...) {
		name, folder, _ := strings.Cut(strings.TrimSpace(module), "\t")
		entries, err := os.ReadDir(folder)
		if err != nil {
			return "", err
		}
		before := out.Len()
		for _, entry := range entries {
			if !entry.IsDir() && licenceFile.MatchString(entry.Name()) {
				text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
				if err != nil {
					return "", err
				}
				fmt.Fprintf(&out, "==== %s ====\n\n%s\n\n", name, strings.TrimSpace(string(text)))
			}
		}
		if out.Len() == before && name != "Go" { // a distribution may keep Go's elsewhere
			return "", fmt.Errorf("%s has no licence file", name)
		}
	}
	return out.String(), nil
}
