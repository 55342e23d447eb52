// Package disk is the native host of the studies: it loads datasets from the file system.
package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"kernelscope/core/table"
)

// Load reads a file, the files in a folder, a comma-separated list of either, or "-" for standard input.
func Load(name string) (files []table.File, err error) {
	paths := []string{name}
	if _, err := os.Stat(name); err != nil {
		paths = strings.Split(name, ",")
	}
	total, names := 0, map[string]string{}
	for len(paths) > 0 {
		path := paths[0]
		paths = paths[1:]
		file := os.Stdin
		if path != "-" {
			if file, err = os.Open(path); err != nil {
				return nil, err
			}
		}
		data, inside, err := read(file, total)
		if err = errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
		for _, entry := range table.DataEntries(inside, fs.DirEntry.Name, fs.DirEntry.IsDir) {
			inner := filepath.Join(path, entry.Name())
			paths, names[inner] = append(paths, inner), strings.TrimPrefix(names[path]+"/"+entry.Name(), "/")
		}
		if total += len(data); data != nil {
			files = append(files, table.File{Name: cmp.Or(names[path], filepath.Base(path)), Data: data})
		}
	}
	if files == nil {
		return nil, fmt.Errorf("the folder %s has no data file in it", name)
	}
	return files, nil
}

// read returns a file's content or a folder's entries. What has been loaded before counts towards the limit.
func read(file *os.File, loaded int) (data []byte, entries []fs.DirEntry, err error) {
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, nil, err
	case info.IsDir():
		entries, err = os.ReadDir(file.Name())
		return nil, entries, err
	case !info.Mode().IsRegular():
		data, err = io.ReadAll(io.LimitReader(file, table.MaxFileBytes+1<<20))
		return data, nil, errors.Join(err, table.CheckFileSize(file.Name(), loaded+len(data)))
	}
	if err := table.CheckFileSize(file.Name(), loaded+int(info.Size())); err != nil {
		return nil, nil, err
	}
	data = make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, nil, err
}
