// Package workbook converts xlsx sheets to text. It stands apart from package table because its library would
// double the page's first download.
package workbook

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxUnpacked is lower than for other archives: parsing XML takes several times its size.
const maxUnpacked = 400 << 20

// ToText is a table.WorkbookFunc. Numbers are written as stored, not as the cell's format rounds them.
func ToText(ctx context.Context, data []byte, sheet string) (text []byte, sheets []string, err error) {
	defer func() { // the library indexes by what the file says
		if failure := recover(); failure != nil {
			err = fmt.Errorf("the workbook is damaged: %v", failure)
		}
	}()
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxUnpacked})
	if err != nil {
		return nil, nil, fmt.Errorf("cannot open the workbook: %w", err)
	}
	defer func() { err = errors.Join(err, book.Close()) }()
	sheets = book.GetSheetList()
	var best [][]string
	chosen := -1
	for i, name := range sheets {
		if visible, _ := book.GetSheetVisible(name); sheet == "" && !visible || sheet != "" && !strings.EqualFold(name, sheet) {
			continue
		}
		rows, err := book.GetRows(name, excelize.Options{RawCellValue: true})
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, nil, fmt.Errorf("sheet %s: %w", name, err)
		}
		if chosen < 0 || width(rows) > width(best) {
			best, chosen = rows, i
		}
		if width(best) > 1 && len(best) > 1 { // a cover sheet has a single column of text
			break
		}
	}
	if chosen < 0 {
		return nil, nil, fmt.Errorf("there is no sheet named %s; there are %s", sheet, strings.Join(sheets, ", "))
	}
	var out bytes.Buffer
	writer, padded := csv.NewWriter(&out), make([]string, width(best))
	for _, row := range best {
		clear(padded)
		copy(padded, row)
		if len(row) == 0 {
			err = writer.Write(nil)
		} else {
			err = writer.Write(padded)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	writer.Flush()
	return out.Bytes(), slices.Concat(sheets[chosen:chosen+1], sheets[:chosen], sheets[chosen+1:]), writer.Error()
}

func width(rows [][]string) (widest int) {
	for _, row := range rows {
		widest = max(widest, len(row))
	}
	return widest
}
