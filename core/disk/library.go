package disk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"kernelscope/core/study"
	"kernelscope/core/study/catalogue"
	"kernelscope/core/table"
	"kernelscope/core/table/workbook"
	"kernelscope/core/work"
	"kernelscope/static"
)

// A Library finds the bundled datasets by name, and all others on the file system.
type Library struct {
	Optional string // the folder that holds mnist and cifar10
}

// NewSession returns a session that computes on goroutines, with a budget in bytes.
func NewSession(library Library, workers, budget int) *study.Session {
	return &study.Session{Catalogue: catalogue.All, Pool: work.NewLocal(workers, budget), Library: library, Workbook: workbook.Read}
}

// Find implements study.Library.
func (l Library) Find(_ context.Context, name, _ string) (study.Source, error) {
	source := study.Source{Title: filepath.Base(name)}
	if bundled, found := static.Datasets()[name]; found {
		source.Files = func(context.Context) ([]table.File, error) {
			data, err := static.Data.ReadFile(bundled)
			return []table.File{{Name: name, Data: data}}, err
		}
		return source, nil
	}
	optional, isOptional := study.Optional[name]
	files, err := Load(l.path(name))
	switch {
	case errors.Is(err, fs.ErrNotExist) && isOptional:
		return source, &study.MissingError{Reason: fmt.Sprintf("%s is not bundled: put %s in a folder named %s, here or in $KERNELSCOPE_DATASETS", name, optional.Files, name)}
	case errors.Is(err, fs.ErrNotExist):
		return source, &study.MissingError{Reason: fmt.Sprintf("there is no file, folder or bundled dataset named %s", name)}
	case err != nil:
		return source, err
	case !isOptional:
		source.Checksum = table.Checksum(files)
	}
	source.Files = func(context.Context) ([]table.File, error) { return files, nil }
	return source, nil
}

// path returns where a dataset that is not bundled lies. An optional one is looked for in the current folder first.
func (l Library) path(name string) string {
	_, isOptional := study.Optional[name]
	if _, err := os.Stat(name); err != nil && isOptional {
		return filepath.Join(l.Optional, name)
	}
	return name
}

// Reads reports whether a file is one of those that a dataset's name stands for, by whatever path or link.
func (l Library) Reads(name string, file fs.FileInfo) bool {
	if _, isBundled := static.Datasets()[name]; isBundled {
		return false
	}
	found, _ := members(l.path(name)) // Find reports what is missing
	return slices.ContainsFunc(found, func(m member) bool { return os.SameFile(m.info, file) })
}
