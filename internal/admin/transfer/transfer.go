// Package transfer moves data in from Open Wren and Open Executive, and out as
// plain files. An import only reads its source, can be interrupted
// and repeated, and keeps whatever the workspace already has.
package transfer

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/cabinet/cabinet/internal/app"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/alert"
)

// A Report says what was moved and what was not.
type Report struct {
	Format  string     `json:"format"`
	Path    string     `json:"path"`
	DryRun  bool       `json:"dry_run"`
	Counts  []Count    `json:"counts"`
	LeftOut []Omission `json:"left_out"`
	Notes   []string   `json:"notes"`
}

// A Count counts one kind of thing.
type Count struct {
	What  string `json:"what"`
	Moved int    `json:"moved"`
	Known int    `json:"known"` // it was here already
}

// An Omission is something that was not moved.
type Omission struct {
	What string `json:"what"`
	Why  string `json:"why"`
}

func newReport(format, path string) Report {
	return Report{Format: format, Path: path, Counts: []Count{}, LeftOut: []Omission{}, Notes: []string{}}
}

func (r *Report) count(kind string) *Count {
	for i := range r.Counts {
		if r.Counts[i].What == kind {
			return &r.Counts[i]
		}
	}
	r.Counts = append(r.Counts, Count{What: kind})
	return &r.Counts[len(r.Counts)-1]
}

func (r *Report) leave(what, why string) { r.LeftOut = append(r.LeftOut, Omission{what, why}) }

func (r *Report) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// An importer is one run of an import. After an error that is not about one item, its methods do nothing.
type importer struct {
	*app.App // a scratch copy in a dry run
	Report
	ctx   context.Context
	live  *config.Store // the real workspace
	from  *folder
	owner people.Person
	err   error
}

// Import takes in the folder at path. A dry run does all of it on a scratch copy of the workspace.
func Import(ctx context.Context, a *app.App, path string, dryRun bool) (_ Report, err error) {
	src, err := Recognise(path, a.Config.Home())
	if err != nil {
		return Report{}, err
	}
	scratch, err := os.MkdirTemp(a.Config.Path("cache"), "import-")
	if err != nil {
		return Report{}, err
	}
	defer os.RemoveAll(scratch)
	m := &importer{App: a, Report: newReport(src.Format, src.Path), ctx: alert.OldNews(ctx), live: a.Config}
	m.DryRun = dryRun
	if dryRun {
		if m.App, err = rehearsal(ctx, a, filepath.Join(scratch, "workspace")); err != nil {
			return Report{}, err
		}
		defer func() { err = errors.Join(err, m.Close(ctx)) }()
		if a.DB.Postgres() {
			m.note("With PostgreSQL, a dry run counts as though the workspace were empty.")
		}
	}
	if m.from, err = openFolder(src.Path, scratch); err != nil {
		return Report{}, err
	}
	defer m.from.root.Close()
	m.findOwner()
	if src.Format == openExecutive {
		m.executive()
	} else {
		m.wren()
	}
	if m.err != nil {
		return m.Report, m.err
	}
	// This write also brings all earlier ones to the disk.
	return m.Report, m.DB.Write(ctx, func(tx *db.Tx) error {
		m.Audit.RecordTx(ctx, tx, audit.Event{Type: "import", Actor: m.owner.Name, Summary: "Imported from " + src.Format, Details: map[string]any{"counts": m.Counts}})
		return nil
	})
}

