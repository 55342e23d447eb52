package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"kernelscope/core/chart"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/table"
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

// checkOutput refuses a flag that would write over a file that the request reads.
func checkOutput(request param.Request, flag, file string) error {
	output, _ := os.Stat(file)    // nil for a file that is not there, which is the same as none
	series, _ := request.Series() // the run reports a set that is at fault
	settings := request.Settings()
	for _, s := range series {
		settings = append(settings, s.Overrides...)
	}
	for _, s := range settings {
		if p := request.Params.Find(s.Name); p == nil || p.Kind != param.Data {
			continue
		}
		for _, path := range append(strings.Split(s.Value, ","), s.Value, filepath.Join(s.Value, filepath.Base(file))) {
			if input, _ := os.Stat(path); os.SameFile(input, output) && !table.IsCompanion(file) {
				return fmt.Errorf("%s would overwrite %s, which is read as %s; name another file", flag, file, s.Name)
			}
		}
	}
	return nil
}

func (o *options) writeFigure(stderr io.Writer, request param.Request, result *report.Result) error {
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
	var svg bytes.Buffer
	if err := chart.Write(&svg, figure, look); err != nil {
		return err
	}
	return os.WriteFile(o.svg, svg.Bytes(), 0o644)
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
