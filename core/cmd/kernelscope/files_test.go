//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	ref "kernelscope/core/internal/reference"
)

const (
	quickFit = "kernelscope fit --data a.csv --length 1 --ridge 0.1"
	// doomedFit fails as soon as its work starts, so any other message was given before that.
	doomedFit = "kernelscope fit --data a.csv --target nothing"
)

// A workspace is a folder with the table a.csv, in which a shell has the command.
type workspace struct {
	t           *testing.T
	bin, folder string
	user        *syscall.Credential
}

func newWorkspace(t *testing.T, setup string) workspace {
	w := workspace{t: t, bin: t.TempDir(), folder: t.TempDir()}
	rows := "x,y\n"
	for i := range 400 {
		rows += fmt.Sprintf("%d,%d\n", i*37%401, i%7)
	}
	w.must(os.WriteFile(filepath.Join(w.folder, "a.csv"), []byte(rows), 0o644))
	w.must(os.Symlink(ref.Must(os.Executable()), filepath.Join(w.bin, "kernelscope")))
	w.succeeds(setup)
	return w
}

func (w workspace) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w workspace) run(script string) (status int, stdout, stderr string) {
	w.t.Helper()
	var out, messages bytes.Buffer
	shell := exec.Command("sh", "-ec", script)
	shell.Dir = w.folder
	shell.Env = append(os.Environ(), "PATH="+w.bin+":"+os.Getenv("PATH"))
	shell.Stdout, shell.Stderr = &out, &messages
	shell.SysProcAttr = &syscall.SysProcAttr{Credential: w.user}
	if err := shell.Run(); shell.ProcessState == nil {
		w.t.Fatal(err)
	}
	return shell.ProcessState.ExitCode(), out.String(), messages.String()
}

func (w workspace) succeeds(script string) (stdout string) {
	w.t.Helper()
	status, stdout, stderr := w.run(script)
	if status != 0 {
		w.t.Fatalf("%s: status %d: %s", script, status, stderr)
	}
	return stdout
}

// fails wants status 2, one line that holds a message, and the folder as it was.
func (w workspace) fails(script, message string) (stdout string) {
	w.t.Helper()
	before := w.contents()
	status, stdout, stderr := w.run(script)
	if status != 2 || !strings.Contains(stderr, message) || strings.Count(stderr, "\n") != 1 {
		w.t.Errorf("%s: status %d and %q, not 2 and %q", script, status, stderr, message)
	}
	if !maps.Equal(w.contents(), before) {
		w.t.Errorf("%s changes the folder", script)
	}
	return stdout
}

// contents maps every path in the folder to what it holds.
func (w workspace) contents() map[string]string {
	all := map[string]string{}
	folder := os.DirFS(w.folder)
	w.must(fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		all[path] = ""
		if err == nil && entry.Type().IsRegular() {
			all[path] = string(ref.Must(fs.ReadFile(folder, path)))
		}
		return err
	}))
	return all
}

func (w workspace) mode(name string) fs.FileMode {
	return ref.Must(os.Lstat(filepath.Join(w.folder, name))).Mode()
}

func TestAnInputIsNeverOverwritten(t *testing.T) {
	w := newWorkspace(t, `mkdir -p e/sub sets/mnist
		for copy in licenses.csv b.csv c,d.csv e/sub/p.csv sets/mnist/train; do cp a.csv $copy; done
		ln -s a.csv soft; ln a.csv hard; `+quickFit+` --save m.npz`)
	for script, message := range map[string]string{
		"kernelscope fit --data licenses.csv --save licenses.csv":                       "save would overwrite licenses.csv, which is read as data",
		"kernelscope fit --data e --save e/sub/p.csv":                                   "overwrite e/sub/p.csv",
		"kernelscope fit --data a.csv,b.csv --svg ./b.csv":                              "svg would overwrite ./b.csv",
		"kernelscope fit --data gone.csv,e --svg e/sub/p.csv":                           "overwrite e/sub/p.csv",
		"kernelscope fit --data c,d.csv --svg c,d.csv":                                  "overwrite c,d.csv",
		"kernelscope fit --data ' a.csv' --svg a.csv":                                   "overwrite a.csv",
		"kernelscope fit --data a.csv --save soft":                                      "overwrite soft",
		"kernelscope fit --data soft --save hard":                                       "overwrite hard",
		"kernelscope fit --data - --save a.csv < a.csv":                                 "overwrite a.csv",
		"kernelscope fit --data a.csv --svg /dev/stdout >> a.csv":                       "overwrite /dev/stdout",
		"kernelscope fit --data a.csv --predict b.csv --save b.csv":                     "read as predict",
		"kernelscope predict --model m.npz --data a.csv --svg m.npz":                    "read as model",
		"kernelscope spectrum --kernel precomputed --gram hard --svg a.csv":             "read as gram",
		"kernelscope fit --compare data=a.csv --compare data=b.csv --svg b.csv":         "overwrite b.csv",
		"kernelscope open '#/fit?data=e' --save e/sub/p.csv":                            "overwrite e/sub/p.csv",
		"KERNELSCOPE_DATASETS=sets kernelscope fit --data mnist --svg sets/mnist/train": "overwrite sets/mnist/train",
	} {
		w.fails(script, message)
	}
}

func TestAFileThatIsNotReadMayBeReplaced(t *testing.T) {
	w := newWorkspace(t, "mkdir e; cp a.csv e; echo old > e/figure.svg")
	w.succeeds("kernelscope fit --data e --length 1 --ridge 0.1 --svg e/figure.svg")
	if figure := w.contents()["e/figure.svg"]; !strings.HasPrefix(figure, "<svg") {
		t.Errorf("the figure is %.40q", figure)
	}
}

