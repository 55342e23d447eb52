package catalogue_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"kernelscope/core/disk"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/catalogue"
)

func newSession(workers int) *study.Session { return disk.NewSession(disk.Library{}, workers, 1<<29) }

// session is shared, as in the page, so that a stale cache would show.
var session = newSession(2)

func attempt(s *study.Session, link string) (*report.Result, error) {
	request, err := catalogue.All.ParseLink(link)
	if err != nil {
		return nil, err
	}
	return s.Run(context.Background(), request, study.Observer{})
}

func run(t *testing.T, link string) *report.Result {
	t.Helper()
	result, err := attempt(session, link)
	if err != nil {
		t.Fatalf("%s: %v", link, err)
	}
	return result
}

func column(r *report.Result, table, name string) []float64 {
	return r.Table(table).Column(name).Numbers
}

func last(values []float64) float64 { return values[len(values)-1] }

func file(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
