package study

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"kernelscope/core/internal/list"
	"kernelscope/core/param"
	"kernelscope/core/report"
)

// compare runs a study once for each series, and merges the results.
func (s *Session) compare(ctx context.Context, study *Study, request param.Request, observer Observer) (*report.Result, error) {
	if _, err := request.Series(); err != nil {
		return nil, err
	}
	cases := request.Cases()
	if err := checkSeries(cases); err != nil {
		return nil, err
	}
	// A setting that serves some series is no mistake in the others.
	idle := list.Filter(cases[0].Values.Idle(), func(setting param.Idle) bool {
		return list.All(cases, func(c param.Case) bool { return !c.Values.Applies(request.Params.Find(setting.Name)) })
	})
	var done []report.Variant
	count := float64(len(cases))
	for i, one := range cases {
		inner := Observer{Patience: observer.Patience / count}
		if observer.Partial != nil {
			inner.Partial = func(partial *report.Result) {
				observer.Partial(report.Merge(study.Params, append(slices.Clone(done), report.Variant{Series: one.Series, Result: partial})))
			}
		}
		if observer.Progress != nil {
			inner.Progress = func(stage string, fraction float64) { observer.Progress(stage, (float64(i)+fraction)/count) }
		}
		result, err := s.runOne(ctx, study, one.Values, idle, inner)
		if long, is := errors.AsType[*LongRunError](err); is {
			return nil, &LongRunError{long.Seconds * count}
		}
		if bad, is := errors.AsType[*param.Error](err); is {
			return nil, &param.Error{Param: bad.Param, Message: one.Name + ": " + bad.Message, Fixes: bad.Fixes}
		}
		if err != nil {
			return nil, err
		}
		done = append(done, report.Variant{Series: one.Series, Result: result})
	}
	return report.Merge(study.Params, done), nil
}

// checkSeries also refuses an override without effect if that would draw one curve under two names, or under a name
// that says nothing true.
func checkSeries(cases param.Cases) error {
	blame := func(c param.Case, reason string) error {
		return &param.Error{Param: param.Compare, Message: fmt.Sprintf("compare %s: %s", c.Name, reason)}
	}
	for _, c := range cases {
		if c.Err != nil {
			return blame(c, param.Message(c.Err))
		}
	}
	for _, c := range cases {
		params := c.Request.Params
		idle := list.Filter(c.Overrides, func(o param.Setting) bool { return !c.Values.Applies(params.Find(o.Name)) })
		if idle == nil {
			continue
		}
		twins := list.Filter(cases, func(other param.Case) bool { return slices.Equal(other.Values.SpelledOut(), c.Values.SpelledOut()) })
		if len(idle) == len(c.Overrides) || len(twins) > 1 {
			return blame(c, c.Values.WhyIdle(params.Find(idle[0].Name)))
		}
	}
	return nil
}
