package table

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"kernelscope/core/internal/list"
	"kernelscope/core/linalg"
)

// ModelMarker is the array by which an NPZ file is known for a saved model.
const ModelMarker = "kernelscope_model"

// An Array is one of an NPZ file: a matrix of numbers, or a list of texts.
type Array struct {
	Numbers linalg.Matrix
	Texts   []string
	IsList  bool // it has one axis; its numbers are one row
}

// NumberList returns an array with one axis.
func NumberList(numbers ...float64) Array {
	return Array{Numbers: linalg.Shape(numbers, 1, len(numbers)), IsList: true}
}

// TextList returns an array of texts.
func TextList(texts ...string) Array { return Array{Texts: append([]string{}, texts...), IsList: true} }

func (a Array) npy() []byte {
	kind, shape := "<f8", fmt.Sprintf("%d, %d", a.Numbers.Rows, a.Numbers.Cols)
	data, _ := binary.Append(nil, binary.LittleEndian, a.Numbers.Clone().Data) // numbers always encode
	if a.IsList {
		shape = fmt.Sprint(a.Numbers.Cols+len(a.Texts), ",")
	}
	if a.Texts != nil {
		length := slices.Max(append(list.Map(a.Texts, utf8.RuneCountInString), 1))
		kind = fmt.Sprint("<U", length)
		for _, text := range a.Texts {
			runes := make([]rune, length)
			copy(runes, []rune(text))
			data, _ = binary.Append(data, binary.LittleEndian, runes)
		}
	}
	const preamble, alignment = 10, 64
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", kind, shape)
	header += strings.Repeat(" ", linalg.RoundUp(preamble+len(header)+1, alignment)-preamble-len(header)-1) + "\n"
	return slices.Concat(binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header))), []byte(header), data)
}

// WriteNPZ returns a file that numpy.load opens without pickles.
func WriteNPZ(arrays map[string]Array) ([]byte, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store})
		if err == nil {
			_, err = member.Write(arrays[name].npy())
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return packed.Bytes(), err
}

// ReadNPZ is the inverse of WriteNPZ. It passes over members that are no arrays.
func ReadNPZ(ctx context.Context, file File) (map[string]Array, error) {
	u := unpacker{room: MaxUnpackedBytes, keepsCopies: true}
	if err := u.open(ctx, file, 0); err != nil {
		return nil, err
	}
	arrays := map[string]Array{}
	for _, leaf := range list.Filter(u.leaves, func(f File) bool { return bytes.HasPrefix(f.Data, []byte(npyMagic)) }) {
		raw, err := parseNPY(leaf.Data)
		if err == nil {
			arrays[strings.TrimSuffix(path.Base(leaf.Name), ".npy")], err = raw.whole()
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path.Base(leaf.Name), err)
		}
	}
	return arrays, nil
}

func (a array) whole() (whole Array, err error) {
	var levels []string
	decode, size := a.anyDecoder(&levels)
	if whole.IsList = len(a.shape) == 1; whole.IsList {
		a.shape = []int{1, a.shape[0]}
	}
	if decode == nil || len(a.shape) != 2 || slices.Max(a.shape) > MaxNumbers || a.shape[0]*a.shape[1]*size != len(a.data) {
		return whole, fmt.Errorf("its type %s or its size is not as expected", a.kind)
	}
	whole.Numbers = linalg.New(a.shape[0], a.shape[1])
	a.each(a.shape[0], a.shape[1], func(to, from int) { whole.Numbers.Data[to] = decode(a.data[from*size:]) })
	if a.isText() {
		return TextList(list.Map(whole.Numbers.Data, func(code float64) string { return levels[int(code)] })...), nil
	}
	return whole, nil
}

func isModel(leaves []File) bool {
	return slices.ContainsFunc(leaves, func(f File) bool { return path.Base(f.Name) == ModelMarker+".npy" })
}

// ModelEndBytes is how much of a file's end EndsAsModel needs.
const ModelEndBytes = 1 << 14

// EndsAsModel tells a saved model from a dataset without reading it whole: a zip ends with the names of its members.
func EndsAsModel(end []byte) bool {
	const entryMagic = "PK\x01\x02"
	_, directory, _ := bytes.Cut(end, []byte(entryMagic))
	return bytes.Contains(directory, []byte(ModelMarker+".npy"))
}
