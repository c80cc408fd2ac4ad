package api

import (
	"cmp"
	"context"
	"slices"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
)

type channelRoom struct {
	ID        int64  `json:"id"`
	Channel   string `json:"channel"`
	Chat      string `json:"chat"`
	Title     string `json:"title"`
	Clearance string `json:"clearance" enum:"none,team,leadership"`
	Outsiders bool   `json:"outsiders" doc:"The room is public or shared, so its clearance is always none."`
}

func clearanceNames() []string { return []string{"none", "team", "leadership"} }

func roomOf(r channel.Room) channelRoom {
	return channelRoom{r.ID, r.Channel, r.Chat, r.Title, clearanceNames()[r.Clearance().Level], r.Outsiders}
}

type channelList struct {
	Channels []channel.Status `json:"channels"`
	Rooms    []channelRoom    `json:"rooms" doc:"Empty below leadership."`
}

type roomInput struct {
	IDPath
	Body struct {
		Clearance string `json:"clearance" enum:"none,team,leadership"`
	}
}

type pairingRequest struct {
	PersonID int64 `json:"person_id,omitempty" doc:"By default the caller. Only the owner may name someone else."`
}

type pairingCode struct {
	Code      string                     `json:"code" doc:"To send to a bot in a direct message. It works once."`
	ExpiresAt string                     `json:"expires_at"`
	Bots      map[string]channel.Contact `json:"bots,omitempty" doc:"Whom to send it to, by channel, where the service says."`
}

type channelTest struct {
	Name  string `path:"name"`
	Agent string `query:"agent" doc:"Whose bot; by default the Executive's."`
}

type outboxMessage struct {
	ID        int64         `json:"id"`
	Text      string        `json:"text" doc:"Markdown; empty if the caller may not see it."`
	Subject   string        `json:"subject,omitempty"`
	Sources   []string      `json:"sources,omitempty"`
	Approvals []int64       `json:"approvals,omitempty"`
	SessionID string        `json:"session_id,omitempty"`
	Channel   string        `json:"channel,omitempty"`
	Status    outbox.Status `json:"status" enum:"pending,sending,sent,kept,failed,unknown"`
	Error     string        `json:"error,omitempty"`
	Seen      bool          `json:"seen"`
	CreatedAt string        `json:"created_at"`
}

func outboxMessageOf(d outbox.Delivery) outboxMessage {
	to, _ := channel.ParseDestination(cmp.Or(d.SentTo, d.Destination))
	return outboxMessage{
		d.ID, d.Body.Text, d.Body.Subject, d.Body.Sources, d.Body.Approvals, d.ConversationID, to.Channel, d.Status, d.Error.Error(), d.Seen, Timestamp(d.CreatedAt),
	}
}

type noticesQuery struct {
	Unseen bool `query:"unseen"`
	Limit  int  `query:"limit" default:"50" minimum:"1" maximum:"500"`
}

type noticeList struct {
	Notices []outboxMessage `json:"notices"`
}

type troubleList struct {
	Deliveries []outboxMessage `json:"deliveries"`
}

// Channels adds the routes of the chat channels, their rooms and their deliveries.
func Channels(s *Server, hub *channel.Hub) {
	s.AddHealth(func(ctx context.Context, by people.Person, fields map[string]any) error {
		statuses, err := hub.Statuses(ctx)
		if len(statuses) > 0 && by.Clearance().Level >= access.LevelLeadership {
			fields["channels"] = statuses
		}
		return err
	})
	Route(s, "GET /channels", "List the bots with their problems, and the rooms", func(ctx context.Context, by people.Person, _ *None) (channelList, error) {
		statuses, err := hub.Statuses(ctx)
		var rooms []channel.Room
		if err == nil && by.Clearance().Level >= access.LevelLeadership {
			rooms, err = hub.Rooms(ctx)
		}
		return channelList{statuses, List(rooms, roomOf)}, err
	})
	Route(s, "PUT /channels/rooms/{id}", "Set what answers in a room may draw on", func(ctx context.Context, by people.Person, in *roomInput) (channelRoom, error) {
		room, err := hub.SetLevel(ctx, by, in.ID, access.Level(slices.Index(clearanceNames(), in.Body.Clearance)))
		return roomOf(room), err
	}, ForOwner)
	Route(s, "POST /channels/pairing-codes", "Make a one-time code by which a bot learns who someone is",
		func(ctx context.Context, by people.Person, in *struct{ Body *pairingRequest }) (pairingCode, error) {
			id := cmp.Or(zeroIfNil(in.Body).PersonID, by.ID)
			if id != by.ID && by.Role != access.RoleOwner {
				return pairingCode{}, fault.Forbidden("Only the owner may make a code for someone else.")
			}
			code, expires, err := hub.IssueCode(ctx, id)
			return pairingCode{code, Timestamp(expires), hub.Contacts(ctx)}, err
		}, Status(201))
	Action(s, "POST /channels/{name}/test", "Send the caller a test message", func(ctx context.Context, by people.Person, in *channelTest) error {
		return hub.Test(ctx, by, in.Name, in.Agent)
	})
	deliveries(s, hub.Outbox)
}

func deliveries(s *Server, store *outbox.Store) {
	Route(s, "GET /notices", "List what was sent to the caller, the latest first", func(ctx context.Context, by people.Person, in *noticesQuery) (noticeList, error) {
		found, err := store.Notices(ctx, by.Clearance(), in.Unseen, in.Limit)
		return noticeList{List(found, outboxMessageOf)}, err
	})
	Action(s, "POST /notices/{id}/seen", "Mark a notice as seen", func(ctx context.Context, by people.Person, in *IDPath) error {
		return store.MarkSeen(ctx, by.Clearance(), in.ID)
	})
	Action(s, "POST /notices/{id}/seen-with-earlier", "Mark a notice and all before it as seen", func(ctx context.Context, by people.Person, in *IDPath) error {
		return store.MarkAllSeen(ctx, by.Clearance(), in.ID)
	})
	Route(s, "GET /deliveries", "List the messages that failed or may not have arrived", func(ctx context.Context, by people.Person, _ *None) (troubleList, error) {
		found, err := store.Troubles(ctx, by.Clearance(), 200)
		return troubleList{List(found, outboxMessageOf)}, err
	}, ForOwner)
	Action(s, "POST /deliveries/{id}/retry", "Send such a message again", func(ctx context.Context, _ people.Person, in *IDPath) error {
		return store.Retry(ctx, in.ID)
	}, ForOwner)
}
