package config

import (
	"maps"
	"slices"
)

// A User is someone whom Open Wren's settings let in. The one named owner is the owner.
type User struct {
	DisplayName string            `key:"displayName" doc:"The person's name. The user called owner is the owner."`
	ChannelIDs  map[string]string `key:"channelIds" names:"channel" doc:"The person's id on a channel."`
}

// Bots maps an agent's id to its bot's token.
type Bots = map[string]string

// Channels holds the settings of the chat services and email.
type Channels struct {
	UnauthorizedBehavior string `key:"unauthorizedBehavior" default:"reject" enum:"reject silent" doc:"Whether a stranger is told no or ignored."`
	RateLimit            struct {
		MaxMessages   int `key:"maxMessages" default:"20" min:"1" doc:"Messages that one sender may send in a window."`
		WindowSeconds int `key:"windowSeconds" default:"60" min:"1" doc:"The length of that window."`
	} `key:"rateLimit"`
	Telegram   Telegram   `key:"telegram"`
	Slack      Slack      `key:"slack"`
	Discord    Discord    `key:"discord"`
	GoogleChat GoogleChat `key:"googlechat"`
	Email      Email      `key:"email"`
}

// Telegram holds the settings of that channel.
type Telegram struct {
	BotToken      string `key:"botToken" env:"TELEGRAM_BOT_TOKEN" secret:"true" doc:"The token of the Executive's bot."`
	WebhookSecret string `key:"webhookSecret" env:"TELEGRAM_WEBHOOK_SECRET" secret:"true" doc:"Hear Telegram at /webhook/telegram with this secret, instead of polling."`
	APIURL        string `key:"apiUrl" default:"https://api.telegram.org" check:"url" doc:"The Bot API's address."`
}

// Slack holds the settings of that channel.
type Slack struct {
	BotToken      string `key:"botToken" env:"SLACK_BOT_TOKEN" secret:"true" doc:"The bot token (xoxb-)."`
	AppToken      string `key:"appToken" env:"SLACK_APP_TOKEN" secret:"true" doc:"The app token (xapp-) for Socket Mode."`
	SigningSecret string `key:"signingSecret" env:"SLACK_SIGNING_SECRET" secret:"true" doc:"Hear Slack at /webhook/slack with this secret, instead of Socket Mode."`
	APIURL        string `key:"apiUrl" default:"https://slack.com/api" check:"url" doc:"The Web API's address."`

	Apps map[string]SlackApp `key:"apps" names:"agent"`
}

// A SlackApp says how a further agent's own Slack app is heard.
type SlackApp struct {
	AppToken      string `key:"appToken" secret:"true" doc:"The app token of an agent that has a Slack app of its own."`
	SigningSecret string `key:"signingSecret" secret:"true" doc:"That app's signing secret, to hear it at /webhook/slack/<agent>."`
}

// Discord holds the settings of that channel.
type Discord struct {
	BotToken string `key:"botToken" env:"DISCORD_BOT_TOKEN" secret:"true" doc:"The token of the Executive's bot."`
	APIURL   string `key:"apiUrl" default:"https://discord.com/api/v10" check:"url" doc:"The API's address."`
}

// GoogleChat holds the settings of that channel.
type GoogleChat struct {
	ProjectNumber       string `key:"projectNumber" env:"GOOGLE_CHAT_PROJECT_NUMBER" doc:"The Google Cloud project's number. It switches the channel on."`
	ServiceAccountFile  string `key:"serviceAccountFile" env:"GOOGLE_CHAT_SERVICE_ACCOUNT_FILE" doc:"A service account's key file."`
	ServiceAccountEmail string `key:"serviceAccountEmail" env:"GOOGLE_CHAT_SERVICE_ACCOUNT_EMAIL" doc:"A service account to impersonate instead."`
	APIURL              string `key:"apiUrl" default:"https://chat.googleapis.com" check:"url" doc:"The Chat API's address."`
}

// Bots returns the bots of a channel: its bindings, and the Executive's own
// token unless a binding has given that to an agent.
func (s *Settings) Bots(channel string) Bots {
	bots := Bots{}
	maps.Copy(bots, s.Bindings[channel])
	maps.DeleteFunc(bots, func(_, token string) bool { return token == "" })
	own := map[string]string{
		"telegram": s.Channels.Telegram.BotToken,
		"slack":    s.Channels.Slack.BotToken,
		"discord":  s.Channels.Discord.BotToken,
	}[channel]
	if own != "" && bots["executive"] == "" && !slices.Contains(slices.Collect(maps.Values(bots)), own) {
		bots["executive"] = own
	}
	return bots
}
