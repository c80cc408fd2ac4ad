// Package memory keeps what outlasts a conversation: decisions, initiatives,
// advice, commitments and each agent's notes. All are indexed in the one search.
package memory

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// A Kind says what a memory is. The values are public.
type Kind string

// The kinds of memory.
const (
	Decision   Kind = "decision"
	Initiative Kind = "initiative"
	Advice     Kind = "advice"
	Commitment Kind = "commitment"
	Note       Kind = "note"
)

// The statuses of an initiative, then those of a commitment.
const (
	Active    = "active"
	Planned   = "planned"
	Paused    = "paused"
	Completed = "completed"

	Open    = "open"
	Done    = "done"
	Dropped = "dropped"
)

// Statuses returns those that the kind may have, the default first.
func (k Kind) Statuses() []string {
	switch k {
	case Initiative:
		return []string{Active, Planned, Paused, Completed}
	case Commitment:
		return []string{Open, Done, Dropped}
	default:
		return []string{""}
	}
}

// MaxText is the most characters that one memory may have.
const MaxText = 200_000

// A Memory is one thing remembered. Fields that its kind does not use are empty.
type Memory struct {
	ID         int64
	Kind       Kind
	Agent      string // whose note it is
	Domain     string
	Department string
	Title      string // an initiative's title, the question that advice answers, or a note's key
	Summary    string // what was decided, is under way, was advised or promised; a note's content
	Rationale  string
	Outcome    string
	Tags       string
	Status     string
	// Quote is the person's own words. It is read back only for those who may read its conversation, unless QuoteShared.
	Quote       string
	QuoteShared bool
	Assignee    string // who owns a commitment, and their id if they are on the roster
	AssigneeID  int64
	// Due is a commitment's due date or a decision's review date, as made by Day.
	Due time.Time
	// A memory is superseded for those who can see its successor, so a private change of mind tells nobody else.
	Supersedes   int64
	SupersededBy int64
	// Proposes is the memory that this one would supersede if someone who may change that accepted. See Store.Answer.
	Proposes int64
	Declined bool
	// RevivedAt is when the memory that had superseded this one was deleted.
	RevivedAt  time.Time
	revivedFor access.Label

	PersonID       int64  // who said it
	Author         string // their name; it is not stored
	ConversationID string
	TurnID         int64
	Label          access.Label
	Version        int64
	CreatedAt      time.Time
	UpdatedAt      time.Time

	// Marked says that something that it drew on has been deleted.
	Marked bool
	// Footing is how a decision stands today, for the reader. It is not stored with the memory.
	Footing
	// From is what it was made from. It is for Save, and is not read back.
	From []lineage.Input
}

const originPrefix = "memory:"

// Origin returns the origin of the memory's passages and sources.
func (m Memory) Origin() string { return originPrefix + strconv.FormatInt(m.ID, 10) }

// Ref names the memory in the lineage graph.
func (m Memory) Ref() lineage.Ref { return lineage.Memory.Ref(m.ID) }

// ParseOrigin reads what Origin wrote.
func ParseOrigin(origin string) (id int64, ok bool) {
	number, ok := strings.CutPrefix(origin, originPrefix)
	id, err := strconv.ParseInt(number, 10, 64)
	return id, ok && err == nil
}

// Name returns what the memory is called in a list of sources: "Decision 12", or a note's key.
func (m Memory) Name() string {
	if m.Kind == Note {
		return m.Title
	}
	return m.number()
}

// number names a memory without any of its words.
func (m Memory) number() string {
	return fmt.Sprintf("%s %d", phrase.Capital(string(m.Kind)), m.ID)
}

// Text returns all that the memory says.
func (m Memory) Text() string {
	text := m.Summary
	if m.Kind != Note && m.Title != "" {
		text = strings.TrimSuffix(m.Title+": "+text, ": ")
	}
	add := func(name, value string) {
		if value != "" {
			text += "\n" + name + ": " + value
		}
	}
	add("Why", m.Rationale)
	add("Owner", m.Assignee)
	if !m.Due.IsZero() && m.Kind == Decision {
		add("Review on", m.Due.Format(time.DateOnly))
	} else if !m.Due.IsZero() {
		add("Due", m.Due.Format(time.DateOnly))
	}
	add("Status", m.Status)
	add("Outcome", m.Outcome)
	return text
}

