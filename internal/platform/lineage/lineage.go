// Package lineage records what was made from what, and follows a change through
// everything made from the thing that changed.
//
// A store calls Add in the transaction that makes a record, naming its inputs. It
// calls Relabel, Delete or Correct in the transaction that changes one. Once that
// commits, the graph walks the derived records in short transactions and passes
// each to the Handler of its kind. The change's caller waits for the walk, and a
// walk that a crash cut short is taken up again by Resume.
package lineage

import (
	"context"
	"database/sql/driver"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// A Kind is a kind of record. The values are stored and public.
type Kind string

// The kinds that several packages refer to. Any package may declare one of its own.
const (
	Document     Kind = "document" // one version of a document
	Source       Kind = "source"   // a passage, calculation or other result, as a model was given it
	Conversation Kind = "conversation"
	Answer       Kind = "answer" // a turn; its id is the message's
	Memory       Kind = "memory" // a decision, note or other memory
	Approval     Kind = "approval"
	Message      Kind = "message" // in the outbox
	Alert        Kind = "alert"
	Schedule     Kind = "schedule"
	Run          Kind = "run" // of a workflow
)

// A Ref names a record. Version is 0 unless each version has a label and edges of its own.
type Ref struct {
	Kind    Kind
	ID      string
	Version int64
}

// Ref returns the reference to the record of this kind with a numeric id.
func (k Kind) Ref(id int64) Ref { return Ref{Kind: k, ID: strconv.FormatInt(id, 10)} }

// Refs is Ref for each id.
func (k Kind) Refs(ids []int64) []Ref {
	refs := make([]Ref, len(ids))
	for i, id := range ids {
		refs[i] = k.Ref(id)
	}
	return refs
}

// At returns the reference to one version of the record.
func (r Ref) At(version int64) Ref {
	r.Version = version
	return r
}

// Number returns a numeric id, or 0.
func (r Ref) Number() int64 {
	number, _ := strconv.ParseInt(r.ID, 10, 64)
	return number
}

// String returns the reference as it is stored and shown: "memory:12", or with a version "document@3:12".
func (r Ref) String() string {
	if r.Version == 0 {
		return string(r.Kind) + ":" + r.ID
	}
	return fmt.Sprintf("%s@%d:%s", r.Kind, r.Version, r.ID)
}

// ParseRef reads what String wrote.
func ParseRef(text string) (Ref, bool) {
	head, id, ok := strings.Cut(text, ":")
	kind, digits, _ := strings.Cut(head, "@")
	version, _ := strconv.ParseInt(digits, 10, 64)
	return Ref{Kind: Kind(kind), ID: id, Version: version}, ok && kind != "" && id != ""
}

// MarshalText implements encoding.TextMarshaler.
func (r Ref) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Ref) UnmarshalText(text []byte) error {
	parsed, ok := ParseRef(string(text))
	if !ok {
		return fmt.Errorf("%q does not name a record", text)
	}
	*r = parsed
	return nil
}

// Value implements driver.Valuer.
func (r Ref) Value() (driver.Value, error) { return r.String(), nil }

// Scan implements sql.Scanner.
func (r *Ref) Scan(src any) error {
	switch text := src.(type) {
	case string:
		return r.UnmarshalText([]byte(text))
	case []byte:
		return r.UnmarshalText(text)
	default:
		return fmt.Errorf("cannot read %T as a reference", src)
	}
}

// Numbers returns the numeric ids of the references of this kind.
func (k Kind) Numbers(refs []Ref) (ids []int64) {
	for _, ref := range refs {
		if ref.Kind == k {
			ids = append(ids, ref.Number())
		}
	}
	return ids
}

// An Input is one edge into a record.
type Input struct {
	Ref Ref `json:"ref"`
	// Used says that the record cites the input, takes a figure from it, computes
	// with it or copies it. Otherwise the input was only in the prompt.
	Used bool `json:"used,omitempty"`
}

// Given returns the edges from what was in a prompt.
func Given(refs ...Ref) []Input { return inputs(refs, false) }

// Used returns the edges from what a record draws on.
func Used(refs ...Ref) []Input { return inputs(refs, true) }

// OnlyUsed returns the edges that are Used.
func OnlyUsed(from []Input) []Input {
	return slices.DeleteFunc(slices.Clone(from), func(in Input) bool { return !in.Used })
}

func inputs(refs []Ref, used bool) []Input {
	list := make([]Input, len(refs))
	for i, ref := range refs {
		list[i] = Input{Ref: ref, Used: used}
	}
	return list
}

// A Handler applies events to the records of one kind. Any of its functions may be
// nil. They may be called twice, or for a record that is gone, and then do nothing.
type Handler struct {
	// Describe returns a record as a deletion's confirmation lists it. It returns
	// fault.ErrNotFound for one that is gone, or that is only the working of another.
	Describe func(ctx context.Context, c access.Clearance, ref Ref) (Record, error)
	// Relabel stores a record's new label, in its row and wherever it is copied.
	Relabel func(ctx context.Context, tx *db.Tx, ref Ref, label access.Label) error
	// Erase removes a record's content for good.
	Erase func(ctx context.Context, tx *db.Tx, ref Ref) error
	// Tidy runs after a deletion, in no transaction, to remove copies of what is
	// gone from the holders: the records of this kind that were erased or had it as an input.
	Tidy func(ctx context.Context, holders, gone []Ref) error
	// Correct learns that a record used something of which there is a newer version.
	Correct func(ctx context.Context, tx *db.Tx, ref Ref, outdated []Ref) error
}

// Table returns the Relabel and Erase of a kind whose records are a table's rows, by their id.
func Table(name string) Handler {
	return Handler{
		Relabel: func(ctx context.Context, tx *db.Tx, ref Ref, label access.Label) error {
			_, err := tx.Exec(ctx, `UPDATE `+name+` SET label = $2 WHERE id = $1`, ref.Number(), label)
			return err
		},
		Erase: func(ctx context.Context, tx *db.Tx, ref Ref) error {
			_, err := tx.Exec(ctx, `DELETE FROM `+name+` WHERE id = $1`, ref.Number())
			return err
		},
	}
}

// A Graph keeps the edges, and walks them.
type Graph struct {
	db       *db.DB
	log      *slog.Logger
	handlers map[Kind]Handler
	walking  sync.Map // the ids of the events that this process is walking
}

// New returns the graph.
func New(d *db.DB, log *slog.Logger) *Graph {
	return &Graph{db: d, log: log, handlers: map[Kind]Handler{}}
}

// Handle sets the handler of a kind. Call it before the graph is used.
func (g *Graph) Handle(kind Kind, h Handler) { g.handlers[kind] = h }
