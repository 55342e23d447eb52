package table

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
	"pgregory.net/rapid"

	"kernelscope/core/internal/list"
)

func readWith(options Options, content string) (*Table, error) {
	return Read(context.Background(), []File{named(content)}, options, noWorkbook)
}

// firstDoubt returns a failure or a column's problem, whichever there is.
func firstDoubt(t *Table, err error) error {
	for i := 0; err == nil && i < len(t.Columns); i++ {
		if t.Columns[i].Problem != nil {
			return t.Columns[i].Problem
		}
	}
	return err
}

// A dialect is one way to write a table.
type dialect struct {
	separator, lineEnd, dates, title, missing, encoding string
	decimalComma, quoteAll, hasHeader                   bool
}

func drawDialect(t *rapid.T) dialect {
	one := func(values ...string) string { return rapid.SampledFrom(values).Draw(t, "choice") }
	d := dialect{
		separator: one(",", ";", "\t", "|"), lineEnd: one("\n", "\r\n", "\r", "\n\n"), missing: one("", "NA", "?"), encoding: one("utf-8", Western),
		dates: one("2006-01-02", "02.01.2006", "1/2/2006", "2 Jan 2006", "January 2, 2006", "2006-01-02T15:04:05Z"), title: one("", "A title", "# a remark"),
		decimalComma: rapid.Bool().Draw(t, "comma"), quoteAll: rapid.Bool().Draw(t, "quotes"), hasHeader: rapid.Bool().Draw(t, "header"),
	}
	return d
}

