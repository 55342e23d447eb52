package table

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"slices"

	"kernelscope/core/internal/list"
)

// FromRows makes a table of row-major numbers, with columns x1, x2, ...
func FromRows(name string, values []float64, cols int) *Table {
	t := &Table{Name: name, Format: "generated", Rows: len(values) / cols, Columns: block(nil, values, cols, cols)}
	for j := range t.Columns {
		t.Columns[j].Unnamed = false
	}
	return t
}

// PackImages returns some rows of a labelled image set as a gzipped tar of two IDX files, which Read reads back.
func PackImages(t *Table, rows []int) ([]byte, error) {
	label := t.Find(Label)
	if t.PixelBytes(0) == nil || label == nil || !label.IsByte() || t.Image.Channels > 1 && !t.Image.Planar {
		return nil, errors.New(t.Name + " is not a set of labelled images")
	}
	header := func(shape ...int) []byte {
		head := []byte{0, 0, 0x08, byte(len(shape))}
		for _, n := range shape {
			head = binary.BigEndian.AppendUint32(head, uint32(n))
		}
		return head
	}
	images, labels := header(len(rows), t.Image.Channels, t.Image.Height, t.Image.Width), header(len(rows))
	for _, row := range rows {
		images, labels = append(images, t.PixelBytes(row)...), append(labels, byte(label.At(row)))
	}
	var packed bytes.Buffer
	zipper, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	archive := tar.NewWriter(zipper)
	for _, f := range []File{{"images.idx", images}, {"labels.idx", labels}} {
		err = errors.Join(err, archive.WriteHeader(&tar.Header{Name: f.Name, Mode: 0o644, Size: int64(len(f.Data))}))
		_, written := archive.Write(f.Data)
		err = errors.Join(err, written)
	}
	err = errors.Join(err, archive.Close(), zipper.Close())
	return packed.Bytes(), err
}

// Checksum identifies a dataset by the content of its files, whatever their names and order: the first 16 digits
// of the SHA-256 of their sorted SHA-256 sums. Links and stored datasets hold it, so it must never change.
func Checksum(files []File) string {
	return ChecksumOfHashes(list.Map(files, func(f File) []byte { return Hash(f.Data) }))
}

// Hash returns the SHA-256 of one file.
func Hash(data []byte) []byte {
	sum := sha256.Sum256(data)
	return sum[:]
}

// ChecksumOfHashes is Checksum, given the Hash of each file.
func ChecksumOfHashes(sums [][]byte) string {
	slices.SortFunc(sums, bytes.Compare)
	whole := sha256.Sum256(slices.Concat(sums...))
	return hex.EncodeToString(whole[:8])
}
