package transfer

import (
	"context"
	"database/sql"

	"github.com/cabinet/cabinet/internal/app"
	"github.com/cabinet/cabinet/internal/store/people"
)

// ImportTables takes in some tables of an Open Executive database that is open, and nothing else of its folder.
func ImportTables(ctx context.Context, a *app.App, conn *sql.DB, tables ...string) (Report, error) {
	m := &importer{App: a, Report: newReport(openExecutive, ""), ctx: ctx, live: a.Config}
	m.findOwner()
	f := &firm{importer: m, d: &database{m: m, conn: conn, tables: tables, read: map[string]bool{}}, people: map[string]people.Person{}}
	f.tables()
	return m.Report, m.err
}
