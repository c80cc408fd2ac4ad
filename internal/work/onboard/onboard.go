// Package onboard gets to know a company, by an interview with a model or by a
// form of twelve steps. Neither changes the company until its last step, and no
// error repeats what was typed, since that holds revenue and runway.
package onboard

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/extract"
)

// sessionLife is how long an untouched interview or form is kept.
const sessionLife = 7 * 24 * time.Hour

// A Service runs interviews and forms, for the owner alone.
type Service struct {
	DB      *db.DB
	Clock   clockwork.Clock
	People  *people.Store
	Company *company.Store
	Reader  *extract.Reader
	Model   llm.Completer
	Models  func() []string // the interviewer's, the preferred one first
}

// A session is a stored interview or form.
type session struct {
	id      string
	kind    string
	ownerID int64
	version int64 // 0 until it is stored
	saved   bool
}

func mayOnboard(by people.Person) error {
	if by.Role != access.RoleOwner {
		return fault.Forbidden("Only the owner can set up the company.")
	}
	return nil
}

func newSession(by people.Person, kind string) (session, error) {
	return session{id: strings.ToLower(rand.Text()), kind: kind, ownerID: by.ID}, mayOnboard(by)
}

func (s *Service) load(ctx context.Context, by people.Person, kind, id string, state any) (session, error) {
	found := session{id: id, kind: kind}
	err := s.DB.QueryRow(ctx, `SELECT state, version, saved, `+access.OwnerSQL("onboardings")+` FROM onboardings
		WHERE id = $1 AND kind = $2 AND expires_at > $3 AND `+by.Clearance().SQL("onboardings"), id, kind, s.Clock.Now(),
	).Scan(db.JSON(state), &found.version, &found.saved, &found.ownerID)
	return found, db.IfNoRows(err, fault.NotFound("There is no such %s, or it has expired. Start a new one.", kind))
}

// Unfinished returns the id of the person's latest interview, or nothing if that was saved or there is none.
func (s *Service) Unfinished(ctx context.Context, by people.Person) (id string, err error) {
	var saved bool
	err = s.DB.QueryRow(ctx, `SELECT id, saved FROM onboardings WHERE kind = 'interview' AND expires_at > $1
		AND `+by.Clearance().SQL("onboardings")+` ORDER BY expires_at DESC, saved DESC LIMIT 1`, s.Clock.Now()).Scan(&id, &saved)
	if saved || errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return id, err
}

// store writes the session, and in the same transaction the company, if there is a result.
func (s *Service) store(ctx context.Context, at session, state any, result *commit) (p company.Profile, err error) {
	now := s.Clock.Now()
	err = s.DB.Write(ctx, func(tx *db.Tx) error {
		if _, err := tx.Exec(ctx, `DELETE FROM onboardings WHERE expires_at <= $1`, now); err != nil {
			return err
		}
		stored, err := tx.Exec(ctx, `INSERT INTO onboardings (id, kind, state, version, saved, expires_at, label)
			VALUES ($1, $2, $3, $4, $5, $6, $7)
			ON CONFLICT (id) DO UPDATE SET state = $3, version = $4, saved = $5, expires_at = $6 WHERE onboardings.version = $8`,
			at.id, at.kind, db.JSON(state), at.version+1, result != nil, now.Add(sessionLife), access.PrivateTo(at.ownerID), at.version)
		switch {
		case err != nil:
			return err
		case stored == 0:
			return fault.Conflict("This %s moved on while the request was running. Load it again.", at.kind)
		case result != nil:
			p, err = result.write(ctx, tx)
		}
		return err
	})
	return p, err
}
