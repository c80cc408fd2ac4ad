package email

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/platform/config"
)

// A link is a connection that ends with its context, which neither mail library watches.
type link struct {
	net.Conn
	release func() bool
}

func (l link) Close() error {
	l.release()
	return l.Conn.Close()
}

func tlsFor(s config.MailServer) *tls.Config { return &tls.Config{ServerName: s.Host} }

func dial(ctx context.Context, s config.MailServer) (net.Conn, error) {
	raw, err := (&net.Dialer{Timeout: 30 * time.Second}).DialContext(ctx, "tcp", net.JoinHostPort(s.Host, strconv.Itoa(s.Port)))
	if err != nil {
		return nil, err
	}
	conn := link{raw, context.AfterFunc(ctx, func() { _ = raw.Close() })}
	if s.Security == "tls" {
		return tls.Client(conn, tlsFor(s)), nil
	}
	return conn, nil
}

func unreachable(protocol string, s config.MailServer, err error) error {
	cause := fmt.Sprintf("The mail server %s:%d cannot be reached (%v).", s.Host, s.Port, err)
	return channel.Misconfigured("channels.email."+protocol, cause,
		"Check the network, and the host, port and security in {setting}.").Notice
}

// remedy says what to do about a sign-in that was refused.
func (b *bot) remedy() string {
	if b.OAuth.Provider == microsoft {
		return "Check that IMAP is switched on for the mailbox, and sign in to it again under Settings, Channels."
	}
	if b.OAuth.RefreshToken != "" {
		return "Check the client, and that the refresh token is this mailbox's and has the scope https://mail.google.com/."
	}
	return "Give an app password; the account's own password seldom works."
}
