package channel

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A Destination is where a bot can send: to one User, or else to the room Chat.
type Destination struct {
	Channel, Agent string
	User           string
	Chat           string // with User, the one-to-one chat if it is known
	Thread         string
}

// String returns the form that the outbox stores.
func (d Destination) String() string {
	fields := []string{d.Channel, d.Agent, d.User, d.Chat, d.Thread}
	for i, field := range fields {
		fields[i] = url.QueryEscape(field)
	}
	return strings.Join(fields, ":")
}

// ParseDestination reads what String wrote.
func ParseDestination(text string) (Destination, bool) {
	f := strings.Split(text, ":")
	for i := range f {
		f[i], _ = url.QueryUnescape(f[i])
	}
	if len(f) != 5 {
		return Destination{}, false
	}
	return Destination{f[0], f[1], f[2], f[3], f[4]}, true
}

// place names the chat or thread, the same whether or not a one-to-one chat's id is known.
func (d Destination) place() string {
	if d.User != "" {
		d.Chat = ""
	}
	return d.String()
}

func personOf(destination string) (int64, bool) {
	text, ok := strings.CutPrefix(destination, "person:")
	id, err := strconv.ParseInt(text, 10, 64)
	return id, ok && err == nil
}

// Resolve returns the outbox destination of a person's or a room's id on a channel, and the
// clearance of whoever reads there. The agent's own bot is used if it has one. It may write.
func (h *Hub) Resolve(ctx context.Context, name, agent, id string) (string, access.Clearance, error) {
	bot, ok := h.speaker(name, agent)
	if !ok {
		return "", access.Clearance{}, fault.Invalid("The channel %s is not set up. Connect it under Settings, Channels.", name)
	}
	to := Destination{Channel: name, Agent: bot.Agent, User: id}
	audience, err := h.Audience(ctx, to.String())
	if errors.Is(err, fault.ErrNotFound) && name != people.Email {
		to.User, to.Chat = "", id
		audience, err = h.Audience(ctx, to.String())
	}
	return to.String(), audience, err
}

// Audience returns the clearance of whoever reads a destination: a person's, or a room's level.
// A room in which nobody has yet spoken to a bot has none. It may write.
func (h *Hub) Audience(ctx context.Context, destination string) (access.Clearance, error) {
	if id, ok := personOf(destination); ok {
		person, err := h.People.Get(ctx, id)
		return person.Clearance(), err
	}
	to, ok := ParseDestination(destination)
	switch {
	case !ok:
		return access.Clearance{}, fault.Invalid("This is not a channel's destination.")
	case to.User != "":
		person, err := h.People.ByChannel(ctx, to.Channel, to.User)
		return person.Clearance(), err
	}
	room, err := h.room(ctx, to.Channel, to.Chat)
	return room.Clearance(), err
}

// Reach returns where a person is best written to: on their preferred channel, or else the first
// that knows them. With a name, only that channel counts. Without any, they read on the web.
func (h *Hub) Reach(person people.Person, name, agent string) (Destination, bool) {
	names := []string{name}
	if name == "" && person.PreferredChannel != outbox.Web {
		names = []string{person.PreferredChannel}
		for _, c := range h.channels {
			names = append(names, c.Name())
		}
	}
	for _, name := range names {
		if bot, ok := h.speaker(name, agent); ok && person.Address(name) != "" && !person.Archived {
			return Destination{Channel: name, Agent: bot.Agent, User: person.Address(name)}, true
		}
	}
	return Destination{}, false
}

// speaker returns the bot that speaks for an agent on a channel: its own, the default agent's, or the first.
func (h *Hub) speaker(name, agent string) (*presence, bool) {
	bots := slices.DeleteFunc(slices.Clone(h.current()), func(p *presence) bool { return p.channel != name })
	for _, want := range []string{agent, h.Settings().DefaultAgent} {
		if i := slices.IndexFunc(bots, func(p *presence) bool { return p.Agent == want }); i >= 0 {
			return bots[i], true
		}
	}
	if len(bots) == 0 {
		return nil, false
	}
	return bots[0], true
}
