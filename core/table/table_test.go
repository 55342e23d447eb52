package table

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"kernelscope/core/table/sheet"
)

func noWorkbook(context.Context, []byte, string) (sheet.Sheet, error) {
	return sheet.Sheet{}, errors.New("no workbook")
}

func read(files ...File) (*Table, error) {
	return Read(context.Background(), files, Options{}, noWorkbook)
}

func named(content string) File { return File{"a", []byte(content)} }

// dump writes a table as "name,name|cell,cell|...".
func dump(t *Table) string {
	rows := make([]string, t.Rows+1)
	for _, c := range t.Columns {
		rows[0] += "," + c.Name
		for row := range t.Rows {
			rows[row+1] += "," + c.Text(row)
		}
	}
	return strings.ReplaceAll(strings.Join(rows, "|"), "|,", "|")[1:]
}

func expect(t *testing.T, want string, files ...File) {
	t.Helper()
	if got, err := read(files...); err != nil {
		t.Errorf("%.60q: %v", files[0].Data, err)
	} else if dump(got) != want {
		t.Errorf("%.60q\n got %s\nwant %s", files[0].Data, dump(got), want)
	}
}

func gzipped(content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return packed.String()
}

func zipped(files ...File) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, f := range files {
		member, _ := w.Create(f.Name)
		_, _ = member.Write(f.Data)
	}
	_ = w.Close()
	return packed.String()
}

func utf16LE(content string) string {
	encoded, _ := binary.Append([]byte{0xFF, 0xFE}, binary.LittleEndian, utf16.Encode([]rune(content)))
	return string(encoded)
}

func TestOneTableHoweverItIsSaved(t *testing.T) {
	const clean = "size,kind,y\n1.5,cat,-2\n1200.25,dog,3\n7,cat,0.5\n"
	for _, saved := range []string{
		clean, gzipped(clean), utf16LE(clean), "\xEF\xBB\xBF" + clean, zipped(File{"README.txt", []byte("hello")}, named(clean)),
		strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), strings.ReplaceAll(clean, "\n", ",\n\n"),
		strings.ReplaceAll(clean, ",", "\t"), strings.ReplaceAll(clean, ",", " , "), strings.ReplaceAll(clean, ",", "   "), strings.ReplaceAll(clean, ",", "|"),
		"size;kind;y\n1,5;cat;-2\n1.200,25;dog;3\n7;cat;0,5\n",
		`"size","kind","y"` + "\n\"1.5\",\"cat\",(2)\n\"1,200.25\",dog,3\n7,Cat,.5\n",
		"size,kind,y\n1.5 kg,cat,−2\n1200.25 kg,dog,3.\n7 kg,cat,5e-1\n",
		"Pets\n\n" + clean, "Pets,,\n,,\n" + clean + ",,\n,,\n", "sep=,\n" + clean, "```csv\n" + clean + "```\n", "# " + clean,
		clean + "Total,,1.5\n", clean + "Source: a survey\n", strings.Replace(clean, "\n", "\n(cm),,\n", 1), strings.Replace(clean, "7,", "size,kind,y\n7,", 1),
	} {
		expect(t, "size,kind,y|1.5,cat,-2|1200.25,dog,3|7,cat,0.5", named(saved))
	}
}

func TestText(t *testing.T) {
	for content, want := range map[string]string{
		"\xEF\xBB\xBF1,2\n3,4":                                 "x1,x2|1,2|3,4",
		"\xEF\xBB\xBF\"x\",y\n1,2":                             "x,y|1,2",
		"# made with savetxt\n1e0 2 3\n4 5 6\n":                "x1,x2,x3|1,2,3|4,5,6",
		"18.0   8   3504.\t\"a b\"\n15.0   ?   3693.\t\"c\"\n": "x1,x2,x3,x4|18,8,3504,a b|15,,3693,c",
		"a,b\n1,NA\n#N/A,inf\n,2\n":                            "a,b|1,|,|,2",
		"a,b\n1,\"x, \"\"y\"\"\nz\"\n2,w\n":                    "a,b|1,x, \"y\"\nz|2,w",
		"a,a,\n1,2,3\n":                                        "a,a_2,x3|1,2,3",
		",0,1\n0,1.5,2\n1,3,4\n":                               "x1,0,1|0,1.5,2|1,3,4",
		"\"a\" \"b\"\n\"r1\" 1 2\n\"r2\" 3 4\n":                "x1,a,b|r1,1,2|r2,3,4",
		"land,2019,2020,2021\nfr,5,1,3\nde,2,2,9\n":            "land,2019,2020,2021|fr,5,1,3|de,2,2,9",
		"k,n\n\xE4,1\n\xF6,2\n":                                "k,n|\xE4,1|\xF6,2",
		"letter,n\na,1\nA,2\nNone,3\n":                         "letter,n|a,1|A,2|None,3",
		"y\n1\n2\n":                                            "y|1|2",
		"a,b,c\n1,2,3\n4,5\n6,7,8\n":                           "a,b,c|1,2,3|4,5,|6,7,8",
		"1 0:5 2:7\n-1 1:3 # a comment\n":                      "label,x1,x2,x3|1,5,0,7|-1,0,3,0",
	} {
		expect(t, want, named(content))
	}
}

func TestNumbersReadBackExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		written := strconv.FormatFloat(rapid.Float64().Draw(t, "value"), rapid.SampledFrom([]byte("efg")).Draw(t, "format"), rapid.IntRange(-1, 17).Draw(t, "digits"), 64)
		want, err := strconv.ParseFloat(written, 64)
		if got, ok := plainNumber([]byte(strings.Replace(written, ".", ",", 1)), ','); ok != (err == nil) || ok && got != want {
			t.Fatalf("%s read as %g", written, got)
		}
	})
}

func npy(version byte, header string, data []byte) string {
	head := append([]byte(npyMagic), version, 0)
	if version == 1 {
		head = binary.LittleEndian.AppendUint16(head, uint16(len(header)))
	} else {
		head = binary.LittleEndian.AppendUint32(head, uint32(len(header)))
	}
	return string(head) + header + string(data)
}

func arrayOf(kind string, fortran, shape string, data []byte) string {
	return npy(1, fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", kind, fortran, shape), data)
}

func idx(hexadecimal string) string {
	raw, _ := hex.DecodeString(strings.ReplaceAll(hexadecimal, " ", ""))
	return string(raw)
}

var onePicture = idx("00000803 00000001 00000002 00000002 007F80FF")

func TestArrays(t *testing.T) {
	doubles, _ := binary.Append(nil, binary.LittleEndian, []float64{1, 4, 2, 5, 3, 6})
	for version := range byte(3) {
		expect(t, "x1,x2,x3|1,2,3|4,5,6", named(npy(version+1, "{'descr': '<f8', 'fortran_order': True, 'shape': (2, 3), }\n", doubles)))
	}
	expect(t, "x1,x2,x3,x4|0,4,2,6|1,5,3,7", named(arrayOf("|u1", "True", "2, 2, 2", []byte{0, 1, 2, 3, 4, 5, 6, 7})))
	expect(t, "x1|-2|258", named(arrayOf(">i2", "False", "2,", []byte{0xFF, 0xFE, 1, 2})))
	expect(t, "x1|1.5|5.960464477539063e-08|", named(arrayOf("<f2", "False", "3,", []byte{0, 0x3E, 1, 0, 0, 0x7C})))
	for _, name := range []string{"a-idx3-ubyte.gz", "a.idx3-ubyte"} {
		expect(t, "x1,x2,x3,x4|0,127,128,255", File{name, []byte(onePicture)})
		expect(t, "x1,x2,x3,x4|0,127,128,255", File{name, []byte(gzipped(onePicture))})
	}
}

func TestSeveralFiles(t *testing.T) {
	features, labels := []byte(arrayOf("|u1", "False", "2, 2", []byte{1, 2, 3, 4})), []byte(arrayOf("|u1", "False", "2,", []byte{7, 8}))
	const want = "label,x1,x2|7,1,2|8,3,4"
	expect(t, want, File{"b", labels}, File{"a", features})
	expect(t, want, named(zipped(File{"y_train.npy", labels}, File{"x_test.npy", []byte(onePicture)}, File{"x_train.npy", features})))
	expect(t, want, named("1,2\n3,4\n"), File{"labels.txt", []byte("7\n8\n")})

	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for i, name := range []string{"c/data_batch_2.bin", "c/test_batch.bin", "c/data_batch_1.bin", "c/batches.meta.txt"} {
		_ = w.WriteHeader(&tar.Header{Name: name, Size: 1 + cifarPixels})
		_, _ = w.Write(slices.Repeat([]byte{byte(i)}, 1+cifarPixels))
	}
	_ = w.Close()
	cifar, err := read(named(gzipped(archive.String())))
	if err != nil || cifar.Rows != 2 || cifar.Find(Label).At(0) != 2 || cifar.Image.Pixels() != 3072 {
		t.Fatalf("the CIFAR-10 download: %v", err)
	}
	packed, err := PackImages(cifar, []int{1, 0})
	if again, _ := read(named(string(packed))); err != nil || again.Image != cifar.Image || !bytes.Equal(again.PixelBytes(1), cifar.PixelBytes(0)) {
		t.Errorf("packed images do not read back: %v", err)
	}
}

func TestLIBSVMBaseIsDecidedForThePair(t *testing.T) {
	train, _ := read(named("1 0:5 2:7\n-1 1:3\n"))
	test, _ := read(named("1 1:4 2:6\n"))
	if a, b := Align(train, test); dump(a) != "label,x1,x2,x3|1,5,0,7|-1,0,3,0" || dump(b) != "label,x1,x2,x3|1,0,4,6" {
		t.Errorf("%s and %s", dump(a), dump(b))
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	bomb := append([]byte(gzipped("0")), make([]byte, 1<<20)...) // its trailer states more than the limit
	binary.LittleEndian.PutUint32(bomb[len(bomb)-4:], MaxUnpackedBytes+1)
	for content, want := range map[string]string{
		"": "empty", "a,b\n": "header, but no rows", "<!DOCTYPE html><html>": "web page", onePicture[:18]: "cut short", gzipped("a,b\n1,2\n")[:20]: "cut short",
		"a,b\n1,2\n3,4\n5,6,7\n": "line 4 has 3 values", "a,b\n1,2\n3,\"4\n5,6\n": "line 3: a quote", "mass\n1,5\n2,25\n": "decimal comma",
		"1 1:2\n1 2:x\n": "line 2", "1 99999999:1\n": "limit", string(bomb): "limit", idx("00000802 7FFFFFFF 7FFFFFFF"): "limit",
		strings.Repeat("1,", MaxColumns) + "1\n": "limit", arrayOf("<c16", "False", "1,", make([]byte, 16)): "complex", "\x80\x02}q": "pickle",
		zipped(named("a,b\n1,2\n"), File{"b", []byte("c,d\n3,4\n")}): "cannot tell",
	} {
		if _, err := read(named(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", content, err, want)
		}
	}
}

func TestDoubtfulColumnsAreNotGuessed(t *testing.T) {
	for content, want := range map[string]string{
		"a,b\n\"1,234\",1\n\"5,678\",2\n": `line 2, column a: "1,234" is either 1234 or 1.234`,
		"a,b\n1,1\n2,2\nabout 3,3\n4,4\n": `line 4, column a: "about 3" is not a number`,
		"about 3,1\n2,2\n5,3\n4,4\n":      `line 1, column x1`,
	} {
		if got, err := read(named(content)); err != nil || !strings.Contains(fmt.Sprint(got.Columns[0].Problem), want) {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestChecksumIsPinned(t *testing.T) {
	// printf a | sha256sum | cut -c1-64 | xxd -r -p | sha256sum
	if got := Checksum([]File{named("a")}); got != "bf5d3affb73efd2e" {
		t.Errorf("got %s", got)
	}
	if Checksum([]File{named("a"), named("b")}) != Checksum([]File{named("b"), {"other", []byte("a")}}) {
		t.Error("names or order matter")
	}
}

// fuzz checks that a parser never panics, and that every cell of what it returns can be read.
func fuzz(f *testing.F, parse func([]byte) (*Table, error), seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		table, err := parse(data)
		if err != nil {
			return
		}
		for _, c := range table.Columns {
			for _, row := range []int{0, table.Rows - 1} {
				if _ = c.Text(row); math.IsInf(c.At(row), 0) {
					t.Errorf("column %s holds an infinity", c.Name)
				}
			}
		}
	})
}

func FuzzText(f *testing.F) {
	fuzz(f, func(data []byte) (*Table, error) {
		return readDelimited(context.Background(), scanner{text: data}, Options{})
	},
		"t\n\na;b;c\n1,5;\"x\"\"\";NA\n2.000,1;y;(3)\nTotal;;\n", "sep=,\n# c\n,0,1\n0,1 kg,2\n", "1  2  3\t\"a b\"\r4 ? 6\tc\r")
}

func FuzzLIBSVM(f *testing.F) {
	fuzz(f, func(data []byte) (*Table, error) { return readLIBSVM(context.Background(), data) }, "1 qid:3 0:5 2:7e1\n-1 1:3 # c\n")
}

func FuzzFiles(f *testing.F) {
	array := arrayOf("<f4", "True", "1, 1, 2", make([]byte, 8))
	fuzz(f, func(data []byte) (*Table, error) { return read(File{"a", data}) }, array, onePicture, gzipped(onePicture), zipped(named(array), File{"y", []byte("1\n")}),
		arrayOf("<U2", "False", "1,", []byte("a\x00\x00\x00b\x00\x00\x00")), packedByBzip2, zipped(picture("a/1.png", 9), picture("b/2.png", 7)))
}

func FuzzARFF(f *testing.F) {
	fuzz(f, func(data []byte) (*Table, error) { return readARFF(context.Background(), data, Options{}) }, someARFF)
}

func FuzzDates(f *testing.F) {
	for _, seed := range []string{"2021-03-01T10:00:00+02:00", "1/2/21 3:04 pm", "Jan 3, 2021"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		const mostDays, slack = 2_900_000, 1e-7 // the year 9999 has four digits
		if day := readDate(cell).dayFirst; day > 0 && day < mostDays && !(math.Abs(readDate(formatDate(day)).dayFirst-day) < slack) {
			t.Errorf("%q is written as %s, which reads back otherwise", cell, formatDate(day))
		}
	})
}

func FuzzSecondFile(f *testing.F) {
	first, _ := read(named("a;b;c\n1,5;x;13.01.2020\n2;y;14.01.2020\n"))
	fuzz(f, func(data []byte) (*Table, error) {
		return readDelimited(context.Background(), scanner{text: data}, Options{Like: &first.Layout, Missing: []string{"0"}})
	}, "b;a\n1;2\n\n# c\nTotal;2\n")
}
