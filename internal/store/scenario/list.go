package scenario

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/document"
)

// List returns the scenarios that the clearance may see, without their results, the newest first.
// With a document's id it returns only those of that workbook, in any version.
func (s *Store) List(ctx context.Context, c access.Clearance, documentID int64) ([]Scenario, error) {
	all, err := s.find(ctx, c, `TRUE`)
	return slices.DeleteFunc(all, func(sc Scenario) bool { return documentID != 0 && sc.Document.ID != documentID }), err
}

// Get returns a scenario with its results.
func (s *Store) Get(ctx context.Context, c access.Clearance, id int64) (Scenario, error) {
	sc, err := s.head(ctx, c, id)
	if err != nil {
		return Scenario{}, err
	}
	err = s.DB.QueryRow(ctx, `SELECT result FROM scenarios WHERE id = $1`, id).Scan(db.JSON(&sc.Result))
	return sc, err
}

func (s *Store) head(ctx context.Context, c access.Clearance, id int64) (Scenario, error) {
	found, err := s.find(ctx, c, `s.id = $1`, id)
	if err != nil {
		return Scenario{}, err
	}
	if len(found) == 0 {
		return Scenario{}, fault.NotFound("There is no scenario %d, or it is not shared with you.", id)
	}
	return found[0], nil
}

func (s *Store) find(ctx context.Context, c access.Clearance, condition string, args ...any) ([]Scenario, error) {
	all, err := db.All(ctx, s.DB, func(row db.Row) (sc Scenario, err error) {
		err = row.Scan(&sc.ID, &sc.Name, &sc.Summary, &sc.EarlierID, &sc.AuthorID, &sc.ownLabel, db.Time(&sc.Date),
			&sc.Document.VersionID)
		return sc, err
	}, `
		SELECT s.id, s.name, s.summary, s.earlier_id, s.author_id, s.label, s.made_at, s.version_id
		FROM scenarios s WHERE `+condition+` AND `+c.SQL("s")+` ORDER BY s.id DESC`, args...)
	if err != nil {
		return nil, err
	}
	versions := map[int64]document.Document{}
	for i, sc := range all {
		d, known := versions[sc.Document.VersionID]
		if !known {
			d, err = s.Documents.ByVersionID(ctx, c, sc.Document.VersionID)
			if errors.Is(err, fault.ErrNotFound) {
				d = document.Document{}
			} else if err != nil {
				return nil, err
			}
			versions[sc.Document.VersionID] = d
		}
		all[i].Document, all[i].Label = d, d.HiddenLabel().Join(sc.ownLabel)
	}
	unseen := func(sc Scenario) bool { return sc.Document.ID == 0 || !c.Sees(sc.Document.HiddenLabel()) }
	return slices.DeleteFunc(all, unseen), nil
}

func (s *Store) changeable(ctx context.Context, c access.Clearance, id int64) (Scenario, error) {
	sc, err := s.Get(ctx, c, id)
	if err == nil && !sc.MayChange(c) {
		err = fault.Forbidden(
			"Only leadership, or whoever made this scenario, can change or delete it. Make one of your own.",
		)
	}
	return sc, err
}

// Delete removes a scenario. Answers that cite its results keep their own copies.
func (s *Store) Delete(ctx context.Context, c access.Clearance, id int64) error {
	sc, err := s.changeable(ctx, c, id)
	if err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *db.Tx) error { return s.Lineage.Delete(ctx, tx, sc.Ref()) })
}

func (s *Store) describe(ctx context.Context, c access.Clearance, ref lineage.Ref) (lineage.Record, error) {
	sc := Scenario{ID: ref.Number()}
	var versionID int64
	err := s.DB.QueryRow(ctx, `SELECT name, author_id, label, version_id FROM scenarios WHERE id = $1`, sc.ID).
		Scan(&sc.Name, &sc.AuthorID, &sc.ownLabel, &versionID)
	if err != nil {
		return lineage.Record{}, db.IfNoRows(err, fault.ErrNotFound)
	}
	workbooks, err := document.Heads(ctx, s.DB, versionID)
	if len(workbooks) == 0 {
		return lineage.Record{}, cmp.Or(err, fault.ErrNotFound)
	}
	label := workbooks[0].Label.Join(sc.ownLabel)
	if _, unseen := s.head(ctx, c, sc.ID); unseen != nil {
		label = label.Join(access.Label{Visibility: access.Leadership}) // as hidden sheets keep it from the team
	}
	return lineage.Record{
		Name:     "scenario",
		Title:    sc.Name,
		Link:     sc.Path(),
		Label:    label,
		MayErase: sc.MayChange(c),
	}, nil
}

func relabel(ctx context.Context, tx *db.Tx, ref lineage.Ref, label access.Label) error {
	_, err := tx.Exec(ctx, `UPDATE scenarios SET label = $2 WHERE id = $1`, ref.Number(), label)
	return err
}

func erase(ctx context.Context, tx *db.Tx, ref lineage.Ref) error {
	_, err := tx.Exec(ctx, `DELETE FROM scenarios WHERE id = $1`, ref.Number())
	return err
}
