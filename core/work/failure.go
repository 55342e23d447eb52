package work

import (
	"encoding/gob"
	"errors"
)

// A Failure is an error in the form that crosses between address spaces. It keeps the message, and the first error
// in the chain whose type was given to Carry, so that errors.Is and errors.As still work at the other end.
type Failure struct {
	Message string
	Cause   error
}

func (f *Failure) Error() string { return f.Message }

func (f *Failure) Unwrap() error { return f.Cause }

// Err returns the failure as an error, which is nil if the failure is.
func (f *Failure) Err() error {
	if f == nil {
		return nil
	}
	return f
}

var carried []func(error) (error, bool)

// Carry lets errors of type E, which gob must be able to encode, keep their type in a Failure. Call it in init.
func Carry[E error]() {
	var example E
	gob.Register(example)
	carried = append(carried, func(err error) (error, bool) { return errors.AsType[E](err) })
}

// Pack returns an error as a Failure, which is nil if the error is.
func Pack(err error) *Failure {
	if err == nil {
		return nil
	}
	for _, find := range carried {
		if cause, found := find(err); found {
			return &Failure{err.Error(), cause}
		}
	}
	return &Failure{Message: err.Error()}
}
