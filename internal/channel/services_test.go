package channel_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

func TestTelegramAnswersWhatWaitedDuringDowntimeAndASlowTurn(t *testing.T) {
	slow := make(chan struct{})
	c, fake := onTelegram(t, apptest.Options{Script: func(r llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: channeltest.Echo(r).Text, Wait: slow}
	}})
	c.Stop()
	for n := 1; n <= 4; n++ {
		fake.Queue(0, fake.Update(said{N: n, From: c.Facts.Owner, Text: fmt.Sprint("ping", n)}))
	}
	fake.Queue(0, object{"update_id": 5, "message": "of no known shape"})
	fake.SetWebhook(true)
	c.Resume()
	c.Model.Await(t.Context(), 1)
	c.Say(said{N: 6, Text: "ping5"})
	c.Say(said{N: 7, Text: "ping6"})
	close(slow)
	c.Await("ping6")
	var answers []string
	for _, m := range fake.Sent() {
		answers = append(answers, regexp.MustCompile(`\d`).FindAllString(m.Text, -1)...)
	}
	if got := strings.Join(answers, ""); got != "123456" {
		t.Errorf("answered in the order %s", got)
	}
}

func TestTelegramsWebhookWantsItsSecret(t *testing.T) {
	for name, tt := range map[string]struct {
		secret, given string
		want          int
	}{
		"right": {"s3cret", "s3cret", 200}, "wrong": {"s3cret", "guess", 401}, "missing": {"s3cret", "", 401},
		"unsendable": {"not sendable!", "not sendable!", 401}, "polling": {"", "", 401},
	} {
		t.Run(name, func(t *testing.T) {
			fake := channeltest.NewTelegram(t, tt.secret)
			c := channeltest.Connect(t, fake, apptest.Options{})
			post := func(path string, body any) apptest.Response {
				return apptest.Client{T: t, URL: c.URL}.Do(http.MethodPost, path, body, "X-Telegram-Bot-Api-Secret-Token", tt.given, "Host", "tunnel.example.com")
			}
			post("/webhook/telegram", fake.Update(said{N: 1, From: c.Facts.Owner, Text: "ping1"})).Want(tt.want)
			c.Quiet()
			if (len(fake.Sent()) == 1) != (tt.want == 200) {
				t.Errorf("sent %+v", fake.Sent())
			}
			if tt.want == 200 {
				post("/webhook/telegram", "{").Want(http.StatusBadRequest)
				post("/webhook/telegram", `{"update_id":2,"edited_message":{}}`).Want(http.StatusOK)
				post("/webhook/telegram/cfo", "{}").Want(http.StatusServiceUnavailable)
			}
		})
	}
}

func TestAWebhookThatIsNotRegisteredShowsInTheStatus(t *testing.T) {
	fake := channeltest.NewTelegram(t, "s3cret")
	fake.SetWebhook(false)
	c := channeltest.Connect(t, fake, apptest.Options{})
	unregistered := func() bool { return strings.Contains(c.Get("/channels").Body, "no webhook is registered") }
	apptest.Until(t, "the problem", unregistered)
	fake.SetWebhook(true)
	c.PassTime("the problem to clear", func() bool { return !unregistered() })
}

func TestATelegramGroupIsAnsweredOnlyWhenItAddressesTheBot(t *testing.T) {
	fake := channeltest.NewTelegram(t, "s3cret")
	c := channeltest.Connect(t, fake, apptest.Options{})
	for n, tt := range []struct {
		text     string
		more     object
		answered bool
	}{
		{"/help@cabinet0_bot", nil, true},
		{"/help@another_bot", nil, false},
		{"What do you say, @cabinet0_bot?", nil, true},
		{"Write to ben@cabinet0_bot.example", nil, false},
		{"Go on", object{"reply_to_message": object{"message_id": 1, "from": object{"id": 7000}}}, true},
		{"@cabinet0_bot Who am I?", object{"sender_chat": object{"id": -100}}, false},
	} {
		update := fake.Update(said{N: n + 1, From: c.Facts.Owner, Room: "-100", Overheard: true, Text: tt.text})
		maps.Copy(update["message"].(object), tt.more)
		before := len(fake.Sent())
		c.Do(http.MethodPost, "/webhook/telegram", update, "X-Telegram-Bot-Api-Secret-Token", "s3cret").Want(http.StatusOK)
		c.Quiet()
		if (len(fake.Sent()) > before) != tt.answered {
			t.Errorf("%q: answered = %v", tt.text, !tt.answered)
		}
	}
}

