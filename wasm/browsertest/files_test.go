//go:build !js

package browsertest

import (
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/xuri/excelize/v2"

	"kernelscope/wasm/chrome"
)

// twoSheets is a workbook whose second sheet, Trial, has other numbers than its first.
func twoSheets(t *testing.T) string {
	book := excelize.NewFile()
	_, err := book.NewSheet("Trial")
	for shift, name := range []string{"Sheet1", "Trial"} {
		err = errors.Join(err, book.SetSheetRow(name, "A1", &[]string{"dose", "effect", "age"}))
		for i := range 50 {
			dose := float64(i*i%37) / 10
			err = errors.Join(err, book.SetSheetRow(name, fmt.Sprint("A", i+2), &[]float64{dose, math.Sin(dose + float64(shift)), float64(20 + i%9)}))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return write(t, "trial.xlsx", must(book.WriteToBuffer()).Bytes())
}

func TestALinkAndItsFilesGiveTheSendersNumbersExhaustive(t *testing.T) {
	s, book, queries := withoutCaching(t), twoSheets(t), write(t, "new.csv", []byte("age,dose\n21,1.5\n"))
	sender := open(t, s.at("#/fit"))
	sender.add("#control-0-data input[type=file]", book)
	sender.wait(query(`#select-0-target option[value="effect"]`))
	sender.click("More settings")
	sender.fill("#text-0-part", "Trial")
	sender.wait(chrome.Finished + " && " + query(`#select-0-target option[value="effect"]`))
	sender.choose("#select-0-target", "effect")
	sender.fill("#text-0-samples", "40")
	sender.add("#control-0-predict input[type=file]", queries)
	sender.waitText("The predictions are ready")
	sent := sender.shown("fit")
	matchesCommand(t, sent, "fit?part=Trial&target=effect&samples=40&data="+book+"&predict="+queries)
	sender.click("Link")
	sender.wait(query("#share-text"))

	receiver := open(t, sender.text(query("#share-text")+".value"))
	receiver.waitText("It also needs new.csv")
	receiver.add("#alert input[type=file]", book)
	receiver.waitText("This link uses new.csv")
	receiver.add("#alert input[type=file]", queries)
	if got := receiver.shown("fit"); string(got) != string(sent) {
		t.Errorf("the sender has\n%.900s\nand the receiver\n%.900s", sent, got)
	}
}

func TestAClickSettlesHowAFileIsRead(t *testing.T) {
	b := open(t, withoutCaching(t).at("#/datasets"))
	b.add(shelfDrop, write(t, "old.csv", []byte("Gr\xF6\xDFe;Preis\ncm;Euro\n1;7.131\n2;30.801\n")))
	b.click("Read it as Windows saves Western text")
	b.waitText("Größe")
	b.click("Read 7131")
	b.waitText("18,966")
	b.text(query(`#source [data-argument="2"]`) + ".click()")
	b.wait(query("#summary tbody th") + `?.innerText === "cm" && ` + chrome.Finished)
	b.wait(query(".datasets a") + `.hash.includes("header-line=2")`)
}

func TestADoubleClickDeletesNothing(t *testing.T) {
	b := open(t, withoutCaching(t).at("#/datasets"))
	b.add(shelfDrop, write(t, "kept.csv", table(30)))
	b.waitText("30 rows")
	b.wait(chrome.Finished)
	p := b.spot(query(`[data-action="ask-delete"]`), 0.1, 0.5)
	b.do(chromedp.MouseClickXY(p.X, p.Y))
	b.waitText("Delete for good")
	b.do(chromedp.MouseClickXY(p.X, p.Y))
	b.wait("!" + query(".danger"))
	b.do(chromedp.Reload())
	b.waitText("30 rows")
}

func TestWhatCannotBeReadIsNotKept(t *testing.T) {
	b := open(t, withoutCaching(t).at("#/datasets"))
	b.add(shelfDrop, write(t, "paper.pdf", []byte("%PDF-1.7\n")))
	b.waitText("this is a PDF document")
	b.expect(query(".datasets li"), "null")
}

func TestADroppedFolderOfPicturesIsReadWholeExhaustive(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "pets")
	b := open(t, withoutCaching(t).at("#/datasets"))
	for i := range 260 {
		class := filepath.Join(folder, []string{"cats", "dogs"}[i%2])
		b.check(os.MkdirAll(class, 0o700))
		picture, file := image.NewGray(image.Rect(0, 0, 8, 8)), must(os.Create(filepath.Join(class, fmt.Sprint(i, ".png"))))
		picture.Pix[i%64] = byte(i)
		b.check(errors.Join(png.Encode(file, picture), file.Close()))
	}
	b.wait("globalThis.kernelscopeStart && !document.documentElement.className")
	b.drag(".shelf .drop", folder)
	b.waitText("260 rows and 65 columns")
	matchesCommand(t, b.run("fit?data=pets"), "fit?data="+folder)
}

func TestAModelIsKeptAndPredictsWithoutItsData(t *testing.T) {
	s, training, queries := withoutCaching(t), write(t, "train.csv", table(120)), write(t, "new.csv", table(7))
	b := open(t, s.at("#/fit"))
	b.add("#control-0-data input[type=file]", training)
	b.waitText("120 rows used")
	b.wait(chrome.Finished)
	b.click("Model")
	b.waitText("holds its training rows")
	b.click("Download it")
	saved := write(t, "m.npz", b.saved("model-train-y.npz"))
	b.click("Keep it here, and predict")
	b.waitText("The model is open")
	b.add("#alert input[type=file]", queries)
	b.waitText("The model predicts y for 7 rows")
	matchesCommand(t, b.shown("predict"), "predict?model="+saved+"&data="+queries)

	other := open(t, s.at("#/predict"))
	other.add("#alert input[type=file]", saved)
	other.waitText("The model is open")
	b.do(chromedp.Navigate(s.at("#/fit?data=train.csv")))
	b.click("What would more rows buy?")
	b.waitText("With 1,000 rows the mean squared error would be")
}

func TestAGramMatrixIsDroppedAndFitted(t *testing.T) {
	gram, targets := "", "y\n"
	for i := range 40 {
		for j := range 40 {
			gram += fmt.Sprint(math.Exp(-math.Abs(float64(i-j))/5), " ")
		}
		gram, targets = gram+"\n", targets+fmt.Sprintln(math.Sin(float64(i)/6))
	}
	matrix, data := write(t, "gram.txt", []byte(gram)), write(t, "y.csv", []byte(targets))
	b := open(t, withoutCaching(t).at("#/fit?kernel=precomputed"))
	b.waitText("needs its matrix")
	b.add("#alert input[type=file]", matrix)
	b.waitText("needs the targets")
	b.add("#alert input[type=file]", data)
	b.waitText("The kernel is the given matrix")
	matchesCommand(t, b.shown("fit"), "fit?kernel=precomputed&gram="+matrix+"&data="+data)
	b.clean()
}
