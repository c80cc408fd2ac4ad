package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/render"
	"github.com/cabinet/cabinet/internal/work/publish/proof"
)

// A File is a deliverable as a recipient gets it.
type File struct {
	Name string
	render.File
}

// Export renders a document with the evidence that its sender has not withheld, as far as the clearance may see that.
func (s *Service) Export(ctx context.Context, c access.Clearance, doc Document, format string) (File, error) {
	p, err := s.Proof(ctx, c, doc)
	if err != nil {
		return File{}, err
	}
	return s.render(ctx, doc, p, format)
}

// Proof returns the evidence that an export of the document would have now.
func (s *Service) Proof(ctx context.Context, c access.Clearance, doc Document) (proof.Proof, error) {
	r, err := s.rootsOf(ctx, doc)
	if err != nil {
		return proof.Proof{}, err
	}
	return s.prove(ctx, c, doc, r, deliverable.Edition{Disclosure: doc.Deliverable.Disclosure, Audiences: r.labels})
}

// Disclose changes which evidence recipients get. Withholding takes effect in live links too.
func (s *Service) Disclose(ctx context.Context, by people.Person, id string, edit func(*deliverable.Disclosure)) error {
	return s.change(ctx, by, id, "Chose a deliverable's evidence", func(tx *db.Tx, d *deliverable.Deliverable) error {
		edit(&d.Disclosure)
		return s.Store.Save(ctx, tx, *d)
	})
}

// freeze returns a document as an edition, which is yet to be stored.
func (s *Service) freeze(ctx context.Context, personID int64, doc Document) (deliverable.Edition, error) {
	r, err := s.rootsOf(ctx, doc)
	return deliverable.Edition{
		DeliverableID: doc.Deliverable.ID, Version: doc.Number, PersonID: personID,
		Disclosure: doc.Deliverable.Disclosure, Audiences: r.labels,
	}, err
}

// ExportEdition renders an edition, without any evidence that has been withheld, restricted or deleted since.
// It finds nothing once whoever handed it out may no longer read it.
func (s *Service) ExportEdition(ctx context.Context, e deliverable.Edition, format string) (File, error) {
	sender, err := s.People.Get(ctx, e.PersonID)
	if err != nil {
		return File{}, err
	}
	doc, err := s.Read(ctx, sender.Clearance(), e.DeliverableID, e.Version)
	if err != nil {
		return File{}, err
	}
	// Its reader learns that a figure is out of date. The new value is for the sender to give.
	for i := range doc.Report.Figures {
		doc.Report.Figures[i].Now = ""
	}
	now := doc.Deliverable.Disclosure
	e.Disclosure = deliverable.Disclosure{
		WithholdAll: e.Disclosure.WithholdAll || now.WithholdAll,
		Withheld:    slices.Concat(e.Disclosure.Withheld, now.Withheld),
		WithRows: slices.DeleteFunc(slices.Clone(e.Disclosure.WithRows), func(key string) bool {
			return !slices.Contains(now.WithRows, key)
		}),
	}
	r, err := s.rootsOf(ctx, doc)
	if err != nil {
		return File{}, err
	}
	p, err := s.prove(ctx, sender.Clearance(), doc, r, e)
	if err != nil {
		return File{}, err
	}
	return s.render(ctx, doc, p, format)
}

func (s *Service) prove(ctx context.Context, c access.Clearance, doc Document, r roots, e deliverable.Edition) (proof.Proof, error) {
	author, _ := s.People.Get(ctx, doc.Deliverable.AuthorID) // an imported run may have none
	m := proof.Material{
		Text: doc.Text, Report: doc.Report, Disclosure: e.Disclosure,
		Sources: map[int64]proof.Source{}, Files: map[lineage.Ref]proof.File{},
		StatedBy: func(f figure.Figure) string {
			statement, _ := statementFor(doc.Text, f, doc.Basis.Statements)
			if f.Fact != nil && f.Fact.ConfirmedBy != "" {
				return f.Fact.ConfirmedBy
			}
			return cmp.Or(statement.By, author.Name, "the author")
		},
		Count: func(fact source.Fact) int { return doc.Counts[countKey(fact)] },
		Rows:  func(fact source.Fact) ([]string, [][]string) { return s.rowsOf(ctx, doc, fact) },
	}
	for _, ref := range r.documents() {
		if r.takenBack(ref, e.Audiences) {
			continue
		}
		file, err := s.fileOf(ctx, c, ref)
		if err == nil {
			m.Files[ref] = file
		} else if !errors.Is(err, fault.ErrNotFound) {
			return proof.Proof{}, err
		}
	}
	for _, src := range doc.Sources {
		shown := proof.Source{Source: src}
		for _, ref := range r.behind[src.ID] {
			if file, isFile := m.Files[ref]; isFile {
				shown.Files = append(shown.Files, file)
			}
		}
		if !slices.ContainsFunc(r.behind[src.ID], func(ref lineage.Ref) bool { return r.takenBack(ref, e.Audiences) }) {
			m.Sources[src.ID] = shown
		}
	}
	return proof.Build(m), nil
}

