// Package static holds the files that are served as they are. The command embeds the bundled data from here.
package static

import (
	"embed"
	"io/fs"
	"path"
	"strings"
)

// Data holds each bundled dataset as data/NAME.EXTENSION.
//
//go:embed data/*.tar.gz data/english.txt
var Data embed.FS

// Datasets returns the path in Data of each bundled dataset, by its name.
func Datasets() map[string]string {
	paths := map[string]string{}
	files, _ := fs.Glob(Data, "data/*") // the pattern is valid
	for _, file := range files {
		name, _, _ := strings.Cut(path.Base(file), ".")
		paths[name] = file
	}
	return paths
}
