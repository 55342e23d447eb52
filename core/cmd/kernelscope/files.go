package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"kernelscope/core/disk"
	"kernelscope/core/internal/list"
	"kernelscope/core/param"
	"kernelscope/core/report"
)

// An outputFile is one that a flag asks for. It is written whole or not at all, never over an input, and its path is
// checked before the work starts.
type outputFile struct {
	flag, path string
	content    func(w io.Writer, result *report.Result) error
}

type outputFiles []outputFile

// outputFiles returns those that are asked for. A flag that writes a file needs only an entry here.
func (o *options) outputFiles(stderr io.Writer, request param.Request) outputFiles {
	all := []outputFile{
		{"save", o.save, writeModel},
		{"svg", o.svg, func(w io.Writer, result *report.Result) error { return o.writeFigure(w, stderr, request, result) }},
	}
	return list.Filter(all, func(f outputFile) bool { return f.path != "" })
}

func writeModel(w io.Writer, result *report.Result) error {
	_, err := w.Write(result.Model)
	return err
}

// check refuses a file that the request reads, that another flag writes, or that cannot be written.
func (files outputFiles) check(library disk.Library, request param.Request) error {
	var earlier []destination
	for _, f := range files {
		to, err := findDestination(f.path)
		if err != nil {
			return f.blame(err)
		}
		for _, input := range request.Cases().Uses() {
			if to.holdsData() && library.Reads(strings.TrimSpace(input.Name), to.existing) {
				return fmt.Errorf("%s would overwrite %s, which is read as %s; name another file", f.flag, f.path, input.Role)
			}
		}
		if other := slices.IndexFunc(earlier, to.isSame); other >= 0 {
			return fmt.Errorf("%s and %s would both write %s; name a file for each", files[other].flag, f.flag, f.path)
		}
		if err := to.probe(); err != nil {
			return f.blame(err)
		}
		earlier = append(earlier, to)
	}
	return nil
}

// write writes each file, even if another fails.
func (files outputFiles) write(result *report.Result) (failures error) {
	for _, f := range files {
		failures = inOneMessage(failures, f.write(result))
	}
	return failures
}

func (f outputFile) write(result *report.Result) error {
	var content bytes.Buffer
	if err := f.content(&content, result); err != nil {
		return err
	}
	to, err := findDestination(f.path) // afresh, as the work may have taken hours
	if err != nil {
		return f.blame(err)
	}
	if err := to.write(content.Bytes()); err != nil {
		return f.blame(err)
	}
	return nil
}

func (f outputFile) blame(err error) error {
	return fmt.Errorf("%s cannot write %s: %w", f.flag, f.path, cause(err))
}

// inOneMessage joins two errors, either of which may be nil.
func inOneMessage(first, second error) error {
	if first == nil || second == nil {
		return cmp.Or(first, second)
	}
	return fmt.Errorf("%w; %w", first, second)
}
