// Package extract turns a file into text that keeps its place: page, slide,
// heading, or sheet and cells. What cannot be read is refused with the cause and
// the remedy, and what is read only in part says so.
package extract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// Options set up a Reader. The zero value works.
type Options struct {
	// CacheDir keeps the compiled PDF and spreadsheet engines, which otherwise take seconds to load each time.
	CacheDir string
	// Tesseract is the program that reads scans; "tesseract" on the PATH if empty.
	Tesseract string
}

// A Reader reads files. It is safe for concurrent use, and holds nothing while idle.
type Reader struct {
	options      Options
	ocr          ocr
	small, large chan struct{} // the places for reads; see load
}

// New returns a reader. It loads nothing until a file needs it.
func New(o Options) *Reader {
	return &Reader{
		options: o,
		ocr:     ocr{program: o.Tesseract},
		small:   make(chan struct{}, smallReads),
		large:   make(chan struct{}, 1),
	}
}

// Read returns the content of a file. Its errors are faults that name the file.
func (r *Reader) Read(ctx context.Context, name string, data []byte) (doc Document, err error) {
	err = r.Use(ctx, name, data, func(content *Document) error {
		doc = *content
		return nil
	})
	return doc, err
}

// Use is Read for a caller that needs much memory for a large file too. No other large
// file is read until use returns, so use must not read one.
func (r *Reader) Use(ctx context.Context, name string, data []byte, use func(*Document) error) error {
	return r.use(ctx, file{name: name, data: data}, use)
}

// UseSheets is Use for the grids of a spreadsheet, without its text.
func (r *Reader) UseSheets(ctx context.Context, name string, data []byte, use func([]Sheet) error) error {
	return r.use(ctx, file{name: name, data: data, gridsOnly: true}, func(doc *Document) error { return use(doc.Sheets) })
}

func (r *Reader) use(ctx context.Context, f file, use func(*Document) error) (err error) {
	if err := CheckSize(f.name, int64(len(f.data))); err != nil {
		return err
	}
	if f.load, err = r.admit(ctx); err != nil {
		return err
	}
	defer f.load.leave()
	doc, err := r.read(ctx, f)
	if err != nil {
		return err
	}
	return use(&doc)
}

// CheckSize refuses a file past the limit, so that a caller need not load it first.
func CheckSize(name string, size int64) error {
	if size > MaxBytes {
		return fault.TooLarge("%s is larger than the limit of 50 MiB for a file. Split it, or save it without its pictures.", name)
	}
	return nil
}

// A file is an upload, or an attachment inside one.
type file struct {
	name  string
	data  []byte
	depth int // of attachments within attachments
	load  *load

	gridsOnly bool
}

func (f file) extension() string {
	return strings.ToLower(strings.TrimPrefix(path.Ext(strings.TrimSpace(f.name)), "."))
}

func (f file) damaged() error {
	return fault.Invalid("%s is damaged, or is not the kind of file that its name says. Open it in the program that made it, save a new copy and try that.", f.name)
}

func (f file) unsupported() error {
	return fault.Invalid("%s is of an unsupported type. Save or export it as %s.", f.name, formats)
}

func (f file) locked() error {
	return fault.Invalid("%s is encrypted and needs a password to open. Save a copy without the password and try that.", f.name)
}

func (f file) tooComplex() error {
	return fault.Invalid("%s has a page that is too complex to read. Print the file to a new PDF and try that.", f.name)
}

func (r *Reader) read(ctx context.Context, f file) (doc Document, err error) {
	defer func() {
		// The parsers of several libraries meet users' files here.
		if recover() != nil {
			doc, err = Document{}, f.damaged()
		}
	}()
	return r.content(ctx, f)
}

func (r *Reader) content(ctx context.Context, f file) (doc Document, err error) {
	if len(bytes.TrimPrefix(f.data, []byte("\uFEFF"))) == 0 {
		return doc, fault.Invalid("%s is empty. Check that it was saved or downloaded in full.", f.name)
	}
	doc, err = r.parse(ctx, f)
	if ctx.Err() != nil {
		return Document{}, ctx.Err()
	}
	if err != nil {
		if _, meant := fault.Message(err); !meant && !errors.Is(err, errEngine) {
			err = f.damaged()
		}
		return Document{}, err
	}
	if doc.Sheets == nil && slices.Contains([]string{"docx", "pptx", "html", "md", "txt"}, doc.Format) {
		doc.findTables()
	}
	for i := range doc.Sheets {
		doc.Sheets[i].unpackMonths()
	}
	if f.gridsOnly {
		return doc, nil
	}
	doc.Parts = slices.DeleteFunc(doc.Parts, func(p Part) bool { return strings.TrimSpace(p.Text) == "" })
	if len(doc.Parts) == 0 {
		remedy := "Check that it is the right file."
		if len(doc.Notices) > 0 {
			remedy = strings.Join(doc.Notices, " ")
		}
		return Document{}, fault.Invalid("%s has no text that could be read. %s", f.name, remedy)
	}
	if !doc.Paged {
		doc.Parts, doc.Pages = paginate(doc.Parts)
	}
	doc.Review, _ = paginate(doc.Review)
	return doc, nil
}

