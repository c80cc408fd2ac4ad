// Package recall makes past conversations searchable, and takes back what a
// conversation may no longer hold once a source is deleted or restricted.
package recall

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/text/search"
)

// An Archive is the searchable past of all conversations.
type Archive struct {
	e        *turn.Engine
	index    *search.Index
	memories *memory.Store
}

// New returns the archive, which from now on follows the engine's turns and sources.
func New(e *turn.Engine, index *search.Index, memories *memory.Store) *Archive {
	a := &Archive{e: e, index: index, memories: memories}
	e.OnFinish(a.finished)
	e.AddBriefing(a.earlier)
	e.Sources.OnChange(a.changed)
	return a
}

func (a *Archive) finished(ctx context.Context, tx *db.Tx, c conversation.Conversation, t conversation.Turn) (err error) {
	if t.Withdrawn, err = a.e.Conversations.Conclude(ctx, tx, t); err != nil {
		return err
	}
	return a.Index(ctx, tx, c, t)
}

// A message's Ref is its turn's id and one of these. An answer's Version is its turn's id too.
const (
	question = ":question"
	answer   = ":answer"
)

const longestStockReply = 80

func ref(turnID int64, part string) string { return strconv.FormatInt(turnID, 10) + part }

// Index makes a finished turn's question and answer searchable.
func (a *Archive) Index(ctx context.Context, tx *db.Tx, c conversation.Conversation, t conversation.Turn) error {
	if c.Kind != conversation.Chat && c.Kind != conversation.Room || t.Options.Canned != "" {
		return nil
	}
	item := search.Item{Origin: conversation.Origin(c.ID), Title: c.Title, Label: c.Label.At(t.Level), Date: t.CreatedAt}
	if !t.Options.Machine {
		speaker, _ := a.e.People.Get(ctx, t.PersonID) // a stranger has no name
		said := item
		said.Ref, said.Location, said.Text = ref(t.ID, question), cmp.Or(speaker.Name, "User"), t.Input
		said.Tainted = t.Options.Tainted || speaker.Clearance().Level == access.LevelNone
		if c.PersonID == t.PersonID && c.PersonID != 0 {
			said.Label = c.Label // a person's own words stay theirs
		}
		if err := a.index.AddMessage(ctx, tx, said); err != nil {
			return err
		}
		item.Tainted = said.Tainted
	}
	unread := t.Options.Machine && t.Unattended && t.ReplyTo == ""
	if t.Withdrawn || unread || t.Status != conversation.Done || t.Outcome.Reason == conversation.ReasonNoModel {
		return nil
	}
	// A stock reply such as "Noted." would take the places, among results and as a neighbour, of messages that say something.
	if len(t.Answer) <= longestStockReply {
		if repeated, err := a.index.Holds(ctx, tx, item.Origin, t.Answer); repeated || err != nil {
			return err
		}
	}
	item.Ref, item.Version, item.Location, item.Text = ref(t.ID, answer), t.ID, c.Agent, t.Answer
	item.Tainted = item.Tainted || t.Outcome.Tainted
	return a.index.AddMessage(ctx, tx, item)
}

// earlier brings back, word for word, the summarised messages that bear on a turn.
func (a *Archive) earlier(ctx context.Context, s *turn.Situation) (b turn.Briefing, err error) {
	const wanted, considered = 4, 20
	if s.Conversation.SummaryID == 0 || s.Turn.Options.NoPassages {
		return b, nil
	}
	held := s.Turn.ID
	if len(s.Transcript) > 1 {
		held = s.Transcript[1].TurnID
	}
	origin := conversation.Origin(s.Conversation.ID)
	hits, err := a.index.Search(ctx, s.Caller.Clearance, search.Query{
		Text: s.Query(), Kinds: []search.Kind{search.Conversations}, K: considered, Mode: search.Words,
		Origin: origin,
	})
	for _, h := range hits {
		number, _, _ := strings.Cut(h.Ref, ":")
		if id, _ := strconv.ParseInt(number, 10, 64); id < held && id > s.Conversation.ClearedAfter && len(b.Sources) < wanted && h.Score >= hits[0].Score/2 {
			b.Sources = append(b.Sources, h.Source())
		}
	}
	return b, err
}

// Conversations returns a person's own conversations that hold some words: those with the words in their title, then the best matches.
func (a *Archive) Conversations(ctx context.Context, c access.Clearance, words string) ([]conversation.Conversation, error) {
	const titlesSearched = 5000
	found, err := a.e.Conversations.List(ctx, c, titlesSearched, 0)
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(one conversation.Conversation) bool {
		return !strings.Contains(strings.ToLower(one.Title), strings.ToLower(words))
	})
	hits, err := a.index.Search(ctx, c, search.Query{Text: words, Kinds: []search.Kind{search.Conversations}, K: search.MaxResults, Mode: search.Words})
	for _, h := range hits {
		id := strings.TrimPrefix(h.Origin, conversation.Origin(""))
		if slices.ContainsFunc(found, func(one conversation.Conversation) bool { return one.ID == id }) {
			continue
		}
		if one, err := a.e.Conversations.Get(ctx, c, id); err == nil && one.PersonID == c.PersonID {
			found = append(found, one)
		} else if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return nil, err
		}
	}
	return found, err
}
