//go:build !js

package browsertest

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/xuri/excelize/v2"

	"kernelscope/wasm/chrome"
)

const (
	hostile   = "<img src=x onerror=faults.push(1)>"
	shelfDrop = ".shelf input[type=file]"
)

func table(rows int) []byte {
	text := "a;" + hostile + ";y\n"
	for i := range rows {
		text += strings.ReplaceAll(fmt.Sprintf("%.3f;%s;%.3f\n", float64(i)/10, []string{"p", "q"}[i%2], math.Sin(float64(i)/10)+float64(i%2)), ".", ",")
	}
	return []byte(text)
}

func (b tab) add(selector, path string) {
	b.t.Helper()
	b.wait(query(selector) + " && globalThis.kernelscopeStart && !document.documentElement.className")
	b.check(b.Upload(selector, path))
}

func workbookFile(t *testing.T) string {
	book := excelize.NewFile()
	err := errors.Join(book.SetSheetRow("Sheet1", "A1", &[]string{"p", "q", "r", "s"}), book.SetSheetRow("Sheet1", "A2", &[]float64{1.5, 2, 3, 4}))
	if err != nil {
		t.Fatal(err)
	}
	return write(t, "book.xlsx", must(book.WriteToBuffer()).Bytes())
}

// lifeOfADataset imports a file, reloads, fits, exports and deletes.
func (b tab) lifeOfADataset() {
	b.t.Helper()
	path := write(b.t, "mine.csv", table(120))
	b.click("Datasets")
	b.add(shelfDrop, path)
	b.waitText("120 rows and 3 columns")
	b.fill(".datasets input", "Renamed"+kb.Enter)
	b.wait(query(`.datasets input[value="Renamed"]`))
	b.do(chromedp.Reload())
	b.waitText(hostile)
	b.wait(chrome.Finished)
	b.text(query(`#uses a[href^="#/fit"]`) + ".click()")
	b.waitText("The fit predicts y")
	matchesCommand(b.t, b.shown("fit"), "fit?data="+path)
	b.click("Datasets")
	b.click("Export")
	if !bytes.Equal(b.saved("mine.csv"), table(120)) {
		b.t.Error("the exported file is not the original")
	}
	b.click("Delete")
	b.click("Delete for good")
	b.wait("!" + query(".datasets li"))
	b.add(shelfDrop, workbookFile(b.t))
	b.waitText("Read as xlsx")
	b.clean()
}

func TestImportReloadFitExportDelete(t *testing.T) {
	s := withoutCaching(t)
	open(t, s.at("#/bound")).lifeOfADataset()
	for name := range s.sent {
		if strings.Contains(name, "mine") || strings.Contains(name, "book.xlsx") {
			t.Errorf("the server was asked for %s", name)
		}
	}
}

func TestLinkAsksForItsFileAndKnowsItByContent(t *testing.T) {
	s := withoutCaching(t)
	author := open(t, s.at("#/fit"))
	author.add("#control-0-data input[type=file]", write(t, "secret.csv", table(60)))
	author.waitText("60 rows used")

	reader := open(t, author.text("location.href"))
	reader.waitText("This link uses secret.csv")
	reader.add("#alert input[type=file]", write(t, "secret.csv", table(61)))
	reader.waitText("its content is not that of")
	reader.add("#alert input[type=file]", write(t, "other name.txt", table(60)))
	reader.waitText("60 rows used")
	if _, asked := s.sent["secret.csv"]; asked {
		t.Error("the file's name reached the server")
	}
}

func TestPastedTextAndASecondTab(t *testing.T) {
	s := withoutCaching(t)
	first := open(t, s.at("#/datasets"))
	second := tab{must(first.Open(s.at("#/datasets"))), t, ""}
	defer second.Close()
	second.click("Paste text instead")
	second.choose("#pasting textarea", "a\tb\n1\t2\n3\t4\n")
	second.click("Add as a dataset")
	second.waitText("2 rows and 2 columns")
	first.waitText("pasted.txt")
}

func TestWithoutStorageThePageStillWorks(t *testing.T) {
	b := open(t, withoutCaching(t).at("#/datasets"), `Object.defineProperty(globalThis, "indexedDB", { value: undefined })`)
	b.add(shelfDrop, write(t, "a.csv", table(30)))
	b.waitText("until you close the tab")
	b.waitText("30 rows")
	b.run("inspect")
}

func TestFullDiskAndReloadLoseNothingStoredExhaustive(t *testing.T) {
	s := withoutCaching(t)
	b := open(t, s.at("#/datasets"))
	must(chromedp.Call(b, storage.OverrideQuotaForOrigin, storage.OverrideQuotaForOriginParams{Origin: s.URL, QuotaSize: new(3e5)}))
	b.add(shelfDrop, write(t, "small.csv", table(30)))
	b.waitText("30 rows")
	b.waitText("not granted persistent storage")
	large := write(t, "large.csv", bytes.Repeat([]byte("1.5,2,3\n"), 400000))
	b.add(shelfDrop, large)
	b.waitText("disk or quota is full")
	b.waitText("400,000 rows")
	b.add(shelfDrop, large)
	b.do(chromedp.Reload())
	b.click("Preview")
	b.waitText("30 rows")
	b.expect(`document.querySelectorAll(".datasets li").length`, "1")
}

// The database is written here as version 1 defines it, not by the page, so that a later release must still open it.
func TestVersion1OfTheDatabaseOpens(t *testing.T) {
	s := serve(t, map[string]string{"service-worker.js": "", "blank.html": "<p>"})
	b := open(t, s.at("blank.html"))
	model := must(os.ReadFile("../../core/study/catalogue/testdata/model-1.npz"))
	b.text(`await new Promise((resolve) => {
		const request = indexedDB.open("kernelscope", 1), id = "0123456789abcdef";
		request.onupgradeneeded = () => {
			request.result.createObjectStore("cache");
			request.result.createObjectStore("files").put([{ name: "old.csv", blob: new Blob(["1;2\n3;4\n5;6\n"]) }], id);
			request.result.createObjectStore("datasets").put({ id, name: "Kept", files: ["old.csv"], bytes: 12, added: 1, choices: { header: "yes" }, columns: [] }, id);
			const model = new Blob([Uint8Array.fromBase64("` + base64.StdEncoding.EncodeToString(model) + `")]), modelID = "fedcba9876543210";
			request.transaction.objectStore("files").put([{ name: "m", blob: model }], modelID);
			request.transaction.objectStore("datasets").put({ id: modelID, name: "m", files: ["m"], bytes: model.size, added: 0, choices: {} }, modelID);
		};
		request.onsuccess = () => resolve(request.result.close());
	})`)
	b.do(chromedp.Navigate(s.at("#/datasets")))
	b.click("Preview")
	b.waitText("2 rows and 2 columns")
	b.expect(query(".datasets input")+".value", "Kept")
	b.click("Predict")
	b.waitText("The model is open")
}
