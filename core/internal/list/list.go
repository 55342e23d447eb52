// Package list holds the few operations on slices that package slices lacks.
package list

import (
	"math"
	"slices"
)

// Map applies f to each value.
func Map[From, To any](values []From, f func(From) To) []To {
	mapped := make([]To, len(values))
	for i, value := range values {
		mapped[i] = f(value)
	}
	return mapped
}

// Filter returns the values that keep accepts, in a new slice.
func Filter[T any](values []T, keep func(T) bool) []T {
	var kept []T
	for _, value := range values {
		if keep(value) {
			kept = append(kept, value)
		}
	}
	return kept
}

// All reports whether every value passes the test.
func All[T any](values []T, passes func(T) bool) bool {
	return !slices.ContainsFunc(values, func(value T) bool { return !passes(value) })
}

// Pick returns the values at the given indices.
func Pick[T any](values []T, indices []int) []T {
	return Map(indices, func(i int) T { return values[i] })
}

// Last returns the last value. There must be one.
func Last[T any](values []T) T { return values[len(values)-1] }

// Count returns 0 to n-1.
func Count(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// Floats converts whole numbers.
func Floats(values []int) []float64 {
	return Map(values, func(value int) float64 { return float64(value) })
}

// NaNs returns n numbers that are not known.
func NaNs(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

// Known returns the values that are not NaN.
func Known(values []float64) []float64 {
	return Filter(values, func(value float64) bool { return !math.IsNaN(value) })
}

// LogSpaced returns up to n whole numbers from low to high, evenly spaced in their logarithm.
func LogSpaced(low, high, n int) []int {
	ratio := float64(high) / float64(low)
	return slices.Compact(Map(Count(n), func(i int) int {
		return int(math.Round(float64(low) * math.Pow(ratio, float64(i)/float64(n-1))))
	}))
}
