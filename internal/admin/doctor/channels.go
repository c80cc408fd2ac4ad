package doctor

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
)

func (e exam) channels(ctx context.Context) (found []Finding) {
	for _, channel := range []string{"telegram", "slack", "discord"} {
		bots := e.settings.Bots(channel)
		for _, agent := range slices.Sorted(maps.Keys(bots)) {
			found = append(found, e.bot(ctx, channel, agent, bots[agent]))
		}
	}
	fail := func(check, detail, remedy string) { found = append(found, Finding{check, Fail, detail, remedy}) }
	slack := e.settings.Channels.Slack
	if bot, hears := len(e.settings.Bots("slack")) > 0, slack.AppToken+slack.SigningSecret != ""; bot && !hears {
		fail("slack", "The bot has no way to hear messages.", "Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for the webhook.")
	} else if hears && !bot {
		fail("slack", "There is no bot token.", "Run: cabinet config set channels.slack.botToken")
	}
	found = slices.Concat(found, e.googleChat(ctx), e.email(ctx))
	if len(found) == 0 {
		return []Finding{ok("channels", "None is set up.")}
	}
	return found
}

// bot asks a chat service whom a token belongs to.
func (e exam) bot(ctx context.Context, channel, agent, token string) Finding {
	if e.Offline {
		return ok(channel, "The bot of %s is set up; it was not tried.", agent)
	}
	address, header := e.settings.Channels.Telegram.APIURL+"/bot"+token+"/getMe", http.Header{}
	switch channel {
	case "slack":
		address = e.settings.Channels.Slack.APIURL + "/auth.test"
		header.Set("Authorization", "Bearer "+token)
	case "discord":
		address = e.settings.Channels.Discord.APIURL + "/users/@me"
		header.Set("Authorization", "Bot "+token)
	}
	key := "channels." + channel + ".botToken"
	if e.settings.Bindings[channel][agent] != "" {
		key = "bindings." + channel + "." + agent
	}
	var answer struct{ OK *bool }
	switch status, err := e.get(ctx, address, header, &answer); {
	case err != nil:
		return Finding{channel, Fail, "The service cannot be reached: " + err.Error(), "Check the network and channels." + channel + ".apiUrl."}
	case status == http.StatusTooManyRequests || status >= 500:
		return Finding{channel, Warn, fmt.Sprintf("The service answers %d.", status), "Try again later."}
	case status != http.StatusOK || answer.OK != nil && !*answer.OK:
		return Finding{channel, Fail, "The token of " + agent + "'s bot is refused.", "Run: cabinet config set " + key}
	}
	return ok(channel, "The token of %s's bot is accepted.", agent)
}
