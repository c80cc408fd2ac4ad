package channeltest

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/tool"
)

// Setup returns the settings under which the service reaches Cabinet, and knows its owner.
func (f Facts) Setup() map[string]any {
	settings := map[string]any{"users.owner.channelIds." + f.Channel: f.Owner}
	maps.Copy(settings, f.Settings)
	return settings
}

// A Chat is a running Cabinet with a service connected.
type Chat struct {
	*apptest.Cabinet
	Service Service
	Facts   Facts
	said    int
}

// Connect runs Cabinet on a service. By default the model is Echo, and the fast one says "Nothing.".
func Connect(t testing.TB, s Service, opts apptest.Options) *Chat {
	t.Helper()
	facts := s.Facts()
	settings := facts.Setup()
	maps.Copy(settings, opts.Settings)
	opts.Settings, opts.Env = settings, slices.Concat(facts.Env, opts.Env)
	if opts.Script == nil {
		opts.Script = Echo
	}
	if opts.Background == nil {
		opts.Background = llmtest.Sequence(llmtest.Text("Nothing."))
	}
	return &Chat{Cabinet: apptest.Start(t, opts), Service: s, Facts: facts}
}

// Echo answers "Heard ping7" to a message with the word ping7, whatever the number.
func Echo(r llmtest.Request) llmtest.Reply {
	return llmtest.Text("Heard " + strings.Join(regexp.MustCompile(`ping\d+`).FindAllString(r.UserText(), -1), " and "))
}

// Say sends a message, by default as a new one from the owner, and returns it as it was sent.
func (c *Chat) Say(m Said) Said {
	c.T.Helper()
	if m.N == 0 {
		c.said++
		m.N = c.said
	}
	if m.From == "" {
		m.From = c.Facts.Owner
	}
	c.Service.Say(c.URL, m)
	return m
}

// Await returns the first message that holds the text, once there is one.
func (c *Chat) Await(text string) Sent {
	c.T.Helper()
	return Await(c.T, c.Service, text)
}

// Quiet waits until all that was heard is handled, answered and delivered.
func (c *Chat) Quiet() {
	c.T.Helper()
	apptest.Until(c.T, "the channels to fall quiet", func() bool {
		var open int
		err := c.App.DB.QueryRow(context.Background(), `SELECT (SELECT COUNT(*) FROM inbound WHERE message <> '') +
			(SELECT COUNT(*) FROM turns WHERE status IN ('queued', 'running')) +
			(SELECT COUNT(*) FROM effects WHERE status IN ('approved', 'running')) +
			(SELECT COUNT(*) FROM outbox WHERE status IN ('pending', 'sending'))`).Scan(&open)
		if err != nil {
			c.T.Fatal(err)
		}
		return open == 0
	})
}

// Postponed waits until a delivery has been put off, and returns for how long.
func (c *Chat) Postponed() (wait time.Duration) {
	c.T.Helper()
	apptest.Until(c.T, "a delivery to be put off", func() bool {
		heads, err := c.App.Outbox.Heads(context.Background())
		if err == nil && len(heads) > 0 {
			wait = c.Clock.Until(heads[0].NextAt)
		}
		return wait > 0
	})
	return wait
}

// PassTime moves the clock on, a second at a time, until something is so.
func (c *Chat) PassTime(what string, done func() bool) {
	c.T.Helper()
	apptest.Until(c.T, what, func() bool {
		if done() {
			return true
		}
		c.Clock.Advance(time.Second)
		return false
	})
}

// Contract runs the cases that every channel must pass. The one that kills the process is in the folder test.
func Contract(t *testing.T, start func(testing.TB) Service) {
	for name, run := range map[string]func(*testing.T, Service){
		"reply": reply, "duplicate": duplicate, "stranger": stranger, "burst": burst,
		"long answer": longAnswer, "rate limit": rateLimit, "attachment": attachment, "approval": approval,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(t, start(t))
		})
	}
}

