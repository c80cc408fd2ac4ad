package channeltest

import (
	"bytes"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"
	"github.com/emersion/go-message/mail"
	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// What the fake mail provider expects.
const (
	MailAddress  = "executive@acme.example"
	MailPassword = "app-password-1"
	MailOwner    = "sam@acme.example"
	MailGrant    = "refresh-token-0"
)

// Mail is the fake of a mail provider: IMAP, SMTP and OAuth.
type Mail struct {
	state
	TokenURL           string
	IMAPPort, SMTPPort int
	// Silent makes the IMAP server keep its connections open and answer nothing.
	Silent atomic.Bool

	user   *imapmemserver.User
	grants atomic.Int32 // each use of a refresh token replaces it
}

// NewMail starts the servers. With a certificate they insist on TLS: IMAP from the start, and SMTP by STARTTLS.
func NewMail(t testing.TB, secure *tls.Config) *Mail {
	f := &Mail{state: state{t: t}, user: imapmemserver.NewUser(MailAddress, MailPassword)}
	f.Renumber()
	listen := func(port *int) net.Listener {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		*port = l.Addr().(*net.TCPAddr).Port
		t.Cleanup(func() { _ = l.Close() })
		return l
	}
	quiet := log.New(io.Discard, "", 0)
	boxes := imapserver.New(&imapserver.Options{
		NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			return &imapSession{imapmemserver.NewUserSession(f.user), f}, nil, nil
		},
		Logger: quiet, InsecureAuth: secure == nil,
	})
	relay := smtp.NewServer(smtp.BackendFunc(func(c *smtp.Conn) (smtp.Session, error) { return &smtpSession{f: f, conn: c}, nil }))
	relay.ErrorLog, relay.TLSConfig, relay.AllowInsecureAuth, relay.MaxLineLength = quiet, secure, secure == nil, 1000
	in, out := listen(&f.IMAPPort), listen(&f.SMTPPort)
	if secure != nil {
		in = tls.NewListener(in, secure)
	}
	go func() { _ = boxes.Serve(in) }()
	go func() { _ = relay.Serve(out) }()
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("client_id") == "" || r.FormValue("refresh_token") != fmt.Sprint("refresh-token-", f.grants.Load()) {
			answer(w, http.StatusBadRequest, object{"error": "invalid_grant"})
			return
		}
		answer(w, http.StatusOK, object{"access_token": "access-token", "expires_in": 3600, "refresh_token": fmt.Sprint("refresh-token-", f.grants.Add(1))})
	}))
	f.TokenURL = tokens.URL
	t.Cleanup(func() { f.Silent.Store(false); tokens.Close() })
	return f
}

// Renumber replaces the inbox with an empty one that has another UIDVALIDITY.
func (f *Mail) Renumber() {
	_ = f.user.Delete("INBOX") // at first there is none
	if err := f.user.Create("INBOX", nil); err != nil {
		f.t.Fatal(err)
	}
	f.with(func() { f.signs = nil })
}

// Facts implements Service.
func (f *Mail) Facts() Facts {
	settings := map[string]any{"channels.email.authServId": "mx.acme.example"}
	for name, port := range map[string]int{"imap": f.IMAPPort, "smtp": f.SMTPPort} {
		key := "channels.email." + name
		settings[key+".host"], settings[key+".port"], settings[key+".security"] = "127.0.0.1", port, "none"
	}
	return Facts{
		Channel: "email", Owner: MailOwner, Stranger: "pat@other.example", KeepsStrangers: true,
		Settings: settings, Env: []string{"EXEC_EMAIL_ADDRESS=" + MailAddress, "EMAIL_PASSWORD=" + MailPassword},
	}
}

// Deliver puts a mail in the inbox. It returns the sign that Cabinet gives by marking it as read.
func (f *Mail) Deliver(raw string, flags ...imap.Flag) string {
	f.t.Helper()
	data, err := f.user.Append("INBOX", strings.NewReader(strings.ReplaceAll(raw, "\n", "\r\n")), &imap.AppendOptions{Flags: flags})
	if err != nil {
		f.t.Fatal(err)
	}
	return fmt.Sprint("read ", data.UID)
}

// Letter returns a message as a mail that the provider has authenticated, in one thread with the others.
func Letter(m Said) string {
	_, domain, _ := strings.Cut(m.From, "@")
	head := fmt.Sprintf("Authentication-Results: mx.acme.example; dmarc=pass header.from=%s\nFrom: Sam <%s>\nTo: %s\nSubject: Re: Plans\nDate: %s\n"+
		"Message-ID: <m%d@%[1]s>\nReferences: <first%[6]s@%[1]s>\n", domain, m.From, MailAddress, time.Now().Format(time.RFC1123Z), m.N, m.Thread)
	text := "Content-Type: text/plain; charset=utf-8\n\n" + m.Text + "\n"
	if m.FileName == "" {
		return head + text
	}
	return head + "Content-Type: multipart/mixed; boundary=b\n\n--b\n" + text + "--b\nContent-Disposition: attachment; filename=" + m.FileName +
		"\nContent-Transfer-Encoding: base64\n\n" + base64.StdEncoding.EncodeToString(m.FileData) + "\n--b--\n"
}

