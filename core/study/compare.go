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
	series, err := request.Series()
	if err != nil {
		return nil, err
	}
	values, err := checkSeries(request, series)
	if err != nil {
		return nil, err
	}
	// A setting that serves some series is no mistake in the others.
	idle := list.Filter(values[0].Idle(), func(setting param.Idle) bool {
		return list.All(values, func(v param.Values) bool { return !v.Applies(request.Params.Find(setting.Name)) })
	})
	var done []report.Variant
	count := float64(len(series))
	for i, one := range series {
		inner := Observer{Patience: observer.Patience / count}
		if observer.Partial != nil {
			inner.Partial = func(partial *report.Result) {
				observer.Partial(report.Merge(study.Params, append(slices.Clone(done), report.Variant{Series: one, Result: partial})))
			}
		}
		if observer.Progress != nil {
			inner.Progress = func(stage string, fraction float64) { observer.Progress(stage, (float64(i)+fraction)/count) }
		}
		result, err := s.runOne(ctx, study, values[i], idle, inner)
		if long, is := errors.AsType[*LongRunError](err); is {
			return nil, &LongRunError{long.Seconds * count}
		}
		if bad, is := errors.AsType[*param.Error](err); is {
			return nil, &param.Error{Param: bad.Param, Message: one.Name + ": " + bad.Message, Fixes: bad.Fixes}
		}
		if err != nil {
			return nil, err
		}
		done = append(done, report.Variant{Series: one, Result: result})
	}
	return report.Merge(study.Params, done), nil
}

// checkSeries returns the values of each series. It refuses an override without effect if that would draw one curve
// under two names, or under a name that says nothing true.
func checkSeries(request param.Request, series []param.Series) ([]param.Values, error) {
	blame := func(s param.Series, reason string) error {
		return &param.Error{Param: param.Compare, Message: fmt.Sprintf("compare %s: %s", s.Name, reason)}
	}
	values := make([]param.Values, len(series))
	for i, s := range series {
		var err error
		if values[i], err = request.For(s).Values(); err != nil {
			return nil, blame(s, err.Error())
		}
	}
	for i, s := range series {
		idle := list.Filter(s.Overrides, func(o param.Setting) bool { return !values[i].Applies(request.Params.Find(o.Name)) })
		if idle == nil {
			continue
		}
		twins := list.Filter(values, func(other param.Values) bool { return slices.Equal(other.SpelledOut(), values[i].SpelledOut()) })
		if len(idle) == len(s.Overrides) || len(twins) > 1 {
			return nil, blame(s, values[i].WhyIdle(request.Params.Find(idle[0].Name)))
		}
	}
	return values, nil
}
