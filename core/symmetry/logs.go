package symmetry

import "math"

func logGamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}

// logBinomial sums its factors, which keeps more digits than a difference of large log-gammas.
func logBinomial(n, k int) float64 {
	if k > n {
		return math.Inf(-1)
	}
	sum := 0.0
	for j := 1; j <= min(k, n-k); j++ {
		sum += math.Log(float64(n-j+1) / float64(j))
	}
	return sum
}

// LogAdd returns ln(e^a + e^b).
func LogAdd(a, b float64) float64 {
	if high := max(a, b); !math.IsInf(high, -1) {
		return high + math.Log1p(math.Exp(-math.Abs(a-b)))
	}
	return a
}
