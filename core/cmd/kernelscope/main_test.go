package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestMain lets the test binary stand in for the command.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "kernelscope" {
		main()
	}
	m.Run()
}

func TestOutputsAndStatus(t *testing.T) {
	svg := filepath.Join(t.TempDir(), "figure.svg")
	input := filepath.Join(t.TempDir(), "w.csv")
	if err := os.WriteFile(input, []byte("a,b\n1,2\n3,5\n4,4\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"bound --degree 1 --kernel linear --dim 4", 0, "eq 8 gives at least 8,"}, // ridge level / (1/d^2)
		{"open https://example.org/#/spectrum?kernel=linear&dim=10&max-degree=1 --csv spectrum --svg " + svg, 0, "degree,log10_eigenvalue,log10_multiplicity,log10_irrep_bound\n0,,0,"},
		{"learnability --samples 5 --json", 0, `"kernel": "ntk", "activation": "relu", "depth": 1`},
		{"learnability --ridge=-1", 2, "kernelscope: ridge must be"},
		{"fit --data " + input + " --svg " + input, 2, "would overwrite"},
		{"bound --svg " + svg + " --x-min 0", 2, "x-min must be above 0"},
		{"bound --csv nothing", 2, "by_dim"},
		{"fit --data nowhere.csv", 2, "nowhere.csv"},
		{"open #/nothing", 2, "no study named"},
	} {
		var out bytes.Buffer
		if status := run(t.Context(), strings.Fields(c.args), &out, &out); status != c.status || !strings.Contains(out.String(), c.want) {
			t.Errorf("%s: status %d: %s", c.args, status, out.String())
		}
	}
	if written, err := os.ReadFile(svg); err != nil || !bytes.HasPrefix(written, []byte("<svg")) {
		t.Errorf("the figure: %v", err)
	}
}

// Every block of the manual that is fenced as sh is run, each page in an empty folder of its own.
func TestTheManualsCommandsRunExhaustive(t *testing.T) {
	bin := t.TempDir()
	self, err := os.Executable()
	if err == nil {
		err = os.Symlink(self, filepath.Join(bin, "kernelscope"))
	}
	pages, _ := filepath.Glob("../../../docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatal("no manual, or no command: ", err)
	}
	for _, page := range append(pages, "../../../README.md") {
		text, _ := os.ReadFile(page)
		folder := t.TempDir()
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(text, -1) {
			if _, err := exec.LookPath("parallel"); err != nil && bytes.HasPrefix(block[1], []byte("parallel")) {
				t.Log("GNU parallel is not installed, so its example is not run")
				continue
			}
			shell := exec.Command("sh", "-ec", string(block[1]))
			shell.Dir, shell.Env = folder, append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"))
			if output, err := shell.CombinedOutput(); err != nil {
				t.Errorf("%s: %s%v: %.500s", filepath.Base(page), block[1], err, output)
			}
		}
	}
}
