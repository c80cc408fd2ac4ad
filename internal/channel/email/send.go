package email

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/emersion/go-message/mail"
	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// idPrefix begins the Message-ID of each mail that Cabinet sends.
const idPrefix = "cabinet."

// Split leaves the Markdown whole. Send converts it, twice.
func (*bot) Split(markdown string) []string {
	if strings.TrimSpace(markdown) == "" {
		return nil
	}
	return []string{markdown}
}

func (b *bot) Send(ctx context.Context, p channel.Part) error {
	return b.SendAfter(ctx, p, func() error { return nil })
}

// SendAfter implements channel.SlowSender. Mails take their last step one at a time, so a crash loses at most one of a list's.
func (b *bot) SendAfter(ctx context.Context, p channel.Part, depart func() error) error {
	handOver := func(lastStep func() error) error {
		b.departing.Lock()
		defer b.departing.Unlock()
		if err := ctx.Err(); err != nil {
			return channel.Delay{Cause: err}
		}
		if err := depart(); err != nil {
			return channel.Delay{Cause: err}
		}
		return lastStep()
	}
	person, err := b.People.ByEmail(ctx, p.To.User)
	if errors.Is(err, fault.ErrNotFound) {
		return channel.Refuse("Mail goes only to people on the roster.")
	} else if err != nil {
		return channel.Delay{Cause: err}
	}
	raw, err := b.compose(ctx, p, &mail.Address{Name: oneLine(person.Name), Address: p.To.User})
	if err != nil {
		return channel.Delay{Cause: err}
	}
	token, err := b.graphToken(ctx)
	if err != nil {
		return unsent(err)
	}
	if token != "" {
		return handOver(func() error { return b.sendByGraph(ctx, token, raw) })
	}
	return b.sendBySMTP(ctx, p.To.User, raw, handOver)
}

func (b *bot) sendBySMTP(ctx context.Context, to string, raw []byte, handOver func(func() error) error) error {
	client, err := b.openSMTP(ctx)
	if err != nil {
		return unsent(err)
	}
	defer client.Close()
	if err := client.Mail(b.Address, nil); err != nil {
		return unsent(err)
	} else if err := client.Rcpt(to, nil); err != nil {
		return unsent(err)
	}
	data, err := client.Data()
	if err == nil {
		_, err = data.Write(raw)
	}
	if err != nil {
		return unsent(err)
	}
	// Only from here on can the server have taken the mail without our knowing.
	err = handOver(data.Close)
	if _, answered := errors.AsType[*smtp.SMTPError](err); answered {
		return unsent(err)
	} else if err == nil {
		client.CommandTimeout = time.Second
		_ = client.Quit() // it has been accepted
	}
	return err
}

// unsent says whether a mail that certainly did not go out is worth another try.
func unsent(err error) error {
	if _, refused := errors.AsType[channel.Refusal](err); refused {
		return err
	} else if no, ok := errors.AsType[*smtp.SMTPError](err); ok && no.Code >= 500 {
		return channel.Refuse("The SMTP server says: %d %s", no.Code, no.Message)
	}
	return channel.Delay{Cause: err}
}

func (b *bot) openSMTP(ctx context.Context) (client *smtp.Client, err error) {
	auth, err := b.bearer(ctx, smtpScope)
	if err != nil {
		return nil, err
	}
	conn, err := dial(ctx, b.SMTP)
	if err != nil {
		return nil, unreachable("smtp", b.SMTP, err)
	}
	if b.SMTP.Security == "starttls" {
		client, err = smtp.NewClientStartTLS(conn, tlsFor(b.SMTP))
	} else {
		client = smtp.NewClient(conn)
	}
	if err == nil {
		err = client.Hello(domainOf(b.Address))
	}
	if err != nil {
		_ = conn.Close() // it may be closed already
		return nil, unreachable("smtp", b.SMTP, err)
	}
	if auth == nil && client.SupportsAuth(sasl.Plain) {
		auth = sasl.NewPlainClient("", b.Username, b.Password)
	} else if auth == nil {
		auth = sasl.NewLoginClient(b.Username, b.Password)
	}
	if offered, _ := client.Extension("AUTH"); offered { // a relay on the same network may want none
		err = client.Auth(auth)
	}
	if err == nil {
		return client, nil
	}
	_ = client.Close() // the first error matters
	b.forgetToken()
	if no, ok := errors.AsType[*smtp.SMTPError](err); ok && no.Code >= 500 {
		err = channel.Refuse("The SMTP server refuses the sign-in of %s (%d %s). %s", b.Username, no.Code, no.Message, b.remedy())
	}
	return nil, err
}

