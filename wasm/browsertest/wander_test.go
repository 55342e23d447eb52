//go:build !js

package browsertest

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"kernelscope/core/study/catalogue"
)

// A wanderer uses the page at random, and keeps its own record of the files that it has picked.
type wanderer struct {
	tab
	rng    *rand.Rand
	files  map[string][]string // paths, by role; most share their name with another
	stored []string            // in the order in which they were first dropped
	picks  map[string]picks    // by the key of the history's entry
}

// picks holds a path for each role.
type picks map[string]string

func filesToPick(t *testing.T) map[string][]string {
	const rows = 30
	place := func(i int) float64 { return float64(i*7%rows) / 10 }
	files := map[string][]string{}
	add := func(role, name, content string) { files[role] = append(files[role], write(t, name, []byte(content))) }
	for _, shift := range []float64{0, 1} {
		data, gram := "dose,effect,age\n", ""
		for i := range rows {
			data += fmt.Sprintf("%g,%.4f,%d\n", place(i), math.Sin(place(i)+shift), 20+(i*i+int(shift))%9)
			for j := range rows {
				gram += fmt.Sprint(math.Exp(-math.Abs(place(i)-place(j))*(1+shift)), " ")
			}
			gram += "\n"
		}
		add("data", "data.csv", data)
		add("gram", "k.txt", gram)
		add("predict", "data.csv", fmt.Sprintf("dose;effect;age\n1,5;0,%g5;21\n%g,5;0,1;25\n", shift, shift))
		model := filepath.Join(t.TempDir(), "m.npz")
		must(command("fit", "--data", files["data"][len(files["data"])-1], "--target", "effect", "--save", model))
		files["model"] = append(files["model"], model)
	}
	book := twoSheets(t)
	files["data"], files["predict"] = append(files["data"], book), append(files["predict"], book, files["data"][0])
	return files
}

func oneOf[T any](rng *rand.Rand, options ...T) T { return options[rng.IntN(len(options))] }

func (w *wanderer) has(selector string) bool { return w.text("!!"+query(selector)) == "true" }

func (w *wanderer) entry() string { return w.text("navigation.currentEntry.key") }

// label returns what a list calls a stored file: later ones of a name are numbered.
func (w *wanderer) label(path string) string {
	earlier := w.stored[:slices.Index(w.stored, path)]
	namesakes := slices.DeleteFunc(slices.Clone(earlier), func(other string) bool { return filepath.Base(other) != filepath.Base(path) })
	if len(namesakes) == 0 {
		return filepath.Base(path)
	}
	return fmt.Sprintf("%s (%d)", filepath.Base(path), len(namesakes)+1)
}

// rest waits until the page has been idle for longer than it puts off a change of its address.
func (w *wanderer) rest() {
	const idle = `document.querySelector('[data-state="done"], [data-state="failed"]') && !document.documentElement.className && !document.querySelector("#storing")`
	w.wait(idle)
	time.Sleep(400 * time.Millisecond)
	w.wait(idle)
}

func (w *wanderer) openFolds() {
	w.text(`document.querySelectorAll("#more, #compare").forEach(fold => fold.open = true)`)
	w.wait(query("#adder") + " && " + query("#more > div"))
}

func (w *wanderer) visitAStudy(now picks) string {
	link := oneOf(w.rng, "fit?samples=30", "fit?samples=30", "predict", "fit?kernel=precomputed", "spectrum?kernel=precomputed")
	w.text(fmt.Sprintf("location.hash = %q", "#/"+link))
	clear(now)
	return "visit " + link
}

func (w *wanderer) giveAFile(now picks) string {
	role := oneOf(w.rng, "data", "data", "predict", "gram", "model")
	if asked := w.text(query("#alert .drop") + "?.dataset.drop"); w.files[asked] != nil && w.rng.IntN(4) > 0 {
		role = asked
	}
	path, control := oneOf(w.rng, w.files[role]...), "#control-0-"+role
	needsAMatrix := role == "predict" && w.has("#control-0-gram")
	if !w.has(control) || needsAMatrix {
		return ""
	}
	now[role] = path
	if slices.Contains(w.stored, path) && w.rng.IntN(3) > 0 {
		w.choose(control+" select", w.text(fmt.Sprintf("[...%s.options].find(o => o.text === %q).value", query(control+" select"), w.label(path))))
		return fmt.Sprintf("pick %s as %s", w.label(path), role)
	}
	if !slices.Contains(w.stored, path) {
		w.stored = append(w.stored, path)
	}
	w.drag(control+" .drop", path)
	return fmt.Sprintf("drop %s as %s", w.label(path), role)
}

func (w *wanderer) moveAControl(picks) string {
	name, value, _ := strings.Cut(oneOf(w.rng,
		"ridge=0.1", "ridge=", "seed=2", "seed=3", "samples=20", "noise=1", "kernel=laplace", "kernel=precomputed", "kernel=", "target=effect", "target=",
		"part=Trial", "part=", "predict-part=Trial", "last-line=25", "last-line=", "missing=21"), "=")
	field := fmt.Sprintf("#text-0-%s, #select-0-%s", name, name)
	if !w.has(field) {
		return ""
	}
	w.choose(field, value)
	return "set " + name + " to " + value
}

func (w *wanderer) compare(picks) string {
	if w.has("#series button") && w.rng.IntN(2) == 0 {
		w.text(`document.querySelector("#series button").click()`)
		return "remove a series"
	}
	setting := oneOf(w.rng, "data", "model", "gram", "ridge")
	if !w.has(fmt.Sprintf(`#compare-setting [value=%q]`, setting)) {
		return ""
	}
	w.choose("#compare-setting", setting)
	w.wait(query("#compare-setting") + fmt.Sprintf(".dataset.value === %q", setting))
	if setting == "ridge" {
		w.choose("#compare-values", "0.01, 1")
	}
	for _, path := range w.files[setting] {
		if slices.Contains(w.stored, path) {
			w.text(fmt.Sprintf(`[...document.querySelectorAll("#compare-options label")].find(e => e.innerText === %q).click()`, w.label(path)))
		}
	}
	w.click("Add series")
	return "compare by " + setting
}

