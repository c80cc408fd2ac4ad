package email

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"
	"golang.org/x/oauth2"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// CallbackPath is where Microsoft sends the browser after a sign-in.
const CallbackPath = "/channels/email/callback"

const signInLife = 15 * time.Minute

// SignIn connects a Microsoft 365 mailbox through the owner's browser, with PKCE.
// A tenant's security defaults allow no other way.
type SignIn struct {
	Config *config.Store
	Clock  clockwork.Clock
	URL    func() string // Cabinet's own
}

// An attempt travels sealed in the OAuth state, so that any replica can finish it
// and nothing is saved until it has worked.
type attempt struct {
	Address, ClientID, Verifier string
	Expires                     time.Time
}

// RedirectURL returns the address to register with Microsoft, which takes plain HTTP only for the name localhost.
func (s SignIn) RedirectURL() string {
	return strings.Replace(s.URL(), "http://127.0.0.1", "http://localhost", 1) + CallbackPath
}

// Begin returns the state of a new attempt, for Page.
func (s SignIn) Begin(address, clientID string) (state string, err error) {
	a := attempt{strings.TrimSpace(address), strings.TrimSpace(clientID), oauth2.GenerateVerifier(), s.Clock.Now().Add(signInLife)}
	if a.ClientID == "" || strings.Contains(a.Address+a.ClientID, "${") {
		return "", fault.Invalid("Give the client ID of the app in Entra ID, which it calls the application ID.")
	}
	if _, err := s.mailbox(a); err != nil {
		return "", fault.Invalid("%v", err)
	}
	box, err := newSealer(s.key())
	if err != nil {
		return "", err
	}
	data, err := json.Marshal(a)
	return base64.RawURLEncoding.EncodeToString(box.Seal(nil, nil, data, nil)), err
}

// Page returns Microsoft's page for an attempt.
func (s SignIn) Page(state string) (string, error) {
	a, mailbox, err := s.open(state)
	if err != nil {
		return "", err
	}
	hint := oauth2.SetAuthURLParam("login_hint", a.Address)
	// Otherwise the browser would sign in as whoever uses it, who is seldom the Executive's mailbox.
	choose := oauth2.SetAuthURLParam("prompt", "select_account")
	return s.client(mailbox).AuthCodeURL(state, oauth2.S256ChallengeOption(a.Verifier), hint, choose), nil
}

// Finish takes the callback's query and, if the account can open the mailbox, saves the sign-in.
func (s SignIn) Finish(ctx context.Context, query url.Values) (address string, err error) {
	a, mailbox, err := s.open(query.Get("state"))
	if err != nil {
		return "", err
	}
	if query.Has("error") {
		return "", microsoftSays(query.Get("error_description"))
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	// Consent covers both scopes, but a token is for one service.
	oneService := oauth2.SetAuthURLParam("scope", imapScope+" "+offlineScope)
	token, err := s.client(mailbox).Exchange(ctx, query.Get("code"), oauth2.VerifierOption(a.Verifier), oneService)
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return "", microsoftSays(refused.ErrorDescription)
	}
	if err != nil || token.RefreshToken == "" {
		return "", fault.Unavailable("Microsoft did not complete the sign-in. Start it again.")
	}
	trial := &bot{Channel: Channel{Clock: s.Clock}, Email: mailbox, tokens: map[string]*oauth2.Token{imapScope: token}}
	box, err := trial.openMailbox(ctx)
	if err != nil {
		return "", fault.Invalid("The account that signed in cannot open %s. Sign in as that mailbox, "+
			"and check that IMAP is switched on for it.", a.Address)
	}
	box.close()
	return a.Address, s.save(a, token.RefreshToken)
}

// save first removes the former sign-in, so that its secrets never go to Microsoft.
func (s SignIn) save(a attempt, refreshToken string) error {
	const prefix = "channels.email."
	if err := s.Config.Forget(prefix+"oauth.clientSecret", prefix+"oauth.refreshToken"); err != nil {
		return err
	}
	set := map[string]any{prefix + "address": a.Address, prefix + "oauth.provider": microsoft, prefix + "oauth.clientId": a.ClientID}
	var remove []string
	if providerOf(s.Config.Current().Channels.Email) == google {
		remove = []string{prefix + "imap", prefix + "smtp", prefix + "authServId", prefix + "oauth.tokenUrl"}
	}
	if err := s.Config.Edit(set, remove); err != nil {
		return err
	}
	return s.Config.SetSecretKey(prefix+"oauth.refreshToken", refreshToken)
}

func microsoftSays(description string) error {
	reason, _, _ := strings.Cut(description, "Trace ID")
	return fault.Invalid("Microsoft refused the sign-in, saying %.300q. Check that the app's redirect address is registered "+
		"under Mobile and desktop applications, and that an administrator has consented to it.", strings.TrimSpace(reason))
}

func (s SignIn) key() string { return "mail sign-in " + s.Config.Current().Gateway.Token }

func (s SignIn) open(state string) (attempt, config.Email, error) {
	var a attempt
	box, err := newSealer(s.key())
	if err != nil {
		return a, config.Email{}, err
	}
	sealed, _ := base64.RawURLEncoding.DecodeString(state) // what is not base64 does not open either
	data, err := box.Open(nil, nil, sealed, nil)
	if err != nil || json.Unmarshal(data, &a) != nil || s.Clock.Now().After(a.Expires) {
		return a, config.Email{}, fault.NotFound("This sign-in is unknown or has expired. Start it again.")
	}
	mailbox, err := s.mailbox(a)
	return a, mailbox, err
}

// mailbox returns the settings as they will be once the attempt is saved.
func (s SignIn) mailbox(a attempt) (config.Email, error) {
	m := s.Config.Current().Channels.Email
	if providerOf(m) == google {
		m.IMAP, m.SMTP, m.OAuth.TokenURL = config.MailServer{}, config.MailServer{}, ""
	}
	m.Address, m.OAuth.Provider, m.OAuth.ClientID = a.Address, microsoft, a.ClientID
	m.OAuth.ClientSecret, m.OAuth.RefreshToken = "", "yet to come"
	return Complete(m)
}

func (s SignIn) client(mailbox config.Email) *oauth2.Config {
	tokenURL := mailbox.OAuth.TokenURL
	return &oauth2.Config{
		ClientID:    mailbox.OAuth.ClientID,
		RedirectURL: s.RedirectURL(),
		Scopes:      []string{imapScope, graphScope, offlineScope},
		Endpoint: oauth2.Endpoint{
			AuthURL:   strings.TrimSuffix(tokenURL, "/token") + "/authorize",
			TokenURL:  tokenURL,
			AuthStyle: oauth2.AuthStyleInParams,
		},
	}
}
