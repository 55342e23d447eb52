package param_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"kernelscope/core/param"
)

var (
	dim     = param.NewInteger(param.Spec{Name: "dim", Label: "Dimension d", Default: "3", Min: 1, Max: 1e6})
	length  = param.NewNumber(param.Spec{Name: "length", Label: "Length", Min: 0, Max: 9}).Automatic("d")
	formula = param.NewText(param.Spec{Name: "formula", Label: "Formula"})
	params  = param.Join(dim, length, formula)
)

func parse(t rapid.TB, link string) param.Request {
	request, err := param.ParseLink(link)
	if err != nil {
		t.Fatal(err)
	}
	request.Params = params
	return request
}

func TestAnyTextSurvivesALink(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := "x" + rapid.String().Draw(t, "text")
		sent := parse(t, "study").With(formula.Name, text).WithLook("1", param.Title.Name, text).WithLook("by-dim", param.Hide.Name, "a,b")
		sent.Figure = rapid.SampledFrom([]string{"", "1", "2", "by-dim"}).Draw(t, "figure")
		got := parse(t, "https://example.org/#/"+sent.Link())
		if !maps.Equal(got.Given, sent.Given) || !maps.EqualFunc(got.Looks, sent.Looks, maps.Equal) || got.Shown() != sent.Shown() {
			t.Fatalf("%s gives %+v", sent.Link(), got)
		}
	})
}

func TestWhatWasChosenStaysAndWhatWasPickedIsPickedAgain(t *testing.T) {
	for link, want := range map[string]string{"s?dim=3&length=3": "s?dim=5&length=3", "s?dim=3&length=3&auto=length": "s?dim=5"} {
		if got := parse(t, link).With(dim.Name, "5").Link(); got != want {
			t.Errorf("%s becomes %s", link, got)
		}
	}
}

func TestSeriesAreNamedInPlainWords(t *testing.T) {
	series, err := parse(t, "s?compare=dim=2,length=0.5&compare=formula=max(x1,x2)%26series=mine, too").Series()
	if err != nil {
		t.Fatal(err)
	}
	got := []string{series[0].Name, series[0].Title, series[1].Title, series[1].Overrides[0].Value}
	if !slices.Equal(got, []string{"dim 2, length 0.5", "dimension 2, length 0.5", "mine, too", "max(x1,x2)"}) {
		t.Errorf("%q", got)
	}
}

func TestThousandsAreReadAsThePageWritesThem(t *testing.T) {
	if got, err := dim.Check("10,000"); got != "10000" || err != nil {
		t.Errorf("%q, %v", got, err)
	}
	if _, err := dim.Check("10,00"); err == nil {
		t.Error("10,00 is taken for a number")
	}
}

func TestACommaInAListIsNeverMisread(t *testing.T) {
	widths := param.NewIntegers(param.Spec{Name: "widths", Max: 1e9})
	const refused = ""
	for typed, want := range map[string]string{
		"16, 64, 1,024": "16,64,1024", "1,000": "1000", "1,000 2,000; 3": "1000,2000,3", "16,64,256": "16,64,256", "1,500": "1,500", "1,2,3, 4": "1,2,3,4",
		"16,64,1,024": refused, "500, 1,500": refused, "500,1,000": refused,
	} {
		if got, err := widths.Check(typed); got != want || want == refused && !strings.Contains(err.Error(), "thousands") {
			t.Errorf("%s gives %q, %v", typed, got, err)
		}
	}
}

func TestAMessageNamesAFlagInTheCommandAndAControlInThePage(t *testing.T) {
	_, err := dim.Check("0")
	if page := params.Labelled(param.Message(err)); !strings.HasPrefix(err.Error(), "dim must be") || !strings.HasPrefix(page, "“Dimension d” must be") {
		t.Errorf("%q and %q", err, page)
	}
}