func (w *wanderer) goBack(now picks) string {
	before := w.entry()
	if _, isOurs := w.picks[w.text("navigation.entries()[navigation.currentEntry.index - 1]?.key")]; !isOurs {
		return ""
	}
	w.text("history.back()")
	w.wait(fmt.Sprintf("navigation.currentEntry.key !== %q", before))
	clear(now)
	maps.Copy(now, w.picks[w.entry()])
	return "back"
}

func (w *wanderer) reload(picks) string {
	w.do(chromedp.Reload())
	return "reload"
}

func (w *wanderer) followTheSharedLink(picks) string {
	if !w.has(`[data-state="done"]`) {
		return ""
	}
	w.text(fmt.Sprintf("location.href = %q", w.shared("Link")))
	return "follow the shared link"
}

// shared returns the text in one of the boxes under the figure.
func (w *wanderer) shared(box string) string {
	opener := query(fmt.Sprintf(`[data-argument="0:%s"]`, box))
	w.text(fmt.Sprintf(`%s.ariaExpanded === "true" || %s.click()`, opener, opener))
	w.wait(opener + `.ariaExpanded === "true"`)
	return w.text(query("#share-text") + ".value")
}

var fileOfSeries = regexp.MustCompile(`(^|&)(data|model|gram|predict)=[^&]*\.\w+`)

// onPickedFiles puts the paths of the picked files in place of the names in a command. Their checksums stay as shown.
func (w *wanderer) onPickedFiles(args []string, now picks) []string {
	for i := 1; i < len(args); i++ {
		flag := strings.TrimPrefix(args[i-1], "--")
		if path, isPicked := now[flag]; isPicked && flag != args[i-1] {
			if args[i] != filepath.Base(path) {
				w.t.Fatalf("%s is %s, and %s was picked", flag, args[i], w.label(path))
			}
			args[i] = path
		}
		if flag != "compare" {
			continue
		}
		_, series, _ := strings.Cut(args[i], "series=")
		args[i] = fileOfSeries.ReplaceAllStringFunc(args[i], func(setting string) string {
			start, name, _ := strings.Cut(setting, "=")
			role := strings.TrimPrefix(start, "&")
			for _, path := range w.files[role] {
				if slices.Contains(w.stored, path) && w.label(path) == series {
					return start + "=" + path
				}
			}
			return start + "=" + cmp.Or(now[role], name)
		})
	}
	return args
}

// verify holds the page to its command, and reports whether there were numbers to compare.
func (w *wanderer) verify(now picks) bool {
	for role, path := range now {
		if list := "#select-0-" + role; w.has(list) {
			w.expect(query(list)+".selectedOptions[0].text", w.label(path))
		}
	}
	if w.has(`[data-state="failed"]`) {
		request := must(catalogue.All.ParseLink(w.text("location.hash")))
		if _, err := command(w.onPickedFiles(words(request.Command()), now)...); err == nil {
			w.t.Fatalf("the command has an answer, and the page says: %s", w.text(query("#alert")+".innerText"))
		}
		return false
	}
	args := w.onPickedFiles(words(w.shared("Command")), now)
	matches(w.t, w.shown(args[0]), args...)
	return true
}

// words splits a command as a shell does, and drops its first word.
func words(command string) []string {
	printed := must(exec.Command("sh", "-c", `printf '%s\n' `+command).Output())
	return strings.Split(strings.TrimSpace(string(printed)), "\n")[1:]
}

func wander(t *testing.T, stream uint64, steps int) {
	seed, _ := strconv.ParseUint(os.Getenv("RAPID_SEED"), 10, 64)
	w := &wanderer{rng: rand.New(rand.NewPCG(seed, stream)), files: filesToPick(t), picks: map[string]picks{}}
	w.tab = open(t, withoutCaching(t).at("#/"+[]string{"fit?samples=30", "predict", "fit?kernel=precomputed"}[stream%3]))
	moves := slices.Concat(
		slices.Repeat([]func(picks) string{w.giveAFile}, 12), slices.Repeat([]func(picks) string{w.moveAControl}, 6),
		[]func(picks) string{w.compare, w.compare, w.goBack, w.goBack, w.reload, w.followTheSharedLink, w.visitAStudy})
	now, compared := picks{}, 0
	w.rest()
	for range steps {
		w.picks[w.entry()] = maps.Clone(now)
		w.openFolds()
		done := ""
		if isStuck := w.has(`[data-state="failed"]`) && !w.has("#alert .drop"); isStuck && w.rng.IntN(3) > 0 {
			done = w.goBack(now)
		}
		for done == "" {
			done = oneOf(w.rng, moves...)(now)
		}
		t.Log(done)
		w.rest()
		if w.verify(now) {
			compared++
		}
	}
	if t.Logf("%d results were compared", compared); compared < steps/5 {
		t.Error("too few steps had a result")
	}
	w.clean()
}

func TestThePageComputesWhatItsCommandSays(t *testing.T) { wander(t, 0, 15) }

func TestThePageComputesWhatItsCommandSaysExhaustive(t *testing.T) {
	for stream := range uint64(6) {
		t.Run(fmt.Sprint(stream), func(t *testing.T) {
			t.Parallel()
			wander(t, 1+stream, 40)
		})
	}
}
