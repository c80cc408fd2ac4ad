package number

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/recognise"
	"github.com/cabinet/cabinet/internal/store/table"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// NotBooks is the role of a file of which a person has said that it is not the company's books.
const NotBooks book.Scenario = "none"

// A Marking says what a file is to the company.
type Marking struct {
	Role book.Scenario
	// Entity and Currency are for a file that does not say them, or says them wrongly.
	Entity, Currency string
	// AllVersions extends it to the earlier versions: with NotBooks to all, and otherwise to those of the same kind and entity.
	AllVersions bool
}

// IsBooks reports whether the file is the company's actuals or its budget.
func (m Marking) IsBooks() bool { return m.Role == book.Actual || m.Role == book.Budget }

// ParseRole reads what a person typed for a file's role. Nothing gives the empty role.
func ParseRole(typed string) (book.Scenario, error) {
	switch word := strings.ToLower(strings.TrimSpace(typed)); word {
	case "", "actual", "budget", "none":
		return book.Scenario(word), nil
	case "actuals":
		return book.Actual, nil
	}
	return "", fault.Invalid(
		"books must be actual or budget, or none for a file that is not the company's own accounts.",
	)
}

// MayKeep refuses anyone who may not change the company's books.
func MayKeep(c access.Clearance) error {
	if c.Level < access.LevelLeadership {
		return fault.Forbidden("Only leadership can change the company's books.")
	}
	return nil
}

func parseCurrency(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	code := quantity.CurrencyOf(strings.ToUpper(typed)).Code()
	if typed != "" && code == "" {
		return "", fault.Invalid("%q is not a currency. Give a code of three letters, such as EUR.", typed)
	}
	return code, nil
}

// Mark says that a document's current version is the company's actuals or its budget, and reads it
// into the books. With NotBooks it takes it out. An attachment becomes leadership's document.
func (s *Store) Mark(ctx context.Context, c access.Clearance, id int64, m Marking) (Standing, error) {
	if err := MayKeep(c); err != nil {
		return Standing{}, err
	}
	if m.Role == "" {
		return Standing{}, fault.Invalid("Say whether the file is actual, budget or none.")
	}
	var err error
	if m.Currency, err = parseCurrency(m.Currency); err != nil {
		return Standing{}, err
	}
	d, err := s.Documents.ByID(ctx, c, id)
	if err == nil && d.Attached && m.Role != NotBooks {
		d, err = s.Documents.Update(ctx, c, id, document.Edit{Visibility: access.Leadership})
	}
	if err != nil {
		return Standing{}, err
	}
	if err := s.mark(ctx, c, d, m); err != nil {
		return Standing{}, err
	}
	if err := s.catchUp(ctx); err != nil {
		return Standing{}, err
	}
	s.notify(ctx)
	return s.Look(ctx, c, d)
}

