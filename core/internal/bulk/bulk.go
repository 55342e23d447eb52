// Package bulk carries slices beside a gob message. Inside it they would be copied five more times, into fresh memory.
// A gob type cannot be told which message it is in, so one message is coded at a time.
package bulk

import (
	"encoding/binary"
	"io"
	"sync"
)

var (
	coding   sync.Mutex
	outgoing *[][]byte
	incoming io.Reader
)

// Gather runs encode, and returns the slices that it has put aside. They are to follow the message, in that order.
func Gather(encode func() error) (slices [][]byte, err error) {
	coding.Lock()
	defer coding.Unlock()
	outgoing = &slices
	defer func() { outgoing = nil }()
	err = encode()
	return slices, err
}

// Scatter runs decode, whose slices are read from what follows the message.
func Scatter(following io.Reader, decode func() error) error {
	coding.Lock()
	defer coding.Unlock()
	incoming = following
	defer func() { incoming = nil }()
	return decode()
}

// Encode is the GobEncode of a slice's memory. It is for the types that jobs hold, and so works only within Gather.
func Encode(data []byte) ([]byte, error) {
	*outgoing = append(*outgoing, data)
	return binary.AppendUvarint(nil, uint64(len(data))), nil
}

// Decode is the inverse of Encode. It fills the memory that allocate returns for a number of bytes.
func Decode(encoded []byte, allocate func(size int) []byte) error {
	size, _ := binary.Uvarint(encoded)
	_, err := io.ReadFull(incoming, allocate(int(size)))
	return err
}

// Bytes is a slice of bytes that travels so.
type Bytes []byte

// GobEncode implements gob.GobEncoder.
func (b Bytes) GobEncode() ([]byte, error) { return Encode(b) }

// GobDecode implements gob.GobDecoder.
func (b *Bytes) GobDecode(encoded []byte) error {
	return Decode(encoded, func(size int) []byte {
		*b = make(Bytes, size)
		return *b
	})
}