func (d dialect) write(rows [][]string) string {
	lines := list.Map(rows, func(cells []string) string {
		return strings.Join(list.Map(cells, func(cell string) string {
			if cell != d.missing && (d.quoteAll || strings.ContainsAny(cell, d.separator+"\"\n")) {
				return `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
			}
			return cell
		}), d.separator)
	})
	text := strings.TrimPrefix(d.title+d.lineEnd, d.lineEnd) + strings.Join(lines, d.lineEnd) + d.lineEnd
	if d.encoding == Western {
		text, _ = charmap.Windows1252.NewEncoder().String(text)
	}
	return text
}

// drawCell returns a cell as the dialect writes it, and as the table should give it back.
func (d dialect) drawCell(t *rapid.T, kind string, row int) (written, want string) {
	switch {
	case row > 8 && rapid.IntRange(0, 9).Draw(t, "gap") == 9:
		return d.missing, ""
	case kind == Texts:
		words := []string{"größe", `a "b"`, "c, d; e", "two\nlines", "#FF0000"}
		word := words[(row+rapid.IntRange(0, 1).Draw(t, "word"))%len(words)]
		return word, word
	case kind == Dates:
		day := time.Date(2020, 1, 1+29*row+rapid.IntRange(0, 5).Draw(t, "day"), 0, 0, 0, 0, time.UTC)
		return day.Format(d.dates), day.Format(time.DateOnly)
	}
	value := float64(rapid.IntRange(-50000, 50000).Draw(t, "value")) / math.Pow10(rapid.IntRange(0, 4).Draw(t, "decimals"))
	if written = strconv.FormatFloat(value, 'f', -1, 64); d.decimalComma {
		written = strings.Replace(written, ".", ",", 1)
	}
	return written, formatNumber(value)
}

func TestRandomTablesInRandomDialectsReadBack(t *testing.T) {
	total, doubted := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		d := drawDialect(t)
		kinds := append(rapid.SliceOfN(rapid.SampledFrom([]string{Numbers, Dates, Texts}), 1, 4).Draw(t, "kinds"), Numbers)
		names := list.Map(list.Count(len(kinds)), func(j int) string { return fmt.Sprint("x", j+1) })
		var written [][]string
		if d.hasHeader {
			names = []string{"Länge", "mass (kg)", "a, b", "id 2", "y"}[:len(kinds)]
			written = append(written, names)
		}
		want := []string{strings.Join(names, ",")}
		for row := range rapid.IntRange(12, 30).Draw(t, "rows") {
			cells, values := make([]string, len(kinds)), make([]string, len(kinds))
			for j, kind := range kinds {
				cells[j], values[j] = d.drawCell(t, kind, row*min(j, 1)+min(row, 8)*(1-min(j, 1)))
			}
			written, want = append(written, cells), append(want, strings.Join(values, ","))
		}
		text := d.write(written)
		got, err := readWith(Options{Encoding: d.encoding}, text)
		total++
		if doubt := firstDoubt(got, err); doubt != nil && strings.Contains(doubt.Error(), "; set ") {
			doubted++
			return
		}
		if err != nil || dump(got) != strings.Join(want, "|") {
			t.Fatalf("%v\n%s\ngives %s", err, text, dump(got))
		}
		// A link spells out what was settled, which must change nothing.
		l := got.Layout
		settled := Options{Encoding: d.encoding, Separator: l.Separator, Decimal: l.Decimal, HeaderLine: l.HeaderLine, Dates: l.Dates, Header: []string{No, Yes}[min(l.HeaderLine, 1)]}
		if again, err := readWith(settled, text); err != nil || dump(again) != dump(got) {
			t.Fatalf("%+v reads %s otherwise: %v", settled, text, err)
		}
	})
	if 5*doubted > total {
		t.Errorf("%d of %d tables were doubted", doubted, total)
	}
}

func rowsOf(n int, format string) (text string) {
	for i := range n {
		text += strings.NewReplacer("%i", strconv.Itoa(i+1), "%f", fmt.Sprint(float64(i%7)+0.25), "%c", []string{"u", "v"}[i%2]).Replace(format) + "\n"
	}
	return text
}

func TestEachDoubtIsSettledByWhatItOffers(t *testing.T) {
	for _, c := range []struct {
		content, says string
		options       Options
		want          string
	}{
		{"n;price\n1;7.131\n2;30.801\n", `line 2, column price: "7.131" is either 7.131 or 7131`, Options{Decimal: ','}, "n,price|1,7131|2,30801"},
		{"day,y\n01/02/2024,1\n03/04/2024,2\n", "set ‹dates› to day-first to read 2024-02-01", Options{Dates: MonthFirst}, "day,y|2024-01-02,1|2024-03-04,2"},
		{"a,b\n100,1\n1.1K,2\n300,3\n", `line 3, column a: "1.1K"`, Options{Categories: []string{"a"}}, "a,b|100,1|1.1K,2|300,3"},
		{"a,b\n7%,1\n0.5,2\n8%,3\n", `"7%" is unlike the plain value in line 3`, Options{Missing: []string{"7%", "8%"}}, "a,b|,1|0.5,2|,3"},
		{"a,b\n1.5,1\nk.A.,2\nk.A.,3\n2.5,4\n", "set ‹missing› to k.A.", Options{Missing: []string{"k.A."}}, "a,b|1.5,1|,2|,3|2.5,4"},
		{"a,b\nx,1\ny,2\nTotal,9\n", "set ‹last-line› to 3 to leave it out", Options{LastLine: 4}, "a,b|x,1|y,2|Total,9"},
		{"400,450,500\n" + rowsOf(9, "%f,%f,%f"), "may be a header", Options{Header: Yes, LastLine: 2}, "400,450,500|0.25,0.25,0.25"},
		{"a,b\n1,-999\n" + rowsOf(20, "%i,%f"), "line 2, column b: -999", Options{Missing: []string{"-999"}, LastLine: 3}, "a,b|1,|1,0.25"},
		{"a,b\n1,2 \x80\n2,3 \x80\n", "not UTF-8", Options{Encoding: Western}, "a,b|1,2|2,3"},
	} {
		if err := firstDoubt(readWith(Options{}, c.content)); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%q: got %v, want %s", c.content, err, c.says)
		}
		if got, err := readWith(c.options, c.content); firstDoubt(got, err) != nil {
			t.Errorf("%q: %v", c.content, firstDoubt(got, err))
		} else if dump(got) != c.want {
			t.Errorf("%q gives %s", c.content, dump(got))
		}
	}
}

const someARFF = "% c\n@RELATION r\n@attribute 'a b' real\n@attribute n {0, 1}\n@attribute s string\n@data\n1.5,0,'it\\'s, so'\n% c\n?,1,x\n"

var packedByBzip2 = idx("425a6839314159265359bf87407f00000359000010000430003000200030c00869b28823278bb9229c28485fc3a03f80")

func TestNoRowOrValueIsGuessedAway(t *testing.T) {
	for content, want := range map[string]string{
		"Run 7;Date:;12.03.2026\n\na;b;c\n1;2;3\n4;5;6\n": "a,b,c|1,2,3|4,5,6",
		"blue,red\nred,red\nblue,blue\nblue,red\n":        "x1,x2|blue,red|red,red|blue,blue|blue,red",
		"7%,1\n8%,2\n": "x1,x2|7,1|8,2",
		"\"a\"\t\"k\"\n\"1\"\t2.5\t\"u\"\n\"2\"\t3\t\"v\"\n": "x1,a,k|1,2.5,u|2,3,v",
		"tag,n\n#FF0000,1\n# a remark\n#00FF00,2\n":          "tag,n|#FF0000,1|#00FF00,2",
		"land,n\n\"NA\",1\nNA,2\nPeru,3\n":                   "land,n|NA,1|,2|Peru,3",
		"\"sex\",\"n\"\n\"NA\",\"1\"\n\"male\",\"2\"\n":      "sex,n|,1|male,2",
		"land,n\nNA,1\nDE,2\nFR,3\n":                         "land,n|NA,1|DE,2|FR,3",
		"ok,gene,n\nNo,AaBb,1\nno,AAbb,2\n":                  "ok,gene,n|No,AaBb,1|No,AAbb,2",
		"stage,n\n1,1\n1B,2\n2B,3\n2,4\n":                    "stage,n|1,1|1B,2|2B,3|2,4",
		"1.5D+01 2\n2.5d-01 3\n":                             "x1,x2|15,2|0.25,3",
		"t\n2021-03-01 14:30+02:00\n3 Mar 2021 1:00 pm\n":    "t|2021-03-01 12:30:00|2021-03-03 13:00:00",
		someARFF:      "a b,n,s|1.5,0,it's, so|,1,x",
		packedByBzip2: "a,b|1,2",
	} {
		expect(t, want, named(content))
	}
	if got, err := read(named("400,450,class\n" + rowsOf(12, "%f,%f,%c"))); err != nil || got.Rows != 12 || got.Columns[0].Name != "400" {
		t.Errorf("a header of numbers: %v", err)
	}
}

func TestASecondFileIsReadLikeTheFirst(t *testing.T) {
	first, _ := read(named("day;size;code;share\n13.01.2020;1.200,5;1;7%\n14.01.2020;3;1B;8%\n15.01.2020;4;2B;8%\n"))
	like := Options{Like: &first.Layout}
	for content, want := range map[string]string{
		"day;size\n01.02.2020;30.000\n":               "day,size|2020-02-01,30000",
		"size\n5,125\n":                               "size|5.125",
		"size,code\n2.500,1\n":                        "size,code|2.5,1",
		"size,day\n0.5,2020-01-01\n":                  "size,day|0.5,2020-01-01",
		"size;code\n1;1\n\n# a remark\n2;1\nTotal;\n": "size,code|1,1|,|,|2,1|,",
	} {
		if got, err := readWith(like, content); firstDoubt(got, err) != nil {
			t.Errorf("%q: %v", content, firstDoubt(got, err))
		} else if dump(got) != want {
			t.Errorf("%q gives %s", content, dump(got))
		}
	}
	if err := firstDoubt(readWith(like, "share;size\n0,07;1\n")); err == nil || !strings.Contains(err.Error(), "% in the first file") {
		t.Errorf("a share beside percentages: %v", err)
	}
	if firstDoubt(readWith(like, "size,code\n\"2,500\",1\n")) == nil {
		t.Error("a comma that groups digits or marks decimals, in a file with another separator, raises no doubt")
	}
}

func picture(name string, grey byte) File {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, &image.Gray{Pix: []byte{grey, 0}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)})
	return File{name, encoded.Bytes()}
}

func TestWhatThisFieldSaves(t *testing.T) {
	array := func(name, kind, shape, data string) File {
		return File{name, []byte(arrayOf(kind, "False", shape, []byte(data)))}
	}
	features := array("data.npy", "|u1", "3, 2", "\x01\x02\x03\x04\x05\x06")
	expect(t, "label,p,q|dog,1,2|cat,3,4|dog,5,6", features, array("target.npy", "|u1", "3,", "\x01\x00\x01"),
		array("feature_names.npy", "<U1", "2,", "p\x00\x00\x00q\x00\x00\x00"), array("target_names.npy", "|S3", "2,", "catdog"))
	expect(t, "label,x1,x2|ox,1,2|cat,3,4|ox,5,6", features, array("y.npy", "|S3", "3,", "ox\x00catox\x00"))
	expect(t, "label,x1,x2|2,1,2|0,3,4|1,5,6", features, array("y.npy", "|b1", "3, 3", "\x00\x00\x01\x01\x00\x00\x00\x01\x00"))
	expect(t, "label,x1,x2|cat,9,0|dog,7,0|dog,7,0", picture("train/dog/1.png", 7), picture("train/dog/2.png", 7), picture("train/cat/1.png", 9), picture("test/cat/1.png", 1))

	record := append([]byte{19, 99}, make([]byte, cifarPixels)...)
	if got, err := read(File{"train.bin", slices.Repeat(record, 3)}); err != nil || got.Rows != 3 || got.Find(Label).At(2) != 99 || got.Image.Pixels() != cifarPixels {
		t.Errorf("CIFAR-100: %v", err)
	}
	for content, want := range map[string]string{"MATLAB 5.0 MAT-file": "loadmat", "\x80\x05\x95": "pickle", "[\n {\n  \"a\": 1\n },\n {}\n]": "JSON", "%PDF-1.7": "PDF"} {
		_, err := read(named(content))
		for _, err := range []error{err, Check(t.Context(), []File{named(content)})} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: %v", content, err)
			}
		}
	}
}

func TestLargeMisshapenFilesAreRefusedInLittleMemory(t *testing.T) {
	wide := strings.Repeat(strings.Repeat("1.5,", MaxColumns-1)+"1\n", 8)
	for _, content := range []string{strings.Repeat("1,", 5<<20), strings.Repeat("1 ", 5<<20), wide + strings.Repeat("1,2\n", 6000)} {
		file := named(content)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := read(file)
		runtime.ReadMemStats(&after)
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; err == nil || allocated > 300 {
			t.Errorf("%.20q: %v, after allocating %d MB", content, err, allocated)
		}
	}
}
