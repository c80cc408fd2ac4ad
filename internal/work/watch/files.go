package watch

import (
	"cmp"
	"context"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/table"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/grid"
)

// Limits on the files that one document is compared with.
const (
	// latestSpreadsheets are compared with every spreadsheet. Older ones are if something used them, or if they have restated one.
	latestSpreadsheets = 16
	latestVersions     = 12 // of one document
)

// A library has a document's versions and the files that may overrule them.
type library struct {
	figure.Library
	read map[lineage.Ref]document.Document
}

func (l *library) documentOf(origin string, version int64) document.Document {
	ref, _ := lineage.ParseRef(origin)
	return l.read[ref.At(version)]
}

func (v *view) versionsOf(ctx context.Context, id int64) ([]document.Document, error) {
	versions, known := v.versions[id]
	if known {
		return versions, nil
	}
	versions, err := v.Documents.Versions(ctx, v.clearance, id)
	v.versions[id] = versions
	return versions, err
}

// listSpreadsheets returns the company's own, the newest first. A chat's attachment is not among them.
func (v *view) listSpreadsheets(ctx context.Context) ([]document.Document, error) {
	if v.spreadsheets != nil {
		return v.spreadsheets, nil
	}
	all, err := v.Documents.List(ctx, v.clearance)
	all = slices.DeleteFunc(all, func(d document.Document) bool { return !extract.IsSpreadsheet(d.Format) || d.Attached })
	slices.SortStableFunc(all, func(a, b document.Document) int { return cmp.Or(b.Date.Compare(a.Date), cmp.Compare(b.ID, a.ID)) })
	v.spreadsheets = append([]document.Document{}, all...)
	return v.spreadsheets, err
}

// libraryOf reads a document's versions and, if it is a spreadsheet, the others that may be the same books.
func (v *view) libraryOf(ctx context.Context, id int64) (*library, error) {
	if l := v.libraries[id]; l != nil {
		return l, nil
	}
	wanted, err := v.versionsOf(ctx, id)
	if err != nil {
		return nil, err
	}
	if len(wanted) > 0 && extract.IsSpreadsheet(wanted[0].Format) {
		others, err := v.rivalsOf(ctx, id)
		if err != nil {
			return nil, err
		}
		wanted = slices.Concat(wanted, others)
	}
	l, err := v.readAll(ctx, wanted)
	v.libraries[id] = l
	return l, err
}

func (v *view) rivalsOf(ctx context.Context, id int64) ([]document.Document, error) {
	spreadsheets, err := v.listSpreadsheets(ctx)
	if err != nil {
		return nil, err
	}
	var rivals []document.Document
	for i, other := range spreadsheets {
		if other.ID == id || i >= latestSpreadsheets && !slices.Contains(v.recent, other.ID) {
			continue
		}
		versions, err := v.versionsOf(ctx, other.ID)
		if err != nil {
			return nil, err
		}
		rivals = append(rivals, versions[:min(len(versions), latestVersions)]...)
	}
	return rivals, nil
}

func (v *view) readAll(ctx context.Context, wanted []document.Document) (*library, error) {
	l := &library{read: map[lineage.Ref]document.Document{}}
	var files []*figure.File
	for _, d := range wanted {
		file, err := v.Shelf.File(ctx, v.clearance, d)
		if err != nil {
			return nil, err
		}
		if file != nil {
			files, l.read[d.Ref()] = append(files, file), d
		}
	}
	l.Library = figure.NewLibrary(files, correctionsOf(v.cells))
	return l, nil
}

// overruledBy returns the versions over which one may have the last word: its document's, and those of the same books.
func (v *view) overruledBy(ctx context.Context, version lineage.Ref) ([]document.Document, error) {
	own, err := v.versionsOf(ctx, version.Number())
	if err != nil || len(own) == 0 {
		return nil, err
	}
	overruled := slices.Clone(own) // with the latest, in which a person may have corrected a value
	if !extract.IsSpreadsheet(own[0].Format) || own[0].Attached {
		return overruled, nil
	}
	spreadsheets, err := v.listSpreadsheets(ctx)
	if err != nil {
		return nil, err
	}
	for i, other := range spreadsheets {
		if other.ID == own[0].ID {
			continue
		}
		more, err := v.sameBooks(ctx, own[0], other.ID, i < latestSpreadsheets)
		if err != nil {
			return nil, err
		}
		overruled = append(overruled, more...)
	}
	return overruled, nil
}

