package web

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/work/workflow"
)

// listedRecords is how many records of a group the confirmation shows.
const listedRecords = 100

// sourceDeleted marks a record that was kept.
const sourceDeleted = "Something that this drew on has been deleted."

// A deletionPage asks before something is deleted, and shows what goes with it.
type deletionPage struct {
	*Visit
	name  string // what is to be deleted
	route string // that deletes it
	back  string // its own page
	then  string // where to go once it is gone
	note  string // what else follows from the deletion
	plan  lineage.Plan
}

// Deletions adds the confirmation for deleting a document, a conversation, a memory or a run.
func Deletions(s *Site, documents *document.Store, conversations *conversation.Store, memories *memory.Store, runs *workflow.Service) {
	s.Page("/app/delete/document/{id}", access.LevelTeam, func(v *Visit) (View, error) {
		d, err := documents.ByID(v.Ctx, v.Clearance, v.ID())
		if err != nil {
			return View{}, err
		}
		p := deletionPage{
			Visit: v, name: d.Name, route: "/documents/" + url.PathEscape(d.Name) + "?id=" + id(d.ID),
			back: "/app/documents/" + id(d.ID), then: "/app/documents",
		}
		return p.view(documents.Deletion(v.Ctx, v.Clearance, d.ID, p.ticks()...))
	})
	s.Page("/app/delete/conversation/{id}", access.LevelNone, func(v *Visit) (View, error) {
		c, err := conversations.Get(v.Ctx, v.Clearance, v.Request.PathValue("id"))
		if err != nil {
			return View{}, err
		}
		p := deletionPage{
			Visit: v, name: cmp.Or(c.Title, "this conversation"), route: "/sessions/" + url.PathEscape(c.ID),
			back: "/app/chat/" + url.PathEscape(c.ID), then: "/app/chat",
		}
		return p.view(conversations.Deletion(v.Ctx, v.Clearance, c.ID, p.ticks()...))
	})
	s.Page("/app/delete/memory/{id}", access.LevelTeam, func(v *Visit) (View, error) {
		m, err := memories.Get(v.Ctx, v.Clearance, v.ID())
		if err != nil {
			return View{}, err
		}
		p := deletionPage{Visit: v, name: "this " + string(m.Kind), route: memoryRoute(m), back: memoryURL(m), then: tabOf(m.Kind).url()}
		if p.note, err = memories.IfDeleted(v.Ctx, v.Clearance, m); err != nil {
			return View{}, err
		}
		return p.view(memories.Deletion(v.Ctx, v.Clearance, m.ID, p.ticks()...))
	})
	s.Page("/app/delete/run/{run}", access.LevelTeam, func(v *Visit) (View, error) {
		r, err := runs.Get(v.Ctx, v.Clearance, v.Request.PathValue("run"))
		if err != nil {
			return View{}, err
		}
		p := deletionPage{
			Visit: v, name: r.Title, route: "/workflows/runs/" + url.PathEscape(r.ID), back: runURL(r), then: "/app/workflows/runs",
			note: "The document that it wrote goes too, with its links and the record of who received it.",
		}
		return p.view(runs.Deletion(v.Ctx, v.By, r.ID, p.ticks()...))
	})
}

func (p deletionPage) view(plan lineage.Plan, err error) (View, error) {
	p.plan = plan
	return View{Title: "Delete " + p.name, Body: p.render(), Layout: Narrow}, err
}

// ticks are in the page's address, so that the lists always show what the button would do.
func (p deletionPage) ticks() []string { return p.Request.URL.Query()["also"] }

func (p deletionPage) ticked(tick string) bool { return slices.Contains(p.ticks(), tick) }

func (p deletionPage) call() ui.Call {
	route, separator := p.route, "?"
	if strings.Contains(route, "?") {
		separator = "&"
	}
	if len(p.ticks()) > 0 {
		route += separator + "also=" + url.QueryEscape(strings.Join(p.ticks(), ","))
	}
	return ui.Call{API: "DELETE " + route, Then: p.then}
}

// unlisted words how many of a group's records the page does not name.
func unlisted(g lineage.Group) string {
	var parts []string
	if more := len(g.Records) - listedRecords; more > 0 {
		parts = append(parts, fmt.Sprintf("And %d more.", more))
	}
	if g.Unseen > 0 {
		parts = append(parts, fmt.Sprintf("Records that only others can see: %d.", g.Unseen))
	}
	return strings.Join(parts, " ")
}

// shownOf returns the records that the page names: the first of them, and every one that is ticked.
func (p deletionPage) shownOf(g lineage.Group) (shown []lineage.Record) {
	for i, record := range g.Records {
		if i < listedRecords || p.ticked(record.Ref.String()) {
			shown = append(shown, record)
		}
	}
	return shown
}
