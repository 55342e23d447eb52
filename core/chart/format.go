package chart

import (
	"math"
	"strconv"
	"strings"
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
		return strconv.FormatFloat(Round(size, 3), 'f', -1, 64)
	}
	digits := strconv.FormatFloat(size, 'f', 0, 64)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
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

// Round keeps the given number of significant digits.
func Round(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64) // it parses what it wrote
	return rounded
}
