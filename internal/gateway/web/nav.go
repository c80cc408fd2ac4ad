package web

import (
	"net/http"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
)

// A destination is a line of the navigation.
type destination struct {
	group, label, icon, url string
	level                   access.Level
}

var destinations = []destination{
	{"", "Chat", "chat", "/app/chat", access.LevelNone},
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
