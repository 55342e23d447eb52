package table

import (
	"slices"
	"strings"
)

const (
	cifar10Format = "CIFAR-10"
	cifarPixels   = 3 * 32 * 32
)

// cifarLabels returns how many labels start each record: 1 in CIFAR-10, 2 in CIFAR-100, and 0 if the data is neither.
func cifarLabels(data []byte) int {
	for _, classes := range [][]byte{{10}, {20, 100}} {
		record := len(classes) + cifarPixels
		fits := len(data) > 0 && len(data)%record == 0 && (len(data) > record || data[0] < '\t')
		for at := 0; at < len(data) && fits; at += record {
			fits = data[at] < classes[0] && data[at+len(classes)-1] < classes[len(classes)-1]
		}
		if fits && !isWholeIDX(data) {
			return len(classes)
		}
	}
	return 0
}

func isWholeIDX(data []byte) bool {
	if !isIDX(data) {
		return false
	}
	_, err := readIDX(data)
	return err == nil
}

func readCIFAR(data []byte, labels int) *Table {
	record := labels + cifarPixels
	t := &Table{Format: cifar10Format, Rows: len(data) / record, Image: Image{32, 32, 3, true}}
	t.Columns = []Column{{Name: Label, IsLabel: true, bytes: data[labels-1:], stride: record}}
	if labels == 2 {
		t.Format, t.Columns = "CIFAR-100", append(t.Columns, Column{Name: "superclass", IsLabel: true, bytes: data, stride: record})
	}
	t.Columns = append(t.Columns, block(data[labels:], nil, cifarPixels, record)...)
	return t
}

func joinCIFAR(batches []*Table) *Table {
	slices.SortFunc(batches, func(a, b *Table) int { return strings.Compare(a.Name, b.Name) })
	var records [][]byte
	for _, batch := range batches {
		records = append(records, batch.Columns[0].bytes)
	}
	joined := readCIFAR(slices.Concat(records...), 1)
	joined.Name = batches[0].Name
	return joined
}
