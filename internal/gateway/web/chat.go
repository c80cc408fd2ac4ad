package web

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/gateway/web/plain"
	"github.com/cabinet/cabinet/internal/gateway/web/prose"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/memory"
)

const (
	listedConversations = 40
	shownTurns          = 10
)

type chatPage struct {
	*Visit
	open      conversation.Conversation // without an ID before the first question
	agent     string                    // its name
	answers   []turn.Answer
	learned   []memory.Memory // from those answers
	earlier   bool
	list      []conversation.Conversation
	paging    ui.Paging
	connected bool
}

// Chat adds the conversations, the stream of an answer being written, and the page of each source.
func Chat(s *Site, memories *memory.Store, find api.SessionFinder, connected func() bool) {
	page := func(v *Visit) (View, error) {
		p := chatPage{Visit: v, connected: connected(), paging: ui.PagingOf(v.Request.URL, listedConversations)}
		if err := errors.Join(p.loadList(s.e, find), p.loadThread(s.e), p.loadLearned(memories)); err != nil {
			return View{}, err
		}
		return View{Title: cmp.Or(p.open.Title, "Chat"), Body: p.render(), Layout: Full, Watch: []string{turn.Topic, turn.ApprovalTopic, memory.Topic}}, nil
	}
	s.Page("/app/chat", access.LevelNone, page)
	s.Page("/app/chat/{id}", access.LevelNone, page)
	s.Page("/app/sources/{id}", access.LevelNone, s.source)
	s.liveRoute()
}

func (p *chatPage) loadList(e *turn.Engine, find api.SessionFinder) (err error) {
	if words := p.Query("q"); words != "" {
		p.list, err = find(p.Ctx, p.By, turn.Excerpt(words, 500))
		p.list = ui.Cut(&p.paging, p.list)
		return err
	}
	p.list, err = e.Conversations.List(p.Ctx, p.Clearance, listedConversations+1, p.paging.Offset)
	p.paging.Total = p.paging.Offset + len(p.list)
	p.list = p.list[:min(len(p.list), listedConversations)]
	return err
}

func (p *chatPage) loadThread(e *turn.Engine) (err error) {
	p.open.Agent = cmp.Or(p.Query("agent"), e.Settings().DefaultAgent)
	if id := p.Request.PathValue("id"); id != "" {
		if p.open, err = e.Conversations.Get(p.Ctx, p.Clearance, id); err != nil {
			return err
		}
		before, _ := strconv.ParseInt(p.Query("before"), 10, 64)
		turns, err := e.Conversations.Turns(p.Ctx, p.Clearance, id, max(before, 0), shownTurns+1)
		if err != nil {
			return err
		}
		first := max(0, len(turns)-shownTurns)
		p.earlier = first > 0
		if p.answers, err = e.Answers(p.Ctx, p.Clearance, turns[first:]...); err != nil {
			return err
		}
	}
	who, err := e.Agents.Get(p.open.Agent)
	if p.agent = cmp.Or(who.Name, ui.Words(p.open.Agent)); p.open.ID == "" && errors.Is(err, fault.ErrNotFound) {
		return err
	}
	return nil
}

func (p *chatPage) loadLearned(memories *memory.Store) (err error) {
	var turns []int64
	for _, a := range p.answers {
		turns = append(turns, a.Turn.ID)
	}
	if len(turns) > 0 {
		p.learned, err = memories.OfTurns(p.Ctx, p.Clearance, turns...)
	}
	return err
}

// thread renders the exchanges from the newest, which thus has first call on the page's allowance,
// until the page is full. The last two are always shown, and so is every unfinished one.
func (p chatPage) thread() templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		var shown []templ.Component
		size := 0
		for i, a := range slices.Backward(p.answers) {
			var out strings.Builder
			if err := p.exchange(a).Render(ctx, &out); err != nil {
				return err
			}
			size += out.Len()
			if len(shown) >= 2 && a.Turn.Finished() && size > ui.Allowance {
				shown = append(shown, p.earlierThan(p.answers[i+1].Turn))
				break
			}
			if shown = append(shown, templ.Raw(out.String())); i == 0 && p.earlier {
				shown = append(shown, p.earlierThan(a.Turn))
			}
		}
		slices.Reverse(shown)
		return templ.Join(shown...).Render(ctx, w)
	})
}

// ChatURL returns the page of a conversation.
func ChatURL(id string) string { return "/app/chat/" + url.PathEscape(id) }

func (p chatPage) route() string { return "/sessions/" + url.PathEscape(p.open.ID) }

func (p chatPage) invitation() string {
	if p.agent == "Executive" {
		return "Ask the Executive…"
	}
	return "Ask " + p.agent + "…"
}

// mayWrite is false for a room's or a job's conversation, which is only read here.
func (p chatPage) mayWrite() bool {
	return p.open.ID == "" || p.open.Kind == conversation.Chat && p.open.PersonID == p.By.ID
}

// mayAskAgain is true of the last question, if it failed and is only a few lines of text.
func (p chatPage) mayAskAgain(t conversation.Turn) bool {
	const longest = 1000
	return t.Status == conversation.Failed && t.ID == p.answers[len(p.answers)-1].Turn.ID && p.mayWrite() &&
		!t.Options.Machine && len(t.Options.Files) == 0 && t.Input != "" && len(t.Input) <= longest
}

// CheckedText returns an answer for package prose.
func CheckedText(a turn.Answer) prose.Text {
	if a.Turn.Outcome.Reason == conversation.ReasonNoModel { // Cabinet's own notice, and then quotations
		notice, passages, _ := strings.Cut(a.Turn.Answer, "\n\n")
		return prose.Text{Markdown: plain.Message(notice) + "\n\n" + passages, Sources: a.Sources}
	}
	if a.Turn.Options.Canned != "" && len(a.Report.Figures)+len(a.Report.Cited) == 0 && !strings.HasPrefix(a.Turn.Answer, "#") {
		return prose.Text{Markdown: plain.Message(a.Turn.Answer)}
	}
	return prose.Text{Markdown: a.Turn.Answer, Report: a.Report, Sources: a.Sources}
}

// copyText is an answer as it reads outside the app: marked, with its sources listed.
func copyText(a turn.Answer) string {
	var text strings.Builder
	text.WriteString(figure.Mark(a.Turn.Answer, a.Report))
	for i, line := range a.Body().Sources {
		if i == 0 {
			text.WriteString("\n")
		}
		text.WriteString("\n" + line)
	}
	return text.String()
}

// unused returns what the model was given for an answer and did not use.
func unused(a turn.Answer) []source.Source {
	return slices.DeleteFunc(slices.Clone(a.Sources), func(src source.Source) bool {
		return slices.Contains(a.Report.Cited, src.ID) || slices.ContainsFunc(a.Report.Figures, func(f figure.Figure) bool { return f.Source == src.Ref() })
	})
}

// rating gives an answer feedback, or takes back the same feedback.
func (p chatPage) rating(t conversation.Turn, feedback string) ui.Call {
	call := ui.Call{API: "POST " + p.route() + "/messages/" + id(t.ID) + "/feedback", Body: ui.Values{"feedback": feedback}}
	if t.Feedback == feedback {
		call.Body["feedback"] = nil
	}
	return call
}

func id(n int64) string { return strconv.FormatInt(n, 10) }
