package transfer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/extract"
)

// conversation stores a person's conversation, or the turns that it has gained since the last import.
// Without an id it is known by its first turn, so it is the same one after its file has moved to the archives.
func (m *importer) conversation(what string, want conversation.Conversation, person people.Person, records []record) {
	turns, unusable := exchanges(records, cmp.Or(want.CreatedAt, m.Clock.Now()))
	if unusable > 0 {
		m.leave(what, fmt.Sprintf("Pictures, and tool results without their call, are dropped from it (%d).", unusable))
	}
	key, level := digest("conversation", want.ID), person.Role.Level()
	if want.ID == "" && len(turns) == 0 {
		return
	} else if want.ID == "" {
		key, want.CreatedAt = digest("conversation", person.ID, want.Agent, records[0].Timestamp, turns[0].Input), turns[0].CreatedAt
	}
	if want.Kind == conversation.Room {
		level = want.RoomLevel
	} else {
		want.PersonID = person.ID
	}
	const batch = 100 // turns in one transaction, so that a running server is not held up
	outcome := errKnown
	for from := 0; from == 0 || from < len(turns); from += batch {
		err := m.write(func(tx *db.Tx) error {
			c, known, err := m.openConversation(tx, key, want)
			if err != nil {
				return err
			}
			added, err := m.extend(tx, c, turns[from:min(from+batch, len(turns))], from, level)
			if added || !known {
				outcome = nil
			}
			return err
		})
		if err != nil {
			outcome = err
			break
		}
	}
	m.settle("conversations", what, outcome)
}

// extend adds those turns that the conversation lacks. The first of them has the place from in its source.
func (m *importer) extend(tx *db.Tx, c conversation.Conversation, turns []*exchange, from int, level access.Level) (added bool, err error) {
	for i, e := range turns {
		e.Key, e.ConversationID, e.PersonID = "import:"+digest(c.ID, from+i), c.ID, c.PersonID
		if _, err := m.Conversations.TurnByKey(m.ctx, tx, e.Key); err == nil {
			continue
		} else if !errors.Is(err, fault.ErrNotFound) {
			return false, err
		}
		if c.ActiveTurn != 0 {
			return false, fault.Conflict("An answer is being written in it here, so its later messages are missing. Import again.")
		}
		if err := m.turn(tx, c, e, level); err != nil {
			return false, err
		}
		added = true
	}
	return added, nil
}

func (m *importer) openConversation(tx *db.Tx, key string, want conversation.Conversation) (c conversation.Conversation, known bool, err error) {
	id, err := m.recall(tx, key)
	if errors.Is(err, errKnown) {
		if c, err = m.Conversations.Lock(m.ctx, tx, id); errors.Is(err, fault.ErrNotFound) {
			err = errKnown // and deleted since
		}
		return c, true, err
	} else if err != nil {
		return c, false, err
	}
	if other, err := m.Conversations.Load(m.ctx, tx, want.ID); err == nil && other.CreatedAt.Equal(want.CreatedAt) {
		return c, true, errKnown // it was exported from here
	} else if err == nil || want.ID == "" {
		want.ID = key
	}
	if want.Address != "" && want.ArchivedAt.IsZero() {
		if err := tx.Lock(m.ctx, "address:"+want.Address); err != nil {
			return c, false, err
		}
		if _, err := m.Conversations.At(m.ctx, access.Clearance{Level: access.LevelLeadership, PersonID: want.PersonID}, want.Address); err == nil {
			want.Address = "" // the one that goes on here stays the main one
		}
	}
	if c, err = m.Conversations.Open(m.ctx, tx, want); err != nil {
		return c, false, err
	}
	return c, false, m.remember(tx, key, c.ID)
}

func (m *importer) turn(tx *db.Tx, c conversation.Conversation, e *exchange, level access.Level) error {
	if e.Feedback != "up" && e.Feedback != "down" {
		e.Feedback = ""
	}
	t, err := m.Conversations.AddTurn(m.ctx, tx, e.Turn)
	if err != nil {
		return err
	}
	label := c.Label.At(level)
	for _, entry := range e.entries {
		entry.TurnID, entry.Label = t.ID, label.Join(entry.Label)
		if err := m.Conversations.Append(m.ctx, tx, c.ID, &entry, nil); err != nil {
			return err
		}
	}
	t.Status = e.Status
	if err := m.Conversations.Link(m.ctx, tx, &t, label.Join(e.Label.Marks())); err != nil {
		return err
	}
	if err := m.Conversations.FinishTurn(m.ctx, tx, &t); err != nil {
		return err
	}
	if c, err = m.Conversations.Load(m.ctx, tx, c.ID); err != nil { // the turn may have given it its title
		return err
	}
	return m.Recall.Index(m.ctx, tx, c, t)
}

