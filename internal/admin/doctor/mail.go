package doctor

import (
	"context"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/channel/email"
	"github.com/cabinet/cabinet/internal/channel/googlechat"
)

// signInTime is how long a channel's servers may take to let the doctor in.
const signInTime = 20 * time.Second

func (e exam) email(ctx context.Context) (found []Finding) {
	if e.settings.Channels.Email.Address == "" {
		return nil
	}
	const guide = "docs/channels/email.md has the steps."
	settings, err := email.Complete(e.settings.Channels.Email)
	if err != nil {
		return []Finding{{"email", Fail, err.Error(), guide}}
	} else if !email.Verifies(settings) {
		found = []Finding{{"email", Fail, "No mail is answered, because no sender can be verified.", "Set channels.email.authServId. " + guide}}
	}
	if e.Offline {
		return append(found, ok("email", "%s is set up; it was not tried.", settings.Address))
	}
	ctx, cancel := context.WithTimeout(ctx, signInTime)
	defer cancel()
	switch err := email.Check(ctx, settings); {
	case err == nil:
		return append(found, ok("email", "The incoming and outgoing servers accept %s.", settings.Address))
	case ctx.Err() != nil:
		return append(found, Finding{"email", Fail, "A mail server does not answer.", "Check the host, port and security in channels.email.imap and channels.email.smtp."})
	case e.Running && settings.OAuth.Provider == "microsoft" && len(problems("", e.Health)) == 0:
		return append(found, Finding{"email", Warn, err.Error(), "The server reports no problem. It keeps a newer refresh token than the one in the settings."})
	default:
		return append(found, Finding{"email", Fail, err.Error(), guide})
	}
}

func (e exam) googleChat(ctx context.Context) (found []Finding) {
	settings := e.settings.Channels.GoogleChat
	if settings.ProjectNumber+settings.ServiceAccountFile+settings.ServiceAccountEmail == "" {
		return nil
	}
	const guide = "docs/channels/google-chat.md has the steps."
	if err := googlechat.Validate(settings); err != nil {
		return []Finding{{"googlechat", Fail, err.Error(), guide}}
	} else if !strings.HasPrefix(e.settings.Gateway.PublicURL, "https://") {
		found = []Finding{{"googlechat", Warn, "Google sends messages only to a public HTTPS address.", "Set gateway.publicUrl to it."}}
	}
	if e.Offline {
		return append(found, ok("googlechat", "It is set up; it was not tried."))
	}
	ctx, cancel := context.WithTimeout(ctx, signInTime)
	defer cancel()
	if err := (googlechat.Channel{}).Check(ctx, settings); err != nil {
		return append(found, Finding{"googlechat", Fail, err.Error(), guide})
	}
	return append(found, ok("googlechat", "The Chat API accepts the app's credentials."))
}