func (s *Store) mark(ctx context.Context, c access.Clearance, d document.Document, m Marking) error {
	s.reading.Lock()
	defer s.reading.Unlock()
	versions, err := s.Documents.Versions(ctx, c, d.ID)
	if err != nil {
		return err
	}
	if !m.AllVersions {
		versions = []document.Document{d}
	}
	if m.Role == NotBooks {
		for _, version := range versions {
			known, _, lookErr := s.row(ctx, version)
			err = errors.Join(err, lookErr, s.save(ctx, version, fileRow{Marking: m, summary: known.summary}, nil))
		}
		return err
	}
	content, err := s.read(ctx, c, d)
	if err != nil {
		return err
	}
	m.Entity = strings.TrimSpace(m.Entity)
	marked := fileRow{Marking: m, summary: content.Summary()}
	if err := s.save(ctx, d, marked, &content); err != nil {
		return err
	}
	for _, version := range versions {
		known, _, err := s.row(ctx, version)
		if err == nil && version.Version < d.Version && known.Role != m.Role {
			err = s.follow(ctx, version, marked)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// read recognises what a version holds, with any corrections in place.
func (s *Store) read(
	ctx context.Context, c access.Clearance, d document.Document, corrections ...table.Correction,
) (content book.Content, err error) {
	if !d.HasTables {
		return content, nil
	}
	profile, _ := s.Company.Profile(c) // as in Books
	err = s.Tables.UseSheets(ctx, c.ForPerson(), d, func(sheets []extract.Sheet) error {
		table.Corrections(corrections).Apply(sheets)
		content = recognise.Read(
			recognise.File{Name: d.Name, Sheets: sheets, MonthFirst: profile.CurrencyCode() == "USD"},
		)
		return nil
	})
	return content, err
}

// A Standing is what a version of a document is to the books.
type Standing struct {
	Document document.Document
	// Marking has the empty role until somebody has said what the file is.
	Marking
	// Summary has no kinds if nothing was recognised.
	Summary book.Summary
	// Offer is the role that one press would give it. It is empty if it has one, or looks like no books.
	Offer book.Scenario
	// Continues names the file of the books whose kind and entity it has.
	Continues string
	// Foreign says that it names a company of which the books have nothing, as a rival's report does.
	Foreign bool
}

// Suggested returns the role that the file looks like, also after a person has declined it.
func (st Standing) Suggested() book.Scenario { return cmp.Or(st.Offer, st.Summary.Suggested) }

// Notices says what came of marking the file, and what was passed over in it.
func (st Standing) Notices() []string {
	switch {
	case !st.IsBooks():
		return nil
	case len(st.Summary.Kinds) == 0:
		return append(
			slices.Clone(st.Summary.Notes),
			"No statement, bank export or billing was recognised in it, so it "+
				"fills no built-in number. A number of your own can still be defined on it.",
		)
	}
	return st.Summary.Notes
}

// Look says whether a version is books, or looks like them. It reads the file the first time.
func (s *Store) Look(ctx context.Context, c access.Clearance, d document.Document) (Standing, error) {
	r, known, err := s.row(ctx, d)
	if err == nil && !known && extract.IsSpreadsheet(d.Format) {
		var content book.Content
		if content, err = s.read(ctx, c, d); err == nil {
			r.summary = content.Summary()
			err = s.save(ctx, d, r, nil)
		}
	}
	st := Standing{Document: d, Marking: r.Marking, Summary: r.summary}
	if err != nil || r.Role != "" || len(r.summary.Kinds) == 0 || MayKeep(c) != nil {
		return st, err
	}
	files, err := s.files(ctx, c)
	profile, _ := s.Company.Profile(c) // as in Books
	st.Offer = r.summary.Suggested
	st.Foreign = r.summary.Entity != "" && profile.Name != "" && !book.SameEntity(r.summary.Entity, profile.Name)
	for _, f := range files {
		st.Foreign = st.Foreign && !book.SameEntity(r.summary.Entity, cmp.Or(f.Entity, f.Summary.Entity))
		if r.summary.Continues(f.Summary) {
			st.Offer, st.Continues = f.Role, f.Name
		}
	}
	return st, err
}

// largestUnasked is the size up to which a file is read to see whether it looks like books.
const largestUnasked = 2 << 20

// Glance is Look for a file that nobody has asked about. It leaves a large one unread, unless it has become books.
func (s *Store) Glance(ctx context.Context, c access.Clearance, d document.Document) (Standing, error) {
	if _, known, err := s.row(ctx, d); err != nil || !known && d.Size > largestUnasked {
		return Standing{Document: d}, err
	}
	return s.Look(ctx, c, d)
}

// Offers returns the latest documents that look like books, and of which nobody has said whether they are.
func (s *Store) Offers(ctx context.Context, c access.Clearance) (offers []Standing, err error) {
	const most = 12
	if MayKeep(c) != nil {
		return nil, nil
	}
	documents, err := s.Documents.WithTables(ctx, c)
	if err != nil {
		return nil, fmt.Errorf("list the files that may be books: %w", err)
	}
	offered, err := lookedAt(ctx, s.DB)
	if err != nil {
		return nil, fmt.Errorf("list the files that have been looked at: %w", err)
	}
	documents = slices.DeleteFunc(documents, func(d document.Document) bool {
		if isOffered, known := offered[d.VersionID]; known {
			return !isOffered
		}
		return d.Size > largestUnasked || !extract.IsSpreadsheet(d.Format)
	})
	for _, d := range documents[:min(most, len(documents))] {
		st, err := s.Look(ctx, c, d)
		if err != nil {
			s.Log.Warn("a spreadsheet could not be read to see whether it is books", "document", d.ID, "error", err)
		} else if st.Offer != "" {
			offers = append(offers, st)
		}
	}
	return offers, nil
}
