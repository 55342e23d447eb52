package catalogue_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"kernelscope/core/chart"
	ref "kernelscope/core/internal/reference"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/catalogue"
)

// Each preset is run small. Its spelled-out link must give the same result, in a session that has cached nothing.
func TestPresetsRepeatFromTheirLinksExhaustive(t *testing.T) {
	for _, s := range catalogue.All {
		for _, preset := range s.Presets {
			request, err := catalogue.All.ParseLink(s.Name + "?" + preset.Query)
			if err != nil {
				t.Fatal(err)
			}
			for name, small := range map[string]string{"samples": "300", "repeats": "2"} {
				if s.Params.Find(name) != nil && request.Given[name] != "0" {
					request.Given[name] = small
				}
			}
			first := run(t, request.Link())
			again := run(t, "http://example.org/index.html#/"+first.Request(s.Params).Link())
			tables := func(r *report.Result) string {
				return strings.Split(strings.Split(string(r.JSON()), `"values"`)[1], `"notes"`)[0]
			}
			if tables(first) != tables(again) || len(first.Figures) == 0 || !json.Valid(first.JSON()) {
				t.Errorf("%s does not repeat as %s", request.Link(), first.Request(s.Params).Link())
			}
			if words := first.Text(); strings.Contains(words, "NaN") || strings.Contains(words, "%!") || first.Answer == "" {
				t.Errorf("%s says: %s", request.Link(), words)
			}
			for i := range first.Figures {
				if err := chart.Write(io.Discard, &first.Figures[i], chart.Look{}); err != nil {
					t.Error(err)
				}
			}
		}
	}
}

func TestBadInputNamesItsParameter(t *testing.T) {
	zeroRow, one := file(t, "zero.csv", "x1,x2\n1,2\n0,0\n"), file(t, "one.csv", "a,kind\n1.5,cat\n2.5,cat\n3,cat\n")
	for link, want := range map[string][2]string{
		"learnability?ridge=-1":                                      {"ridge", "from 0"},
		"learnability?ridge=%zz":                                     {"ridge", "damaged"},
		"learnability?rige=1":                                        {"rige", "no parameter"},
		"learnability?samples=1e9":                                   {"samples", "100000"},
		"learnability?dim=20000":                                     {"samples", "limit"},
		"learnability?samples=10&sizes=20":                           {"sizes", "past"},
		"learnability?dim=4&target=x9":                               {"target", "x9"},
		"learnability?samples=9&target=log(x1)":                      {"target", "finite"},
		"learnability?samples=9&target=3":                            {"target", "no part"},
		"learnability?samples=9&target=1/0":                          {"target", "finite"},
		"learnability?raw&data=" + zeroRow:                           {"data", "row 2"},
		"learnability?data=fashion-mnist-10&target=label&samples=20": {"classes", "needs two"},
		"learnability?compare=dims=3":                                {"compare", "dims"},
		"spectrum?depth=200&weight-var=1000":                         {"kernel", "limits"},
		"fit?data=" + one:                                            {"target", "single class"},
		"fit?target=prize&data=" + one:                               {"target", "prize"},
		"fit?checksum=00&data=" + one:                                {"data", "checksum"},
		"fit?kernel=linear&ridge=0":                                  {"ridge", "singular"},
		"teacher-student?points=lattice&dim=2&sizes=10":              {"sizes", "power 2"},
	} {
		_, err := attempt(session, link)
		if bad := new(param.Error); !errors.As(err, &bad) || bad.Param != want[0] || !strings.Contains(bad.Message, want[1]) {
			t.Errorf("%s: %#v", link, err)
		}
	}
}

func TestUncoveredCasesGetAnExplanationAndNoBound(t *testing.T) {
	for link, want := range map[string]string{
		"learnability?samples=20&measure=cube": "not corners", "learnability?samples=20&measure=gaussian": "linear and the Gaussian kernel",
		"learnability?samples=20&ridge=0": "ridge 0", "bound?ridge=0": "ridge 0", "parity?ridge=0": "ridge 0", "spectrum?measure=tokens&kernel=bag": "norm bound",
	} {
		r := run(t, link)
		bounds := slices.Concat(column(r, "curve", "paper_bound"), column(r, "curve", "sharp_bound"), []float64{r.Value("log10_irrep_samples")})
		if !strings.Contains(strings.Join(r.Notes, " "), want) || slices.ContainsFunc(bounds, func(b float64) bool { return !math.IsNaN(b) }) {
			t.Errorf("%s: notes %q, bounds %v", link, r.Notes, bounds)
		}
	}
}