// rehearsal opens a copy of the workspace that is never started.
func rehearsal(ctx context.Context, a *app.App, home string) (*app.App, error) {
	if err := os.MkdirAll(filepath.Join(home, "company"), 0o700); err != nil {
		return nil, err
	}
	if !a.DB.Postgres() {
		for name, from := range map[string]string{
			config.FileName: a.Config.Path(config.FileName), config.EnvName: a.Config.Path(config.EnvName), profilePath: a.Config.ProfilePath(),
		} {
			data, err := os.ReadFile(from)
			if err == nil {
				err = config.WriteFile(filepath.Join(home, name), data)
			}
			if err != nil && !errors.Is(err, os.ErrNotExist) {
				return nil, err
			}
		}
		if err := a.DB.Snapshot(ctx, filepath.Join(home, "cabinet.db")); err != nil {
			return nil, err
		}
	}
	store, err := config.Open(home, nil)
	if err == nil && store.ProfilePath() != store.Path(profilePath) {
		err = store.Set("profilePath", profilePath) // or the trial would write the real profile
	}
	if err != nil {
		return nil, err
	}
	if store.Current().Database.URL != "" {
		return nil, fault.Conflict("The settings name a database that the server is not using yet. Restart it first.")
	}
	if compiled := a.Config.Path("cache", "compiled"); os.MkdirAll(compiled, 0o700) == nil {
		_ = os.Symlink(compiled, store.Path("cache", "compiled")) // without it, the PDF reader is only slower to start
	}
	return app.Open(ctx, app.Options{Config: store, Clock: a.Clock, Temporary: true})
}

func (m *importer) findOwner() {
	if m.err == nil {
		m.owner, m.err = m.People.Owner(m.ctx)
	}
}

// errKnown says that the workspace has the thing already.
var errKnown = errors.New("known")

// errKept is why something that differs from what the workspace has is left out.
var errKept = fault.Conflict("The workspace has its own, which is kept.")

// settle counts one thing, or lists it as left out, and reports whether it was moved.
func (m *importer) settle(kind, what string, err error) bool {
	switch why, meant := fault.Message(err); {
	case err == nil:
		m.count(kind).Moved++
	case errors.Is(err, errKnown):
		m.count(kind).Known++
	case meant:
		m.leave(what, why)
	case m.err == nil:
		m.err = fmt.Errorf("import %s: %w", what, err)
	}
	return err == nil
}

// digest identifies something by what it is and not by where it lies, so that a moved source is still recognised.
func digest(parts ...any) string {
	sum := sha256.New()
	for _, part := range parts {
		if data, ok := part.([]byte); ok {
			part = sha256.Sum256(data)
		}
		fmt.Fprintf(sum, "%v\x00", part)
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// recall returns errKnown, and what it became, for something that was imported before.
func (m *importer) recall(q db.Querier, key string) (target string, err error) {
	if m.err != nil {
		return "", m.err
	}
	switch err = q.QueryRow(m.ctx, `SELECT target FROM imported WHERE digest = $1`, key).Scan(&target); {
	case err == nil:
		return target, errKnown
	case errors.Is(err, sql.ErrNoRows):
		return "", nil
	}
	return "", err
}

func (m *importer) remember(tx *db.Tx, key, target string) error {
	_, err := tx.Exec(m.ctx, `INSERT INTO imported (digest, target) VALUES ($1, $2) ON CONFLICT DO NOTHING`, key, target)
	return err
}

func (m *importer) write(fn func(*db.Tx) error) error {
	if m.err != nil {
		return m.err
	}
	return m.DB.WriteLocked(m.ctx, "import", fn)
}

// once stores something unless it was imported before, and returns the id that it has here, or 0.
func (m *importer) once(kind, what, key string, store func(*db.Tx) (int64, error)) (id int64, moved bool) {
	err := m.write(func(tx *db.Tx) error {
		target, err := m.recall(tx, key)
		if err != nil {
			_, _ = fmt.Sscan(target, &id) // it stays 0 without a target
			return err
		}
		if id, err = store(tx); err != nil {
			return err
		}
		return m.remember(tx, key, fmt.Sprint(id))
	})
	if err != nil && !errors.Is(err, errKnown) {
		id = 0
	}
	return id, m.settle(kind, what, err)
}

// onceOutside is once for what makes its own transaction or none. store must know its own work when it meets it again.
func (m *importer) onceOutside(kind, what, key string, store func() error) {
	_, err := m.recall(m.DB, key)
	if err == nil {
		if err = store(); err == nil {
			err = m.write(func(tx *db.Tx) error { return m.remember(tx, key, "") })
		}
	}
	m.settle(kind, what, err)
}
