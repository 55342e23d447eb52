package workbook

import (
	"context"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"kernelscope/core/table/sheet"
)

// The serial number of 1 January 1970 in the two date systems.
const (
	epochFrom1900 = 25569
	epochFrom1904 = 24107
)

// A cellReader tells what the stored values of a sheet stand for.
type cellReader struct {
	*excelize.File
	name   string
	epoch  float64
	isDate map[int]bool // by style
}

func typed(ctx context.Context, book *excelize.File, name string, values [][]string) ([][]sheet.Cell, error) {
	r := cellReader{book, name, epochFrom1900, map[int]bool{}}
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	if properties.Date1904 != nil && *properties.Date1904 {
		r.epoch = epochFrom1904
	}
	rows := make([][]sheet.Cell, len(values))
	for i, row := range values {
		rows[i] = make([]sheet.Cell, len(row))
		for j, stored := range row {
			rows[i][j], err = r.cell(j+1, i+1, stored)
			if err = errors.Join(err, ctx.Err()); err != nil {
				return nil, err
			}
		}
	}
	return rows, fillMerged(book, name, rows)
}

func (r cellReader) cell(col, row int, stored string) (sheet.Cell, error) {
	number, err := strconv.ParseFloat(stored, 64)
	if stored != "" && (err != nil || math.IsInf(number, 0) || math.IsNaN(number)) {
		return sheet.Cell{Text: stored}, nil
	}
	place, err := excelize.CoordinatesToCellName(col, row)
	if err != nil {
		return sheet.Cell{}, err
	}
	switch kind, err := r.GetCellType(r.name, place); {
	case err != nil || kind != excelize.CellTypeUnset && kind != excelize.CellTypeNumber && kind != excelize.CellTypeBool:
		return sheet.Cell{Text: stored}, err
	case stored == "":
		formula, err := r.GetCellFormula(r.name, place)
		if formula == "" {
			return sheet.Cell{}, err
		}
		return sheet.Cell{Kind: sheet.Uncalculated, Text: "=" + formula}, err
	case kind == excelize.CellTypeBool:
		return sheet.Cell{Kind: sheet.Boolean, Number: number, Text: strings.ToUpper(strconv.FormatBool(number != 0))}, nil
	}
	style, err := r.GetCellStyle(r.name, place)
	if !r.showsDate(style) {
		return sheet.Cell{Kind: sheet.Number, Number: number}, err
	}
	if r.epoch == epochFrom1900 && number < 60 { // that system counts a 29 February 1900
		number++
	}
	return sheet.Cell{Kind: sheet.Date, Number: number - r.epoch}, err
}

// literals are the parts of a number format that stand for themselves, or for a colour or locale.
var literals = regexp.MustCompile(`"[^"]*"|\[[^]]*]|[\\_*].`)

func (r cellReader) showsDate(id int) bool {
	isDate, known := r.isDate[id]
	if known {
		return isDate
	}
	switch style, err := r.GetStyle(id); {
	case err != nil: // a workbook need not have styles
	case style.CustomNumFmt != nil:
		isDate = strings.ContainsAny(literals.ReplaceAllString(*style.CustomNumFmt, ""), "dDyY")
	default: // the built-in formats of ECMA-376, 18.8.30
		n := style.NumFmt
		isDate = n >= 14 && n <= 17 || n == 22 || n >= 27 && n <= 31 || n == 36 || n >= 50 && n <= 58
	}
	r.isDate[id] = isDate
	return isDate
}
