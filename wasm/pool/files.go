//go:build js && wasm

package pool

import (
	"context"
	"errors"
	"path"
	"syscall/js"

	"kernelscope/core/study"
	"kernelscope/core/study/fitting"
	"kernelscope/core/study/input"
	"kernelscope/core/table"
	"kernelscope/core/table/sheet"
	"kernelscope/wasm/bridge"
)

// admit checks files that are about to be stored, and returns their checksum. Their first run is soon to come, so
// they are read as a table while the page stores them.
func (c *coordinator) admit(ctx context.Context, dataset js.Value) (js.Value, error) {
	var hashes []func() ([]byte, error)
	files, err := readFiles(ctx, dataset.Get("files"), func(buffer js.Value) { hashes = append(hashes, browserHash(buffer)) })
	if err == nil {
		err = table.Check(ctx, files)
	}
	if err != nil {
		return js.Undefined(), err
	}
	sums := make([][]byte, len(files))
	for i, file := range files {
		if sums[i], err = hashes[i](); err != nil {
			sums[i] = table.Hash(file.Data)
		}
	}
	source := study.Source{Title: path.Base(dataset.Get("title").String()), Checksum: table.ChecksumOfHashes(sums)}
	source.Files = func(context.Context) ([]table.File, error) { return files, nil }
	if c.running.TryLock() {
		go c.readAhead(dataset.Get("name").String(), source)
	}
	return js.ValueOf(source.Checksum), nil
}

// isModel reads only the end of a file, where an NPZ lists its arrays.
func isModel(ctx context.Context, files js.Value) (js.Value, error) {
	if files.Length() != 1 {
		return js.ValueOf(false), nil
	}
	end := bridge.Object{"name": "", "blob": files.Index(0).Get("blob").Call("slice", -table.ModelEndBytes)}
	read, err := readFiles(ctx, js.ValueOf(bridge.List{end}), func(js.Value) {})
	return js.ValueOf(err == nil && table.EndsAsModel(read[0].Data)), err
}

// browserHash starts the browser's SHA-256, which is several times as fast as Go's. A plain-http page has none.
func browserHash(buffer js.Value) (await func() ([]byte, error)) {
	subtle := bridge.Global.Get("crypto").Get("subtle")
	if !subtle.Truthy() {
		return func() ([]byte, error) { return nil, errors.ErrUnsupported }
	}
	promise := subtle.Call("digest", "SHA-256", buffer)
	return func() ([]byte, error) {
		digest, err := bridge.Await(promise)
		if err != nil {
			return nil, err
		}
		return bridge.FromBuffer(digest), nil
	}
}

// A loneSource is a library that answers every name with one dataset.
type loneSource study.Source

func (s loneSource) Find(context.Context, string, string) (study.Source, error) {
	return study.Source(s), nil
}

// readAhead leaves a table in the session's cache. A failure is left for the run that needs the table to report.
func (c *coordinator) readAhead(name string, source study.Source) {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	defer c.running.Unlock()
	c.stopReading, c.session.Library = stop, loneSource(source)
	_, _ = c.session.Run(&pausing{Context: ctx}, fitting.Inspect.Request().With(input.Data.Name, name), study.Observer{})
	c.session.Library = c
}

// Find implements study.Library.
func (c *coordinator) Find(ctx context.Context, name, checksum string) (study.Source, error) {
	query := js.ValueOf(bridge.Object{"name": name, "checksum": checksum})
	found, err := c.page.call(ctx, "find", query)
	if err != nil {
		return study.Source{}, err
	}
	if reason := bridge.Text(found.Get("missing")); reason != "" {
		return study.Source{}, &study.MissingError{Reason: reason}
	}
	source := study.Source{Title: path.Base(found.Get("title").String()), Checksum: bridge.Text(found.Get("checksum"))}
	source.Files = func(ctx context.Context) ([]table.File, error) {
		files, err := c.page.call(ctx, "files", query)
		if err != nil {
			return nil, err
		}
		return readFiles(ctx, files, func(js.Value) {})
	}
	return source, nil
}

// readFiles copies a list of {name, blob} into memory, and shows the ArrayBuffer of each while it lasts.
func readFiles(ctx context.Context, files js.Value, show func(js.Value)) (read []table.File, err error) {
	for _, file := range bridge.Items(files) {
		buffer, err := bridge.Await(file.Get("blob").Call("arrayBuffer"))
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		show(buffer)
		read = append(read, table.File{Name: file.Get("name").String(), Data: bridge.FromBuffer(buffer)})
		bridge.Free(buffer)
	}
	return read, nil
}

func (c *coordinator) workbook(ctx context.Context, data []byte, name string) (sheet.Sheet, error) {
	reply, err := c.page.call(ctx, "workbook", js.ValueOf(bridge.Object{"data": bridge.ToBytes(data), "sheet": name}))
	if err != nil {
		return sheet.Sheet{}, err
	}
	return decode[sheet.Sheet](reply)
}
