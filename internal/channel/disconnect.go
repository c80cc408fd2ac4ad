package channel

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// Disconnect removes a channel's bots, with their tokens. People stay paired, in case it is connected again.
func (h *Hub) Disconnect(ctx context.Context, store *config.Store, name string) error {
	if !slices.ContainsFunc(h.channels, func(c Channel) bool { return c.Name() == name }) {
		return fault.NotFound("There is no channel called %q.", name)
	}
	keys := []string{"bindings." + name}
	for _, key := range config.Keys() {
		if strings.HasPrefix(key.Name, "channels."+name+".") && (key.Secret || len(key.Env) > 0 && key.Default == "") {
			group, _, _ := strings.Cut(key.Name, ".<")
			keys = append(keys, group)
		}
	}
	if err := store.Forget(keys...); err != nil {
		return err
	}
	if slices.ContainsFunc(h.current(), func(p *presence) bool { return p.channel == name }) {
		return fault.Conflict("This channel is set up in the environment that Cabinet was started with. " +
			"Whoever runs the server must remove it there, and restart.")
	}
	_, err := h.DB.Exec(ctx, `DELETE FROM channel_problems WHERE channel = $1`, name)
	h.Bus.Publish(Topic, access.Label{Visibility: access.Team}, nil)
	return err
}

// Unpair makes a channel forget a person, whose messages there are then a stranger's.
func (h *Hub) Unpair(ctx context.Context, personID int64, name string) error {
	person, err := h.People.Get(ctx, personID)
	if err != nil {
		return err
	}
	if person.Channels[name] == "" {
		return fault.NotFound("This person is not paired with that channel.")
	}
	defer h.Bus.Publish(Topic, access.PrivateTo(personID), nil)
	return h.People.Unlink(ctx, personID, name, person.Channels[name])
}

// Contact returns how people find a channel's bot. It is empty if the service does not say so promptly.
func (h *Hub) Contact(ctx context.Context, name string) Contact {
	p, found := h.speaker(name, "")
	if !found {
		return Contact{}
	}
	named, ok := p.bot.(Named)
	if !ok {
		return Contact{}
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	contact, _ := named.Contact(ctx) // the bot's status reports a failure
	return contact
}

// Contacts returns each Contact that is known, by channel.
func (h *Hub) Contacts(ctx context.Context) map[string]Contact {
	contacts := map[string]Contact{}
	for _, c := range h.channels {
		if contact := h.Contact(ctx, c.Name()); contact.Name != "" {
			contacts[c.Name()] = contact
		}
	}
	return contacts
}