// sameBooks returns the versions of another document that a spreadsheet overrules. An old one is read only if it was used.
func (v *view) sameBooks(ctx context.Context, d document.Document, otherID int64, isRecent bool) ([]document.Document, error) {
	versions, err := v.versionsOf(ctx, otherID)
	if err != nil {
		return nil, err
	}
	if !isRecent {
		refs := make([]lineage.Ref, len(versions))
		for i, version := range versions {
			refs[i] = version.Ref()
		}
		users, err := v.Lineage.Users(ctx, refs...)
		if err != nil || len(lineage.Source.Numbers(users)) == 0 {
			return nil, err
		}
	}
	l, err := v.readAll(ctx, append(slices.Clone(versions), d))
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(versions), func(other document.Document) bool {
		isIt := func(winner source.Source) bool { return winner.Origin == d.Origin() }
		return !slices.ContainsFunc(l.Overruling(other.Origin(), other.Version), isIt)
	}), nil
}

// inFiles returns what has become of a fact that stands in a document.
func (v *view) inFiles(ctx context.Context, id int64, f source.Fact) (outcome, error) {
	l, err := v.libraryOf(ctx, id)
	if err != nil || len(v.versions[id]) == 0 {
		return outcome{fact: f}, err
	}
	now, withdrawn := l.Successor(f)
	latest := v.versions[id][0]
	_, isRead := l.read[latest.Ref()]
	switch {
	case now != nil && now.ConfirmedBy != "":
		cell, _ := v.lastCell(func(cell table.Correction) bool { return cell.Now == now.Value && sameLabels(cell.Was, *now) })
		return corrected(f, cell), nil
	case latest.Version > f.Version && !isRead:
		return v.inLargeFile(ctx, f, latest)
	case now != nil:
		return replaced(f, *now, causeOf(l.documentOf(now.Origin, now.Version))), nil
	case withdrawn:
		return lost(f, noLongerThere, causeOf(latest)), nil
	}
	isUnknown := func(cell table.Correction) bool {
		return cell.Now == "" && figure.Correction{Was: cell.Was}.Corrects(f)
	}
	if cell, found := v.lastCell(isUnknown); found {
		return corrected(f, cell), nil
	}
	return outcome{fact: f}, nil
}

func sameLabels(a, b source.Fact) bool {
	return a.Name() == b.Name() && a.Column == b.Column && a.Period == b.Period && a.Scenario == b.Scenario
}

const noLongerThere = "the latest version of its file no longer has it"

// inLargeFile looks for a fact, by its exact labels, in a version that is too large to be read whole.
func (v *view) inLargeFile(ctx context.Context, f source.Fact, latest document.Document) (outcome, error) {
	const mostAlike = 100
	var alike []source.Fact
	err := v.Tables.UseSheets(ctx, v.clearance, latest, func(sheets []extract.Sheet) error {
		for _, sheet := range slices.DeleteFunc(sheets, func(sheet extract.Sheet) bool { return sheet.Hidden }) {
			for cell := range grid.Facts(sheet) {
				if cell.Measure == f.Column && slices.Equal(cell.Subject, f.Subject) && len(alike) < mostAlike {
					alike = append(alike, table.SourceFact(cell, latest))
				}
			}
		}
		return ctx.Err()
	})
	if _, isFault := fault.Message(err); err != nil && !isFault {
		return outcome{}, err
	}
	alike = slices.DeleteFunc(alike, func(g source.Fact) bool { return g.Period != f.Period || g.Scenario != f.Scenario })
	switch {
	case slices.ContainsFunc(alike, func(g source.Fact) bool { return g.Value == f.Value }):
		return outcome{fact: f}, nil
	case len(alike) == 1:
		return replaced(f, alike[0], causeOf(latest)), nil
	}
	return lost(f, "it could not be found in the latest version of its file", causeOf(latest)), nil
}