func TestTwoOutputsNeedTwoFiles(t *testing.T) {
	w := newWorkspace(t, "mkdir -p e/sub; echo old > old; ln old hard; ln -s new dangling; ln -s e/sub short")
	for _, pair := range [][2]string{
		{"new", "new"}, {"new", "./e/../new"}, {filepath.Join(w.folder, "new"), "new"}, {"dangling", "new"},
		{"e/sub/new", "short/new"}, {"e/new", "short/../new"}, {"old", "old"}, {"old", "hard"},
	} {
		w.fails(doomedFit+" --save "+pair[0]+" --svg "+pair[1], "save and svg would both write "+pair[1])
	}
	w.succeeds(quickFit + " --save new --svg e/new")
}

func TestAPathIsCheckedBeforeTheWork(t *testing.T) {
	w := newWorkspace(t, "mkdir e; ln -s gone/m astray; ln -s circle circle; echo old > old")
	for flags, message := range map[string]string{
		"--save gone/m":        "save cannot write gone/m: there is no folder gone/",
		"--save m --svg gone/": "svg cannot write gone/: there is no folder gone/",
		"--save astray":        "there is no folder",
		"--svg e":              "svg cannot write e: it is a folder",
		"--svg old/m":          "not a directory",
		"--svg circle":         "too many levels of symbolic links",
		"--save old --svg new": "nothing", // these pass, and the work fails
	} {
		w.fails(doomedFit+" "+flags, message)
	}
}

func TestPermissionsAreCheckedBeforeTheWork(t *testing.T) {
	w := newWorkspace(t, "mkdir locked; echo old > kept; chmod 555 locked; chmod 444 kept; chmod 777 .")
	if os.Getuid() == 0 { // root may write anything, so nobody runs a copy of the command
		w.succeeds(fmt.Sprintf("cd '%s'; cp kernelscope copy; mv copy kernelscope; chmod 755 .. . kernelscope", w.bin))
		w.user = &syscall.Credential{Uid: 65534, Gid: 65534}
	}
	w.fails(doomedFit+" --save locked/m", "save cannot write locked/m: no file can be made in the folder locked: permission denied")
	w.fails(doomedFit+" --save kept", "save cannot write kept: permission denied")
}

func TestAnInterruptLeavesNothingBehind(t *testing.T) {
	w := newWorkspace(t, "echo old > old")
	before := w.contents()
	t.Chdir(w.folder)
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	status := run(ctx, strings.Fields("fit --data a.csv --save old --svg new"), io.Discard, io.Discard)
	if status != 130 || !maps.Equal(w.contents(), before) {
		t.Errorf("status %d, and the folder holds %s", status, w.succeeds("ls -A"))
	}
}

func TestAFailedWriteKeepsTheOldFileAndTheResult(t *testing.T) {
	w := newWorkspace(t, "echo old > m.npz")
	want := w.succeeds(quickFit + " --save other.npz")
	for flags, message := range map[string]string{
		"--save m.npz":           "kernelscope: save cannot write m.npz: file too large\n",
		"--save m.npz --svg new": "kernelscope: save cannot write m.npz: file too large; svg cannot write new: file too large\n",
	} {
		if got := w.fails("ulimit -f 1; "+quickFit+" "+flags, message); got != want {
			t.Errorf("%s prints %q, not %q", flags, got, want)
		}
	}
}

func TestAReplacedFileKeepsItsPermissionsAndLinks(t *testing.T) {
	w := newWorkspace(t, "mkdir e; echo old > e/m; chmod 660 e/m; ln -s m e/link; ln -s e/link model; ln -s e/new figure")
	w.succeeds("umask 027; " + quickFit + " --save model --svg figure")
	if files := w.contents(); !strings.HasPrefix(files["e/m"], "PK") || !strings.HasPrefix(files["e/new"], "<svg") {
		t.Errorf("the model is %.20q, and the figure %.20q", files["e/m"], files["e/new"])
	}
	if w.mode("e/m") != 0o660 || w.mode("e/new") != 0o640 {
		t.Errorf("the replaced file is %v, and the new one %v", w.mode("e/m"), w.mode("e/new"))
	}
	for _, link := range []string{"model", "e/link", "figure"} {
		if w.mode(link).Type() != fs.ModeSymlink {
			t.Errorf("%s is no longer a link", link)
		}
	}
	if listed := w.succeeds("ls -A e"); listed != "link\nm\nnew\n" {
		t.Errorf("the folder holds %q", listed)
	}
}

func TestAStreamIsWrittenStraightTo(t *testing.T) {
	w := newWorkspace(t, "mkfifo pipe")
	result := w.succeeds("kernelscope bound --svg figure")
	figure := w.contents()["figure"]
	for script, want := range map[string]string{
		"kernelscope bound --svg /dev/stdout":                          figure + result,
		"kernelscope bound --svg /dev/stdout > all; cat all":           figure + result,
		"kernelscope bound --svg /dev/null":                            result,
		"kernelscope bound --svg pipe > /dev/null & cat pipe; wait $!": figure,
	} {
		if got := w.succeeds(script); got != want {
			t.Errorf("%s prints %d bytes, not %d: %.80q", script, len(got), len(want), got)
		}
	}
	if w.mode("pipe").Type() != fs.ModeNamedPipe {
		t.Error("the pipe is replaced")
	}
}
