package web

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// documentURL returns the reader's page at the place of a source, with some words to point out there.
// It returns nothing for a source that is no stored document.
func documentURL(src source.Source, words string) string {
	number, ok := strings.CutPrefix(src.Origin, "document:")
	if !ok {
		return ""
	}
	query := url.Values{"version": {id(src.Version)}, "place": {src.Location}}
	if unit, rest, _ := strings.Cut(src.Location, " "); unit == "page" || unit == "slide" {
		page, _, _ := strings.Cut(rest, ",")
		query.Set("at", page)
	} else if !strings.Contains(src.Location, "!") {
		// A heading may stand over many pages. The last line is the passage's own: a table's head is repeated before it.
		text := strings.TrimSpace(src.Text)
		query.Set("quote", strings.TrimSuffix(untrusted.Excerpt(text[strings.LastIndex(text, "\n")+1:], 80), "…"))
	}
	if words != "" {
		query.Set("words", words)
	}
	return "/app/documents/" + number + "?" + query.Encode()
}

// firstPage returns the page that the address names, or else the one that holds its place.
func (p *readerPage) firstPage(store *document.Store) (int, error) {
	if page, err := strconv.Atoi(p.Query("at")); err == nil {
		p.found = extract.Part{Page: page, Location: p.Query("place")}
		return page, nil
	}
	spot := document.Spot{Location: p.Query("place"), Quote: p.Query("quote")}
	var err error
	p.found, err = store.Locate(p.Ctx, p.Clearance, p.Document, spot)
	return p.found.Page, err
}

func (p readerPage) ledTo(part extract.Part) bool {
	samePlace := part.Page == p.found.Page && part.Location == p.found.Location
	return samePlace && p.Query("place") != "" && (p.found.Text == "" || part.Text == p.found.Text)
}