// parse goes by a file's content where that tells, since names are often wrong.
func (r *Reader) parse(ctx context.Context, f file) (Document, error) {
	ext := f.extension()
	switch kind := http.DetectContentType(f.data); {
	case kind == "application/pdf":
		return r.readPDF(ctx, f)
	case kind == "application/zip":
		return r.readOffice(ctx, f)
	case bytes.HasPrefix(f.data, []byte("\xD0\xCF\x11\xE0")) && isOutlookMessage(f):
		return r.readOutlook(ctx, f)
	case bytes.HasPrefix(f.data, []byte("\xD0\xCF\x11\xE0")) && isOldWorkbook(f):
		return r.readOtherSheets(ctx, f, "xls", func(sheets []Sheet) error { return f.styleOldSheets(ctx, sheets) })
	case bytes.HasPrefix(f.data, []byte("\xD0\xCF\x11\xE0")):
		return Document{}, refuseCompound(f)
	case isPicture(f.data):
		return r.readPicture(ctx, f), nil
	case isOFX(f.data):
		ext = "ofx"
	case strings.HasPrefix(kind, "text/html") && (ext == "doc" || ext == ""):
		ext = "html"
	}
	if err := f.load.weigh(int64(len(f.data))); err != nil {
		return Document{}, err
	}
	if ext == "xls" {
		return r.readNamedXLS(ctx, f)
	}
	switch formatOf(ext) {
	case "pdf":
		return r.readPDF(ctx, f)
	case "old":
		return Document{}, refuseCompound(f)
	case "binary":
		return Document{}, f.damaged()
	case "html":
		return readHTML(ctx, f)
	case "ofx":
		return readOFX(f)
	case "eml":
		return r.readEmail(ctx, f)
	case "csv":
		return readCSV(f)
	case "text":
		return readText(f)
	}
	return Document{}, f.unsupported()
}

func formatOf(extension string) string {
	switch extension {
	case "pdf", "eml":
		return extension
	case "msg": // unless it is Outlook's, which its content shows
		return "eml"
	case "ofx", "qfx", "qbo":
		return "ofx"
	case "doc", "xls", "ppt":
		return "old"
	case "docx", "docm", "dotx", "xlsx", "xlsm", "xltx", "xlsb", "ods",
		"pptx", "pptm", "ppsx", "png", "jpg", "jpeg", "tif", "tiff", "gif", "webp", "bmp":
		return "binary"
	case "html", "htm", "xhtml":
		return "html"
	case "csv", "tsv", "tab":
		return "csv"
	case "md", "markdown", "txt", "text", "log", "json", "yaml", "yml", "xml", "rst", "vtt", "srt", "":
		return "text"
	}
	return ""
}

// Reads reports whether a file in a folder is, by its name, one to try. An old
// Office file is, so that its refusal is seen; a hidden or a lock file is not.
func Reads(name string) bool {
	base := filepath.Base(name)
	ext := file{name: base}.extension()
	return ext != "" && formatOf(ext) != "" && !strings.HasPrefix(base, ".") && !strings.HasPrefix(base, "~$")
}

const formats = "PDF, DOCX, XLSX, XLS, ODS, PPTX, CSV, TSV, OFX, HTML, EML, MSG, Markdown, text, PNG or JPEG"

func pageList(pages []int) string { return numbered("page", pages) }

// numbered writes "page 3" or "pages 2, 5-9".
func numbered(noun string, all []int) string {
	if len(all) > 1 {
		noun += "s"
	}
	return noun + " " + Runs(all)
}

// Runs writes rising numbers with their runs joined, as in "2, 5-9".
func Runs(all []int) string {
	var runs []string
	for start, i := 0, 0; i < len(all); i++ {
		if i+1 < len(all) && all[i+1] == all[i]+1 {
			continue
		}
		run := fmt.Sprint(all[start])
		if i > start {
			run += fmt.Sprint("-", all[i])
		}
		runs, start = append(runs, run), i+1
	}
	return strings.Join(runs, ", ")
}
