package channel_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

type (
	said   = channeltest.Said
	object = apptest.Object
)

// onTelegram is for the rules that every channel shares.
func onTelegram(t *testing.T, opts apptest.Options) (*channeltest.Chat, *channeltest.Telegram) {
	t.Helper()
	fake := channeltest.NewTelegram(t, "")
	return channeltest.Connect(t, fake, opts), fake
}

// onEach runs a test on Telegram, Slack and Discord.
func onEach(t *testing.T, opts apptest.Options, test func(*testing.T, *channeltest.Chat)) {
	for _, name := range []string{"telegram", "slack", "discord"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, channeltest.Connect(t, channeltest.Services()[name](t), opts))
		})
	}
}

func join(c *channeltest.Chat, name string, role access.Role, id string) (people.Person, apptest.Client) {
	return c.Join(name, role, people.Details{Channels: map[string]string{c.Facts.Channel: id}})
}

// answerTo returns the last thing that the bot says after a message.
func answerTo(c *channeltest.Chat, m said) channeltest.Sent {
	c.T.Helper()
	before := len(c.Service.Sent())
	c.Say(m)
	c.Quiet()
	sent := c.Service.Sent()
	if len(sent) == before {
		return channeltest.Sent{}
	}
	return sent[len(sent)-1]
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q lacks %q", got, part)
		}
	}
}

func lastPrompt(c *channeltest.Chat) string { return c.Turns()[len(c.Turns())-1].Prompt() }

func pairingCode(c apptest.Client, personID int64) string {
	return c.Do(http.MethodPost, "/channels/pairing-codes", object{"person_id": personID}).Want(http.StatusCreated).Object()["code"].(string)
}

func TestAStrangerIsPairedByACodeThatWorksOnce(t *testing.T) {
	onEach(t, apptest.Options{}, func(t *testing.T, c *channeltest.Chat) {
		ben, _ := c.Join("Ben Ito", access.RoleTeam, people.Details{})
		code := pairingCode(c.Client, ben.ID)
		wantText(t, answerTo(c, said{From: "41", Text: " " + strings.ToLower(code)}).Text, "Paired", "Ben Ito")
		wantText(t, answerTo(c, said{From: "42", Text: code}).Text, "wrong, used or expired")
		if calls := len(c.Model.Requests()); calls != 0 {
			t.Errorf("pairing made %d model calls", calls)
		}
		wantText(t, answerTo(c, said{From: "41", Text: "ping1"}).Text, "Heard ping1")
		wantText(t, answerTo(c, said{From: "42", Text: "ping2"}).Text, "people whom I know")
	})
}

func TestACodeLapsesAndIsSpoiltByARoom(t *testing.T) {
	for _, postgres := range []bool{false, true} {
		t.Run(fmt.Sprint("postgres=", postgres), func(t *testing.T) {
			c, _ := onTelegram(t, apptest.Options{Postgres: postgres})
			ben, asBen := c.Join("Ben Ito", access.RoleTeam, people.Details{})
			asBen.Do(http.MethodPost, "/channels/pairing-codes", object{"person_id": c.Owner.ID}).Want(http.StatusForbidden)
			code := pairingCode(asBen, 0)
			wantText(t, answerTo(c, said{From: "41", Text: code, Room: "-100"}).Text, "Others have seen")
			wantText(t, answerTo(c, said{From: "41", Text: code}).Text, "wrong, used or expired")
			code = pairingCode(c.Client, ben.ID)
			c.Clock.Advance(time.Hour)
			wantText(t, answerTo(c, said{From: "41", Text: code}).Text, "wrong, used or expired")
			wantText(t, answerTo(c, said{From: "41", Text: "/start " + pairingCode(asBen, 0)}).Text, "Paired")
		})
	}
}

func TestAStrangerCanBeIgnoredAndCostsNothing(t *testing.T) {
	c, fake := onTelegram(t, apptest.Options{Settings: map[string]any{"channels.unauthorizedBehavior": "silent"}})
	got := answerTo(c, said{From: "666", Text: "ping1", FileName: "a.txt", FileData: []byte("Text.")})
	if got.Text != "" || len(c.Model.Requests())+len(fake.Signs()) > 0 {
		t.Errorf("a stranger got %q, and caused %d model calls and %v", got.Text, len(c.Model.Requests()), fake.Signs())
	}
	wantText(t, c.Get("/audit/logs?event_type=integration_inbound").Body, "refused")
}

