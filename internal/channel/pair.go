package channel

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

// IssueCode returns a code that, sent to any bot within an hour, makes its sender known as this person. It works once.
func (h *Hub) IssueCode(ctx context.Context, personID int64) (code string, expires time.Time, err error) {
	person, err := h.People.Get(ctx, personID)
	if err != nil {
		return "", expires, err
	} else if person.Archived {
		return "", expires, fault.Conflict("This person is archived. Restore them first.")
	}
	random := rand.Text()
	code, expires = "PAIR-"+random[:5]+"-"+random[5:10], h.Clock.Now().Add(time.Hour)
	err = h.DB.Write(ctx, func(tx *db.Tx) error {
		if _, err := tx.Exec(ctx, `DELETE FROM pairing_codes WHERE expires_at <= $1`, h.Clock.Now()); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `INSERT INTO pairing_codes (digest, person_id, expires_at) VALUES ($1, $2, $3)`, digest(code), personID, expires)
		return err
	})
	return code, expires, err
}

// digest forgives letter case, and the digits that a code never has but its letters look like.
func digest(code string) string {
	return access.Digest(strings.NewReplacer("0", "O", "1", "I", "8", "B").Replace(strings.ToUpper(code)))
}

var pairingLine = regexp.MustCompile("(?i)^\\s*(?:/?(?:start|pair)\\s+)?[`*]*(PAIR-\\w{5}-\\w{5})[`*]*\\s*$")

func pairingCode(a arrival) (string, bool) {
	m := pairingLine.FindStringSubmatch(a.Text)
	if m == nil || a.Unverified || a.Mute {
		return "", false
	}
	return m[1], true
}

// pair uses up a code. One that a room has seen is used up without effect.
func (h *Hub) pair(ctx context.Context, a arrival, code string) error {
	var id int64
	err := h.DB.Write(ctx, func(tx *db.Tx) error {
		return tx.QueryRow(ctx, `DELETE FROM pairing_codes WHERE digest = $1 AND expires_at > $2 RETURNING person_id`, digest(code), h.Clock.Now()).Scan(&id)
	})
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return h.turnAway(ctx, a, "That code is wrong, used or expired. Ask for a new one.")
	case err != nil:
		return err
	case a.Room != nil:
		return h.reply(ctx, a, "Others have seen that code, so it no longer works. Ask for a new one, and send it to me in a direct message.")
	}
	var person people.Person
	if err = h.People.Link(ctx, id, a.From.Channel, a.Sender); err == nil {
		person, err = h.People.Get(ctx, id)
	}
	if text, forUser := fault.Message(err); forUser {
		return h.turnAway(ctx, a, text)
	} else if err != nil {
		return err
	}
	h.Bus.Publish(Topic, access.PrivateTo(person.ID), nil)
	return h.markHandled(ctx, a, func(tx *db.Tx) error {
		h.record(ctx, tx, a, "paired", Heard{Person: person, Label: access.Label{Visibility: access.Leadership}})
		return h.say(ctx, tx, a, "", "Paired: I now know you here as "+person.Name+". Ask me anything, or send /help.")
	})
}

// CodeRows are the pairing codes that have not been used.
var CodeRows = db.Revocable{
	List: `SELECT digest, person_id FROM pairing_codes`,
	End:  `DELETE FROM pairing_codes WHERE digest = $1`,
}
