package web

import (
	"net/url"
	"slices"

	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/guide"
)

// Library adds the guides, their review queue, and the page on which one is read and corrected.
func Library(s *Site, guides *guide.Store) {
	s.Page("/app/documents/library", access.LevelTeam, func(v *Visit) (View, error) {
		all, err := guides.List(v.Ctx, v.Clearance, guide.Filter{Domain: v.Query("subject")})
		paging := ui.PagingOf(v.Request.URL, 2*listedRows)
		page := ui.Cut(&paging, all)
		return View{Title: "Library", Body: libraryPage(v, page, paging)}, err
	})
	s.Page("/app/documents/review", access.LevelLeadership, func(v *Visit) (View, error) {
		all, err := guides.List(v.Ctx, v.Clearance, guide.Filter{})
		all = slices.DeleteFunc(all, func(g guide.Guide) bool {
			return g.Trusted() || g.Status == guide.Approved || g.Status == guide.Rejected
		})
		paging := ui.PagingOf(v.Request.URL, listedRows)
		page := ui.Cut(&paging, all)
		return View{Title: "Review queue", Body: reviewPage(v, page, paging)}, err
	})
	s.Page("/app/documents/library/{id}", access.LevelTeam, func(v *Visit) (View, error) {
		g, err := guides.Get(v.Ctx, v.Clearance, v.Request.PathValue("id"))
		if err != nil {
			return View{}, err
		}
		corrections, err := guides.Corrections(v.Ctx, v.Clearance, g.ID())
		return View{Title: g.Title(), Body: guidePage(v, g, corrections), Layout: Narrow}, err
	})
}

func guideURL(g guide.Guide) string { return "/app/documents/library/" + url.PathEscape(g.ID()) }

func reviewRoute(g guide.Guide) string { return "/review/items/" + url.PathEscape(g.ID()) }

func guideRoute(g guide.Guide) string {
	shelf := map[guide.Type]string{guide.Builtin: "builtin", guide.Failure: "failures", guide.External: "external"}[g.Type]
	return "/knowledge/" + shelf + "/" + g.Domain + "/" + url.PathEscape(g.Filename)
}

func guideState(g guide.Guide) (ui.Tone, string) {
	switch {
	case g.Trusted():
		return ui.Plain, "As shipped"
	case g.Status == guide.Approved:
		return ui.Good, "Approved"
	case g.Status == guide.Rejected:
		return ui.Bad, "Rejected"
	case g.Status == guide.NeedsRevision:
		return ui.Warn, "Needs revision"
	}
	return ui.Warn, "To review"
}