func TestSlacksWebhookWantsAFreshSignature(t *testing.T) {
	fake := channeltest.NewSlack(t, "s3cret")
	c := channeltest.Connect(t, fake, apptest.Options{})
	event, _ := json.Marshal(fake.Event(said{N: 1, From: c.Facts.Owner, Text: "ping1"}, "message"))
	post := func(c *channeltest.Chat, body, secret string, age time.Duration) apptest.Response {
		return c.Do(http.MethodPost, "/webhook/slack", body, channeltest.SlackSignature(secret, body, time.Now().Add(-age))...)
	}
	post(c, string(event), "guess", 0).Want(http.StatusUnauthorized)
	post(c, string(event), "s3cret", 6*time.Minute).Want(http.StatusUnauthorized)
	post(c, string(event), "s3cret", -6*time.Minute).Want(http.StatusUnauthorized)
	c.Do(http.MethodPost, "/webhook/slack", string(event)).Want(http.StatusUnauthorized)
	post(c, "{", "s3cret", 0).Want(http.StatusBadRequest)
	wantText(t, post(c, `{"type":"url_verification","challenge":"abc"}`, "s3cret", 0).Want(http.StatusOK).Body, `"challenge":"abc"`)
	c.Quiet()
	if len(fake.Sent()) > 0 {
		t.Errorf("sent %+v", fake.Sent())
	}
	socketMode := channeltest.Connect(t, channeltest.NewSlack(t, ""), apptest.Options{})
	post(socketMode, string(event), "", 0).Want(http.StatusUnauthorized)
}

func TestSlackDropsOtherWorkspacesBotsAndEdits(t *testing.T) {
	fake := channeltest.NewSlack(t, "")
	c := channeltest.Connect(t, fake, apptest.Options{})
	for n, change := range []func(payload, event object){
		func(payload, _ object) {
			payload["team_id"], payload["authorizations"] = "T2", []object{{"team_id": "T2"}}
		},
		func(_, event object) { event["bot_id"] = "B2" },
		func(_, event object) { event["subtype"] = "message_changed" },
	} {
		payload := fake.Event(said{N: n + 10, From: c.Facts.Owner, Text: "ping1"}, "message")
		change(payload, payload["event"].(object))
		fake.Deliver(c.URL, payload)
	}
	answerTo(c, said{Room: "C1", Text: "ping2"})
	if len(fake.Sent()) != 1 || fake.Sent()[0].Thread != channeltest.SlackTS(1) {
		t.Errorf("sent %+v, want one answer in the mention's thread", fake.Sent())
	}
}

func TestSlackFollowUpsPassTheResponseGate(t *testing.T) {
	fake := channeltest.NewSlack(t, "")
	c := channeltest.Connect(t, fake, apptest.Options{Background: func(r llmtest.Request) llmtest.Reply {
		if strings.HasSuffix(r.UserText(), "Thanks, Ben") {
			return llmtest.Text("No.")
		}
		return llmtest.Text("YES")
	}})
	followUp := func(thread int, from, text string) channeltest.Sent {
		return answerTo(c, said{Room: "C1", Thread: channeltest.SlackTS(thread), Overheard: true, From: from, Text: text})
	}
	answerTo(c, said{Room: "C1", Text: "ping1"})
	if got := followUp(1, "", "Thanks, Ben"); got.Text != "" || !slices.Contains(fake.Signs(), "reactions.add eyes "+channeltest.SlackTS(2)) {
		t.Errorf("an aside got %q and %v", got.Text, fake.Signs())
	}
	wantText(t, c.Get("/audit/logs?event_type=integration_inbound").Body, "skipped")
	wantText(t, followUp(1, "", "And ping2?").Text, "Heard ping2")
	if got := followUp(77, "", "In a thread without the bot: ping3").Text + followUp(1, "U666", "From a stranger: ping3").Text; got != "" {
		t.Errorf("the bot said %q", got)
	}
	for _, r := range c.Model.Requests() {
		if strings.Contains(r.Prompt(), "ping3") {
			t.Errorf("a model read %q", r.UserText())
		}
	}
}

