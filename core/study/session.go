package study

import (
	"context"
	"errors"
	"fmt"

	"kernelscope/core/dataset"
	"kernelscope/core/internal/list"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/solve"
	"kernelscope/core/symmetry"
	"kernelscope/core/table"
	"kernelscope/core/work"
)

// A Session runs one study at a time on one host, and keeps what the next run is likely to need again.
type Session struct {
	Catalogue Catalogue
	Pool      work.Pool
	Library   Library
	Workbook  table.WorkbookFunc
	Method    solve.Method // of learnability, to check one solver against the other

	caches work.Memory
}

// An Observer follows a run. Its fields may be left out.
type Observer struct {
	Partial  func(*report.Result)
	Progress func(stage string, fraction float64)
	// Patience is the seconds of work above which Run returns a LongRunError instead of starting. 0 is endless.
	Patience float64
}

// A LongRunError says that a request would take longer than the observer is willing to wait unasked.
type LongRunError struct{ Seconds float64 }

func (e *LongRunError) Error() string {
	minutes := report.Unit{One: "minute", Many: "minutes"}
	return fmt.Sprintf("This asks for %s of computing.", report.Extrapolated(e.Seconds/60, minutes))
}

// Uncovered explains why valid parameters have no answer. It becomes a result, not a failure.
type Uncovered string

func (e Uncovered) Error() string { return string(e) }

func init() {
	work.Carry[*LongRunError]()
	work.Carry[*MissingError]()
}

// Run answers a request.
func (s *Session) Run(ctx context.Context, request param.Request, observer Observer) (*report.Result, error) {
	study, err := s.Catalogue.Find(request.Study)
	if err != nil {
		return nil, err
	}
	values, err := request.Values()
	if err != nil {
		return nil, err
	}
	if len(request.Compare) > 0 {
		return s.compare(ctx, study, request, observer)
	}
	return s.runOne(ctx, study, values, values.Idle(), observer)
}

func (s *Session) runOne(ctx context.Context, study *Study, values param.Values, idle []param.Idle, observer Observer) (*report.Result, error) {
	r := &Run{Values: values, Session: s, Pool: s.Pool, study: study, observer: observer}
	for _, setting := range idle {
		r.Caveat("The setting %s.", setting.Why)
	}
	result, err := study.Run(ctx, r)
	if unknown, is := errors.AsType[symmetry.UnknownError](err); is {
		err = Uncovered(unknown)
	}
	if uncovered, is := errors.AsType[Uncovered](err); is {
		reason := []string{string(uncovered)}
		result, err = &report.Result{Answer: "The theory does not cover this combination, so there is no bound.", Details: reason, Notes: reason}, nil
	}
	if choice, is := errors.AsType[*dataset.ChoiceError](err); is {
		err = &param.Error{Param: choice.Field, Message: choice.Message, Fixes: Fixes(choice.Fixes)}
	}
	if err != nil {
		return nil, err
	}
	return r.complete(result), nil
}

// Fixes turns those of a file into those of a request. The options of reading have the names of their parameters.
func Fixes(fixes []table.Fix) []param.Fix {
	return list.Map(fixes, func(f table.Fix) param.Fix {
		return param.Fix{Param: f.Option, Value: f.Value, Effect: f.Effect, Cause: f.Cause}
	})
}
