package shelf

import (
	"context"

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

// keep remembers a file that has been read. A nil file stands for one that is too large.
func (s *Shelf) keep(key version, file *figure.File) {
	size := 100 // for the file itself
	if file != nil {
		size += file.Len()
	}
	s.kept.Put(key, file, size, keptFacts)
}

// Forget drops what has been read of a document that has changed. It is a document.Listener.
func (s *Shelf) Forget(_ context.Context, tx *db.Tx, change document.Change) error {
	isOfDocument := func(key version) bool { return key.document == change.Document.ID }
	tx.AfterCommit(func() { s.kept.Drop(isOfDocument) })
	return nil
}
