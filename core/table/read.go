package table

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kernelscope/core/internal/lazy"
)

// A File is a name and its content.
type File struct {
	Name string
	Data []byte
}

// Options settle what a file leaves open. The zero value decides everything from the content.
type Options struct {
	Separator byte   // ' ' means runs of blanks
	Decimal   byte   // '.' or ','
	Header    string // "yes" or "no"
	Part      string // the sheet of a workbook, or a word in the names of the files or arrays to read
}

// A WorkbookFunc converts one sheet of an xlsx file, or its first with data, to comma-separated text. It also
// returns that sheet's name, followed by the others'.
type WorkbookFunc func(ctx context.Context, data []byte, sheet string) (text []byte, sheets []string, err error)

// Read reads one dataset from its files: a table, features and labels apart, or an archive or download of them.
func Read(ctx context.Context, files []File, options Options, workbook WorkbookFunc) (*Table, error) {
	leaves, err := unpack(ctx, files)
	if err != nil {
		return nil, err
	}
	leaves, skipped, err := trainingSplit(leaves, options.Part)
	if err != nil {
		return nil, err
	}
	var parts []*Table
	for _, leaf := range leaves {
		part, err := parse(ctx, leaf.Data, options, workbook)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", leaf.Name, err)
		}
		part.Name = leaf.Name
		parts = append(parts, part)
	}
	t, err := assemble(parts)
	if err != nil {
		return nil, err
	}
	if len(skipped) > 0 {
		t.notef("Not read: %s.", strings.Join(skipped, ", "))
	}
	return t, nil
}

