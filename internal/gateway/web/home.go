package web

import "github.com/cabinet/cabinet/internal/platform/access"

// Home adds the page at which every sign-in ends.
func Home(s *Site, connected func() bool) {
	s.Page("/app", access.LevelNone, func(v *Visit) (View, error) {
		if step := s.firstRunStep(v, connected()); step != "" {
			return View{Redirect: step}, nil
		}
		return View{Redirect: "/app/chat"}, nil
	})
}
