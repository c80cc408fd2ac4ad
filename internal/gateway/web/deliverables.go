package web

import (
	"cmp"
	"errors"
	"html"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/gateway/web/prose"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/redline"
	"github.com/cabinet/cabinet/internal/text/render"
	"github.com/cabinet/cabinet/internal/work/publish"
	"github.com/cabinet/cabinet/internal/work/publish/proof"
	"github.com/cabinet/cabinet/internal/work/watch"
)

// A deliverablePage is one version of a deliverable, with all that its page shows beside it.
type deliverablePage struct {
	*Visit
	doc       publish.Document
	versions  []deliverable.Version
	obstacles []publish.Obstacle
	revision  publish.Revision
	costUSD   float64
	links     []deliverable.Link
	sendings  []deliverable.Sending
	roster    publish.Roster
	offer     watch.Offer
	// unreachable is the warning that outsiders cannot open this server's links, if they cannot.
	unreachable fault.Notice
}

// Deliverables adds the pages on which deliverables are read, edited, made ready and handed out.
func Deliverables(s *Site, publisher *publish.Service, watcher *watch.Service) {
	topics := []string{deliverable.Topic, outbox.Topic, watch.Topic}
	s.Page("/app/deliverables", access.LevelTeam, func(v *Visit) (View, error) {
		paging := ui.PagingOf(v.Request.URL, listedRows)
		found, err := publisher.Store.List(v.Ctx, v.Clearance, paging.Offset+listedRows+1, 0)
		page := ui.Cut(&paging, found)
		paging.Open = paging.Total > paging.Offset+listedRows
		return View{Title: "Deliverables", Body: deliverableList(v, page, paging), Watch: topics}, err
	})
	s.Page("/app/deliverables/lists", access.LevelLeadership, func(v *Visit) (View, error) {
		roster, err := publisher.Roster(v.Ctx, v.Clearance)
		return View{Title: "Lists", Body: contactLists(v, roster)}, err
	})
	s.Page("/app/deliverables/look", access.LevelLeadership, func(v *Visit) (View, error) {
		brand, err := publisher.Brand(v.Ctx)
		return View{Title: "Look", Body: lookForm(v, brand)}, err
	})
	page := func(path string, render func(deliverablePage) (View, error)) {
		s.Page("/app/deliverables/{id}"+path, access.LevelTeam, func(v *Visit) (View, error) {
			p, err := loadDeliverable(v, publisher, v.Request.PathValue("id"))
			if err != nil {
				return View{}, err
			}
			view, err := render(p)
			view.Title = p.doc.Deliverable.Title
			return view, err
		})
	}
	page("", func(p deliverablePage) (view View, err error) {
		p.offer, err = watcher.Offer(p.Ctx, p.Clearance, p.doc.Deliverable.ID)
		return View{Body: p.render(), Watch: topics}, err
	})
	page("/edit", func(p deliverablePage) (View, error) { return View{Body: p.editor()}, nil })
	page("/compare", func(p deliverablePage) (View, error) {
		from := cmp.Or(versionIn(p.Query("from")), max(p.doc.Number-1, 1))
		pieces, err := publisher.Compare(p.Ctx, p.Clearance, p.doc.Deliverable.ID, from, p.doc.Number)
		return View{Body: p.comparison(from, pieces)}, err
	})
	page("/evidence", func(p deliverablePage) (View, error) {
		evidence, err := publisher.Proof(p.Ctx, p.Clearance, p.doc)
		return View{Body: p.evidence(evidence.Pieces)}, err
	})
	page("/sendings/{sending}", func(p deliverablePage) (View, error) { return p.sendingView(publisher, topics) })
	s.FigurePages("/app/deliverables/{id}/versions/{version}", access.LevelTeam, func(v *Visit) (prose.Text, error) {
		doc, err := publisher.Read(v.Ctx, v.Clearance, v.Request.PathValue("id"), versionIn(v.Request.PathValue("version")))
		return deliverableText(doc), err
	})
	s.Page("/app/delete/deliverable/{id}", access.LevelTeam, func(v *Visit) (View, error) {
		d, err := publisher.Store.Get(v.Ctx, v.Clearance, v.Request.PathValue("id"))
		if err != nil {
			return View{}, err
		}
		p := deletionPage{
			Visit: v, name: d.Title, route: "/deliverables/" + url.PathEscape(d.ID), back: d.Path(), then: "/app/deliverables",
			note: "Its links stop working, and the record of who received it goes too. Files that were sent stay where they are.",
		}
		return p.view(publisher.Deletion(v.Ctx, v.By, d.ID, p.ticks()...))
	})
	s.api.Handle("GET /app/deliverables/{id}/preview", s.preview(publisher))
}

