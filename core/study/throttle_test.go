package study_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"kernelscope/core/report"
	"kernelscope/core/study"
)

func TestTheThrottleDropsOnlyWhatIsOutdated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		seen := make(chan string, 10)
		observer, stop := study.Observer{
			Partial: func(r *report.Result) { seen <- r.Answer }, Progress: func(stage string, _ float64) { seen <- stage },
		}.Throttled()
		observer.Partial(&report.Result{Answer: "bounds"})
		observer.Partial(&report.Result{Answer: "dots"})
		observer.Progress("reading", 0)
		observer.Progress("tuning", 0)
		time.Sleep(time.Minute)
		observer.Progress("tuned", 1)
		observer.Progress("fitting", 0) // a long stage that says no more
		time.Sleep(time.Minute)
		observer.Partial(&report.Result{Answer: "some"})
		observer.Partial(&report.Result{Answer: "late"})
		stop()
		time.Sleep(time.Minute)
		var got []string
		for len(seen) > 0 {
			got = append(got, <-seen)
		}
		if strings.Join(got, " ") != "dots tuning tuned fitting some" {
			t.Error(got)
		}
	})
}
