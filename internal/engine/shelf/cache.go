package shelf

import (
	"context"
	"slices"
	"sync"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/document"
)

// keptFacts bounds the cache, at about a kilobyte for each fact.
const keptFacts = 30_000

// A version is the key of a file that has been read. Readers of another level may see other parts of it.
type version struct {
	document, number int64
	label            access.Label
	level            access.Level
}

// A cache keeps the files that were used last. A nil file stands for one that is too large.
type cache struct {
	mu      sync.Mutex
	entries []entry // the last used comes last
}

type entry struct {
	key  version
	file *figure.File
}

func (e entry) size() int {
	const overhead = 100
	if e.file == nil {
		return overhead
	}
	return overhead + e.file.Len()
}

func (c *cache) get(key version) (*figure.File, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.entries, func(e entry) bool { return e.key == key })
	if i < 0 {
		return nil, false
	}
	found := c.entries[i]
	c.entries = append(slices.Delete(c.entries, i, i+1), found)
	return found.file, true
}

func (c *cache) put(key version, file *figure.File) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries = append(c.entries, entry{key, file})
	size := 0
	for i, e := range slices.Backward(c.entries) {
		size += e.size()
		if size > keptFacts {
			c.entries = slices.Delete(c.entries, 0, i+1)
			return
		}
	}
}

// Forget drops what has been read of a document that has changed. It is a document.Listener.
func (s *Shelf) Forget(_ context.Context, tx *db.Tx, change document.Change) error {
	isOfDocument := func(e entry) bool { return e.key.document == change.Document.ID }
	tx.AfterCommit(func() {
		s.kept.mu.Lock()
		defer s.kept.mu.Unlock()
		s.kept.entries = slices.DeleteFunc(s.kept.entries, isOfDocument)
	})
	return nil
}
