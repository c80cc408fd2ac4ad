package source

import (
	"context"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
)

// forgetDigest keeps a row that has changed from being found again by what it was.
const forgetDigest = `digest = CAST(id AS TEXT)`

// madeFrom returns the records that the source is a copy or a result of.
func (s Source) madeFrom() []lineage.Ref {
	origin, known := lineage.ParseRef(s.Origin)
	switch {
	case !known:
		return s.From
	case origin.Kind == lineage.Document:
		origin = origin.At(s.Version)
	case s.Kind == Conversation && s.Version != 0: // a recalled answer has its turn's id as its version
		origin = lineage.Answer.Ref(s.Version)
	}
	return append(slices.Clone(s.From), origin)
}

// describe lists only results. A passage is a part of what it was copied from.
func (s *Store) describe(ctx context.Context, _ access.Clearance, ref lineage.Ref) (lineage.Record, error) {
	record := lineage.Record{Link: "/app/sources/S" + ref.ID, MayErase: true}
	err := s.db.QueryRow(ctx, `SELECT kind, title, label FROM sources
		WHERE id = $1 AND NOT deleted AND kind IN ('calculation', 'query', 'chart')`, ref.Number()).
		Scan(&record.Name, &record.Title, &record.Label)
	return record, db.IfNoRows(err, fault.ErrNotFound)
}

func relabel(ctx context.Context, tx *db.Tx, ref lineage.Ref, label access.Label) error {
	_, err := tx.Exec(ctx, `UPDATE sources SET label = $2, `+forgetDigest+` WHERE id = $1`, ref.Number(), label)
	return err
}

// erase blanks a source. Its id remains, so that an old citation says what happened.
func erase(ctx context.Context, tx *db.Tx, ref lineage.Ref) error {
	_, err := tx.Exec(ctx, `UPDATE sources SET deleted = TRUE, title = 'Deleted', location = '', url = '', body = '', data = '',
		`+forgetDigest+` WHERE id = $1`, ref.Number())
	return err
}

// correct marks a source that was read straight from an outdated record.
func (s *Store) correct(ctx context.Context, tx *db.Tx, ref lineage.Ref, outdated []lineage.Ref) error {
	inputs, err := s.graph.Inputs(ctx, tx, ref)
	direct := slices.ContainsFunc(inputs, func(in lineage.Input) bool { return slices.Contains(outdated, in.Ref) })
	if err != nil || !direct {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE sources SET superseded = TRUE WHERE id = $1`, ref.Number())
	return err
}

// Restrict narrows a source to the audience of a label, and with it all that was made from it.
func (s *Store) Restrict(ctx context.Context, tx *db.Tx, src Source, to access.Label) error {
	ref := lineage.Source.Ref(src.ID)
	label, err := s.graph.Relabel(ctx, tx, ref, src.Label.Join(to.Audience()))
	if err != nil {
		return err
	}
	return relabel(ctx, tx, ref, label)
}
