package solve

import (
	"fmt"

	"kernelscope/core/work"
)

// A Refusal says that the blocks from some size on cannot be solved to the accuracy asked for. What has been
// reported for smaller ones still holds.
type Refusal struct {
	Size  int
	Cause Cause
}

// A Cause is the reason for a Refusal.
type Cause int

// The causes.
const (
	Singular Cause = iota + 1 // A is not positive definite in float64
	Rounding                  // A can be factored, but the answer would have too few digits
	Stalled                   // conjugate gradients could not certify it, and no factor may take over
	TooLarge                  // only a factor can answer, and it does not fit
)

func (r *Refusal) Error() string {
	cause := "the kernel matrix is singular to working precision; a larger ridge would cure it"
	switch r.Cause {
	case Rounding:
		cause = "rounding would spoil the answer; a larger ridge would cure it"
	case Stalled:
		cause = "the iterative solver cannot certify its answer, and the matrix is too large to factor; a larger ridge would cure it"
	case TooLarge:
		cause = fmt.Sprintf("this needs a factor of %d MB, which is past the memory budget or the limit of %d rows", FactorBytes(r.Size)>>20+1, FactorLimit)
	}
	return fmt.Sprintf("from sample %d on, %s", r.Size, cause)
}

func init() { work.Carry[*Refusal]() }
