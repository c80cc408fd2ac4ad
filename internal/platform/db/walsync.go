package db

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
)

// A walSyncer flushes SQLite's write-ahead log to disk. That is all that
// synchronous=FULL adds to NORMAL, but SQLite does it while holding the write
// lock; here the next transaction runs meanwhile and commits share one flush.
type walSyncer struct {
	path    string
	commits atomic.Uint64
	mu      sync.Mutex
	flushed uint64
}

// sync returns once every commit made before the call is on disk.
func (w *walSyncer) sync() error {
	mine := w.commits.Add(1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.flushed >= mine {
		return nil
	}
	covered := w.commits.Load()
	// SQLite holds no lock on this file, so closing it here releases none.
	log, err := os.OpenFile(w.path, os.O_RDWR, 0)
	if err == nil {
		err = errors.Join(flush(log), log.Close())
	}
	if err != nil {
		return fmt.Errorf("flush the database to disk: %w", err)
	}
	w.flushed = covered
	return nil
}
