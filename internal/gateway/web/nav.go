package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
)

// A destination is a line of the navigation.
type destination struct {
	group, label, icon, url string
	level                   access.Level
}

var destinations = []destination{
	{"", "Today", "today", "/app", access.LevelTeam},
	{"", "Chat", "chat", "/app/chat", access.LevelNone},
	{"", "Workflows", "workflows", "/app/workflows", access.LevelTeam},
	{"", "Schedules", "clock", "/app/schedules", access.LevelTeam},
	{"Knowledge", "Documents", "document", "/app/documents", access.LevelTeam},
	{"Knowledge", "Decisions", "decisions", "/app/decisions", access.LevelTeam},
	{"Knowledge", "Company", "company", "/app/company", access.LevelTeam},
	{"Oversight", "Agents", "agents", "/app/agents", access.LevelLeadership},
	{"Oversight", "Spend", "spend", "/app/spend", access.LevelLeadership},
	{"Oversight", "Audit", "audit", "/app/audit", access.LevelLeadership},
	{"Workspace", "Architecture", "layers", "/app/architecture", access.LevelLeadership},
	{"Workspace", "Settings", "settings", "/app/settings", access.LevelTeam},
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
	if profile, err := s.e.Company.Profile(v.Clearance); err == nil {
		f.company = profile.Name
	}
	for _, d := range destinations {
		if v.Clearance.Level >= d.level {
			f.links = append(f.links, d)
		}
	}
	return f
}

func (f frame) at(d destination) bool {
	return f.path == d.url || d.url != "/app" && strings.HasPrefix(f.path, d.url+"/")
}

// tabs links a section's pages, given as alternating labels and addresses.
func tabs(section, current string, pages ...string) templ.Component {
	var links []ui.Link
	for page := range slices.Chunk(pages, 2) {
		links = append(links, ui.Link{Label: page[0], URL: page[1], Current: page[0] == current})
	}
	return ui.Tabs(section, links...)
}
