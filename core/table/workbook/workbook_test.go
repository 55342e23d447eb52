package workbook_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"kernelscope/core/table"
	"kernelscope/core/table/workbook"
)

// sample has a cover sheet, and on the next a title over a table that starts at C4.
func sample(t testing.TB, from1904 bool) []byte {
	book := excelize.NewFile()
	_, err := book.NewSheet("Data")
	rounded, styleErr := book.NewStyle(&excelize.Style{CustomNumFmt: new(`0 "days"`)})
	err = errors.Join(err, styleErr, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}),
		book.SetCellStr("Sheet1", "A1", "A cover"), book.SetCellStr("Data", "A1", "A title"), book.MergeCell("Data", "A1", "H1"),
		book.SetSheetRow("Data", "C4", &[]string{"site", "when", "on", "size", "dose", "later"}), book.SetCellStr("Data", "C5", "north"), book.MergeCell("Data", "C5", "C6"),
		book.SetCellStr("Data", "C7", "south"), book.SetCellStyle("Data", "F5", "F7", rounded))
	for i := range 3 {
		row := []any{time.Date(2021, 3, 1+i, 6*i, 0, 0, 0, time.UTC), i == 1, 7.125 + float64(i), "0,5"}
		err = errors.Join(err, book.SetSheetRow("Data", fmt.Sprint("D", 5+i), &row), book.SetCellFormula("Data", fmt.Sprint("H", 5+i), "2*F5"))
	}
	file, writeErr := book.WriteToBuffer()
	if err = errors.Join(err, writeErr); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func read(t *testing.T, data []byte, options table.Options) (*table.Table, error) {
	return table.Read(t.Context(), []table.File{{Name: "a.xlsx", Data: data}}, options, workbook.Read)
}

func TestCellsKeepTheirTypes(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		got, err := read(t, sample(t, from1904), table.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for name, want := range map[string]string{
			"site": "text north north south", "when": "date 2021-03-01 2021-03-02 06:00:00 2021-03-03 12:00:00",
			"on": "text FALSE TRUE FALSE", "size": "number 7.125 8.125 9.125", "dose": "number 0.5 0.5 0.5",
		} {
			c := got.Find(name)
			if c == nil || got.Rows != 3 || strings.Join([]string{c.Kind(), c.Text(0), c.Text(1), c.Text(2)}, " ") != want {
				t.Errorf("1904 is %v: %s is not %s", from1904, name, want)
			}
		}
	}
}

func TestAnUnknownSheetIsNamed(t *testing.T) {
	if _, err := read(t, sample(t, false), table.Options{Part: "Other"}); err == nil || !strings.Contains(err.Error(), "Sheet1, Data") {
		t.Errorf("an unknown sheet: %v", err)
	}
}

func FuzzWorkbook(f *testing.F) {
	f.Add(sample(f, false))
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := read(t, data, table.Options{}); err == nil && (got.Rows == 0 || len(got.Columns) == 0) {
			t.Error("an empty table is no error")
		}
	})
}
