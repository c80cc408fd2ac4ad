package extract

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/richardlehane/mscfb"
	"golang.org/x/text/encoding/unicode"

	"github.com/cabinet/cabinet/internal/platform/apart"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// The properties of an Outlook message, by the numbers that MS-OXPROPS gives them.
const (
	outlookClass          = 0x001A
	outlookSubject        = 0x0037
	outlookSent           = 0x0039
	outlookRecipientKind  = 0x0C15
	outlookSenderName     = 0x0C1A
	outlookSenderAddress  = 0x0C1F
	outlookReceived       = 0x0E06
	outlookBody           = 0x1000
	outlookRichBody       = 0x1009
	outlookHTMLBody       = 0x1013
	outlookName           = 0x3001
	outlookAddress        = 0x3003
	outlookAttachedData   = 0x3701
	outlookShortFilename  = 0x3704
	outlookFilename       = 0x3707
	outlookContentID      = 0x3712
	outlookSMTPAddress    = 0x39FE
	outlookSenderSMTP     = 0x5D01
	outlookPropertyStream = "__properties_version1.0"
)

// A storage is a folder in Microsoft's container file. An Outlook message
// keeps each property in a stream, and each recipient and attachment in a storage.
type storage struct {
	Streams  map[string][]byte
	Storages map[string]*storage
}

// containerJob unpacks a container, whose tables of sectors can claim any size.
var containerJob = &apart.Job[[]byte, *storage]{Name: "container", Memory: 384 << 20, AtOnce: 2, Work: unpackContainer}

func newStorage() *storage { return &storage{map[string][]byte{}, map[string]*storage{}} }

func unpackContainer(_ context.Context, data []byte, send func(*storage)) error {
	container, err := mscfb.New(bytes.NewReader(data))
	if err != nil {
		return err
	}
	root := newStorage()
	for _, entry := range container.File[1:] {
		folder := root
		for _, name := range entry.Path {
			folder.Storages[name] = cmp.Or(folder.Storages[name], newStorage())
			folder = folder.Storages[name]
		}
		folder.Streams[entry.Name], err = io.ReadAll(entry)
		if err != nil {
			return err
		}
	}
	send(root)
	return nil
}

// hasStream reports whether a container names a stream. Names are stored in UTF-16.
func hasStream(data []byte, name string) bool {
	return bytes.Contains(data, []byte(strings.Join(strings.Split(name, ""), "\x00")))
}

// isOutlookMessage tells a message from a Word or Excel file that has one embedded.
func isOutlookMessage(f file) bool {
	return formatOf(f.extension()) != "old" && hasStream(f.data, outlookPropertyStream)
}

func (r *Reader) readOutlook(ctx context.Context, f file) (Document, error) {
	if err := f.load.weigh(int64(len(f.data))); err != nil {
		return Document{}, err
	}
	limited, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	message, err := containerJob.Run(limited, f.data)
	if err != nil {
		return Document{}, err
	}
	if strings.HasSuffix(message.text(outlookClass), ".SMIME") {
		return Document{}, f.encryptedMail()
	}
	var e email
	envelope := e.addOutlook(ctx, message, 32, 0)
	doc := Document{Format: "msg", Outside: true}
	doc.tell(e.notices...)
	return r.withMessage(ctx, f, doc, envelope, e)
}

