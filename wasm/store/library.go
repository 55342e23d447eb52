//go:build js && wasm

package store

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"syscall/js"

	"github.com/hack-pad/go-indexeddb/idb"

	"kernelscope/app"
	"kernelscope/core/param"
	"kernelscope/core/study"
	"kernelscope/core/table"
	"kernelscope/wasm/bridge"
)

// A Library looks for a name among the bundled datasets, then the stored ones, then beside the site. One that comes
// with a checksum is a user's file, whose name is never sent to the server.
type Library struct {
	start     js.Value // what the loader hands over
	shelf     *Shelf
	published map[string]js.Value
}

// NewLibrary returns the library of a site and a shelf.
func NewLibrary(start js.Value, shelf *Shelf) *Library {
	return &Library{start, shelf, map[string]js.Value{}}
}

func (l *Library) bundled(name string) string {
	return bridge.Text(l.start.Get("assets").Get("data/" + name))
}

func (l *Library) stored(name, checksum string) *app.Dataset {
	datasets, _ := l.shelf.Datasets()
	if at := slices.IndexFunc(datasets, func(d app.Dataset) bool {
		return d.ID == checksum || checksum == "" && (strings.EqualFold(d.Name, name) || d.LinkName() == name)
	}); at >= 0 {
		return &datasets[at]
	}
	return nil
}

// Find implements pool.Library.
func (l *Library) Find(name, checksum string) (title, ownChecksum string, err error) {
	missing := func(format string, args ...any) (string, string, error) {
		return "", "", &study.MissingError{Reason: fmt.Sprintf(format, args...)}
	}
	if checksum == "" && l.bundled(name) != "" {
		return name, "", nil
	}
	if d := l.stored(name, checksum); d != nil {
		return d.Name, d.ID, nil
	}
	switch optional, isOptional := study.Optional[name]; {
	case checksum != "" && strings.Contains(name, ","):
		return missing("This link uses %s, which are not in this browser. Add them together, in one drop: they are one dataset.", param.Listed(strings.Split(name, ","), "and"))
	case checksum != "":
		return missing("This link uses %s, which is not in this browser. Add that file, under any name: it is recognised by its content.", name)
	case isOptional:
		return missing("%s is not bundled with this site. Add %s.", optional.Title, optional.Files)
	}
	if _, err := l.besideSite(name); err != nil {
		return missing("%s is neither in this browser nor beside the site (%v). Add that file.", name, err)
	}
	return name, "", nil
}

// Files implements pool.Library.
func (l *Library) Files(name, checksum string) (js.Value, error) {
	load := l.besideSite
	if checksum == "" && l.bundled(name) != "" {
		load = l.bundledBlob
	} else if d := l.stored(name, checksum); d != nil {
		return l.shelf.storedFiles(d.ID)
	}
	blob, err := load(name)
	return js.ValueOf(bridge.List{bridge.Object{"name": path.Base(name), "blob": blob}}), err
}

// bundledBlob fetches a bundled dataset once, and keeps it unpacked in place of those of other releases.
func (l *Library) bundledBlob(name string) (js.Value, error) {
	key := l.bundled(name)
	if cached := l.shelf.database.read(cacheStore, key); cached.Truthy() {
		return cached, nil
	}
	blob, err := bridge.Await(l.start.Call("unpack", "data/"+name))
	if err != nil {
		return blob, fmt.Errorf("%s could not be downloaded: %w", name, err)
	}
	go func() { // only a cache, so failing to keep it is no error
		_ = l.shelf.database.do(idb.TransactionReadWrite, func(t *transaction) {
			current := bridge.Items(bridge.Global.Get("Object").Call("values", l.start.Get("assets")))
			for _, old := range t.keys(cacheStore) {
				if !slices.ContainsFunc(current, old.Equal) {
					t.remove(cacheStore, old.String())
				}
			}
			t.put(cacheStore, key, blob)
		})
	}()
	return blob, nil
}

// besideSite fetches a file that an author has published on the same origin.
func (l *Library) besideSite(name string) (js.Value, error) {
	if blob, fetched := l.published[name]; fetched {
		return blob, nil
	}
	var address js.Value
	location := bridge.Global.Get("location")
	if err := bridge.Attempt(func() { address = bridge.Global.Get("URL").New(name, location.Get("href")) }); err != nil ||
		location.Get("protocol").String() == "file:" || !address.Get("origin").Equal(location.Get("origin")) {
		return js.Undefined(), fmt.Errorf("only files on this site are fetched")
	}
	response, err := bridge.Await(bridge.Global.Call("fetch", address))
	if err != nil {
		return response, err
	}
	if !response.Get("ok").Bool() {
		return js.Undefined(), fmt.Errorf("the server answers %d", response.Get("status").Int())
	}
	blob, err := bridge.Await(response.Call("blob"))
	if err == nil {
		err = table.CheckFileSize(name, blob.Get("size").Int())
	}
	if err == nil {
		l.published[name] = blob
	}
	return blob, err
}
