package web

import "github.com/cabinet/cabinet/internal/platform/access"

// Home adds the page at which every sign-in ends.
func Home(s *Site) {
	s.Page("/app", access.LevelNone, func(*Visit) (View, error) { return View{Redirect: "/app/chat"}, nil })
}
