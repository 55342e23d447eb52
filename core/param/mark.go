package param

import (
	"errors"
	"strings"

	"kernelscope/core/internal/lazy"
)

// A message marks the name of a parameter as ‹dim›. The command then shows the name, which is its flag, and the page
// the label of its control.
var markedName = lazy.Regexp(`‹[a-z][a-z-]*›`)

// Marked returns the name for use in a message.
func (s Spec) Marked() string { return mark(s.Name) }

func mark(name string) string { return "‹" + name + "›" }

func replaceMarked(message string, replace func(name string) string) string {
	if !strings.Contains(message, "‹") {
		return message
	}
	return markedName().ReplaceAllStringFunc(message, func(marked string) string { return replace(strings.Trim(marked, "‹›")) })
}

// Unmarked returns a message for the command and for scripts.
func Unmarked(message string) string { return replaceMarked(message, asIs) }

// Labelled returns a message for the page.
func (s Set) Labelled(message string) string {
	return replaceMarked(message, func(name string) string {
		if p := s.Find(name); p != nil && p.Label != "" {
			return "“" + s.Label(p) + "”"
		}
		return name
	})
}

// Message returns that of an error, with its marks.
func Message(err error) string {
	if bad, is := errors.AsType[*Error](err); is {
		return bad.Message
	}
	return err.Error()
}
