package table

import (
	"cmp"
	"math"
)

// orderEvidence counts the dates that can be read in only one order.
type orderEvidence struct{ dayFirst, monthFirst int }

func (e *orderEvidence) add(d dating) {
	if d.isDate() {
		e.dayFirst += count(math.IsNaN(d.monthFirst))
		e.monthFirst += count(math.IsNaN(d.dayFirst))
	}
}

// order returns the one that most of the evidence is for, if there is any.
func (e orderEvidence) order() string {
	switch {
	case e.monthFirst > e.dayFirst:
		return MonthFirst
	case e.dayFirst > 0:
		return DayFirst
	}
	return ""
}

// takeAsDates reports whether every cell is a date or missing. Otherwise the first other one is a problem.
func (w *words) takeAsDates(file orderEvidence) bool {
	var own orderEvidence
	for _, o := range w.others {
		own.add(o.dating)
	}
	options, layout := w.reader.options, &w.reader.Layout
	order := cmp.Or(options.Dates, own.order())
	if file.dayFirst == 0 || file.monthFirst == 0 {
		order = cmp.Or(order, file.order())
		layout.Dates = cmp.Or(options.Dates, file.order())
	}
	if options.Like != nil {
		order = cmp.Or(order, options.Like.Dates)
	}
	_, strangers, _ := w.sort(func(o word) bool { return !math.IsNaN(o.dating.by(order)) })
	if w.plain > 0 {
		w.Problem = w.mixesDatesAndNumbers()
		return false
	}
	if strangers != nil {
		w.offerRemedies(w.doubt(strangers[0], "is not a date like the rest of the column"), strangers[0])
		return false
	}
	for i := range w.others {
		o := &w.others[i]
		if o.value = o.dating.by(order); order == "" && o.dating.isAmbiguous() {
			d := w.doubt(*o, "does not show whether the day or the month comes first")
			options.offer(d, DatesOption, DayFirst, "read "+formatDate(o.dayFirst))
			options.offer(d, DatesOption, MonthFirst, "read "+formatDate(o.monthFirst))
			return false
		}
	}
	w.IsDate = true
	return true
}

func (w *words) mixesDatesAndNumbers() *Doubt {
	return doubtf("column %s holds both dates and plain numbers; write them alike", w.Name)
}
