package table

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
)

// Options settle what a file leaves open. The zero value decides everything from the content.
type Options struct {
	Encoding   string // one of Encodings
	Separator  byte   // ' ' means runs of blanks
	Decimal    byte   // '.' or ','
	Header     string // Yes or No
	HeaderLine int    // counted from 1; what stands above it is skipped
	LastLine   int    // what stands below it is skipped, and nothing above it is taken for a footer
	Dates      string // DayFirst or MonthFirst
	Missing    []string
	Categories []string // columns that are text as it is written, whatever they look like
	Part       string   // the sheet of a workbook, or a word in the names of the files or arrays to read

	// Like is the layout of a first file. Its choices hold wherever this one shows nothing else, and every line
	// among the data is a row, so that results can stand beside it.
	Like           *Layout
	LikeEncoding   bool   // Encoding is the first file's, and was not given for this one
	PartIsOptional bool   // a file that lacks the part is read as if none were named
	Prefix         string // of the options' names in a message
}

// The values of options.
const (
	Yes, No              = "yes", "no"
	DayFirst, MonthFirst = "day-first", "month-first"
	NoneMissing          = "none" // as Missing, it says that a value such as -999 is meant
	Western              = "windows-1252"
)

// The names of options, as a Fix has them.
const (
	EncodingOption   = "encoding"
	SeparatorOption  = "separator"
	DecimalOption    = "decimal"
	HeaderOption     = "header"
	HeaderLineOption = "header-line"
	LastLineOption   = "last-line"
	DatesOption      = "dates"
	MissingOption    = "missing"
	CategoriesOption = "categories"
	PartOption       = "part"
)

// Encodings lists those of text. A byte-order mark overrides any of them.
var Encodings = []string{"utf-8", Western, "windows-1250", "windows-1251", "macintosh"}

var codePages = map[string]encoding.Encoding{
	Western: charmap.Windows1252, "windows-1250": charmap.Windows1250, "windows-1251": charmap.Windows1251, "macintosh": charmap.Macintosh,
}

// A Layout is what reading settled.
type Layout struct {
	IsText, HasLines   bool // a workbook has lines too
	Separator, Decimal byte // Decimal is 0 unless one mark holds for the whole file
	HeaderLine         int  // 0 if there is no header
	FirstLine          int  // of the data
	Dates              string
	Head               []string // the first lines, as they are written
	Part               string   // the sheet that was read
	Parts              []string // all of a workbook's

	columns []Column // without their values
}

// A Doubt is something in a file that only its owner can settle.
type Doubt struct {
	Cause string
	Fixes []Fix
	Head  []string // the file's first lines, if it could not be read at all
}

// A Fix is a value of an option that settles a Doubt.
type Fix struct{ Option, Value, Effect, Cause string }

func (d *Doubt) Error() string {
	var ways []string
	for _, fix := range d.Fixes {
		ways = append(ways, fmt.Sprintf("%s to %s to %s", marked(fix.Option), fix.Value, fix.Effect))
	}
	if ways == nil {
		return d.Cause
	}
	return d.Cause + "; set " + strings.Join(ways, ", or ")
}

// marked writes the name of an option in a message, as package param reads it.
func marked(option string) string { return "‹" + option + "›" }

func doubtf(format string, args ...any) *Doubt { return &Doubt{Cause: fmt.Sprintf(format, args...)} }

// offer adds a fix to a doubt.
func (o Options) offer(d *Doubt, option, value, effect string) {
	d.Fixes = append(d.Fixes, Fix{o.Prefix + option, value, effect, d.Cause})
}

func (o Options) offerWestern(d *Doubt) {
	o.offer(d, EncodingOption, Western, "read it as Windows saves Western text")
}
