// Package email is the Executive's mailbox. It hears by IMAP and answers by
// SMTP or Microsoft Graph, only to people on the roster whose mail the provider has authenticated.
package email

import (
	"cmp"
	"context"
	"net/mail"
	"slices"
	"strings"
	"sync"

	"github.com/jonboulle/clockwork"
	"golang.org/x/oauth2"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/people"
)

// Channel is email.
type Channel struct {
	DB     *db.DB
	People *people.Store
	Clock  clockwork.Clock
}

// Name implements channel.Channel.
func (Channel) Name() string { return people.Email }

// Accounts implements channel.Channel.
func (c Channel) Accounts(s *config.Settings) []channel.Account {
	accounts := channel.Accounts(s, c.Name(), nil) // so that the status says why these do not work
	if s.Channels.Email.Address == "" {
		return accounts
	}
	accounts = slices.DeleteFunc(accounts, func(a channel.Account) bool { return a.Agent == "executive" })
	return append(accounts, channel.Account{Agent: "executive", Settings: s.Channels.Email})
}

type bot struct {
	Channel
	config.Email
	inbox channel.Inbox

	mu     sync.Mutex
	tokens map[string]*oauth2.Token // by scope

	departing sync.Mutex // is held during a mail's last step
}

// Open implements channel.Channel.
func (c Channel) Open(account channel.Account, inbox channel.Inbox) (channel.Bot, error) {
	settings, ok := account.Settings.(config.Email)
	if !ok {
		return nil, channel.Misconfigured("bindings.email",
			"Only the Executive has a mailbox.", "Remove {setting}, and give the Executive an address.")
	}
	settings, err := Complete(settings)
	return &bot{Channel: c, Email: settings, inbox: inbox}, err
}

const (
	google    = "google"
	microsoft = "microsoft"
)

func providerOf(s config.Email) string {
	host, domain := strings.ToLower(s.IMAP.Host), domainOf(s.Address)
	switch {
	case s.OAuth.Provider != "":
		return s.OAuth.Provider
	case host == "imap.gmail.com", host == "" && (domain == "gmail.com" || domain == "googlemail.com"),
		host == "" && s.OAuth.RefreshToken != "" && strings.HasSuffix(s.OAuth.ClientID, ".apps.googleusercontent.com"):
		return google
	case host == "outlook.office365.com":
		return microsoft
	}
	return ""
}

// Complete fills in what the provider implies, or says what is wrong with the settings.
func Complete(s config.Email) (config.Email, error) {
	address, err := mail.ParseAddress(s.Address)
	if err != nil {
		return s, channel.Misconfigured("channels.email.address",
			"{setting} is not an address.",
			"Write one such as executive@example.com.")
	}
	s.Address, s.Username = strings.ToLower(address.Address), cmp.Or(s.Username, address.Address)
	switch s.OAuth.Provider = providerOf(s); s.OAuth.Provider {
	case google:
		s.IMAP.Host, s.SMTP.Host = cmp.Or(s.IMAP.Host, "imap.gmail.com"), cmp.Or(s.SMTP.Host, "smtp.gmail.com")
		s.OAuth.TokenURL, s.AuthServID = cmp.Or(s.OAuth.TokenURL, "https://oauth2.googleapis.com/token"), cmp.Or(s.AuthServID, "mx.google.com")
		s.Password = strings.Join(strings.Fields(s.Password), "") // Google shows an app password in groups of four
	case microsoft:
		s.IMAP.Host, s.SMTP.Host = cmp.Or(s.IMAP.Host, "outlook.office365.com"), cmp.Or(s.SMTP.Host, microsoftSMTP)
		s.OAuth.TokenURL = cmp.Or(s.OAuth.TokenURL, "https://login.microsoftonline.com/"+domainOf(s.Address)+"/oauth2/v2.0/token")
	}
	s.IMAP, s.SMTP = usual(s.IMAP, 993, 143, "tls"), usual(s.SMTP, 465, 587, "starttls")
	switch oauth := s.OAuth.RefreshToken != ""; {
	case !oauth && s.Password == "":
		err = channel.Misconfigured("channels.email.password",
			s.Address+" has no way to sign in.",
			"Enter {setting}, or set up OAuth as the manual describes.")
	case !oauth && s.OAuth.Provider == microsoft:
		err = channel.Refuse("Microsoft 365 takes no password for IMAP. Sign in to the mailbox under Settings, Channels.")
	case oauth && (s.OAuth.TokenURL == "" || s.OAuth.ClientID == ""):
		err = channel.Misconfigured("channels.email.oauth.clientId",
			"The refresh token is not enough to sign in.",
			"Give the provider and {setting} too.")
	case s.IMAP.Host == "" || s.SMTP.Host == "":
		err = channel.Misconfigured("channels.email.imap.host",
			"The mail servers are not known.",
			"Enter {setting} (imap.gmail.com for Google Workspace) and the outgoing one.")
	case exposed(s.IMAP) || exposed(s.SMTP):
		err = channel.Refuse("The security setting none would show the password to the network, so it works only for a server on this machine. Use tls or starttls.")
	}
	return s, err
}

// usual fills in a server's port from its security, or the reverse.
func usual(s config.MailServer, tlsPort, plainPort int, security string) config.MailServer {
	switch s.Port {
	case tlsPort:
		security = "tls"
	case plainPort:
		security = "starttls"
	}
	if s.Security = cmp.Or(s.Security, security); s.Security == "tls" {
		s.Port = cmp.Or(s.Port, tlsPort)
	}
	s.Port = cmp.Or(s.Port, plainPort)
	return s
}

func exposed(s config.MailServer) bool { return s.Security == "none" && !config.IsLoopback(s.Host) }

func domainOf(address string) string {
	return strings.ToLower(address[strings.LastIndex(address, "@")+1:])
}

// Check signs in to both servers. It reads and sends no mail.
func Check(ctx context.Context, settings config.Email) error {
	settings, err := Complete(settings)
	if err != nil {
		return err
	}
	b := &bot{Channel: Channel{Clock: clockwork.NewRealClock()}, Email: settings}
	box, err := b.openMailbox(ctx)
	if err != nil {
		return err
	}
	box.close()
	if token, err := b.graphToken(ctx); err != nil || token != "" {
		return err
	}
	sender, err := b.openSMTP(ctx)
	if err == nil {
		_ = sender.Close() // nothing was sent
	}
	return err
}