// addOutlook takes a message's text and attachments, and returns the lines of its envelope.
// A forwarded message's follow its own. The header of the property stream has a length for each kind of storage.
func (e *email) addOutlook(ctx context.Context, message *storage, headerBytes, depth int) (envelope []string) {
	e.addOutlookBody(ctx, message)
	recipients := map[uint64][]string{}
	for _, name := range slices.Sorted(maps.Keys(message.Storages)) {
		inner := message.Storages[name]
		if strings.HasPrefix(name, "__recip_") {
			kind := inner.number(outlookRecipientKind, 8) & 3
			address := cmp.Or(inner.text(outlookSMTPAddress), inner.text(outlookAddress))
			recipients[kind] = append(recipients[kind], mailbox(inner.text(outlookName), address))
		} else if strings.HasPrefix(name, "__attach_") {
			e.addOutlookAttachment(ctx, inner, depth)
		}
	}
	add := func(name, value string) {
		if value != "" {
			envelope = append(envelope, name+": "+oneLine(value))
		}
	}
	add("Subject", message.text(outlookSubject))
	sender := cmp.Or(message.text(outlookSenderSMTP), message.text(outlookSenderAddress))
	add("From", mailbox(message.text(outlookSenderName), sender))
	add("To", strings.Join(slices.Concat(recipients[0], recipients[1]), ", "))
	add("Cc", strings.Join(recipients[2], ", "))
	ticks := cmp.Or(message.number(outlookSent, headerBytes), message.number(outlookReceived, headerBytes))
	if ticks > 0 {
		const ticksPerSecond, secondsBefore1970 = 10_000_000, 11_644_473_600 // Windows counts from 1601
		add("Date", time.Unix(int64(ticks/ticksPerSecond)-secondsBefore1970, 0).UTC().Format(mailTime))
	}
	return envelope
}

// addOutlookBody prefers the HTML, in which a table keeps its columns.
func (e *email) addOutlookBody(ctx context.Context, message *storage) {
	body := message.text(outlookBody)
	page := cmp.Or(message.text(outlookHTMLBody), string(message.bytes(outlookHTMLBody)))
	if page != "" && e.htmlParts < maxHTMLParts {
		e.htmlParts++
		doc, err := readHTML(ctx, file{name: "The message", data: []byte(page)})
		if refusal, meant := fault.Message(err); meant && body == "" {
			e.notices = append(e.notices, notRead("%s", refusal))
		}
		body = cmp.Or(doc.Text(), body)
	}
	if body == "" && len(message.bytes(outlookRichBody)) > 0 {
		e.notices = append(e.notices, notRead("the message's text, which is saved only as rich text. Print it to PDF."))
	}
	e.body = append(e.body, strings.TrimSpace(body))
}

func (e *email) addOutlookAttachment(ctx context.Context, attached *storage, depth int) {
	forwarded := attached.Storages[fmt.Sprintf("__substg1.0_%04X000D", outlookAttachedData)]
	data := attached.bytes(outlookAttachedData)
	name := oneLine(cmp.Or(attached.text(outlookFilename), attached.text(outlookShortFilename), "unnamed"))
	switch {
	case forwarded != nil && depth < maxForwarding:
		at := len(e.body)
		envelope := e.addOutlook(ctx, forwarded, 24, depth+1)
		e.body = slices.Insert(e.body, at, "Forwarded message:\n"+strings.Join(envelope, "\n"))
	case attached.text(outlookContentID) != "" && isPicture(data) && len(data) < logoBytes:
	default:
		e.attachments = append(e.attachments, file{name: name, data: data})
	}
}

// mailbox leaves out an address that only Exchange understands.
func mailbox(name, address string) string {
	switch {
	case !strings.Contains(address, "@"):
		return name
	case name == "" || name == address:
		return address
	}
	return name + " <" + address + ">"
}

func (s *storage) bytes(property int) []byte {
	return s.Streams[fmt.Sprintf("__substg1.0_%04X0102", property)]
}

// text returns a property that is stored in UTF-16 or, by old versions, in the sender's code page.
func (s *storage) text(property int) string {
	name := fmt.Sprintf("__substg1.0_%04X001", property)
	data, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(s.Streams[name+"F"])
	if len(data) == 0 {
		data = s.Streams[name+"E"]
	}
	text, _, _ := decode(file{data: data})
	return text
}

// number returns a property of fixed size. Each takes 16 bytes: its type, its number, flags and its value.
func (s *storage) number(property, headerBytes int) uint64 {
	all := s.Streams[outlookPropertyStream]
	for entry := range slices.Chunk(all[min(headerBytes, len(all)):], 16) {
		if len(entry) == 16 && int(binary.LittleEndian.Uint16(entry[2:])) == property {
			return binary.LittleEndian.Uint64(entry[8:])
		}
	}
	return 0
}
