package workflow

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/chart"
	"github.com/cabinet/cabinet/internal/text/render"
)

// A File is a document as it is downloaded.
type File struct {
	Name, Type string
	Data       []byte
}

// File renders the document as "md", "docx" or "pdf". Show its Warning first.
func (d Document) File(format string) (f File, err error) {
	doc := render.Document{Title: d.Title, Markdown: d.Markdown(), Charts: map[string]chart.Chart{}}
	for _, src := range d.Answer.Sources {
		if picture, err := chart.Decode(src.Data); src.Kind == source.Chart && err == nil {
			doc.Charts[src.Ref()] = picture
		}
	}
	switch f.Name = fmt.Sprintf("%s-v%d.%s", Slug(d.Title), d.Number, format); format {
	case "md":
		f.Type = "text/markdown; charset=utf-8"
		f.Data, err = render.Markdown(doc)
	case "docx":
		f.Type = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
		f.Data, err = render.DOCX(doc)
	case "pdf":
		f.Type = "application/pdf"
		f.Data, err = render.PDF(doc)
	default:
		err = fault.Invalid("The format must be md, docx or pdf.")
	}
	return f, err
}

// Slug makes a name fit for a file or a folder.
func Slug(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	letters := []rune(strings.Join(words, "-"))
	return cmp.Or(string(letters[:min(len(letters), 40)]), "workflow")
}
