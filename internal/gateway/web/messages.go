package web

import (
	"cmp"
	"strings"

	"github.com/cabinet/cabinet/internal/gateway/web/plain"
	"github.com/cabinet/cabinet/internal/gateway/web/prose"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/work/brief"
)

// Messages adds the list of what was sent to the viewer and is unread, and each message's own page.
func Messages(s *Site, messages *outbox.Store) {
	const listed = 20
	s.Page("/app/messages", access.LevelTeam, func(v *Visit) (View, error) {
		paging := ui.PagingOf(v.Request.URL, listed)
		page, total, err := messages.Unread(v.Ctx, v.Clearance, brief.Titles(), paging.Size, paging.Offset)
		paging.Total = total
		return View{Title: "Messages", Body: messagesPage(v, page, paging), Layout: Narrow, Watch: []string{outbox.Topic}}, err
	})
	s.Page("/app/messages/{id}", access.LevelTeam, func(v *Visit) (View, error) {
		d, err := messages.Notice(v.Ctx, v.Clearance, v.ID())
		return View{Title: cmp.Or(d.Body.Subject, "A message"), Body: messagePage(v, d), Layout: Narrow}, err
	})
}

// messageText returns a message that was written for a chat channel, in plain words if they are Cabinet's own.
func messageText(body outbox.Body) string {
	if !body.About.IsZero() {
		return plain.Notice(body.About)
	}
	return body.Text
}

// opening returns as much of a message as a list shows, and whether that is all of it.
func opening(text string) (start string, whole bool) {
	const room, mostLines = 500, 8
	lines := strings.SplitAfterN(text, "\n", mostLines+1)
	start = untrusted.Excerpt(strings.Join(lines[:min(len(lines), mostLines)], ""), room)
	if start == text {
		return text, true
	}
	// Cut between lines where it can be, so that no table or link is left in half.
	if end := strings.LastIndex(start, "\n"); end > room/4 {
		start = start[:end]
	}
	return start, false
}

func messageHTML(markdown string) string {
	return prose.Text{Markdown: markdown, Unchecked: true}.Render().HTML
}

func markRead(d outbox.Delivery) ui.Call { return ui.Call{API: "POST /notices/" + id(d.ID) + "/seen"} }
