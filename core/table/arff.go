package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"kernelscope/core/internal/lazy"
)

var (
	arffStart     = lazy.Regexp(`(?i)^(\s*%[^\r\n]*[\r\n])*\s*@relation\s`)
	arffAttribute = lazy.Regexp(`(?i)^@attribute\s+('(?:[^'\\]|\\.)*'|"[^"]*"|[^\s{]+)\s*(\{|\w+)`)
)

// readARFF reads Weka's format. Its header names the columns, and says which hold categories.
func readARFF(ctx context.Context, text []byte, options Options) (*Table, error) {
	f := frame{start: scanner{text: text, separator: ',', isARFF: true}}
	for isData := false; !isData; {
		if f.start.atEnd() {
			return nil, errors.New("this ARFF file has no @data line")
		}
		line := bytes.TrimSpace(f.start.rawLine())
		isData = bytes.EqualFold(line[:min(len(line), len("@data"))], []byte("@data"))
		parts := arffAttribute().FindSubmatch(line)
		if parts == nil {
			continue
		}
		name, kind := string(parts[1]), strings.ToLower(string(parts[2]))
		if name[0] == '\'' || name[0] == '"' {
			name = strings.ReplaceAll(strings.Trim(name, name[:1]), `\'`, "'")
		}
		if kind == "relational" || len(f.header) == MaxColumns {
			return nil, fmt.Errorf("line %d: only flat ARFF files of up to %d attributes are read", f.start.ended, MaxColumns)
		}
		f.header, f.declaredText = append(f.header, name), append(f.declaredText, kind == "{" || kind == "string")
	}
	records, _, _ := sample(f.start)
	if f.width = len(f.header); f.width == 0 || records == nil {
		return nil, errors.New("this ARFF file has no attributes, or no rows")
	}
	if strings.HasPrefix(records[0].cells[0], "{") {
		return nil, errors.New("this is a sparse ARFF file; save it dense, with Weka's filter SparseToNonSparse, or as LIBSVM")
	}
	if len(records[0].cells) == 1 && f.width > 1 {
		f.start.separator = ' '
	}
	options.Decimal = '.'
	t, err := f.read(ctx, options)
	if err != nil {
		return nil, err
	}
	t.Format, t.Layout.Decimal = "ARFF", 0
	return t, nil
}