// Say implements Service.
func (f *Mail) Say(_ string, m Said) {
	f.t.Helper()
	f.AwaitSign(f.Deliver(Letter(m)))
}

type imapSession struct {
	*imapmemserver.UserSession
	f *Mail
}

func (s *imapSession) Login(user, password string) error { return s.f.user.Login(user, password) }
func (*imapSession) AuthenticateMechanisms() []string    { return []string{"XOAUTH2"} }
func (*imapSession) Authenticate(string) (sasl.Server, error) {
	return &bearerCheck{refusal: imapserver.ErrAuthFailed, accepted: new(bool)}, nil
}

func (s *imapSession) Poll(w *imapserver.UpdateWriter, expunge bool) error {
	for s.f.Silent.Load() {
		time.Sleep(5 * time.Millisecond)
	}
	return s.UserSession.Poll(w, expunge)
}

// Idle also announces mail that came just before it began, as real servers do and the library's does not.
func (s *imapSession) Idle(w *imapserver.UpdateWriter, stop <-chan struct{}) error {
	for {
		if err := s.Poll(w, true); err != nil {
			return err
		}
		select {
		case <-stop:
			return nil
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func (s *imapSession) Store(w *imapserver.FetchWriter, set imap.NumSet, flags *imap.StoreFlags, options *imap.StoreOptions) error {
	defer s.f.sign("read " + set.String())
	return s.UserSession.Store(w, set, flags, options)
}

// A bearerCheck is XOAUTH2. As at Gmail, a refusal comes only after a challenge has had an empty reply.
type bearerCheck struct {
	refusal    error
	accepted   *bool
	challenged bool
}

func (b *bearerCheck) Next(response []byte) ([]byte, bool, error) {
	switch {
	case b.challenged:
		return nil, true, b.refusal
	case string(response) == "user="+MailAddress+"\x01auth=Bearer access-token\x01\x01":
		*b.accepted = true
		return nil, true, nil
	}
	b.challenged = true
	return []byte(`{"status":"400"}`), false, nil
}

type smtpSession struct {
	f        *Mail
	conn     *smtp.Conn
	signedIn bool
	to       []string
}

func (s *smtpSession) Reset()                 { s.to = nil }
func (*smtpSession) Logout() error            { return nil }
func (*smtpSession) AuthMechanisms() []string { return []string{sasl.Plain, "XOAUTH2"} }

func (s *smtpSession) Auth(mechanism string) (sasl.Server, error) {
	if mechanism != sasl.Plain {
		return &bearerCheck{refusal: smtp.ErrAuthFailed, accepted: &s.signedIn}, nil
	}
	return sasl.NewPlainServer(func(_, user, password string) error {
		if s.signedIn = user == MailAddress && password == MailPassword; !s.signedIn {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (s *smtpSession) Mail(from string, _ *smtp.MailOptions) error {
	if !s.signedIn || from != MailAddress {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *smtpSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.to = append(s.to, to)
	return nil
}

var attachedName = regexp.MustCompile(`(?i)Content-Disposition: attachment;\s+filename="?([^"\r]+)`)

func (s *smtpSession) Data(r io.Reader) error {
	raw, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	parts, err := MailParts(string(raw))
	header, _, _ := strings.Cut(string(raw), "\r\n\r\n")
	missing := func(name string) bool { return !strings.Contains("\n"+header, "\n"+name) }
	var m Sent
	if name := attachedName.FindStringSubmatch(string(raw)); name != nil && len(parts) == 3 {
		m.FileName, m.FileData, parts = name[1], []byte(parts[2]), parts[:2]
	}
	if err != nil || len(parts) != 2 || len(s.to) != 1 || slices.ContainsFunc(raw, func(b byte) bool { return b > 127 }) ||
		slices.ContainsFunc([]string{"Date: ", "From: ", "To: ", "Message-Id: <", "Subject: ", "Auto-Submitted: auto-"}, missing) {
		s.f.t.Errorf("a mail to %v is malformed (%v):\n%s", s.to, err, raw)
		return smtp.ErrDataReset
	}
	m.To, m.Text, m.Raw = s.to[0], parts[0], string(raw)
	switch s.f.Attempt(m) {
	case Throttled, Down:
		return &smtp.SMTPError{Code: 451, Message: "Try again later"}
	case Refused:
		return &smtp.SMTPError{Code: 550, Message: "No such user"}
	case Stalled:
		_, err = io.Copy(io.Discard, s.conn.Conn()) // until the client has gone
		return err
	case Dropped:
		return s.conn.Conn().Close()
	default:
		return nil
	}
}

// MailParts returns the decoded parts of a mail.
func MailParts(raw string) (parts []string, err error) {
	r, err := mail.CreateReader(strings.NewReader(raw))
	for err == nil {
		var part *mail.Part
		var text bytes.Buffer
		if part, err = r.NextPart(); errors.Is(err, io.EOF) {
			return parts, nil
		} else if err == nil {
			_, err = text.ReadFrom(part.Body)
			if _, isFile := part.Header.(*mail.AttachmentHeader); isFile {
				parts = append(parts, text.String())
			} else {
				parts = append(parts, strings.ReplaceAll(text.String(), "\r\n", "\n"))
			}
		}
	}
	return nil, err
}
