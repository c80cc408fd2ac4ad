package number

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/recognise"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/extract"
)

// Mailed looks at a file that a person on the roster has mailed, once it is attached to their conversation.
// The standing has an Offer if the file looks like the company's books. Nothing enters the books by this.
//
// Someone who cannot change the books sends a report for those who can, so it becomes leadership's document.
// A colleague's stays private unless it names the company, since a bank export could be their own.
func (s *Store) Mailed(ctx context.Context, sender people.Person, name string, data []byte) (Standing, error) {
	name, err := document.CleanName(name)
	if err != nil {
		return Standing{}, err
	}
	leadership := access.Clearance{Level: access.LevelLeadership}
	summary, err := s.summarise(ctx, leadership, name, data)
	if err != nil || summary.Suggested == "" {
		return Standing{}, err
	}
	isOurs, err := s.isCompany(ctx, leadership, summary.Entity)
	if err != nil {
		return Standing{}, err
	}
	if summary.Entity != "" && !isOurs && MayKeep(sender.Clearance()) != nil {
		return Standing{}, nil
	}
	c := sender.Clearance()
	if c.Level < access.LevelTeam {
		return s.keepOutsiders(ctx, leadership, sender, name, data)
	}
	d, err := s.Documents.Get(ctx, c, name)
	if err != nil {
		return Standing{}, err
	}
	if MayKeep(c) == nil {
		standing, err := s.Look(ctx, c, d)
		if standing.Foreign {
			return Standing{}, err
		}
		return standing, err
	}
	if isOurs && d.Attached {
		d, err = s.Documents.Update(ctx, c, d.ID, document.Edit{Visibility: access.Leadership})
		if err != nil {
			return Standing{}, err
		}
	}
	if d.Label.Visibility == access.Private {
		return Standing{Document: d, Summary: summary, Offer: summary.Suggested}, nil
	}
	return s.Look(ctx, leadership, d)
}

// summarise recognises a file that need not be stored.
func (s *Store) summarise(ctx context.Context, c access.Clearance, name string, data []byte) (book.Summary, error) {
	var summary book.Summary
	profile, _ := s.Company.Profile(c) // as in Books
	err := s.Reader.UseSheets(ctx, name, data, func(sheets []extract.Sheet) error {
		file := recognise.File{Name: name, Sheets: sheets, MonthFirst: profile.CurrencyCode() == "USD"}
		summary = recognise.Read(file).Summary()
		return nil
	})
	if _, isUnreadable := fault.Message(err); isUnreadable {
		return book.Summary{}, nil // a picture, say
	}
	return summary, err
}

// isCompany reports whether an entity is the company, or one that its books already have.
func (s *Store) isCompany(ctx context.Context, c access.Clearance, entity string) (bool, error) {
	profile, _ := s.Company.Profile(c) // as in Books
	names := []string{profile.Name}
	files, err := s.files(ctx, c)
	for _, f := range files {
		names = append(names, cmp.Or(f.Entity, f.Summary.Entity))
	}
	return entity != "" &&
		slices.ContainsFunc(names, func(name string) bool { return book.SameEntity(name, entity) }), err
}

// keepOutsiders stores the report of a contact, such as an accountant, whose attachments are otherwise only read.
// Its name says where it came from, which also keeps it from becoming a version of one of the company's files.
func (s *Store) keepOutsiders(
	ctx context.Context, c access.Clearance, sender people.Person, name string, data []byte,
) (Standing, error) {
	extension := path.Ext(name)
	from := strings.NewReplacer("/", " ", `\`, " ").Replace(sender.Name)
	stem, today := strings.TrimSuffix(name, extension), s.Clock.Now().UTC().Format(time.DateOnly)
	receipt, err := s.Documents.Put(ctx, c, document.Upload{
		Name:       fmt.Sprintf("%s (mailed by %s, %s)%s", stem, from, today, extension),
		Data:       data,
		Visibility: access.Leadership,
		Tainted:    true,
	})
	if err != nil {
		return Standing{}, err
	}
	return s.Look(ctx, c, receipt.Document)
}
