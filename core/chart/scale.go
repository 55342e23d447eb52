package chart

import (
	"math"
	"strconv"
	"strings"

	"kernelscope/core/linalg"
)

// A scale maps an axis onto pixels. Its low and high are logarithms if the axis is logarithmic.
type scale struct {
	Axis
	low, high, from, to float64
}

func (a Axis) linear(value float64) float64 {
	if a.Log && !a.Exponents {
		return math.Log10(value)
	}
	return value
}

func finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }

func newScale(axis Axis, values [][]float64, padding float64) scale {
	s := scale{Axis: axis, low: math.Inf(1), high: math.Inf(-1)}
	for _, run := range values {
		for _, value := range run {
			if v := axis.linear(value); finite(v) && !axis.Clip {
				s.low, s.high = min(s.low, v), max(s.high, v)
			}
		}
	}
	if axis.Min != axis.Max {
		s.low, s.high, padding = min(s.low, axis.linear(axis.Min)), max(s.high, axis.linear(axis.Max)), 0
	}
	if s.low > s.high {
		s.low, s.high = 0, 1
	}
	margin := padding * (s.high - s.low)
	if s.high-s.low <= 1e-12*math.Abs(s.high) {
		margin = max(0.5, 0.01*math.Abs(s.high))
	}
	s.low, s.high = s.low-margin, s.high+margin
	return s
}

func (s scale) pixel(value float64) float64 { return s.place(s.linear(value)) }

func (s scale) place(linear float64) float64 {
	return s.from + (linear-s.low)/(s.high-s.low)*(s.to-s.from)
}

func (s scale) holds(value float64) bool {
	slack := 1e-9 * (s.high - s.low)
	return s.linear(value) >= s.low-slack && s.linear(value) <= s.high+slack
}

// Text writes a value of this axis.
func (a Axis) Text(value float64) string {
	if at := int(math.Round(value)); at >= 0 && at < len(a.Names) {
		return a.Names[at]
	}
	if a.Exponents {
		return Power(value)
	}
	return Number(value)
}

type tick struct {
	at   float64 // as scale.low
	text string
}

func (s scale) ticks(most int) (ticks []tick) {
	for i := 0; i < len(s.Names); i += 1 + len(s.Names)/(3*most) {
		ticks = append(ticks, tick{float64(i), shorten(s.Names[i], 90)})
	}
	if ticks != nil {
		return ticks
	}
	span := s.high - s.low
	if s.Log && span < 2.2 && span > 0.55 && math.Abs(s.low) < 300 {
		for decade := math.Floor(s.low); decade <= s.high; decade++ {
			for _, lead := range []float64{1, 2, 5} {
				if at := decade + math.Log10(lead); at >= s.low-1e-9 && at <= s.high+1e-9 && (lead == 1 || 3*span < float64(most)+2) {
					ticks = append(ticks, tick{at, Power(at)})
				}
			}
		}
		return ticks
	}
	low, high, narrow := s.low, s.high, s.Log && span <= 0.55 && math.Abs(s.low) < 300
	if narrow {
		low, high = math.Pow(10, low), math.Pow(10, high)
	}
	rough := (high - low) / float64(most)
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 2.5, 5, 10} {
		if factor*step >= rough && (factor != 2.5 || !s.Log && !s.Whole) {
			step *= factor
			break
		}
	}
	if s.Whole || s.Log && !narrow {
		step = max(step, 1)
	}
	for i := math.Ceil(low/step - 1e-9); i*step <= high+1e-9*step && len(ticks) <= 2*most; i++ {
		value := i*step + 0
		switch {
		case narrow:
			ticks = append(ticks, tick{math.Log10(value), Number(value)})
		case s.Log && (low < -4 || high > 6):
			ticks = append(ticks, tick{value, "10" + superscripts.Replace(strconv.Itoa(int(value)))})
		case s.Log:
			ticks = append(ticks, tick{value, Power(value)})
		case math.Abs(value) > 100*step: // three digits would not tell neighbours apart
			ticks = append(ticks, tick{value, strings.Replace(strconv.FormatFloat(linalg.Significant(value, 12), 'g', -1, 64), "-", "−", 1)})
		default:
			ticks = append(ticks, tick{value, Number(value)})
		}
	}
	return ticks
}
