package extract

import (
	"fmt"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A Document is a file's content.
type Document struct {
	Format string // the usual extension of the format that the file turned out to have, such as "pdf"
	Parts  []Part
	// Review holds a Word file's comments, and its paragraphs with their tracked changes shown.
	Review []Part
	// Notices say what was not read, or may have been misread, and what to do about it.
	Notices []string
	// Omissions are those of the notices that tell of something left out.
	Omissions []string
	Unread    []int   // the pages of a PDF that the notices name as not read
	Sheets    []Sheet // of a workbook, the one grid of a CSV file, or the tables in any other file
	// Pages is the highest Part.Page. Paged says whether they are the file's own
	// pages or slides, and not stretches of about a page's length.
	Pages   int
	Paged   bool
	Outside bool // an email, which anyone may have written
}

// A Part is a stretch of text with its place in the file.
type Part struct {
	Page     int    // from 1
	Location string // such as "page 3", "slide 2", a heading or "Plan!A4:F9"; empty if the file has no places
	Header   string // the head of the table that the text continues, for showing the part by itself
	Text     string // table cells are set apart by " | "
	// Gap is the white space before a part that was cut from the one before it, and nil for any other.
	Gap *string `json:",omitempty"`
}

// Alone returns the text as it should be shown without the parts before it.
func (p Part) Alone() string {
	if p.Header == "" {
		return p.Text
	}
	return p.Header + "\n" + p.Text
}

// Text returns the whole text.
func (d Document) Text() string { return Join(d.Parts) }

// Join returns the text of parts that follow one another.
func Join(parts []Part) string {
	var b strings.Builder
	for i, part := range parts {
		switch {
		case i == 0:
		case part.Gap != nil:
			b.WriteString(*part.Gap)
		case part.Header != "":
			b.WriteString("\n")
		default:
			b.WriteString("\n\n")
		}
		b.WriteString(part.Text)
	}
	return b.String()
}

// findTables makes sheets of the tables in the text.
func (d *Document) findTables() {
	sheets, notices := sheetsIn(d.Parts)
	d.Sheets, d.Notices = sheets, append(d.Notices, notices...)
}

// unreadCode is that of a notice which tells of something that was left out.
const unreadCode = "unread"

func notRead(format string, args ...any) fault.Notice {
	return fault.Notice{Code: unreadCode, Cause: "Not read: " + fmt.Sprintf(format, args...)}
}

func (d *Document) tell(notices ...fault.Notice) {
	for _, notice := range notices {
		d.Notices = append(d.Notices, notice.Cause)
		if notice.Code == unreadCode {
			d.Omissions = append(d.Omissions, notice.Cause)
		}
	}
}