// preview serves a deliverable exactly as a link to it would.
func (s *Site) preview(publisher *publish.Service) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v, err := s.visit(r)
		if err != nil {
			s.signInFirst(w, r, s.api.Problem(err).Status)
			return
		}
		var doc publish.Document
		var page publish.File
		if err = v.admit(access.LevelTeam); err == nil {
			doc, err = publisher.Read(v.Ctx, v.Clearance, r.PathValue("id"), versionIn(v.Query("version")))
		}
		if err == nil {
			page, err = publisher.Export(v.Ctx, v.Clearance, doc, "html")
		}
		if err != nil {
			s.api.Fail(w, err)
			return
		}
		api.ServeRendered(w, page.File)
	}
}

// versionIn reads a version's number from an address. Anything else is 0, which stands for the latest.
func versionIn(text string) int64 {
	number, _ := strconv.ParseInt(text, 10, 64)
	return max(number, 0)
}

func loadDeliverable(v *Visit, publisher *publish.Service, id string) (p deliverablePage, err error) {
	p = deliverablePage{Visit: v, unreachable: publisher.NoPublicAddress()}
	if p.doc, err = publisher.Read(v.Ctx, v.Clearance, id, versionIn(v.Query("version"))); err != nil {
		return p, err
	}
	d := p.doc.Deliverable
	var errs [6]error
	p.versions, errs[0] = publisher.Store.Versions(v.Ctx, d)
	p.obstacles, errs[1] = publisher.Obstacles(v.Ctx, v.Clearance, p.doc)
	p.revision, errs[2] = publisher.LastRevision(v.Ctx, v.Clearance, d)
	p.links, errs[3] = publisher.Links(v.Ctx, v.By, id)
	p.sendings, errs[4] = publisher.Store.Sendings(v.Ctx, v.Clearance, id)
	p.roster, errs[5] = publisher.Roster(v.Ctx, v.Clearance)
	cost, err := publisher.Meter.ScopeCost(v.Ctx, d.Scope)
	p.costUSD = cost.USD
	return p, errors.Join(append(errs[:], err)...)
}

// sendingView shows a sending with the version that it is of.
func (p deliverablePage) sendingView(publisher *publish.Service, watch []string) (View, error) {
	sending, err := publisher.Store.Sending(p.Ctx, p.Clearance, p.Request.PathValue("sending"))
	if err != nil {
		return View{}, err
	}
	if p.doc, err = publisher.Read(p.Ctx, p.Clearance, sending.Edition.DeliverableID, sending.Edition.Version); err != nil {
		return View{}, err
	}
	if p.obstacles, err = publisher.Obstacles(p.Ctx, p.Clearance, p.doc); err != nil {
		return View{}, err
	}
	subject, err := publisher.Subject(p.Ctx, p.doc)
	if err != nil {
		return View{}, err
	}
	sender, err := publisher.Signature(p.Ctx, p.roster.Person(sending.Edition.PersonID))
	letter := publish.Letter(p.doc, sending, sender)
	return View{Body: p.sending(sending, subject, letter), Layout: Narrow, Watch: watch}, err
}

func deliverableText(doc publish.Document) prose.Text {
	page := doc.Deliverable.Path() + "/versions/" + id(doc.Number)
	return prose.Text{Markdown: doc.Text, Report: doc.Report, Sources: doc.Sources, Page: page}
}

func (p deliverablePage) route() string {
	return "/deliverables/" + url.PathEscape(p.doc.Deliverable.ID)
}

// at returns the address of one of the deliverable's pages for the version that is shown.
func (p deliverablePage) at(page string) string {
	return p.doc.Deliverable.Path() + page + "?version=" + id(p.doc.Number)
}

func (p deliverablePage) isLatest() bool { return p.doc.Number == p.doc.Deliverable.Latest }

