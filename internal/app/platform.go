package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gofrs/flock"

	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/event"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/search"
)

// ErrBusy means that another process has the workspace's SQLite database.
var ErrBusy = errors.New("another Cabinet is using this workspace")

func (a *App) wirePlatform(ctx context.Context) (err error) {
	a.Settings, a.Bus = a.Config.Current, new(event.Bus)
	if err := a.openDatabase(ctx); err != nil {
		return err
	}
	a.onClose(a.DB.Close)
	a.Lineage = lineage.New(a.DB, a.Log)
	a.Audit, a.Sources, a.Index = audit.New(a.DB, a.Clock, a.Log), source.NewStore(a.DB, a.Lineage), search.New(a.DB, a.Clock)
	if a.Queue, err = queue.New(a.DB, a.Bus, a.Clock, a.Log); err != nil {
		return err
	}
	a.Queue.Tend("lineage", a.Lineage.Resume)
	if a.DB.Postgres() {
		a.Queue.Tend("scrub", func(ctx context.Context) (time.Time, error) { return time.Time{}, a.DB.Rewrite(ctx, a.Clock.Now()) })
	}
	return nil
}

func (a *App) openDatabase(ctx context.Context) (err error) {
	if url := a.Settings().Database.URL; url != "" {
		a.DB, err = db.OpenPostgres(ctx, url)
		return err
	}
	lock := flock.New(a.Config.Path("cabinet.lock"), flock.SetPermissions(0o600))
	if mine, err := lock.TryLock(); err != nil {
		return fmt.Errorf("lock the workspace: %w", err)
	} else if !mine {
		return fault.Conflict("%w (%s). Stop it with `cabinet stop`, or set DATABASE_URL to run several on PostgreSQL.", ErrBusy, a.Config.Home())
	}
	a.onClose(lock.Unlock)
	a.DB, err = db.OpenSQLite(ctx, a.Config.Path("cabinet.db"))
	return err
}
