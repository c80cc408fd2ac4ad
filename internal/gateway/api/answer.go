package api

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// longestQuote is how much of a source comes with an answer. GET /sources/{id} has the rest.
const longestQuote = 4000

// A Source is what an answer rests on.
type Source struct {
	ID         string          `json:"id"`
	Kind       source.Kind     `json:"kind"`
	Title      string          `json:"title"`
	Location   string          `json:"location"`
	Quote      string          `json:"quote"`
	URL        string          `json:"url,omitempty"`
	Date       string          `json:"date,omitempty"`
	Superseded bool            `json:"superseded,omitempty" doc:"A newer version has been uploaded since."`
	Deleted    bool            `json:"deleted,omitempty"`
	Data       json.RawMessage `json:"data,omitempty" doc:"A calculation's steps, a query's rows or a chart."`
}

// SourceOf returns the public form of a source, with a quote.
func SourceOf(src source.Source) Source {
	view := Source{
		ID: src.Ref(), Kind: src.Kind, Title: src.Title, Location: src.Location, Quote: untrusted.Excerpt(src.Text, longestQuote),
		URL: src.URL, Superseded: src.Superseded, Deleted: src.Deleted,
	}
	if !src.Date.IsZero() {
		view.Date = src.Date.UTC().Format(time.DateOnly)
	}
	return view
}

// Line lists the source under an answer, as every channel does.
func (s Source) Line() string {
	id, _ := source.ParseRef(s.ID)
	date, _ := time.Parse(time.DateOnly, s.Date) // zero if it has none
	return turn.Line(source.Source{ID: id, Title: s.Title, Location: s.Location, URL: s.URL, Date: date, Superseded: s.Superseded})
}

// Evidence is an answer's sources and the check of its figures.
type Evidence struct {
	Sources     []Source            `json:"sources"`
	Figures     []figure.Figure     `json:"figures"`
	Assumptions []figure.Assumption `json:"assumptions,omitempty" doc:"The constants, found in no source, on which figures rest."`
	Unavailable []string            `json:"unavailable" doc:"What could not be read or was left out, and other notices."`
	Unknown     []string            `json:"unknown_citations,omitempty" doc:"Citations of sources that the model was never given."`
	Notes       []string            `json:"notes,omitempty"`
	LocalOnly   bool                `json:"local_only,omitempty" doc:"The answer drew on what is local only."`
	Offers      []document.Offer    `json:"offers,omitempty" doc:"Attachments that /replace would make a document's next version."`
}

// EvidenceOf returns the public form of an answer's sources and figures.
func EvidenceOf(a turn.Answer) Evidence {
	return Evidence{
		Sources: List(a.Sources, SourceOf), Figures: append([]figure.Figure{}, a.Report.Figures...),
		Unavailable: append([]string{}, a.Turn.Notices()...), Unknown: a.Report.Unknown, Notes: a.Report.Notes(),
		Assumptions: a.Report.Assumptions, LocalOnly: a.Turn.Label.LocalOnly, Offers: a.Turn.Options.Offers,
	}
}

func actionFrame(eff effect.Effect, step int) Frame {
	return Frame{"type": "action_taken", "tool": eff.Tool, "summary": eff.Summary, "iteration": step}
}

// TurnFeed streams a watched turn as chat events, and closes the watch.
func (s *Server) TurnFeed(w *turn.Watch) Feed {
	return func(ctx context.Context, sendAny func(any)) {
		defer w.Close()
		send := func(f Frame) {
			f["session_id"] = w.ConversationID
			sendAny(f)
		}
		debug := func(kind string, data Frame) {
			send(Frame{"type": "debug_event", "kind": kind, "data": data, "ts": float64(s.Clock.Now().UnixMilli()) / 1000, "turn_id": strconv.FormatInt(w.TurnID, 10)})
		}
		debug("turn_accepted", Frame{})
		answer, err := w.Wait(ctx, func(e turn.Event) {
			switch e.Type {
			case turn.TextEvent:
				send(Frame{"type": "chunk", "content": e.Text})
			case turn.RestartEvent:
				send(Frame{"type": "restart"})
			case turn.ActivityEvent:
				send(Frame{"type": "activity", "label": e.Label(), "tool": e.Tool, "iteration": e.Step})
				send(Frame{"type": "thinking"})
			case turn.ConsultEvent:
				debug("specialist_start", Frame{"specialist": e.Agent})
			case turn.ConsultedEvent:
				debug("specialist_done", Frame{"specialist": e.Agent})
			case turn.ActionEvent:
				send(actionFrame(e.Effect, e.Step))
			case turn.ApprovalEvent:
				a := ApprovalOf(e.Effect)
				send(Frame{"type": "approval", "id": a.ID, "tool": a.Tool, "input": a.Input, "summary": a.Summary, "reason": a.Reason, "always": a.Always})
			}
		})
		if ctx.Err() != nil {
			return // the client has left, or the server is stopping and the turn will go on
		}
		t := answer.Turn
		if t.Answer != "" {
			sendAny(struct {
				Type      string `json:"type"`
				SessionID string `json:"session_id"`
				Evidence
			}{"sources", w.ConversationID, EvidenceOf(answer)})
		}
		if err != nil || t.Status == conversation.Failed {
			debug("turn_error", Frame{})
		} else {
			debug("turn_complete", Frame{})
		}
		switch {
		case err != nil:
			send(Frame{"type": "error", "message": s.Problem(err).Error()})
		case t.Status == conversation.Failed:
			send(Frame{"type": "error", "message": t.Outcome.Error.Error(), "notice": t.Outcome.Error})
		case t.Status == conversation.Stopped:
			send(Frame{"type": "stopped"})
		}
		done := Frame{"type": "done", "cost_usd": t.Outcome.CostUSD}
		if t.Answer != "" {
			done["message_id"] = t.ID
		}
		send(done)
	}
}