// compose writes a part as a mail in its thread, and records it so that a reply finds its way back.
func (b *bot) compose(ctx context.Context, p channel.Part, to *mail.Address) ([]byte, error) {
	parent, err := b.findLetter(ctx, `person = $1 AND mail_id = $2`, to.Address, p.Answers)
	if err == nil && parent.id == "" {
		parent, err = b.findLetter(ctx, `person = $1 AND thread = $2 AND incoming`, to.Address, p.To.Thread)
	}
	if err != nil {
		return nil, err
	}
	plain := plainText(p.Text)
	opening, _, _ := strings.Cut(plain, "\n")
	l := letter{id: p.Key, person: to.Address, messageID: idPrefix + p.Key + "@" + domainOf(b.Address), buttons: p.Buttons}
	l.thread, l.subject = cmp.Or(p.To.Thread, digest(l.messageID)), oneLine(cmp.Or(p.Subject, untrusted.Excerpt(opening, 70)))
	var h mail.Header
	h.Set("Auto-Submitted", "auto-generated")
	h.Set("X-Auto-Response-Suppress", "OOF, AutoReply") // Exchange's way to say the same
	if parent.id != "" {
		h.Set("Auto-Submitted", "auto-replied")
		l.subject, l.references = replySubject(parent.subject), parent.references
	}
	if parent.messageID != "" {
		l.references = append(l.references, parent.messageID)
		h.SetMsgIDList("In-Reply-To", []string{parent.messageID})
	}
	h.SetMsgIDList("References", l.references)
	h.SetMessageID(l.messageID)
	h.SetSubject(l.subject)
	h.SetDate(b.Clock.Now())
	h.SetAddressList("To", []*mail.Address{to})
	h.SetAddressList("From", []*mail.Address{{Name: cmp.Or(oneLine(p.Sender), "Executive"), Address: b.Address}})

	var raw bytes.Buffer
	if err := writeMail(&raw, h, plain, p); err != nil {
		return nil, fmt.Errorf("write the mail: %w", err)
	}
	return raw.Bytes(), b.saveLetter(ctx, l)
}

// writeMail writes a part's text, plain and as HTML, and then its file if it has one.
func writeMail(raw io.Writer, h mail.Header, plain string, p channel.Part) error {
	page, err := htmlText(p.Text)
	if err != nil {
		return err
	}
	writeTexts := func(w *mail.InlineWriter, err error) error {
		if err != nil {
			return err
		}
		return errors.Join(writePart(w, "text/plain", plain), writePart(w, "text/html", page), w.Close())
	}
	if p.File == nil {
		return writeTexts(mail.CreateInlineWriter(raw, h))
	}
	w, err := mail.CreateWriter(raw, h)
	if err != nil {
		return err
	}
	if err := writeTexts(w.CreateInline()); err != nil {
		return err
	}
	var header mail.AttachmentHeader
	header.Set("Content-Type", p.File.Type)
	header.SetFilename(p.File.Name)
	file, err := w.CreateAttachment(header)
	if err != nil {
		return err
	}
	_, err = file.Write(p.File.Data)
	return errors.Join(err, file.Close(), w.Close())
}

func writePart(w *mail.InlineWriter, kind, text string) error {
	var h mail.InlineHeader
	h.SetContentType(kind, map[string]string{"charset": "utf-8"})
	part, err := w.CreatePart(h)
	if err != nil {
		return err
	}
	_, err = io.WriteString(part, text)
	return errors.Join(err, part.Close())
}

func replySubject(subject string) string {
	for len(subject) >= 3 && strings.EqualFold(subject[:3], "re:") {
		subject = strings.TrimSpace(subject[3:])
	}
	return strings.TrimSpace("Re: " + subject)
}
