// Package sheet holds one sheet of a workbook as typed cells. It is all that package table and the workbook's library,
// which the page loads apart, have in common.
package sheet

// Kind is what a cell holds.
type Kind uint8

// The kinds.
const (
	Text   Kind = iota // or nothing, if the text is empty
	Number             // a time of day is a share of one
	Date               // in days since 1970
	Boolean
	Uncalculated // a formula whose value was never saved
)

// A Cell has a Text or a Number. A Boolean has both.
type Cell struct {
	Kind   Kind
	Number float64
	Text   string
}

// A Sheet has a row for each of the workbook's, from the first. Rows may end early.
type Sheet struct {
	Name  string
	Names []string // of all the workbook's sheets
	Rows  [][]Cell // nil if no sheet has the name that was asked for
}
