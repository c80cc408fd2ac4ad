// Package original shows where a fact stands in its file: a sheet with its headings and
// that cell lit, or the picture of a PDF's page with the number lit. It reads with the
// viewer's clearance, so a hidden sheet stays hidden.
package original

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/recent"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/table"
	"github.com/cabinet/cabinet/internal/text/extract"
)

// A Finder reads the stored files. Its fields are set once, before it is used.
type Finder struct {
	DB        *db.DB
	Lineage   *lineage.Graph
	Documents *document.Store
	Tables    *table.Store
	Reader    *extract.Reader

	// drawn holds what was drawn to find a number until the browser fetches it, so that a page is drawn once.
	drawn recent.Cache[pageKey, []byte]
}

// File returns the version that a fact names, if the clearance may see the fact's place in it.
func (f *Finder) File(ctx context.Context, c access.Clearance, fact source.Fact) (document.Document, error) {
	number, _ := strconv.ParseInt(strings.TrimPrefix(fact.Origin, "document:"), 10, 64) // 0 names no document
	d, err := f.Documents.Version(ctx, c, number, fact.Version)
	if err == nil && !c.Sees(d.LabelAt(fact.Place)) {
		return document.Document{}, fault.NotFound("That sheet is not shared with you.")
	}
	return d, err
}

// Show returns the part of a version in which a fact stands. It returns nil where the place is
// neither a cell nor a PDF's page, and where the file can no longer be read.
func (f *Finder) Show(ctx context.Context, c access.Clearance, d document.Document, fact source.Fact) (templ.Component, error) {
	shown, err := f.show(ctx, c, d, fact)
	if _, isFault := fault.Message(err); isFault || errors.Is(err, fault.ErrNotFound) {
		return nil, nil
	}
	return shown, err
}

func (f *Finder) show(ctx context.Context, c access.Clearance, d document.Document, fact source.Fact) (templ.Component, error) {
	if d.Format == "pdf" {
		return f.page(ctx, c, d, fact)
	}
	name, lit, isCell := parsePlace(fact.Place)
	if !isCell || name == "" && !extract.IsSpreadsheet(d.Format) { // a heading may be called "Q3"
		return nil, nil
	}
	var shown templ.Component
	err := f.Tables.UseSheets(ctx, c, d, func(sheets []extract.Sheet) error {
		for _, sheet := range sheets {
			if sheet.Name == name && lit.Top < sheet.Len() {
				shown = excerptOf(sheet, lit).render()
			}
		}
		return nil
	})
	return shown, err
}
