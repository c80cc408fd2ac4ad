package web

import (
	"net/http"

	"github.com/a-h/templ"
)

func (s *Site) signInPages() {
	s.api.Handle("GET /app/sign-in", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.writeSignIn(w, r, http.StatusOK, signInPage(r.URL.Query().Get("problem"), "", s.offersOpenID()))
	}))
	s.api.Handle("GET /auth/link", http.HandlerFunc(s.confirmLink))
}

// signInFirst answers a request for a page with the sign-in form, which leads back to that page.
func (s *Site) signInFirst(w http.ResponseWriter, r *http.Request, status int) {
	s.api.RememberPage(w, r)
	s.writeSignIn(w, r, status, signInPage("", r.URL.RequestURI(), s.offersOpenID()))
}

// confirmLink shows the button that uses a sign-in link up. A preview of the link presses nothing.
func (s *Site) confirmLink(w http.ResponseWriter, r *http.Request) {
	code := r.URL.Query().Get("code")
	if person, err := s.api.People.ByLink(r.Context(), code); err == nil {
		s.writeSignIn(w, r, http.StatusOK, linkPage(person.Name, code))
		return
	}
	page := "/app/sign-in?problem=link"
	if _, err := s.api.Identify(r); err == nil {
		page = "/app" // a used link is no obstacle to someone who is signed in
	}
	http.Redirect(w, r, page, http.StatusSeeOther)
}

func (s *Site) offersOpenID() bool { return s.api.Settings().Gateway.OIDC.Issuer != "" }

func (s *Site) writeSignIn(w http.ResponseWriter, r *http.Request, status int, body templ.Component) {
	s.write(w, r, status, shell(s.frame(r, nil, View{Title: "Sign in", Body: body, Layout: Alone})))
}
