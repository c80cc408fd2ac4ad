package channeltest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// DiscordTokens returns the tokens of the fake's bots.
func DiscordTokens() []string { return []string{"first.discord.token", "second.discord.token"} }

// Discord is a fake of the REST API and the gateway.
type Discord struct {
	state
	URL string

	sessions [2]discordSession
	nonces   map[string]bool
}

type discordSession struct {
	id     string
	conn   *websocket.Conn
	events []object // by sequence number, from 1
	heard  int      // the highest number in a heartbeat
}

// NewDiscord starts the fake.
func NewDiscord(t testing.TB) *Discord {
	f := &Discord{state: state{t: t}, nonces: map[string]bool{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /gateway/", f.connect)
	mux.HandleFunc("GET /resume/", f.connect)
	mux.HandleFunc("GET /files/{name}", f.serveFile)
	rest := func(pattern string, handle func(http.ResponseWriter, *http.Request, int)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasPrefix(r.UserAgent(), "DiscordBot (") {
				t.Errorf("Discord blocks the user agent %q", r.UserAgent())
			}
			if bot := slices.Index(DiscordTokens(), strings.TrimPrefix(r.Header.Get("Authorization"), "Bot ")); bot >= 0 {
				handle(w, r, bot)
			} else {
				answer(w, http.StatusUnauthorized, object{"code": 0, "message": "401: Unauthorized"})
			}
		})
	}
	rest("GET /api/gateway/bot", func(w http.ResponseWriter, _ *http.Request, _ int) {
		answer(w, http.StatusOK, object{"url": f.socket("gateway")})
	})
	rest("POST /api/channels/{id}/messages", f.send)
	rest("POST /api/users/@me/channels", func(w http.ResponseWriter, r *http.Request, _ int) {
		var ask map[string]string
		_ = json.NewDecoder(r.Body).Decode(&ask)
		answer(w, http.StatusOK, object{"id": discordDirect + ask["recipient_id"]})
	})
	rest("POST /api/channels/{id}/typing", func(w http.ResponseWriter, r *http.Request, _ int) {
		f.sign("typing " + strings.TrimPrefix(r.PathValue("id"), discordDirect))
		w.WriteHeader(http.StatusNoContent)
	})
	rest("POST /api/interactions/{id}/{token}/callback", func(w http.ResponseWriter, _ *http.Request, _ int) {
		f.sign("press answered")
		w.WriteHeader(http.StatusNoContent)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	f.URL = server.URL
	return f
}

// discordDirect and a person's id make the id of the channel with them.
const discordDirect = "999"

func (f *Discord) socket(path string) string {
	return "ws" + strings.TrimPrefix(f.URL, "http") + "/" + path
}

// Facts implements Service.
func (f *Discord) Facts() Facts {
	return Facts{
		Channel: "discord", Owner: "1100000000000001", Stranger: "666", RetryAfter: 30500 * time.Millisecond, Buttons: true,
		Settings: map[string]any{"channels.discord.apiUrl": f.URL + "/api"}, Env: []string{"DISCORD_BOT_TOKEN=" + DiscordTokens()[0]},
	}
}

// Queue adds a message to its bot's session, connected or not, and returns its sequence number.
func (f *Discord) Queue(m Said) (seq int) {
	self, from := strconv.Itoa(7000+m.Bot), object{"id": m.From, "username": "someone"}
	kind, event := "MESSAGE_CREATE", object{"id": strconv.Itoa(m.N), "type": 0, "channel_id": cmp.Or(m.Room, discordDirect+m.From), "author": from, "content": m.Text}
	if m.Room != "" {
		event["guild_id"], event["content"] = map[bool]string{false: "1", true: "2"}[m.Public], "" // without the privileged intent
		if !m.Overheard {
			event["content"], event["mentions"] = "<@"+self+"> "+m.Text, []object{{"id": self, "bot": true}}
		}
	}
	if m.FileName != "" {
		f.keep(m.FileName, m.FileData)
		event["attachments"] = []object{{"filename": m.FileName, "size": len(m.FileData), "url": f.URL + "/files/" + m.FileName}}
	}
	if m.Forwarded {
		event["message_snapshots"] = []object{{"message": object{"content": m.Text, "attachments": event["attachments"]}}}
		event["content"], event["attachments"] = "", []object{}
	}
	if m.Press != "" {
		kind, event["type"], event["token"], event["data"] = "INTERACTION_CREATE", 3, "t", object{"custom_id": m.Press, "component_type": 2}
		delete(event, "author")
		if m.Room == "" {
			event["user"] = from
		} else {
			event["member"] = object{"user": from}
		}
	}
	f.with(func() { seq = f.sessions[m.Bot].dispatch(kind, event) })
	return seq
}

// Say implements Service. The gateway has no acknowledgement but the number in a heartbeat.
func (f *Discord) Say(_ string, m Said) {
	f.t.Helper()
	s := &f.sessions[m.Bot]
	f.until("the bot to connect", func() bool { return s.conn != nil })
	seq := f.Queue(m)
	f.until("a heartbeat with the event's number", func() bool { return s.heard >= seq })
}

// Close ends the first bot's connection with a code. After 4009 its session is gone too.
func (f *Discord) Close(code websocket.StatusCode) {
	var conn *websocket.Conn
	f.until("the bot to connect", func() bool { return f.sessions[0].conn != nil })
	f.with(func() {
		conn, f.sessions[0].conn = f.sessions[0].conn, nil
		if code == 4009 {
			f.sessions[0].id = ""
		}
	})
	_ = conn.Close(code, "")
}

func (s *discordSession) write(frame object) {
	if s.conn != nil {
		_ = wsjson.Write(context.Background(), s.conn, frame) // a resumed session gets it again
	}
}

func (s *discordSession) dispatch(kind string, data object) int {
	s.events = append(s.events, object{"op": 0, "t": kind, "s": len(s.events) + 1, "d": data})
	s.write(s.events[len(s.events)-1])
	s.write(object{"op": 1})
	return len(s.events)
}

func (f *Discord) connect(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(4096)
	s := &discordSession{conn: conn}
	s.write(object{"op": 10, "d": object{"heartbeat_interval": 41250}})
	defer f.with(func() {
		if s.conn == conn {
			s.conn = nil
		}
	})
	for {
		var frame struct {
			Op int
			D  json.RawMessage
		}
		if wsjson.Read(context.Background(), conn, &frame) != nil {
			return
		}
		f.with(func() {
			if frame.Op == 1 {
				var seq int
				_ = json.Unmarshal(frame.D, &seq)
				s.heard = max(s.heard, seq)
				_ = wsjson.Write(context.Background(), conn, object{"op": 11})
			} else if greeted := f.greet(conn, r.URL.Path, frame.Op, frame.D); greeted != nil {
				s = greeted
			}
		})
	}
}

// greet takes an Identify or a Resume.
func (f *Discord) greet(conn *websocket.Conn, path string, op int, data []byte) *discordSession {
	var hello struct {
		Token        string
		Intents, Seq int
		Session      string `json:"session_id"`
	}
	_ = json.Unmarshal(data, &hello)
	bot := slices.Index(DiscordTokens(), hello.Token)
	if bot < 0 || op == 2 && hello.Intents != 1<<0|1<<9|1<<12 || op == 6 && path != "/resume/" || op != 2 && op != 6 {
		f.t.Errorf("the gateway at %s refuses operation %d: %s", path, op, data)
		return nil
	}
	s := &f.sessions[bot]
	switch {
	case op == 2:
		f.signs = append(f.signs, "identify")
		*s = discordSession{id: fmt.Sprint("session", len(f.signs)), conn: conn}
		s.dispatch("READY", object{"session_id": s.id, "resume_gateway_url": f.socket("resume"), "user": object{"id": strconv.Itoa(7000 + bot)}})
		s.dispatch("GUILD_CREATE", object{"id": "1", "name": "The team", "features": []string{}})
		s.dispatch("GUILD_CREATE", object{"id": "2", "name": "Open to all", "features": []string{"COMMUNITY"}})
	case hello.Session != s.id || hello.Seq > len(s.events):
		_ = wsjson.Write(context.Background(), conn, object{"op": 9, "d": false})
		return nil
	default:
		f.signs, s.conn = append(f.signs, "resume"), conn
		for _, missed := range s.events[hello.Seq:] {
			s.write(missed)
		}
		s.dispatch("RESUMED", object{})
	}
	return s
}

func (f *Discord) send(w http.ResponseWriter, r *http.Request, bot int) {
	var body struct {
		Content, Nonce string
		Enforce        bool                      `json:"enforce_nonce"`
		Mentions       *struct{ Parse []string } `json:"allowed_mentions"`
		Components     []struct {
			Components []struct {
				Label string
				ID    string `json:"custom_id"`
			}
		}
	}
	m := Sent{To: strings.TrimPrefix(r.PathValue("id"), discordDirect), Bot: bot, Buttons: map[string]string{}}
	var payload io.Reader = r.Body
	if strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/form-data") {
		f.formFile(r, "files[0]", &m)
		payload = strings.NewReader(r.FormValue("payload_json"))
	}
	err := json.NewDecoder(payload).Decode(&body)
	m.Raw = body.Content
	if err == nil && (m.Raw != "" || m.FileName == "") {
		m.Text, err = ReadDiscord(m.Raw)
	}
	if err != nil || len(body.Nonce) > 25 || body.Mentions == nil || len(body.Mentions.Parse) > 0 {
		f.t.Errorf("Discord refuses %+v, or lets it ping: %v", body, err)
	}
	for _, row := range body.Components {
		for _, button := range row.Components {
			m.Buttons[button.Label] = button.ID
		}
	}
	mishap := Accepted
	f.with(func() {
		if !body.Enforce || !f.nonces[body.Nonce] {
			mishap = f.Attempt(m)
		}
		f.nonces[body.Nonce] = mishap == Accepted || mishap == Dropped
	})
	switch mishap {
	case Throttled:
		answer(w, http.StatusTooManyRequests, object{"message": "You are being rate limited.", "retry_after": 30.5, "global": false})
	case Refused:
		answer(w, http.StatusForbidden, object{"code": 50007, "message": "Cannot send messages to this user"})
	case Down:
		w.WriteHeader(http.StatusBadGateway)
	case Dropped:
		panic(http.ErrAbortHandler)
	default:
		answer(w, http.StatusOK, object{"id": "1"})
	}
}

// ReadDiscord returns a message without its escapes, or what is wrong with it.
func ReadDiscord(content string) (string, error) {
	if strings.TrimSpace(content) == "" || len(utf16.Encode([]rune(content))) > 2000 {
		return "", errors.New("the message is empty or too long")
	}
	pieces := strings.Split(content, "```")
	if len(pieces)%2 == 0 {
		return "", errors.New("a code block is left open")
	}
	escaped := regexp.MustCompile(`\\([[:punct:]])`)
	for i := 0; i < len(pieces); i += 2 {
		pieces[i] = escaped.ReplaceAllString(pieces[i], "$1")
	}
	return strings.Join(pieces, "```"), nil
}
