package sync

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/document"
)

// name gives a record the first name that no other document has, since people and models ask for documents by name.
// A new file that somebody has already uploaded takes over that document.
func (r *run) name(ctx context.Context, rec *record, path string, data []byte) error {
	for name := range namesFor(r.src.name, path) {
		others, err := r.Documents.Named(ctx, r.keeper.Clearance(), name)
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return err
		}
		others = slices.DeleteFunc(others, func(d document.Document) bool { return d.ID == rec.document || d.Attached })
		rec.name = name
		if len(others) == 0 {
			return nil
		}
		if rec.document != 0 {
			continue
		}
		isUpload, err := r.isUploadOf(ctx, others[0], data)
		if err != nil {
			return err
		}
		if isUpload {
			rec.document = others[0].ID
			return nil
		}
	}
	return nil
}

// namesFor gives "plan.md", then "hr - plan.md" and so on up to the source's name, and then numbers.
func namesFor(source, path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		parts := strings.Split(source+"/"+strings.ReplaceAll(path, `\`, "-"), "/")
		for i := range slices.Backward(parts) {
			if !yield(strings.Join(parts[i:], " - ")) {
				return
			}
		}
		for n := 2; ; n++ {
			if !yield(fmt.Sprintf("%s %d - %s", source, n, parts[len(parts)-1])) {
				return
			}
		}
	}
}

// isUploadOf reports whether a document is this very file, with the source's label and no other source.
func (r *run) isUploadOf(ctx context.Context, d document.Document, data []byte) (bool, error) {
	hasLabel := d.Label.Visibility == r.label.Visibility && d.Label.LocalOnly == r.label.LocalOnly
	if !hasLabel || d.Size != int64(len(data)) {
		return false, nil
	}
	isKept, err := r.isKeptBySource(ctx, d.ID)
	if err != nil || isKept {
		return false, err
	}
	original, err := r.Documents.WithHidden(ctx, r.keeper.Clearance(), d)
	return bytes.Equal(original, data), err
}
