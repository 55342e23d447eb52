package table

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kernelscope/core/internal/lazy"
	"kernelscope/core/internal/list"
)

const (
	npyMagic  = "\x93NUMPY"
	npyFormat = "NPY"
	idxFormat = "IDX"
)

// An array is the content of an NPY or IDX file.
type array struct {
	kind    string // NumPy's: a letter and a size in bytes
	order   binary.ByteOrder
	shape   []int
	fortran bool
	data    []byte
}

var npyHeader = []func() *regexp.Regexp{
	lazy.Regexp(`'descr':\s*'([<>|=]?)(\w+)'`),
	lazy.Regexp(`'fortran_order':\s*(True|False)`),
	lazy.Regexp(`'shape':\s*\(([\d\s,L]*)\)`),
}

func readNPY(data []byte) (*Table, error) {
	a, err := parseNPY(data)
	if err != nil {
		return nil, err
	}
	return a.table(npyFormat)
}

func parseNPY(data []byte) (a array, err error) {
	if len(data) < 12 {
		return a, errors.New("the NPY header is cut short")
	}
	start, length := 10, int(binary.LittleEndian.Uint16(data[8:]))
	if data[6] >= 2 {
		start, length = 12, int(binary.LittleEndian.Uint32(data[8:]))
	}
	if start+length > len(data) {
		return a, errors.New("the NPY header is cut short")
	}
	header := string(data[start : start+length])
	descr, order, shape := npyHeader[0]().FindStringSubmatch(header), npyHeader[1]().FindStringSubmatch(header), npyHeader[2]().FindStringSubmatch(header)
	if descr == nil || order == nil || shape == nil {
		return a, errors.New("only NPY arrays of plain numbers or text are read, not records or dates")
	}
	a = array{kind: descr[2], order: binary.LittleEndian, fortran: order[1] == "True", data: data[start+length:]}
	if descr[1] == ">" {
		a.order = binary.BigEndian
	}
	for _, field := range strings.FieldsFunc(shape[1], func(r rune) bool { return r < '0' }) {
		size, _ := strconv.Atoi(strings.TrimSuffix(field, "L")) // one too large to parse stays too large
		a.shape = append(a.shape, size)
	}
	return a, nil
}

var idxKinds = map[byte]string{0x08: "u1", 0x09: "i1", 0x0B: "i2", 0x0C: "i4", 0x0D: "f4", 0x0E: "f8"}

func isIDX(data []byte) bool {
	return len(data) >= 4 && data[0] == 0 && data[1] == 0 && idxKinds[data[2]] != "" && data[3] >= 1 && data[3] <= 4
}

func readIDX(data []byte) (*Table, error) {
	start := 4 + 4*int(data[3])
	if len(data) < start {
		return nil, errors.New("the IDX header is cut short")
	}
	a := array{kind: idxKinds[data[2]], order: binary.BigEndian, data: data[start:]}
	for at := 4; at < start; at += 4 {
		a.shape = append(a.shape, int(binary.BigEndian.Uint32(data[at:])))
	}
	return a.table(idxFormat)
}

// decoder returns the function that reads one element, and the element's size.
func (a array) decoder() (decode func([]byte) float64, size int) {
	o := a.order
	decode = map[string]func([]byte) float64{
		"b1": func(b []byte) float64 { return float64(min(b[0], 1)) },
		"u1": func(b []byte) float64 { return float64(b[0]) },
		"i1": func(b []byte) float64 { return float64(int8(b[0])) },
		"u2": func(b []byte) float64 { return float64(o.Uint16(b)) },
		"i2": func(b []byte) float64 { return float64(int16(o.Uint16(b))) },
		"u4": func(b []byte) float64 { return float64(o.Uint32(b)) },
		"i4": func(b []byte) float64 { return float64(int32(o.Uint32(b))) },
		"u8": func(b []byte) float64 { return float64(o.Uint64(b)) },
		"i8": func(b []byte) float64 { return float64(int64(o.Uint64(b))) },
		"f2": func(b []byte) float64 { return half(o.Uint16(b)) },
		"f4": func(b []byte) float64 { return float64(math.Float32frombits(o.Uint32(b))) },
		"f8": func(b []byte) float64 { return math.Float64frombits(o.Uint64(b)) },
	}[a.kind]
	size, _ = strconv.Atoi(a.kind[1:])
	return decode, size
}

func (a array) isText() bool { return a.kind[0] == 'U' || a.kind[0] == 'S' }

func (a array) anyDecoder(levels *[]string) (decode func([]byte) float64, size int) {
	if decode, size = a.decoder(); a.isText() {
		return a.textDecoder(size, levels)
	}
	return decode, size
}

