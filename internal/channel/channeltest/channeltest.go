// Package channeltest holds a strict loopback fake of each chat service, and the
// contract that every channel keeps. A fake fails the test when it is sent
// something that the real service would refuse, or that would ping a room.
package channeltest

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
)

// Services returns every channel, in each of its ways of hearing. A fake ends with its test.
func Services() map[string]func(testing.TB) Service {
	return map[string]func(testing.TB) Service{
		"telegram":         func(t testing.TB) Service { return NewTelegram(t, "") },
		"telegram webhook": func(t testing.TB) Service { return NewTelegram(t, "hook-secret_1") },
		"slack":            func(t testing.TB) Service { return NewSlack(t, "") },
		"slack webhook":    func(t testing.TB) Service { return NewSlack(t, "signing-secret-1") },
		"discord":          func(t testing.TB) Service { return NewDiscord(t) },
		"googlechat":       func(t testing.TB) Service { return NewGoogleChat(t, false) },
		"googlechat addon": func(t testing.TB) Service { return NewGoogleChat(t, true) },
		"email":            func(t testing.TB) Service { return NewMail(t, nil) },
	}
}

// A Service is the fake of one. It gets its last two methods by embedding Post.
type Service interface {
	Facts() Facts
	// Say hands a message to the Cabinet at that address, and returns once it is acknowledged.
	Say(cabinetURL string, m Said)
	Sent() []Sent
	Plan(...Mishap)
}

// Facts tell the contract how a service is set up and how it behaves.
type Facts struct {
	Channel         string
	Settings        map[string]any // they point the channel at the fake
	Env             []string
	Owner, Stranger string        // ids on the service; the contract puts the first on the roster
	RetryAfter      time.Duration // the wait that Throttled asks for, if it names one
	Buttons         bool
	KeepsStrangers  bool // a stranger is never answered
}

// Said is a message to a bot. The contract's are all one-to-one, and in one thread.
type Said struct {
	N          int // from 1; the same number again is the same message delivered again
	From, Text string
	FileName   string
	FileData   []byte
	Press      string // a button's data, in place of Text

	Bot       int // 0, or 1 for a second agent's
	Room      string
	Thread    string
	Overheard bool // said in Room without mentioning the bot
	Forwarded bool // Text and the file are someone else's; only Discord plays it
	Public    bool // Room is open to outsiders
}

// Sent is a message that a service has accepted from a bot.
type Sent struct {
	To      string            // the person's id, or the room's
	Text    string            // as its reader sees it; markup may remain
	Raw     string            // as it was sent
	Buttons map[string]string // each one's data, by its label
	Thread  string
	Bot     int

	FileName string
	FileData []byte
}

// A Mishap is what becomes of one attempt to send.
type Mishap int

// The contract plans only Throttled.
const (
	Accepted  Mishap = iota
	Throttled        // the service's rate limit
	Refused          // for good, as when the bot is blocked
	Down             // a server's error
	Dropped          // the message is accepted, and the connection ends before the answer
	Stalled          // the message is accepted, and no answer comes; only Telegram and mail play it
)

// A Post records what a fake has been sent, and holds the mishaps that await the next attempts.
type Post struct {
	mu      sync.Mutex
	sent    []Sent
	mishaps []Mishap
}

// Plan sets what becomes of the next attempts, in order.
func (p *Post) Plan(mishaps ...Mishap) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.mishaps = mishaps
}

// Attempt returns what becomes of a valid message, and records it if it arrives.
func (p *Post) Attempt(m Sent) (mishap Mishap) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.mishaps) > 0 {
		mishap, p.mishaps = p.mishaps[0], p.mishaps[1:]
	}
	if mishap == Accepted || mishap == Dropped || mishap == Stalled {
		p.sent = append(p.sent, m)
	}
	return mishap
}

// Sent returns the messages that have arrived, oldest first.
func (p *Post) Sent() []Sent {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.sent)
}

// Await returns the first message that holds the text, once there is one.
func Await(t testing.TB, s Service, text string) (found Sent) {
	t.Helper()
	defer func() {
		if found.Text == "" {
			t.Logf("sent so far: %+v", s.Sent())
		}
	}()
	apptest.Until(t, "a message with "+text, func() bool {
		all := s.Sent()
		i := slices.IndexFunc(all, func(m Sent) bool { return strings.Contains(m.Text, text) })
		if i >= 0 {
			found = all[i]
		}
		return i >= 0
	})
	return found
}

// Count returns how often the text occurs in all that has been sent.
func Count(s Service, text string) (n int) {
	for _, m := range s.Sent() {
		n += strings.Count(m.Text, text)
	}
	return n
}

// A state is the part of a fake that its handlers and its test share.
type state struct {
	Post
	t testing.TB

	lock  sync.Mutex
	files map[string][]byte
	signs []string
}

func (s *state) with(fn func()) {
	s.lock.Lock()
	defer s.lock.Unlock()
	fn()
}

func (s *state) until(what string, done func() bool) {
	s.t.Helper()
	apptest.Until(s.t, what, func() (ok bool) {
		s.with(func() { ok = done() })
		return ok
	})
}

func (s *state) sign(text string) { s.with(func() { s.signs = append(s.signs, text) }) }

// Signs returns what bots have done besides sending, such as "typing 42".
func (s *state) Signs() (signs []string) {
	s.with(func() { signs = slices.Clone(s.signs) })
	return signs
}

// AwaitSign waits until Signs has this one.
func (s *state) AwaitSign(sign string) {
	s.t.Helper()
	s.until(sign, func() bool { return slices.Contains(s.signs, sign) })
}

func (s *state) keep(name string, data []byte) {
	s.with(func() {
		if s.files == nil {
			s.files = map[string][]byte{}
		}
		s.files[name] = data
	})
}

func (s *state) serveFile(w http.ResponseWriter, r *http.Request) {
	s.sign("download " + r.PathValue("name"))
	s.with(func() { _, _ = w.Write(s.files[r.PathValue("name")]) })
}

// formFile reads the file of a multipart request into a message. A service refuses a request that lacks it.
func (s *state) formFile(r *http.Request, field string, m *Sent) {
	file, header, err := r.FormFile(field)
	if err == nil {
		m.FileName = header.Filename
		m.FileData, err = io.ReadAll(file)
	}
	if err != nil || len(m.FileData) == 0 {
		s.t.Errorf("%s has no file in %s: %v", r.URL.Path, field, err)
	}
}

type object = map[string]any

func encode(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write([]byte(encode(body)))
}
