package table

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"kernelscope/core/internal/lazy"
	"kernelscope/core/internal/list"
)

const (
	zipMagic   = "PK\x03\x04"
	gzipMagic  = "\x1f\x8b"
	bzip2Magic = "BZh"
	maxNesting = 4
	maxMembers = 200_000
)

// companion matches the files that come with a download and hold no data.
var companion = lazy.Regexp(`(?i)(^|/)(\.[^/.][^/]*|__MACOSX/.*|(readme|licen[cs]e|sources|batches\.meta|(coarse|fine)_label_names|thumbs\.db|desktop\.ini)[^/]*|[^/]*\.(md|html?|pdf|svg|names))$`)

// IsCompanion reports whether a file in a folder or archive is there for people, not for reading as data.
func IsCompanion(name string) bool { return companion().MatchString(name) }

// DataEntries returns the entries of a folder that make its dataset: its data files or, if it has none, its folders.
func DataEntries[T any](entries []T, name func(T) string, isFolder func(T) bool) []T {
	entries = list.Filter(entries, func(entry T) bool { return !IsCompanion(name(entry)) })
	if files := list.Filter(entries, func(entry T) bool { return !isFolder(entry) }); files != nil {
		return files
	}
	return entries
}

type unpacker struct {
	room        int
	leaves      []File
	keepsCopies bool
}

// unpack opens gzip, bzip2, tar and zip until only data files are left, each once. A workbook stays whole.
func unpack(ctx context.Context, files []File) ([]File, error) {
	u := unpacker{room: MaxUnpackedBytes}
	for _, f := range files {
		if err := CheckFileSize(f.Name, len(f.Data)); err != nil {
			return nil, err
		}
		if len(files) > 1 && IsCompanion(f.Name) {
			continue
		}
		if err := u.open(ctx, f, 0); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	if len(u.leaves) == 0 {
		return nil, errors.New("there is no data file in it")
	}
	return u.leaves, nil
}

// ReadText returns the texts of some files, which may be archives, each from a new line. It also names those it read.
func ReadText(ctx context.Context, files []File, encoding string) (text []byte, names []string, err error) {
	leaves, err := unpack(ctx, files)
	if err != nil {
		return nil, nil, err
	}
	texts := make([][]byte, len(leaves))
	for i, leaf := range leaves {
		if texts[i], err = decode(leaf.Data, encoding); err != nil {
			return nil, nil, err
		}
		if isBinary(texts[i][:min(len(texts[i]), 4096)]) {
			return nil, nil, fmt.Errorf("%s is not a text file", leaf.Name)
		}
		names = append(names, leaf.Name)
	}
	return bytes.Join(texts, []byte("\n")), names, nil
}

// CheckFileSize refuses a file past the limit. Call it before loading one.
func CheckFileSize(name string, size int) error {
	if size > MaxFileBytes {
		return fmt.Errorf("%s has %d MB, and the limit is %d MB", name, size>>20, MaxFileBytes>>20)
	}
	return nil
}

func isTar(data []byte) bool { return len(data) > 512 && string(data[257:262]) == "ustar" }

func isBzip2(data []byte) bool {
	return len(data) > 10 && bytes.HasPrefix(data, []byte(bzip2Magic)) && string(data[4:10]) == "1AY&SY"
}

func isArchive(data []byte) bool {
	return bytes.HasPrefix(data, []byte(gzipMagic)) || bytes.HasPrefix(data, []byte(zipMagic)) || isBzip2(data) || isTar(data)
}

func (u *unpacker) open(ctx context.Context, f File, depth int) error {
	switch {
	case depth > maxNesting || len(u.leaves) > maxMembers:
		return errors.New("the archive has too many files or layers")
	case bytes.HasPrefix(f.Data, []byte(gzipMagic)):
		reader, err := gzip.NewReader(bytes.NewReader(f.Data))
		if err != nil {
			return damaged(err)
		}
		// The trailer states the size, unless the file is cut short; deflate cannot pack beyond 1032 to 1.
		stated := int(binary.LittleEndian.Uint32(f.Data[len(f.Data)-4:]))
		if stated > 1032*len(f.Data) || stated > u.room && stated < 20*len(f.Data) {
			stated = 0
		}
		return u.member(ctx, strings.TrimSuffix(f.Name, ".gz"), reader, stated, depth)
	case isBzip2(f.Data):
		return u.member(ctx, strings.TrimSuffix(f.Name, ".bz2"), bzip2.NewReader(bytes.NewReader(f.Data)), 0, depth)
	case bytes.HasPrefix(f.Data, []byte(zipMagic)):
		return u.openZip(ctx, f, depth)
	case isTar(f.Data):
		return u.openTar(ctx, f, depth)
	}
	u.keep(f)
	return nil
}

// keep adds a file, unless it is a copy of one that is there already, as next to its own download. Equal
// pictures are two rows.
func (u *unpacker) keep(f File) {
	const mostCompared = 1000
	isCopy := func(leaf File) bool { return bytes.Equal(leaf.Data, f.Data) }
	if u.keepsCopies || isPicture(f) || !slices.ContainsFunc(u.leaves[:min(len(u.leaves), mostCompared)], isCopy) {
		u.leaves = append(u.leaves, f)
	}
}

func (u *unpacker) openZip(ctx context.Context, f File, depth int) error {
	archive, err := zip.NewReader(bytes.NewReader(f.Data), int64(len(f.Data)))
	if err != nil {
		return damaged(err)
	}
	for _, member := range archive.File {
		switch member.Name {
		case "xl/workbook.xml":
			u.keep(f)
			return nil
		case "archive/data.pkl":
			return errors.New("this is a PyTorch file; load it with torch.load, " + fromNumPy)
		case "content.xml", "word/document.xml", "Index/Document.iwa", "xl/workbook.bin":
			return errors.New("this is an office document that Kernelscope does not read; save the table as xlsx or CSV")
		}
	}
	for _, member := range archive.File {
		if member.FileInfo().IsDir() || IsCompanion(member.Name) {
			continue
		}
		reader, err := member.Open()
		if err != nil {
			return damaged(err)
		}
		if err := u.member(ctx, f.Name+"/"+member.Name, reader, int(min(member.UncompressedSize64, 1<<40)), depth); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) openTar(ctx context.Context, f File, depth int) error {
	source := bytes.NewReader(f.Data)
	archive := tar.NewReader(source)
	for {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return damaged(err)
		case header.Typeflag != tar.TypeReg || IsCompanion(header.Name):
			continue
		case header.Size > int64(source.Len()):
			return damaged(io.ErrUnexpectedEOF)
		}
		content := f.Data[len(f.Data)-source.Len():][:header.Size] // in place: a tar is not compressed
		if err := u.open(ctx, File{f.Name + "/" + header.Name, content}, depth+1); err != nil {
			return err
		}
	}
}

func (u *unpacker) member(ctx context.Context, name string, reader io.Reader, stated, depth int) error {
	tooLarge := fmt.Errorf("it unpacks to more than the limit of %d MB", MaxUnpackedBytes>>20)
	if stated > u.room {
		return tooLarge
	}
	content := bytes.NewBuffer(make([]byte, 0, stated+bytes.MinRead))
	for {
		n, err := io.CopyN(content, reader, 1<<20)
		if u.room -= int(n); u.room < 0 {
			return tooLarge
		}
		if errors.Is(err, io.EOF) {
			return u.open(ctx, File{name, content.Bytes()}, depth+1)
		}
		if err != nil {
			return damaged(err)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}

func damaged(err error) error {
	return fmt.Errorf("the archive is damaged or cut short (%w); download it again", err)
}
