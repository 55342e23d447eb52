package param

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"kernelscope/core/internal/lazy"
)

const maxListLength = 200

// Check returns the canonical form of a value, or says what is wrong with it.
func (s Spec) Check(text string) (string, error) {
	text = strings.TrimSpace(text)
	switch s.Kind {
	case Number, Integer:
		return s.checkNumber(text)
	case Numbers, Integers:
		return s.checkList(text)
	case Flag:
		switch strings.ToLower(text) {
		case "", "true", "1", "yes", "on":
			return "true", nil
		case "false", "0", "no", "off":
			return "false", nil
		}
		return "", s.Blame("%s must be true or false, not %.40q", s.Marked(), text)
	case Choice:
		at := slices.IndexFunc(s.Choices, func(o Option) bool { return strings.EqualFold(o.Value, text) })
		if at < 0 {
			return "", s.Blame("%s must be %s, not %.40q", s.Marked(), s.Range(), text)
		}
		return s.Choices[at].Value, nil
	}
	return text, nil
}

var (
	groupedDigits = lazy.Regexp(`^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`) // as the page writes a number: 10,000
	zeroLedGroup  = lazy.Regexp(`,0\d\d`)                          // which is no number of its own
)

// SplitNumbers reads "2, 4, 8", "2,4,8" and "16, 1,024". It refuses a comma that may either part two numbers or
// group the thousands of one.
func (s Spec) SplitNumbers(text string) ([]string, error) {
	pieces := strings.Fields(strings.ReplaceAll(text, ";", " "))
	var items []string
	for _, piece := range pieces {
		piece = strings.Trim(piece, ",")
		mayBeOne, holdsThousands := groupedDigits().MatchString(piece), zeroLedGroup().MatchString(piece)
		switch {
		case mayBeOne && holdsThousands:
			items = append(items, piece)
		case holdsThousands, mayBeOne && len(pieces) > 1:
			return nil, s.Blame("in %s, the commas of %.40s could part numbers or group thousands; write each number without any", s.Marked(), piece)
		default:
			items = append(items, strings.FieldsFunc(piece, func(r rune) bool { return r == ',' })...)
		}
	}
	return items, nil
}

func (s Spec) checkList(text string) (string, error) {
	items, err := s.SplitNumbers(text)
	if err != nil {
		return "", err
	}
	if len(items) > maxListLength || len(items) == 0 {
		return "", s.Blame("%s takes 1 to %d numbers, not %d", s.Marked(), maxListLength, len(items))
	}
	for i, item := range items {
		if items[i], err = s.checkNumber(item); err != nil {
			return "", err
		}
	}
	return strings.Join(items, ","), nil
}

func (s Spec) checkNumber(text string) (string, error) {
	if strings.Contains(text, ",") && groupedDigits().MatchString(text) {
		text = strings.ReplaceAll(text, ",", "")
	}
	value, err := strconv.ParseFloat(strings.Replace(text, "−", "-", 1), 64)
	whole := s.Kind == Integer || s.Kind == Integers
	switch {
	case err != nil || math.IsNaN(value):
		return "", s.Blame("%s must be a number such as %s, not %.40q", s.Marked(), FormatNumber(min(max(2, s.Min), s.Max/2)), text)
	case whole && value != math.Floor(value):
		return "", s.Blame("%s must be a whole number, not %s", s.Marked(), text)
	case value < s.Min || value > s.Max:
		return "", s.Blame("%s must be %s, not %s", s.Marked(), s.Range(), text)
	}
	return FormatNumber(value), nil
}
