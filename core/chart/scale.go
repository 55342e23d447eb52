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

// within moves the ends that a range sets. If the other end is then on the wrong side, it follows.
func (s scale) within(r Range) scale {
	span, end := s.high-s.low, func(value float64) float64 {
		if s.Log {
			return math.Log10(value)
		}
		return value
	}
	if r.Low != nil {
		s.low = end(*r.Low)
	}
	if r.High != nil {
		s.high = end(*r.High)
	}
	switch {
	case s.low < s.high:
	case r.High == nil:
		s.high = s.low + max(span, math.Abs(s.low)*1e-6)
	default:
		s.low = s.high - max(span, math.Abs(s.high)*1e-6)
	}
	return s
}

// nearestPixel is pixel, kept on the axis. A value that a logarithmic axis cannot hold is at its low end.
func (s scale) nearestPixel(value float64) float64 {
	if s.Log && !s.Exponents && value <= 0 {
		return s.from
	}
	return min(max(s.pixel(value), min(s.from, s.to)), max(s.from, s.to))
}

// crossings returns the shares of the way from one pixel to another at which the axis' range is entered and left.
func (s scale) crossings(a, b float64) (enter, leave float64) {
	const slack = 0.01
	first, second := (min(s.from, s.to)-slack-a)/(b-a), (max(s.from, s.to)+slack-a)/(b-a)
	return min(first, second), max(first, second)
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
	for i := 0; i < len(s.Names); i += 1 + (len(s.Names)-1)/mostNamedRows {
		ticks = append(ticks, tick{float64(i), shortenMiddle(s.Names[i], 130)})
	}
	if ticks != nil {
		return ticks
	}
	span := s.high - s.low
	if s.Log && span < 2.2 && span > 0.55 && math.Abs(s.low) < 300 {
		leads := []float64{1, 2, 5}
		if 5*span < float64(most) {
			leads = []float64{1, 2, 3, 5, 7}
		}
		for decade := math.Floor(s.low); decade <= s.high; decade++ {
			for _, lead := range leads {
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
