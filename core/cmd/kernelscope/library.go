package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"kernelscope/core/disk"
	"kernelscope/core/study"
	"kernelscope/core/table"
	"kernelscope/static"
)

// datasets is the folder given to make as DATASETS. The environment's KERNELSCOPE_DATASETS overrides it.
var datasets string

// library finds the bundled datasets by name, and all others on the file system.
type library struct{}

func (library) Find(_ context.Context, name, _ string) (study.Source, error) {
	source, path := study.Source{Title: filepath.Base(name)}, name
	if bundled, found := static.Datasets()[name]; found {
		source.Files = func(context.Context) ([]table.File, error) {
			data, err := static.Data.ReadFile(bundled)
			return []table.File{{Name: name, Data: data}}, err
		}
		return source, nil
	}
	optional, isOptional := study.Optional[name]
	if _, err := os.Stat(name); err != nil && isOptional {
		folder, set := os.LookupEnv("KERNELSCOPE_DATASETS")
		if !set {
			folder = datasets
		}
		path = filepath.Join(folder, name)
	}
	files, err := disk.Load(path)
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
