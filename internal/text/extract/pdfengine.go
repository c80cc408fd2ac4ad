package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/gofrs/flock"
	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

var errEngine = errors.New("start the PDF engine")

// pdfMemoryPages caps one PDF's sandbox at 1 GiB, in WebAssembly pages.
const pdfMemoryPages = 1 << 14

// A pdfEngine is PDFium compiled from WebAssembly. Each file gets a sandbox of its own, which sees no files.
type pdfEngine struct {
	cacheDir string
	alive    func() // set in a helper, which calls it after each page

	mu    sync.Mutex
	pool  pdfium.Pool
	cache wazero.CompilationCache
}

func (e *pdfEngine) instance(ctx context.Context) (pdfium.Pdfium, error) {
	pool, err := e.load()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errEngine, err)
	}
	instance, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errEngine, err)
	}
	return instance, nil
}

func (e *pdfEngine) load() (pdfium.Pool, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.pool != nil {
		return e.pool, nil
	}
	config := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(pdfMemoryPages).
		WithCloseOnContextDone(e.alive == nil)
	if e.cacheDir != "" && e.cache == nil {
		// A folder that cannot be written only makes loading slower.
		e.cache, _ = wazero.NewCompilationCacheWithDir(e.cacheDir)
	}
	if e.cache != nil {
		config = config.WithCompilationCache(e.cache)
		// Files that arrive together wait for one compilation.
		if lock := flock.New(filepath.Join(e.cacheDir, "lock")); lock.Lock() == nil {
			defer lock.Close()
		}
	}
	var err error
	e.pool, err = webassembly.Init(webassembly.Config{
		Context:  experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0)),
		MaxTotal: -1, RuntimeConfig: config, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
	})
	return e.pool, err
}

func (e *pdfEngine) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.pool != nil {
		_ = e.pool.Close()
	}
	if e.cache != nil {
		_ = e.cache.Close(context.Background())
	}
	e.pool, e.cache = nil, nil
}
