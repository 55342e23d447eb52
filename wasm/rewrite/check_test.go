package rewrite

import (
	"slices"
	"strings"
	"testing"
)

// Pieces of code, and the functions that Go makes of them.
const (
	dispatch = "\x02\x40\x02\x40\x20\x00\x0e\x01\x00\x01\x0b" // block block local.get 0 br_table 0 1 end
	jump     = "\x41\x01\x21\x00\x0c\x01"                     // i32.const 1 local.set 0 br 1
	product  = "\xfd\xf2\x01\x20\x01\xfd\xf0\x01"             // f64x2.mul local.get 1 f64x2.add

	jumping  = "\x03\x40" + dispatch + jump + "\x0b" + product + "\x0b"
	resuming = dispatch + "\x10\x00\x0b"
	straight = "\x10\x00"
)

func moduleOf(functions ...string) []byte {
	section := []byte{byte(len(functions))}
	for _, code := range functions {
		section = appendSized(section, []byte("\x00"+code+"\x0b"))
	}
	return appendSized([]byte("\x00asm\x01\x00\x00\x00\x0a"), section)
}

func changed(from, to string) string { return strings.Replace(jumping, from, to, 1) }

func TestGosFormsPassTheCheck(t *testing.T) {
	if err := Check(moduleOf(jumping, resuming, straight), true); err != nil {
		t.Error(err)
	}
	if err := Check(moduleOf(changed(product, "")), false); err != nil {
		t.Errorf("without vector loops: %v", err)
	}
}

func TestAnUnknownFormFailsTheCheck(t *testing.T) {
	whole := moduleOf(jumping)
	for name, c := range map[string]struct {
		module []byte
		want   string
	}{
		"the place in another local": {moduleOf(jumping, changed("\x20\x00", "\x20\x02")), "1 of 2 functions have a jump table"},
		"a branch between segments":  {moduleOf(jumping, changed(jump, "\x0c\x00")), "1 of 2 functions have a jump table"},
		"a conditional jump":         {moduleOf(jumping, changed("\x0c\x01", "\x0d\x01")), "1 branches go to"},
		"hardly any tables":          {moduleOf(append(slices.Repeat([]string{straight}, 9), jumping)...), "only 1 of 10 functions"},
		"tables without jumps":       {moduleOf(changed(jump, "")), "only 0 of 1 functions"},
		"no code":                    {moduleOf(), "only 0 of 0 functions"},
		"a tail call":                {moduleOf(jumping, "\x12\x00"), "after 1 functions: unknown opcode 0x12"},
		"memory.init":                {moduleOf(jumping, "\xfc\x08\x00\x00"), "unknown opcode 0xfc 0x8"},
		"a module that is cut short": {slices.Clip(whole[:len(whole)-3]), "cannot be read"},
		"a sum with a global":        {moduleOf(changed("\x20\x01", "\x23\x01")), "no multiply-add"},
	} {
		if err := Check(c.module, true); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
