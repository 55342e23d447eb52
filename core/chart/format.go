package chart

import (
	"math"
	"strconv"
	"strings"

	"kernelscope/core/linalg"
)

const superscriptRunes = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"

var superscripts = strings.NewReplacer("-", "⁻", "0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹")

// Number writes a value for reading: whole numbers in full, others to three digits.
func Number(value float64) string {
	size := math.Abs(value)
	switch {
	case math.IsNaN(value):
		return "–"
	case value < 0:
		return "−" + Number(size)
	case math.IsInf(value, 0):
		return "∞"
	case size >= 1e9 || size < 1e-4 && size > 0:
		return Power(math.Log10(size))
	case size < 999.5:
		return strconv.FormatFloat(linalg.Significant(size, 3), 'f', -1, 64)
	}
	return withCommas(strconv.FormatFloat(size, 'f', 0, 64))
}

// Power writes the number with this logarithm to base 10, which may lie outside the range of float64.
func Power(exponent float64) string {
	if math.IsNaN(exponent) || math.IsInf(exponent, 0) || exponent > -3.9 && exponent < 8.9 {
		return Number(math.Pow(10, exponent))
	}
	whole := math.Floor(exponent + 0.0002)
	power := "10" + superscripts.Replace(strconv.Itoa(int(whole)))
	if mantissa := Number(math.Pow(10, exponent-whole)); mantissa != "1" {
		return mantissa + " × " + power
	}
	return power
}

// Digits is Power with the given number of significant digits, for a calculation that a reader is to follow.
func Digits(exponent float64, digits int) string {
	if math.IsNaN(exponent) || math.IsInf(exponent, 0) {
		return Power(exponent)
	}
	if exponent > -3 && exponent < float64(digits) {
		return withCommas(strconv.FormatFloat(linalg.Significant(math.Pow(10, exponent), digits), 'f', -1, 64))
	}
	whole := math.Floor(exponent + 1e-12)
	mantissa := strconv.FormatFloat(linalg.Significant(math.Pow(10, exponent-whole), digits), 'f', -1, 64)
	return mantissa + " × 10" + superscripts.Replace(strconv.Itoa(int(whole)))
}

// withCommas groups the digits before the point in threes.
func withCommas(number string) string {
	whole, _, _ := strings.Cut(number, ".")
	for at := len(whole) - 3; at > 0; at -= 3 {
		number = number[:at] + "," + number[at:]
	}
	return number
}