func TestDrawsArePinned(t *testing.T) {
	// Published figures depend on these. At one sample the paper's bound is the eigenvalue times phi(x)^2.
	for link, want := range map[string]float64{"learnability?samples=1&degrees=2": 0.01865406335, "learnability?data=fashion-mnist&samples=1&degrees=1&seed=7": 0.002243620052} {
		ref.Tolerance{Rtol: 1e-7}.Check(t, link, column(run(t, link), "curve", "paper_bound")[0], want)
	}
}

func TestAnyWorkersAndAnyHistoryGiveTheSameNumbers(t *testing.T) {
	const link = "learnability?samples=1500&held-out=50&ridge="
	want := column(run(t, link+"0.1"), "curve", "held_out")
	run(t, link+"1")
	if !slices.Equal(column(run(t, link+"0.1"), "curve", "held_out"), want) {
		t.Error("going back to a ridge changes the numbers")
	}
	for _, workers := range []int{1, 3, 16} {
		got, err := attempt(newSession(workers), link+"0.1")
		if err != nil {
			t.Fatal(err)
		}
		ref.Tolerance{Atol: 2e-6}.CheckAll(t, "held out", column(got, "curve", "held_out"), want)
	}
}

func TestCompareStacksSeries(t *testing.T) {
	r := run(t, "learnability?samples=20&sizes=5,20&compare=degrees=1,2 dim=5&compare=target=x1+x2*x3%26degrees=2%26series=Mine")
	if got := r.Table("complexity").Column("series").Texts; !slices.Equal(got, []string{"degrees 1,2, dim 5", "degrees 1,2, dim 5", "Mine"}) {
		t.Errorf("series %q", got)
	}
	alone := run(t, "learnability?samples=20&sizes=5,20&target=x1+x2*x3&degrees=2")
	ref.Tolerance{}.CheckAll(t, "the second series", column(r, "curve", "cross_dataset")[4:], column(alone, "curve", "cross_dataset"))
}

func TestLongRunsWaitAndRunsStop(t *testing.T) {
	request, _ := catalogue.All.ParseLink("learnability?samples=100000&repeats=50")
	if _, err := session.Run(t.Context(), request, study.Observer{Patience: 60}); !errors.As(err, new(*study.LongRunError)) {
		t.Errorf("got %v", err)
	}
	ctx, stop := context.WithCancel(t.Context())
	var partial *report.Result
	_, err := newSession(2).Run(ctx, request, study.Observer{Partial: func(r *report.Result) { partial = r; stop() }})
	if !errors.Is(err, context.Canceled) || math.IsNaN(last(column(partial, "curve", "sharp_bound"))) || !math.IsNaN(last(column(partial, "curve", "cross_dataset"))) {
		t.Errorf("the bounds must come first, and then the stop: %v", err)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = `=a'b";$(echo no) <i>`
	r := run(t, "inspect?data="+file(t, "a.csv", `"`+strings.ReplaceAll(hostile, `"`, `""`)+"\",y\n1,2\n"))
	var csv strings.Builder
	if err := r.Table("columns").WriteCSV(&csv); err != nil || !strings.Contains(csv.String(), `"'=a'b`) {
		t.Errorf("%v: %s", err, csv.String())
	}
	request := param.Request{Study: "fit", Given: map[string]string{"target": hostile + " & #+%"}}
	if back, err := catalogue.All.ParseLink("#/" + request.Link()); err != nil || back.Given["target"] != request.Given["target"] {
		t.Errorf("the link gives back %q: %v", back.Given, err)
	}
	echoed, err := exec.Command("sh", "-c", `kernelscope() { printf %s "$3"; }; `+request.Command()).Output()
	if err != nil || string(echoed) != request.Given["target"] {
		t.Errorf("the shell gives back %q: %v", echoed, err)
	}
}

func FuzzLink(f *testing.F) {
	f.Add("#/learnability?dim=3&sizes=1,2&whiten&target=x1%20+x2&compare=ridge=1")
	f.Fuzz(func(t *testing.T, link string) {
		request, err := catalogue.All.ParseLink(link)
		if err != nil {
			return
		}
		if _, err := request.Values(); err == nil {
			if again, err := catalogue.All.ParseLink(request.Link()); err != nil || again.Link() != request.Link() {
				t.Errorf("%q does not come back: %v", request.Link(), err)
			}
		}
	})
}
