package api

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/render"
	"github.com/cabinet/cabinet/internal/work/publish"
	"github.com/cabinet/cabinet/internal/work/publish/proof"
)

// A DeliverableLink shows one version to anyone who has its address.
type DeliverableLink struct {
	ID        int64   `json:"id"`
	URL       string  `json:"url,omitempty" doc:"Given once, when the link is made. It needs no token."`
	Warning   string  `json:"warning,omitempty" doc:"Set if the server has no public address."`
	Name      string  `json:"name,omitempty"`
	Version   int64   `json:"version"`
	Revoked   bool    `json:"revoked"`
	Openings  int64   `json:"openings"`
	OpenedAt  *string `json:"opened_at"`
	ExpiresAt string  `json:"expires_at"`
}

// A Sending is one version for some people.
type Sending struct {
	ID         string             `json:"id"`
	Version    int64              `json:"version"`
	List       string             `json:"list,omitempty"`
	Format     string             `json:"format"`
	Note       string             `json:"note,omitempty"`
	Recipients []SendingRecipient `json:"recipients"`
	SentAt     *string            `json:"sent_at" doc:"Null until it is approved."`
}

// A SendingRecipient is one person's part of a sending.
type SendingRecipient struct {
	PersonID int64         `json:"person_id"`
	Name     string        `json:"name"`
	Channel  string        `json:"channel"`
	Address  string        `json:"address"`
	Status   outbox.Status `json:"status,omitempty" enum:"pending,sending,sent,failed,unknown"`
	Error    string        `json:"error,omitempty"`
}

// A ContactList is some people on the roster who get the same documents.
type ContactList struct {
	ID      int64   `json:"id"`
	Name    string  `json:"name"`
	Members []int64 `json:"members" doc:"People's ids."`
}

// A Look is how the company's files appear.
type Look struct {
	Colour  string `json:"colour"`
	Paper   string `json:"paper" enum:"A4,Letter"`
	HasLogo bool   `json:"has_logo"`
}

func linkOf(l deliverable.Link) DeliverableLink {
	return DeliverableLink{
		ID: l.ID, Name: l.Name, Version: l.Edition.Version, Revoked: l.Revoked, Openings: l.Openings,
		OpenedAt: timeOrNull(l.OpenedAt), ExpiresAt: Timestamp(l.ExpiresAt),
	}
}

func sendingOf(s deliverable.Sending) Sending {
	recipients := List(s.Recipients, func(r deliverable.Recipient) SendingRecipient {
		return SendingRecipient{r.PersonID, r.Name, r.Channel, r.Address, r.Status, r.Error}
	})
	return Sending{s.ID, s.Edition.Version, s.List, s.Format, s.Note, recipients, timeOrNull(s.SentAt)}
}

func contactListOf(l deliverable.List) ContactList { return ContactList{l.ID, l.Name, l.Members} }

func (d deliverableRoutes) addHandouts() {
	s := d.Server
	Route(s, "GET /deliverables/{id}/evidence", "List the evidence that a recipient gets", d.evidence)
	Action(s, "PATCH /deliverables/{id}/evidence", "Withhold evidence, or include the rows of a total", d.disclose)
	Route(s, "GET /deliverables/{id}/links", "List a deliverable's links", d.links)
	Route(s, "POST /deliverables/{id}/links", "Make a link to a version", d.addLink)
	Action(s, "DELETE /deliverables/{id}/links/{link}", "Revoke a link", d.revoke)
	Route(s, "GET /deliverables/{id}/sendings", "List what was sent to whom", d.sendings)
	Route(s, "POST /deliverables/{id}/sendings", "Prepare a sending, which then needs approval", d.prepare)
	Raw(s, "GET /deliverables/{id}/sendings/{sending}/download", "Download a sending's file", d.sentFile)
	Route(s, "POST /deliverables/{id}/sendings/{sending}/approve", "Approve a sending", d.approve)
	Route(s, "GET /contact-lists", "List the lists of contacts", d.contactLists, ForLeadership)
	Route(s, "POST /contact-lists", "Make a list of contacts, or replace the one of that name", d.putList, ForLeadership)
	Action(s, "DELETE /contact-lists/{list}", "Delete a list of contacts", d.deleteList, ForLeadership)
	Route(s, "GET /look", "Get the look of the company's files", d.look)
	Route(s, "PATCH /look", "Change the colour or the paper of the company's files", d.changeLook, ForLeadership)
	Action(s, "POST /look/logo", "Upload the company's logo", d.setLogo, ForLeadership, Upload(2))
	Action(s, "DELETE /look/logo", "Remove the company's logo", d.removeLogo, ForLeadership)
	s.Handle("GET "+publish.LinkPath+"{secret}", http.HandlerFunc(d.openLink))
}

