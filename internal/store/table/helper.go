package table

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/apart"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// queryJob runs one query. SQLite has no bound on a statement's memory,
// and a few nested subqueries can make it take gigabytes before it reads a row.
var queryJob = &apart.Job[request, result]{Name: "query", Memory: 256 << 20, Work: runQuery}

var errTooComplex = fault.TooLarge("The query needs more than the limit of 256 MiB of memory and was stopped. Nest fewer subqueries, or work in steps.")

type request struct{ Path, Query string }

// RunHelper does a helper's work and exits, if this process was started as one. Call it first in main.
func RunHelper() { queryJob.Serve() }

// execute runs a query on the tables that were loaded into a file, for a limited time.
func (s *Store) execute(ctx context.Context, asked request) (result, error) {
	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	defer s.clock.AfterFunc(maxTime, cancel).Stop()
	out, err := queryJob.Run(limited, asked)
	switch {
	case err == nil || ctx.Err() != nil:
		return out, ctx.Err()
	case limited.Err() != nil:
		return out, fault.TooLarge("The query ran for more than %v and was stopped. Join on a column, and give any recursion an end.", maxTime)
	case errors.Is(err, apart.ErrDied) || strings.Contains(err.Error(), "out of memory"):
		return out, errTooComplex
	}
	return out, err
}

func runQuery(ctx context.Context, asked request, send func(result)) error {
	conn, release, err := connect(ctx, asked.Path)
	if err != nil {
		return fmt.Errorf("open a database for a query: %w", err)
	}
	defer release()
	out, err := run(ctx, conn, asked.Query)
	send(out)
	return err
}
