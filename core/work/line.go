package work

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"io"

	"kernelscope/core/internal/bulk"
)

// A Message is the parts of a job or reply, to be sent end to end. They are valid until their Line is used again.
type Message [][]byte

// A Line is one end of a connection between address spaces. It describes each type only once, so the other end must
// read every message, and in the order in which they were written. One goroutine writes at a time, and one reads.
type Line struct {
	written, received bytes.Buffer
	encoder           *gob.Encoder
	decoder           *gob.Decoder
}

func (l *Line) write(encode func(*gob.Encoder) error) (Message, error) {
	if l.encoder == nil {
		l.encoder = gob.NewEncoder(&l.written)
	}
	l.written.Reset()
	slices, err := bulk.Gather(func() error { return encode(l.encoder) })
	length := binary.LittleEndian.AppendUint32(nil, uint32(l.written.Len()))
	return append(Message{length, l.written.Bytes()}, slices...), err
}

func (l *Line) read(message io.Reader, decode func(*gob.Decoder) error) error {
	if l.decoder == nil {
		l.decoder = gob.NewDecoder(&l.received)
	}
	var length uint32
	if err := binary.Read(message, binary.LittleEndian, &length); err != nil {
		return err
	}
	if _, err := io.CopyN(&l.received, message, int64(length)); err != nil {
		return err
	}
	return bulk.Scatter(message, func() error { return decode(l.decoder) })
}

// Serve is the far end of Job.Send: it runs the request and returns what Job.Receive reads, the task's own failure
// included. It fails only if it is stopped or cannot understand the request.
func (l *Line) Serve(ctx context.Context, memory *Memory, request io.Reader) (Message, error) {
	var job served
	err := l.read(request, func(decoder *gob.Decoder) (err error) {
		var name string
		if err := decoder.Decode(&name); err != nil {
			return err
		}
		accept, found := acceptors[name]
		if !found {
			return fmt.Errorf("no task named %q", name)
		}
		job, err = accept(decoder)
		return err
	})
	if err != nil {
		return nil, err
	}
	return job(ctx, memory, l)
}

// A served job has its input, and writes its reply to a line.
type served func(context.Context, *Memory, *Line) (Message, error)

// acceptors read the input of each task, by its name.
var acceptors = map[string]func(*gob.Decoder) (served, error){}
