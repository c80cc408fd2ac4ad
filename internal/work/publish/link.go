package publish

import (
	"cmp"
	"context"
	"net/netip"
	"net/url"
	"time"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// LinkPath is what the address of a link has between the server's and its secret.
const LinkPath = "/shared/"

// How many days a link lasts.
const (
	UsualLinkDays = 30
	mostLinkDays  = 365
)

// NoPublicAddress returns the warning for a server whose links outsiders cannot open, or nothing.
func (s *Service) NoPublicAddress() fault.Notice {
	public, _ := url.Parse(s.Settings().Gateway.PublicURL) // the settings have checked it
	if public != nil && public.Hostname() != "" && public.Hostname() != "localhost" {
		address, err := netip.ParseAddr(public.Hostname())
		if err != nil || !address.IsLoopback() && !address.IsPrivate() {
			return fault.Notice{}
		}
	}
	return fault.Notice{
		Cause:   "This server has no public address, so people outside your network cannot open its links.",
		Remedy:  "Send them the file, or set {setting}.",
		Setting: "gateway.publicUrl",
	}
}

// A LinkRequest asks for a link. Its zero value is the latest version, for UsualLinkDays.
type LinkRequest struct {
	Version int64
	Days    int
	Name    string // whom it is for
}

// AddLink makes a link to a version as it stands, and returns it with its address, which is not kept.
func (s *Service) AddLink(ctx context.Context, by people.Person, id string, req LinkRequest) (deliverable.Link, string, error) {
	if req.Days < 0 || req.Days > mostLinkDays {
		return deliverable.Link{}, "", fault.Invalid("A link may last from 1 to %d days.", mostLinkDays)
	}
	doc, err := s.Read(ctx, by.Clearance(), id, req.Version)
	if err != nil {
		return deliverable.Link{}, "", err
	}
	link := deliverable.Link{Name: untrusted.Line(req.Name, 120), ExpiresAt: s.inDays(cmp.Or(req.Days, UsualLinkDays))}
	if link.Edition, err = s.freeze(ctx, by.ID, doc); err != nil {
		return link, "", err
	}
	var secret string
	err = s.change(ctx, by, id, "Made a link to a deliverable", func(tx *db.Tx, d *deliverable.Deliverable) (err error) {
		if err := s.Store.AddEdition(ctx, tx, &link.Edition); err != nil {
			return err
		}
		secret, err = s.Store.AddLink(ctx, tx, *d, &link)
		return err
	})
	return link, s.URL() + LinkPath + secret, err
}

func (s *Service) inDays(days int) time.Time { return s.Clock.Now().AddDate(0, 0, days) }

// Links returns the links of a deliverable that the person may change. Others get none, since links name outsiders.
func (s *Service) Links(ctx context.Context, by people.Person, id string) ([]deliverable.Link, error) {
	d, err := s.Store.Get(ctx, by.Clearance(), id)
	if err != nil || !d.MayChange(by.Clearance()) {
		return nil, err
	}
	return s.Store.Links(ctx, d)
}

// Revoke ends a link for good.
func (s *Service) Revoke(ctx context.Context, by people.Person, id string, linkID int64) error {
	return s.change(ctx, by, id, "Revoked a link to a deliverable", func(tx *db.Tx, d *deliverable.Deliverable) error {
		return s.Store.Revoke(ctx, tx, *d, linkID)
	})
}

// Open returns the page that a link's secret leads to. With count, that is recorded as an opening.
func (s *Service) Open(ctx context.Context, secret string, count bool) (File, error) {
	link, err := s.Store.LiveLink(ctx, secret)
	if err != nil {
		return File{}, err
	}
	page, err := s.ExportEdition(ctx, link.Edition, "html")
	if err != nil || !count {
		return page, err
	}
	return page, s.Store.CountOpening(ctx, link)
}
