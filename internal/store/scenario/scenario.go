// Package scenario runs what-ifs on the company's own workbooks, and keeps them. A scenario is a named
// set of changes to one version, with its results. Nobody sees one who may not have that version's file.
package scenario

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/table"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/text/workbook"
)

// Kind is a scenario's kind in the lineage graph, where it uses its workbook's version.
const Kind lineage.Kind = "scenario"

// A Scenario is a plan worked out on one version of a workbook.
type Scenario struct {
	ID        int64
	Name      string
	Summary   string // its changes in words
	Document  document.Document
	EarlierID int64 // the scenario that it reruns, or 0
	AuthorID  int64
	// Label is that of the whole workbook, with its hidden sheets.
	// That of a scenario made in a conversation is joined with the conversation's.
	Label access.Label
	Date  time.Time

	workbook.Result // empty in a list

	ownLabel access.Label
	inputs   []lineage.Input // beside its workbook, until it is kept
}

// Ref names the scenario in the lineage graph.
func (sc Scenario) Ref() lineage.Ref { return Kind.Ref(sc.ID) }

// Path is the address of the scenario's page.
func (sc Scenario) Path() string { return fmt.Sprint("/app/scenarios/", sc.ID) }

// MayChange reports whether a reader may edit or delete the scenario.
func (sc Scenario) MayChange(c access.Clearance) bool {
	return c.Level >= access.LevelLeadership || c.PersonID != 0 && c.PersonID == sc.AuthorID
}

// Deps are what a Store is made from.
type Deps struct {
	DB            *db.DB
	Clock         clockwork.Clock
	Lineage       *lineage.Graph
	Documents     *document.Store
	Conversations *conversation.Store
	CacheDir      string // keeps the compiled spreadsheet engine
	// Actual returns a month's cash or MRR from the company's books, or without a month the latest. It may be not found.
	Actual func(ctx context.Context, c access.Clearance, number, month string) (Actual, error)
	// Corrections returns the cells that people have corrected.
	Corrections func(context.Context, access.Clearance) (table.Corrections, error)
}

// A Store runs and keeps scenarios.
type Store struct {
	Deps
	loaded loadedWorkbooks
}

// NewStore returns the store of scenarios.
func NewStore(deps Deps) *Store {
	s := &Store{Deps: deps, loaded: loadedWorkbooks{turn: make(chan struct{}, 1)}}
	s.Lineage.Handle(Kind, lineage.Handler{Describe: s.describe, Relabel: relabel, Erase: erase})
	return s
}

// Run works a plan out and keeps it. Without a name it is called after its changes.
func (s *Store) Run(
	ctx context.Context,
	c access.Clearance,
	d document.Document,
	name string,
	plan workbook.Plan,
) (Scenario, error) {
	sc := Scenario{Name: name, Document: d}
	if err := s.work(ctx, c, &sc, plan); err != nil {
		return Scenario{}, err
	}
	return s.keep(ctx, c, sc)
}

// Try works a plan out on the file as it is, without keeping it.
func (s *Store) Try(
	ctx context.Context,
	c access.Clearance,
	d document.Document,
	plan workbook.Plan,
) (workbook.Result, error) {
	return use(ctx, s, c, d, func(book *workbook.Session) (workbook.Result, error) { return book.Run(ctx, plan) })
}

// Change gives a scenario another name and plan.
func (s *Store) Change(
	ctx context.Context,
	c access.Clearance,
	id int64,
	name string,
	plan workbook.Plan,
) (Scenario, error) {
	sc, err := s.changeable(ctx, c, id)
	if err != nil {
		return Scenario{}, err
	}
	// A change that is left as it was stays an assumption, if it was one.
	for i, change := range plan.Changes {
		for _, old := range sc.Plan.Changes {
			if old.Cell == change.Cell && old.Value == change.Value && old.Add == change.Add &&
				maps.Equal(old.Row, change.Row) {
				plan.Changes[i] = old
			}
		}
	}
	if err := s.work(ctx, c, &sc, plan); err != nil {
		return Scenario{}, err
	}
	if name == sc.Summary {
		name = "" // it was called after its changes, and is again
	}
	sc.Name = name
	sc.complete(s.Clock.Now())
	err = s.DB.Write(ctx, func(tx *db.Tx) error {
		_, err := tx.Exec(ctx, `UPDATE scenarios SET name = $2, summary = $3, result = $4, digest = $5, made_at = $6 WHERE id = $1`,
			sc.ID, sc.Name, sc.Summary, db.JSON(sc.Result), sc.digest(), sc.Date)
		if err != nil || len(sc.inputs) == 0 {
			return err
		}
		label, err := s.Lineage.Link(ctx, tx, sc.Ref(), sc.ownLabel, sc.inputs...)
		if err != nil {
			return err
		}
		return relabel(ctx, tx, sc.Ref(), label)
	})
	return sc, err
}

