package browser

import (
	"net/http"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
)

func TestEachChannelsSetUpEndsInATestMessage(t *testing.T) {
	telegram, slack, discord := channeltest.NewTelegram(t, ""), channeltest.NewSlack(t, ""), channeltest.NewDiscord(t)
	google := channeltest.NewGoogleChat(t, false)
	given := func(s channeltest.Service, i int) string {
		_, value, _ := strings.Cut(s.Facts().Env[i], "=")
		return value
	}
	channels := []struct {
		title   string
		service channeltest.Service
		fields  map[string]string
	}{
		{"Telegram", telegram, map[string]string{"Bot token": channeltest.TelegramTokens()[0]}},
		{"Slack", slack, map[string]string{"Bot token": given(slack, 0), "App-level token": given(slack, 1)}},
		{"Discord", discord, map[string]string{"Bot token": given(discord, 0)}},
		{"Google Chat", google, map[string]string{"Cabinet’s public address": "https://cabinet.example", "Project number": given(google, 0), "Where the key file is": google.KeyFile}},
	}
	c := start(t, apptest.Options{})
	for _, ch := range channels {
		key := "channels." + ch.service.Facts().Channel + ".apiUrl"
		set(c, key, ch.service.Facts().Settings[key])
	}
	b := signedIn(t, c.Client)
	b.visit("/app/settings/channels/discord")
	b.fill("Bot token", "a-mistyped-token")
	b.click("Save")
	b.see("Discord refuses the bot's token", "Has a problem")

	for _, ch := range channels {
		b.click("Channels")
		b.click(ch.title)
		for label, value := range ch.fields {
			b.fill(label, value)
		}
		b.click("Save")
		b.see("Does not know you yet")
		b.click("Make a pairing code")
		b.see("PAIR-", map[string]string{"Telegram": "Send this to @cabinet0_bot", "Slack": "Send this to @cabinet"}[ch.title])
		ch.service.Say(c.URL, channeltest.Said{N: 1, From: ch.service.Facts().Owner, Text: read[string](b, `words(all("output")[0])`)})
		b.click("Send me a test message")
		channeltest.Await(t, ch.service, "This is a test message")
		page := c.Get("/app/settings/channels/" + ch.service.Facts().Channel).Want(http.StatusOK).Body
		if token := ch.fields["Bot token"]; token != "" && strings.Contains(page, token) {
			t.Errorf("the page of %s shows the bot's token", ch.title)
		}
		b.agree()
		b.click("Unpair my account")
		b.see("Does not know you yet")
		b.click("Disconnect " + ch.title)
		b.see("Not set up")
	}
}

func TestAMailboxIsSetUpWithOrWithoutAPassword(t *testing.T) {
	for way, fields := range map[string]map[string]string{
		"With an app password":       {"App password": channeltest.MailPassword},
		"Google, without a password": {"Client ID": "client", "Client secret": "secret", "Refresh token": channeltest.MailGrant},
	} {
		t.Run(way, func(t *testing.T) {
			mail := channeltest.NewMail(t, nil)
			c := start(t, apptest.Options{Settings: mail.Facts().Settings})
			set(c, "channels.email.oauth.tokenUrl", mail.TokenURL)
			b := signedIn(t, c.Client)
			b.visit("/app/settings/channels/email")
			b.click(way)
			b.fill("The Executive’s address", channeltest.MailAddress)
			for label, value := range fields {
				b.fill(label, value)
			}
			b.click("Save")
			b.see("Does not know you yet")
			b.fill("Your own address", channeltest.MailOwner)
			b.click("Add my address")
			b.click("Send me a test message")
			channeltest.Await(t, mail, "This is a test message")
		})
	}
}

func TestAMicrosoftMailboxIsSetUpBySigningIn(t *testing.T) {
	tenant := channeltest.NewMicrosoft(channeltest.NewMail(t, nil))
	c := start(t, apptest.Options{Settings: tenant.Facts().Settings})
	b := signedIn(t, c.Client)
	b.visit("/app/settings/channels/email")
	b.click("Microsoft 365")
	b.fill("The Executive’s address", channeltest.MailAddress)
	b.fill("Client ID", "client")
	b.click("Sign in at Microsoft")
	b.see("Does not know you yet")
	b.fill("Your own address", channeltest.MailOwner)
	b.click("Add my address")
	b.click("Send me a test message")
	channeltest.Await(t, tenant, "This is a test message")
}
