package channeltest

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"

	"golang.org/x/oauth2"
)

// Microsoft is the fake of a new Microsoft 365 tenant with its security defaults on: there is
// no device code and no SMTP, its app is a public client, and a token is for one service.
type Microsoft struct {
	*Mail
	URL string

	authorized url.Values // the query of the sign-in that has a code out
	consented  string
	stranger   bool
}

// NewMicrosoft puts Entra ID and Graph in front of a mailbox.
func NewMicrosoft(mail *Mail) *Microsoft {
	f := &Microsoft{Mail: mail}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /authorize", f.authorize)
	mux.HandleFunc("POST /token", f.token)
	mux.HandleFunc("POST /v1.0/me/sendMail", f.sendMail)
	server := httptest.NewServer(mux)
	f.t.Cleanup(server.Close)
	f.URL = server.URL
	return f
}

// Facts implements Service. Nobody has signed in yet.
func (f *Microsoft) Facts() Facts {
	facts := f.Mail.Facts()
	for _, key := range []string{"host", "port", "security"} {
		delete(facts.Settings, "channels.email.smtp."+key)
	}
	facts.Settings["channels.email.oauth.tokenUrl"] = f.URL + "/token"
	facts.Settings["channels.email.oauth.graphUrl"] = f.URL + "/v1.0"
	facts.Env = nil
	return facts
}

// SignInAsStranger decides whether sign-ins are by an account other than the mailbox's.
func (f *Microsoft) SignInAsStranger(stranger bool) { f.with(func() { f.stranger = stranger }) }

func (f *Microsoft) authorize(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	back := query.Get("redirect_uri")
	if query.Get("code_challenge_method") != "S256" || !strings.HasPrefix(back, "http://localhost") && !strings.HasPrefix(back, "https://") {
		f.t.Errorf("Microsoft refuses the sign-in %v", query)
	}
	f.with(func() { f.authorized, f.consented = query, query.Get("scope") })
	http.Redirect(w, r, back+"?"+url.Values{"code": {"code"}, "state": {query.Get("state")}}.Encode(), http.StatusFound)
}

func (f *Microsoft) token(w http.ResponseWriter, r *http.Request) {
	f.lock.Lock()
	defer f.lock.Unlock()
	scope, _, _ := strings.Cut(r.FormValue("scope"), " ")
	if r.FormValue("client_secret") != "" || strings.Count(r.FormValue("scope"), "https://") != 1 {
		f.t.Errorf("Microsoft was sent a secret, or not exactly one service: %v", r.Form)
	}
	proven := r.FormValue("refresh_token") == fmt.Sprint("refresh-token-", f.grants.Load())
	if r.FormValue("grant_type") == "authorization_code" {
		proven = oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == f.authorized.Get("code_challenge") &&
			r.FormValue("redirect_uri") == f.authorized.Get("redirect_uri")
		f.authorized = nil
	}
	if !proven || !strings.Contains(f.consented, scope) {
		answer(w, http.StatusBadRequest, object{"error": "invalid_grant", "error_description": "AADSTS70000: The grant is invalid."})
		return
	}
	access := "access-token"
	if strings.Contains(scope, "graph") {
		access = "graph-token"
	} else if f.stranger {
		access = "another-account's-token"
	}
	answer(w, http.StatusOK, object{"access_token": access, "expires_in": 3600, "refresh_token": fmt.Sprint("refresh-token-", f.grants.Add(1))})
}

func (f *Microsoft) sendMail(w http.ResponseWriter, r *http.Request) {
	raw, err := io.ReadAll(base64.NewDecoder(base64.StdEncoding, r.Body))
	parts, partsErr := MailParts(string(raw))
	if err != nil || partsErr != nil || r.Header.Get("Content-Type") != "text/plain" || r.Header.Get("Authorization") != "Bearer graph-token" {
		f.t.Errorf("Graph refuses a mail with %v: %v, %v", r.Header, err, partsErr)
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	if f.Attempt(Sent{Text: parts[0], Raw: string(raw)}) == Throttled {
		w.Header().Set("Retry-After", "30")
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}
	w.WriteHeader(http.StatusAccepted)
}
