package channel_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/platform/config"
)

// tainted reports whether the latest turn counts as holding outside content.
func tainted(c *channeltest.Chat) bool {
	var id int64
	if err := c.App.DB.QueryRow(c.T.Context(), `SELECT MAX(id) FROM turns`).Scan(&id); err != nil {
		c.T.Fatal(err)
	}
	latest, err := c.App.Conversations.LoadTurn(c.T.Context(), c.App.DB, id)
	return err == nil && latest.Label.Tainted
}

func TestSlackPastedCellsAndForwardsReachTheModel(t *testing.T) {
	fake := channeltest.NewSlack(t, "")
	c := channeltest.Connect(t, fake, apptest.Options{})
	attach := func(n int, attachments ...object) string {
		payload := fake.Event(said{N: n, From: c.Facts.Owner, Text: "Look"}, "message")
		payload["event"].(object)["attachments"] = attachments
		fake.Deliver(c.URL, payload)
		c.Quiet()
		return lastPrompt(c)
	}
	bold := object{"type": "rich_text", "elements": []object{{"type": "rich_text_section", "elements": []object{{"type": "text", "text": "Cash"}}}}}
	rows := [][]any{
		{object{"type": "raw_text", "text": "Month"}, nil, bold},
		{object{"type": "raw_text", "text": "a|b"}, nil, object{"type": "raw_number", "value": 12000000}},
	}
	cells := object{"fallback": "[no preview available]", "blocks": []object{{"type": "table", "rows": rows}}}
	preview := object{"from_url": "https://example.com", "text": "An advert"}
	apptest.Holds(t, attach(1, cells, preview), "| Month |  | Cash |", `| a\|b |  | 12000000 |`, "!An advert")
	if tainted(c) {
		t.Error("the sender's own cells count as outside content")
	}
	forward := object{"is_share": true, "from_url": "https://x.slack.com/archives/1", "author_name": "Ruth", "text": "We will not renew"}
	apptest.Holds(t, attach(2, forward), "in the words of Ruth:\nWe will not renew")
	if !tainted(c) {
		t.Error("a forward counts as the sender's own words")
	}
}

func TestSlacksFilesMayComeAfterTheMention(t *testing.T) {
	fake := channeltest.NewSlack(t, "")
	c := channeltest.Connect(t, fake, apptest.Options{})
	m := said{N: 1, From: c.Facts.Owner, Room: "C1", Text: "ping1", FileName: "plan.txt", FileData: []byte("Hire two.")}
	fake.Say(c.URL, m)
	fake.Say(c.URL, m)
	c.Quiet()
	if len(c.Turns()) != 1 || !strings.Contains(lastPrompt(c), "Hire two.") {
		t.Errorf("%d turns, the last with %s", len(c.Turns()), lastPrompt(c))
	}

	m.N, m.Text, m.FileData = 2, "ping2", []byte("Hire three.")
	fake.Deliver(c.URL, fake.Event(m, "app_mention"))
	c.PassTime("the mention by itself to be answered", func() bool { return len(fake.Sent()) == 2 })
	fake.Deliver(c.URL, fake.Event(m, "message"))
	c.Quiet()
	apptest.Holds(t, lastPrompt(c), "Hire three.")
}

func TestSlackConnectNamesOurWorkspaceInAuthorizations(t *testing.T) {
	fake := channeltest.NewSlack(t, "")
	c := channeltest.Connect(t, fake, apptest.Options{})
	payload := fake.Event(said{N: 1, From: c.Facts.Owner, Room: "C1", Public: true, Text: "ping1"}, "message")
	if payload["team_id"] == "T1" {
		t.Fatal("the fake names our own workspace")
	}
	fake.Deliver(c.URL, payload)
	c.Await("Heard ping1")
}

func TestATelegramAlbumIsOneMessage(t *testing.T) {
	for _, room := range []string{"", "-100"} {
		fake := channeltest.NewTelegram(t, "s3cret")
		c := channeltest.Connect(t, fake, apptest.Options{})
		part := func(n int, album, caption string) {
			name := fmt.Sprint("page", n, ".txt")
			update := fake.Update(said{
				N: n, From: c.Facts.Owner, Room: room, Text: caption, Overheard: caption == "",
				FileName: name, FileData: []byte("Words of " + name),
			})
			update["message"].(object)["media_group_id"] = album
			c.Do(http.MethodPost, "/webhook/telegram", update, "X-Telegram-Bot-Api-Secret-Token", "s3cret").Want(http.StatusOK)
		}
		if room != "" {
			part(9, "for the others", "")
		}
		part(1, "A", "")
		part(3, "A", "ping1")
		part(2, "A", "")
		part(1, "A", "")
		c.PassTime("the answer", func() bool { return len(fake.Sent()) > 0 })
		c.Quiet()
		apptest.Holds(t, lastPrompt(c), "Words of page1", "Words of page2", "Words of page3", "ping1", "!page9")
		if len(c.Turns()) != 1 {
			t.Errorf("in the room %q there were %d turns", room, len(c.Turns()))
		}
	}
}

