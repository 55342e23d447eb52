package app

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"gonum.org/v1/gonum/floats"

	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/curves"
	"kernelscope/core/study/fitting"
	"kernelscope/core/table"
)

func (p harness) look() string { return p.after(func() {}) }

func (p harness) visit(fragment string) string { return p.after(func() { p.Navigate(fragment) }) }

// drop puts a file on a role's zone, and returns the value that picks it from a list.
func (p harness) drop(role, name, content string) (source string) {
	add := func() (Dataset, error) { return p.host.AddFile(name, []byte(content)) }
	p.after(func() { p.Import(0, role, add) })
	return storedPrefix + table.Checksum([]table.File{{Data: []byte(content)}})
}

func (p harness) set(name, value string) string {
	return p.after(func() { p.Edit(0, "select", name, value) })
}

// result returns what the page has computed.
func (p harness) result(t *testing.T) *report.Result {
	t.Helper()
	if p.look(); !p.panels[0].finished() {
		t.Fatalf("%s: %v", p.panels[0].request.Link(), p.panels[0].err)
	}
	return p.panels[0].result
}

func (p harness) expectMeans(t *testing.T, want ...float64) {
	t.Helper()
	if got := p.result(t).Table(fitting.Predictions).Column("mean").Numbers; !floats.EqualApprox(got, want, 0.02) {
		t.Errorf("the predictions are %v, want %v", got, want)
	}
}

// keepModel returns the file of the fit on show.
func (p harness) keepModel(t *testing.T) string {
	t.Helper()
	result, err := p.host.Run(t.Context(), p.panels[0].shared().Assigning(fitting.KeepModel.Name, table.Yes), study.Observer{})
	if err != nil {
		t.Fatal(err)
	}
	return string(result.Model)
}

func lines(header string, count int, line func(i int) string) string {
	text := header + "\n"
	for i := range count {
		text += line(i) + "\n"
	}
	return text
}

// slope is a table of y = factor x.
func slope(factor float64) string {
	return lines("x,y", 40, func(i int) string { return fmt.Sprintf("%g,%g", float64(i*7%40)/10, factor*float64(i*7%40)/10) })
}

// gram is a Laplace kernel's matrix on the rows of slope.
func gram(length float64) string {
	var text strings.Builder
	for i := range 40 {
		for j := range 40 {
			fmt.Fprint(&text, math.Exp(-math.Abs(float64(i*7%40-j*7%40))/length), " ")
		}
		text.WriteString("\n")
	}
	return text.String()
}

func TestAPickedModelStaysWhenTheDataIsPicked(t *testing.T) {
	p := open(t, "#/fit")
	var models []string
	for _, factor := range []float64{1, -1} {
		p.drop("data", "train.csv", slope(factor))
		models = append(models, p.keepModel(t))
	}
	if name := modelFile(p.result(t)); name != "model-train-y.npz" {
		t.Errorf("a download is named %s", name)
	}
	p.visit("#/predict")
	older := p.drop("model", "m.npz", models[0])
	p.drop("model", "m.npz", models[1])
	p.set("model", older)
	p.drop("data", "new.csv", "x\n2.05\n")
	p.expectMeans(t, 2.05)

	html := p.look()
	listOf := func(role string) string {
		_, options, _ := strings.Cut(html, `id="select-0-`+role+`"`)
		options, _, _ = strings.Cut(options, "</select>")
		return options
	}
	expect(t, listOf("model"), "selected>m.npz<", ">m.npz (2)<", "no .csv")
	expect(t, listOf("data"), ">train.csv<", ">train.csv (2)<", "no m.npz")
}

func TestAPickedGramMatrixStaysWhenTheDataIsPicked(t *testing.T) {
	p := open(t, "#/fit?kernel=precomputed")
	older := p.drop("gram", "k.txt", gram(50))
	data := p.drop("data", "y.csv", slope(1))
	want := p.result(t).Value("test_mse")
	p.drop("gram", "k.txt", gram(0.5))
	p.drop("data", "y.csv", slope(2))
	p.set("gram", older)
	p.set("data", data)
	if got := p.result(t).Value("test_mse"); got != want {
		t.Errorf("the error is %g, and was %g with the same files", got, want)
	}
}

