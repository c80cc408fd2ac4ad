package extract

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // teaches go-message the encodings other than UTF-8
	"github.com/emersion/go-message/mail"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

const (
	maxAttachments = 50
	maxForwarding  = 4      // emails within emails
	logoBytes      = 30_000 // a smaller picture inside a message is passed over
	mailTime       = time.DateOnly + " 15:04 -07:00"
	maxMIMEDepth   = 20
	maxHTMLParts   = 50 // each takes a process
)

// An email is what the parts of a message have given so far.
type email struct {
	body        []string
	attachments []file
	htmlParts   int
	notices     []fault.Notice
}

func (r *Reader) readEmail(ctx context.Context, f file) (Document, error) {
	data := bytes.TrimLeft(f.data, "\uFEFF\r\n")
	if bytes.HasPrefix(data, []byte("From ")) { // a mailbox's own first line
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	entity, err := message.Read(bytes.NewReader(data))
	if !readable(err) {
		return Document{}, err
	}
	if encrypted(entity) {
		return Document{}, f.encryptedMail()
	}
	doc := Document{Format: "eml", Outside: true}
	var e email
	if e.walk(ctx, entity, 0) != nil {
		doc.Notices = []string{"The email is cut short, damaged or too complex, so its end was not read. Save it again from your mail program."}
	}
	return r.withMessage(ctx, f, doc, envelope(mail.Header{Header: entity.Header}), e)
}

func (f file) encryptedMail() error {
	return fault.Invalid("%s is encrypted. Open it in your mail program, print it to PDF and try that.", f.name)
}

// withMessage adds a message under the lines of its envelope, and then what its attachments say.
func (r *Reader) withMessage(ctx context.Context, f file, doc Document, lines []string, e email) (Document, error) {
	for _, attached := range e.attachments {
		lines = append(lines, "Attachment: "+attached.name)
	}
	text := strings.Join(lines, "\n") + "\n\n" + Tabulate(strings.Join(e.body, "\n\n"))
	doc.Parts = []Part{{Location: "message", Text: strings.TrimSpace(text)}}
	doc.findTables()
	for i, attached := range e.attachments {
		if i == maxAttachments || f.depth == maxForwarding {
			doc.tell(notRead("%d more attachments. Upload them by themselves.", len(e.attachments)-i))
			break
		}
		attached.depth, attached.load = f.depth+1, f.load
		inside, err := r.read(ctx, attached)
		if text, meant := fault.Message(err); meant {
			doc.Notices = append(doc.Notices, "An attachment was not read: "+text)
		} else if err != nil {
			return Document{}, err
		}
		for i, part := range inside.Parts {
			part.Location = strings.TrimSuffix(attached.name+", "+part.Location, ", ")
			if i == 0 {
				part.Text = "# Attachment: " + attached.name + "\n\n" + part.Text
			}
			doc.Parts = append(doc.Parts, part)
		}
		for _, sheet := range inside.Sheets {
			if !sheet.Hidden && len(doc.Sheets) < maxTables {
				sheet.Name, sheet.Origin = joinWords(attached.name, sheet.Name), nil
				doc.Sheets = append(doc.Sheets, sheet)
			}
		}
		for _, notice := range inside.Omissions {
			doc.Omissions = append(doc.Omissions, attached.name+": "+notice)
		}
		for _, notice := range inside.Notices {
			doc.Notices = append(doc.Notices, attached.name+": "+notice)
		}
	}
	return doc, nil
}

func encrypted(entity *message.Entity) bool {
	kind, _, _ := entity.Header.ContentType()
	return kind == "multipart/encrypted" || strings.HasSuffix(kind, "pkcs7-mime")
}

// Mail is a message taken apart. Its attachments have not been read.
type Mail struct {
	Header             mail.Header
	Body               string
	Attachments        []Attachment
	Encrypted, Damaged bool
}

// An Attachment is a file in a mail.
type Attachment struct {
	Name string
	Data []byte
}

// ParseMail takes a message apart. It fails only if the header cannot be read, or ctx ends.
func ParseMail(ctx context.Context, data []byte) (Mail, error) {
	entity, err := message.Read(bytes.NewReader(data))
	if !readable(err) {
		return Mail{}, err
	}
	var e email
	m := Mail{Header: mail.Header{Header: entity.Header}, Encrypted: encrypted(entity), Damaged: e.walk(ctx, entity, 0) != nil}
	m.Body = strings.Join(e.body, "\n\n")
	for _, f := range e.attachments {
		m.Attachments = append(m.Attachments, Attachment{f.name, f.data})
	}
	return m, ctx.Err()
}

// readable reports whether go-message still gave the content, undecoded if need be.
func readable(err error) bool {
	return err == nil || message.IsUnknownCharset(err) || message.IsUnknownEncoding(err)
}

func envelope(h mail.Header) (lines []string) {
	for _, name := range []string{"Subject", "From", "To", "Cc", "Date"} {
		value, _ := h.Text(name)
		if date, err := h.Date(); name == "Date" && err == nil && !date.IsZero() {
			value = date.Format(mailTime)
		}
		if value != "" {
			lines = append(lines, name+": "+oneLine(strings.ToValidUTF8(value, "\uFFFD")))
		}
	}
	return lines
}

func (e *email) walk(ctx context.Context, entity *message.Entity, depth int) error {
	kind, _, _ := entity.Header.ContentType()
	parts := entity.MultipartReader()
	if parts == nil {
		return e.leaf(ctx, entity, kind)
	}
	if depth == maxMIMEDepth {
		return errors.New("nested too deeply")
	}
	start := len(e.body)
	var best []string
	for {
		part, err := parts.NextPart()
		if readable(err) {
			err = e.walk(ctx, part, depth+1)
		}
		// Of alternatives the first is kept, unless it only points to a far longer one.
		if kind == "multipart/alternative" {
			if next := e.body[start:]; len(strings.Join(next, "")) > 2*len(strings.Join(best, "")) {
				best = append([]string{}, next...)
			}
			e.body = e.body[:start]
			if err != nil {
				e.body = append(e.body, best...)
			}
		}
		if err == io.EOF { //nolint:errorlint // a wrapped EOF means that the message is cut short
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (e *email) leaf(ctx context.Context, entity *message.Entity, kind string) error {
	data, err := io.ReadAll(entity.Body)
	disposition, _, _ := entity.Header.ContentDisposition()
	name, _ := (&mail.AttachmentHeader{Header: entity.Header}).Filename()
	name = oneLine(strings.ToValidUTF8(name, "\uFFFD"))
	inline := disposition != "attachment"
	switch {
	case inline && name == "" && kind == "text/html":
		e.htmlParts++
		if e.htmlParts > maxHTMLParts {
			return errors.New("too many parts")
		}
		text, unread := htmlText(ctx, "The message", data)
		if unread != nil {
			return unread
		}
		e.body = append(e.body, text)
	case inline && name == "" && (kind == "" || strings.HasPrefix(kind, "text/") || kind == "message/delivery-status"):
		text, _, _ := decode(file{data: data})
		e.body = append(e.body, strings.TrimSpace(text))
	case inline && strings.HasPrefix(kind, "image/") && entity.Header.Has("Content-Id") && len(data) < logoBytes:
	case strings.HasSuffix(kind, "-signature"):
	case kind == "message/rfc822":
		e.attachments = append(e.attachments, file{name: strings.TrimSuffix(cmp.Or(name, "forwarded"), ".eml") + ".eml", data: data})
	case err == nil:
		e.attachments = append(e.attachments, file{name: cmp.Or(name, "unnamed"), data: data})
	}
	return err
}
