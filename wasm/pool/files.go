//go:build js && wasm

package pool

import (
	"context"
	"errors"
	"path"
	"slices"
	"syscall/js"

	"kernelscope/core/study"
	"kernelscope/core/table"
	"kernelscope/core/table/sheet"
	"kernelscope/wasm/bridge"
)

// added holds the files that were last given a checksum, until the end of the next run, which is likely their preview.
type added struct {
	checksum string
	files    []table.File
}

// checksum checks a list of {name, blob} that is to be stored, and returns its checksum.
func (c *coordinator) checksum(ctx context.Context, files js.Value) (js.Value, error) {
	c.added = added{}
	subtle := bridge.Global.Get("crypto").Get("subtle") // several times as fast as Go, but a plain-http page has none
	var digests []js.Value
	read, err := readFiles(ctx, files, func(buffer js.Value) {
		if subtle.Truthy() {
			digests = append(digests, subtle.Call("digest", "SHA-256", buffer))
		}
	})
	if err == nil {
		err = table.Check(ctx, read)
	}
	if err != nil {
		return js.Undefined(), err
	}
	hashes := make([][]byte, len(read))
	for i, file := range read {
		if !subtle.Truthy() {
			hashes[i] = table.Hash(file.Data)
		} else if digest, err := bridge.Await(digests[i]); err != nil {
			return js.Undefined(), err
		} else {
			hashes[i] = bridge.FromBuffer(digest)
		}
	}
	c.added = added{table.ChecksumOfHashes(hashes), read}
	return js.ValueOf(c.added.checksum), nil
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
		sameName := func(stored js.Value, file table.File) bool { return stored.Get("name").String() == file.Name }
		if c.added.checksum == source.Checksum && slices.EqualFunc(bridge.Items(files), c.added.files, sameName) {
			return c.added.files, nil
		}
		return readFiles(ctx, files, func(js.Value) {})
	}
	return source, nil
}

// readFiles copies a list of {name, blob} into memory, and shows the ArrayBuffer of each first.
func readFiles(ctx context.Context, files js.Value, show func(js.Value)) (read []table.File, err error) {
	for _, file := range bridge.Items(files) {
		buffer, err := bridge.Await(file.Get("blob").Call("arrayBuffer"))
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		show(buffer)
		read = append(read, table.File{Name: file.Get("name").String(), Data: bridge.FromBuffer(buffer)})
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
