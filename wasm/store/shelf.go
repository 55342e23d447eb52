//go:build js && wasm

package store

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall/js"
	"time"

	"github.com/hack-pad/go-indexeddb/idb"

	"kernelscope/app"
	"kernelscope/core/table"
	"kernelscope/wasm/bridge"
	"kernelscope/wasm/dom"
)

// A Shelf is the page's app.Shelf. Set its functions before use.
type Shelf struct {
	Checksum func(name, title string, files js.Value) (string, error)
	IsModel  func(files js.Value) (bool, error)
	Changed  func() // is called, and may block, when the datasets have changed other than by the page's own call

	database database
	unkept   map[string]*unkept
	examined map[string]bool // the datasets of earlier releases that this tab has asked IsModel about
	tabs     js.Value        // a channel to the other tabs
}

// NewShelf returns a shelf, which opens the database when it is first used.
func NewShelf() *Shelf {
	s := &Shelf{unkept: map[string]*unkept{}, examined: map[string]bool{}}
	if channel := bridge.Global.Get("BroadcastChannel"); channel.Truthy() {
		s.tabs = channel.New(databaseName)
		bridge.Listen(s.tabs, "message", func(js.Value) { go s.Changed() })
	}
	// Storage is cleared from the browser's settings, so the list is read again when the user comes back.
	bridge.Listen(bridge.Global, "focus", func(event js.Value) {
		if event.Get("target").Equal(bridge.Global) {
			go s.Changed()
		}
	})
	return s
}

// unkept is a dataset that could not be stored, and lives only in this tab.
type unkept struct {
	app.Dataset
	files js.Value
}

// record is the stored form of a dataset. Its field names belong to the database's version.
func record(d app.Dataset) js.Value {
	choices := bridge.Object{}
	for name, value := range d.Choices {
		choices[name] = value
	}
	return js.ValueOf(bridge.Object{
		"id": d.ID, "name": d.Name, "files": bridge.ToTexts(d.Files), "bytes": d.Bytes, "added": d.Added, "choices": choices,
		"model": d.IsModel,
	})
}

func parseRecord(v js.Value) (d app.Dataset, found bool) {
	if !v.Truthy() {
		return d, false
	}
	return app.Dataset{
		ID: bridge.Text(v.Get("id")), Name: bridge.Text(v.Get("name")), Files: bridge.Texts(v.Get("files")), Bytes: v.Get("bytes").Int(), Added: int64(v.Get("added").Float()),
		Choices: bridge.TextMap(v.Get("choices")), IsModel: v.Get("model").Truthy(),
	}, true
}

// Datasets implements app.Shelf.
func (s *Shelf) Datasets() (datasets []app.Dataset, safety string) {
	err := s.database.do(idb.TransactionReadOnly, func(t *transaction) {
		for _, key := range t.keys(datasetStore) {
			stored := t.get(datasetStore, key.String())
			d, found := parseRecord(stored)
			if !found {
				continue
			}
			datasets = append(datasets, d)
			if stored.Get("model").IsUndefined() && !s.examined[d.ID] {
				s.examined[d.ID] = true
				go s.examine(d.ID)
			}
		}
	})
	switch {
	case err != nil:
		safety = "This browser gives the page no storage, as in some private windows or while a newer release is open. Datasets last only until the tab closes."
	case len(datasets) > 0 && !s.persistent("persisted"):
		safety = "The browser has not granted persistent storage, so it may clear these when the disk is full or a private window closes. Keep your own copies."
	}
	for _, u := range s.unkept {
		datasets = append(datasets, u.Dataset)
	}
	slices.SortFunc(datasets, func(a, b app.Dataset) int { return cmp.Compare(b.Added, a.Added) })
	app.Distinguish(datasets)
	return datasets, safety
}

// examine completes a record that does not say whether it is a model. If that fails, the next visit tries again.
func (s *Shelf) examine(id string) {
	files, err := s.storedFiles(id)
	if err != nil {
		return
	}
	isModel, err := s.IsModel(files)
	if err == nil && s.Update(id, func(d *app.Dataset) { d.IsModel = isModel }) == nil {
		s.Changed()
	}
}

// persistent asks for, or about, storage that the browser will not clear by itself.
func (s *Shelf) persistent(method string) bool {
	storage := bridge.Global.Get("navigator").Get("storage")
	if !storage.Truthy() || !storage.Get(method).Truthy() {
		return false
	}
	granted, err := bridge.Await(storage.Call(method))
	return err == nil && granted.Bool()
}

// AddFile implements app.Shelf.
func (s *Shelf) AddFile(name string, content []byte) (app.Dataset, error) {
	return s.Add([]js.Value{bridge.Global.Get("File").New(bridge.List{bridge.ToBytes(content)}, name)})
}

const mostNamed = 8

