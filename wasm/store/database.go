//go:build js && wasm

// Package store keeps the user's datasets in IndexedDB, and finds any dataset by its name.
package store

import (
	"context"
	"errors"
	"sync"
	"syscall/js"

	"github.com/hack-pad/go-indexeddb/idb"

	"kernelscope/wasm/bridge"
)

// Version 1 of the database has three stores with out-of-line keys:
//
//	datasets  checksum -> {id, name, files, bytes, added, choices, model}; model may be lacking
//	files     checksum -> [{name, blob}], the user's original bytes, as a Blob or an ArrayBuffer
//	cache     asset's hashed name -> blob of a bundled dataset; may be dropped
//
// A later version must migrate in upgrade, and leave what users stored whole.
const (
	databaseName    = "kernelscope"
	databaseVersion = 1
	datasetStore    = "datasets"
	fileStore       = "files"
	cacheStore      = "cache"
)

var errNoStorage = errors.New("no storage")

// A database is the browser's. Each of its methods is one transaction, which happens whole or not at all.
type database struct {
	opening sync.Mutex
	db      *idb.Database
}

// begin opens the database if it must: on first use, and after the browser has closed it to clear the site's data.
func (d *database) begin(mode idb.TransactionMode) (*idb.Transaction, error) {
	d.opening.Lock()
	defer d.opening.Unlock()
	if d.db != nil {
		if t, err := d.db.Transaction(mode, datasetStore, fileStore, cacheStore); err == nil {
			return t, nil
		}
	}
	if d.db = open(); d.db == nil {
		return nil, errNoStorage
	}
	return d.db.Transaction(mode, datasetStore, fileStore, cacheStore)
}

func open() (db *idb.Database) {
	// Where there is no IndexedDB the library panics; the page then works without storage.
	_ = bridge.Attempt(func() {
		request, err := idb.Global().Open(context.Background(), databaseName, databaseVersion, upgrade)
		if err == nil {
			db, _ = request.Await(context.Background())
		}
	})
	return db
}

func upgrade(db *idb.Database, from, _ uint) (err error) {
	for _, name := range []string{datasetStore, fileStore, cacheStore} {
		if from < 1 && err == nil {
			_, err = db.CreateObjectStore(name, idb.ObjectStoreOptions{})
		}
	}
	return err
}

// A transaction keeps the first error, so that its steps need no checks of their own.
type transaction struct {
	*idb.Transaction
	err error
}

func (d *database) do(mode idb.TransactionMode, steps func(*transaction)) error {
	inner, err := d.begin(mode)
	if err != nil {
		return err
	}
	t := &transaction{Transaction: inner}
	steps(t)
	if t.err != nil {
		_ = t.Abort() // it may have aborted already
		return t.err
	}
	if mode == idb.TransactionReadOnly {
		return nil
	}
	return t.Await(context.Background())
}

func (t *transaction) on(name string, step func(*idb.ObjectStore) error) {
	if t.err == nil {
		var objects *idb.ObjectStore
		if objects, t.err = t.ObjectStore(name); t.err == nil {
			t.err = step(objects)
		}
	}
}

func (t *transaction) get(name, key string) (value js.Value) {
	t.on(name, func(objects *idb.ObjectStore) error {
		request, err := objects.Get(js.ValueOf(key))
		if err == nil {
			value, err = request.Await(context.Background())
		}
		return err
	})
	return value
}

func (t *transaction) keys(name string) (keys []js.Value) {
	t.on(name, func(objects *idb.ObjectStore) error {
		request, err := objects.GetAllKeys()
		if err == nil {
			keys, err = request.Await(context.Background())
		}
		return err
	})
	return keys
}

func (t *transaction) put(name, key string, value js.Value) {
	t.on(name, func(objects *idb.ObjectStore) error {
		_, err := objects.PutKey(js.ValueOf(key), value)
		return err
	})
}

func (t *transaction) remove(name, key string) {
	t.on(name, func(objects *idb.ObjectStore) error {
		_, err := objects.Delete(js.ValueOf(key))
		return err
	})
}

// read returns one value, or undefined if it or the database is not there.
func (d *database) read(name, key string) (value js.Value) {
	_ = d.do(idb.TransactionReadOnly, func(t *transaction) { value = t.get(name, key) })
	return value
}
