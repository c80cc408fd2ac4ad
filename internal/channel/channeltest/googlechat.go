package channeltest

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"math/big"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
)

// What the fake of Google Chat expects.
const (
	GoogleProject = "123456789012"
	GoogleHook    = "https://cabinet.example/webhook/google-chat"
	GoogleAccount = "app@project.iam.gserviceaccount.com"
	// GoogleMachine is the token of a machine that may impersonate the account, and GoogleApp the account's own.
	GoogleMachine, GoogleApp = "ya29.machine", "ya29.app"

	chatSystem = "chat@system.gserviceaccount.com"
	chatScope  = "https://www.googleapis.com/auth/chat.bot"
)

// googleKeys are Chat's, that of ID tokens, and the service account's.
var googleKeys = sync.OnceValue(func() (keys [3]*rsa.PrivateKey) {
	for i := range keys {
		keys[i], _ = rsa.GenerateKey(rand.Reader, 1024) // the smallest that Go allows, for speed
	}
	return keys
})

// GoogleChat is the fake of Google Chat, its keys and its sign-in.
type GoogleChat struct {
	state
	URL, KeyFile string

	addOn    bool
	public   map[string]bool
	requests map[string]bool
}

// NewGoogleChat starts a fake that treats Cabinet as a Workspace add-on, or else as a classic app.
func NewGoogleChat(t testing.TB, addOn bool) *GoogleChat {
	f := &GoogleChat{state: state{t: t}, addOn: addOn, public: map[string]bool{}, requests: map[string]bool{}, KeyFile: filepath.Join(t.TempDir(), "key.json")}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /service_accounts/v1/metadata/x509/"+chatSystem, func(w http.ResponseWriter, _ *http.Request) {
		template, key := &x509.Certificate{SerialNumber: big.NewInt(1)}, googleKeys()[0]
		der, _ := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
		answer(w, http.StatusOK, object{"key0": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))})
	})
	mux.HandleFunc("GET /oauth2/v3/certs", func(w http.ResponseWriter, _ *http.Request) {
		n := base64.RawURLEncoding.EncodeToString(googleKeys()[1].N.Bytes())
		answer(w, http.StatusOK, object{"keys": []object{{"kty": "RSA", "alg": "RS256", "use": "sig", "kid": "key1", "e": "AQAB", "n": n}}})
	})
	mux.HandleFunc("POST /token", f.grant)
	route := func(pattern, token string, handle http.HandlerFunc) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer "+token {
				googleError(w, http.StatusForbidden, "The caller does not have permission.")
				return
			}
			handle(w, r)
		})
	}
	route("POST /v1/projects/-/serviceAccounts/"+GoogleAccount+":generateAccessToken", GoogleMachine, func(w http.ResponseWriter, r *http.Request) {
		var asked struct{ Scope []string }
		if err := json.NewDecoder(r.Body).Decode(&asked); err != nil || len(asked.Scope) != 1 || asked.Scope[0] != chatScope {
			t.Errorf("impersonation asked for %v: %v", asked.Scope, err)
		}
		answer(w, http.StatusOK, object{"accessToken": GoogleApp, "expireTime": time.Now().Add(time.Hour)})
	})
	route("GET /v1/spaces", GoogleApp, func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, object{}) })
	route("GET /v1/spaces:findDirectMessage", GoogleApp, func(w http.ResponseWriter, r *http.Request) {
		answer(w, http.StatusOK, object{"name": strings.Replace(r.FormValue("name"), "users/", "spaces/dm", 1)})
	})
	route("GET /v1/spaces/{space}", GoogleApp, func(w http.ResponseWriter, r *http.Request) {
		f.with(func() {
			answer(w, http.StatusOK, object{"displayName": "Planning", "spaceThreadingState": "THREADED_MESSAGES", "externalUserAllowed": f.public[r.PathValue("space")]})
		})
	})
	route("GET /v1/media/{name...}", GoogleApp, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("alt") != "media" {
			t.Error("a download lacks alt=media")
		}
		f.serveFile(w, r)
	})
	route("POST /v1/spaces/{space}/messages", GoogleApp, f.create)
	route("DELETE /v1/spaces/{space}/messages/{id}", GoogleApp, func(w http.ResponseWriter, r *http.Request) {
		f.sign("delete " + r.PathValue("id"))
		answer(w, http.StatusOK, object{})
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	f.URL = server.URL
	key := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(googleKeys()[2])})
	file := encode(object{"type": "service_account", "client_email": GoogleAccount, "private_key": string(key), "token_uri": f.URL + "/token"})
	if err := os.WriteFile(f.KeyFile, []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	return f
}

