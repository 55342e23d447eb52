package chart

import (
	"slices"
	"strings"
)

const (
	// At PrintWidth and 16 cm, type is about 8 points. Any other size keeps the type as it is.
	pixelsPerCentimetre = 45
	// PrintWidth is the width of an exported figure, unless its Look says otherwise.
	PrintWidth = 16 * pixelsPerCentimetre
)

// A Look is what an author chooses about a figure, which changes none of its numbers. The zero Look is the default.
type Look struct {
	Hide, Show    []string // keys of groups and kinds
	Title         *string
	X, Y          Range
	Width, Height float64 // in centimetres; 0 is automatic
}

// A Range holds the ends of an axis that are not automatic.
type Range struct{ Low, High *float64 }

// Key returns the name by which a Look refers to an entry of the legend: "papers-bound" for "paper’s bound (proved)".
func Key(text string) string {
	text = strings.TrimSuffix(strings.ToLower(text), " (proved)")
	return strings.Join(strings.Fields(keyPunctuation.Replace(text)), "-")
}

var keyPunctuation = strings.NewReplacer("’", "", "'", "", ",", " ", "(", " ", ")", " ", "\\", " ")

func holdsKey(keys []string, text string) bool {
	return text != "" && slices.ContainsFunc(keys, func(key string) bool { return Key(key) == Key(text) })
}

func (look Look) hides(l Layer) bool {
	return holdsKey(look.Hide, l.Group) || look.hidesKind(l)
}

func (look Look) hidesKind(l Layer) bool {
	return holdsKey(look.Hide, l.Kind) || l.Off && !holdsKey(look.Show, l.Kind)
}

// Keys lists all that a Look can hide or show in a figure.
func (f *Figure) Keys() []string {
	keys := slices.Concat(f.Groups(), f.names(func(l *Layer) string { return l.Kind }))
	for i, text := range keys {
		keys[i] = Key(text)
	}
	return keys
}

// Toggled returns the look in which the entry with this key is hidden if it was shown, and the other way round.
func (look Look) Toggled(f *Figure, key string) Look {
	off := slices.ContainsFunc(f.Layers(), func(l *Layer) bool { return l.Off && Key(l.Kind) == key })
	hidden := holdsKey(look.Hide, key) || off && !holdsKey(look.Show, key)
	isKey := func(other string) bool { return Key(other) == key }
	look.Hide, look.Show = slices.DeleteFunc(slices.Clone(look.Hide), isKey), slices.DeleteFunc(slices.Clone(look.Show), isKey)
	switch {
	case hidden && off:
		look.Show = append(look.Show, key)
	case !hidden && !off:
		look.Hide = append(look.Hide, key)
	}
	return look
}