func TestAFloodIsCutOffWithOneWarning(t *testing.T) {
	c, fake := onTelegram(t, apptest.Options{Settings: map[string]any{"channels.rateLimit.maxMessages": 2}})
	join(c, "Ben Ito", access.RoleTeam, "41")
	for i := range 5 {
		c.Say(said{Text: fmt.Sprint("ping", i)})
	}
	c.Quiet()
	if turns, warnings := len(c.Turns()), channeltest.Count(fake, "rate limit"); turns != 2 || warnings != 1 {
		t.Errorf("%d turns and %d warnings, want 2 and 1", turns, warnings)
	}
	wantText(t, answerTo(c, said{From: "41", Text: "ping8"}).Text, "Heard ping8")
	c.Clock.Advance(time.Minute)
	wantText(t, answerTo(c, said{Text: "ping9"}).Text, "Heard ping9")
}

func TestEachAgentAnswersThroughItsOwnBot(t *testing.T) {
	for name, token := range map[string]string{"telegram": channeltest.TelegramTokens()[1], "discord": channeltest.DiscordTokens()[1]} {
		t.Run(name, func(t *testing.T) {
			c := channeltest.Connect(t, channeltest.Services()[name](t), apptest.Options{
				Files: map[string]string{"agents/coach/soul.md": "You are a running coach."}, Settings: map[string]any{"bindings." + name + ".coach": token},
			})
			for bot := range 2 {
				got := answerTo(c, said{N: 7, Bot: bot, Text: fmt.Sprint("ping", bot)})
				if coach := strings.Contains(c.Turns()[bot].System[0], "You are a running coach"); got.Bot != bot || coach != (bot == 1) {
					t.Errorf("bot %d was answered by bot %d; as the coach: %v", bot, got.Bot, coach)
				}
			}
		})
	}
}

func TestAPersonsChannelsShareOneConversation(t *testing.T) {
	discord := channeltest.NewDiscord(t)
	c, _ := onTelegram(t, apptest.Options{Settings: discord.Facts().Setup(), Env: discord.Facts().Env})
	answerTo(c, said{Text: "The password is ping1"})
	discord.Say(c.URL, said{N: 1, From: discord.Facts().Owner, Text: "ping2"})
	channeltest.Await(t, discord, "Heard ping2")
	wantText(t, lastPrompt(c), "The password is ping1")
	if n := channeltest.Count(c.Service, "ping2"); n != 0 {
		t.Error("the answer also went where it was not asked")
	}
}

func TestCommandsNeedNoModelAndStopJumpsTheQueue(t *testing.T) {
	c, _ := onTelegram(t, apptest.Options{Script: llmtest.Sequence(llmtest.Reply{Stall: true}, llmtest.Text("Fresh."))})
	wantText(t, answerTo(c, said{Text: "/start"}).Text, "/new", "/stop")
	c.Say(said{Text: "A long question"})
	c.Model.Await(t.Context(), 1)
	c.Say(said{Text: "/stop"})
	c.Await("Stopped.")
	wantText(t, answerTo(c, said{Text: "/NEW"}).Text, "afresh")
	answerTo(c, said{Text: "Hello"})
	if len(c.Turns()) != 2 || strings.Contains(lastPrompt(c), "A long question") {
		t.Errorf("after %d turns the prompt is %s", len(c.Turns()), lastPrompt(c))
	}
}

func TestALongTurnShowsThatItIsAtWork(t *testing.T) {
	onEach(t, apptest.Options{Script: llmtest.Sequence(llmtest.Reply{Stall: true})}, func(t *testing.T, c *channeltest.Chat) {
		c.Say(said{Text: "Think hard."})
		sign := "typing " + c.Facts.Owner
		if c.Facts.Channel == "slack" {
			sign = "reactions.add hourglass_flowing_sand " + channeltest.SlackTS(1)
		}
		c.Service.(interface{ AwaitSign(string) }).AwaitSign(sign)
		wantText(t, answerTo(c, said{Text: "/stop"}).Text, "Stopped")
	})
}

