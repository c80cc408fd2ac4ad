package email

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/emersion/go-imap/v2"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

const day = 24 * time.Hour

// Listen takes in each new mail. The cursor passes one only once it is stored.
func (b *bot) Listen(ctx context.Context) error {
	at, err := b.loadCursor(ctx)
	if err != nil {
		return err
	}
	box, err := b.openMailbox(ctx)
	if err != nil {
		return err
	}
	defer box.close()
	if at.validity != box.selected.UIDValidity {
		err = b.resync(ctx, box, &at)
	}
	for ready := false; err == nil; ready = true {
		warned := at.warning
		if err = b.catchUp(ctx, box, &at); err != nil {
			break
		}
		if !ready || at.warning != warned {
			b.inbox.Warn(ctx, b.problem(at))
		}
		err = box.wait(ctx, time.Duration(b.PollSeconds)*time.Second)
	}
	if errors.Is(err, errSilent) {
		return err
	}
	return fmt.Errorf("reading the mailbox broke off (%w); Cabinet keeps reconnecting", err)
}

func (b *bot) problem(at cursor) fault.Notice {
	if !Verifies(b.Email) {
		return channel.Misconfigured("channels.email.authServId",
			"No mail is answered, because no sender can be verified.",
			"Enter {setting}, as the manual describes.").Notice
	}
	if at.warning == "" {
		return fault.Notice{}
	}
	return channel.Misconfigured("channels.email.authServId", at.warning, "Check {setting}.").Notice
}

// resync starts on a mailbox that is new, or whose ids have changed. Of what it holds,
// only unread mail from the day before the last look or later counts; the inbox drops repeats.
func (b *bot) resync(ctx context.Context, box *mailbox, at *cursor) error {
	if at.readAt.IsZero() {
		at.readAt = b.Clock.Now()
	}
	since, last := at.readAt.Add(-day), max(box.selected.UIDNext, 1)-1
	if last == 0 && box.selected.NumMessages > 0 { // an old server does not give its next id
		all, err := box.search(0, imap.SearchCriteria{})
		if err != nil {
			return err
		} else if len(all) > 0 {
			last = all[len(all)-1]
		}
	}
	// Mail that was copied from another server may have arrived today, so its own date counts too.
	uids, err := box.search(0, imap.SearchCriteria{Since: since, Not: []imap.SearchCriteria{{SentBefore: since}}, NotFlag: []imap.Flag{imap.FlagSeen}})
	if err != nil {
		return err
	}
	for _, uid := range uids {
		if uid > last {
			break
		} else if err := b.take(ctx, box, uid, at); err != nil {
			return err
		}
	}
	at.validity, at.last = box.selected.UIDValidity, last
	return b.saveCursor(ctx, *at)
}

func (b *bot) catchUp(ctx context.Context, box *mailbox, at *cursor) error {
	uids, err := box.search(at.last, imap.SearchCriteria{})
	if err != nil {
		return err
	}
	for _, uid := range uids {
		if err := b.take(ctx, box, uid, at); err != nil {
			return err
		}
		at.last, at.readAt = uid, b.Clock.Now()
		if err := b.saveCursor(ctx, *at); err != nil {
			return err
		}
	}
	return nil
}

// take hands a mail to the inbox, and marks it as read. One that is passed over stays unread, for a person to see.
func (b *bot) take(ctx context.Context, box *mailbox, uid imap.UID, at *cursor) error {
	d, err := box.fetch(uid)
	if err != nil || d.raw == nil {
		return err
	}
	m, err := b.translate(ctx, d, &at.warning)
	if err != nil || m.ID == "" {
		return err
	}
	if err := b.inbox.Receive(ctx, m); err != nil {
		return err
	}
	return box.markRead(uid)
}
