package turn_test

import (
	"bufio"
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

func TestATurnWaitsOutAnOutage(t *testing.T) {
	for name, tt := range map[string]struct {
		unattended bool
		outage     time.Duration
		want       conversation.Status
	}{
		"chat, briefly":      {false, 20 * time.Second, conversation.Done},
		"chat, for long":     {false, time.Hour, conversation.Failed},
		"unattended for 2 h": {true, 2 * time.Hour, conversation.Done},
	} {
		t.Run(name, func(t *testing.T) {
			c := apptest.Scripted(t, apptest.Options{}, llmtest.Text("Back."))
			back := c.Clock.Now().Add(tt.outage)
			var tries atomic.Int32
			network := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				tries.Add(1)
				if c.Clock.Now().Before(back) {
					panic(http.ErrAbortHandler)
				}
				c.Model.ServeHTTP(w, r)
			}))
			defer network.Close()
			settings := map[string]any{"providers.anthropic.baseUrl": network.URL, "providers.anthropic.idleTimeoutSeconds": 3600}
			if err := c.App.Config.Edit(settings, nil); err != nil {
				t.Fatal(err)
			}
			events := c.App.Bus.Subscribe("turn:1")
			defer events.Close()
			receipt, err := c.App.Engine.Submit(t.Context(), turn.Input{
				To: conversation.Main(c.Owner.ID, "executive"), PersonID: c.Owner.ID, Text: "Well?",
				Unattended: tt.unattended, Options: conversation.Options{Timeout: 30 * time.Minute},
			})
			if err != nil {
				t.Fatal(err)
			}
			apptest.Until(t, "the first try", func() bool { return tries.Load() > 0 })
			ended := receipt.Turn
			// Time that passes during a try counts against the turn's limit, so it passes quickly only between tries.
			waiting := false
			apptest.Until(t, "the turn to end", func() bool {
				for len(events.Events()) > 0 {
					waiting = strings.Contains(string((<-events.Events()).Data), `"step":-1`)
				}
				c.Clock.Advance(100 * time.Millisecond)
				if waiting {
					c.Clock.Advance(tt.outage / 100)
				}
				ended, _ = c.App.Conversations.LoadTurn(context.Background(), c.App.DB, receipt.Turn.ID)
				return ended.Status == conversation.Done || ended.Status == conversation.Failed
			})
			if ended.Status != tt.want {
				t.Errorf("the turn is %s: %+v", ended.Status, ended.Outcome)
			}
		})
	}
}

func TestChatSaysThatItWaits(t *testing.T) {
	c := apptest.Scripted(t, apptest.Options{}, llmtest.Reply{Status: 429, RetryAfter: 35 * time.Second}, llmtest.Text("Back."))
	resp := openStream(t, c, `{"message": "Well?"}`)
	readUntil(t, resp, "Waiting to try again")
	apptest.Until(t, "the second call", func() bool {
		c.Clock.Advance(time.Second)
		return len(c.Turns()) == 2
	})
	readUntil(t, resp, `"done"`)
}

func TestARefusedMessageLeavesLaterPrompts(t *testing.T) {
	for name, refusal := range map[string]llmtest.Reply{
		"by the provider": llmtest.Fail(400, "Could not process image"),
		"by the model":    {Text: "No", Stop: "refusal"},
	} {
		t.Run(name, func(t *testing.T) {
			c := apptest.Start(t, apptest.Options{Background: apptest.NothingToKeep, Script: func(r llmtest.Request) llmtest.Reply {
				if strings.Contains(r.Prompt(), "poison") {
					return refusal
				}
				return llmtest.Text("Fine.")
			}})
			c.Ask("s", "First question")
			c.Ask("s", "Some poison")
			apptest.Holds(t, apptest.PromptAfter(c, c.Client, "s", "Third question"), "First question", "left out", "!poison")
		})
	}
}

func openStream(t *testing.T, c *apptest.Cabinet, body string) *bufio.Scanner {
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, c.URL+"/chat", strings.NewReader(body))
	req.Header = http.Header{"Authorization": {"Bearer " + c.Token}, "Content-Type": {"application/json"}}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { resp.Body.Close() })
	return bufio.NewScanner(resp.Body)
}

func readUntil(t *testing.T, lines *bufio.Scanner, text string) {
	for lines.Scan() {
		if strings.Contains(lines.Text(), text) {
			return
		}
	}
	t.Fatalf("the stream ended without %q", text)
}
