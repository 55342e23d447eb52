package catalogue_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"kernelscope/core/disk"
	ref "kernelscope/core/internal/reference"
	"kernelscope/core/kernel"
	"kernelscope/core/study"
	"kernelscope/core/table"
)

// besideSite is a library like the page's: its files have no checksum, and are titled without their folder.
type besideSite map[string]string

func (b besideSite) Find(_ context.Context, name, _ string) (study.Source, error) {
	files := []table.File{{Name: path.Base(name), Data: []byte(b[name])}}
	return study.Source{Title: path.Base(name), Files: func(context.Context) ([]table.File, error) { return files, nil }}, nil
}

func twoFolders() besideSite {
	library := besideSite{"train/data.csv": "a,b,c,y\n", "test/data.csv": "a,b,c,y\n"}
	for i := range 60 {
		library["train/data.csv"] += fmt.Sprintf("%d.5,%d,%d,%d\n", i*i%17, i%7, i*i%11, i%2)
		library["test/data.csv"] += fmt.Sprintf("%d.5,%d,%d,%d\n", i*i%19, i%5, i*i%13, i%3%2)
	}
	return library
}

// The values are few, so that requests often differ in one setting alone, and would collide if joined as text.
var (
	kernelSettings = [][]string{{"kernel=ntk", "kernel=gaussian", "kernel=linear"}, {"architecture=dense", "architecture=conv&filter=2"}, {"unit-trace=false", "unit-trace"}, {"length=1", "length=11"}, {"depth=1", "depth=2"}}
	pointSettings  = [][]string{
		{"data=sphere", "data=cube", "data=gaussian", "data=train/data.csv", "data=test/data.csv"}, {"measure=sphere", "measure=gaussian"},
		{"dim=4", "dim=14"}, {"seed=1", "seed=11"}, {"variance=0.1", "variance=0.12"},
	}
	tableSettings = [][]string{{"pca=0", "pca=2"}, {"whiten=false", "whiten"}, {"ignore=", "ignore=b"}, {"header=", "header=no"}, {"no-shuffle=false", "no-shuffle"}}
	anySettings   = map[string][][]string{
		"learnability?sizes=1,30": slices.Concat(kernelSettings, pointSettings, tableSettings,
			[][]string{{"samples=30", "samples=530"}, {"target=harmonics", "target=x1*x2", "target=y"}, {"degrees=", "degrees=2"}, {"held-out=0", "held-out=9"}, {"ridge=1", "ridge=1e-6"}}),
		"spectrum?samples=20": slices.Concat(kernelSettings, pointSettings, tableSettings, [][]string{{"max-degree=1", "max-degree=10"}}),
		"bound?degree=1":      slices.Concat(kernelSettings, [][]string{{"measure=sphere", "measure=gaussian"}, {"dim=5", "dim=25"}, {"variance=0.1", "variance=0.12"}}),
		"fit?ridge=1":         slices.Concat(kernelSettings, tableSettings, [][]string{{"data=train/data.csv", "data=test/data.csv"}, {"predict=", "predict=test/data.csv"}}),
	}
)

func outcome(s *study.Session, link string) string {
	result, err := attempt(s, link)
	if err != nil {
		return err.Error()
	}
	return string(result.JSON())
}

func TestCachesNeverChangeAResult(t *testing.T) {
	newSession := func() *study.Session {
		s := newSession(2)
		s.Library = twoFolders()
		return s
	}
	shared := newSession()
	rapid.Check(t, func(t *rapid.T) {
		start := rapid.SampledFrom([]string{"learnability?sizes=1,30", "spectrum?samples=20", "bound?degree=1", "fit?ridge=1"}).Draw(t, "study")
		choices := anySettings[start]
		settings := make([]string, len(choices))
		for i := range settings {
			settings[i] = rapid.SampledFrom(choices[i]).Draw(t, "setting")
		}
		for range 6 {
			for range rapid.IntRange(0, 2).Draw(t, "changes") {
				at := rapid.IntRange(0, len(choices)-1).Draw(t, "changed")
				settings[at] = rapid.SampledFrom(choices[at]).Draw(t, "setting")
			}
			link := start + "&" + strings.Join(settings, "&")
			if got, want := outcome(shared, link), outcome(newSession(), link); got != want {
				t.Fatalf("%s gives\n%.600s\nand with empty caches\n%.600s", link, got, want)
			}
		}
	})
}

