package report

import (
	"math"
	"strconv"
	"strings"

	"kernelscope/core/chart"
	"kernelscope/core/linalg"
)

// A Claim is a number that a study states, with how it is known. All wording of numbers is here, so that no study can
// call a guess proved, round a bound upwards, or put an unknown value into a sentence.
type Claim struct {
	Basis Basis
	Unit  Unit
	// Value is NaN if it is not known, and +Inf if no amount is enough or if it overflows. Log10 tells the two apart.
	Value, Log10 float64
	Error        float64 // one standard error; 0 if there is none
	Exceeded     bool    // all that is known is that the truth lies above the value
	AtMost       bool    // all that is known is that the truth is no larger
	Above        float64 // with AtMost, what the truth is known to exceed; 0 if nothing
	Floor        float64 // a proved minimum, which rounding must not cross
}

// Basis is how a number is known.
type Basis int

// The bases.
const (
	isExact        Basis = iota // computed from a formula
	isProved                    // a lower bound
	isMeasured                  // from regression on data
	isPredicted                 // by a theory that is no bound
	isExtrapolated              // past what was measured or proved
)

// A Unit is what a number counts. The zero Unit is a plain real number.
type Unit struct{ One, Many string }

// The units.
var (
	Plain     = Unit{}
	Share     = Unit{Many: "%"}    // a value from 0 to 1, written as a percentage
	Time      = Unit{Many: "time"} // of training: a real number, which is interpolated where it is measured
	Samples   = Unit{"sample", "samples"}
	Sequences = Unit{"sequence", "sequences"}
	Tokens    = Unit{"token", "tokens"}
	Rows      = Unit{"row", "rows"}
	Columns   = Unit{"column", "columns"}
	Points    = Unit{"point", "points"}
	Draws     = Unit{"draw", "draws"}
)

func (u Unit) counts() bool { return u.One != "" }

// Count writes a whole number with its noun.
func (u Unit) Count(n int) string { return u.after(Whole(n)) }

func (u Unit) after(number string) string {
	switch {
	case !u.counts():
		return number
	case number == "1":
		return number + " " + u.One
	}
	return number + " " + u.Many
}

// Whole writes a whole number.
func Whole(n int) string { return chart.Number(float64(n)) }

func newClaim(basis Basis, value float64, unit Unit) Claim {
	return Claim{Basis: basis, Unit: unit, Value: value, Log10: math.Log10(value)}
}

func fromLog(basis Basis, log float64, unit Unit) Claim {
	return Claim{Basis: basis, Unit: unit, Value: math.Exp(log), Log10: log / math.Ln10}
}

// Exact is a number that a formula gives.
func Exact(value float64) Claim { return newClaim(isExact, value, Plain) }

// ExactLog is Exact for a natural logarithm.
func ExactLog(log float64) Claim { return fromLog(isExact, log, Plain) }

// Proved is a lower bound on a count.
func Proved(value float64, unit Unit) Claim { return newClaim(isProved, value, unit) }

// ProvedLog is Proved for a natural logarithm.
func ProvedLog(log float64, unit Unit) Claim { return fromLog(isProved, log, unit) }

// Measured is a number that regression gave.
func Measured(value float64, unit Unit) Claim { return newClaim(isMeasured, value, unit) }

// Between is a crossing that was measured to lie above low and at or below high. A low of 0 says nothing.
func Between(low, high float64, unit Unit) Claim {
	c := Measured(high, unit)
	c.AtMost, c.Above = true, low
	return c
}

// Predicted is what a theory expects, without proving it.
func Predicted(value float64, unit Unit) Claim { return newClaim(isPredicted, value, unit) }

// Extrapolated is a number past the range in which anything was measured or proved.
func Extrapolated(value float64, unit Unit) Claim { return newClaim(isExtrapolated, value, unit) }

// PlusMinus adds a standard error.
func (c Claim) PlusMinus(standardError float64) Claim {
	c.Error = standardError
	return c
}

// StandardError returns the error, or NaN if the value is not known.
func (c Claim) StandardError() float64 {
	if !c.IsKnown() {
		return math.NaN()
	}
	return c.Error
}

// OrMoreThan says, of a claim whose value is not known, that it exceeds a limit.
func (c Claim) OrMoreThan(limit int) Claim {
	if !c.IsKnown() {
		c = newClaim(c.Basis, float64(limit), c.Unit)
		c.Exceeded = true
	}
	return c
}

// NotBelow keeps an interpolated count at or above a proved one.
func (c Claim) NotBelow(proved Claim) Claim {
	if !c.IsReached() || !proved.IsKnown() || proved.IsNever() {
		return c
	}
	floor := proved.rounded().Value
	if !proved.Unit.counts() {
		floor = proved.Value
	}
	c.Value, c.Floor = max(c.Value, floor), floor
	c.Log10 = math.Log10(c.Value)
	return c
}

// Times converts a count, as it is written, into a smaller unit.
func (c Claim) Times(factor int, unit Unit) Claim {
	c = c.rounded()
	c.Value, c.Log10, c.Unit = c.Value*float64(factor), c.Log10+math.Log10(float64(factor)), unit
	return c
}

// IsKnown reports whether there is anything to state.
func (c Claim) IsKnown() bool { return !math.IsNaN(c.Value) }

