package workbook

import (
	"errors"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestTheFirstSheetWithATableIsRead(t *testing.T) {
	book := excelize.NewFile()
	_, err := book.NewSheet("Data")
	rounded, styleErr := book.NewStyle(&excelize.Style{NumFmt: 1})
	err = errors.Join(err, styleErr, book.SetCellStr("Sheet1", "A1", "A cover"), book.SetSheetRow("Data", "A1", &[]string{"a, b", "y"}),
		book.SetSheetRow("Data", "A2", &[]float64{1.25, 3}), book.SetCellStyle("Data", "A2", "A2", rounded))
	file, writeErr := book.WriteToBuffer()
	if err = errors.Join(err, writeErr); err != nil {
		t.Fatal(err)
	}
	if text, sheets, err := ToText(t.Context(), file.Bytes(), ""); err != nil || string(text) != "\"a, b\",y\n1.25,3\n" || sheets[0] != "Data" {
		t.Errorf("got %q from %v: %v", text, sheets, err)
	}
	if _, _, err := ToText(t.Context(), file.Bytes(), "Other"); err == nil || !strings.Contains(err.Error(), "Sheet1, Data") {
		t.Errorf("an unknown sheet: %v", err)
	}
}
