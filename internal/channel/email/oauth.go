package email

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/emersion/go-sasl"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/cabinet/cabinet/internal/channel"
)

// Microsoft's scopes. Each of its access tokens is for one service, where Google's is for all mail.
const (
	imapScope    = "https://outlook.office.com/IMAP.AccessAsUser.All"
	smtpScope    = "https://outlook.office.com/SMTP.Send"
	graphScope   = "https://graph.microsoft.com/Mail.Send"
	offlineScope = "offline_access"
)

// xoauth2 signs in with an access token.
type xoauth2 struct{ user, token string }

func (x xoauth2) Start() (string, []byte, error) {
	return "XOAUTH2", []byte("user=" + x.user + "\x01auth=Bearer " + x.token + "\x01\x01"), nil
}

// Next answers the challenge that explains a refusal. The refusal itself follows an empty reply.
func (xoauth2) Next([]byte) ([]byte, error) { return []byte{}, nil }

// bearer returns the way to sign in with OAuth, or nil where a password is used.
func (b *bot) bearer(ctx context.Context, scope string) (sasl.Client, error) {
	if b.OAuth.RefreshToken == "" {
		return nil, nil
	}
	token, err := b.accessToken(ctx, scope)
	if err != nil {
		return nil, err
	}
	return xoauth2{b.Username, token}, nil
}

func (b *bot) accessToken(ctx context.Context, scope string) (string, error) {
	if b.OAuth.Provider != microsoft {
		scope = ""
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if token := b.tokens[scope]; token.Valid() {
		return token.AccessToken, nil
	}
	token, err := b.refresh(ctx, scope)
	if err != nil {
		return "", err
	}
	if b.tokens == nil {
		b.tokens = map[string]*oauth2.Token{}
	}
	b.tokens[scope] = token
	return token.AccessToken, nil
}

// forgetToken has the next sign-in ask for a new access token.
func (b *bot) forgetToken() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tokens = nil
}

func (b *bot) refresh(ctx context.Context, scope string) (*oauth2.Token, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	grant, err := b.loadGrant(ctx)
	if err != nil {
		return nil, err
	}
	// Not oauth2.Config, whose renewal cannot name a scope.
	request := clientcredentials.Config{
		ClientID: b.OAuth.ClientID, ClientSecret: b.OAuth.ClientSecret,
		TokenURL: b.OAuth.TokenURL, AuthStyle: oauth2.AuthStyleInParams,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {grant}},
	}
	if scope != "" {
		request.Scopes = []string{scope, offlineScope}
	}
	token, err := request.Token(ctx)
	refused, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case answered && refused.Response.StatusCode < http.StatusTooManyRequests:
		return nil, channel.Refuse("The provider refuses the OAuth client or its refresh token (%s). %s", refused.ErrorCode, b.remedy())
	case answered:
		return nil, fmt.Errorf("the provider's sign-in answers with status %d", refused.Response.StatusCode)
	case err != nil || token.RefreshToken == "" || token.RefreshToken == grant:
		return token, err
	}
	return token, b.saveGrant(ctx, token.RefreshToken)
}
