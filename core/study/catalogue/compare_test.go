package catalogue_test

import (
	"slices"
	"strings"
	"testing"

	ref "kernelscope/core/internal/reference"
	"kernelscope/core/study/catalogue"

	"gonum.org/v1/gonum/floats"
)

// Each series must give what the study gives alone, with the settings that the comparison shares spelled out.
func TestSeriesDifferOnlyInWhatIsCompared(t *testing.T) {
	for _, c := range []struct {
		link, shared string
		series       []string
		table, name  string
	}{
		{"copying?sizes=30", "context=6&vocabulary=8&samples=1000", []string{"kernel=attention", "kernel=match"}, "curve", "cross_dataset"},
		{"copying?sizes=30", "context=6&vocabulary=8&samples=1000", []string{"kernel=match", "kernel=attention"}, "curve", "cross_dataset"},
		{"learnability?dim=8&target=x1*x2*x3&samples=40", "data=cube&measure=cube", []string{"architecture=dense", "architecture=conv"}, "curve", "cross_dataset"},
		{"learnability?data=fashion-mnist&signs=true&degrees=1&samples=3", "pca=0&measure=cube", []string{"architecture=dense", "architecture=conv"}, "curve", "cross_dataset"},
		{"bound?degree=2", "measure=cube", []string{"architecture=dense", "architecture=conv"}, "by_degree", "log10_paper_samples"},
		{"teacher-student?dim=5&sizes=8,16&repeats=1", "teacher-filter=3", []string{"architecture=dense", "architecture=conv"}, "curve", "error"},
		{"network?samples=20&times=1", "widths=16,64,128", []string{"depth=1", "depth=2"}, "widths", "width"},
	} {
		var want []float64
		for _, series := range c.series {
			want = append(want, column(run(t, c.link+"&"+c.shared+"&"+series), c.table, c.name)...)
		}
		compared := run(t, c.link+"&compare="+strings.Join(c.series, "&compare="))
		if got := column(compared, c.table, c.name); len(want) == 0 || !floats.Same(got, want) {
			t.Errorf("%s: %v, and one by one %v", c.link, got, want)
		}
		s := ref.Must(catalogue.All.Find(compared.Study))
		for _, series := range compared.Request(s.Params).Cases() {
			for setting := range strings.SplitSeq(c.shared, "&") {
				if name, value, _ := strings.Cut(setting, "="); series.Values.Text(name) != value {
					t.Errorf("%s: in %s, %s is %q", c.link, series.Name, name, series.Values.Text(name))
				}
			}
		}
	}
}

func TestASeriesWithoutEffectBuildsOnAnother(t *testing.T) {
	const start = "bound?degree=2&compare=architecture=dense&compare=architecture=conv&compare="
	got, want := run(t, start+"pool=14"), run(t, start+"architecture=conv,pool=14")
	if string(got.JSON()) != string(want.JSON()) {
		t.Error(got.Text(), want.Text())
	}
}

func TestAComparisonsTitleSaysWhatIsCompared(t *testing.T) {
	if title := run(t, "learnability?samples=5&compare=data=sphere&compare=data=cube").Figures[0].Title; title != "Compared by source, d = 14" {
		t.Error(title)
	}
}

func TestEveryFigureHasANameOfItsOwn(t *testing.T) {
	for _, link := range []string{
		"learnability?samples=9&compare=dim=4&compare=dim=5", "learnability?samples=9&compare=view=ratio&compare=view=learnability", "bound", "bound?measure=other",
		"spectrum?data=cube&samples=9&target=x1", "manifold", "parity?samples=9", "copying?samples=9", "network?samples=9&widths=2,4&times=1",
		"teacher-student?samples=16", "svm?samples=16", "fit?samples=60", "playground", "inspect?preview=true&columns=x300,x400",
		"learning-curve?data=gaussian&target=sign(x1)&samples=60&compare=learner=ridge&compare=learner=svm",
	} {
		names := slices.Sorted(slices.Values(run(t, link).FigureNames()))
		if len(names) == 0 || names[0] == "" || len(slices.Compact(slices.Clone(names))) < len(names) {
			t.Errorf("%s has the figures %q", link, names)
		}
	}
}
