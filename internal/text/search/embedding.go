package search

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

const (
	batchSize = 16
	// quietTime is how often waiting passages are looked for, and how long a
	// conversation must pause before embedding takes the processor from it.
	quietTime    = 5 * time.Second
	longestRetry = 10 * time.Minute
)

// An Embedder turns text into vectors.
type Embedder interface {
	// Model names what makes the vectors. Those of two models do not compare.
	Model() string
	// Prepare does whatever slow work must precede Embed, such as a download.
	Prepare(ctx context.Context) error
	// Allows reports whether the embedder may be given text with the label.
	Allows(ctx context.Context, label access.Label) (bool, error)
	Embed(ctx context.Context, texts []string) ([][]float32, error)
	// Query embeds a question, or returns nil if that cannot be done soon. In a hurry, soon is at once.
	Query(ctx context.Context, text string, hurry bool) []float32
}

// A State is how far searching by meaning has got. The values are public.
type State string

// The states. In all of them, searching by words works.
const (
	Off         State = "off"
	Standby     State = "standby"   // nothing has needed it yet
	Preparing   State = "preparing" // the model is being fetched or checked
	Working     State = "working"
	Ready       State = "ready"
	Unavailable State = "unavailable"
)

// A Status reports on the background embedding.
type Status struct {
	State   State  `json:"state"`
	Model   string `json:"model,omitempty"`
	Pending int    `json:"pending"`
	Detail  string `json:"detail,omitempty"`
}

// A worker is the state of the background embedding in this process.
type worker struct {
	embedder func() Embedder
	wake     chan struct{}

	mu        sync.Mutex
	asked     bool // someone has searched by meaning
	lastTalk  time.Time
	preparing bool
	failed    string // the model that the problem is with
	problem   string
}

func (w *worker) with(fn func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	fn()
}

func (w *worker) rouse() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// Use gives the index its embedder, which is asked for at each use and is nil when off.
// Call it before the index is used.
func (x *Index) Use(embedder func() Embedder) { x.worker.embedder = embedder }

// Status says how far the embedding has got.
func (x *Index) Status(ctx context.Context) (Status, error) {
	e := x.worker.embedder()
	if e == nil {
		return Status{State: Off}, nil
	}
	s := Status{State: Standby, Model: e.Model()}
	if needed, err := x.needed(ctx); err != nil || !needed {
		return s, err
	}
	err := x.db.QueryRow(ctx, `SELECT COUNT(*) FROM search_passages WHERE model < $1 OR model > $1`, s.Model).Scan(&s.Pending)
	const meanwhile = "Passages that wait for their vectors are found by their words."
	x.worker.with(func() {
		switch w := x.worker; {
		case w.failed == s.Model:
			s.State, s.Detail = Unavailable, w.problem+". "+meanwhile
		case w.preparing:
			s.State, s.Detail = Preparing, meanwhile
		case s.Pending > 0:
			s.State, s.Detail = Working, meanwhile
		default:
			s.State = Ready
		}
	})
	return s, err
}

// needed reports whether the model is worth fetching. The library and a first chat alone do not make it so.
func (x *Index) needed(ctx context.Context) (needed bool, err error) {
	x.worker.with(func() { needed = x.worker.asked })
	if needed {
		return true, nil
	}
	err = x.db.QueryRow(ctx, `
		SELECT EXISTS (SELECT 1 FROM search_passages WHERE kind = 'documents' OR model > '')
			OR EXISTS (SELECT 1 FROM search_passages WHERE kind IN ('memory', 'conversations') LIMIT 1 OFFSET 20)`).Scan(&needed)
	return needed, err
}

// KeepEmbedding gives passages their vectors until the context ends. The rows
// say what is left to do, so the work resumes after a restart or a change of model.
func (x *Index) KeepEmbedding(ctx context.Context, log *slog.Logger) {
	var retry time.Duration
	var retryAt time.Time
	for {
		timer, roused := x.clock.NewTimer(quietTime), false
		select {
		case <-timer.Chan():
		case <-x.worker.wake:
			roused = true
		case <-ctx.Done():
		}
		timer.Stop()
		if ctx.Err() != nil {
			return
		}
		e, wait := x.worker.embedder(), false
		x.worker.with(func() {
			wait = e == nil || !roused && x.clock.Since(x.worker.lastTalk) < quietTime ||
				x.worker.failed == e.Model() && x.clock.Now().Before(retryAt)
		})
		if wait {
			continue
		}
		if err := x.EmbedPending(ctx); err != nil && ctx.Err() == nil {
			retry = min(max(2*retry, quietTime), longestRetry)
			retryAt = x.clock.Now().Add(retry)
			log.Warn("search by meaning is unavailable; search by words goes on", "error", err, "retry_in", retry)
		} else {
			retry = 0
		}
	}
}

// EmbedPending embeds every passage that waits, newest first, and returns when none is left.
func (x *Index) EmbedPending(ctx context.Context) (err error) {
	e, w := x.worker.embedder(), x.worker
	if needed, err := x.needed(ctx); err != nil || !needed || e == nil {
		return err
	}
	for more := true; more && e != nil && err == nil; e = w.embedder() {
		more, err = x.embedBatch(ctx, e)
		w.with(func() {
			w.failed = ""
			if err != nil {
				w.failed = e.Model()
				w.problem, _ = fault.Message(err)
			}
		})
	}
	return err
}

type waiting struct {
	changed
	text  string
	label access.Label
}

func (x *Index) nextBatch(ctx context.Context, model string) ([]waiting, error) {
	const from = `SELECT id, kind, label, title, context, body FROM search_passages WHERE `
	scan := func(row db.Row) (p waiting, err error) {
		var title, context, body string
		err = row.Scan(&p.id, &p.kind, &p.label, &title, &context, &body)
		p.text = passageProse(title, context, body)
		return p, err
	}
	batch, err := db.All(ctx, x.db, scan, from+`model = '' ORDER BY id DESC LIMIT $1`, batchSize)
	if err != nil || len(batch) > 0 {
		return batch, err
	}
	return db.All(ctx, x.db, scan, from+`model < $1 OR model > $1 LIMIT $2`, model, batchSize)
}

func (x *Index) embedBatch(ctx context.Context, e Embedder) (more bool, err error) {
	batch, err := x.nextBatch(ctx, e.Model())
	if err != nil {
		return false, err
	}
	// Questions need the model too, so it is prepared even when no passage waits.
	x.worker.with(func() { x.worker.preparing = true })
	err = e.Prepare(ctx)
	x.worker.with(func() { x.worker.preparing = false })
	if err != nil || len(batch) == 0 {
		return false, err
	}
	vectors, err := embedAllowed(ctx, e, batch)
	if err != nil {
		return false, err
	}
	update := `UPDATE search_passages SET model = $2, vector = $3 WHERE id = $1`
	if x.db.Postgres() {
		// Waiting for a row could deadlock with someone's deletion.
		update += ` AND id IN (SELECT id FROM search_passages WHERE id = $1 FOR UPDATE SKIP LOCKED)`
	}
	var done []changed
	err = x.db.Write(ctx, func(tx *db.Tx) error {
		for i, p := range batch {
			var vector any // a passage that was not allowed gets none, and is found by its words
			if vectors[i] != nil {
				vector = []byte(quantise(vectors[i]))
			}
			stored, err := tx.Exec(ctx, update, p.id, e.Model(), vector)
			if err != nil {
				return fmt.Errorf("store a vector: %w", err)
			}
			if stored > 0 {
				done = append(done, p.changed)
			}
		}
		announce(ctx, tx, done)
		return nil
	})
	return len(done) > 0, err
}
