package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kernelscope/core/internal/list"
	"kernelscope/core/table/sheet"
)

// A File is a name and its content.
type File struct {
	Name string
	Data []byte
}

// A WorkbookFunc reads the named sheet of an xlsx file, or its first with a table.
type WorkbookFunc func(ctx context.Context, data []byte, name string) (sheet.Sheet, error)

// Read reads one dataset from its files: a table, features and labels apart, or an archive or download of them.
func Read(ctx context.Context, files []File, options Options, workbook WorkbookFunc) (*Table, error) {
	leaves, err := unpack(ctx, files)
	if err != nil {
		return nil, err
	}
	if isModel(leaves) {
		return nil, errors.New("this is a saved model, not a dataset; give it to predict as the model")
	}
	t, err := readLeaves(ctx, leaves, options, workbook)
	if options.PartIsOptional && errors.As(err, new(noPartError)) {
		options.Part = ""
		t, err = readLeaves(ctx, leaves, options, workbook)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return t, err
}

func readLeaves(ctx context.Context, leaves []File, options Options, workbook WorkbookFunc) (t *Table, err error) {
	pictures := list.Filter(leaves, isPicture)
	if len(pictures) > 1 && 2*len(pictures) > len(leaves) {
		leaves = pictures
	}
	leaves, skipped, err := trainingSplit(leaves, options)
	if err != nil {
		return nil, err
	}
	if len(leaves) > 1 && list.All(leaves, isPicture) {
		t, err = readPictures(ctx, leaves)
	} else {
		t, err = readParts(ctx, leaves, options, workbook)
	}
	if err == nil && len(skipped) > 0 {
		t.notef("Not read: %s.", someOf(skipped))
	}
	return t, err
}

// someOf lists the first few names.
func someOf(names []string) string {
	const most = 12
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func readParts(ctx context.Context, leaves []File, options Options, workbook WorkbookFunc) (*Table, error) {
	var parts []*Table
	for _, leaf := range leaves {
		part, err := parse(ctx, leaf, options, workbook)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", leaf.Name, err)
		}
		part.Name = leaf.Name
		parts = append(parts, part)
	}
	return assemble(parts)
}

func parse(ctx context.Context, f File, options Options, workbook WorkbookFunc) (*Table, error) {
	switch {
	case bytes.HasPrefix(f.Data, []byte(npyMagic)):
		return readNPY(f.Data)
	case bytes.HasPrefix(f.Data, []byte(zipMagic)): // unpack has left it whole
		return readWorkbook(ctx, f.Data, options, workbook)
	case cifarLabels(f.Data) > 0:
		return readCIFAR(f.Data, cifarLabels(f.Data)), nil
	case isIDX(f.Data):
		return readIDX(f.Data)
	case isPicture(f):
		return nil, checkNotPicture(f)
	}
	text, err := plainText(f.Data, options.Encoding)
	if err != nil {
		return nil, err
	}
	if err := checkLikeEncoding(f.Data, text, options); err != nil {
		return nil, err
	}
	t, err := parseText(ctx, text, options)
	if err != nil {
		return nil, err
	}
	t.noteEncoding(text, options)
	return t, nil
}

func parseText(ctx context.Context, text []byte, options Options) (*Table, error) {
	switch {
	case arffStart().Match(text[:min(len(text), 1<<18)]):
		return readARFF(ctx, text, options)
	case isLIBSVM(text):
		return readLIBSVM(ctx, text)
	}
	return readDelimited(ctx, scanner{text: text}, options)
}

func readWorkbook(ctx context.Context, data []byte, options Options, workbook WorkbookFunc) (*Table, error) {
	s, err := workbook(ctx, data, options.Part)
	if err != nil {
		return nil, err
	}
	if s.Name == "" {
		return nil, noPartError(fmt.Sprintf("there is no sheet named %s; there are %s", options.Part, someOf(s.Names)))
	}
	t, err := readDelimited(ctx, sheetScanner(s.Rows), options)
	if err != nil {
		return nil, fmt.Errorf("sheet %s: %w", s.Name, err)
	}
	t.Format, t.Layout.Part, t.Layout.Parts = "xlsx", s.Name, s.Names
	if others := slices.DeleteFunc(slices.Clone(s.Names), func(name string) bool { return name == s.Name }); len(others) > 0 {
		t.notef("Read the sheet %s. Set %s to read another: %s.", s.Name, marked(options.Prefix+PartOption), someOf(others))
	}
	return t, nil
}

// A noPartError says that the files have no sheet or part of the name that was asked for.
type noPartError string

func (e noPartError) Error() string { return string(e) }