// IsNever reports whether no amount is enough.
func (c Claim) IsNever() bool { return math.IsInf(c.Log10, 1) }

// IsReached reports whether the value itself is known, and finite. A limit on either side is not the value.
func (c Claim) IsReached() bool { return c.IsKnown() && !c.IsNever() && !c.Exceeded && !c.AtMost }

// Reached returns the value if it is itself known, and otherwise NaN.
func (c Claim) Reached() float64 {
	if !c.IsReached() {
		return math.NaN()
	}
	return c.Value
}

// Proved counts below this are written in full. Larger ones are cut down to three digits.
const fullCount = 1e6

// rounded returns the claim with the value that is written.
func (c Claim) rounded() Claim {
	value := c.Value
	switch {
	case !c.IsReached() || value == 0 && !c.Unit.counts():
		return c
	case c.Unit == Time:
		if c.Value = linalg.Significant(value, 2); c.Value < c.Floor {
			c.Value = value
		}
		return c
	case !c.Unit.counts() && c.Basis != isProved:
		return c
	case c.Basis == isProved && value < fullCount && c.Unit.counts(): // a whole number at or above the bound; the factor forgives rounding
		value = math.Ceil(value * (1 - 1e-12))
	case c.Basis == isProved:
		exponent := math.Floor(c.Log10+1e-13) - 2
		digits := math.Floor(math.Pow(10, c.Log10-exponent) * (1 + 1e-12))
		c.Value, c.Log10 = digits*math.Pow(10, exponent), exponent+math.Log10(digits)
		return c
	default:
		value = math.Round(linalg.Significant(value, 2))
		if value < c.Floor {
			value = math.Round(c.Value)
		}
	}
	c.Value = max(1, value)
	c.Log10 = math.Log10(c.Value)
	return c
}

// Number writes the value alone, with its error. The claim must be known.
func (c Claim) Number() string {
	c = c.rounded()
	outsideFloat := math.IsInf(c.Value, 1) || c.Value == 0
	switch {
	case c.Unit == Share:
		return Percent(c.Value)
	case c.Error > 0 && !math.IsInf(c.Error, 0):
		decimals := max(0, 1-int(math.Floor(math.Log10(c.Error)))) // two digits of the error
		return fixed(c.Value, min(decimals, 3)) + " ± " + fixed(max(c.Error, 0.001), min(decimals, 3))
	case outsideFloat:
		return chart.Power(c.Log10)
	}
	return chart.Number(c.Value)
}

func fixed(value float64, decimals int) string {
	return strings.Replace(strconv.FormatFloat(value, 'f', decimals, 64), "-", "−", 1)
}

// qualifier is the word before the number.
func (c Claim) qualifier() string {
	switch {
	case c.Exceeded:
		return "more than "
	case c.AtMost && c.Above > 0:
		return "between " + chart.Number(c.Above) + " and "
	case c.AtMost:
		return "at most "
	case c.Basis == isProved:
		return "at least "
	case c.Basis == isExtrapolated:
		return "roughly "
	case c.Basis != isExact && (c.Unit.counts() || c.Unit == Time):
		return "about "
	}
	return ""
}

// Short writes the claim without its unit, for a list whose topic names that.
func (c Claim) Short() string {
	switch {
	case !c.IsKnown() && c.Basis == isMeasured:
		return "not measured"
	case !c.IsKnown():
		return "not known"
	case c.IsNever():
		return "never"
	}
	return c.qualifier() + c.Number()
}

// String writes the claim for a sentence: "at least 207 samples", "about 280 samples", "0.31 ± 0.02".
func (c Claim) String() string {
	switch {
	case !c.IsKnown():
		return strings.TrimSuffix("an unknown number of "+c.Unit.Many, " of ")
	case c.IsNever():
		return strings.TrimSuffix("more than any finite number of "+c.Unit.Many, " of ")
	}
	return c.qualifier() + c.Unit.after(c.Number())
}

// Cell writes the claim for a table, whose heading says how it is known.
func (c Claim) Cell() string {
	switch {
	case !c.IsKnown():
		return "–"
	case c.Exceeded:
		return "over " + c.Number()
	case c.Basis == isProved && !c.IsNever():
		return c.Number()
	}
	return c.Short()
}

// Percent writes a share to three digits, or to as many as tell it from the whole.
func Percent(share float64) string {
	digits := 3
	for digits < 15 && share < 1 && linalg.Significant(share, digits) == 1 {
		digits++
	}
	if digits == 3 {
		return chart.Number(100*share) + "%"
	}
	return strconv.FormatFloat(linalg.Significant(100*share, digits), 'f', -1, 64) + "%"
}

// Level writes a share that the user chose, in full: "half", or "99.99%".
func Level(level float64) string {
	if level == 0.5 {
		return "half"
	}
	return strconv.FormatFloat(linalg.Significant(100*level, 14), 'f', -1, 64) + "%"
}

// Capital starts a sentence.
func Capital(text string) string {
	first, _, _ := strings.Cut(text, " ")
	isFileName := strings.Contains(strings.TrimRight(first, "."), ".")
	if text == "" || text[0] < 'a' || text[0] > 'z' || isFileName {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
