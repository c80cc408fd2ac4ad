package recall_test

import (
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

func TestResetsArchiveAndNeverDelete(t *testing.T) {
	for key, value := range map[string]any{"session.idleResetMinutes": 120, "session.dailyResetTime": "13:30"} {
		c := apptest.Start(t, apptest.Options{Settings: map[string]any{key: value, "timezone": "Europe/Berlin"}})
		say := func(after time.Duration, text string) string {
			c.Clock.Advance(after)
			return apptest.SubmitAndWait(c, turn.Input{To: conversation.Main(c.Owner.ID, "executive"), PersonID: c.Owner.ID, Text: text}).ConversationID
		}
		first, second, third, fourth := say(0, "Hello"), say(time.Hour, "The walrus plan"), say(2*time.Hour, "Again"), say(time.Hour, "More")
		if first != second || second == third || third != fourth {
			t.Errorf("%s: conversations %s %s %s %s", key, first, second, third, fourth)
		}
		apptest.MustHold(t, "the conversations found", c.Get("/sessions?q=walrus").Body, true, first)
		c.Do("DELETE", "/sessions/"+first, nil).Want(204)
		apptest.MustHold(t, "the database", apptest.StoredText(c), false, "The walrus plan")
	}
}

func TestAStockReplyIsIndexedOnce(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		for _, message := range []string{"The kiln is late.", "The glaze is blue.", "The van is sold."} {
			c.Ask("s", message)
		}
		if found := c.Get("/search?q=glaze&in=conversations").Body; strings.Count(found, "Noted.") != 1 || !strings.Contains(found, "The van is sold.") {
			t.Error(found)
		}
	})
}
