package extract

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"
	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

var errEngine = errors.New("run the PDF engine")

// pdfMemoryPages caps one PDF's sandbox at 1 GiB, in WebAssembly pages.
const pdfMemoryPages = 1 << 14

// A pdfEngine is PDFium compiled from WebAssembly. It runs in a sandbox, which sees no files.
type pdfEngine struct {
	pdfium.Pool
	cache wazero.CompilationCache
}

func startPDFEngine(cacheDir string) (engine pdfEngine, err error) {
	config := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(pdfMemoryPages)
	if cacheDir != "" {
		// A folder that cannot be written only makes loading slower.
		engine.cache, _ = wazero.NewCompilationCacheWithDir(cacheDir)
	}
	if engine.cache != nil {
		config = config.WithCompilationCache(engine.cache)
		// Files that arrive together wait for one compilation.
		lock := flock.New(filepath.Join(cacheDir, "lock"))
		if lock.Lock() == nil {
			defer lock.Close()
		}
	}
	engine.Pool, err = webassembly.Init(webassembly.Config{
		Context:  experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0)),
		MaxTotal: -1, RuntimeConfig: config, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
	})
	return engine, err
}

func (e pdfEngine) close() {
	_ = e.Close()
	if e.cache != nil {
		_ = e.cache.Close(context.Background())
	}
}
