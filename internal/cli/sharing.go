package cli

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/cabinet/cabinet/internal/cli/client"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/access"
)

// agrees asks a question to which the answer is no unless it is yes.
func (c *console) agrees(ctx context.Context, question string) bool {
	typed, _ := c.prompt(ctx, question+" (y/N) ") // the end of the input is no
	return strings.HasPrefix(strings.ToLower(typed), "y")
}

// askAudience asks, where someone is there to answer, whether the team gets what an upload has kept from it.
func (c *console) askAudience(ctx context.Context, server *client.Client, d api.Document) error {
	if !c.interactive() {
		return nil
	}
	change := map[string]any{}
	if d.EarlierVisibility != "" && c.agrees(ctx, "  Share this version with everyone, like the one before?") {
		d.Visibility = d.EarlierVisibility
		change["visibility"] = d.Visibility
	}
	keptBack := d.Visibility == access.Team && len(d.HiddenSheets) > 0 && !d.ShareHidden
	if keptBack && c.agrees(ctx, "  Share its hidden sheets with everyone too?") {
		change["share_hidden_sheets"] = true
	}
	if len(change) == 0 {
		return nil
	}
	path := fmt.Sprintf("/documents/%s?id=%d", url.PathEscape(d.Filename), d.ID)
	return server.Call(ctx, http.MethodPatch, path, change, nil)
}

// takeOffers lets the sender make an answer's attachments the next versions of the documents that they are named like.
func (c *console) takeOffers(ctx context.Context, server *client.Client, a answer, live bool) error {
	for _, offer := range a.Offers {
		command := "/replace " + offer.Filename
		if !c.interactive() || !live {
			c.note("To replace %s: cabinet ask --session %s %q", offer.Replaces, a.SessionID, command)
			continue
		}
		if !c.agrees(ctx, fmt.Sprintf("Make %s the next version of the stored %s?", offer.Filename, offer.Replaces)) {
			continue
		}
		if offer.Visibility == "" {
			audience := access.Leadership
			if c.agrees(ctx, "Share it with everyone, like the one before?") {
				audience = access.Team
			}
			command += " " + string(audience)
		}
		done, err := c.ask(ctx, server, question{text: command, session: a.SessionID}, false)
		if err != nil {
			return err
		}
		c.say("%s", done.Text)
	}
	return nil
}
