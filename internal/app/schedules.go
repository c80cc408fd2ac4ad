package app

import (
	"context"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

type scheduleParts struct {
	Schedules *schedule.Scheduler
}

func (a *App) wireSchedules(context.Context) error {
	a.Schedules = schedule.New(a.Engine, post{a.Channels}, a.Models.Lookup)
	if !a.Temporary {
		a.Schedules.Watch()
	}
	return nil
}

// post is the channels as the scheduler needs them.
type post struct{ *channel.Hub }

func (p post) Address(person people.Person, name, agent string) (destination, on string, ok bool) {
	to, ok := p.Reach(person, name, agent)
	return to.String(), to.Channel, ok
}