// Facts implements Service.
func (f *GoogleChat) Facts() Facts {
	return Facts{
		Channel: "googlechat", Owner: "users/1001", Stranger: "users/1002", Buttons: true,
		Settings: map[string]any{"channels.googlechat.apiUrl": f.URL, "gateway.publicUrl": "https://cabinet.example"},
		Env:      []string{"GOOGLE_CHAT_PROJECT_NUMBER=" + GoogleProject, "GOOGLE_CHAT_SERVICE_ACCOUNT_FILE=" + f.KeyFile},
	}
}

func googleError(w http.ResponseWriter, status int, message string) {
	answer(w, status, object{"error": object{"code": status, "message": message}})
}

func (f *GoogleChat) grant(w http.ResponseWriter, r *http.Request) {
	pieces := append(strings.Split(r.FormValue("assertion"), "."), "", "")
	payload, _ := base64.RawURLEncoding.DecodeString(pieces[1])
	signature, _ := base64.RawURLEncoding.DecodeString(pieces[2])
	sum := sha256.Sum256([]byte(pieces[0] + "." + pieces[1]))
	var claims struct{ Iss, Scope string }
	if json.Unmarshal(payload, &claims) != nil || claims.Iss != GoogleAccount || claims.Scope != chatScope ||
		rsa.VerifyPKCS1v15(&googleKeys()[2].PublicKey, crypto.SHA256, sum[:], signature) != nil {
		answer(w, http.StatusBadRequest, object{"error": "invalid_grant"})
		return
	}
	answer(w, http.StatusOK, object{"access_token": GoogleApp, "token_type": "Bearer", "expires_in": 3600})
}

func (f *GoogleChat) create(w http.ResponseWriter, r *http.Request) {
	var m struct {
		Text             string
		Thread           struct{ Name string }
		AccessoryWidgets []struct {
			ButtonList struct {
				Buttons []struct {
					Text    string
					OnClick struct {
						Action struct {
							Function   string
							Parameters []struct{ Key, Value string }
						}
					}
				}
			}
		}
	}
	body, space := json.NewDecoder(r.Body), r.PathValue("space")
	body.DisallowUnknownFields()
	err := body.Decode(&m)
	thread, inSpace := strings.CutPrefix(m.Thread.Name, "spaces/"+space+"/threads/")
	switch {
	case err != nil, m.Text == "", r.ContentLength > 32_000, strings.Count(m.Text, "```")%2 != 0, strings.Contains(m.Text, "<users/"):
		f.t.Errorf("Google Chat would refuse, garble or ping with %q: %v", m.Text, err)
	case m.Thread.Name != "" && (!inSpace || r.FormValue("messageReplyOption") != "REPLY_MESSAGE_FALLBACK_TO_NEW_THREAD"):
		f.t.Errorf("the reply would not reach the thread %s", m.Thread.Name)
	}
	if m.Text == "_Working on it…_" {
		f.sign("typing " + space)
		answer(w, http.StatusOK, object{"name": "spaces/" + space + "/messages/note"})
		return
	}
	sent := Sent{To: space, Text: m.Text, Raw: m.Text, Thread: thread, Buttons: map[string]string{}}
	if id, direct := strings.CutPrefix(space, "dm"); direct {
		sent.To = "users/" + id
	}
	for _, widget := range m.AccessoryWidgets {
		for _, button := range widget.ButtonList.Buttons {
			action := button.OnClick.Action
			sent.Buttons[button.Text] = action.Parameters[0].Key + "=" + action.Parameters[0].Value
			if f.addOn && action.Function != GoogleHook {
				f.t.Errorf("an add-on's button calls %q", action.Function)
			}
		}
	}
	mishap := Accepted
	f.with(func() {
		if id := r.FormValue("requestId"); id == "" || !f.requests[id] {
			mishap = f.Attempt(sent)
			f.requests[id] = mishap == Accepted || mishap == Dropped
		}
	})
	switch mishap {
	case Accepted:
		answer(w, http.StatusOK, object{"name": fmt.Sprintf("spaces/%s/messages/sent%d", space, len(f.Sent()))})
	case Dropped:
		panic(http.ErrAbortHandler)
	default:
		googleError(w, map[Mishap]int{Throttled: 429, Refused: 403, Down: 503}[mishap], "The message was not created.")
	}
}

