package chart

import (
	"strings"
	"unicode"
)

const (
	fontSize   = 13
	titleSize  = 14
	noteSize   = 12
	lineHeight = 18
	boldFactor = 1.07
)

// runeWidth is that of Helvetica, roughly, in units of the font size. There is no font at hand to measure.
func runeWidth(r rune) float64 {
	switch {
	case strings.ContainsRune("ijl’'|", r):
		return 0.23
	case strings.ContainsRune(" ftI.,:;!/", r):
		return 0.28
	case strings.ContainsRune("r()-*"+superscriptRunes, r):
		return 0.38
	case strings.ContainsRune("mwMW%", r):
		return 0.86
	case r >= 0x2E80 || r == '…': // the scripts of East Asia, and emoji
		return 1
	case unicode.IsUpper(r):
		return 0.7
	}
	return 0.56
}

func textWidth(text string) (width float64) {
	for _, r := range text {
		width += fontSize * runeWidth(r)
	}
	return width
}

// shorten cuts a text to about the given width.
func shorten(text string, width float64) string {
	if textWidth(text) <= width {
		return text
	}
	used := textWidth("…")
	for at, r := range text {
		if used += fontSize * runeWidth(r); used > width {
			return text[:at] + "…"
		}
	}
	return text
}

// shortenMiddle keeps the end too, in which similar names tend to differ.
func shortenMiddle(text string, width float64) string {
	const kept = 6
	runes := []rune(text)
	if textWidth(text) <= width || len(runes) <= 2*kept {
		return text
	}
	end := string(runes[len(runes)-kept:])
	return shorten(text, width-textWidth(end)) + end
}

// Wrap breaks a text into lines of a width, which is in units of its font size.
func Wrap(text string, ems float64) (lines []string) {
	width := ems * fontSize
	const glue = "\x00" // keeps an equation on one line
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, " = ", glue)) {
		word = strings.ReplaceAll(word, glue, " = ")
		if last := len(lines) - 1; last >= 0 && textWidth(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, shorten(word, width))
		}
	}
	return lines
}

// wrapAtMost is Wrap with the rest cut off the last line.
func wrapAtMost(text string, ems float64, most int) []string {
	lines := Wrap(text, ems)
	if len(lines) > most {
		lines = append(lines[:most-1], shorten(strings.Join(lines[most-1:], " "), ems*fontSize))
	}
	return lines
}
