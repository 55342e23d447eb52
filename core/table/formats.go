package table

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kernelscope/core/internal/lazy"
)

const (
	fromPandas = "load it with pandas, and save it with to_csv"
	fromNumPy  = "and save its arrays with numpy.savez"
	aPickle    = "a Python pickle; load it in Python, " + fromNumPy + ". For CIFAR, download the binary version"
)

// foreign says, by their first bytes, what the files are that are not read, and how to convert them.
var foreign = map[string]string{
	"\xD0\xCF\x11\xE0": "an old or password-protected Excel workbook; save it as xlsx or CSV",
	"\x80\x02":         aPickle, "\x80\x03": aPickle, "\x80\x04": aPickle, "\x80\x05": aPickle,
	"MATLAB ":         "a MATLAB file; save it with writematrix, or load it with scipy.io.loadmat, " + fromNumPy,
	"\x89HDF":         "an HDF5 file; load it with h5py, " + fromNumPy,
	"PAR1\x15":        "a Parquet file; " + fromPandas,
	"ARROW1":          "a Feather file; " + fromPandas,
	"$FL2":            "an SPSS file; " + fromPandas,
	"<stata_dta>":     "a Stata file; " + fromPandas,
	"SQLite format 3": "an SQLite database; export a table as CSV",
	"RDX2\n":          "an R data file; save the table with write.csv", "RDX3\n": "an R data file; save the table with write.csv", "X\n\x00\x00": "an R data file; save the table with write.csv",
	"%PDF-":      "a PDF document; copy its table into a spreadsheet, and save that",
	"\xFD7zXZ":   "packed with xz; unpack it first",
	"7z\xBC":     "packed with 7-Zip; unpack it first",
	"Rar!\x1A":   "packed with RAR; unpack it first",
	"(\xB5/\xFD": "packed with Zstandard; unpack it first",

	"version https://git-lfs": "a Git LFS pointer; fetch the file itself",
}

var webPage = lazy.Regexp(`(?i)^\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body)`)

// An UnreadableError says that a file is in no format that is read, whatever the options.
type UnreadableError string

func (e UnreadableError) Error() string { return string(e) }

// decode turns bytes into UTF-8. Bytes that are none stay as they are, so that two such words remain two.
func decode(data []byte, encoding string) ([]byte, error) {
	decoder := transform.Nop.(transform.Transformer)
	if page := codePages[encoding]; page != nil {
		decoder = page.NewDecoder()
	} else if len(data) == 0 || data[0] < 0xEF { // no byte-order mark, so a copy would be the same
		return data, nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(decoder), data)
	return text, err
}

// plainText decodes a file that is in none of the binary formats that are read.
func plainText(data []byte, encoding string) ([]byte, error) {
	for magic, what := range foreign {
		if bytes.HasPrefix(data, []byte(magic)) {
			return nil, UnreadableError("this is " + what)
		}
	}
	text, err := decode(data, encoding)
	head := text[:min(len(text), 4096)]
	switch {
	case err != nil:
		return nil, err
	case len(text) == 0:
		return nil, UnreadableError("the file is empty")
	case webPage().Match(head):
		return nil, UnreadableError("this is a web page, not data; download the file again")
	case isBinary(head):
		return nil, UnreadableError("this is not a format that Kernelscope reads (text, xlsx, ARFF, NPY, NPZ, IDX, CIFAR, LIBSVM, PNG, JPEG), or it is cut short")
	case isJSON(text):
		return nil, UnreadableError("this is JSON; load it with pandas.read_json, and save it with to_csv")
	}
	return text, nil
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

// isJSON reports whether a text starts with an array or an object that is well formed for a few tokens.
func isJSON(text []byte) bool {
	const enough = 6 // more than a title such as [1] has
	decoder := jsontext.NewDecoder(bytes.NewReader(text[:min(len(text), 1<<16)]))
	if kind := decoder.PeekKind(); kind != '[' && kind != '{' {
		return false
	}
	for tokens := 1; tokens <= enough; tokens++ {
		if _, err := decoder.ReadToken(); err != nil {
			return false
		}
		if decoder.StackDepth() == 0 {
			return tokens > 3
		}
	}
	return true
}

// Check returns an error if no options can make a dataset or a text of these files. It looks only at their starts,
// and opens only small archives.
func Check(ctx context.Context, files []File) error {
	const smallArchive = 4 << 20
	if !slices.ContainsFunc(files, func(f File) bool { return len(f.Data) > smallArchive }) {
		var err error
		if files, err = unpack(ctx, files); err != nil {
			return err
		}
	}
	for _, f := range files {
		if isArchive(f.Data) || isArray(f.Data) || isPicture(f) && len(files) > 1 || len(files) > 1 && IsCompanion(f.Name) {
			continue
		}
		if _, err := plainText(f.Data[:min(len(f.Data), 1<<16)], ""); isPicture(f) || errors.As(err, new(UnreadableError)) {
			return fmt.Errorf("%s: %w", f.Name, cmp.Or(checkNotPicture(f), err))
		}
	}
	return nil
}

func checkNotPicture(f File) error {
	if isPicture(f) {
		return UnreadableError("this is one picture; a dataset is a folder of them, with a subfolder for each class")
	}
	return nil
}

// noteEncoding says where a text is not UTF-8.
func (t *Table) noteEncoding(text []byte, options Options) {
	if utf8.Valid(text) {
		return
	}
	s := scanner{text: text}
	for utf8.Valid(s.rawLine()) {
	}
	d := doubtf("line %d is not UTF-8, so some of its letters cannot be shown", s.ended)
	options.offerWestern(d)
	t.Doubts = append(t.Doubts, d)
}

// checkLikeEncoding refuses a file that reads in two ways: in the first file's code page, and as UTF-8.
func checkLikeEncoding(data, text []byte, options Options) error {
	const byteOrderMark = "\uFEFF"
	if !options.LikeEncoding || bytes.Equal(bytes.TrimPrefix(data, []byte(byteOrderMark)), text) || !utf8.Valid(data) {
		return nil
	}
	d := doubtf("the file that was fitted is in %s, but this one may be UTF-8, which gives other letters", options.Encoding)
	options.offer(d, EncodingOption, Encodings[0], "read it as UTF-8")
	options.offer(d, EncodingOption, options.Encoding, "read it like the file that was fitted")
	return d
}
