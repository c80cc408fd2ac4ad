package app

import (
	"context"
	"errors"
	"time"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/channel/markup"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/gateway/wren"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/brief"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

func (a *App) wireSchedules() {
	a.Schedules = schedule.New(schedule.Deps{
		Lineage: a.Lineage, Engine: a.Engine, DB: a.DB, Queue: a.Queue, Bus: a.Bus, Clock: a.Clock, Log: a.Log, Audit: a.Audit,
		Settings: a.Settings, Conversations: a.Conversations, Ledger: a.Ledger, Outbox: a.Outbox,
		People: a.People, Company: a.Company, Agents: a.Agents, ModelsFor: a.modelsFor,
		Post: post{a.Channels}, Models: a.Models.Lookup,
	})
	a.Today = brief.New(brief.Deps{
		Engine: a.Engine, DB: a.DB, Clock: a.Clock, Settings: a.Settings, Conversations: a.Conversations,
		Ledger: a.Ledger, Outbox: a.Outbox, Company: a.Company, Agents: a.Agents,
		Schedules: a.Schedules, Memory: a.Memory, Documents: a.Documents, Literal: markup.Literal,
	})
	a.Today.Add("the books", brief.Numbers(a.Numbers))
	a.Today.Add("the channels", a.silentChannels)
	api.Scheduled(a.API, a.Schedules)
	wren.MountSchedules(a.API, a.Schedules)
	api.Today(a.API, a.Today)
	if !a.Temporary {
		a.Schedules.Watch()
	}
}

// silentChannels adds the channels that are failing, and a mailbox that has brought nothing for longer than a long weekend.
func (a *App) silentChannels(ctx context.Context, person people.Person, f *brief.Facts) error {
	const silence = 4 * 24 * time.Hour
	if person.Clearance().Level < access.LevelLeadership {
		return nil
	}
	statuses, err := a.Channels.Statuses(ctx)
	for _, s := range statuses {
		item := brief.Item{Kind: "channel", ID: s.Name + ":" + s.Agent, Text: "Messages on " + s.Name + " may not be arriving"}.Because(s.Notice)
		if s.Name == people.Email && s.Problem == "" {
			last, failure := a.Channels.LastHeard(ctx, s.Name)
			err = errors.Join(err, failure)
			if !last.IsZero() && a.Clock.Since(last) > silence {
				item.Text, item.Note = "The mailbox is silent", "no mail since "+last.In(a.Company.Zone(ctx, person)).Format("Mon 2 Jan")
			}
		}
		if item.Note != "" {
			f.Unchecked = append(f.Unchecked, item)
		}
	}
	return err
}

// post is the channels as the scheduler needs them.
type post struct{ *channel.Hub }

func (p post) Address(person people.Person, name, agent string) (destination, on string, ok bool) {
	to, ok := p.Reach(person, name, agent)
	return to.String(), to.Channel, ok
}