// GoogleToken returns a token with these claims, valid for an hour unless they say otherwise. Key 0 is Chat's, 1 that of ID tokens and 2 neither.
func GoogleToken(key int, claims map[string]any) string {
	if claims["exp"] == nil {
		claims["exp"] = time.Now().Add(time.Hour).Unix()
	}
	part := func(v any) string { return base64.RawURLEncoding.EncodeToString([]byte(encode(v))) }
	text := part(object{"alg": "RS256", "kid": fmt.Sprint("key", key)}) + "." + part(claims)
	sum := sha256.Sum256([]byte(text))
	signature, _ := rsa.SignPKCS1v15(nil, googleKeys()[key], crypto.SHA256, sum[:])
	return text + "." + base64.RawURLEncoding.EncodeToString(signature)
}

// Notify sends an event with the token that belongs to the fake's kind of app.
func (f *GoogleChat) Notify(cabinetURL string, event any) apptest.Response {
	f.t.Helper()
	token := GoogleToken(0, object{"iss": chatSystem, "aud": GoogleProject})
	if f.addOn {
		token = GoogleToken(1, object{
			"iss": "https://accounts.google.com", "aud": GoogleHook, "email_verified": true,
			"email": "service-" + GoogleProject + "@gcp-sa-gsuiteaddons.iam.gserviceaccount.com",
		})
	}
	return apptest.Client{T: f.t, URL: cabinetURL, Token: token}.Do(http.MethodPost, "/webhook/google-chat", event)
}

// Say implements Service.
func (f *GoogleChat) Say(cabinetURL string, m Said) {
	f.t.Helper()
	name, user := "spaces/"+cmp.Or(m.Room, "dm"+strings.TrimPrefix(m.From, "users/")), object{"name": m.From, "displayName": "Sam", "type": "HUMAN"}
	space := object{"name": name, "spaceType": "DIRECT_MESSAGE", "singleUserBotDm": true}
	message := object{
		"name": fmt.Sprint(name, "/messages/m", m.N), "sender": user, "text": m.Text, "argumentText": m.Text,
		"thread": object{"name": name + "/threads/" + cmp.Or(m.Thread, fmt.Sprint("t", m.N))},
	}
	if m.Room != "" {
		space, message["text"], message["argumentText"] = object{"name": name, "spaceType": "SPACE"}, "@Cabinet "+m.Text, " "+m.Text
		f.with(func() { f.public[m.Room] = m.Public })
	}
	if m.FileName != "" {
		ref := fmt.Sprint("Ck/", m.N, "+A==")
		f.keep(ref, m.FileData)
		message["attachment"] = []object{{"contentName": m.FileName, "source": "UPLOADED_CONTENT", "attachmentDataRef": object{"resourceName": ref}}}
	}
	kind, payload, common, at := "MESSAGE", "messagePayload", object{}, time.Unix(int64(m.N), 0)
	if key, value, pressed := strings.Cut(m.Press, "="); pressed {
		kind, payload, common = "CARD_CLICKED", "buttonClickedPayload", object{"parameters": object{key: value}}
		message = object{"name": name + "/messages/card", "sender": object{"name": "users/app", "type": "BOT"}, "thread": message["thread"]}
	}
	event := object{"type": kind, "eventTime": at, "user": user, "space": space, "message": message, "common": common}
	if f.addOn {
		event = object{"commonEventObject": common, "chat": object{"eventTime": at, "user": user, payload: object{"space": space, "message": message}}}
	}
	f.Notify(cabinetURL, event).Want(http.StatusOK)
}