// openLink serves a link. Its secret is all that admits the reader, and every refusal looks the same.
func (d deliverableRoutes) openLink(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("X-Robots-Tag", "noindex, nofollow")
	page, err := d.publisher.Open(r.Context(), r.PathValue("secret"), r.Method == http.MethodGet)
	switch {
	case errors.Is(err, fault.ErrNotFound):
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(http.StatusNotFound)
		_, _ = io.WriteString(w, deadLink) // the reader has gone
	case err != nil:
		d.Fail(w, err)
	default:
		ServeRendered(w, page.File)
	}
}

const deadLink = `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Link not available</title>
<h1>This link is not available</h1><p>It may have expired or been withdrawn. Ask whoever sent it for a new one.</p></html>`

// ServeRendered answers with a deliverable's HTML, which may load and run nothing.
func ServeRendered(w http.ResponseWriter, page render.File) {
	w.Header().Set("Content-Type", page.Type)
	w.Header().Set("Content-Security-Policy", render.HTMLPolicy)
	_, _ = w.Write(page.Data) // the reader has gone
}

type evidenceList struct {
	Pieces []proof.Piece `json:"pieces"`
}

func (d deliverableRoutes) evidence(ctx context.Context, by people.Person, in *DeliverableQuery) (evidenceList, error) {
	doc, err := d.publisher.Read(ctx, by.Clearance(), in.ID, in.Version)
	if err != nil {
		return evidenceList{}, err
	}
	p, err := d.publisher.Proof(ctx, by.Clearance(), doc)
	return evidenceList{append([]proof.Piece{}, p.Pieces...)}, err
}

func (d deliverableRoutes) disclose(ctx context.Context, by people.Person, in *struct {
	KeyPath
	Body struct {
		Key      string `json:"key,omitempty" maxLength:"32" doc:"Of one piece. Without it, withheld is for all the evidence."`
		Withheld *bool  `json:"withheld,omitempty"`
		WithRows *bool  `json:"with_rows,omitempty"`
	}
},
) error {
	change := in.Body
	set := func(keys []string, on *bool) []string {
		if on == nil || change.Key == "" {
			return keys
		}
		keys = slices.DeleteFunc(keys, func(key string) bool { return key == change.Key })
		if *on {
			keys = append(keys, change.Key)
		}
		return keys
	}
	return d.publisher.Disclose(ctx, by, in.ID, func(choice *deliverable.Disclosure) {
		choice.Withheld, choice.WithRows = set(choice.Withheld, change.Withheld), set(choice.WithRows, change.WithRows)
		if change.Key == "" && change.Withheld != nil {
			choice.WithholdAll = *change.Withheld
		}
	})
}

type linkList struct {
	Links []DeliverableLink `json:"links"`
}

func (d deliverableRoutes) links(ctx context.Context, by people.Person, in *KeyPath) (linkList, error) {
	links, err := d.publisher.Links(ctx, by, in.ID)
	return linkList{List(links, linkOf)}, err
}

// A NewLink asks for a link.
type NewLink struct {
	Version int64  `json:"version,omitempty" minimum:"0" doc:"By default the latest."`
	Days    int    `json:"days,omitempty" doc:"How long it lasts: from 1 to 365, by default 30."`
	Name    string `json:"name,omitempty" doc:"Whom it is for."`
}

func (d deliverableRoutes) addLink(ctx context.Context, by people.Person, in *struct {
	KeyPath
	Body *NewLink
},
) (DeliverableLink, error) {
	link, url, err := d.publisher.AddLink(ctx, by, in.ID, publish.LinkRequest(*cmp.Or(in.Body, &NewLink{})))
	view := linkOf(link)
	view.URL, view.Warning = url, d.publisher.NoPublicAddress().Error()
	return view, as422(err)
}

func (d deliverableRoutes) revoke(ctx context.Context, by people.Person, in *struct {
	KeyPath
	Link int64 `path:"link"`
},
) error {
	return d.publisher.Revoke(ctx, by, in.ID, in.Link)
}

type sendingList struct {
	Sendings []Sending `json:"sendings"`
}

func (d deliverableRoutes) sendings(ctx context.Context, by people.Person, in *KeyPath) (sendingList, error) {
	if _, err := d.publisher.Store.Get(ctx, by.Clearance(), in.ID); err != nil {
		return sendingList{}, err
	}
	sendings, err := d.publisher.Store.Sendings(ctx, by.Clearance(), in.ID)
	return sendingList{List(sendings, sendingOf)}, err
}

