package document

import (
	"context"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
)

// refs returns the references to this version and all before it, the oldest first.
func (d Document) refs() []lineage.Ref {
	refs := make([]lineage.Ref, d.Version)
	for i := range refs {
		refs[i] = d.Ref().At(int64(i + 1))
	}
	return refs
}

// deletable returns a document that the clearance may delete.
func deletable(ctx context.Context, q db.Querier, c access.Clearance, id int64) (Document, error) {
	d, err := byID(ctx, q, c, id)
	if err != nil {
		return d, err
	}
	if err := mayManage(c, d); err != nil {
		return d, err
	}
	// Uploading a version of a shared file does not give the right to erase its past.
	first, err := firstVersion(ctx, q, id)
	if err == nil && mayManage(c, first) != nil {
		err = fault.Forbidden("Only leadership can delete %s, since someone else uploaded it first.", d.Name)
	}
	return d, err
}

// Deletion says what Delete would erase and keep, with the same arguments.
func (s *Store) Deletion(ctx context.Context, c access.Clearance, id int64, also ...string) (lineage.Plan, error) {
	d, err := deletable(ctx, s.db, c, id)
	if err != nil {
		return lineage.Plan{}, err
	}
	return s.graph.Plan(ctx, c, d.refs(), also)
}

// Delete erases a document with all its versions, what used it, and the records that are ticked as in lineage.Graph.Plan.
func (s *Store) Delete(ctx context.Context, c access.Clearance, id int64, also ...string) error {
	d, err := deletable(ctx, s.db, c, id)
	if err != nil {
		return err
	}
	ticked, err := s.graph.Ticked(ctx, c, d.refs(), also)
	if err != nil {
		return err
	}
	return s.write(ctx, func(tx *db.Tx) error {
		d, err := deletable(ctx, tx, c, id) // it may have got another version since
		if err != nil {
			return err
		}
		if err := s.remove(ctx, tx, d); err != nil {
			return err
		}
		return s.graph.Delete(ctx, tx, slices.Concat(d.refs(), ticked)...)
	})
}

func (s *Store) remove(ctx context.Context, tx *db.Tx, d Document) error {
	if err := s.index.Remove(ctx, tx, d.Origin()); err != nil {
		return err
	}
	if err := s.notify(ctx, tx, Change{Kind: Removed, Document: d}); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `DELETE FROM documents WHERE id = $1`, d.ID)
	return err
}

// currentAt returns the document whose current version the reference names, whoever may see it.
func currentAt(ctx context.Context, q db.Querier, ref lineage.Ref) (Document, error) {
	d, err := scan(q.QueryRow(ctx, selectCurrent+`d.id = $1 AND v.version = $2`, ref.Number(), ref.Version))
	return d, orMissing(err)
}

// describe lists a document that goes with something else, as an attachment does with its conversation.
func (s *Store) describe(ctx context.Context, c access.Clearance, ref lineage.Ref) (lineage.Record, error) {
	d, err := currentAt(ctx, s.db, ref)
	return lineage.Record{
		Name: "document", Title: d.Name, Link: "/app/documents/" + ref.ID, Label: d.Label, MayErase: mayManage(c, d) == nil,
	}, err
}

// erase removes such a document, with its earlier versions.
func (s *Store) erase(ctx context.Context, tx *db.Tx, ref lineage.Ref) error {
	if err := tx.Lock(ctx, "documents"); err != nil {
		return err
	}
	d, err := currentAt(ctx, tx, ref)
	if err != nil {
		return fault.UnlessGone(err)
	}
	if err := s.remove(ctx, tx, d); err != nil {
		return err
	}
	return s.graph.Delete(ctx, tx, d.refs()[:d.Version-1]...)
}