func (p deliverablePage) mayChange() bool { return p.doc.Deliverable.MayChange(p.Clearance) }

func (p deliverablePage) clearing(o publish.Obstacle, action string) ui.Call {
	return ui.Call{API: "POST " + p.route() + "/obstacles/" + o.Key + "/" + action}
}

func (p deliverablePage) disclosing(change ui.Values) ui.Call {
	return ui.Call{API: "PATCH " + p.route() + "/evidence", Body: change}
}

func fileFormats() []ui.Option {
	return ui.Options("pdf", "PDF", "docx", "Word", "pptx", "Slides", "xlsx", "Excel", "html", "Web page", "md", "Markdown")
}

// sendingFormats leaves out a link that nobody outside could open.
func (p deliverablePage) sendingFormats() []ui.Option {
	if !p.unreachable.IsZero() {
		return fileFormats()
	}
	return append(fileFormats(), ui.Option{Value: deliverable.Linked, Label: "A link of their own"})
}

// tickFor returns the box by which a form chooses a list or a person. The function ticked in shapes.js reads its name.
func tickFor(words, label string, checked bool) ui.Input {
	name := "to._" + strings.ReplaceAll(url.PathEscape(words), ".", "%2E")
	return ui.Input{Name: name, Label: label, Type: "checkbox", Checked: checked}
}

func deliveryState(status outbox.Status) (ui.Tone, string) {
	switch status {
	case outbox.Sent:
		return ui.Good, "Sent"
	case outbox.Failed:
		return ui.Bad, "Not delivered"
	case outbox.Unknown:
		return ui.Warn, "May not have arrived"
	}
	return ui.Info, "On its way"
}

func (p deliverablePage) linkState(l deliverable.Link) string {
	opened := "Not opened"
	if l.Openings > 0 {
		opened = "Opened " + phrase.Count(l.Openings, "time") + ", last " + p.When(l.OpenedAt)
	}
	lasts := "Until " + p.When(l.ExpiresAt)
	if l.Revoked {
		lasts = "Revoked"
	} else if !l.Live(p.Now) {
		lasts = "Expired"
	}
	return ui.Join("Version "+id(l.Edition.Version), opened, lasts)
}

// pieceTitle names a piece of evidence by the figures that it stands behind.
func pieceTitle(piece proof.Piece) string {
	return cmp.Or(strings.Join(piece.Figures, "; "), "A citation")
}

// evidenceFacts lays out all that a piece of evidence holds.
func evidenceFacts(e render.Evidence) []ui.Fact {
	facts := []ui.Fact{
		{Name: "From", Value: ui.Join(e.File, e.Date, e.Place, e.URL)},
		{Name: "Quotation", Value: e.Quote},
		{Name: "Stated by", Value: e.StatedBy},
		{Name: "Calculation", Value: e.Calculation},
	}
	for _, in := range e.Inputs {
		facts = append(facts, ui.Fact{Name: in.Name, Value: in.Value})
	}
	facts = append(facts, ui.Fact{Name: "Result", Value: e.Result})
	if e.Cell != nil {
		facts = append(facts, ui.Fact{Name: "Cell", Value: ui.Join(e.Cell.Row, e.Cell.Column, e.Cell.Value)})
	}
	if total := e.Aggregate; total != nil && total.Count > 0 {
		facts = append(facts, ui.Fact{Name: total.What, Value: total.Total + ", over " + phrase.Count(total.Count, "row")})
	} else if total != nil {
		facts = append(facts, ui.Fact{Name: total.What, Value: total.Total})
	}
	return facts
}

func (p deliverablePage) versionOptions() (options []ui.Option) {
	for _, version := range p.versions {
		options = append(options, ui.Option{Value: id(version.Number), Label: "Version " + id(version.Number)})
	}
	return options
}

// redlined returns the HTML of a comparison. A template would put spaces between its pieces.
func redlined(pieces []redline.Piece) string {
	tags := map[redline.Change]string{redline.Same: "span", redline.Removed: "del", redline.Added: "ins"}
	var b strings.Builder
	for _, piece := range pieces {
		b.WriteString("<" + tags[piece.Change] + ">" + html.EscapeString(piece.Text) + "</" + tags[piece.Change] + ">")
	}
	return b.String()
}
