package channeltest

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/cabinet/cabinet/internal/app/apptest"
)

const slackBotToken, slackAppToken = "xoxb-bot-token-for-tests", "xapp-app-token-for-tests"

// Slack is a fake of the Web API, Socket Mode and the Events API.
type Slack struct {
	state
	URL, secret string

	socket    *websocket.Conn
	envelopes int
	unacked   map[string]object
}

// NewSlack starts the fake. With a signing secret it calls the webhook, and otherwise it offers Socket Mode.
func NewSlack(t testing.TB, secret string) *Slack {
	f := &Slack{state: state{t: t}, secret: secret, unacked: map[string]object{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /api/{method}", f.call)
	mux.HandleFunc("POST /upload", func(_ http.ResponseWriter, r *http.Request) {
		var m Sent
		f.formFile(r, "file", &m)
		f.keep(m.FileName, m.FileData)
	})
	mux.HandleFunc("GET /socket", f.connect)
	mux.HandleFunc("GET /signin", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in to Slack</html>") })
	mux.HandleFunc("GET /files/{name}", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+slackBotToken || strings.HasPrefix(r.PathValue("name"), "forbidden") {
			http.Redirect(w, r, "/signin", http.StatusFound)
			return
		}
		f.serveFile(w, r)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	f.URL = server.URL
	return f
}

// Facts implements Service.
func (f *Slack) Facts() Facts {
	hearing := "SLACK_APP_TOKEN=" + slackAppToken
	if f.secret != "" {
		hearing = "SLACK_SIGNING_SECRET=" + f.secret
	}
	return Facts{
		Channel: "slack", Owner: "U0WNER", Stranger: "U0THER", RetryAfter: 30 * time.Second, Buttons: true,
		Settings: map[string]any{"channels.slack.apiUrl": f.URL + "/api"}, Env: []string{"SLACK_BOT_TOKEN=" + slackBotToken, hearing},
	}
}

// SlackTS returns the timestamp of the message with this number, which also names the thread under it.
func SlackTS(n int) string { return fmt.Sprintf("1772445600.%06d", n) }

// Event returns a message as the Events API words it.
func (f *Slack) Event(m Said, kind string) apptest.Object {
	text := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(m.Text)
	if m.Room != "" && !m.Overheard {
		text = "<@UB0T> " + text
	}
	event := object{"type": kind, "user": m.From, "text": text, "ts": SlackTS(m.N), "channel": cmp.Or(m.Room, "D"+m.From)}
	if kind == "message" {
		event["channel_type"] = map[bool]string{true: "im", false: "channel"}[m.Room == ""]
	}
	if m.Thread != "" {
		event["thread_ts"] = m.Thread
	}
	if m.FileName != "" && kind == "message" { // app_mention may come without
		f.keep(m.FileName, m.FileData)
		event["files"] = []object{{"name": m.FileName, "size": len(m.FileData), "url_private": f.URL + "/files/" + m.FileName}}
		event["subtype"] = "file_share"
	}
	team := "T1"
	if m.Public {
		team = "T0THER" // under Slack Connect, the workspace in which the event took place
	}
	return object{
		"type": "event_callback", "team_id": team, "authorizations": []object{{"team_id": "T1", "user_id": "UB0T"}},
		"event_id": fmt.Sprint("Ev", kind, m.N), "is_ext_shared_channel": m.Public, "event": event,
	}
}

// Say implements Service. A mention arrives twice, as it does from Slack.
func (f *Slack) Say(cabinetURL string, m Said) {
	f.t.Helper()
	if m.Press != "" {
		f.Deliver(cabinetURL, object{
			"type": "block_actions", "team": object{"id": "T1"}, "user": object{"id": m.From}, "channel": object{"id": cmp.Or(m.Room, "D"+m.From)},
			"message": object{"ts": "1772445600.999999", "thread_ts": m.Thread},
			"actions": []object{{"type": "button", "block_id": "approval", "action_id": "a", "value": m.Press, "action_ts": SlackTS(m.N)}},
		})
		return
	}
	if m.Room != "" && !m.Overheard {
		f.Deliver(cabinetURL, f.Event(m, "app_mention"))
	}
	f.Deliver(cabinetURL, f.Event(m, "message"))
}

// SlackSignature returns the headers, in pairs, that sign a body.
func SlackSignature(secret, body string, at time.Time) []string {
	stamp, mac := strconv.FormatInt(at.Unix(), 10), hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte("v0:" + stamp + ":" + body))
	return []string{"X-Slack-Request-Timestamp", stamp, "X-Slack-Signature", fmt.Sprintf("v0=%x", mac.Sum(nil))}
}

// Deliver hands over a payload, and returns once it is acknowledged.
func (f *Slack) Deliver(cabinetURL string, payload apptest.Object) {
	f.t.Helper()
	kind, body, contentType := "events_api", encode(payload), "application/json"
	if payload["type"] == "block_actions" {
		kind, body, contentType = "interactive", "payload="+url.QueryEscape(body), "application/x-www-form-urlencoded"
	}
	if f.secret != "" {
		headers := append(SlackSignature(f.secret, body, time.Now()), "Content-Type", contentType)
		apptest.Client{T: f.t, URL: cabinetURL}.Do(http.MethodPost, "/webhook/slack", body, headers...).Want(http.StatusOK)
		return
	}
	var id string
	f.with(func() {
		f.envelopes++
		id = fmt.Sprint("envelope", f.envelopes)
		f.unacked[id] = object{"type": kind, "envelope_id": id, "payload": payload}
		f.write(f.unacked[id])
	})
	f.until("the envelope to be acknowledged", func() bool { return f.unacked[id] == nil })
}

// Recycle asks for a new connection, as Slack does every few hours, and sends no more on the old one.
func (f *Slack) Recycle() {
	f.with(func() {
		f.write(object{"type": "disconnect", "reason": "refresh_requested"})
		f.socket = nil
	})
}

// write may fail: what is not acknowledged goes out again on the next connection.
func (f *Slack) write(frame object) {
	if f.socket != nil {
		_ = wsjson.Write(context.Background(), f.socket, frame)
	}
}

func (f *Slack) connect(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{OriginPatterns: []string{"api.slack.com"}})
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	f.sign("connected")
	f.with(func() {
		f.socket = conn
		f.write(object{"type": "hello", "num_connections": 1})
		for _, envelope := range f.unacked {
			f.write(envelope)
		}
	})
	for {
		var ack struct {
			ID string `json:"envelope_id"`
		}
		if wsjson.Read(context.Background(), conn, &ack) != nil {
			return
		}
		f.with(func() { delete(f.unacked, ack.ID) })
	}
}

func (f *Slack) call(w http.ResponseWriter, r *http.Request) {
	method, want := r.PathValue("method"), slackBotToken
	if method == "apps.connections.open" {
		want = slackAppToken
	}
	result := object{"ok": true}
	switch token := cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.FormValue("token")); {
	case token != want:
		result = object{"ok": false, "error": "invalid_auth"}
	case method == "chat.postMessage":
		f.send(w, r)
		return
	case method == "conversations.open":
		result["channel"] = object{"id": "D" + r.FormValue("users")}
	case method == "files.getUploadURLExternal" && r.FormValue("length") != "":
		result["upload_url"], result["file_id"] = f.URL+"/upload", r.FormValue("filename")
	case method == "files.completeUploadExternal":
		result = f.share(r)
	case method == "auth.test":
		result["team_id"], result["user_id"], result["bot_id"], result["user"] = "T1", "UB0T", "B1", "cabinet"
	case method == "apps.connections.open":
		result["url"] = "ws" + strings.TrimPrefix(f.URL, "http") + "/socket"
	case method == "reactions.add", method == "reactions.remove":
		f.sign(method + " " + r.FormValue("name") + " " + r.FormValue("timestamp"))
	default:
		f.t.Errorf("Slack has no method %s", method)
	}
	answer(w, http.StatusOK, result)
}

// share posts a file that has been uploaded. Its id here is its name.
func (f *Slack) share(r *http.Request) object {
	var files []struct{ ID string }
	chat := r.FormValue("channel_id")
	if json.Unmarshal([]byte(r.FormValue("files")), &files) != nil || len(files) != 1 || strings.HasPrefix(chat, "U") {
		return object{"ok": false, "error": "invalid_arguments"}
	}
	m := Sent{To: strings.TrimPrefix(chat, "D"), Thread: r.FormValue("thread_ts"), FileName: files[0].ID}
	f.with(func() { m.FileData = f.files[m.FileName] })
	f.Attempt(m)
	return object{"ok": true, "files": []object{{"id": m.FileName}}}
}

func (f *Slack) send(w http.ResponseWriter, r *http.Request) {
	m := Sent{To: strings.TrimPrefix(r.FormValue("channel"), "D"), Thread: r.FormValue("thread_ts"), Raw: r.FormValue("text"), Buttons: map[string]string{}}
	type text struct {
		Type, Text string
		Verbatim   bool
	}
	var blocks []struct {
		Text     *text
		Elements []struct {
			Text  text
			Value string
		}
	}
	var err error
	m.Text, err = ReadSlack(m.Raw)
	err = errors.Join(err, json.Unmarshal([]byte(cmp.Or(r.FormValue("blocks"), "[]")), &blocks))
	for _, block := range blocks {
		if block.Text != nil && (utf8.RuneCountInString(block.Text.Text) > 3000 || !block.Text.Verbatim) {
			err = errors.New("a section is too long, or turns a plain @channel into a ping")
		}
		for _, button := range block.Elements {
			m.Buttons[button.Text.Text] = button.Value
		}
	}
	if err != nil || r.FormValue("link_names") != "" || r.FormValue("parse") == "full" {
		f.t.Errorf("Slack was sent %q: %v", r.Form, err)
	}
	switch f.Attempt(m) {
	case Throttled:
		w.Header().Set("Retry-After", "30")
		answer(w, http.StatusTooManyRequests, object{"ok": false, "error": "ratelimited"})
	case Refused:
		answer(w, http.StatusOK, object{"ok": false, "error": "channel_not_found"})
	case Down:
		w.WriteHeader(http.StatusServiceUnavailable)
	case Dropped:
		panic(http.ErrAbortHandler)
	default:
		answer(w, http.StatusOK, object{"ok": true, "channel": r.FormValue("channel"), "ts": "1772445600.999999"})
	}
}

var slackLink = regexp.MustCompile(`<(?i:https?://|mailto:)[^<>|]*\|([^<>]*)>`)

// ReadSlack returns a message in mrkdwn without its escapes and its links' addresses, or what is wrong with it.
func ReadSlack(mrkdwn string) (string, error) {
	text := slackLink.ReplaceAllString(mrkdwn, "$1")
	switch {
	case strings.Contains(text, "<"):
		return "", errors.New("an angle bracket could ping someone")
	case strings.TrimSpace(text) == "" || utf8.RuneCountInString(mrkdwn) > 4000:
		return "", errors.New("the message is empty or too long")
	case strings.Count(text, "```")%2 != 0:
		return "", errors.New("a code block is left open")
	}
	return strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">").Replace(text), nil
}