func TestATelegramMessageHasItsLinksAndWhatItRepliesTo(t *testing.T) {
	fake := channeltest.NewTelegram(t, "s3cret")
	c := channeltest.Connect(t, fake, apptest.Options{})
	update := fake.Update(said{N: 1, From: c.Facts.Owner, Text: "😀 Read this, please"})
	maps.Copy(update["message"].(object), object{
		"entities":         []object{{"type": "text_link", "offset": 8, "length": 4, "url": "https://example.com/terms"}},
		"reply_to_message": object{"message_id": 7, "from": object{"id": 42, "first_name": "Ruth"}, "text": "Our price is 40"},
	})
	c.Do(http.MethodPost, "/webhook/telegram", update, "X-Telegram-Bot-Api-Secret-Token", "s3cret").Want(http.StatusOK)
	c.Quiet()
	apptest.Holds(t, lastPrompt(c), "Read this (https://example.com/terms), please", "by Ruth", "Our price is 40")
	if !tainted(c) {
		t.Error("another's words count as the sender's")
	}
}

func TestADiscordForwardReachesTheModel(t *testing.T) {
	c := channeltest.Connect(t, channeltest.NewDiscord(t), apptest.Options{})
	answerTo(c, said{Forwarded: true, Text: "We will not renew", FileName: "terms.txt", FileData: []byte("Net 90.")})
	apptest.Holds(t, lastPrompt(c), "We will not renew", "Net 90.")
	if !tainted(c) {
		t.Error("a forward counts as the sender's own words")
	}
}

func TestTelegramsErrorsAreInWords(t *testing.T) {
	for _, body := range []string{"<html><h1>502 Bad Gateway</h1></html>", `{"error": {"trace": [1]}`, `{"ok":true,"result":[{}]}`} {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
		defer proxy.Close()
		c := apptest.Start(t, apptest.Options{
			Settings: map[string]any{"channels.telegram.apiUrl": proxy.URL}, Env: []string{"TELEGRAM_BOT_TOKEN=1:token"},
		})
		var list struct{ Channels []struct{ Problem string } }
		apptest.Until(t, "the problem", func() bool {
			c.Get("/channels").Into(&list)
			return list.Channels[0].Problem != ""
		})
		apptest.Holds(t, list.Channels[0].Problem, "Telegram", "!<", "!{", "!json")
		c.Do(http.MethodDelete, "/channels/telegram", nil).Want(http.StatusConflict) // its token is in the environment
	}
}

func TestTelegramCanBeUnpairedAndDisconnected(t *testing.T) {
	fake := channeltest.NewTelegram(t, "")
	c := apptest.Start(t, apptest.Options{Settings: fake.Facts().Settings})
	c.Do(http.MethodPatch, "/settings", object{"channels.telegram.botToken": channeltest.TelegramTokens()[0]}).Want(http.StatusOK)
	made := c.Do(http.MethodPost, "/channels/pairing-codes", object{}).Want(http.StatusCreated)
	apptest.Holds(t, made.Body, "@cabinet0_bot")
	fake.Say(c.URL, said{N: 1, From: "42", Text: made.Object()["code"].(string)})
	channeltest.Await(t, fake, "Paired")

	c.Do(http.MethodDelete, "/channels/telegram/pairing", nil).Want(http.StatusNoContent)
	fake.Say(c.URL, said{N: 2, From: "42", Text: "Hello"})
	channeltest.Await(t, fake, "only talk with people whom I know")

	c.Do(http.MethodDelete, "/channels/telegram", nil).Want(http.StatusNoContent)
	apptest.Until(t, "the polling to end", func() bool { return fake.Polls() == 0 })
	if token := config.Variable(c.Home, nil, "TELEGRAM_BOT_TOKEN"); token != "" {
		t.Error("the token is still in .env")
	}
}
