package channel_test

import (
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
)

// shelve gives the company one document for the team and one for leadership, on the same subject.
func shelve(c *channeltest.Chat) {
	c.Upload("handbook.md", "The salary review is held in Kestrel month.", "visibility", "team")
	c.Upload("payroll.md", "The salary review will cut the Osprey team.", "visibility", "leadership")
}

// drawsOn asks about that subject, and returns the answer and the marker words that the model could read.
func drawsOn(c *channeltest.Chat, m said) (channeltest.Sent, string) {
	m.Text = "What about the salary review?"
	answer := answerTo(c, m)
	var found []string
	for _, word := range []string{"Kestrel", "Osprey", "Wagtail"} {
		if strings.Contains(lastPrompt(c), word) {
			found = append(found, word)
		}
	}
	return answer, strings.Join(found, " ")
}

func TestARoomDrawsOnlyOnWhatTheTeamMaySeeAndSaysSo(t *testing.T) {
	onEach(t, apptest.Options{}, func(t *testing.T, c *channeltest.Chat) {
		shelve(c)
		answerTo(c, said{Text: "Between us: Wagtail."})
		if answer, found := drawsOn(c, said{}); found != "Kestrel Osprey Wagtail" || strings.Contains(answer.Text, "privately") {
			t.Errorf("in private the model read %q and answered %q", found, answer.Text)
		}
		answer, found := drawsOn(c, said{Room: "-100"})
		wantText(t, answer.Text, "only on what the whole team may see", "ask me privately")
		if found != "Kestrel" || answer.To != "-100" {
			t.Errorf("in the room the model read %q and answered in %s", found, answer.To)
		}
		answer, found = drawsOn(c, said{Room: "-200", Public: true})
		wantText(t, answer.Text, "nothing of the company's")
		if found != "" {
			t.Errorf("in a public room the model read %q", found)
		}
		if got := answerTo(c, said{Room: "-100", Text: "Lunch, anyone?", Overheard: true}); got.Text != "" {
			t.Errorf("the bot joined in unasked: %s", got.Text)
		}
	})
}

func TestTheOwnerRaisesARoomAndAContactLowersIt(t *testing.T) {
	for _, postgres := range []bool{false, true} {
		t.Run(fmt.Sprint("postgres=", postgres), func(t *testing.T) {
			c, _ := onTelegram(t, apptest.Options{Postgres: postgres})
			shelve(c)
			_, lead := join(c, "Lena Roth", access.RoleLeadership, "40")
			join(c, "Carl Vance", access.RoleContact, "42")
			answerTo(c, said{Room: "-100", Text: "Hello"})
			answerTo(c, said{Room: "-200", Text: "Hello", Public: true})
			wantText(t, c.Get("/channels").Body, `"title":"The team"`, `"clearance":"team"`, `"clearance":"none"`)
			raise := object{"clearance": "leadership"}
			lead.Do(http.MethodPut, "/channels/rooms/1", raise).Want(http.StatusForbidden)
			c.Do(http.MethodPut, "/channels/rooms/2", raise).Want(http.StatusConflict)
			c.Do(http.MethodPut, "/channels/rooms/9", raise).Want(http.StatusNotFound)
			c.Do(http.MethodPut, "/channels/rooms/1", raise).Want(http.StatusOK)
			if _, found := drawsOn(c, said{Room: "-100"}); found != "Kestrel Osprey" {
				t.Errorf("in the raised room the model read %q", found)
			}
			for _, from := range []string{"42", c.Facts.Owner} {
				if _, found := drawsOn(c, said{Room: "-100", From: from}); found != "" {
					t.Errorf("with a contact in the room the model read %q", found)
				}
			}
		})
	}
}

func TestAnAnswerIsWithheldFromARoomThatWasLoweredMeanwhile(t *testing.T) {
	slow := make(chan struct{})
	c, fake := onTelegram(t, apptest.Options{Script: llmtest.Sequence(llmtest.Reply{Text: "Kestrel", Wait: slow})})
	c.Say(said{Room: "-100", Text: "When?"})
	c.Model.Await(t.Context(), 1)
	c.Do(http.MethodPut, "/channels/rooms/1", object{"clearance": "none"}).Want(http.StatusOK)
	close(slow)
	c.Quiet()
	if channeltest.Count(fake, "Kestrel") > 0 {
		t.Errorf("sent %+v", fake.Sent())
	}
}

func TestARoomKnowsWhoSpeaksAndEachTopicIsApart(t *testing.T) {
	c, _ := onTelegram(t, apptest.Options{})
	join(c, "Ben Ito", access.RoleTeam, "41")
	answerTo(c, said{Room: "-100", Thread: "5", Text: "About Wagtail: ping1"})
	if got := answerTo(c, said{Room: "-100", Thread: "5", From: "41", Text: "ping2"}); got.Thread != "5" {
		t.Errorf("the answer went to topic %q", got.Thread)
	}
	wantText(t, lastPrompt(c), "Wagtail")
	wantText(t, c.Turns()[1].UserText(), "Ben Ito")
	answerTo(c, said{Room: "-100", Thread: "6", Text: "ping3"})
	if strings.Contains(lastPrompt(c), "Wagtail") {
		t.Error("one topic's talk reached another")
	}
}

func TestAnAnswerListsItsSources(t *testing.T) {
	script := func(r llmtest.Request) llmtest.Reply {
		refs := regexp.MustCompile(`\bS\d+\b`).FindAllString(r.UserText(), 1)
		return llmtest.Text("In Kestrel month [" + strings.Join(refs, "") + "].")
	}
	onEach(t, apptest.Options{Script: script}, func(t *testing.T, c *channeltest.Chat) {
		c.Upload("staff_hand_book.md", "The salary review is held in Kestrel month.")
		wantText(t, answerTo(c, said{Text: "When is the salary review?"}).Text, "Sources", "] staff_hand_book.md")
	})
}

func TestWhatWasSentIsResentAsItWasWhoeverSpeaksAndWhen(t *testing.T) {
	c, _ := onTelegram(t, apptest.Options{})
	join(c, "Ben Ito", access.RoleTeam, "41")
	join(c, "Cy Oduya", access.RoleTeam, "42")
	var earlier []llm.Message
	for i, from := range []string{"41", "42", "41"} {
		answerTo(c, said{Room: "-100", From: from, Text: fmt.Sprint("ping", i)})
		first, now := c.Turns()[0], c.Turns()[i]
		wantText(t, now.UserText(), c.Clock.Now().Format("2006-01-02 15:04"), map[string]string{"41": "Ben Ito", "42": "Cy Oduya"}[from])
		if len(now.Tools) == 0 || !reflect.DeepEqual(now.Tools, first.Tools) || !slices.Equal(now.System, first.System) {
			t.Errorf("turn %d has other tools or system text than the first", i)
		}
		if len(now.Messages) != 2*i+1 || i > 0 && !reflect.DeepEqual(now.Messages[:len(earlier)], earlier) {
			t.Errorf("turn %d sent %+v after %+v", i, now.Messages, earlier)
		}
		earlier = now.Messages
		c.Clock.Advance(2 * time.Minute)
	}
}
