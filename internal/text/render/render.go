// Package render turns a checked Markdown document into a file to pass on. In every format, a figure
// that failed its check is marked, citations become numbered notes, and no source's id appears.
// Raw HTML stays text, and no picture is ever fetched.
//
// This package reads the document into an outline. The package of each format sets that out.
package render

import (
	"fmt"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/render/docx"
	"github.com/cabinet/cabinet/internal/text/render/markdown"
	"github.com/cabinet/cabinet/internal/text/render/outline"
	"github.com/cabinet/cabinet/internal/text/render/pdf"
	"github.com/cabinet/cabinet/internal/text/render/pptx"
	"github.com/cabinet/cabinet/internal/text/render/web"
	"github.com/cabinet/cabinet/internal/text/render/xlsx"
)

// Formats are those that Render takes. Each is also its files' extension.
var Formats = []string{"html", "pdf", "docx", "pptx", "xlsx", "md"}

// HTMLPolicy is the Content-Security-Policy with which to serve the HTML. It allows no script and no request.
const HTMLPolicy = web.Policy + "; frame-ancestors 'self'"

const officeType = "application/vnd.openxmlformats-officedocument."

var writers = map[string]struct {
	mediaType string
	write     func(*outline.Outline) ([]byte, error)
}{
	"html": {"text/html; charset=utf-8", web.Write},
	"pdf":  {"application/pdf", pdf.Write},
	"docx": {officeType + "wordprocessingml.document", docx.Write},
	"pptx": {officeType + "presentationml.presentation", pptx.Write},
	"xlsx": {officeType + "spreadsheetml.sheet", xlsx.Write},
	"md":   {"text/markdown; charset=utf-8", markdown.Write},
}

// A File is a rendered document.
type File struct {
	Type string // the media type
	Data []byte
}

// Render returns the document in one of Formats.
func Render(d Document, format string) (File, error) {
	writer, known := writers[format]
	if !known {
		return File{}, fault.Invalid("The format must be html, pdf, docx, pptx, xlsx or md.")
	}
	o := read(d)
	if err := d.Brand.apply(o); err != nil {
		return File{}, err
	}
	data, err := writer.write(o)
	if err != nil {
		return File{}, fmt.Errorf("write the %s file: %w", format, err)
	}
	return File{Type: writer.mediaType, Data: data}, nil
}
