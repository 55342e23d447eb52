package table

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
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
	padded := append(append(make([]byte, 0, 64), cell...), make([]byte, lookAhead)...)
	value, end := leadingNumber(padded, 0, decimal)
	switch {
	case end == 0:
		return 0, false
	case end == len(cell) && !math.IsNaN(value):
		return value, true
	case math.IsNaN(value) || cell[end]|0x20 == 'e' || cell[end]|0x20 == 'd':
		return longNumber(cell, decimal)
	}
	return 0, false
}

// lookAhead is how many bytes leadingNumber needs. It reads a word at a time.
const lookAhead = 32

// leadingNumber reads a sign, digits and a decimal mark from start on. Without a digit it ends at start. The value is
// NaN if there are more digits than a float holds exactly, and it may then end before they do.
func leadingNumber(text []byte, start int, decimal byte) (value float64, end int) {
	window, sign, at := (*[lookAhead]byte)(text[start:]), 1.0, 0
	switch window[0] {
	case '-':
		sign, at = -1, 1
	case '+':
		at = 1
	}
	run, digits := leadingDigits(binary.LittleEndian.Uint64(window[at:]))
	value, at = float64(run), at+digits
	if digits == 8 {
		run, more := leadingDigits(binary.LittleEndian.Uint64(window[at:]))
		value, digits, at = value*powersOfTen[more]+float64(run), digits+more, at+more
	}
	whole := digits
	if window[at] == decimal && decimal != 0 && digits < len(powersOfTen) {
		at++
		for more := 8; more == 8 && digits < len(powersOfTen); digits, at = digits+more, at+more {
			run, more = leadingDigits(binary.LittleEndian.Uint64(window[at:]))
			value = value*powersOfTen[more] + float64(run)
		}
	}
	switch {
	case digits == 0:
		return 0, start
	case digits >= len(powersOfTen):
		return math.NaN(), start + at
	}
	return sign * value / powersOfTen[digits-whole], start + at // both are exact, so this rounds correctly
}

// leadingDigits reads those that a word starts with, all at once: it joins them in pairs, fours and eights.
func leadingDigits(word uint64) (value int64, count int) {
	const everyByte = 0x0101010101010101
	word ^= '0' * everyByte
	count = bits.TrailingZeros64((word+(0x80-10)*everyByte|word)&(0x80*everyByte)) >> 3
	word <<= uint(64 - 8*count)
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(word * (10000<<32 + 1) >> 32), count
}

func longNumber(cell []byte, decimal byte) (value float64, ok bool) {
	if decimal != '.' && bytes.IndexByte(cell, '.') >= 0 {
		return 0, false
	}
	hasMark := bytes.IndexByte(cell, decimal) >= 0
	if decimal != '.' {
		cell = bytes.Replace(cell, []byte{decimal}, []byte("."), 1)
	}
	if at := bytes.IndexAny(cell, "dD"); at >= 0 && hasMark { // Fortran writes 1.5D+02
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