// Add stores files as one dataset. The page's thread never reads them: a worker takes their checksum.
func (s *Shelf) Add(picked []js.Value) (app.Dataset, error) {
	d, files := app.Dataset{Added: time.Now().UnixMilli()}, bridge.Global.Get("Array").New()
	for _, file := range picked {
		if name := cmp.Or(bridge.Text(file.Get(dom.PathInFolder)), file.Get("name").String()); len(picked) == 1 || !table.IsCompanion(name) {
			d.Files, d.Bytes = append(d.Files, name), d.Bytes+file.Get("size").Int()
			files.Call("push", bridge.Object{"name": name, "blob": bridge.NewBlob(file, "")})
		}
	}
	if d.Files == nil {
		return d, errors.New("there is no data file among these")
	}
	if len(d.Files) > mostNamed { // a link names them as the command would take them: by their folder
		d.Files = []string{cmp.Or(bridge.Text(picked[0].Get(dom.FolderName)), fmt.Sprintf("%d files", len(d.Files)))}
	}
	d.Name = strings.Join(d.Files, " + ")
	if err := table.CheckFileSize(d.Name, d.Bytes); err != nil {
		return d, err
	}
	var err error
	if d.IsModel, err = s.IsModel(files); err == nil {
		d.ID, err = s.Checksum(d.LinkName(), d.Name, files)
	}
	if err != nil {
		return d, fmt.Errorf("nothing was stored: %w", err)
	}
	if err = s.put(&d, files); errors.Is(err, idb.NewDOMException("UnknownError")) { // WebKit's private windows store no blobs
		err = s.put(&d, withContent(files, readWhole))
	}
	if err != nil {
		d.Unkept = true
		s.unkept[d.ID] = &unkept{d, files}
		if errors.Is(err, errNoStorage) {
			return d, &app.NotKeptError{Cause: "This browser gives the page no storage."}
		}
		if errors.Is(err, idb.NewDOMException("QuotaExceededError")) {
			return d, &app.NotKeptError{Cause: "The browser has no room to store " + d.Name + ": its disk or quota is full."}
		}
		return d, &app.NotKeptError{Cause: fmt.Sprintf("The browser would not store %s (%v).", d.Name, err)}
	}
	delete(s.unkept, d.ID)
	s.tellOtherTabs()
	go func() { // some browsers ask the user, who may never answer
		if s.persistent("persist") {
			s.Changed()
		}
	}()
	return d, nil
}

// put stores a dataset. If its content is there already, d becomes the earlier one, with its name and choices.
func (s *Shelf) put(d *app.Dataset, files js.Value) error {
	return s.database.do(idb.TransactionReadWrite, func(t *transaction) {
		if earlier, found := parseRecord(t.get(datasetStore, d.ID)); found {
			*d = earlier
			return
		}
		t.put(fileStore, d.ID, files)
		t.put(datasetStore, d.ID, record(*d))
	})
}

// withContent returns a list of files with the content of each in another form.
func withContent(files js.Value, convert func(js.Value) js.Value) js.Value {
	converted := bridge.Global.Get("Array").New()
	for _, file := range bridge.Items(files) {
		converted.Call("push", bridge.Object{"name": file.Get("name"), "blob": convert(file.Get("blob"))})
	}
	return converted
}

// readWhole returns a blob's bytes, or the blob itself if they cannot be read.
func readWhole(blob js.Value) js.Value {
	if buffer, err := bridge.Await(blob.Call("arrayBuffer")); err == nil {
		return buffer
	}
	return blob
}

func (s *Shelf) tellOtherTabs() {
	if s.tabs.Truthy() {
		s.tabs.Call("postMessage", nil)
	}
}

var errDeleted = errors.New("that dataset is no longer stored; another tab may have deleted it, or the browser cleared its storage")

// Update implements app.Shelf. It changes the stored record, not this tab's copy, which another tab may have outdated.
func (s *Shelf) Update(id string, change func(*app.Dataset)) error {
	if u := s.unkept[id]; u != nil {
		change(&u.Dataset)
		return nil
	}
	defer s.tellOtherTabs()
	return s.database.do(idb.TransactionReadWrite, func(t *transaction) {
		d, found := parseRecord(t.get(datasetStore, id))
		if !found {
			t.err = cmp.Or(t.err, errDeleted)
		}
		change(&d)
		t.put(datasetStore, id, record(d))
	})
}

// Delete implements app.Shelf.
func (s *Shelf) Delete(id string) error {
	if s.unkept[id] != nil {
		delete(s.unkept, id)
		return nil
	}
	defer s.tellOtherTabs()
	return s.database.do(idb.TransactionReadWrite, func(t *transaction) {
		t.remove(datasetStore, id)
		t.remove(fileStore, id)
	})
}

func (s *Shelf) storedFiles(id string) (js.Value, error) {
	if u := s.unkept[id]; u != nil {
		return u.files, nil
	}
	if files := s.database.read(fileStore, id); files.Truthy() {
		return withContent(files, func(content js.Value) js.Value { return bridge.NewBlob(content, "") }), nil
	}
	return js.Undefined(), errDeleted
}

// Export implements app.Shelf: it gives back the original files.
func (s *Shelf) Export(id string) error {
	files, err := s.storedFiles(id)
	if err != nil {
		return err
	}
	if files.Length() > mostNamed { // a browser drops downloads that come in a flood
		return exportArchive(bridge.Items(files))
	}
	for _, file := range bridge.Items(files) {
		dom.Download(file.Get("name").String(), file.Get("blob"))
	}
	return nil
}

// exportArchive saves many files as one tar.
func exportArchive(files []js.Value) error {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for _, file := range files {
		content := bridge.FromBuffer(readWhole(file.Get("blob")))
		err := archive.WriteHeader(&tar.Header{Name: file.Get("name").String(), Mode: 0o644, Size: int64(len(content))})
		if err == nil {
			_, err = archive.Write(content)
		}
		if err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	dom.Exports{}.Save("dataset.tar", "application/x-tar", packed.Bytes())
	return nil
}
