package email_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
)

func TestAMicrosoftMailboxSignsInByBrowserAndSendsThroughGraph(t *testing.T) {
	f := channeltest.NewMicrosoft(channeltest.NewMail(t, nil))
	// The fake fails the test if it is sent the secret of the Google recipe.
	c := channeltest.Connect(t, f, apptest.Options{Env: []string{"GOOGLE_OAUTH_CLIENT_ID=google", "GOOGLE_OAUTH_CLIENT_SECRET=hush"}})
	signIn := func(after time.Duration) string {
		body := apptest.Object{"address": channeltest.MailAddress, "client_id": "client"}
		page := c.Do(http.MethodPost, "/channels/email/sign-in", body).Want(http.StatusOK).Object()["url"].(string)
		c.Clock.Advance(after)
		resp, err := http.Get(page)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		text, _ := io.ReadAll(resp.Body)
		return string(text)
	}
	apptest.Holds(t, signIn(time.Hour), "has expired")
	f.SignInAsStranger(true)
	apptest.Holds(t, signIn(0), "Sign in as that mailbox")
	if address := c.App.Settings().Channels.Email.Address; address != "" {
		t.Errorf("a sign-in that failed saved %s", address)
	}

	f.SignInAsStranger(false)
	signIn(0)
	f.Plan(channeltest.Throttled)
	c.Say(channeltest.Said{Text: "ping1"})
	if wait := c.Postponed(); wait != 30*time.Second {
		t.Errorf("the answer was put off for %v", wait)
	}
	c.PassTime("the answer", func() bool { return len(f.Sent()) > 0 })
	if sent := f.Sent()[0]; !strings.Contains(sent.Text, "Heard ping1") || !strings.Contains(sent.Raw, "In-Reply-To: <m1@") {
		t.Errorf("sent %s", sent.Raw)
	}
}
