package search

import (
	"context"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/db"
)

// AddMessage indexes the next message of the conversation that is the item's
// origin. Ref is the message's id and Location its speaker. The message is also
// found by its speaker, its date, and the words of the messages around it.
func (x *Index) AddMessage(ctx context.Context, tx *db.Tx, message Item) error {
	message.Kind = Conversations
	message.Context = strings.TrimSpace(message.Location + "\n" + message.Context)
	if !message.Date.IsZero() {
		message.Context += message.Date.Format("\n2 January 2006")
	}
	return x.Add(ctx, tx, Split(message))
}

// Holds reports whether an origin has a passage with exactly this text.
func (x *Index) Holds(ctx context.Context, q db.Querier, origin, text string) (found bool, err error) {
	err = q.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM search_passages WHERE origin = $1 AND body = $2)`, origin, strings.TrimSpace(text)).Scan(&found)
	return found, err
}
