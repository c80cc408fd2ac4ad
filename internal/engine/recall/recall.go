// Package recall makes past conversations searchable, and hides or erases their answers
// when the lineage graph says that what they were made from was restricted or deleted.
package recall

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/search"
)

// Deps are what an Archive is made of.
type Deps struct {
	DB            *db.DB
	Lineage       *lineage.Graph
	Audit         *audit.Log
	Conversations *conversation.Store
	Ledger        *effect.Ledger
	People        *people.Store
	Search        *search.Index
	Documents     *document.Store
	Memories      *memory.Store
}

// An Archive is the searchable past of all conversations.
type Archive struct{ Deps }

// New returns the archive, which from now on handles answers and conversations for the lineage graph.
func New(deps Deps) *Archive {
	a := &Archive{deps}
	a.Lineage.Handle(lineage.Answer, lineage.Handler{Describe: a.describe, Relabel: a.relabel, Erase: a.erase, Tidy: a.tidy})
	a.Lineage.Handle(lineage.Conversation, lineage.Handler{Erase: a.eraseConversation})
	return a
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
	item := search.Item{Origin: conversation.Origin(c.ID), Title: c.Title, Label: t.Label, Date: t.CreatedAt}
	if !t.Options.Machine {
		speaker, _ := a.People.Get(ctx, t.PersonID) // a stranger has no name
		said := item
		said.Ref, said.Location, said.Text = ref(t.ID, question), cmp.Or(speaker.Name, "User"), t.Input
		said.Label = questionLabel(c, t, speaker)
		if err := a.Search.AddMessage(ctx, tx, said); err != nil {
			return err
		}
		item.Label = item.Label.Join(said.Label.Marks())
	}
	unread := t.Options.Machine && t.Unattended && t.ReplyTo == ""
	if t.Withdrawn || unread || t.Status != conversation.Done || t.Outcome.Reason == conversation.ReasonNoModel {
		return nil
	}
	// A stock reply such as "Noted." would take the places, among results and as a neighbour, of messages that say something.
	if len(t.Answer) <= longestStockReply {
		if repeated, err := a.Search.Holds(ctx, tx, item.Origin, t.Answer); repeated || err != nil {
			return err
		}
	}
	item.Ref, item.Version, item.Location, item.Text = ref(t.ID, answer), t.ID, c.Agent, t.Answer
	return a.Search.AddMessage(ctx, tx, item)
}

// questionLabel returns the label of what a person said. Their words are made from nothing, so only
// their conversation restricts them, and in their own conversation not even a demotion does.
func questionLabel(c conversation.Conversation, t conversation.Turn, speaker people.Person) access.Label {
	label := c.Label
	if c.PersonID == 0 || c.PersonID != t.PersonID {
		label = label.At(min(t.Label.Level, c.RoomLevel))
	}
	label.LocalOnly = label.LocalOnly || t.Label.LocalOnly // it may repeat an earlier answer
	label.Tainted = t.Options.Label.Tainted || speaker.Clearance().Level == access.LevelNone
	return label
}

// Earlier brings back, word for word, the summarised messages that bear on a turn.
func (a *Archive) Earlier(ctx context.Context, s *turn.Situation) (b turn.Briefing, err error) {
	const wanted, considered = 4, 20
	if s.Conversation.SummaryID == 0 || s.Turn.Options.NoPassages {
		return b, nil
	}
	held := s.Turn.ID
	if len(s.Transcript) > 1 {
		held = s.Transcript[1].TurnID
	}
	origin := conversation.Origin(s.Conversation.ID)
	hits, err := a.Search.Search(ctx, s.Caller.Clearance, search.Query{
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
