package web

import (
	"errors"
	"slices"

	"github.com/a-h/templ"

	"github.com/cabinet/cabinet/internal/channel"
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
}

// Channels adds the channels' health, their rooms, and each one's guided set-up.
func Channels(s *Site, hub *channel.Hub) {
	load := func(v *Visit) (p channelPage, err error) {
		p = channelPage{Visit: v, settings: s.api.Settings()}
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
			return View{Title: plain.Channel(g.name), Body: p.guide(g), Layout: Narrow, Watch: []string{channel.Topic}}, err
		})
	}
}

// health says whether a channel has a bot, and what is wrong with any of them.
func (p channelPage) health(g channelGuide) (connected bool, problem string) {
	for _, s := range p.statuses {
		if s.Name == g.name {
			connected, problem = true, ui.Join(problem, plain.Sentence(plain.Message(s.Problem)))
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

// byOAuth reports whether the mailbox's form is the one for OAuth.
func (p channelPage) byOAuth() bool {
	return p.Query("way") == "oauth" || p.Query("way") == "" && p.settings.Channels.Email.OAuth.RefreshToken != ""
}

// inputs returns a guide's fields with the present settings. A secret is never shown, and stays if its field is left empty.
func (p channelPage) inputs(g channelGuide) []ui.Input {
	inputs := slices.Clone(g.inputs)
	for i := range inputs {
		saved, _ := p.settings.Masked(inputs[i].Name).(string)
		if in := &inputs[i]; in.Type != "password" {
			in.Value = saved
		} else if connected, _ := p.health(g); saved != "" {
			in.Placeholder = "Leave it empty to keep the saved one"
		} else {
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
	case g.name == "email" && p.byOAuth():
		return "Copy the request", oauthRequest
	}
	return "", ""
}

func roomInput(r channel.Room) ui.Input {
	options := ui.Options("none", "Nothing of the company’s", "team", "What everyone may see", "leadership", "What leadership may see")
	return ui.Input{Name: "clearance", Label: "What answers in " + r.Title + " may draw on", Bare: true, Value: options[r.Clearance().Level].Value, Options: options}
}
