//go:build !js

// Command wasmexec runs a js/wasm test binary in Chromium, as the program that `go test -exec` is given. With -find
// it only prints where the browser is.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"kernelscope/wasm/chrome"
	"kernelscope/wasm/rewrite"
)

// The test's output is collected through the runtime's file system stub.
const script = `await (async () => {
	(0, eval)(await (await fetch("runtime")).text());
	const go = new Go(), decoder = new TextDecoder(), outcome = { Output: "", Status: 0 };
	fs.writeSync = (_, bytes) => (outcome.Output += decoder.decode(bytes, { stream: true }), bytes.length);
	fs.open = (path, flags, mode, done) => done(Object.assign(new Error(path), { code: "ENOENT" }));
	fs.constants.O_DIRECTORY = 0;
	process.cwd = () => "/";
	go.argv = %s;
	go.env = %s;
	go.exit = (status) => { outcome.Status = status; };
	await go.run((await WebAssembly.instantiate(await (await fetch("module")).arrayBuffer(), go.importObject)).instance);
	return outcome;
})()`

type outcome struct {
	Output string
	Status int
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 || os.Args[1] == "-find" {
		path, err := chrome.Find()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(path)
		return
	}
	o, err := run(os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(o.Output)
	os.Exit(o.Status)
}

func run(args []string) (o outcome, err error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return o, err
	}
	module, err := os.ReadFile(args[0])
	if err != nil {
		return o, err
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/runtime":
			http.ServeFile(w, r, filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js"))
		case "/module":
			_, _ = w.Write(rewrite.Fused(rewrite.Jumps(module))) // as the site's is; if this fails, so does the script
		}
	}))
	defer server.Close()
	browser, err := chrome.Launch()
	if err != nil {
		return o, err
	}
	defer browser.Close()
	tab, err := browser.Open(server.URL)
	if err != nil {
		return o, err
	}
	argv, _ := json.Marshal(args) // strings always marshal
	env, _ := json.Marshal(propertySettings())
	return chrome.Eval[outcome](tab, fmt.Sprintf(script, argv, env))
}

// propertySettings returns the variables that steer the property tests, their seed among them. The whole environment
// would not fit the room that the runtime has for it.
func propertySettings() map[string]string {
	settings := map[string]string{"RAPID_NOFAILFILE": "true"} // a browser has no files
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "RAPID_") {
			settings[name] = value
		}
	}
	return settings
}
