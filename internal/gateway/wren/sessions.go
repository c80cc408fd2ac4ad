package wren

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
)

const (
	mostSessions = 10000
	longestLabel = 200
)

// isMain reports whether a conversation is or was a person's main one with its agent.
func isMain(c conversation.Conversation) bool {
	return c.Address == conversation.Main(c.PersonID, c.Agent).Address
}

// entry describes a session with the fields of both of Open Wren's layouts. A main session's id is its agent's.
func (g *gateway) entry(c conversation.Conversation) object {
	name := g.agentName(c.Agent)
	id, label := c.ID, cmp.Or(c.Title, "New Chat")
	if isMain(c) && c.ArchivedAt.IsZero() {
		id, label = c.Agent, name
	}
	return object{
		"id": id, "agentId": c.Agent, "agentName": name, "hasHistory": c.MessageCount > 0, "label": label, "source": "webui",
		"createdAt": max(c.CreatedAt.UnixMilli(), 0), "updatedAt": max(c.UpdatedAt.UnixMilli(), 0),
	}
}

// session returns the conversation that the path names. A main one that has not begun has no ID.
func (g *gateway) session(r *http.Request, by people.Person) (conversation.Conversation, error) {
	id := r.PathValue("id")
	if !utf8.ValidString(id) || strings.ContainsRune(id, 0) {
		return conversation.Conversation{}, fault.NotFound("There is no such conversation.")
	}
	if _, err := g.Agents.Get(id); errors.Is(err, fault.ErrNotFound) {
		c, err := g.Conversations.Get(r.Context(), by.Clearance(), id)
		if err == nil && (c.Kind != conversation.Chat || c.PersonID != by.ID) {
			err = fault.NotFound("There is no such conversation.")
		}
		return c, err
	}
	want := conversation.Main(by.ID, id)
	c, err := g.Conversations.At(r.Context(), by.Clearance(), want.Address)
	if errors.Is(err, fault.ErrNotFound) {
		return want, nil
	}
	return c, err
}

func (g *gateway) listSessions(r *http.Request, by people.Person) (object, error) {
	all, err := g.Conversations.List(r.Context(), by.Clearance(), mostSessions, 0)
	sessions := []object{}
	for _, a := range g.agents() {
		main := conversation.Main(by.ID, a.ID)
		if i := slices.IndexFunc(all, func(c conversation.Conversation) bool { return c.Address == main.Address && c.ArchivedAt.IsZero() }); i >= 0 {
			main = all[i]
		}
		sessions = append(sessions, g.entry(main))
	}
	for _, c := range all {
		if !isMain(c) {
			sessions = append(sessions, g.entry(c))
		}
	}
	return object{"sessions": sessions}, err
}

func (g *gateway) getSession(r *http.Request, by people.Person) (object, error) {
	c, err := g.session(r, by)
	if err != nil {
		return nil, err
	}
	return g.entry(c), nil
}

func checkLabel(label string) error {
	if label == "" || utf8.RuneCountInString(label) > longestLabel || strings.ContainsRune(label, 0) {
		return fault.Invalid("The label must be a text of 1 to %d characters.", longestLabel)
	}
	return nil
}

func (g *gateway) createSession(r *http.Request, by people.Person) (object, error) {
	var body struct{ AgentID, Label string }
	if err := decode(r, &body); err != nil {
		return nil, err
	}
	c := conversation.Conversation{
		ID: uuid.NewString(), Kind: conversation.Chat, PersonID: by.ID,
		Agent: cmp.Or(body.AgentID, g.api.Settings().DefaultAgent), Title: cmp.Or(strings.TrimSpace(body.Label), "New Chat"),
	}
	if _, err := g.Agents.Get(c.Agent); errors.Is(err, fault.ErrNotFound) {
		return nil, fault.Invalid("Unknown agent: %s", c.Agent)
	} else if err := checkLabel(c.Title); err != nil {
		return nil, err
	}
	return object{"id": c.ID, "agentId": c.Agent, "label": c.Title}, g.DB.Write(r.Context(), func(tx *db.Tx) error {
		_, err := g.Conversations.Open(r.Context(), tx, c)
		return err
	})
}

func (g *gateway) renameSession(r *http.Request, by people.Person) (object, error) {
	var body struct{ Label string }
	c, err := g.session(r, by)
	if err = cmp.Or(err, decode(r, &body)); err != nil {
		return nil, err
	}
	label := strings.TrimSpace(body.Label)
	if err := checkLabel(label); err != nil {
		return nil, err
	}
	return object{"ok": true}, g.Conversations.Rename(r.Context(), by.Clearance(), c.ID, label)
}

func (g *gateway) deleteSession(r *http.Request, by people.Person) (object, error) {
	c, err := g.session(r, by)
	if err != nil {
		return nil, err
	}
	return object{"ok": true}, g.Conversations.Delete(r.Context(), by.Clearance(), c.ID)
}

func (g *gateway) clearSession(r *http.Request, by people.Person) (object, error) {
	c, err := g.session(r, by)
	if err != nil {
		return nil, err
	}
	if jobs, err := g.exchanges(r.Context(), by, c); err != nil || c.ID == "" && len(jobs) == 0 {
		return object{"ok": true, "message": "There is nothing to clear."}, err
	}
	return object{"ok": true}, g.DB.Write(r.Context(), func(tx *db.Tx) error {
		c, err := g.Conversations.Open(r.Context(), tx, c)
		if err != nil {
			return err
		}
		return g.Conversations.Reset(r.Context(), tx, c)
	})
}
