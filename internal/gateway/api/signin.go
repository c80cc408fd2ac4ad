package api

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/cabinet/cabinet/internal/store/people"
)

// wantedPageCookie holds the page that a browser asked for while it was signed out.
const wantedPageCookie = "cabinet_next"

// SignInLink returns a link that signs a person in once, within a quarter of an hour.
// Opening it only shows a page: mail scanners and chat previews open every link that they see.
func (s *Server) SignInLink(ctx context.Context, personID int64, origin people.Origin) (string, error) {
	token, err := s.People.IssueLink(ctx, personID, origin)
	return s.URL() + "/auth/link?code=" + token.Secret, err
}

// startSession signs the browser in as the person, who has proved who they are by the named means.
// It returns the page to go on to.
func (s *Server) startSession(
	w http.ResponseWriter, r *http.Request, by people.Person, origin people.Origin, means string,
) (string, error) {
	token, err := s.People.IssueSession(r.Context(), by.ID, origin)
	if err != nil {
		return "", err
	}
	s.setCookie(w, r, cookieName, token.Secret, int(people.SessionLife.Seconds()))
	s.record(r.Context(), "auth_login", by.Name, "Signed in by "+means)
	return s.takeWantedPage(w, r), nil
}

// RememberPage has the browser's next sign-in, by whatever means, end at the page that it is asking for.
func (s *Server) RememberPage(w http.ResponseWriter, r *http.Request) {
	const anHour = 3600
	s.setCookie(w, r, wantedPageCookie, url.QueryEscape(r.URL.RequestURI()), anHour)
}

// takeWantedPage prefers the form's page to the cookie's, which another tab may have set since.
func (s *Server) takeWantedPage(w http.ResponseWriter, r *http.Request) string {
	page := r.PostFormValue("next")
	if cookie, err := r.Cookie(wantedPageCookie); err == nil {
		remembered, _ := url.QueryUnescape(cookie.Value) // a damaged cookie names no page
		page = cmp.Or(page, remembered)
		s.setCookie(w, r, wantedPageCookie, "", -1)
	}
	u, err := url.Parse(page)
	if err != nil || !strings.HasPrefix(page, "/app/") || strings.Contains(u.Path, "..") {
		return "/app"
	}
	return u.RequestURI()
}

func (s *Server) setCookie(w http.ResponseWriter, r *http.Request, name, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || strings.HasPrefix(s.URL(), "https://"+r.Host),
	})
}

type signInLink struct {
	URL string `json:"url"`
}

// A ShownToken is the part of a route's input that holds the token or session with which it was called.
type ShownToken struct{ secret string }

// Resolve implements huma.Resolver.
func (t *ShownToken) Resolve(ctx huma.Context) []error {
	r, _ := humago.Unwrap(ctx)
	t.secret = tokenOf(r)
	return nil
}

// ownLink makes a sign-in link that is good for no longer than the token which asked for it.
func (s *Server) ownLink(ctx context.Context, by people.Person, shown *ShownToken) (signInLink, error) {
	origin, err := s.People.OriginOf(ctx, shown.secret)
	if err != nil {
		return signInLink{}, err
	}
	link, err := s.SignInLink(ctx, by.ID, origin)
	return signInLink{link}, err
}

func (s *Server) signInRoutes() {
	Route(s, "POST /auth/links", "Make a one-time sign-in link for the caller", s.ownLink)
	s.mux.HandleFunc("POST /auth/link", signInForm("link", s.signInByLink))
	s.mux.HandleFunc("POST /auth/token", signInForm("token", s.signInByToken))
	s.mux.HandleFunc("POST /auth/sign-out", s.signOut)
}

// signInForm sends the browser on to its page, or back to the sign-in page with the means that failed.
func signInForm(means string, signIn func(http.ResponseWriter, *http.Request) (string, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		page, err := signIn(w, r)
		if err != nil {
			page = "/app/sign-in?problem=" + means
		}
		http.Redirect(w, r, page, http.StatusSeeOther)
	}
}

func (s *Server) signInByLink(w http.ResponseWriter, r *http.Request) (string, error) {
	by, origin, err := s.People.Redeem(r.Context(), r.FormValue("code"))
	if err != nil {
		return "", err
	}
	return s.startSession(w, r, by, origin, "link")
}

func (s *Server) signInByToken(w http.ResponseWriter, r *http.Request) (string, error) {
	token := strings.TrimSpace(r.PostFormValue("token"))
	by, err := s.ByToken(r, token)
	if err != nil {
		return "", err
	}
	origin, err := s.People.OriginOf(r.Context(), token)
	if err != nil {
		return "", err
	}
	return s.startSession(w, r, by, origin, "token")
}

func (s *Server) signOut(w http.ResponseWriter, r *http.Request) {
	if cookie, err := r.Cookie(cookieName); err == nil {
		if by, err := s.People.ByToken(r.Context(), cookie.Value); err == nil {
			s.record(r.Context(), "auth_logout", by.Name, "Signed out")
		}
		if err := s.People.SignOut(r.Context(), cookie.Value); err != nil {
			s.Fail(w, err)
			return
		}
	}
	s.setCookie(w, r, cookieName, "", -1)
	http.Redirect(w, r, "/app/sign-in", http.StatusSeeOther)
}
