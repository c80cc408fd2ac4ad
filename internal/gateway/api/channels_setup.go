package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/channel/email"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

type unpairing struct {
	Name     string `path:"name"`
	PersonID int64  `query:"person_id" doc:"By default the caller. Only the owner may name someone else."`
}

type mailSignInRequest struct {
	Address  string `json:"address" maxLength:"320"`
	ClientID string `json:"client_id" maxLength:"100" doc:"Of the app registered in Entra ID."`
}

type mailSignInPage struct {
	URL   string `json:"url" doc:"The page to open in a browser."`
	State string `json:"state"`
}

type channelSetup struct {
	s    *Server
	hub  *channel.Hub
	mail email.SignIn
}

// ChannelSetup adds the routes that sign in to a mailbox, and that undo a channel's set-up.
func ChannelSetup(s *Server, hub *channel.Hub, mail email.SignIn) {
	h := channelSetup{s, hub, mail}
	Action(s, "DELETE /channels/{name}", "Disconnect a channel, and forget its tokens", h.disconnect, ForOwner)
	Action(s, "DELETE /channels/{name}/pairing", "Make a channel forget who someone is", h.unpair)
	Route(s, "POST /channels/email/sign-in", "Start signing in to a Microsoft 365 mailbox", h.beginSignIn, ForOwner)
	// The browser comes from another site without a token. The state, which only the owner was given, stands in for one.
	s.Handle("GET "+email.CallbackPath, http.HandlerFunc(h.finishSignIn))
}

func (h channelSetup) disconnect(ctx context.Context, by people.Person, in *NamePath) error {
	if err := h.hub.Disconnect(ctx, h.mail.Config, in.Name); err != nil {
		return err
	}
	h.s.record(ctx, "workspace_settings_changed", by.Name, "Disconnected the channel "+in.Name+".")
	return nil
}

func (h channelSetup) unpair(ctx context.Context, by people.Person, in *unpairing) error {
	id := cmp.Or(in.PersonID, by.ID)
	if id != by.ID && by.Role != access.RoleOwner {
		return fault.Forbidden("Only the owner may unpair someone else.")
	}
	if err := h.hub.Unpair(ctx, id, in.Name); err != nil {
		return err
	}
	h.s.record(ctx, "workspace_settings_changed", by.Name, "Unpaired an account on "+in.Name+".")
	return nil
}

func (h channelSetup) beginSignIn(_ context.Context, _ people.Person, in *struct{ Body mailSignInRequest }) (mailSignInPage, error) {
	state, err := h.mail.Begin(in.Body.Address, in.Body.ClientID)
	if err != nil {
		return mailSignInPage{}, err
	}
	page, err := h.mail.Page(state)
	return mailSignInPage{page, state}, err
}

func (h channelSetup) finishSignIn(w http.ResponseWriter, r *http.Request) {
	address, err := h.mail.Finish(r.Context(), r.URL.Query())
	if err != nil {
		text, meant := fault.Message(err)
		if !meant {
			h.s.Log.Error("a mailbox's sign-in failed", "error", err)
		}
		http.Error(w, text, http.StatusBadRequest)
		return
	}
	h.s.record(r.Context(), "workspace_settings_changed", "Microsoft 365", "Signed in to the mailbox "+address+".")
	http.Redirect(w, r, h.s.URL()+"/app/settings/channels/email", http.StatusSeeOther)
}
