package alert

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

// Ref names the alert in the lineage graph.
func (a Alert) Ref() lineage.Ref { return lineage.Alert.Ref(a.ID) }

// link records what a stored event reports on.
func (s *Service) link(ctx context.Context, tx *db.Tx, id int64, e Event) error {
	from := lineage.Used(e.MadeFrom...)
	if e.ConversationID != "" {
		from = append(from, lineage.Used(conversation.Ref(e.ConversationID))...)
	}
	label, err := s.Lineage.Add(ctx, tx, lineage.Node{Ref: lineage.Alert.Ref(id), Label: e.Label}, from...)
	if err != nil || label == e.Label {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE alerts SET label = $2 WHERE id = $1`, id, label)
	return err
}

// describe leaves out the events that became no alert.
func (s *Service) describe(ctx context.Context, _ access.Clearance, ref lineage.Ref) (lineage.Record, error) {
	a, err := first(where(ctx, s.DB, `id = $1 AND `+isAlert, ref.Number()))
	return lineage.Record{Name: "alert", Title: a.Title(), Link: "/app/alerts", Label: a.Label, MayErase: true}, err
}

func (s *Service) relabel(ctx context.Context, tx *db.Tx, ref lineage.Ref, label access.Label) error {
	if err := s.announceChange(ctx, tx, ref); err != nil {
		return err
	}
	s.announce(tx, label, Change{ID: ref.Number()})
	_, err := tx.Exec(ctx, `UPDATE alerts SET label = $2 WHERE id = $1`, ref.Number(), label)
	return err
}

func (s *Service) erase(ctx context.Context, tx *db.Tx, ref lineage.Ref) error {
	if err := s.announceChange(ctx, tx, ref); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `DELETE FROM alerts WHERE id = $1`, ref.Number())
	return err
}

// announceChange locks the alerts, and tells those who see one now that it is about to change.
func (s *Service) announceChange(ctx context.Context, tx *db.Tx, ref lineage.Ref) error {
	if err := tx.Lock(ctx, "alerts"); err != nil {
		return err
	}
	found, err := where(ctx, tx, `id = $1`, ref.Number())
	for _, a := range found {
		s.announce(tx, a.Label, Change{ID: a.ID})
	}
	return err
}
