package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"kernelscope/core/chart"
	"kernelscope/core/param"
	"kernelscope/core/report"
)

func (o *options) print(stdout, stderr io.Writer, result *report.Result) (err error) {
	switch wanted := result.Table(o.csv); {
	case o.json:
		_, err = stdout.Write(result.JSON())
	case o.csv == "":
		_, err = io.WriteString(stdout, result.Text())
	case wanted.Name == "":
		var names []string
		for _, t := range result.Tables {
			names = append(names, t.Name)
		}
		return fmt.Errorf("there is no table named %s; this result has: %s", o.csv, strings.Join(names, ", "))
	default:
		_, _ = io.WriteString(stderr, result.NoteLines()) // there is nowhere to report its failure
		err = wanted.WriteCSV(stdout)
	}
	return err
}

func (o *options) writeFigure(svg, stderr io.Writer, request param.Request, result *report.Result) error {
	at := result.Shown(request)
	if at < 0 {
		return fmt.Errorf("there is no figure %s to write; this result has %d: %s", request.Shown(), len(result.Figures), strings.Join(result.FigureNames(), ", "))
	}
	figure := &result.Figures[at]
	look, err := result.Look(request, at)
	if err != nil {
		return err
	}
	if idle := report.IdleKeys(figure, look); idle != "" {
		_, _ = fmt.Fprintln(stderr, report.Printable(idle)) // there is nowhere to report its failure
	}
	return chart.Write(svg, figure, look)
}

// A bar shows progress on a terminal, and nothing in a pipe. Failing to draw it is no reason to stop.
type bar struct{ *progressbar.ProgressBar }

func newBar(stderr io.Writer) bar {
	file, isFile := stderr.(*os.File)
	return bar{progressbar.NewOptions(100,
		progressbar.OptionSetWriter(stderr), progressbar.OptionSetVisibility(isFile && term.IsTerminal(int(file.Fd()))),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetPredictTime(false))}
}

func (b bar) show(stage string, fraction float64) {
	b.Describe(report.Printable(stage))
	_ = b.Set(min(99, max(0, int(100*fraction))))
}

func (b bar) clear() { _ = b.Clear() }
