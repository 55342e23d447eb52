//go:build js && wasm

package main

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"syscall/js"

	"github.com/hack-pad/go-indexeddb/idb"

	"kernelscope/app"
	"kernelscope/core/study"
	"kernelscope/core/table"
)

// The page's answers to the coordinator's "find" and "files". A name is looked for among the bundled datasets, then
// the stored ones, then beside the site. One that comes with a checksum is a user's file, whose name is never sent
// to the server.

func (b *browser) bundled(name string) string { return text(b.start.Get("assets").Get("data/" + name)) }

func (b *browser) stored(name, checksum string) *app.Dataset {
	datasets, _ := b.Datasets()
	if at := slices.IndexFunc(datasets, func(d app.Dataset) bool {
		return d.ID == checksum || checksum == "" && (strings.EqualFold(d.Name, name) || strings.Join(d.Files, ",") == name)
	}); at >= 0 {
		return &datasets[at]
	}
	return nil
}

func (b *browser) find(_ context.Context, query js.Value) (js.Value, error) {
	name, checksum := query.Get("name").String(), query.Get("checksum").String()
	missing := func(format string, args ...any) (js.Value, error) {
		return js.ValueOf(object{"missing": fmt.Sprintf(format, args...)}), nil
	}
	if checksum == "" && b.bundled(name) != "" {
		return js.ValueOf(object{"title": name}), nil
	}
	if d := b.stored(name, checksum); d != nil {
		return js.ValueOf(object{"title": d.Name, "checksum": d.ID}), nil
	}
	switch optional, isOptional := study.Optional[name]; {
	case checksum != "":
		return missing("This link uses %s, which is not in this browser. Add that file, under any name: it is recognised by its content.", name)
	case isOptional:
		return missing("%s is not bundled with this site. Add %s.", optional.Title, optional.Files)
	}
	if _, err := b.besideSite(name); err != nil {
		return missing("%s is neither in this browser nor beside the site (%v). Add that file.", name, err)
	}
	return js.ValueOf(object{"title": name}), nil
}

func (b *browser) files(_ context.Context, query js.Value) (js.Value, error) {
	name, checksum := query.Get("name").String(), query.Get("checksum").String()
	load := b.besideSite
	if checksum == "" && b.bundled(name) != "" {
		load = b.bundledBlob
	} else if d := b.stored(name, checksum); d != nil {
		return b.storedFiles(d.ID)
	}
	blob, err := load(name)
	return js.ValueOf(list{object{"name": path.Base(name), "blob": blob}}), err
}

// bundledBlob fetches a bundled dataset once, and keeps it unpacked in place of those of other releases.
func (b *browser) bundledBlob(name string) (js.Value, error) {
	key := b.bundled(name)
	if cached := b.store().read(cacheStore, key); cached.Truthy() {
		return cached, nil
	}
	blob, err := await(b.start.Call("unpack", "data/"+name))
	if err != nil {
		return blob, fmt.Errorf("%s could not be downloaded: %w", name, err)
	}
	go func() { // only a cache, so failing to keep it is no error
		_ = b.store().do(idb.TransactionReadWrite, func(t *transaction) {
			current := items(global.Get("Object").Call("values", b.start.Get("assets")))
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
func (b *browser) besideSite(name string) (js.Value, error) {
	if blob, fetched := b.published[name]; fetched {
		return blob, nil
	}
	var address js.Value
	location := global.Get("location")
	if err := attempt(func() { address = global.Get("URL").New(name, location.Get("href")) }); err != nil ||
		location.Get("protocol").String() == "file:" || !address.Get("origin").Equal(location.Get("origin")) {
		return js.Undefined(), fmt.Errorf("only files on this site are fetched")
	}
	response, err := await(global.Call("fetch", address))
	if err != nil {
		return response, err
	}
	if !response.Get("ok").Bool() {
		return js.Undefined(), fmt.Errorf("the server answers %d", response.Get("status").Int())
	}
	blob, err := await(response.Call("blob"))
	if err == nil {
		err = table.CheckFileSize(name, blob.Get("size").Int())
	}
	if err == nil {
		b.published[name] = blob
	}
	return blob, err
}
