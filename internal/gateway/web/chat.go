package web

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/gateway/web/prose"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

const (
	listedConversations = 40
	shownTurns          = 10
)

type chatPage struct {
	*Visit
	open           conversation.Conversation // without an ID before the first question
	agent          string                    // its name
	answers        []turn.Answer
	learned        []memory.Memory // from those answers
	learnedNotices map[int64][]memory.Remark
	offers         []document.Offer // that still stand for their attachments
	// earlier and later say whether the conversation goes on beyond the answers that are shown.
	earlier, later bool
	list           []conversation.Match
	paging         ui.Paging
	connected      bool
}

// Chat adds the conversations, the stream of an answer being written, and the page of each source.
func Chat(s *Site, memories *memory.Store, find api.SessionFinder, connected func() bool) {
	page := func(v *Visit) (View, error) {
		p := chatPage{Visit: v, connected: connected(), paging: ui.PagingOf(v.Request.URL, listedConversations)}
		if err := errors.Join(p.loadList(s, find), p.loadThread(s), p.loadLearned(memories), p.loadOffers(s)); err != nil {
			return View{}, err
		}
		watch := []string{turn.Topic, turn.ApprovalTopic, turn.ConfirmationTopic, memory.Topic}
		return View{Title: cmp.Or(p.open.Title, "Chat"), Body: p.render(), Layout: Full, Watch: watch}, nil
	}
	s.Page("/app/chat", access.LevelNone, page)
	s.Page("/app/chat/{id}", access.LevelNone, page)
	s.Page("/app/sources/{id}", access.LevelNone, s.source)
	s.answerPages()
	s.resource("/app/turns/{id}/live", s.live)
	s.resource("/app/turns/{id}/copy", s.clipping)
}

// clipping gives an answer as the Copy button puts it on the clipboard.
func (s *Site) clipping(w http.ResponseWriter, v *Visit) error {
	a, err := s.Engine.Answer(v.Ctx, v.Clearance, v.ID())
	if err != nil {
		return err
	}
	clipping, err := CheckedText(a).Clip()
	if err == nil {
		api.WriteJSON(w, http.StatusOK, clipping)
	}
	return err
}

func (p *chatPage) loadList(s *Site, find api.SessionFinder) (err error) {
	if words := p.Query("q"); words != "" {
		p.list, err = find(p.Ctx, p.By, untrusted.Excerpt(words, 500))
		p.list = ui.Cut(&p.paging, p.list)
		return err
	}
	latest, err := s.Conversations.List(p.Ctx, p.Clearance, listedConversations+1, p.paging.Offset)
	p.paging.Total = p.paging.Offset + len(latest)
	for _, c := range latest[:min(len(latest), listedConversations)] {
		p.list = append(p.list, conversation.Match{Conversation: c})
	}
	return err
}

func (p *chatPage) loadThread(s *Site) (err error) {
	p.open.Agent = cmp.Or(p.Query("agent"), s.api.Settings().DefaultAgent)
	if id := p.Request.PathValue("id"); id != "" {
		if p.open, err = s.Conversations.Get(p.Ctx, p.Clearance, id); err != nil {
			return err
		}
		before, _ := strconv.ParseInt(p.Query("before"), 10, 64)
		turns, err := s.Conversations.Turns(p.Ctx, p.Clearance, id, max(before, 0), shownTurns+1)
		if err != nil {
			return err
		}
		if before > 0 {
			last, err := s.Conversations.Turns(p.Ctx, p.Clearance, id, 0, 1)
			if err != nil {
				return err
			}
			p.later = len(last) > 0 && last[0].ID >= before
		}
		first := max(0, len(turns)-shownTurns)
		p.earlier = first > 0
		if p.answers, err = s.Engine.Answers(p.Ctx, p.Clearance, turns[first:]...); err != nil {
			return err
		}
	}
	who, err := s.Agents.Get(p.open.Agent)
	p.agent = cmp.Or(who.Name, ui.Words(p.open.Agent))
	if p.open.ID == "" && errors.Is(err, fault.ErrNotFound) {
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
	if err == nil {
		p.learnedNotices, err = noticesOf(p.Visit, memories, p.learned)
	}
	return err
}

func (p *chatPage) loadOffers(s *Site) (err error) {
	offered := func(a turn.Answer) bool { return len(a.Turn.Options.Offers) > 0 }
	if p.mayWrite() && slices.ContainsFunc(p.answers, offered) {
		p.offers, err = s.Engine.Offers(p.Ctx, p.Clearance, p.open.ID)
	}
	return err
}

// replacing takes up an offer, with the command that does so in every interface.
func (p chatPage) replacing(o document.Offer, audience access.Visibility) ui.Call {
	command := "/replace " + o.Filename + " " + string(audience)
	return ui.Call{API: "POST /chat/background", Body: ui.Values{"message": command, "session_id": p.open.ID}}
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
			shown = append(shown, templ.Raw(out.String()))
			if i == 0 && p.earlier {
				shown = append(shown, p.earlierThan(a.Turn))
			}
		}
		slices.Reverse(shown)
		return templ.Join(shown...).Render(ctx, w)
	})
}

// ChatURL returns the page of a conversation.
func ChatURL(id string) string { return "/app/chat/" + url.PathEscape(id) }

// matchURL opens a conversation with the exchange that was found as its last, and keeps the search's results beside it.
func (p chatPage) matchURL(m conversation.Match) string {
	if p.Query("q") == "" {
		return ChatURL(m.ID)
	}
	query := url.Values{"q": {p.Query("q")}}
	if m.TurnID != 0 {
		query.Set("before", id(m.TurnID+1))
		query.Set("found", id(m.TurnID))
	}
	return ChatURL(m.ID) + "?" + query.Encode()
}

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

// mayAskAgain is true of the conversation's last question, if it failed or was stopped.
func (p chatPage) mayAskAgain(t conversation.Turn) bool {
	unanswered := t.Status == conversation.Failed || t.Status == conversation.Stopped
	last := !p.later && t.ID == p.answers[len(p.answers)-1].Turn.ID
	return unanswered && last && p.mayWrite() && !t.Options.Machine && t.Input != ""
}

// CheckedText returns an answer for package prose.
func CheckedText(a turn.Answer) prose.Text {
	if a.Turn.Outcome.Reason == conversation.ReasonNoModel { // the stored notice is worded for a terminal
		const notice = "No model is connected. Until one is, I cannot write an answer."
		return prose.Text{Markdown: phrase.Paragraphs(notice, turn.Passages(a.Sources)), Sources: a.Sources}
	}
	text := prose.Text{Markdown: a.Turn.Answer, Report: a.Report, Sources: a.Sources}
	if a.Turn.ID != 0 {
		text.Page = "/app/answers/" + id(a.Turn.ID)
	}
	return text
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