func (d deliverableRoutes) prepare(ctx context.Context, by people.Person, in *struct {
	KeyPath
	Body struct {
		To      []string `json:"to" doc:"Names of lists, and names, addresses or ids of people on the roster."`
		Format  string   `json:"format,omitempty" enum:"pdf,docx,pptx,xlsx,html,md,link" doc:"By default pdf."`
		Note    string   `json:"note,omitempty" doc:"It takes the place of the document's opening in the message."`
		Version int64    `json:"version,omitempty" minimum:"0" doc:"By default the latest."`
	}
},
) (Sending, error) {
	order := publish.Order{ID: in.ID, Version: in.Body.Version, To: in.Body.To, Format: in.Body.Format, Note: in.Body.Note}
	sending, err := d.publisher.Prepare(ctx, by, order)
	return sendingOf(sending), as422(err)
}

// A SendingPath names a sending.
type SendingPath struct {
	KeyPath
	Sending string `path:"sending"`
}

func (d deliverableRoutes) sentFile(ctx context.Context, by people.Person, in *SendingPath) (*deliverableFile, error) {
	sending, err := d.publisher.Store.Sending(ctx, by.Clearance(), in.Sending)
	if err != nil {
		return nil, err
	}
	format := sending.Format
	if format == deliverable.Linked {
		format = "html"
	}
	file, err := d.publisher.ExportEdition(ctx, sending.Edition, format)
	return &deliverableFile{Type: file.Type, Disposition: asAttachment(file.Name), Body: file.Data}, err
}

func (d deliverableRoutes) approve(ctx context.Context, by people.Person, in *SendingPath) (Sending, error) {
	sending, err := d.publisher.Send(ctx, by, in.Sending)
	return sendingOf(sending), err
}

type contactLists struct {
	Lists []ContactList `json:"lists"`
}

func (d deliverableRoutes) contactLists(ctx context.Context, by people.Person, _ *None) (contactLists, error) {
	roster, err := d.publisher.Roster(ctx, by.Clearance())
	return contactLists{List(roster.Lists, contactListOf)}, err
}

func (d deliverableRoutes) putList(ctx context.Context, by people.Person, in *struct {
	Body struct {
		Name    string   `json:"name"`
		Members []string `json:"members" doc:"Names, addresses or ids of people on the roster."`
	}
},
) (ContactList, error) {
	list, err := d.publisher.PutList(ctx, by, in.Body.Name, in.Body.Members)
	return contactListOf(list), as422(err)
}

func (d deliverableRoutes) deleteList(ctx context.Context, _ people.Person, in *struct {
	List int64 `path:"list"`
},
) error {
	return d.publisher.Store.DeleteList(ctx, in.List)
}

func (d deliverableRoutes) look(ctx context.Context, _ people.Person, _ *None) (Look, error) {
	brand, err := d.publisher.Brand(ctx)
	return Look{brand.Colour, brand.Paper, len(brand.Logo) > 0}, err
}

func (d deliverableRoutes) changeLook(ctx context.Context, by people.Person, in *struct {
	Body struct {
		Colour *string `json:"colour,omitempty" doc:"Such as #1d3557. Empty for the usual blue."`
		Paper  string  `json:"paper,omitempty" enum:"A4,Letter"`
	}
},
) (Look, error) {
	err := d.publisher.ChangeLook(ctx, func(look *deliverable.Look) {
		look.Colour = *cmp.Or(in.Body.Colour, &look.Colour)
		look.Paper = cmp.Or(in.Body.Paper, look.Paper)
	})
	if err != nil {
		return Look{}, as422(err)
	}
	return d.look(ctx, by, nil)
}

type logoForm struct {
	File huma.FormFile `form:"file" required:"true" doc:"PNG or JPEG."`
}

func (d deliverableRoutes) setLogo(ctx context.Context, _ people.Person, in *struct {
	RawBody huma.MultipartFormFiles[logoForm]
},
) error {
	logo, err := io.ReadAll(in.RawBody.Data().File)
	if err != nil {
		return err
	} else if len(logo) == 0 {
		return as422(fault.Invalid("The file is empty. Choose a PNG or a JPEG."))
	}
	return as422(d.publisher.ChangeLook(ctx, func(look *deliverable.Look) { look.Logo = logo }))
}

func (d deliverableRoutes) removeLogo(ctx context.Context, _ people.Person, _ *None) error {
	return d.publisher.ChangeLook(ctx, func(look *deliverable.Look) { look.Logo = nil })
}