// untouched returns nil if what the workspace has under some name is as an earlier import left it, and so may be replaced.
func (m *importer) untouched(q db.Querier, key string) error {
	_, err := m.recall(q, key)
	if errors.Is(err, errKnown) {
		return nil
	}
	return cmp.Or(err, errKept)
}

func plural(kind memory.Kind) string {
	if kind == memory.Advice {
		return string(kind)
	}
	return string(kind) + "s"
}

func memoryKey(mem memory.Memory) string {
	summary := strings.TrimSpace(mem.Summary)
	switch mem.Kind {
	case memory.Note:
		return digest(mem.Kind, mem.Agent, memory.Key(mem.Title), summary)
	case memory.Initiative:
		return digest(mem.Kind, strings.TrimSpace(mem.Title), summary, cmp.Or(mem.Status, memory.Active))
	default: // a decision may be reversed, and then made again
		return digest(mem.Kind, summary, mem.Assignee, mem.Due.Unix(), mem.CreatedAt.UnixMilli())
	}
}

// memory stores a memory, and returns the id that it has here.
func (m *importer) memory(what string, mem memory.Memory) int64 {
	c := m.owner.Clearance()
	id, _ := m.once(plural(mem.Kind), what, memoryKey(mem), func(tx *db.Tx) (int64, error) {
		if old, found := m.namesake(mem); found && memoryKey(old) == memoryKey(mem) {
			return old.ID, errKnown
		} else if found {
			if err := m.untouched(tx, memoryKey(old)); err != nil {
				return 0, err
			}
		}
		saved, added, err := m.Memory.SaveTx(m.ctx, tx, c, mem)
		if err == nil && !added && mem.Kind != memory.Note && mem.Kind != memory.Initiative {
			err = errKnown
		}
		return saved.ID, err
	})
	return id
}

// namesake returns the note or initiative that saving this one would replace.
func (m *importer) namesake(mem memory.Memory) (memory.Memory, bool) {
	switch mem.Kind {
	case memory.Note:
		old, err := m.Memory.Note(m.ctx, m.owner.Clearance(), mem.Agent, mem.Title)
		return old, err == nil
	case memory.Initiative:
		all, _ := m.Memory.List(m.ctx, m.owner.Clearance(), memory.Filter{Kind: mem.Kind}) // a failing database fails the save too
		if i := slices.IndexFunc(all, func(old memory.Memory) bool { return strings.EqualFold(old.Title, strings.TrimSpace(mem.Title)) }); i >= 0 {
			return all[i], true
		}
	default:
	}
	return memory.Memory{}, false
}

// document stores a file. It becomes a new version only of a document that an import put there.
func (m *importer) document(name string, u document.Upload) {
	m.from.seen[name] = true
	var err error
	if info, failure := m.from.root.Stat(name); failure == nil {
		u.Date, err = cmp.Or(u.Date, info.ModTime()), extract.CheckSize(u.Name, info.Size())
	}
	if err == nil {
		u.Name, err = document.CleanName(u.Name)
	}
	if err == nil {
		u.Data, _, err = m.from.read(name)
	}
	if err != nil {
		m.settle("", name, err)
		return
	}
	key := digest("document", u.Name, u.Data)
	if m.Format == cabinetExport { // a version may repeat an earlier one
		key = digest(key, u.Date.UnixMilli())
	}
	m.onceOutside("documents", name, key, func() error {
		if err := m.mayReplace(u); err != nil {
			return err
		}
		r, err := m.Documents.Put(m.ctx, m.owner.Clearance(), u)
		if err != nil {
			return err
		}
		return m.write(func(tx *db.Tx) error { return m.remember(tx, digest("version", r.ID, r.Version), "") })
	})
}

func (m *importer) mayReplace(u document.Upload) error {
	c := m.owner.Clearance()
	current, err := m.Documents.Get(m.ctx, c, cmp.Or(u.Replaces, u.Name))
	if err != nil {
		return fault.UnlessGone(err)
	}
	refusal := m.untouched(m.DB, digest("version", current.ID, current.Version))
	if refusal == nil {
		return nil
	}
	versions, err := m.Documents.Versions(m.ctx, c, current.ID)
	for _, v := range versions {
		if original, err := m.Documents.Original(m.ctx, c, v); err == nil && bytes.Equal(original, u.Data) {
			return errKnown
		}
	}
	return cmp.Or(err, refusal)
}