// Rerun works a scenario out on its workbook's current version, following the rows and columns that moved, and keeps
// that as a scenario of its own. The outputs of the two are to be matched by their Label. It returns the scenario
// itself if its version is the current one and it is not Outdated, and a fault if something that it needs is gone.
func (s *Store) Rerun(ctx context.Context, c access.Clearance, id int64) (Scenario, error) {
	earlier, err := s.Get(ctx, c, id)
	if err != nil {
		return earlier, err
	}
	isOutdated, err := s.Outdated(ctx, c, earlier)
	if err != nil || earlier.Document.Current && !isOutdated {
		return earlier, err
	}
	later, err := s.TryAgain(ctx, c, earlier)
	if err != nil {
		return Scenario{}, err
	}
	return s.keep(ctx, c, later, lineage.Given(earlier.Ref())...)
}

// TryAgain works a scenario out on its workbook's current version, as Rerun does, without keeping the result.
func (s *Store) TryAgain(ctx context.Context, c access.Clearance, earlier Scenario) (Scenario, error) {
	current, err := s.Documents.ByID(ctx, c, earlier.Document.ID)
	if err != nil {
		return Scenario{}, err
	}
	result, err := use(ctx, s, c, current, func(book *workbook.Session) (workbook.Result, error) {
		return book.Rerun(ctx, earlier.Result)
	})
	if err != nil {
		return Scenario{}, err
	}
	// Its changes may say something of the earlier version, so it is for no wider an audience.
	later := Scenario{
		Name:      earlier.Name,
		Document:  current,
		Result:    result,
		EarlierID: earlier.ID,
		AuthorID:  earlier.AuthorID,
	}
	later.ownLabel = earlier.Label
	// Only now are its changes in the cells of this version, beside which those that code supplies belong.
	err = s.work(ctx, c, &later, result.Plan)
	later.Label = current.HiddenLabel().Join(later.ownLabel)
	return later, err
}

// Download returns the workbook with a scenario's changes, and a name for the file.
func (s *Store) Download(ctx context.Context, c access.Clearance, id int64) (name string, data []byte, err error) {
	sc, err := s.Get(ctx, c, id)
	if err != nil {
		return "", nil, err
	}
	data, err = use(
		ctx,
		s,
		c,
		sc.Document,
		func(book *workbook.Session) ([]byte, error) { return book.Download(ctx, sc.Plan) },
	)
	extension := path.Ext(sc.Document.Name)
	stem := strings.TrimSuffix(sc.Document.Name, extension)
	if !strings.HasPrefix(strings.ToLower(extension), ".xl") || strings.EqualFold(extension, ".xls") {
		extension = ".xlsx"
	}
	words := strings.Fields(strings.Map(func(r rune) rune {
		if strings.ContainsRune(`/\:*?"<>|`, r) {
			return ' '
		}
		return r
	}, untrusted.Line(sc.Name, 60)))
	return stem + " - " + strings.Join(words, " ") + extension, data, err
}

// complete sets what follows from the result.
func (sc *Scenario) complete(now time.Time) {
	const longest = 120
	sc.Summary = untrusted.Line(summary(sc.Result), longest)
	sc.Name = cmp.Or(untrusted.Line(sc.Name, longest), sc.Summary)
	sc.Date = now
}

func (sc *Scenario) digest() string {
	result, _ := json.Marshal(sc.Result) // its numbers are all finite
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(result, "%s %d %v", sc.Name, sc.AuthorID, sc.ownLabel)))
}

// keep stores a new scenario, unless the very same is there.
func (s *Store) keep(ctx context.Context, c access.Clearance, sc Scenario, from ...lineage.Input) (Scenario, error) {
	sc.complete(s.Clock.Now())
	sc.AuthorID = cmp.Or(sc.AuthorID, c.PersonID)
	sc.ownLabel = sc.ownLabel.Join(access.Label{Visibility: access.Team})
	digest := sc.digest()
	err := s.DB.Write(ctx, func(tx *db.Tx) error {
		versionID := sc.Document.VersionID
		there, err := document.Heads(ctx, tx, versionID)
		if err != nil {
			return err
		}
		if len(there) == 0 {
			return fault.NotFound("%s has just been deleted.", sc.Document.Name)
		}
		err = tx.QueryRow(ctx, `SELECT id FROM scenarios WHERE version_id = $1 AND digest = $2`, versionID, digest).
			Scan(&sc.ID)
		if !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		err = tx.QueryRow(
			ctx,
			`
			INSERT INTO scenarios (version_id, name, summary, result, digest, earlier_id, author_id, label, made_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING id`,
			versionID,
			sc.Name,
			sc.Summary,
			db.JSON(sc.Result),
			digest,
			sc.EarlierID,
			sc.AuthorID,
			sc.ownLabel,
			sc.Date,
		).Scan(&sc.ID)
		if err != nil {
			return err
		}
		inputs := slices.Concat(lineage.Used(sc.Document.Ref()), sc.inputs, from)
		sc.ownLabel, err = s.Lineage.Add(ctx, tx, lineage.Node{Ref: sc.Ref(), Label: sc.ownLabel}, inputs...)
		if err != nil {
			return err
		}
		return relabel(ctx, tx, sc.Ref(), sc.ownLabel)
	})
	sc.Label = sc.Document.HiddenLabel().Join(sc.ownLabel)
	return sc, err
}
