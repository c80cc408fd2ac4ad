package email

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/platform/db"
)

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}

// A cursor says how far a mailbox has been read.
type cursor struct {
	validity uint32
	last     imap.UID
	readAt   time.Time
	warning  string // what is wrong although the mailbox works
}

func (b *bot) mailboxKey() string { return digest(b.IMAP.Host, b.Username, b.Mailbox) }

func (b *bot) loadCursor(ctx context.Context) (c cursor, err error) {
	err = b.DB.QueryRow(ctx, `SELECT validity, last_uid, read_at, warning FROM mailboxes WHERE id = $1`, b.mailboxKey()).
		Scan(&c.validity, &c.last, db.Time(&c.readAt), &c.warning)
	return c, db.IfNoRows(err, nil)
}

func (b *bot) saveCursor(ctx context.Context, c cursor) error {
	_, err := b.DB.Exec(ctx, `INSERT INTO mailboxes (id, validity, last_uid, read_at, warning) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (id) DO UPDATE SET validity = $2, last_uid = $3, read_at = $4, warning = $5`,
		b.mailboxKey(), int64(c.validity), int64(c.last), c.readAt, c.warning)
	return err
}

// A letter is what a reply needs to know of a mail from or to someone on the roster.
type letter struct {
	id, person, thread string
	incoming           bool
	messageID, subject string
	references         []string
	buttons            []channel.Button
}

// findLetter returns the newest letter that meets a condition, or one without an id.
func (b *bot) findLetter(ctx context.Context, condition string, args ...any) (l letter, err error) {
	err = b.DB.QueryRow(ctx, `SELECT mail_id, thread, message_id, subject, refs, buttons FROM letters WHERE `+condition+` ORDER BY id DESC LIMIT 1`, args...).
		Scan(&l.id, &l.thread, &l.messageID, &l.subject, db.JSON(&l.references), db.JSON(&l.buttons))
	return l, db.IfNoRows(err, nil)
}

func (b *bot) saveLetter(ctx context.Context, l letter) error {
	now := b.Clock.Now()
	return b.DB.Write(ctx, func(tx *db.Tx) error {
		if _, err := tx.Exec(ctx, `DELETE FROM letters WHERE created_at < $1`, now.Add(-90*day)); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `INSERT INTO letters (mail_id, person, thread, incoming, message_id, subject, refs, buttons, created_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING`,
			l.id, l.person, l.thread, l.incoming, l.messageID, l.subject, db.JSON(l.references), db.JSON(l.buttons), now)
		return err
	})
}

// overCap reports whether a sender has written so often that they may be a machine which answers every answer.
func (b *bot) overCap(ctx context.Context, l letter) (bool, error) {
	const mostInAnHour, mostInADay = 30, 100
	var hourly, daily int
	now := b.Clock.Now()
	err := b.DB.QueryRow(ctx, `SELECT COUNT(CASE WHEN created_at > $3 THEN 1 END), COUNT(*) FROM letters
		WHERE person = $1 AND mail_id <> $2 AND incoming AND created_at > $4`, l.person, l.id, now.Add(-time.Hour), now.Add(-day)).Scan(&hourly, &daily)
	return hourly >= mostInAnHour || daily >= mostInADay, err
}

// sealer hides a renewed refresh token under the one in the settings, so that the database alone opens no mailbox.
func (b *bot) sealer() (cipher.AEAD, error) { return newSealer(b.OAuth.RefreshToken) }

func newSealer(secret string) (cipher.AEAD, error) {
	key := sha256.Sum256([]byte(secret))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// loadGrant returns the newest refresh token. Microsoft replaces it at each use, and lets the old ones lapse.
func (b *bot) loadGrant(ctx context.Context) (string, error) {
	if b.DB == nil {
		return b.OAuth.RefreshToken, nil
	}
	var text string
	err := db.IfNoRows(b.DB.QueryRow(ctx, `SELECT sealed FROM mail_grants WHERE address = $1`, b.Address).Scan(&text), nil)
	box, boxErr := b.sealer()
	if err := errors.Join(err, boxErr); err != nil {
		return "", err
	}
	sealed, _ := base64.StdEncoding.DecodeString(text)
	if grant, err := box.Open(nil, nil, sealed, nil); err == nil {
		return string(grant), nil
	}
	return b.OAuth.RefreshToken, nil // none was renewed from this one
}

func (b *bot) saveGrant(ctx context.Context, grant string) error {
	box, err := b.sealer()
	if err != nil || b.DB == nil {
		return err
	}
	_, err = b.DB.Exec(ctx, `INSERT INTO mail_grants (address, sealed) VALUES ($1, $2) ON CONFLICT (address) DO UPDATE SET sealed = $2`,
		b.Address, base64.StdEncoding.EncodeToString(box.Seal(nil, nil, []byte(grant), nil)))
	return err
}
