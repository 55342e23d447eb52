package linalg

import "strconv"

// Epsilon is the gap between 1 and the next float64.
const Epsilon = 0x1p-52

// Significant keeps the given number of significant decimal digits.
func Significant(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64) // it parses what it wrote
	return rounded
}
