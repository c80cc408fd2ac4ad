package recall

import (
	"context"
	"net/url"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// describe lists an answer under its question. A consultation or a workflow's step is only the working of something else.
func (a *Archive) describe(ctx context.Context, by access.Clearance, ref lineage.Ref) (lineage.Record, error) {
	const longestTitle = 140
	t, err := a.Conversations.LoadTurn(ctx, a.DB, ref.Number())
	if err != nil {
		return lineage.Record{}, err
	}
	c, err := a.Conversations.Load(ctx, a.DB, t.ConversationID)
	if err != nil {
		return lineage.Record{}, err
	}
	if c.Kind == conversation.Consult || t.Owner.RunID != "" || t.Answer == "" {
		return lineage.Record{}, fault.ErrNotFound
	}
	record := lineage.Record{Name: "answer", Title: untrusted.Line(t.Input, longestTitle), Label: t.Label}
	if t.Options.Machine {
		record.Title = untrusted.Line(t.Answer, longestTitle)
	}
	if c.Kind == conversation.Chat {
		record.Link = "/app/chat/" + url.PathEscape(c.ID)
	}
	record.MayErase = c.PersonID == by.PersonID || by.Level >= access.LevelLeadership
	return record, nil
}

// change runs fn on a turn whose conversation is locked, unless the turn is gone.
func (a *Archive) change(ctx context.Context, tx *db.Tx, ref lineage.Ref, fn func(conversation.Conversation, conversation.Turn) error) error {
	var c conversation.Conversation
	t, err := a.Conversations.LoadTurn(ctx, tx, ref.Number())
	if err == nil {
		c, err = a.Conversations.Lock(ctx, tx, t.ConversationID)
	}
	if err == nil && !t.Finished() {
		t, err = a.Conversations.LoadTurn(ctx, tx, t.ID) // it may have finished while the lock was awaited
	}
	if err != nil {
		return fault.UnlessGone(err)
	}
	return fn(c, t)
}

func (a *Archive) relabel(ctx context.Context, tx *db.Tx, turnRef lineage.Ref, label access.Label) error {
	return a.change(ctx, tx, turnRef, func(c conversation.Conversation, t conversation.Turn) error {
		if err := a.Conversations.Relabel(ctx, tx, c, t.ID, label); err != nil {
			return err
		}
		origin := conversation.Origin(c.ID)
		if label.LocalOnly != t.Label.LocalOnly { // the conversation itself may have been marked
			speaker, _ := a.People.Get(ctx, t.PersonID) // a stranger is nobody
			if err := a.Search.RelabelPart(ctx, tx, origin, ref(t.ID, question), questionLabel(c, t, speaker)); err != nil {
				return err
			}
		}
		if err := a.Search.RelabelPart(ctx, tx, origin, ref(t.ID, answer), label); err != nil {
			return err
		}
		return a.Audit.Relabel(ctx, tx, c.ID, t.ID, label)
	})
}

func (a *Archive) erase(ctx context.Context, tx *db.Tx, turnRef lineage.Ref) error {
	return a.change(ctx, tx, turnRef, func(c conversation.Conversation, t conversation.Turn) error {
		if err := a.Conversations.Erase(ctx, tx, t); err != nil {
			return err
		}
		return a.Search.Remove(ctx, tx, conversation.Origin(c.ID), ref(t.ID, answer))
	})
}

// tidy takes what was deleted out of the working of every turn whose prompt held it.
func (a *Archive) tidy(ctx context.Context, holders, gone []lineage.Ref) error {
	sources := map[int64]bool{}
	for _, id := range lineage.Source.Numbers(gone) {
		sources[id] = true
	}
	spans, err := a.Conversations.Spans(ctx, lineage.Answer.Numbers(holders))
	if err != nil {
		return err
	}
	for _, span := range spans {
		if err := a.Conversations.Scrub(ctx, span, sources); err != nil {
			return err
		}
		err := a.DB.Write(ctx, func(tx *db.Tx) error {
			if err := a.Ledger.ForgetInputs(ctx, tx, span.ConversationID, span.First, span.Last); err != nil {
				return err
			}
			return a.Audit.EraseInputs(ctx, tx, span.ConversationID, span.First, span.Last)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *Archive) eraseConversation(ctx context.Context, tx *db.Tx, ref lineage.Ref) error {
	if err := a.Conversations.Remove(ctx, tx, ref.ID); err != nil {
		return err
	}
	if err := a.Search.Remove(ctx, tx, conversation.Origin(ref.ID)); err != nil {
		return err
	}
	if err := a.Documents.Untie(ctx, tx, ref.ID); err != nil {
		return err
	}
	if err := a.Memories.Detach(ctx, tx, ref.ID); err != nil {
		return err
	}
	return a.Audit.Erase(ctx, tx, ref.ID)
}
