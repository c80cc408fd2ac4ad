// Package doctor examines a workspace and gives the remedy for each fault. It
// alters no setting or record, spends nothing, and works when the server cannot start.
package doctor

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/cabinet/cabinet/internal/platform/config"
)

// A Level says how much a finding matters.
type Level string

// The levels. A warning limits what Cabinet can do; a failure stops something that is set up.
const (
	OK   Level = "ok"
	Warn Level = "warn"
	Fail Level = "fail"
)

// A Finding is the result of one check.
type Finding struct {
	Check  string `json:"check"`
	Level  Level  `json:"status"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// Options say what to examine.
type Options struct {
	Store   *config.Store  // its settings may be broken
	Running bool           // a server is up, so its port is rightly taken
	Health  map[string]any // what that server's /health says
	Offline bool           // ask no model provider or chat service
	Now     time.Time
}

type exam struct {
	Options
	settings *config.Settings
	http     *http.Client
}

// Examine runs every check, side by side.
func Examine(ctx context.Context, o Options) []Finding {
	e := exam{o, o.Store.Current(), &http.Client{
		Timeout: 10 * time.Second,
		// A redirect would carry a key to another address.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	checks := []func(context.Context) []Finding{e.files, e.programs}
	if e.settings != nil {
		checks = []func(context.Context) []Finding{e.files, e.agents, e.profile, e.server, e.database, e.models, e.channels,
			e.sources, e.tools, e.programs, e.live}
	}
	found := make([][]Finding, len(checks))
	var wg sync.WaitGroup
	for i, check := range checks {
		wg.Go(func() { found[i] = check(ctx) })
	}
	wg.Wait()
	return slices.Concat(found...)
}

func ok(check, format string, args ...any) Finding {
	return Finding{Check: check, Level: OK, Detail: fmt.Sprintf(format, args...)}
}
