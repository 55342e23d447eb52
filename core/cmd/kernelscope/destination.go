package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
)

// A destination is where an output's path leads. A file is replaced in one step, so that it is always whole. A stream,
// such as a pipe or a terminal, cannot be replaced and is written straight to.
type destination struct {
	path     string      // of a file, with its symbolic links followed
	existing fs.FileInfo // nil if nothing is there yet
}

func findDestination(path string) (d destination, err error) {
	d.path = path
	d.existing, err = os.Stat(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return d, err
	case err == nil && d.existing.IsDir():
		return d, errors.New("it is a folder; name a file")
	case d.isStream():
		return d, nil
	}
	d.path, err = followLinks(path)
	return d, err
}

// followLinks is filepath.EvalSymlinks for a file that need not exist yet. Its links must not go round in a circle.
func followLinks(path string) (string, error) {
	folder, name := filepath.Split(path)
	realFolder, err := filepath.EvalSymlinks(cmp.Or(folder, "."))
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("there is no folder %s", folder)
	}
	if err != nil {
		return "", err
	}
	path = filepath.Join(realFolder, name)
	target, err := os.Readlink(path)
	if err != nil { // it is no link
		return path, nil
	}
	if !filepath.IsAbs(target) {
		target = realFolder + string(filepath.Separator) + target // Join would cancel a ".." that follows a link
	}
	return followLinks(target)
}

// holdsData reports whether writing would destroy anything.
func (d destination) holdsData() bool { return d.existing != nil && d.existing.Mode().IsRegular() }

func (d destination) isStream() bool {
	isSpecial := d.existing != nil && !d.existing.Mode().IsRegular()
	return isSpecial || d.standardStream() != nil
}

// standardStream returns the command's own output or error stream, if that is the destination. It may have been
// redirected to a file, and replacing that would lose all else that is printed.
func (d destination) standardStream() *os.File {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := stream.Stat(); err == nil && os.SameFile(info, d.existing) {
			return stream
		}
	}
	return nil
}

func (d destination) isSame(other destination) bool {
	if d.existing != nil || other.existing != nil {
		return os.SameFile(d.existing, other.existing)
	}
	folder, _ := os.Stat(filepath.Dir(d.path)) // one that has gone is the same as no other
	otherFolder, _ := os.Stat(filepath.Dir(other.path))
	return os.SameFile(folder, otherFolder) && isSameName(filepath.Base(d.path), filepath.Base(other.path))
}

func isSameName(a, b string) bool {
	const ignoresCase = runtime.GOOS == "windows" || runtime.GOOS == "darwin"
	return a == b || ignoresCase && strings.EqualFold(a, b)
}

// probe finds out whether write would be allowed, and changes nothing.
func (d destination) probe() error {
	if d.isStream() { // to open a pipe and close it would end its reader's input
		return nil
	}
	if d.existing != nil { // a rename would replace even a file that is read-only
		file, err := os.OpenFile(d.path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		if err := file.Close(); err != nil {
			return err
		}
	}
	draft, err := d.createDraft()
	if err != nil {
		return err
	}
	return cmp.Or(draft.Close(), os.Remove(draft.Name()))
}

// createDraft makes a hidden file in the same folder, since a rename cannot cross file systems.
func (d destination) createDraft() (*os.File, error) {
	permissions := fs.FileMode(0o644)
	if d.existing != nil {
		permissions = d.existing.Mode().Perm()
	}
	folder := filepath.Dir(d.path)
	draft, err := os.OpenFile(filepath.Join(folder, ".kernelscope-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	if err != nil {
		return nil, fmt.Errorf("no file can be made in the folder %s: %w", folder, cause(err))
	}
	return draft, nil
}

func (d destination) write(content []byte) error {
	if stream := d.standardStream(); stream != nil {
		_, err := stream.Write(content)
		return err
	}
	if d.isStream() {
		return os.WriteFile(d.path, content, 0o644)
	}
	return d.replace(content)
}

func (d destination) replace(content []byte) error {
	interrupts := make(chan os.Signal, 1) // caught, as even a second one must not leave the draft behind
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	draft, err := d.createDraft()
	if err != nil {
		return err
	}
	err = d.fill(draft, content)
	err = cmp.Or(err, draft.Close())
	if err == nil {
		err = os.Rename(draft.Name(), d.path)
	}
	if err != nil {
		_ = os.Remove(draft.Name()) // the first failure is the one to report
	}
	return err
}

func (d destination) fill(draft *os.File, content []byte) error {
	if _, err := draft.Write(content); err != nil {
		return err
	}
	if d.existing != nil { // the umask may have taken some of its permissions away
		if err := draft.Chmod(d.existing.Mode().Perm()); err != nil {
			return err
		}
	}
	return draft.Sync()
}

// cause drops the path from an error of the file system: it may be the draft's, which means nothing to the user.
func cause(err error) error {
	if failure, is := errors.AsType[*fs.PathError](err); is {
		return failure.Err
	}
	if failure, is := errors.AsType[*os.LinkError](err); is {
		return failure.Err
	}
	return err
}
