package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/store/people"
)

// SignInLink returns a link that signs a person in once, within a quarter of an hour.
func (s *Server) SignInLink(ctx context.Context, personID int64) (string, error) {
	token, err := s.People.IssueToken(ctx, personID, people.LinkToken, "sign-in link", people.LinkLife)
	return s.URL() + "/auth/link?code=" + token.Secret, err
}

// SignIn gives the browser a session as the person, who has proved who they are by the named means.
func (s *Server) SignIn(w http.ResponseWriter, r *http.Request, by people.Person, means string) error {
	token, err := s.People.IssueToken(r.Context(), by.ID, people.SessionToken, "browser", people.SessionLife)
	if err != nil {
		return err
	}
	s.setCookie(w, r, token.Secret, int(people.SessionLife.Seconds()))
	s.Audit.Record(r.Context(), audit.Event{Type: "auth_login", Actor: by.Name, Summary: "Signed in by " + means})
	return nil
}

func (s *Server) setCookie(w http.ResponseWriter, r *http.Request, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || strings.HasPrefix(s.URL(), "https://"+r.Host),
	})
}

type signInLink struct {
	URL string `json:"url"`
}

func (s *Server) signInRoutes() {
	Route(s, "POST /auth/links", "Make a one-time sign-in link for the caller", func(ctx context.Context, by people.Person, _ *None) (signInLink, error) {
		link, err := s.SignInLink(ctx, by.ID)
		return signInLink{link}, err
	})
	s.mux.HandleFunc("GET /auth/link", func(w http.ResponseWriter, r *http.Request) {
		by, err := s.People.Redeem(r.Context(), r.URL.Query().Get("code"))
		if err == nil {
			err = s.SignIn(w, r, by, "link")
		} else {
			_, err = s.Identify(r) // a used link is no obstacle to someone who is signed in
		}
		if err != nil {
			http.Redirect(w, r, "/app/sign-in?problem=link", http.StatusSeeOther)
			return
		}
		http.Redirect(w, r, "/app", http.StatusSeeOther)
	})
	s.mux.HandleFunc("POST /auth/token", func(w http.ResponseWriter, r *http.Request) {
		by, err := s.ByToken(r, strings.TrimSpace(r.PostFormValue("token")))
		if err != nil || s.SignIn(w, r, by, "token") != nil {
			http.Redirect(w, r, "/app/sign-in?problem=token", http.StatusSeeOther)
			return
		}
		http.Redirect(w, r, "/app", http.StatusSeeOther)
	})
	s.mux.HandleFunc("POST /auth/sign-out", func(w http.ResponseWriter, r *http.Request) {
		if cookie, err := r.Cookie(cookieName); err == nil {
			if by, err := s.People.ByToken(r.Context(), cookie.Value); err == nil {
				s.Audit.Record(r.Context(), audit.Event{Type: "auth_logout", Actor: by.Name, Summary: "Signed out"})
			}
			if err := s.People.SignOut(r.Context(), cookie.Value); err != nil {
				s.Fail(w, err)
				return
			}
		}
		s.setCookie(w, r, "", -1)
		http.Redirect(w, r, "/app/sign-in", http.StatusSeeOther)
	})
}