func TestRequestsThatReadAlikeAreToldApart(t *testing.T) {
	for _, links := range [][2]string{
		{"bound?measure=gaussian&kernel=gaussian&variance=0.1&dim=25", "bound?measure=gaussian&kernel=gaussian&variance=0.12&dim=5"},
		{"learnability?samples=400&target=x1*x2&seed=11&dim=4", "learnability?samples=400&target=x1*x2&seed=1&dim=14"},
		{"spectrum?data=cube", "spectrum?data=cube"},
	} {
		used := newSession(2)
		outcome(used, links[0])
		if got, want := outcome(used, links[1]), outcome(newSession(2), links[1]); got != want {
			t.Errorf("after %s, %s gives %.300s", links[0], links[1], got)
		}
	}
}

// peakLiveBytes collects again and again while it runs a function, and returns the most that the heap grew.
func peakLiveBytes(do func()) int {
	live := func() int {
		runtime.GC()
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		return int(sample[0].Value.Uint64())
	}
	before, peak, done := live(), 0, make(chan struct{})
	go func() {
		defer close(done)
		do()
	}()
	for {
		select {
		case <-done:
			return peak - before
		case <-time.After(10 * time.Millisecond):
			peak = max(peak, live())
		}
	}
}

func TestEveryStudyKeepsTheBudgetExhaustive(t *testing.T) {
	// A concurrent collection counts the garbage made while it marks as live. The setting that
	// stops the program for each collection is read at start-up only, hence the second process.
	if exact := "gcstoptheworld=1"; os.Getenv("GODEBUG") != exact {
		again := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		again.Env = append(os.Environ(), "GODEBUG="+exact)
		if output, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	const budget, rest = 32 << 20, 32 << 20 // the matrix of 4,000 rows alone takes 128 MB
	for _, link := range []string{
		"copying?samples=3500", "learnability?samples=5000&architecture=conv", "learnability?samples=5000", "parity?samples=5000&mixing=1", "copying?samples=4000&context=2&vocabulary=3", "fit?samples=5000&length=2&ridge=0.1",
		"learning-curve?data=sphere&sizes=1000,2500&repeats=2", "learning-curve?data=sphere&sizes=2700,4000&repeats=1",
		"learning-curve?data=sphere&sizes=1000,2500&repeats=2&ridge=0", "learning-curve?data=sphere&sizes=2700,4000&repeats=1&ridge=0",
		"learning-curve?data=sphere&target=sign(x1)&sizes=4000&repeats=2&learner=svm", "svm?sizes=4000&repeats=2&dim=10", "teacher-student?sizes=500,2000&test-points=100&repeats=2",
	} {
		var err error
		peak := peakLiveBytes(func() {
			result, failure := attempt(disk.NewSession(disk.Library{}, 2, budget), link)
			if err = failure; err == nil && strings.Contains(strings.Join(result.Notes, " "), "not measured") {
				err = errors.New(result.Text())
			}
		})
		if err != nil || peak > budget+rest {
			t.Errorf("%s: %d MB, %v", link, peak>>20, err)
		}
	}
}

func TestEveryStudyThatRegressesTakesEveryKernel(t *testing.T) {
	for _, family := range kernel.Families {
		for _, start := range []string{
			"learnability?samples=40&", "parity?samples=40&", "copying?samples=40&", "teacher-student?sizes=20,40&repeats=1&ridge=0.1&",
			"learning-curve?data=gaussian&sizes=20,40&repeats=1&ridge=0.1&", "svm?sizes=20,40&repeats=1&cost=1&",
		} {
			curve := run(t, start+"kernel="+family.Name).Table("curve")
			if measured := slices.Concat(curve.Column("cross_dataset").Numbers, curve.Column("error").Numbers); !(last(measured) > -1e9) {
				t.Errorf("%s%s measures %v", start, family.Name, measured)
			}
		}
		if r := run(t, "fit?samples=40&kernel="+family.Name); !(r.Value("test_mse") > 0) {
			t.Error(r.Text())
		}
	}
	if r := run(t, "teacher-student?kernel=ntk&samples=128"); r.Value("predicted_beta") > 0 || !(r.Value("beta") > 0) {
		t.Errorf("the theory is not known for this student: %s", r.Text())
	}
}

func TestImportsPointOneWay(t *testing.T) {
	for packages, forbidden := range map[string][]string{
		"learnability network scaling svm model": {"chart", "param", "report", "study"},
		"solve":                                  {"kernel", "operator"},
	} {
		for name := range strings.FieldsSeq(packages) {
			imported := strings.Fields(string(ref.Must(exec.Command("go", "list", "-deps", "kernelscope/core/"+name).Output())))
			for _, other := range forbidden {
				if slices.Contains(imported, "kernelscope/core/"+other) {
					t.Errorf("%s imports %s", name, other)
				}
			}
		}
	}
}
