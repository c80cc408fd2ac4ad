package web

import (
	"errors"
	"slices"

	"github.com/a-h/templ"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/channel/googlechat"
	"github.com/cabinet/cabinet/internal/channel/slack"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/store/outbox"
)

// A channelGuide is what an owner has to do at one service.
type channelGuide struct {
	name, title, site string
	steps             []string
	inputs            []ui.Input // named by their settings
}

func secretInput(key, label, placeholder string) ui.Input {
	return ui.Input{Name: "channels." + key, Label: label, Type: "password", Placeholder: placeholder, Optional: true, Wide: true}
}

var channelGuides = []channelGuide{
	{"telegram", "Telegram", "https://t.me/BotFather", []string{
		"In Telegram, open the chat with BotFather and send /newbot.", "Choose a name for the bot, and copy the token that you are given.",
	}, []ui.Input{secretInput("telegram.botToken", "Bot token", "123456:ABC…")}},
	{"slack", "Slack", "https://api.slack.com/apps", []string{
		"Choose Create New App, then From a manifest, and paste the manifest.", "Install the app in your workspace, and copy the bot token from OAuth & Permissions.",
		"Under Basic Information, make an app-level token with the scope connections:write.",
	}, []ui.Input{secretInput("slack.botToken", "Bot token", "xoxb-…"), secretInput("slack.appToken", "App-level token", "xapp-…")}},
	{"discord", "Discord", "https://discord.com/developers/applications", []string{
		"Create an application. Under Bot, reset the token and copy it.",
		"Under OAuth2, make a URL with the scope bot and the permissions View Channels, Send Messages and Send Messages in Threads.",
		"Open that URL, and add the bot to a server that you are in.",
	}, []ui.Input{secretInput("discord.botToken", "Bot token", "")}},
	{"googlechat", "Google Chat", "https://console.cloud.google.com/apis/library/chat.googleapis.com", []string{
		"Cabinet needs a public HTTPS address for this, since Google calls it.", "In a Google Cloud project, enable the Google Chat API, create a service account, and put its key file on the computer that runs Cabinet.",
		"On the API’s configuration page, let the app receive direct messages and join spaces, and give it Cabinet’s address as its HTTP endpoint.",
	}, []ui.Input{
		{Name: "channels.googlechat.projectNumber", Label: "Project number", Required: true},
		{Name: "channels.googlechat.serviceAccountFile", Label: "Where the key file is", Placeholder: "/etc/cabinet/key.json"},
	}},
	{"email", "Email", "", []string{
		"Make a mailbox for the Executive that nobody else uses.", "Create an app password for it. At Google, that needs 2-Step Verification.",
		"Microsoft 365 takes no passwords: whoever runs Cabinet has to set up OAuth for it, as the manual describes.",
	}, []ui.Input{
		{Name: "channels.email.address", Label: "The Executive’s address", Type: "email", Required: true, Wide: true}, secretInput("email.password", "App password", ""),
		{Name: "channels.email.imap.host", Label: "Incoming server (IMAP)", Placeholder: "imap.gmail.com", Hint: "Not needed for an @gmail.com address."},
		{Name: "channels.email.smtp.host", Label: "Outgoing server (SMTP)", Hint: "Not needed for Google."},
		{Name: "channels.email.authServId", Label: "The provider’s signature", Wide: true, Hint: "Not needed for Google. It is the first word of the topmost Authentication-Results header of any mail in that mailbox."},
	}},
}

func channelTitle(name string) string {
	if at := slices.IndexFunc(channelGuides, func(g channelGuide) bool { return g.name == name }); at >= 0 {
		return channelGuides[at].title
	} else if name == outbox.Web {
		return "Today, in this app"
	}
	return ui.Words(name)
}

type channelPage struct {
	*Visit
	statuses []channel.Status
	rooms    []channel.Room
	troubles []outbox.Delivery
	settings *config.Settings
	address  string // the server's
}

// Channels adds the channels' health, their rooms, and each one's guided set-up.
func Channels(s *Site, hub *channel.Hub) {
	load := func(v *Visit) (p channelPage, err error) {
		p = channelPage{Visit: v, settings: s.api.Settings(), address: s.api.URL()}
		if p.statuses, err = hub.Statuses(v.Ctx); err != nil || !v.Owns() {
			return p, err
		}
		var roomsErr error
		p.rooms, roomsErr = hub.Rooms(v.Ctx)
		p.troubles, err = hub.Outbox.Troubles(v.Ctx, v.Clearance, glimpsed)
		return p, errors.Join(err, roomsErr)
	}
	s.SettingsTab("Channels", "/channels", false, func(v *Visit) (templ.Component, error) {
		p, err := load(v)
		return p.overview(), err
	})
	for _, g := range channelGuides {
		s.Page("/app/settings/channels/"+g.name, access.LevelTeam, func(v *Visit) (View, error) {
			p, err := load(v)
			return View{Title: g.title, Body: p.guide(g), Layout: Narrow, Watch: []string{channel.Topic}}, err
		})
	}
}

// health says whether a channel has a bot, and what is wrong with any of them.
func (p channelPage) health(g channelGuide) (connected bool, problem string) {
	for _, s := range p.statuses {
		if s.Name == g.name {
			connected, problem = true, ui.Join(problem, s.Problem)
		}
	}
	return connected, problem
}

func (p channelPage) state(g channelGuide) (ui.Tone, string) {
	switch connected, problem := p.health(g); {
	case !connected:
		return ui.Plain, "Not set up"
	case problem != "":
		return ui.Bad, "Has a problem"
	case p.By.Address(g.name) == "":
		return ui.Warn, "Does not know you yet"
	}
	return ui.Good, "Working"
}

// inputs returns a guide's fields with the present settings. A secret is never shown, and stays if its field is left empty.
func (p channelPage) inputs(g channelGuide) []ui.Input {
	connected, _ := p.health(g)
	inputs := slices.Clone(g.inputs)
	for i := range inputs {
		if in := &inputs[i]; in.Type != "password" {
			in.Value, _ = p.settings.Masked(in.Name).(string)
		} else if in.Required = !connected; connected {
			in.Placeholder = "Leave it empty to keep the saved one"
		}
	}
	return inputs
}

// toPaste returns what the service's own set-up asks for, if anything.
func (p channelPage) toPaste(g channelGuide) (label, text string) {
	switch g.name {
	case "slack":
		return "Copy the manifest", slack.Manifest
	case "googlechat":
		return "Copy Cabinet’s address", p.address + googlechat.Path
	}
	return "", ""
}

func roomInput(r channel.Room) ui.Input {
	options := ui.Options("none", "Nothing of the company’s", "team", "What everyone may see", "leadership", "What leadership may see")
	return ui.Input{Name: "clearance", Label: "What answers in " + r.Title + " may draw on", Bare: true, Value: options[r.Clearance().Level].Value, Options: options}
}
