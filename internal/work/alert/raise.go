package alert

import (
	"context"
	"fmt"

	"github.com/cabinet/cabinet/internal/platform/db"
)

// Raise stores an alert that code has found and worded, and tells those who may see it. No model judges it.
// One with the source and the external id of an earlier one is dropped.
func (s *Service) Raise(ctx context.Context, tx *db.Tx, a Alert) (Receipt, error) {
	if err := tx.Lock(ctx, "alerts"); err != nil {
		return Receipt{}, err
	}
	receipt, err := s.Adopt(ctx, tx, a)
	if err != nil || receipt.Duplicate {
		return receipt, err
	}
	// Its inputs may have narrowed its label.
	if a.Label, err = s.Lineage.Label(ctx, tx, Alert{ID: receipt.ID}.Ref()); err != nil {
		return receipt, err
	}
	a.ID = receipt.ID
	if err := s.relabel(ctx, tx, a.Ref(), a.Label); err != nil {
		return receipt, err
	}
	s.record(ctx, tx, a, a.Source, string(Unread))
	return receipt, s.hold(ctx, tx, a)
}

// Resolve closes an alert whose matter has been settled, unless it is closed or gone.
func (s *Service) Resolve(ctx context.Context, tx *db.Tx, id int64, actor string) error {
	if err := tx.Lock(ctx, "alerts"); err != nil {
		return err
	}
	found, err := where(ctx, tx, isOpen+` AND id = $1`, id)
	if err != nil || len(found) == 0 {
		return err
	}
	a := found[0]
	a.Status = Resolved
	s.record(ctx, tx, a, actor, string(Resolved))
	return save(ctx, tx, a)
}

// Page returns the path of the page on which the matter of one of Cabinet's own alerts is settled, or nothing.
func (a Alert) Page() string {
	var id, count int64
	if _, err := fmt.Sscanf(a.ExternalID, "%d/%d", &id, &count); err != nil || a.Source != "decision" {
		return ""
	}
	return fmt.Sprint("/app/decisions/decisions/", id)
}
