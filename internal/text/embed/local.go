package embed

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/errgroup"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/embed/bert"
)

// How long the model stays in memory after each kind of use.
const (
	keepAfterPassages = 5 * time.Second
	keepAfterQuestion = 2 * time.Minute
)

// A local embedder runs the model in this process.
type local struct {
	Options
	folder    string // the user's, or empty for the one that is fetched
	files     []file
	questions memo

	preparing sync.Mutex
	prepared  atomic.Bool
	loaded    atomic.Bool

	mu    sync.Mutex
	model *bert.Model
	users int
	until time.Time
	idle  clockwork.Timer
}

func newLocal(opts Options, folder string) *local {
	return &local{Options: opts, folder: folder, files: publishedFiles()}
}

func (l *local) dir() string {
	return cmp.Or(l.folder, filepath.Join(l.CacheDir, filepath.Base(repository)))
}

// Model implements search.Embedder.
func (l *local) Model() string { return "builtin/" + filepath.Base(l.dir()) }

// Allows implements search.Embedder. Nothing leaves this process.
func (l *local) Allows(context.Context, access.Label) (bool, error) { return true, nil }

// Prepare implements search.Embedder. It fetches whichever files are absent or damaged.
func (l *local) Prepare(ctx context.Context) error {
	l.preparing.Lock()
	defer l.preparing.Unlock()
	if l.prepared.Load() || l.folder != "" {
		return nil
	}
	for _, f := range l.files {
		if err := f.ensure(ctx, l.Settings().Knowledge.HubURL, l.dir()); err != nil {
			return fault.Unavailable("The embedding model could not be fetched (%w). Cabinet will try again; "+
				"offline, set knowledge.modelDir to a folder with the files of %s, or knowledge.embedder to off", err, repository)
		}
	}
	l.prepared.Store(true)
	return nil
}

// Embed implements search.Embedder.
func (l *local) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	return l.encode(ctx, texts, keepAfterPassages)
}

// Query implements search.Embedder. It may read the model from disk, but never waits for a download.
func (l *local) Query(ctx context.Context, text string, hurry bool) []float32 {
	if hurry && !l.loaded.Load() {
		// Whoever asks next will find it loaded.
		go l.Query(context.WithoutCancel(ctx), text, false)
		return nil
	}
	if !l.loaded.Load() && !present(l.dir(), l.files) {
		return nil
	}
	vector, err := l.questions.get(ctx, text, func(ctx context.Context, texts []string) ([][]float32, error) {
		return l.encode(ctx, texts, keepAfterQuestion)
	})
	if err != nil && ctx.Err() == nil {
		l.Log.Warn("a search went by words alone", "error", err)
	}
	return vector
}

func (l *local) encode(ctx context.Context, texts []string, keep time.Duration) ([][]float32, error) {
	model, err := l.acquire()
	if err != nil {
		l.prepared.Store(false)
		return nil, fault.Unavailable("The embedding model cannot be read (%w). Check knowledge.modelDir, or unset it to fetch the model", err)
	}
	defer l.release(keep)
	vectors := make([][]float32, len(texts))
	var group errgroup.Group
	// One processor stays free for the people who are waiting.
	group.SetLimit(min(max(1, runtime.GOMAXPROCS(0)-1), 8))
	for i, text := range texts {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				vectors[i], err = model.Encode(text)
			}
			return err
		})
	}
	return vectors, group.Wait()
}

func (l *local) acquire() (_ *bert.Model, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.model == nil {
		if l.model, err = bert.Load(l.dir()); err != nil {
			return nil, err
		}
		l.loaded.Store(true)
	}
	l.users++
	return l.model, nil
}

func (l *local) release(keep time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.users--
	keep = max(keep, l.Clock.Until(l.until))
	l.until = l.Clock.Now().Add(keep)
	if l.idle == nil {
		l.idle = l.Clock.AfterFunc(keep, l.unload)
	}
	l.idle.Reset(keep)
}

func (l *local) unload() {
	l.mu.Lock()
	idle := l.model != nil && l.users == 0 && !l.Clock.Now().Before(l.until)
	if idle {
		l.model.Close()
		l.model = nil
		l.loaded.Store(false)
	}
	l.mu.Unlock()
	if idle {
		// The first collection only retires the model's pool of buffers.
		runtime.GC()
		debug.FreeOSMemory()
	}
}