// Source returns the memory as something to give to a model.
func (m Memory) Source() source.Source {
	src := source.Source{
		Kind: source.Memory, Origin: m.Origin(), Version: m.Version, Title: m.Name(), Text: m.Text(),
		Date: m.CreatedAt, Label: m.Label,
	}
	var about []string
	if m.Kind == Decision && m.Author != "" {
		about = append(about, "by "+m.Author)
	}
	if m.Supersedes != 0 && m.Kind == Decision {
		about = append(about, fmt.Sprintf("replaces Decision %d", m.Supersedes))
	}
	if m.Proposes != 0 {
		about = append(about, "only a proposal to replace "+Memory{Kind: m.Kind, ID: m.Proposes}.number()+", which stands")
	}
	src.Location = strings.Join(about, ", ")
	for _, remark := range m.Remarks {
		src.Text += "\n" + remark.Text
		src.Label = src.Label.Join(remark.Label)
		src.From = append(src.From, remark.From...)
	}
	return src
}

// MayChange reports whether a reader who sees the memory may also edit or delete it.
func (m Memory) MayChange(c access.Clearance) bool {
	if c.PersonID == 0 {
		return m.Label.OwnerID == 0 // a room changes what rooms have said
	}
	return c.Level >= access.LevelLeadership || slices.Contains([]int64{m.PersonID, m.Label.OwnerID, m.AssigneeID}, c.PersonID)
}

var notInKey = regexp.MustCompile(`[^\pL\pN_-]`)

// Key returns a note's key as it is stored.
func Key(key string) string { return notInKey.ReplaceAllString(strings.TrimSpace(key), "_") }

// tidy fills in defaults, and refuses what cannot be stored.
func (m *Memory) tidy() error {
	m.Title, m.Summary = strings.TrimSpace(m.Title), strings.TrimSpace(m.Summary)
	if m.Kind == Note {
		m.Title = Key(m.Title)
	}
	statuses := m.Kind.Statuses()
	if m.Status = strings.ToLower(strings.TrimSpace(m.Status)); m.Status == "" || len(statuses) == 1 {
		m.Status = statuses[0]
	}
	m.Domain = cmp.Or(m.Domain, "general")
	switch {
	case !slices.Contains([]Kind{Decision, Initiative, Advice, Commitment, Note}, m.Kind) || m.Label.Visibility == "":
		return fmt.Errorf("a memory of kind %q with visibility %q", m.Kind, m.Label.Visibility)
	case m.Title == "" && (m.Kind == Initiative || m.Kind == Note):
		return fault.Invalid("The %s has no name. Give it one.", m.Kind)
	case m.Summary == "" && m.Kind != Initiative:
		return fault.Invalid("The %s is empty. Give it some text, or delete it.", m.Kind)
	case !slices.Contains(statuses, m.Status):
		return fault.Invalid("The status must be one of: %s.", strings.Join(statuses, ", "))
	case utf8.RuneCountInString(m.Title+m.Text()+m.Tags) > MaxText:
		return fault.TooLarge("A memory may have at most 200,000 characters. Upload longer text as a document.")
	}
	return nil
}

// named reports whether the memory is known by its title, so that saving that title again changes it.
func (m Memory) named() bool { return m.Kind == Initiative || m.Kind == Note }

func (m Memory) digest() string {
	var what string
	switch m.Kind {
	case Note:
		what = m.Agent + "/" + m.Title
	case Initiative:
		what = m.Title
	case Commitment:
		what = m.Assignee + " " + m.Due.Format(time.DateOnly) + " " + m.Summary
	default:
		what = m.Summary
	}
	what = strings.TrimRight(strings.Join(strings.Fields(strings.ToLower(what)), " "), ".!")
	sum := sha256.Sum256([]byte(string(m.Kind) + " " + what))
	return hex.EncodeToString(sum[:16])
}
