//go:build js && wasm

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall/js"
	"time"

	"github.com/hack-pad/go-indexeddb/idb"

	"kernelscope/app"
	"kernelscope/core/table"
)

// unkept is a dataset that could not be stored, and lives only in this tab.
type unkept struct {
	app.Dataset
	files js.Value
}

// record is the stored form of a dataset. Its field names belong to the database's version.
func record(d app.Dataset) js.Value {
	choices := object{}
	for name, value := range d.Choices {
		choices[name] = value
	}
	return js.ValueOf(object{
		"id": d.ID, "name": d.Name, "files": toTexts(d.Files), "bytes": d.Bytes, "added": d.Added, "choices": choices, "columns": toTexts(d.Columns),
	})
}

func parseRecord(v js.Value) (d app.Dataset, found bool) {
	if !v.Truthy() {
		return d, false
	}
	return app.Dataset{
		ID: text(v.Get("id")), Name: text(v.Get("name")), Files: texts(v.Get("files")), Bytes: v.Get("bytes").Int(), Added: int64(v.Get("added").Float()),
		Choices: textMap(v.Get("choices")), Columns: texts(v.Get("columns")),
	}, true
}

// Datasets implements app.Shelf.
func (b *browser) Datasets() (datasets []app.Dataset, safety string) {
	err := b.store().do(idb.TransactionReadOnly, func(t *transaction) {
		for _, key := range t.keys(datasetStore) {
			if d, found := parseRecord(t.get(datasetStore, key.String())); found {
				datasets = append(datasets, d)
			}
		}
	})
	switch {
	case err != nil:
		safety = "This browser gives the page no storage, as in some private windows or while a newer release is open. Datasets last only until the tab closes."
	case len(datasets) > 0 && !b.persistent("persisted"):
		safety = "The browser has not granted persistent storage, so it may clear these when the disk is full or a private window closes. Keep your own copies."
	}
	for _, u := range b.unkept {
		datasets = append(datasets, u.Dataset)
	}
	slices.SortFunc(datasets, func(a, b app.Dataset) int { return cmp.Compare(b.Added, a.Added) })
	return datasets, safety
}

// persistent asks for, or about, storage that the browser will not clear by itself.
func (b *browser) persistent(method string) bool {
	storage := global.Get("navigator").Get("storage")
	if !storage.Truthy() || !storage.Get(method).Truthy() {
		return false
	}
	granted, err := await(storage.Call(method))
	return err == nil && granted.Bool()
}

// AddText implements app.Shelf.
func (b *browser) AddText(name, content string) (app.Dataset, error) {
	return b.add([]js.Value{global.Get("File").New(list{content}, name)})
}

// add stores files as one dataset. The page's thread never reads them: a worker takes their checksum.
func (b *browser) add(picked []js.Value) (app.Dataset, error) {
	d, files := app.Dataset{Added: time.Now().UnixMilli()}, global.Get("Array").New()
	for _, file := range picked {
		if name := file.Get("name").String(); len(picked) == 1 || !table.IsCompanion(name) {
			d.Files, d.Bytes = append(d.Files, name), d.Bytes+file.Get("size").Int()
			files.Call("push", object{"name": name, "blob": newBlob(file, "")})
		}
	}
	if d.Name = strings.Join(d.Files, " + "); d.Files == nil {
		return d, errors.New("there is no data file among these")
	}
	if err := table.CheckFileSize(d.Name, d.Bytes); err != nil {
		return d, err
	}
	id, err := b.hire().link.call(context.Background(), "checksum", files)
	if err != nil {
		return d, fmt.Errorf("%s could not be read: %w", d.Name, err)
	}
	d.ID = id.String()
	err = b.store().do(idb.TransactionReadWrite, func(t *transaction) {
		if earlier, found := parseRecord(t.get(datasetStore, d.ID)); found { // the same content keeps its name and choices
			d = earlier
			return
		}
		t.put(fileStore, d.ID, files)
		t.put(datasetStore, d.ID, record(d))
	})
	if err != nil {
		b.unkept[d.ID] = &unkept{d, files}
		if errors.Is(err, errNoStorage) {
			return d, &app.NotKeptError{Cause: "This browser gives the page no storage."}
		}
		return d, &app.NotKeptError{Cause: fmt.Sprintf("The browser would not store %s, most likely because its disk or quota is full (%v).", d.Name, err)}
	}
	delete(b.unkept, d.ID)
	b.tellOtherTabs()
	go func() { // some browsers ask the user, who may never answer
		if b.persistent("persist") {
			b.page.Refresh()
		}
	}()
	return d, nil
}

func (b *browser) tellOtherTabs() {
	if b.tabs.Truthy() {
		b.tabs.Call("postMessage", nil)
	}
}

var errDeleted = errors.New("that dataset is no longer stored; another tab may have deleted it")

// Update implements app.Shelf. It changes the stored record, not this tab's copy, which another tab may have outdated.
func (b *browser) Update(id string, change func(*app.Dataset)) error {
	if u := b.unkept[id]; u != nil {
		change(&u.Dataset)
		return nil
	}
	defer b.tellOtherTabs()
	return b.store().do(idb.TransactionReadWrite, func(t *transaction) {
		d, found := parseRecord(t.get(datasetStore, id))
		if !found {
			t.err = cmp.Or(t.err, errDeleted)
		}
		change(&d)
		t.put(datasetStore, id, record(d))
	})
}

// Delete implements app.Shelf.
func (b *browser) Delete(id string) error {
	if b.unkept[id] != nil {
		delete(b.unkept, id)
		return nil
	}
	defer b.tellOtherTabs()
	return b.store().do(idb.TransactionReadWrite, func(t *transaction) {
		t.remove(datasetStore, id)
		t.remove(fileStore, id)
	})
}

func (b *browser) storedFiles(id string) (js.Value, error) {
	if u := b.unkept[id]; u != nil {
		return u.files, nil
	}
	if files := b.store().read(fileStore, id); files.Truthy() {
		return files, nil
	}
	return js.Undefined(), errDeleted
}

// Export implements app.Shelf: it gives back the original files.
func (b *browser) Export(id string) error {
	files, err := b.storedFiles(id)
	if err != nil {
		return err
	}
	for _, file := range items(files) {
		download(file.Get("name").String(), file.Get("blob"))
	}
	return nil
}
