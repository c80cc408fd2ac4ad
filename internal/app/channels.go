package app

import (
	"context"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/channel/discord"
	"github.com/cabinet/cabinet/internal/channel/email"
	"github.com/cabinet/cabinet/internal/channel/googlechat"
	"github.com/cabinet/cabinet/internal/channel/slack"
	"github.com/cabinet/cabinet/internal/channel/telegram"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/provider"
)

type channelParts struct {
	Channels *channel.Hub
}

func (a *App) wireChannels(context.Context) error {
	a.Channels = channel.NewHub(a.Engine, a.Approvals, a.Documents, func() []string { return a.Models.For("", provider.Wish{Tier: "fast"}) })
	a.Channels.Add(telegram.Channel{}, slack.Channel{}, discord.Channel{})
	a.Channels.Add(googlechat.Channel{URL: a.API.URL}, email.Channel{DB: a.DB, People: a.People, Clock: a.Clock})
	api.Channels(a.API, a.Channels)
	a.Engine.AddTools(a.Channels.Tool())
	if a.Temporary {
		return nil
	}
	a.Queue.Solo("channels", a.Channels.Run)
	a.API.Handle("POST "+googlechat.Path, a.Channels.Webhook("googlechat"))
	for _, name := range []string{"telegram", "slack"} {
		a.API.Handle("POST /webhook/"+name, a.Channels.Webhook(name))
		a.API.Handle("POST /webhook/"+name+"/{agent}", a.Channels.Webhook(name))
	}
	return nil
}
