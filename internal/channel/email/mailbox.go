package email

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/extract"
)

const (
	// patience is how long the server may take over one command.
	patience = 2 * time.Minute
	// afterRefusal spaces out sign-ins that fail, so that they do not lock the account.
	afterRefusal = 15 * time.Minute
)

// A mailbox is a connection with its folder selected.
type mailbox struct {
	client   *imapclient.Client
	conn     net.Conn
	clock    clockwork.Clock
	news     chan struct{}
	selected *imap.SelectData
}

func (b *bot) openMailbox(ctx context.Context) (*mailbox, error) {
	bearer, err := b.bearer(ctx, imapScope)
	if err != nil {
		return nil, err
	}
	m := &mailbox{clock: b.Clock, news: make(chan struct{}, 1)}
	if m.conn, err = dial(ctx, b.IMAP); err != nil {
		return nil, unreachable("imap", b.IMAP, err)
	}
	options := &imapclient.Options{TLSConfig: tlsFor(b.IMAP), UnilateralDataHandler: &imapclient.UnilateralDataHandler{
		Mailbox: func(*imapclient.UnilateralDataMailbox) {
			select {
			case m.news <- struct{}{}:
			default:
			}
		},
	}}
	err = m.within(patience, func() (err error) {
		if b.IMAP.Security == "starttls" {
			m.client, err = imapclient.NewStartTLS(m.conn, options)
		} else {
			m.client = imapclient.New(m.conn, options)
			err = m.client.WaitGreeting()
		}
		if err != nil {
			return unreachable("imap", b.IMAP, err)
		}
		if bearer != nil {
			err = m.client.Authenticate(bearer)
		} else {
			err = m.client.Login(b.Username, b.Password).Wait()
		}
		if no, ok := errors.AsType[*imap.Error](err); ok && no.Code != imap.ResponseCodeUnavailable {
			b.forgetToken()
			return channel.Delay{Cause: channel.Refuse("The IMAP server refuses the sign-in of %s (%s). %s", b.Username, no.Text, b.remedy()), After: afterRefusal}
		} else if err != nil {
			return err
		}
		if m.selected, err = m.client.Select(b.Mailbox, nil).Wait(); err != nil {
			cause := fmt.Sprintf("The folder %s cannot be opened (%v).", b.Mailbox, err)
			return channel.Misconfigured("channels.email.mailbox", cause, "Check {setting}.").Notice
		}
		return nil
	})
	if err != nil {
		m.close()
	}
	return m, err
}

func (m *mailbox) close() { _ = m.conn.Close() } // all that matters has been confirmed

var errSilent = fault.Notice{
	Cause:   "The IMAP server has gone silent, so no mail is arriving.",
	Remedy:  "Cabinet keeps reconnecting. If this lasts, check the network and {setting}.",
	Setting: "channels.email.imap",
}

// within runs commands, and gives the connection up if they take too long. The library would wait for ever.
func (m *mailbox) within(limit time.Duration, commands func() error) error {
	timer := m.clock.AfterFunc(limit, m.close)
	err := commands()
	if !timer.Stop() {
		return errSilent
	}
	return err
}

// search returns the ids above last of the mail that meets the criteria, oldest first.
func (m *mailbox) search(last imap.UID, criteria imap.SearchCriteria) (uids []imap.UID, err error) {
	criteria.UID = []imap.UIDSet{{{Start: last + 1}}}
	err = m.within(patience, func() error {
		// A server need not show new mail to a search before it has announced it.
		if err := m.client.Noop().Wait(); err != nil {
			return err
		}
		found, err := m.client.UIDSearch(&criteria, nil).Wait()
		if err == nil {
			uids = found.AllUIDs()
		}
		return err
	})
	slices.Sort(uids)
	return slices.DeleteFunc(uids, func(uid imap.UID) bool { return uid <= last }), err // n:* always matches the newest
}

// A delivery is a mail as the server has it.
type delivery struct {
	raw     []byte // nil if it has been removed
	tooLong bool   // raw is only its header
}

func (m *mailbox) fetch(uid imap.UID) (d delivery, err error) {
	err = m.within(5*patience, func() error {
		found, err := m.client.Fetch(imap.UIDSetNum(uid), &imap.FetchOptions{UID: true, RFC822Size: true}).Collect()
		if err != nil || len(found) == 0 {
			return err
		}
		section := &imap.FetchItemBodySection{Peek: true}
		if d.tooLong = found[0].RFC822Size > extract.MaxBytes; d.tooLong {
			section.Specifier = imap.PartSpecifierHeader
		}
		found, err = m.client.Fetch(imap.UIDSetNum(uid), &imap.FetchOptions{UID: true, BodySection: []*imap.FetchItemBodySection{section}}).Collect()
		if err == nil && len(found) > 0 {
			d.raw = found[0].FindBodySection(section)
		}
		return err
	})
	return d, err
}

func (m *mailbox) markRead(uid imap.UID) error {
	err := m.within(patience, func() error {
		return m.client.Store(imap.UIDSetNum(uid), &imap.StoreFlags{Op: imap.StoreFlagsAdd, Silent: true, Flags: []imap.Flag{imap.FlagSeen}}, nil).Close()
	})
	if _, refused := errors.AsType[*imap.Error](err); refused {
		return nil // a folder may be read-only
	}
	return err
}

// wait returns when the server has news, or after a while, so that a dead connection is noticed.
func (m *mailbox) wait(ctx context.Context, longest time.Duration) error {
	var idle *imapclient.IdleCommand
	err := m.within(patience, func() (err error) {
		if m.client.Caps().Has(imap.CapIdle) {
			idle, err = m.client.Idle()
		}
		return err
	})
	if err != nil {
		return err
	}
	timer := m.clock.NewTimer(longest)
	defer timer.Stop()
	select {
	case <-m.news:
	case <-timer.Chan():
	case <-m.client.Closed():
	case <-ctx.Done():
	}
	if idle == nil {
		return nil
	}
	return m.within(patience, func() error {
		if err := idle.Close(); err != nil {
			return err
		}
		return idle.Wait()
	})
}
