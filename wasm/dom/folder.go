//go:build js && wasm

package dom

import (
	"strings"
	"syscall/js"

	"kernelscope/core/table"
	"kernelscope/wasm/bridge"
)

// A file from a dropped folder has these properties besides its own.
const (
	FolderName   = "folderName"
	PathInFolder = "pathInFolder"
)

// ask calls a method that takes callbacks, and returns what it gives, or undefined if it fails.
func ask(target js.Value, method string) js.Value {
	value, err := bridge.Await(bridge.Global.Get("Promise").New(target.Get(method).Call("bind", target)))
	if err != nil {
		return js.Undefined()
	}
	return value
}

// filesIn lists the data files of a folder that lies in a dropped one, as the command would find them.
func filesIn(folder, dropped js.Value) (files []js.Value) {
	var entries []js.Value
	reader := folder.Call("createReader")
	for batch := ask(reader, "readEntries"); batch.Truthy() && batch.Length() > 0; batch = ask(reader, "readEntries") { // of at most 100
		entries = append(entries, bridge.Items(batch)...)
	}
	name := func(entry js.Value) string { return entry.Get("name").String() }
	isFolder := func(entry js.Value) bool { return entry.Get("isDirectory").Bool() }
	for _, entry := range table.DataEntries(entries, name, isFolder) {
		if isFolder(entry) {
			files = append(files, filesIn(entry, dropped)...)
		} else if file := ask(entry, "file"); file.Truthy() {
			file.Set(FolderName, name(dropped))
			file.Set(PathInFolder, strings.TrimPrefix(entry.Get("fullPath").String(), dropped.Get("fullPath").String()+"/"))
			files = append(files, file)
		}
	}
	return files
}
