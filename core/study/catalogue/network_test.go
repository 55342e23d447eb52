package catalogue_test

import (
	"slices"
	"strings"
	"testing"

	ref "kernelscope/core/internal/reference"
)

func TestTheFlowEndsAtRidgeRegression(t *testing.T) {
	const setting = "samples=700&dim=6&ridge=0.5&target=x1*x2%2Babs(x3)&degrees=2"
	flow, regression := run(t, "network?widths=0&times=1e5&"+setting), run(t, "learnability?"+setting)
	ref.Tolerance{Atol: 2e-6}.Check(t, "learnability", last(column(flow, "kernel_curve", "cross_dataset")), last(column(regression, "curve", "cross_dataset")))
}

func TestNetworksAreTheSameOnAnyNumberOfWorkers(t *testing.T) {
	const link = "network?samples=60&widths=8,20,40&depth=2&times=1,10,30&target=x1%2Bx2*x3"
	want := column(ref.Must(attempt(newSession(1), link)), "curve", "cross_dataset")
	if got := column(ref.Must(attempt(newSession(5), link)), "curve", "cross_dataset"); len(got) != 18 || !slices.Equal(got, want) {
		t.Errorf("five workers give %v, and one %v", got, want)
	}
}

func TestOnlyANetworkThatLeavesItsKernelBeatsTheBoundExhaustive(t *testing.T) {
	const link = "network?widths=128&target=x1*x2*x3&laziness="
	if rich := run(t, link+"0.2"); !strings.Contains(rich.Answer, "the bound, which is about kernels, allows") {
		t.Error(rich.Text())
	}
	if lazy := run(t, link+"100"); !strings.Contains(lazy.Answer, "the network is within") || strings.Contains(lazy.Text(), "allows") {
		t.Error(lazy.Text())
	}
}