// fileOf names a version of a document, with the date that it gives itself or else that of its arrival.
func (s *Service) fileOf(ctx context.Context, c access.Clearance, ref lineage.Ref) (proof.File, error) {
	d, err := s.Documents.Version(ctx, c, ref.Number(), ref.Version)
	if err != nil {
		return proof.File{}, err
	}
	opening, err := s.Documents.Parts(ctx, c, d, false, 1, 1)
	date := cmp.Or(proof.OwnDate(extract.Join(opening)), "received "+d.Date.Format("2 January 2006"))
	return proof.File{Name: d.Name, Date: date}, err
}

// rowsOf returns the rows behind a total, if its query still finds as many as it covered.
func (s *Service) rowsOf(ctx context.Context, doc Document, fact source.Fact) (columns []string, rows [][]string) {
	total, ok := totalOf(fact, doc.Sources)
	if !ok {
		return nil, nil
	}
	sql, extra := total.RowsSQL()
	result := s.query(ctx, doc.Deliverable.Clearance(), sql)
	if len(result.Rows) == 0 || len(result.Rows) != doc.Counts[countKey(fact)] {
		return nil, nil
	}
	for _, name := range result.Columns[extra:] {
		name, _, _ = strings.Cut(name, ":") // SQLite numbers a name that is selected twice
		columns = append(columns, strings.ReplaceAll(name, "_", " "))
	}
	for _, row := range result.Rows {
		rows = append(rows, row[extra:])
	}
	return columns, rows
}

func (s *Service) render(ctx context.Context, doc Document, p proof.Proof, format string) (File, error) {
	brand, err := s.Brand(ctx)
	if err != nil {
		return File{}, err
	}
	document := render.Document{
		Title: doc.Deliverable.Title, Date: doc.CreatedAt.In(s.Company.CompanyZone(ctx, s.DB)), Brand: brand,
		Markdown: doc.Text, Figures: p.Figures, Citations: p.Citations, Charts: p.Charts,
	}
	if doc.Report.NotReread {
		document.Remarks = []string{"The figures were checked against their sources by code, but not read a second time."}
	}
	rendered, err := render.Render(document, format)
	return File{Name: doc.FileName(format), File: rendered}, err
}

// FileName returns the name of the document's file in a format.
func (d Document) FileName(format string) string {
	return fmt.Sprintf("%s-v%d.%s", Slug(d.Deliverable.Title, "document"), d.Number, format)
}

// Slug makes a name fit for a file or a folder, or returns the fallback if it has no letters.
func Slug(name, fallback string) string {
	const longest = 40
	apart := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
	letters := []rune(strings.Join(strings.FieldsFunc(strings.ToLower(name), apart), "-"))
	return cmp.Or(string(letters[:min(len(letters), longest)]), fallback)
}

// Brand returns the company's name and look. Unless a paper size was chosen, it follows the company's currency.
func (s *Service) Brand(ctx context.Context) (render.Brand, error) {
	look, err := s.Store.Look(ctx)
	profile, _ := s.Company.Profile(access.Clearance{Level: access.LevelTeam}) // one that cannot be read gives no name
	usual := "A4"
	if slices.Contains([]string{"USD", "CAD", "MXN"}, profile.CurrencyCode()) {
		usual = "Letter"
	}
	return render.Brand{Company: profile.Name, Logo: look.Logo, Colour: look.Colour, Paper: cmp.Or(look.Paper, usual)}, err
}

// ChangeLook changes the logo, the colour or the paper of every file from now on.
func (s *Service) ChangeLook(ctx context.Context, edit func(*deliverable.Look)) error {
	look, err := s.Store.Look(ctx)
	if err != nil {
		return err
	}
	edit(&look)
	if err := render.CheckBrand(render.Brand{Logo: look.Logo, Colour: look.Colour, Paper: look.Paper}); err != nil {
		return err
	}
	return s.Store.SetLook(ctx, look)
}
