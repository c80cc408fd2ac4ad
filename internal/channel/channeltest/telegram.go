package channeltest

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/cabinet/cabinet/internal/app/apptest"
)

// TelegramTokens returns the tokens of the fake's bots.
func TelegramTokens() []string { return []string{"7000:first-bot-token", "7001:second-bot-token"} }

// Telegram is a fake of the Bot API.
type Telegram struct {
	state
	URL, secret string

	waiting [2][]object // updates that are not yet confirmed
	polls   [2]int      // getUpdates calls that are open
	hooked  bool
}

// NewTelegram starts the fake. With a secret it calls the webhook, and otherwise it is polled.
func NewTelegram(t testing.TB, secret string) *Telegram {
	f := &Telegram{state: state{t: t}, secret: secret, hooked: secret != ""}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /{bot}/{method}", f.call)
	mux.HandleFunc("GET /file/{bot}/{name}", f.serveFile)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	f.URL = server.URL
	return f
}

// Facts implements Service.
func (f *Telegram) Facts() Facts {
	return Facts{
		Channel: "telegram", Owner: "5000000001", Stranger: "666", RetryAfter: 30 * time.Second, Buttons: true,
		Settings: map[string]any{"channels.telegram.apiUrl": f.URL},
		Env:      []string{"TELEGRAM_BOT_TOKEN=" + TelegramTokens()[0], "TELEGRAM_WEBHOOK_SECRET=" + f.secret},
	}
}

// SetWebhook registers a webhook or removes it, as another program may.
func (f *Telegram) SetWebhook(on bool) { f.with(func() { f.hooked = on }) }

// Polls returns how many requests are waiting for the first bot's updates.
func (f *Telegram) Polls() (n int) {
	f.with(func() { n = f.polls[0] })
	return n
}

// Update returns a message as Telegram words it.
func (f *Telegram) Update(m Said) apptest.Object {
	from := object{"id": json.Number(m.From), "is_bot": false, "first_name": "Someone"}
	chat := object{"id": json.Number(m.From), "type": "private"}
	message := object{"message_id": m.N, "date": 1772445600, "from": from, "chat": chat}
	if m.Room != "" {
		chat["id"], chat["type"], chat["title"] = json.Number(m.Room), "supergroup", "The team"
		if !m.Overheard {
			m.Text = fmt.Sprintf("@Cabinet%d_bot %s", m.Bot, m.Text)
		}
	}
	if m.Public {
		chat["username"] = "open_to_all"
	}
	if m.Thread != "" {
		message["message_thread_id"], message["is_topic_message"] = json.Number(m.Thread), true
	}
	switch {
	case m.Press != "":
		message["from"] = object{"id": 7000 + m.Bot, "is_bot": true, "first_name": "Cabinet"}
		return object{"update_id": m.N, "callback_query": object{"id": strconv.Itoa(m.N), "from": from, "message": message, "chat_instance": "1", "data": m.Press}}
	case m.FileName != "":
		f.keep(m.FileName, m.FileData)
		message["caption"], message["document"] = m.Text, object{"file_id": m.FileName, "file_name": m.FileName, "file_size": len(m.FileData)}
	default:
		message["text"] = m.Text
	}
	return object{"update_id": m.N, "message": message}
}

// Queue leaves an update for a bot's next poll.
func (f *Telegram) Queue(bot int, update apptest.Object) {
	f.with(func() { f.waiting[bot] = append(f.waiting[bot], update) })
}

// Say implements Service.
func (f *Telegram) Say(cabinetURL string, m Said) {
	f.t.Helper()
	if f.secret != "" {
		client := apptest.Client{T: f.t, URL: cabinetURL}
		client.Do(http.MethodPost, "/webhook/telegram", f.Update(m), "X-Telegram-Bot-Api-Secret-Token", f.secret).Want(http.StatusOK)
		return
	}
	f.Queue(m.Bot, f.Update(m))
	f.until("the update to be confirmed", func() bool { return len(f.waiting[m.Bot]) == 0 })
}

func telegramError(w http.ResponseWriter, status int, description string) {
	answer(w, status, object{"ok": false, "error_code": status, "description": description})
}

