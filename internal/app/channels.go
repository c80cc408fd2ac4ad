package app

import (
	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/channel/discord"
	"github.com/cabinet/cabinet/internal/channel/email"
	"github.com/cabinet/cabinet/internal/channel/googlechat"
	"github.com/cabinet/cabinet/internal/channel/slack"
	"github.com/cabinet/cabinet/internal/channel/telegram"
	"github.com/cabinet/cabinet/internal/gateway/api"
)

func (a *App) wireChannels() {
	a.Channels = channel.NewHub(channel.Deps{
		Engine: a.Engine, DB: a.DB, Queue: a.Queue, Bus: a.Bus, Clock: a.Clock, Log: a.Log, Audit: a.Audit,
		Settings: a.Settings, Conversations: a.Conversations, Ledger: a.Ledger, Outbox: a.Outbox,
		People: a.People, Agents: a.Agents, Model: a.Models,
		Approvals: a.Approvals, FastModels: a.fastModels, LookAtFile: a.offerMailedReport, Attachment: a.attachment,
	})
	a.Channels.Add(telegram.Channel{}, slack.Channel{}, discord.Channel{})
	a.Channels.Add(googlechat.Channel{URL: a.API.URL}, email.Channel{DB: a.DB, People: a.People, Clock: a.Clock})
	api.Channels(a.API, a.Channels)
	api.ChannelSetup(a.API, a.Channels, a.mailSignIn())
	if a.Temporary {
		return
	}
	a.Queue.Solo("channels", a.Channels.Run)
	a.API.Handle("POST "+googlechat.Path, a.Channels.Webhook("googlechat"))
	for _, name := range []string{"telegram", "slack"} {
		a.API.Handle("POST /webhook/"+name, a.Channels.Webhook(name))
		a.API.Handle("POST /webhook/"+name+"/{agent}", a.Channels.Webhook(name))
	}
}

func (a *App) mailSignIn() email.SignIn {
	return email.SignIn{Config: a.Config, Clock: a.Clock, URL: a.API.URL}
}
