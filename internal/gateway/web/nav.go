package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
)

// A destination is a line of the navigation. It leads to the first of its pages, and tabs lead to the others.
type destination struct {
	label, icon string
	level       access.Level
	pages       []ui.Link
}

// linksTo takes alternating labels and addresses.
func linksTo(pages ...string) (links []ui.Link) {
	for page := range slices.Chunk(pages, 2) {
		links = append(links, ui.Link{Label: page[0], URL: page[1]})
	}
	return links
}

var destinations = []destination{
	{"Today", "today", access.LevelTeam, linksTo("Today", "/app")},
	{"Chat", "chat", access.LevelNone, linksTo("Chat", "/app/chat")},
	{"Numbers", "numbers", access.LevelTeam, linksTo(
		"Numbers", "/app/numbers", "Scenarios", "/app/scenarios", "Corrections", "/app/corrections")},
	{"Work", "workflows", access.LevelTeam, linksTo(
		"Workflows", "/app/workflows", "Deliverables", "/app/deliverables", "Schedules", "/app/schedules")},
	{"Documents", "document", access.LevelTeam, linksTo("Documents", "/app/documents")},
	{"Decisions", "decisions", access.LevelTeam, linksTo(
		"Decisions", "/app/decisions", "Conditions", "/app/conditions", "Obligations", "/app/obligations")},
	{"Company", "company", access.LevelTeam, linksTo("Company", "/app/company")},
	{"Oversight", "audit", access.LevelLeadership, linksTo(
		"Spend", "/app/spend", "Audit", "/app/audit", "Agents", "/app/agents", "Architecture", "/app/architecture")},
	{"Settings", "settings", access.LevelTeam, linksTo("Settings", "/app/settings")},
}

// A frame is what the shell needs.
type frame struct {
	View
	visit   *Visit // nil before sign-in
	assets  string
	theme   string
	company string
	path    string
	links   []destination
}

func (s *Site) frame(r *http.Request, v *Visit, view View) frame {
	f := frame{View: view, visit: v, assets: s.assets.base(), path: r.URL.Path, theme: "system"}
	if theme, err := r.Cookie("cabinet_theme"); err == nil && (theme.Value == "light" || theme.Value == "dark") {
		f.theme = theme.Value
	}
	if v == nil {
		return f
	}
	if profile, err := s.Company.Profile(v.Clearance); err == nil {
		f.company = profile.Name
	}
	for _, d := range destinations {
		if v.Clearance.Level >= d.level {
			f.links = append(f.links, d)
		}
	}
	return f
}

func (f frame) isOn(page ui.Link) bool {
	return f.path == page.URL || page.URL != "/app" && strings.HasPrefix(f.path, page.URL+"/")
}

func (f frame) at(d destination) bool { return slices.ContainsFunc(d.pages, f.isOn) }

// siblings returns the tabs of the destination that is open, if it has several pages.
func (f frame) siblings() (label string, pages []ui.Link) {
	open := slices.IndexFunc(f.links, f.at)
	if open < 0 || len(f.links[open].pages) == 1 {
		return "", nil
	}
	for _, page := range f.links[open].pages {
		page.Current = f.isOn(page)
		pages = append(pages, page)
	}
	return f.links[open].label + " pages", pages
}

// tabs links the parts of one page, given as alternating labels and addresses.
func tabs(section, current string, pages ...string) templ.Component {
	links := linksTo(pages...)
	for i := range links {
		links[i].Current = links[i].Label == current
	}
	return ui.Tabs(section, links...)
}