func TestAnImageReachesTheModelAndABadFileIsNamed(t *testing.T) {
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 40, 40))); err != nil {
		t.Fatal(err)
	}
	onEach(t, apptest.Options{}, func(t *testing.T, c *channeltest.Chat) {
		answerTo(c, said{FileName: "chart.png", FileData: picture.Bytes()})
		messages := c.Turns()[0].Messages
		if !slices.ContainsFunc(messages[len(messages)-1].Blocks, func(b llm.Block) bool { return b.Type == llm.ImageBlock }) {
			t.Error("the model got no image")
		}
		wantText(t, answerTo(c, said{Text: "ping1", FileName: "plan.xlsx", FileData: []byte("PK\x03\x04\x00broken")}).Text, "Heard ping1", "plan.xlsx")
	})
}

func TestOddMessagesAreAnsweredOrRefusedByName(t *testing.T) {
	for _, postgres := range []bool{false, true} {
		t.Run(fmt.Sprint("postgres=", postgres), func(t *testing.T) {
			c, _ := onTelegram(t, apptest.Options{Postgres: postgres})
			wantText(t, answerTo(c, said{Text: "pi\x00ng1"}).Text, "Heard ping1")
			wantText(t, answerTo(c, said{Text: strings.Repeat("é", 32001)}).Text, "32,000")
			wantText(t, answerTo(c, said{Press: "approve#999"}).Text, "no longer")
			wantText(t, answerTo(c, said{Text: "yes #999999999999999999"}).Text, "no such")
			wantText(t, answerTo(c, said{Text: "yes"}).Text, "Heard")
		})
	}
}

func TestABareYesDecidesOnlyWhileTheRequestIsTheLastThingSaid(t *testing.T) {
	opts, posted := channeltest.Held()
	c, _ := onTelegram(t, opts)
	join(c, "Ben Ito", access.RoleTeam, "41")
	card := answerTo(c, said{Text: "Please post it."})
	answerTo(c, said{From: "41", Press: card.Buttons["Approve"]})
	answerTo(c, said{From: "41", Text: "yes #1"})
	answerTo(c, said{Text: "ping1"})
	answerTo(c, said{Text: "yes"})
	if posted.Load() != 0 {
		t.Fatal("the note was posted without leave")
	}
	answerTo(c, said{Text: "yes #1"})
	wantText(t, answerTo(c, said{Press: card.Buttons["Approve"]}).Text, "already been decided")
	if posted.Load() != 1 {
		t.Errorf("%d notes were posted, want 1", posted.Load())
	}
}

func TestOneCardShowsEachHeldCallExactly(t *testing.T) {
	write := func(path, content string) llmtest.Args { return llmtest.Args{"path": path, "content": content} }
	c, fake := onTelegram(t, apptest.Options{Script: llmtest.Sequence(
		llmtest.Call("write_file", write("a.md", "Pay Wagtail.")).And("write_file", write("b.md", strings.Repeat("long ", 2000))), llmtest.Text("They await you."),
	)})
	card := answerTo(c, said{Text: "Write both."})
	wantText(t, card.Text, "(#1)", "(#2)", "write_file", "Pay Wagtail.", "only the start of the call")
	if len(fake.Sent()) != 1 || card.Buttons["Approve"] == "" {
		t.Errorf("sent %+v", fake.Sent())
	}
}

func TestAChatIsToldOnceThatItsAnswerWaitsForTheModel(t *testing.T) {
	limited := llmtest.Reply{Status: 429, RetryAfter: 35 * time.Second}
	c, _ := onTelegram(t, apptest.Options{Script: llmtest.Sequence(limited, llmtest.Text("Back.")), Background: apptest.NothingToKeep})
	c.Say(said{Text: "Well?"})
	c.Await("Waiting to try again.")
	apptest.Until(t, "the second call", func() bool {
		c.Clock.Advance(time.Second)
		return len(c.Turns()) == 2
	})
	c.Await("Back.")
	if n := channeltest.Count(c.Service, "Waiting"); n != 1 {
		t.Errorf("the wait was told %d times", n)
	}
}
