package recall

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/memory"
)

// changed follows the deletion or relabelling of an origin into every conversation that has held it.
func (a *Archive) changed(ctx context.Context, tx *db.Tx, origin string, deleted bool) error {
	if id, ok := strings.CutPrefix(origin, conversation.Origin("")); ok && deleted {
		_, err := a.e.Conversations.Load(ctx, tx, id)
		if errors.Is(err, fault.ErrNotFound) {
			err = errors.Join(a.index.Remove(ctx, tx, origin), a.memories.Detach(ctx, tx, id), a.e.Audit.Withhold(ctx, tx, id, nil))
		}
		if err != nil {
			return err
		}
	}
	holders, err := a.e.Conversations.Holders(ctx, tx, origin)
	for i := 0; i < len(holders) && err == nil; i++ {
		err = a.revoke(ctx, tx, holders[i], origin, deleted)
	}
	return err
}

// A loss is the sources of one origin that a conversation may no longer hold.
type loss struct {
	deleted bool
	level   access.Level // the conversation's
	sources []int64
	phrases map[string]bool // of their text
}

// revoke takes an origin's barred sources out of one conversation. Every answer
// written while the prompt held them leaves later prompts and search. Those that
// visibly draw on them also leave the history.
func (a *Archive) revoke(ctx context.Context, tx *db.Tx, id, origin string, deleted bool) error {
	store := a.e.Conversations
	c, err := store.Lock(ctx, tx, id)
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	clearance, err := a.e.ClearanceOf(ctx, c)
	if err != nil {
		return err
	}
	l := loss{deleted: deleted, level: clearance.Level}
	if l.sources, err = a.e.Sources.Barred(ctx, tx, clearance, origin); err != nil || len(l.sources) == 0 {
		return err
	}
	entries, err := store.Holding(ctx, tx, id, origin, l.sources)
	if err != nil || len(entries) == 0 {
		return err
	}
	if l.phrases, err = a.phrasesOf(ctx, tx, l.sources, entries); err != nil {
		return err
	}
	if err := a.e.Audit.Withhold(ctx, tx, cmp.Or(c.ParentID, id), l.repeatedIn); err != nil {
		return err
	}
	first, last := entries[0].TurnID, c.ClearedAfter
	if entries[len(entries)-1].TurnID > c.ClearedAfter {
		last = math.MaxInt64
		if err := store.Revoke(ctx, tx, id); err != nil {
			return err
		}
	}
	if deleted {
		if err := errors.Join(store.Unlink(ctx, tx, entries, l.sources), store.Erase(ctx, tx, id, first, last)); err != nil {
			return err
		}
	}
	turns, err := store.Between(ctx, tx, id, first, last)
	// The latest decisions are in nearly every prompt, so forgetting one must not empty the search of all answers.
	_, isMemory := memory.ParseOrigin(origin)
	for i := 0; i < len(turns) && err == nil; i++ {
		t := turns[i]
		if drawn := l.drawnOnBy(t) || deleted && c.Kind == conversation.Consult; drawn || !isMemory || !deleted || !t.Finished() {
			err = a.withdraw(ctx, tx, t, l, drawn)
		}
	}
	return err
}

// withdraw takes an answer out of prompts and search, with whatever was made of it.
func (a *Archive) withdraw(ctx context.Context, tx *db.Tx, t conversation.Turn, l loss, drawn bool) (err error) {
	store, origin := a.e.Conversations, conversation.Origin(t.ConversationID)
	if drawn && l.deleted {
		err = store.EraseAnswer(ctx, tx, t)
	} else if drawn {
		err = store.Withhold(ctx, tx, t.ID, l.level)
	}
	if err != nil || t.Withdrawn {
		return err
	}
	return errors.Join(
		store.Withdraw(ctx, tx, t.ID), a.index.Remove(ctx, tx, origin, ref(t.ID, answer)),
		a.memories.DropAdvice(ctx, tx, t.ConversationID, t.ID), a.e.Sources.DeleteVersion(ctx, tx, origin, t.ID),
	)
}

// phrasesOf returns the phrases of those sources that the entries hold.
func (a *Archive) phrasesOf(ctx context.Context, tx *db.Tx, sources []int64, entries []conversation.Entry) (map[string]bool, error) {
	found := map[string]bool{}
	for _, id := range sources {
		if !slices.ContainsFunc(entries, func(e conversation.Entry) bool { return slices.Contains(e.Sources, id) }) {
			continue
		}
		text, err := a.e.Sources.Text(ctx, tx, id)
		if err != nil {
			return nil, err
		}
		for _, phrase := range phrases(text) {
			found[phrase] = true
		}
	}
	return found, nil
}

func (l *loss) holds(ref string) bool {
	id, _ := source.ParseRef(ref)
	return slices.Contains(l.sources, id)
}

// drawnOnBy reports whether an answer cites one of the sources, takes a figure from one, or repeats a phrase.
func (l *loss) drawnOnBy(t conversation.Turn) bool {
	var report figure.Report
	_ = json.Unmarshal(t.Outcome.Check, &report) // an answer that was not checked has no figures
	return slices.ContainsFunc(t.Outcome.Cited, func(id int64) bool { return slices.Contains(l.sources, id) }) ||
		slices.ContainsFunc(report.Figures, func(f figure.Figure) bool { return l.holds(f.Source) }) || l.repeatedIn(t.Answer)
}

func (l *loss) repeatedIn(text string) bool {
	return slices.ContainsFunc(phrases(text), func(phrase string) bool { return l.phrases[phrase] })
}

// phrases returns what two texts rarely share by chance: runs of four words, and codes that mix letters and digits.
func phrases(text string) (found []string) {
	const run, shortestCode = 4, 6
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' })
	for i, word := range words {
		if i+run <= len(words) {
			found = append(found, strings.Join(words[i:i+run], " "))
		}
		if len(word) >= shortestCode && strings.ContainsFunc(word, unicode.IsDigit) && strings.ContainsFunc(word, unicode.IsLetter) {
			found = append(found, word)
		}
	}
	return found
}