// book has a sheet for each month, whose one column holds the month's number.
func book(t *testing.T) string {
	b := excelize.NewFile()
	for i, month := range []string{"Sheet1", "February"} {
		_, err := b.NewSheet(month)
		err = errors.Join(err, b.SetSheetRow(month, "A1", &[]string{"x", "only in " + month}))
		for row := range 3 {
			err = errors.Join(err, b.SetSheetRow(month, fmt.Sprint("A", row+2), &[]int{i + 1, row * row}))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	content, err := b.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func TestASettledReadingHoldsInEveryRole(t *testing.T) {
	p := open(t, "#/datasets")
	months := p.drop("", "months.xlsx", book(t))
	p.set("target", "only in Sheet1")
	expect(t, p.after(func() { p.Act("sheet", 0, "February") }), "only in February", "no only in Sheet1")

	p.visit("#/fit")
	p.drop("data", "train.csv", slope(1))
	p.set("predict", months)
	p.expectMeans(t, 2, 2, 2)
	model := p.keepModel(t)
	p.visit("#/predict")
	p.drop("model", "m.npz", model)
	p.set("data", months)
	p.expectMeans(t, 2, 2, 2)
	if choices := p.picked(months).Choices; !maps.Equal(choices, map[string]string{"part": "February"}) {
		t.Errorf("the stored choices are %v", choices)
	}

	p.visit("#/datasets")
	matrix := p.drop("", "k.txt", "# made by hand\n"+gram(50)+"0 0\n")
	p.set("last-line", "41")
	p.visit("#/spectrum?kernel=precomputed")
	p.set("gram", matrix)
	if trace := p.result(t).Value("trace"); math.Abs(trace-1) > 1e-9 {
		t.Errorf("the trace is %g", trace)
	}
}

func TestADoubtIsAskedOnceWhereverItIsSettled(t *testing.T) {
	day := func(i int) time.Time { return time.Date(2024, 1, 1+i*37%200, 0, 0, 0, 0, time.UTC) }
	p := open(t, "#/fit")
	p.drop("data", "train.csv", lines("day,y", 60, func(i int) string { return fmt.Sprint(day(i).Format("01/02/2006"), ",", float64(day(i).YearDay())/100) }))
	june := p.drop("predict", "june.csv", "day\n01/06/2024\n")
	p.expectMeans(t, 0.06) // read like the first file
	p.set("predict-dates", table.DayFirst)
	p.set("predict", "")
	p.set("predict", june)
	p.expectMeans(t, 1.53)

	prices := p.drop("data", "prices.csv", lines("a;b", 20, func(i int) string { return fmt.Sprintf("%d;%d.131", i*i%17, i+1) }))
	p.set("predict", "")
	expect(t, p.look(), `data-action="fix"`)
	p.after(func() { p.Act("fix", 0, "0") })
	p.visit("#/learning-curve")
	expect(t, p.set("data", prices), `no data-action="fix"`, `data-state="done"`)
}

func TestAModelReadsAFileAsItsOwnWasRead(t *testing.T) {
	p := open(t, "#/fit?length=2&ridge=1e-6")
	p.drop("data", "train.csv", lines("Fl\xe4che,Ort,y", 40, func(i int) string {
		return fmt.Sprintf("%d,%s,%d.5", i*7%40, []string{"K\xf6ln", "K\xe4ln"}[i%2], 10*(i%2))
	}))
	p.set("encoding", table.Western)
	model := p.keepModel(t)
	p.visit("#/predict")
	p.drop("model", "m.npz", model)
	p.drop("data", "new.csv", "Fl\xe4che,Ort\n14,K\xf6ln\n21,K\xe4ln\n")
	p.expectMeans(t, 0.5, 10.5)
	expect(t, p.after(func() { p.Act("box", 0, "0:Command") }), "--encoding windows-1252")

	p.drop("data", "resaved.csv", "Fläche,Ort\n21,Käln\n14,Köln\n")
	expect(t, p.look(), "may be UTF-8")
	p.after(func() { p.Act("fix", 0, "0") })
	p.expectMeans(t, 10.5, 0.5)
	p.drop("data", "marked.csv", "\uFEFFFläche,Ort\n14,Köln\n")
	p.expectMeans(t, 0.5)
}

func TestTheZoneDecidesTheRole(t *testing.T) {
	p := open(t, "#/predict")
	p.drop("data", "new.csv", slope(1))
	if r := p.panels[0].request; r.Given["data"] != "new.csv" || r.Given["model"] != "" {
		t.Errorf("the request is %s", r.Link())
	}
	p.visit("#/fit?kernel=precomputed")
	p.drop("data", "k.txt", gram(5))
	expect(t, p.look(), "give a file as “Gram matrix”")
	p.drop("gram", "k.txt", gram(5))
	expect(t, p.look(), "The kernel is the given matrix")
}

func TestAPresetKeepsTheUsersKernelAndFiles(t *testing.T) {
	p := open(t, "#/learning-curve?kernel=precomputed")
	p.drop("gram", "k.txt", gram(50))
	p.drop("data", "y.csv", slope(1))
	for _, preset := range curves.LearningCurve.Presets[1:4] {
		request, applies := presetFor(p.panels[0], preset)
		if comparesKernels := request.Compare != nil; applies == comparesKernels {
			t.Errorf("%s is offered: %t", preset.Title, applies)
		} else if applies {
			p.visit("#/" + request.Link())
			expect(t, p.result(t).Text(), "A given matrix has no coordinates")
		}
	}
	expect(t, p.visit("#/learning-curve?data=sphere&sizes=2,3&kernel=gaussian"), `href="#/learning-curve?kernel=gaussian&amp;goal=0.05"`)
}

func TestALinkAsksForAllTheFilesOfADataset(t *testing.T) {
	expect(t, open(t, "#/fit?data=X.npy,y.npy&checksum=1").look(), "Drop or pick X.npy and y.npy together")
}

func TestFilesOfOneNameAreComparedAsThemselves(t *testing.T) {
	p := open(t, "#/inspect")
	older, newer := p.drop("data", "a.csv", "1;2\n3;4\n5;6\n"), p.drop("data", "a.csv", slope(1))
	p.set("separator", "comma")
	p.after(func() {
		p.Edit(0, "add-setting", "", "data")
		p.Edit(0, "add-tick", older, "true")
		p.Edit(0, "add-tick", newer, "true")
		p.Act("add-series", 0, "")
	})
	values := p.result(t).Table("values")
	if got := fmt.Sprint(values.Column("series").Texts, values.Column("rows").Numbers, values.Column("columns").Numbers); got != "[a.csv (2) a.csv] [40 3] [2 2]" {
		t.Error(got)
	}
}

func TestAMissingFileIsAskedForByTheLabelOfItsControl(t *testing.T) {
	expect(t, open(t, "#/predict").look(), "no give one as model")
	expect(t, open(t, "#/fit?kernel=precomputed").look(), "no give a file as gram")
}

func TestASettingThatEverySeriesChoosesHasNoControl(t *testing.T) {
	expect(t, open(t, "#/bound?compare=ridge%3D0&compare=ridge%3D1").look(), `no id="control-0-ridge"`, `id="control-0-dim"`)
}
