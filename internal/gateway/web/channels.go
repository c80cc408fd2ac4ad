package web

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/a-h/templ"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/channel/email"
	"github.com/cabinet/cabinet/internal/channel/googlechat"
	"github.com/cabinet/cabinet/internal/channel/slack"
	"github.com/cabinet/cabinet/internal/gateway/web/plain"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/store/outbox"
)

type channelPage struct {
	*Visit
	statuses []channel.Status
	rooms    []channel.Room
	troubles []outbox.Delivery
	settings *config.Settings
	bot      channel.Contact // of the channel on show
	callback string          // where Microsoft sends the browser back to
}

// Channels adds the channels' health, their rooms, and each one's guided set-up.
func Channels(s *Site, hub *channel.Hub, mail email.SignIn) {
	load := func(v *Visit) (p channelPage, err error) {
		p = channelPage{Visit: v, settings: s.api.Settings(), callback: mail.RedirectURL()}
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
	// A form may not lead to another site, so it leads here.
	s.Page("/app/settings/channels/email/microsoft", access.LevelLeadership, func(v *Visit) (View, error) {
		page, err := mail.Page(v.Query("state"))
		return View{Redirect: page}, err
	})
	for _, g := range channelGuides {
		s.Page("/app/settings/channels/"+g.name, access.LevelTeam, func(v *Visit) (View, error) {
			p, err := load(v)
			if _, problem := p.health(g); problem == "" {
				p.bot = hub.Contact(v.Ctx, g.name)
			}
			return View{Title: plain.Channel(g.name), Body: p.guide(g), Layout: Narrow, Watch: []string{channel.Topic}}, err
		})
	}
}

// health says whether a channel has a bot, and what is wrong with any of them.
func (p channelPage) health(g channelGuide) (connected bool, problem string) {
	for _, s := range p.statuses {
		if s.Name == g.name {
			connected, problem = true, ui.Join(problem, plain.Sentence(plain.Notice(s.Notice)))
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

// mailWay returns the way to sign in to the mailbox that is on show: the chosen one, or the one in use.
func (p channelPage) mailWay() string {
	oauth := p.settings.Channels.Email.OAuth
	switch way := p.Query("way"); {
	case mailWays[way].name != "":
		return way
	case oauth.Provider == "microsoft":
		return "microsoft"
	case oauth.RefreshToken != "":
		return "google"
	}
	return "password"
}

// mailTabs returns the label and the address of each way, in pairs.
func mailTabs() (pairs []string) {
	for _, way := range []string{"password", "microsoft", "google"} {
		pairs = append(pairs, mailWays[way].about, "/app/settings/channels/email?way="+way)
	}
	return pairs
}

// saving returns the call that a guide's form makes, and the label of its button.
func (p channelPage) saving(g channelGuide) (ui.Call, string) {
	call := ui.Call{API: "PATCH /settings", Done: "Saved", Blame: g.inputs[0].Name}
	switch {
	case g.name == "email" && p.mailWay() == "microsoft":
		call = ui.Call{API: "POST /channels/email/sign-in", Then: "/app/settings/channels/email/microsoft?state={state}", Blame: "address"}
		return call, "Sign in at Microsoft"
	case g.name == "email" && p.mailWay() == "google":
		call.Body = ui.Values{"channels.email.oauth.provider": "google"}
	}
	return call, "Save"
}

// botName returns what to call the bot in a sentence.
func (p channelPage) botName() string { return cmp.Or(p.bot.Name, "the bot") }

// inputs returns a guide's fields with the present settings. A secret is never shown, and stays if its field is left empty.
func (p channelPage) inputs(g channelGuide) []ui.Input {
	inputs := slices.Clone(g.inputs)
	for i := range inputs {
		saved, _ := p.settings.Masked(cmp.Or(g.settings[inputs[i].Name], inputs[i].Name)).(string)
		if in := &inputs[i]; in.Type != "password" {
			in.Value = saved
		} else if saved != "" {
			in.Placeholder = "Leave it empty to keep the saved one"
		} else {
			connected, _ := p.health(g)
			in.Required = !connected && in.Hint == ""
		}
	}
	return inputs
}

// toPaste returns what the service's own set-up asks for, if anything.
func (p channelPage) toPaste(g channelGuide) (label, text string) {
	switch {
	case g.name == "slack":
		return "Copy the manifest", slack.Manifest
	case g.name == "googlechat" && p.settings.Gateway.PublicURL != "":
		return "Copy the endpoint’s address", p.settings.Gateway.PublicURL + googlechat.Path
	case g.name == "email" && p.mailWay() == "microsoft":
		return "Copy the request", fmt.Sprintf(microsoftRequest, p.callback)
	case g.name == "email" && p.mailWay() == "google":
		return "Copy the request", googleRequest
	}
	return "", ""
}

func roomInput(r channel.Room) ui.Input {
	options := ui.Options("none", "Nothing of the company’s", "team", "What everyone may see", "leadership", "What leadership may see")
	return ui.Input{Name: "clearance", Label: "What answers in " + r.Title + " may draw on", Bare: true, Value: options[r.Clearance().Level].Value, Options: options}
}
