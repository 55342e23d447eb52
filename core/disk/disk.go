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

	"kernelscope/core/internal/list"
	"kernelscope/core/table"
)

// standardInput is the name that stands for it.
const standardInput = "-"

// A member is one file of a dataset.
type member struct {
	path string
	name string // within the folder that was named; empty for a file that was named itself
	info fs.FileInfo
}

// members lists the files that a name stands for, without reading them. With an error it still lists all that it can.
func members(name string) (found []member, firstErr error) {
	waiting := []member{{path: name}}
	if _, err := os.Stat(name); err != nil {
		waiting = list.Map(strings.Split(name, ","), func(path string) member { return member{path: path} })
	}
	for len(waiting) > 0 {
		next := waiting[0]
		waiting = waiting[1:]

		var err error
		next.info, err = stat(next.path)
		switch {
		case err != nil:
		case next.info.IsDir():
			var inside []member
			inside, err = next.inside()
			waiting = append(waiting, inside...)
		default:
			found = append(found, next)
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return found, firstErr
}

func stat(path string) (fs.FileInfo, error) {
	if path == standardInput {
		return os.Stdin.Stat()
	}
	return os.Stat(path)
}

// inside returns those entries of a folder that belong to its dataset.
func (m member) inside() ([]member, error) {
	entries, err := os.ReadDir(m.path)
	entries = table.DataEntries(entries, fs.DirEntry.Name, fs.DirEntry.IsDir)
	return list.Map(entries, func(entry fs.DirEntry) member {
		return member{path: filepath.Join(m.path, entry.Name()), name: strings.TrimPrefix(m.name+"/"+entry.Name(), "/")}
	}), err
}

// Load reads a file, the files in a folder, a comma-separated list of either, or "-" for standard input.
func Load(name string) (files []table.File, err error) {
	found, err := members(name)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, fmt.Errorf("the folder %s has no data file in it", name)
	}
	loaded := 0
	for _, m := range found {
		data, err := m.read(loaded)
		if err != nil {
			return nil, err
		}
		loaded += len(data)
		files = append(files, table.File{Name: cmp.Or(m.name, filepath.Base(m.path)), Data: data})
	}
	return files, nil
}

// read returns the file's content. What has been loaded before counts towards the limit.
func (m member) read(loaded int) (data []byte, err error) {
	file := os.Stdin
	if m.path != standardInput {
		if file, err = os.Open(m.path); err != nil {
			return nil, err
		}
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	if !m.info.Mode().IsRegular() {
		data, err = io.ReadAll(io.LimitReader(file, table.MaxFileBytes+1<<20))
		return data, errors.Join(err, table.CheckFileSize(file.Name(), loaded+len(data)))
	}
	if err := table.CheckFileSize(file.Name(), loaded+int(m.info.Size())); err != nil {
		return nil, err
	}
	data = make([]byte, m.info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}
