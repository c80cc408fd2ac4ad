package document

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/extract"
)

// Whoever shares a workbook may not know of its hidden sheets. So those, and the original
// file that holds them, reach no further than leadership unless someone says otherwise.

// HiddenLabel returns the label of the version's hidden sheets, and of its original.
func (d Document) HiddenLabel() access.Label {
	if d.HiddenShared || len(d.HiddenSheets) == 0 {
		return d.Label
	}
	return d.Label.Join(access.Label{Visibility: access.Leadership, OwnerID: d.Label.OwnerID})
}

// LabelAt returns the label of a place in the version, such as "Pay!B4".
func (d Document) LabelAt(location string) access.Label {
	if d.hides(location) {
		return d.HiddenLabel()
	}
	return d.Label
}

func (d Document) hides(location string) bool {
	return slices.ContainsFunc(d.HiddenSheets, func(name string) bool { return strings.HasPrefix(location, placePrefix(name)) })
}

// placePrefix returns what every place in a sheet begins with.
func placePrefix(sheet string) string {
	return strings.TrimSuffix(extract.Sheet{Name: sheet}.Place(extract.Range{}), "A1")
}

// partsFor returns the parts that the clearance may read.
func (d Document) partsFor(c access.Clearance, parts []extract.Part) []extract.Part {
	if c.Sees(d.HiddenLabel()) {
		return parts
	}
	return slices.DeleteFunc(slices.Clone(parts), func(part extract.Part) bool { return d.hides(part.Location) })
}

func hiddenSheetsOf(sheets []extract.Sheet) []string {
	names := []string{}
	for _, sheet := range sheets {
		if sheet.Hidden && sheet.Len() > 0 {
			names = append(names, sheet.Name)
		}
	}
	return names
}

// NoticesFor returns what a reader should know about the version: how it was read, and who does not get it.
func (d Document) NoticesFor(c access.Clearance) []string {
	notices := append([]string{}, d.Notices...)
	if !c.Sees(d.HiddenLabel()) {
		return slices.DeleteFunc(notices, func(notice string) bool {
			return slices.ContainsFunc(d.HiddenSheets, func(name string) bool { return strings.Contains(notice, name) })
		})
	}
	if d.EarlierVisibility != "" {
		notices = append(notices, "The version before this was a colleague's, and everyone saw it. They keep it, but "+
			"only leadership sees this version until you share it.")
	}
	if len(d.HiddenSheets) > 0 {
		notices = append(notices, d.hiddenNotice())
	}
	return notices
}

func (d Document) hiddenNotice() string {
	has := "It has a hidden sheet: " + d.HiddenSheets[0] + "."
	if len(d.HiddenSheets) > 1 {
		has = fmt.Sprintf("It has %d hidden sheets: %s.", len(d.HiddenSheets), strings.Join(d.HiddenSheets, ", "))
	}
	switch {
	case d.HiddenShared:
		return has + " Whoever sees the document sees what is hidden too."
	case d.Label.Visibility == access.Team:
		return has + " What is hidden is kept from the team, and so is the original file, unless you share hidden sheets too."
	default:
		return has + " If you share the document with everyone, what is hidden is kept from the team."
	}
}

var hiddenTitle = regexp.MustCompile(`^# (.*) \(hidden sheet\)\n`)

// findHidden fills in the hidden sheets of a workbook that was stored before they were noted.
// If the team has it already, it has them too.
func findHidden(ctx context.Context, tx *db.Tx, d *Document) error {
	if d.HiddenSheets != nil || !extract.IsSpreadsheet(d.Format) {
		return nil
	}
	pages, err := db.All(ctx, tx, scanParts, `
		SELECT parts FROM document_pages WHERE version_id = $1 AND parts LIKE '%(hidden sheet)%' ORDER BY page`, d.VersionID)
	if err != nil {
		return err
	}
	d.HiddenSheets = []string{}
	for _, part := range slices.Concat(pages...) {
		if title := hiddenTitle.FindStringSubmatch(part.Text); title != nil {
			d.HiddenSheets = append(d.HiddenSheets, title[1])
		}
	}
	d.HiddenShared = d.Label.Visibility == access.Team
	return nil
}

// takeBackHidden restricts what models were given of hidden sheets that are no longer shared,
// and with that all that was made from it. Any query or list of its tables may have read one.
func (s *Store) takeBackHidden(ctx context.Context, tx *db.Tx, d Document) error {
	users, err := s.graph.Users(ctx, d.Ref())
	if err != nil {
		return err
	}
	given, err := s.sources.List(ctx, access.Clearance{Level: access.LevelLeadership}, lineage.Source.Numbers(users))
	if err != nil {
		return err
	}
	for _, src := range given {
		inVisibleSheet := strings.Contains(src.Location, "!") && !d.hides(src.Location)
		if src.Kind == source.Document && inVisibleSheet {
			continue
		}
		if err := s.sources.Restrict(ctx, tx, src, d.HiddenLabel()); err != nil {
			return err
		}
	}
	return nil
}
