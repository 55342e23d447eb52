package work_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	ref "kernelscope/core/internal/reference"
	"kernelscope/core/work"
)

type rowError struct{ Row int }

func (e *rowError) Error() string { return fmt.Sprint("row ", e.Row) }

func init() { work.Carry[*rowError]() }

var halve = work.Define("halve", func(_ context.Context, _ *work.Memory, n int) (int, error) {
	switch {
	case n < 0:
		return 0, errors.New("negative")
	case n%2 == 1:
		return 0, fmt.Errorf("odd: %w", &rowError{n})
	}
	return n / 2, nil
})

func TestErrorsKeepTheirTypeAcrossTheWire(t *testing.T) {
	pool := ref.Wire{Local: work.NewLocal(2, 0)}
	_, err := halve.On(t.Context(), pool, 0, 7)
	if row, is := errors.AsType[*rowError](err); !is || row.Row != 7 || err.Error() != "odd: row 7" {
		t.Errorf("got %#v", err)
	}
	if _, err := halve.On(t.Context(), pool, 0, -2); err == nil || err.Error() != "negative" {
		t.Errorf("got %#v", err)
	}
}

func TestSharingKeepsWithinTheBudget(t *testing.T) {
	for bytes, want := range map[int]int{0: 4, 25: 4, 26: 3, 60: 1, 1000: 1} {
		pool, sum := work.Sharing(work.NewLocal(4, 100), bytes), 0
		err := halve.Each(t.Context(), pool, 10, func(i int) int { return 2 * i }, func(_, half int) { sum += half })
		if pool.Workers() != want || err != nil || sum != 45 {
			t.Errorf("%d bytes each: %d workers, sum %d, %v", bytes, pool.Workers(), sum, err)
		}
	}
}
