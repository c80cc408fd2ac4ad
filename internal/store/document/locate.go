package document

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/text/extract"
)

// A Spot is where a citation or a search hit stands in a document. Either field may be empty.
type Spot struct {
	Location string // as sources give it: "page 3", a heading, "Plan!A4:F9" or "Plan!C1501"
	Quote    string // a line of its text, for where the location is no more than "passage 12"
}

// Locate returns the first part of a version that holds a spot, or the zero Part if none does.
func (s *Store) Locate(ctx context.Context, c access.Clearance, d Document, spot Spot) (extract.Part, error) {
	rows, err := s.db.Query(ctx, `SELECT p.parts FROM document_pages p JOIN document_versions v ON v.id = p.version_id
		WHERE v.id = $1 AND NOT p.review AND `+c.SQL("v")+` ORDER BY p.page`, d.VersionID)
	if err != nil {
		return extract.Part{}, err
	}
	defer rows.Close()
	var nearest extract.Part
	best := 0
	for best < spot.fullFit() && rows.Next() {
		var parts []extract.Part
		if err := rows.Scan(db.JSON(&parts)); err != nil {
			return extract.Part{}, err
		}
		for _, part := range d.partsFor(c, parts) {
			if fit := spot.fit(part); fit > best {
				nearest, best = part, fit
			}
		}
	}
	return nearest, rows.Err()
}

// fit is 2 for a part at the spot's location, and 1 more if it holds the quote.
func (spot Spot) fit(part extract.Part) (fit int) {
	if spot.Location != "" && (part.Location == spot.Location || spot.Location == "part "+strconv.Itoa(part.Page) ||
		coversFirstRow(part.Location, spot.Location)) {
		fit = 2
	}
	if spot.Quote != "" && strings.Contains(part.Text, spot.Quote) {
		fit++
	}
	return fit
}

// fullFit is the fit that cannot be bettered.
func (spot Spot) fullFit() (fit int) {
	if spot.Location != "" && !strings.HasPrefix(spot.Location, "passage ") {
		fit = 2
	}
	if spot.Quote != "" {
		fit++
	}
	return fit
}

var cellRange = regexp.MustCompile(`^(?:'?(.*?)'?!)?[A-Z]{1,3}(\d+)(?::[A-Z]{1,3}(\d+))?$`)

// coversFirstRow reports whether a block of a sheet's rows holds the row at which a range begins.
func coversFirstRow(block, wanted string) bool {
	have, want := cellRange.FindStringSubmatch(block), cellRange.FindStringSubmatch(wanted)
	if have == nil || want == nil || have[1] != want[1] {
		return false
	}
	first, _ := strconv.Atoi(have[2])
	last, _ := strconv.Atoi(have[3]) // 0 for a block of one cell
	row, _ := strconv.Atoi(want[2])
	return first <= row && row <= max(first, last)
}
