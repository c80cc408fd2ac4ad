//go:build unix

package main

import (
	"context"
	"fmt"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

// chatting indexes the corpus as the owner's finished turns, each line beginning with its speaker's name.
// In pairs, every second line is the answer to the one before. Otherwise every answer is "Noted.".
func chatting(pairs bool) func(context.Context, *product, dataset) error {
	return func(ctx context.Context, p *product, set dataset) error {
		owner, err := p.People.Owner(ctx)
		if err != nil {
			return err
		}
		c := conversation.Conversation{ID: "bench", Kind: conversation.Chat, Agent: "executive", PersonID: owner.ID, Label: access.PrivateTo(owner.ID)}
		rest := set.corpus
		p.lines = map[string]string{}
		next := func(turnID int64, part string) string {
			l := rest[0]
			rest, p.lines[fmt.Sprint(turnID, ":", part)] = rest[1:], l.ID
			return l.Title + ": " + l.Text
		}
		return p.DB.Write(ctx, func(tx *db.Tx) (err error) {
			for id := int64(1); len(rest) > 0 && err == nil; id++ {
				t := conversation.Turn{ID: id, PersonID: owner.ID, Status: conversation.Done, CreatedAt: p.Clock.Now(), Input: next(id, "question"), Answer: "Noted."}
				if pairs && len(rest) > 0 {
					t.Answer = next(id, "answer")
				}
				err = p.Recall.Index(ctx, tx, c, t)
			}
			return err
		})
	}
}
