package render

import (
	"time"

	"github.com/cabinet/cabinet/internal/text/chart"
)

// A Document is what is rendered. Anything in it may reach the recipient, so the caller
// leaves out the author's notes and cuts each piece of evidence down beforehand.
type Document struct {
	Title    string    // a first-level heading that opens the text takes its place
	Subtitle string    // such as "For the board of directors"
	Date     time.Time // not printed when zero
	Brand    Brand
	// Markdown is the text as it was checked: with its citations, and without marks on its figures.
	Markdown string
	Figures  []Figure
	// Citations has the evidence behind each "[S12]" of the text, by "S12". It joins its sentence's
	// note, unless a figure there has evidence from the same file. A citation that is missing here is dropped.
	Citations map[string]Evidence
	// Charts are those that the text shows as ![title](chart:S12), by "S12".
	Charts map[string]chart.Chart
	// Remarks are sentences that close the document, such as "The figures were not read a second time."
	Remarks []string
}

// A Brand is the company's look. Every part is optional.
type Brand struct {
	Company string
	Logo    []byte // PNG or JPEG; see CheckBrand
	Colour  string // such as "#1d3557"
	Paper   string // "A4", the default, or "Letter"
}

// A Figure is an amount, a count or a date in the text.
type Figure struct {
	Start, End int // bytes of Document.Markdown
	// Status is the check's. A figure that is not "sourced", "calculated" or "stated" is marked in every format.
	Status   string
	Reason   string    // printed for a marked figure only
	Evidence *Evidence // nil if there is none
}

// Evidence is what stands behind a figure or a citation, in plain words. Set File, Date and Place
// where they are known, and one of the groups below them. A sentence or a table's row has one note.
type Evidence struct {
	File  string `json:"file,omitempty"`  // "Profit and loss.xlsx", or a web page's title
	Date  string `json:"date,omitempty"`  // the source's own, as it is to be read: "31 October 2026"
	Place string `json:"place,omitempty"` // "sheet Plan, cell C9" or "page 5"
	URL   string `json:"url,omitempty"`   // of a public web page

	Cell *Cell `json:"cell,omitempty"`

	Quote string `json:"quote,omitempty"` // the sentence or clause that was used

	Calculation string  `json:"calculation,omitempty"` // "Cash divided by average net burn"
	Result      string  `json:"result,omitempty"`      // "14.2 months"
	Inputs      []Input `json:"inputs,omitempty"`

	Aggregate *Aggregate `json:"aggregate,omitempty"`

	StatedBy string `json:"stated_by,omitempty"` // the person who gave or confirmed the figure

	// Withheld says that the evidence exists and is not shown. No other field is then printed.
	Withheld bool `json:"withheld,omitempty"`
}

// A Cell is one value of a table, with its headings.
type Cell struct {
	Row    string `json:"row"`    // "Expenses › Payroll"
	Column string `json:"column"` // "October 2026"
	Value  string `json:"value"`  // "$120,000"
}

// An Input is a value that went into a calculation.
type Input struct {
	Name     string    `json:"name"` // "Cash, October 2026"
	Value    string    `json:"value"`
	Assumed  bool      `json:"assumed,omitempty"`
	Evidence *Evidence `json:"evidence,omitempty"` // where it is from; it may be a calculation too
}

// An Aggregate is a total over rows. The rows are printed only if they are given.
type Aggregate struct {
	What    string     `json:"what"` // "Sum of Amount where Status is paid"
	Total   string     `json:"total"`
	Count   int        `json:"count"` // of rows; 0 if unknown
	Columns []string   `json:"columns,omitempty"`
	Rows    [][]string `json:"rows,omitempty"`
}
