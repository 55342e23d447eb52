package table

import (
	"math"
	"strings"
	"time"

	"kernelscope/core/internal/lazy"
)

const secondsPerDay = 24 * 60 * 60

// A dating is a date in days since 1970, read with the day or the month first. It is NaN where it is no date.
type dating struct{ dayFirst, monthFirst float64 }

func (d dating) isDate() bool { return !math.IsNaN(d.dayFirst) || !math.IsNaN(d.monthFirst) }

func (d dating) isAmbiguous() bool { return d.dayFirst < d.monthFirst || d.dayFirst > d.monthFirst }

func (d dating) by(order string) float64 {
	if order == MonthFirst {
		return d.monthFirst
	}
	return d.dayFirst
}

var (
	dateShape = lazy.Regexp(`^(\d{1,4}[-/.]\d{1,2}(?:[-/.]\d{1,4})?|(?:\d{1,2}\.?[- ])?[A-Za-z]{3,9}\.?[- ](?:\d{1,2},? )?\d{2,4})` +
		`(?:(?:T|,? )(\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([AaPp][Mm])? ?(Z|UTC|GMT|[-+]\d\d:?\d\d)?)?$`)
	nameSeparators = strings.NewReplacer("-", " ", ",", "", ".", "")

	// With points, a short year needs two digits for day and month: 1.2.10 is a version.
	plainLayouts      = []string{"2006-1-2", "2006/1/2", "2006.1.2", "2006-01", "2006/01", "01/2006"}
	namedLayouts      = []string{"2 Jan 2006", "2 January 2006", "2 Jan 06", "Jan 2 2006", "January 2 2006", "Jan 2006", "January 2006"}
	dayFirstLayouts   = []string{"2/1/2006", "2.1.2006", "2-1-2006", "2/1/06", "02.01.06", "02-01-06"}
	monthFirstLayouts = []string{"1/2/2006", "1.2.2006", "1-2-2006", "1/2/06", "01.02.06", "01-02-06"}
	clockLayouts      = []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM"}
	zoneLayouts       = []string{"Z07:00", "Z0700", "MST"}
)

// days reads a text by the first layout that fits it.
func days(text string, layouts []string) float64 {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return (float64(t.Unix()) + float64(t.Nanosecond())/1e9) / secondsPerDay
		}
	}
	return math.NaN()
}

// yearZero is the day that time.Parse gives a text without one.
const yearZero = -719528

func readDate(cell string) dating {
	const shortest, longest = 6, 40
	var parts []string
	if len(cell) >= shortest && len(cell) <= longest && strings.ContainsAny(cell, "0123456789") {
		parts = dateShape().FindStringSubmatch(cell)
	}
	if parts == nil {
		return dating{math.NaN(), math.NaN()}
	}
	date, clock, half, zone, within := parts[1], parts[2], parts[3], parts[4], 0.0
	if clock != "" {
		within = days(clock+strings.ToUpper(half), clockLayouts) - yearZero
	}
	if zone != "" {
		within += days(zone, zoneLayouts) - yearZero
	}
	within = math.Round(within*secondsPerDay*1e3) / (secondsPerDay * 1e3) // the subtractions keep only milliseconds
	day := days(date, plainLayouts)
	if strings.ContainsFunc(date, func(r rune) bool { return r >= 'A' }) {
		day = days(nameSeparators.Replace(date), namedLayouts)
	}
	if !math.IsNaN(day) {
		return dating{day + within, day + within}
	}
	return dating{days(date, dayFirstLayouts) + within, days(date, monthFirstLayouts) + within}
}

func formatDate(days float64) string {
	t := time.UnixMilli(int64(math.Round(days * secondsPerDay * 1e3))).UTC()
	return strings.TrimSuffix(t.Format("2006-01-02 15:04:05.999"), " 00:00:00")
}