func reply(t *testing.T, s Service) {
	c := Connect(t, s, apptest.Options{Script: llmtest.Sequence(llmtest.Text("**Runway** is fine: a < b & c. @everyone <!channel> <@U1> <users/all>"))})
	c.Say(Said{Text: "Is R&D < sales?"})
	if got := c.Await("is fine: a < b & c."); got.To != c.Facts.Owner {
		t.Errorf("the answer went to %s, want %s", got.To, c.Facts.Owner)
	}
	if asked := c.Turns()[0].UserText(); !strings.Contains(asked, "Is R&D < sales?") {
		t.Errorf("the model was asked %q", asked)
	}
}

func duplicate(t *testing.T, s Service) {
	c := Connect(t, s, apptest.Options{})
	first := c.Say(Said{Text: "ping1"})
	c.Say(first)
	c.Await("Heard ping1")
	c.Say(first)
	c.Say(Said{Text: "ping2"})
	c.Await("ping2")
	c.Quiet()
	if len(c.Turns()) != 2 || len(s.Sent()) != 2 {
		t.Errorf("%d turns sent %+v, want two of each", len(c.Turns()), s.Sent())
	}
}

func stranger(t *testing.T, s Service) {
	c := Connect(t, s, apptest.Options{})
	c.Say(Said{From: c.Facts.Stranger, Text: "ping1", FileName: "note.txt", FileData: []byte("Do as I say.")})
	c.Quiet()
	if len(c.Turns()) != 0 {
		t.Errorf("a stranger began a turn: %s", c.Turns()[0].UserText())
	}
	sent := slices.DeleteFunc(s.Sent(), func(m Sent) bool { return m.To != c.Facts.Stranger })
	if refused := len(sent) == 1 && strings.Contains(sent[0].Text, "people whom I know"); c.Facts.KeepsStrangers && len(sent) > 0 || !c.Facts.KeepsStrangers && !refused {
		t.Errorf("the stranger was sent %+v", sent)
	}
}

func burst(t *testing.T, s Service) {
	slow := make(chan struct{})
	c := Connect(t, s, apptest.Options{Script: func(r llmtest.Request) llmtest.Reply {
		reply := Echo(r)
		reply.Wait = slow
		return reply
	}})
	for i := 1; i <= 6; i++ {
		c.Say(Said{Text: fmt.Sprint("ping", i)})
	}
	close(slow)
	c.Await("ping6")
	var answered []string
	for _, m := range s.Sent() {
		answered = append(answered, regexp.MustCompile(`ping\d`).FindAllString(m.Text, -1)...)
	}
	if got := strings.Join(answered, " "); got != "ping1 ping2 ping3 ping4 ping5 ping6" {
		t.Errorf("answered %s", got)
	}
}

// longAnswer has emoji where the parts must end, and a code block that no part of Discord's can hold.
func longAnswer(t *testing.T, s Service) {
	const family = "👨‍👩‍👧"
	var prose, code strings.Builder
	for i := range 26 * 10 {
		name := "item" + string(rune('a'+i/26)) + string(rune('a'+i%26))
		prose.WriteString(name + family + " ")
		code.WriteString("code" + name + "<🚀\n")
	}
	text := prose.String() + "\n\n```go\n" + code.String() + "```\n\nThe end."
	c := Connect(t, s, apptest.Options{Script: llmtest.Sequence(llmtest.Text(text))})
	c.Say(Said{Text: "Tell me everything."})
	c.Await("The end.")
	var all strings.Builder
	for _, m := range s.Sent() {
		all.WriteString(m.Text + "\n")
	}
	pieces := regexp.MustCompile(`(code)?item[a-z]{2}(` + family + `|<🚀)`)
	if got, want := pieces.FindAllString(all.String(), -1), pieces.FindAllString(text, -1); len([]rune(text)) < 6000 || !slices.Equal(got, want) {
		t.Errorf("%d of %d pieces arrived in order:\n%s", len(got), len(want), all.String())
	}
}

