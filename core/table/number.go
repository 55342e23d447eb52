package table

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"kernelscope/core/internal/lazy"
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// plainNumber reads a finite number with an optional sign, decimal mark and exponent.
func plainNumber(cell []byte, decimal byte) (value float64, ok bool) {
	whole, digits, mark, sign := 0, 0, -1, 1.0
	for i, b := range cell {
		switch {
		case b-'0' <= 9:
			whole, digits = whole*10+int(b-'0'), digits+1
		case b == decimal && mark < 0:
			mark = digits
		case i == 0 && b == '-':
			sign = -1
		case i == 0 && b == '+':
		case (b|0x20 == 'e' || b|0x20 == 'd' && mark >= 0) && digits > 0: // Fortran writes 1.5D+02
			return longNumber(cell, decimal)
		default:
			return 0, false
		}
	}
	if digits >= len(powersOfTen) {
		return longNumber(cell, decimal)
	}
	if mark < 0 {
		return sign * float64(whole), digits > 0
	}
	return sign * float64(whole) / powersOfTen[digits-mark], digits > 0 // both are exact, so this rounds correctly
}

func longNumber(cell []byte, decimal byte) (value float64, ok bool) {
	if decimal != '.' && bytes.IndexByte(cell, '.') >= 0 {
		return 0, false
	}
	if decimal != '.' {
		cell = bytes.Replace(cell, []byte{decimal}, []byte("."), 1)
	}
	if at := bytes.IndexAny(cell, "dD"); at >= 0 {
		cell = slices.Concat(cell[:at], []byte("e"), cell[at+1:])
	}
	value, err := strconv.ParseFloat(string(cell), 64)
	return value, err == nil && !math.IsInf(value, 0)
}

// A spelling is a number as people write it: with groups of digits, a unit, or an accountant's minus.
type spelling struct {
	byPoint, byComma float64 // its value with either decimal mark; NaN if it is no number with that mark
	unit             string
}

var (
	dressedNumber = lazy.Regexp(`^([-+(]?) ?([$€£¥]?) ?(-?)([.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][-+]?\d+|[dD][-+]\d+)?) ?([%$€£¥°]?|°?[\pL][\pL/23]{0,5})([-)]?)$`)
	groupedDigits = map[byte]func() *regexp.Regexp{
		'.': lazy.Regexp(`^[1-9]\d{0,2}((,\d\d)*,\d{3}|(,\d{3})+|( \d{3})+|('\d{3})+)(\.\d*)?$`),
		',': lazy.Regexp(`^[1-9]\d{0,2}((\.\d{3})+|( \d{3})+|('\d{3})+)(,\d*)?$`),
	}
	typography = strings.NewReplacer("−", "-", "–", "-", "’", "'")
)

func spell(cell string) spelling {
	s := spelling{byPoint: math.NaN(), byComma: math.NaN()}
	if len(cell) > 64 || !strings.ContainsFunc(cell, func(r rune) bool { return r >= '0' && r <= '9' || r >= '０' && r <= '９' }) {
		return s
	}
	parts := dressedNumber().FindStringSubmatch(typography.Replace(norm.NFKC.String(cell)))
	if parts == nil || (parts[1] == "(") != (parts[6] == ")") {
		return s
	}
	read := func(decimal byte) float64 {
		digits := parts[4]
		if groupedDigits[decimal]().MatchString(digits) {
			digits = strings.Map(func(r rune) rune {
				if r < '0' && r != rune(decimal) {
					return -1
				}
				return r
			}, digits)
		}
		value, ok := plainNumber([]byte(digits), decimal)
		switch {
		case !ok:
			return math.NaN()
		case parts[1] == "-" || parts[3] == "-" || parts[6] != "":
			return -value
		}
		return value
	}
	return spelling{read('.'), read(','), parts[2] + parts[5]}
}

func (s spelling) isNumber() bool { return !math.IsNaN(s.byPoint) || !math.IsNaN(s.byComma) }

func (s spelling) isAmbiguous() bool { return s.byPoint < s.byComma || s.byPoint > s.byComma }

// either returns the value with a decimal point, or failing that with a comma.
func (s spelling) either() float64 {
	if math.IsNaN(s.byPoint) {
		return s.byComma
	}
	return s.byPoint
}

func (s spelling) by(decimal byte) float64 {
	if decimal == ',' {
		return s.byComma
	}
	return s.byPoint
}

// evidence counts the cells that can be read with only one of the decimal marks.
type evidence struct{ points, commas int }

func (e *evidence) add(s spelling) {
	switch {
	case !s.isNumber():
	case math.IsNaN(s.byComma):
		e.points++
	case math.IsNaN(s.byPoint):
		e.commas++
	}
}

func (e *evidence) count(mark byte) {
	e.points, e.commas = e.points+count(mark == '.'), e.commas+count(mark == ',')
}

// only returns the mark that all the evidence is for, or 0.
func (e evidence) only() byte {
	if e.points > 0 && e.commas > 0 {
		return 0
	}
	return e.decimal()
}

// decimal returns the mark that most of the evidence is for, or 0 if there is none.
func (e evidence) decimal() byte {
	switch {
	case e.commas > e.points:
		return ','
	case e.points > 0:
		return '.'
	}
	return 0
}
