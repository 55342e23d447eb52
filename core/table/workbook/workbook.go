// Package workbook reads xlsx sheets. It stands apart from package table because its library would double the page's
// first download.
package workbook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"kernelscope/core/table/sheet"
)

// These are lower than for other files: parsing XML takes many times its size.
const (
	maxUnpacked = 400 << 20
	maxCells    = 10_000_000
)

var errTooLarge = fmt.Errorf("it spans more than the limit of %d cells; save it as CSV", maxCells)

// Read is a table.WorkbookFunc. Numbers are as stored, not as the cell's format rounds them.
func Read(ctx context.Context, data []byte, name string) (s sheet.Sheet, err error) {
	defer func() { // the library indexes by what the file says
		if failure := recover(); failure != nil {
			err = fmt.Errorf("the workbook is damaged: %v", failure)
		}
	}()
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxUnpacked})
	if err != nil {
		return s, fmt.Errorf("cannot open the workbook: %w", err)
	}
	defer func() { err = errors.Join(err, book.Close()) }()
	s.Names = book.GetSheetList()
	var best [][]string
	for _, own := range s.Names {
		if visible, _ := book.GetSheetVisible(own); name == "" && !visible || name != "" && !strings.EqualFold(own, name) {
			continue
		}
		rows, err := storedValues(ctx, book, own)
		if err != nil {
			return s, fmt.Errorf("sheet %s: %w", own, err)
		}
		if s.Name == "" || width(rows) > width(best) {
			best, s.Name = rows, own
		}
		if width(best) > 1 && len(best) > 1 { // a cover sheet has a single column of text
			break
		}
	}
	if s.Name == "" {
		return s, nil
	}
	if s.Rows, err = typed(ctx, book, s.Name, best); err != nil {
		return s, fmt.Errorf("sheet %s: %w", s.Name, err)
	}
	return s, nil
}

func storedValues(ctx context.Context, book *excelize.File, name string) (values [][]string, err error) {
	rows, err := book.Rows(name)
	if err != nil {
		return nil, err
	}
	for cells := 0; err == nil && rows.Next(); {
		var row []string
		row, err = rows.Columns(excelize.Options{RawCellValue: true})
		values = append(values, row)
		if cells += len(row); cells > maxCells {
			err = errTooLarge
		}
		err = errors.Join(err, ctx.Err())
	}
	return values, errors.Join(err, rows.Close())
}

func width(rows [][]string) (widest int) {
	for _, row := range rows {
		widest = max(widest, len(row))
	}
	return widest
}

// fillMerged gives the value of cells that are merged downwards to each of their rows. Across, it stays in the first.
func fillMerged(book *excelize.File, name string, rows [][]sheet.Cell) error {
	merges, err := book.GetMergeCells(name, true)
	if err != nil {
		return err
	}
	added := 0
	for _, merge := range merges {
		col, top, errStart := excelize.CellNameToCoordinates(merge.GetStartAxis())
		_, bottom, errEnd := excelize.CellNameToCoordinates(merge.GetEndAxis())
		if errStart != nil || errEnd != nil || top > len(rows) || col > len(rows[top-1]) {
			continue
		}
		for row := top; row < min(bottom, len(rows)); row++ {
			lacking := max(0, col-len(rows[row]))
			if added += lacking; added > maxCells {
				return errTooLarge
			}
			rows[row] = slices.Concat(rows[row], make([]sheet.Cell, lacking))
			rows[row][col-1] = rows[top-1][col-1]
		}
	}
	return nil
}