func decode(data []byte) ([]byte, error) {
	if len(data) == 0 || data[0] < 0xEF { // no byte order mark, so a copy would be the same
		return data, nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

var (
	webPage   = lazy.Regexp(`(?i)^\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body)`)
	notTables = map[string]string{
		"\xD0\xCF\x11\xE0": "an old or password-protected Excel workbook; save it as xlsx or CSV",
		"\x80\x02}":        "a Python pickle; for CIFAR-10, download the binary version",
		"\x80\x04\x95":     "a Python pickle; save it with numpy.save or as CSV",
		"%PDF-":            "a PDF document", "PAR1": "a Parquet file; save it as CSV", "\x89HDF": "an HDF5 file; save it as NPZ",
		"\x89PNG": "a picture", "\xFF\xD8\xFF": "a picture", "\xFD7zXZ": "packed with xz; unpack it first",
		"version https://git-lfs": "a Git LFS pointer; fetch the file itself", "{\"": "JSON; save it as CSV", "[{": "JSON; save it as CSV",
	}
)

func parse(ctx context.Context, data []byte, options Options, workbook WorkbookFunc) (*Table, error) {
	switch {
	case bytes.HasPrefix(data, []byte(npyMagic)):
		return readNPY(data)
	case bytes.HasPrefix(data, []byte(zipMagic)): // unpack has left it whole
		return readWorkbook(ctx, data, options, workbook)
	case isCIFAR(data):
		return readCIFAR(data), nil
	case isIDX(data):
		return readIDX(data)
	}
	for magic, what := range notTables {
		if bytes.HasPrefix(data, []byte(magic)) {
			return nil, fmt.Errorf("this is %s", what)
		}
	}
	text, err := decode(data)
	head := text[:min(len(text), 4096)]
	switch {
	case err != nil:
		return nil, err
	case webPage().Match(head):
		return nil, errors.New("this is a web page, not data; download the file again")
	case isBinary(head):
		return nil, errors.New("this is not a format that Kernelscope reads (text, xlsx, NPY, NPZ, IDX, CIFAR-10, LIBSVM), or it is cut short")
	case isLIBSVM(text):
		return readLIBSVM(ctx, text)
	}
	return readText(ctx, text, options)
}

func isBinary(head []byte) bool {
	control := 0
	for _, b := range head {
		if b < '\t' || b > '\r' && b < 0x1A {
			control++
		}
	}
	return control > 2+len(head)/100
}

func readWorkbook(ctx context.Context, data []byte, options Options, workbook WorkbookFunc) (*Table, error) {
	text, sheets, err := workbook(ctx, data, options.Part)
	if err != nil {
		return nil, err
	}
	options.Separator = ','
	t, err := readText(ctx, text, options)
	if err != nil {
		return nil, fmt.Errorf("sheet %s: %w", sheets[0], err)
	}
	if t.Format = "xlsx"; len(sheets) > 1 {
		t.notef("Read the sheet %s. Set part to read another: %s.", sheets[0], strings.Join(sheets[1:], ", "))
	}
	return t, nil
}

var (
	testSplit = lazy.Regexp(`(?i)(^|[^a-z])(test|t10k|val|valid|validation)([^a-z]|$)`)
	labelName = lazy.Regexp(`(?i)(^|[^a-z])(y|labels?|targets?|class(es)?)([^a-z]|$)`)
)

// trainingSplit keeps the files that the part names, or else those that are not a test split.
func trainingSplit(files []File, part string) (kept []File, skipped []string, err error) {
	if len(files) == 1 {
		return files, nil, nil
	}
	for _, f := range files {
		name := strings.ToLower(path.Base(f.Name))
		isTest := testSplit().MatchString(name)
		if part == "" && !isTest || part == "test" && isTest || part != "" && strings.Contains(name, strings.ToLower(part)) {
			kept = append(kept, f)
		} else {
			skipped = append(skipped, path.Base(f.Name))
		}
	}
	switch {
	case kept != nil:
		return kept, skipped, nil
	case part != "":
		return nil, nil, fmt.Errorf("no part is named %s; there are %s", part, strings.Join(skipped, ", "))
	}
	return files, nil, nil
}

// assemble makes one table of several: batches end to end, or features with their labels.
func assemble(parts []*Table) (*Table, error) {
	if !slices.ContainsFunc(parts, func(t *Table) bool { return t.Format != cifarFormat }) && len(parts) > 1 {
		return joinCIFAR(parts), nil
	}
	rank := func(t *Table) int {
		if labelName().MatchString(path.Base(t.Name)) {
			return 0
		}
		return min(len(t.Columns), 2)
	}
	slices.SortStableFunc(parts, func(a, b *Table) int {
		return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(b.Rows*len(b.Columns), a.Rows*len(a.Columns)))
	})
	features := parts[0]
	var labels, others []*Table
	var described []string
	for i, part := range parts {
		described = append(described, fmt.Sprintf("%s (%d by %d)", path.Base(part.Name), part.Rows, len(part.Columns)))
		switch {
		case i == 0:
		case part.Rows == features.Rows && len(part.Columns) == 1:
			labels = append(labels, part)
		default:
			others = append(others, part)
		}
	}
	// Arrays that plainly do not belong together can be passed over; anything else might be the wrong choice.
	doubtful := slices.ContainsFunc(others, func(t *Table) bool {
		return t.Format != npyFormat && t.Format != idxFormat || t.Rows == features.Rows || labels == nil && rank(t) == 0
	})
	if doubtful || len(labels) > 1 {
		return nil, fmt.Errorf("cannot tell how these make one dataset: %s; features and labels need the same number of rows, and part picks files by name", strings.Join(described, ", "))
	}
	for _, other := range others {
		features.notef("Not read: %s. Set part to its name to read it.", path.Base(other.Name))
	}
	if labels != nil {
		if features.Find(Label) != nil {
			return nil, fmt.Errorf("%s already has a label column, so %s cannot add one", features.Name, labels[0].Name)
		}
		label := labels[0].Columns[0]
		label.Name, label.Unnamed = Label, false
		features.Columns = append([]Column{label}, features.Columns...)
		features.Notes = append(features.Notes, labels[0].Notes...)
	}
	return features, nil
}
