package email

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/emersion/go-sasl"
	"golang.org/x/oauth2"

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
	return fmt.Errorf("the mail server %s:%d cannot be reached (%w); check the network, and the host, port and security in channels.email.%s", s.Host, s.Port, err, protocol)
}

// remedy says what to do about a sign-in that was refused.
func (b *bot) remedy() string {
	if b.OAuth.RefreshToken != "" {
		return "Check that the refresh token is this mailbox's, has the scopes in docs/channels/email.md, and that the mailbox allows IMAP and SMTP."
	}
	return "Set EMAIL_PASSWORD to an app password; the account's own password seldom works."
}

// xoauth2 signs in with an access token.
type xoauth2 struct{ user, token string }

func (x xoauth2) Start() (string, []byte, error) {
	return "XOAUTH2", []byte("user=" + x.user + "\x01auth=Bearer " + x.token + "\x01\x01"), nil
}

// Next answers the challenge that explains a refusal. The refusal itself follows an empty reply.
func (xoauth2) Next([]byte) ([]byte, error) { return []byte{}, nil }

// bearer returns the way to sign in with OAuth, or nil where a password is used.
func (b *bot) bearer(ctx context.Context) (sasl.Client, error) {
	if b.OAuth.RefreshToken == "" {
		return nil, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.token.Valid() {
		token, err := b.refresh(ctx)
		if err != nil {
			return nil, err
		}
		b.token = token
	}
	return xoauth2{b.Username, b.token.AccessToken}, nil
}

// forgetToken has the next sign-in ask for a new access token.
func (b *bot) forgetToken() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.token = nil
}

func (b *bot) refresh(ctx context.Context) (*oauth2.Token, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	grant, err := b.loadGrant(ctx)
	if err != nil {
		return nil, err
	}
	client := oauth2.Config{
		ClientID: b.OAuth.ClientID, ClientSecret: b.OAuth.ClientSecret, Endpoint: oauth2.Endpoint{TokenURL: b.OAuth.TokenURL, AuthStyle: oauth2.AuthStyleInParams},
	}
	token, err := client.TokenSource(ctx, &oauth2.Token{RefreshToken: grant}).Token()
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refused.Response.StatusCode < 429 {
		return nil, channel.Refuse("The provider refuses the OAuth client or its refresh token (%s). Check the client, or get a new token: see docs/channels/email.md.", refused.ErrorCode)
	} else if ok {
		return nil, fmt.Errorf("the provider's sign-in answers with status %d", refused.Response.StatusCode)
	} else if err != nil || token.RefreshToken == grant {
		return token, err
	}
	return token, b.saveGrant(ctx, token.RefreshToken)
}