func TestSlackFilesComeOnlyFromSlackAndNeverAsASignInPage(t *testing.T) {
	fake, elsewhere := channeltest.NewSlack(t, ""), channeltest.NewSlack(t, "")
	c := channeltest.Connect(t, fake, apptest.Options{})
	wantText(t, answerTo(c, said{Text: "ping1", FileName: "forbidden.txt"}).Text, "Heard ping1", "forbidden.txt could not be downloaded")
	fake.Deliver(c.URL, elsewhere.Event(said{N: 9, From: c.Facts.Owner, Text: "ping2", FileName: "remote.txt"}, "message"))
	c.Await("remote.txt is kept outside Slack")
	if len(elsewhere.Signs()) > 0 || strings.Contains(lastPrompt(c), "Sign in to Slack") {
		t.Errorf("the other server saw %v; the prompt is %s", elsewhere.Signs(), lastPrompt(c))
	}
}

func TestSlackGoesOnWhenItsConnectionIsRecycled(t *testing.T) {
	fake := channeltest.NewSlack(t, "")
	c := channeltest.Connect(t, fake, apptest.Options{})
	answerTo(c, said{Text: "ping1"})
	fake.Recycle()
	wantText(t, answerTo(c, said{Text: "ping2"}).Text, "Heard ping2")
}

func TestTheSlackManifestAsksForWhatTheBotUses(t *testing.T) {
	manifest, err := os.ReadFile("slack/manifest.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for need := range strings.FieldsSeq(`app_mentions:read im:history channels:history groups:history chat:write files:read reactions:write
		app_mention message.im message.channels message.groups`) {
		wantText(t, string(manifest), "- "+need+"\n")
	}
}

func greetings(fake *channeltest.Discord) string {
	return strings.Join(slices.DeleteFunc(fake.Signs(), func(sign string) bool { return sign != "identify" && sign != "resume" }), " ")
}

func TestDiscordResumesAfterADropAndAfterARestart(t *testing.T) {
	for _, postgres := range []bool{false, true} {
		t.Run(fmt.Sprint("postgres=", postgres), func(t *testing.T) {
			fake := channeltest.NewDiscord(t)
			c := channeltest.Connect(t, fake, apptest.Options{Postgres: postgres})
			answerTo(c, said{Text: "ping1"})
			fake.Close(4000)
			wantText(t, answerTo(c, said{Text: "ping2"}).Text, "Heard ping2")
			c.Stop()
			fake.Queue(said{N: 9, From: c.Facts.Owner, Text: "ping3", Room: "200", Public: true})
			c.Resume()
			wantText(t, c.Await("Heard ping3").Text, "nothing of the company's")
			if got := greetings(fake); got != "identify resume resume" || len(fake.Sent()) != 3 {
				t.Errorf("the gateway saw %q, and was sent %+v", got, fake.Sent())
			}
		})
	}
}

func TestDiscordBacksOffAndNeverReturnsAfterAFatalCode(t *testing.T) {
	fake := channeltest.NewDiscord(t)
	c := channeltest.Connect(t, fake, apptest.Options{})
	problem := func(text string) {
		apptest.Until(t, text, func() bool { return strings.Contains(c.Get("/channels").Body, text) })
	}
	answerTo(c, said{Text: "ping1"})
	fake.Close(4009)
	problem("4009")
	if greetings(fake) != "identify" {
		t.Errorf("before any time has passed the gateway saw %q", greetings(fake))
	}
	c.PassTime("a new session", func() bool { return greetings(fake) == "identify identify" })
	wantText(t, answerTo(c, said{Text: "ping2"}).Text, "Heard ping2")
	fake.Close(4014)
	problem("4014")
	c.Clock.Advance(time.Hour)
	c.Do(http.MethodPost, "/channels/discord/test", nil).Want(http.StatusNoContent)
	c.Await("test message")
	if greetings(fake) != "identify identify" {
		t.Errorf("the gateway saw %q", greetings(fake))
	}
}