func (f *Telegram) call(w http.ResponseWriter, r *http.Request) {
	bot := slices.Index(TelegramTokens(), strings.TrimPrefix(r.PathValue("bot"), "bot"))
	if bot < 0 {
		telegramError(w, http.StatusUnauthorized, "Unauthorized")
		return
	}
	var result any = true
	switch method := r.PathValue("method"); method {
	case "getUpdates":
		f.poll(w, r, bot)
		return
	case "sendMessage":
		f.send(w, r, bot)
		return
	case "sendDocument":
		m := Sent{To: r.FormValue("chat_id"), Thread: r.FormValue("message_thread_id"), Bot: bot}
		f.formFile(r, "document", &m)
		f.Attempt(m)
		result = object{"message_id": 1, "date": 1772445600, "chat": object{"id": json.Number(m.To)}}
	case "getMe":
		result = object{"id": 7000 + bot, "is_bot": true, "first_name": "Cabinet", "username": fmt.Sprintf("cabinet%d_bot", bot)}
	case "getFile":
		result = object{"file_id": r.FormValue("file_id"), "file_path": r.FormValue("file_id")}
	case "getWebhookInfo":
		f.with(func() {
			result = object{"url": map[bool]string{true: "https://example.com/webhook/telegram"}[f.hooked]}
		})
	case "deleteWebhook":
		f.with(func() { f.hooked = false })
	case "sendChatAction":
		f.sign("typing " + r.FormValue("chat_id"))
	case "answerCallbackQuery":
		f.sign("press answered")
	default:
		f.t.Errorf("Telegram has no method %s", method)
	}
	answer(w, http.StatusOK, object{"ok": true, "result": result})
}

func (f *Telegram) poll(w http.ResponseWriter, r *http.Request, bot int) {
	var ask struct{ Offset, Timeout int }
	body, _ := io.ReadAll(r.Body)
	_ = json.Unmarshal(body, &ask)
	var hooked bool
	f.with(func() {
		hooked = f.hooked
		f.polls[bot]++
		f.waiting[bot] = slices.DeleteFunc(f.waiting[bot], func(u object) bool { return u["update_id"].(int) < ask.Offset })
	})
	defer f.with(func() { f.polls[bot]-- })
	if hooked {
		telegramError(w, http.StatusConflict, "Conflict: can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first")
		return
	}
	for r.Context().Err() == nil {
		updates := []object{}
		f.with(func() { updates = append(updates, f.waiting[bot]...) })
		if len(updates) > 0 || ask.Timeout == 0 {
			answer(w, http.StatusOK, object{"ok": true, "result": updates})
			return
		}
		time.Sleep(2 * time.Millisecond)
	}
}

func (f *Telegram) send(w http.ResponseWriter, r *http.Request, bot int) {
	m := Sent{To: r.FormValue("chat_id"), Thread: r.FormValue("message_thread_id"), Raw: r.FormValue("text"), Bot: bot, Buttons: map[string]string{}}
	var keyboard struct {
		Rows [][]struct {
			Text string
			Data string `json:"callback_data"`
		} `json:"inline_keyboard"`
	}
	err := json.Unmarshal([]byte(cmp.Or(r.FormValue("reply_markup"), "{}")), &keyboard)
	for _, button := range slices.Concat(keyboard.Rows...) {
		m.Buttons[button.Text] = button.Data
		if len(button.Data) < 1 || len(button.Data) > 64 {
			err = errors.New("BUTTON_DATA_INVALID")
		}
	}
	m.Text = m.Raw
	if err == nil && r.FormValue("parse_mode") == "HTML" {
		m.Text, err = ReadTelegram(m.Raw)
	}
	if err != nil {
		f.t.Errorf("Telegram refuses %q: %v", m.Raw, err)
		telegramError(w, http.StatusBadRequest, "Bad Request: "+err.Error())
		return
	}
	switch f.Attempt(m) {
	case Throttled:
		answer(w, http.StatusTooManyRequests, object{"ok": false, "error_code": 429, "description": "Too Many Requests: retry after 30", "parameters": object{"retry_after": 30}})
	case Refused:
		telegramError(w, http.StatusForbidden, "Forbidden: bot was blocked by the user")
	case Down:
		telegramError(w, http.StatusBadGateway, "Bad Gateway")
	case Stalled:
		<-r.Context().Done()
	case Dropped:
		panic(http.ErrAbortHandler)
	default:
		answer(w, http.StatusOK, object{"ok": true, "result": object{"message_id": 1, "date": 1772445600, "chat": object{"id": json.Number(m.To)}}})
	}
}

// ReadTelegram returns the text that a message in Telegram's HTML shows, or why Telegram would refuse it.
func ReadTelegram(html string) (string, error) {
	var text strings.Builder
	for tokens := xml.NewDecoder(strings.NewReader(html)); ; {
		token, err := tokens.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return "", fmt.Errorf("can't parse entities: %w", err)
		}
		switch token := token.(type) {
		case xml.CharData:
			text.Write(token)
		case xml.StartElement:
			if !slices.Contains([]string{"a", "b", "i", "u", "s", "code", "pre", "blockquote"}, token.Name.Local) {
				return "", fmt.Errorf("can't parse entities: unsupported start tag %q", token.Name.Local)
			}
		}
	}
	if strings.TrimSpace(text.String()) == "" || len(utf16.Encode([]rune(text.String()))) > 4096 || len(html) > 32768 {
		return "", errors.New("the message is empty or too long")
	}
	return text.String(), nil
}