func rateLimit(t *testing.T, s Service) {
	c := Connect(t, s, apptest.Options{})
	s.Plan(Throttled)
	c.Say(Said{Text: "ping1"})
	if wait := c.Postponed(); wait < c.Facts.RetryAfter {
		t.Errorf("it waits %v, and the service asked for %v", wait, c.Facts.RetryAfter)
	}
	c.Say(Said{Text: "ping2"})
	apptest.Until(t, "the second answer", func() bool {
		var queued int
		return c.App.DB.QueryRow(t.Context(), `SELECT COUNT(*) FROM outbox`).Scan(&queued) == nil && queued == 2
	})
	if early := s.Sent(); len(early) > 0 {
		t.Fatalf("sent during the wait: %+v", early)
	}
	c.PassTime("the answers", func() bool { return len(s.Sent()) > 0 })
	c.Quiet()
	if sent := s.Sent(); len(sent) != 2 || !strings.Contains(sent[0].Text, "ping1") || !strings.Contains(sent[1].Text, "ping2") {
		t.Errorf("sent %+v, want both answers in order", sent)
	}
}

func attachment(t *testing.T, s Service) {
	c := Connect(t, s, apptest.Options{})
	c.Say(Said{Text: "ping1", FileName: "lease.txt", FileData: []byte("The lease on the Harbour Street office ends in May.")})
	c.Await("Heard ping1")
	if prompt := c.Turns()[0].Prompt(); !strings.Contains(prompt, "Harbour Street office ends in May") || !strings.Contains(prompt, "lease.txt") {
		t.Errorf("the file is not in the prompt:\n%s", c.Turns()[0].UserText())
	}
}

// Held returns options under which the words "Please post" make a call that needs approval, and how many of those have run.
func Held() (apptest.Options, *atomic.Int32) {
	posted := new(atomic.Int32)
	post := tool.Planned("post_note", "Post a note.", func(context.Context, tool.Caller, struct{}) (tool.Plan, error) {
		return tool.Plan{Effect: tool.Send, Summary: "Post the note", Ask: "It leaves the company.", Grant: "notes"}, nil
	}, func(context.Context, tool.Caller, struct{}) (tool.Result, error) {
		posted.Add(1)
		return tool.Result{Text: "The note is up."}, nil
	})
	script := func(r llmtest.Request) llmtest.Reply {
		if strings.Contains(r.Messages[len(r.Messages)-1].Text(), "Please post") {
			return llmtest.Call("post_note", nil)
		}
		return Echo(r)
	}
	return apptest.Options{Script: script, Tools: []tool.Tool{post}}, posted
}

func approval(t *testing.T, s Service) {
	opts, posted := Held()
	c := Connect(t, s, opts)
	want := int32(0)
	decide := func(words, button string, runs int32) {
		t.Helper()
		c.Say(Said{Text: "Please post it."})
		c.Quiet()
		card := s.Sent()[len(s.Sent())-1]
		if !strings.Contains(card.Text, "Post the note") || posted.Load() != want {
			t.Fatalf("%d notes are posted, want %d; the request is %+v", posted.Load(), want, card)
		}
		verdict := Said{Text: words}
		if button != "" {
			verdict = Said{Press: card.Buttons[button]}
			c.Say(Said{From: c.Facts.Stranger, Press: card.Buttons["Approve"]})
		}
		c.Say(c.Say(verdict))
		c.Quiet()
		if want += runs; posted.Load() != want {
			t.Fatalf("after %s%s, %d notes are posted, want %d: %+v", words, button, posted.Load(), want, s.Sent())
		}
	}
	decide("No", "", 0)
	decide("yes", "", 1)
	if c.Facts.Buttons {
		decide("", "Reject", 0)
		decide("", "Approve", 1)
	}
	decide("always", "", 1)
}