// textDecoder is decoder for strings of a length, in UTF-32 or in bytes. It gives their places in levels.
func (a array) textDecoder(length int, levels *[]string) (decode func([]byte) float64, size int) {
	const longest = 1 << 20
	if length < 1 || length > longest {
		return nil, 0
	}
	if size = length; a.kind[0] == 'U' {
		size = 4 * length
	}
	codes := map[string]int{}
	return func(b []byte) float64 {
		text := string(b[:size])
		if a.kind[0] == 'U' {
			text = string(list.Map(list.Count(length), func(i int) rune { return rune(a.order.Uint32(b[4*i:])) }))
		}
		text = strings.TrimRight(text, "\x00")
		if _, seen := codes[text]; !seen {
			codes[text], *levels = len(*levels), append(*levels, text)
		}
		return float64(codes[text])
	}, size
}

func isArray(data []byte) bool {
	return bytes.HasPrefix(data, []byte(npyMagic)) || isIDX(data) || cifarLabels(data) > 0
}

func half(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch exponent {
	case 0:
		return sign * math.Ldexp(fraction, -24)
	case 31:
		return math.NaN()
	}
	return sign * math.Ldexp(1024+fraction, exponent-25)
}

// table flattens the array after its first axis.
func (a array) table(format string) (*Table, error) {
	var levels []string
	decode, size := a.anyDecoder(&levels)
	if decode == nil {
		what := cmp.Or(map[byte]string{'c': "complex numbers", 'O': "Python objects; convert it with astype(float) or astype(str)"}[a.kind[0]], "values of another kind")
		return nil, fmt.Errorf("only real numbers and text are read, and the array, of type %s, holds %s", a.kind, what)
	}
	if len(a.shape) == 0 {
		a.shape = []int{1}
	}
	rows, cols := a.shape[0], 1
	for _, n := range a.shape[1:] {
		cols = min(cols*min(n, 1<<30), 1<<30)
	}
	if err := checkSize(rows, cols, a.kind == "u1"); err != nil {
		return nil, err
	}
	if want := rows * cols * size; len(a.data) != want {
		if len(a.data) < want {
			return nil, fmt.Errorf("the file is cut short: %d bytes of data were expected, and there are %d", want, len(a.data))
		}
		return nil, fmt.Errorf("%d bytes follow the array; save each array in a file of its own", len(a.data)-want)
	}
	t := &Table{Format: format, Rows: rows, grid: imageOf(a.shape[1:])}
	if min(t.grid.Height, t.grid.Width) >= leastPictureSide {
		t.Image = t.grid
	}
	switch {
	case a.kind == "u1" && !a.fortran:
		t.Columns = block(a.data, nil, cols, cols)
	case a.kind == "u1":
		pixels := make([]byte, rows*cols)
		a.each(rows, cols, func(to, from int) { pixels[to] = a.data[from] })
		t.Columns = block(pixels, nil, cols, cols)
	default:
		values := make([]float64, rows*cols)
		a.each(rows, cols, func(to, from int) {
			if values[to] = decode(a.data[from*size:]); math.IsInf(values[to], 0) {
				values[to] = math.NaN()
			}
		})
		t.Columns = block(nil, values, cols, cols)
	}
	for j := 0; j < cols && levels != nil; j++ {
		t.Columns[j].Levels, t.Image, t.grid = levels, Image{}, Image{}
	}
	if t.Image.Pixels() == 0 {
		t.recogniseImages()
	}
	return t, nil
}

// each visits every element's row-major position and its position in the file.
func (a array) each(rows, cols int, visit func(to, from int)) {
	if !a.fortran {
		for i := range rows * cols {
			visit(i, i)
		}
		return
	}
	for col := range cols {
		offset, rest := 0, col
		for _, n := range slices.Backward(a.shape[1:]) {
			offset, rest = offset*n+rest%n, rest/n
		}
		for row := range rows {
			visit(row*cols+col, offset*rows+row)
		}
	}
}

// An array with a side shorter than this is taken for a table of features, which are standardised.
const leastPictureSide = 8

func imageOf(shape []int) (image Image) {
	switch {
	case len(shape) == 2:
		image = Image{shape[0], shape[1], 1, false}
	case len(shape) == 3 && shape[2] <= 4:
		image = Image{shape[0], shape[1], shape[2], false}
	case len(shape) == 3 && shape[0] <= 4:
		image = Image{shape[1], shape[2], shape[0], true}
	}
	if min(image.Height, image.Width) < 2 {
		return Image{}
	}
	return image
}

// recogniseImages marks a flat table of bytes as pictures if, but for a leading class, it is a square of 16 or more.
func (t *Table) recogniseImages() {
	for lead := range 2 {
		pixels := t.Columns[min(lead, len(t.Columns)):]
		for _, channels := range []int{1, 3} {
			side := int(math.Sqrt(float64(len(pixels) / channels)))
			if side < 16 || side*side*channels != len(pixels) || slices.ContainsFunc(pixels, func(c Column) bool { return !c.IsByte() }) {
				continue
			}
			t.Image = Image{side, side, channels, true}
			t.Columns[0].IsLabel = lead == 1 && (t.Columns[0].Unnamed || nameKey(t.Columns[0].Name) == Label)
			if lead == 1 && t.Columns[0].Unnamed {
				t.Columns[0].Name, t.Columns[0].Unnamed = Label, false
				t.notef("Each row was read as a label and a picture of %d by %d pixels.", side, side)
			}
			return
		}
	}
}
