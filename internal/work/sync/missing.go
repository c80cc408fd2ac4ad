package sync

import (
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/work/sync/feed"
)

// missing holds the records of the files that a listing lacks. Each has gone, or has been renamed.
type missing struct {
	byID, byTrace map[string]*record
	byDigest      map[string][]*record
}

func missingFrom(listing feed.Listing, records map[string]*record) *missing {
	listed := make(map[string]bool, len(listing.Files))
	for _, f := range listing.Files {
		listed[f.ID] = true
	}
	m := &missing{byID: map[string]*record{}, byTrace: map[string]*record{}, byDigest: map[string][]*record{}}
	for id, rec := range records {
		hides := func(folder feed.File) bool { return folder.Path == "" || strings.HasPrefix(rec.path, folder.Path+"/") }
		if listed[id] || slices.ContainsFunc(listing.Unlisted, hides) {
			continue
		}
		m.byID[id], m.byTrace[rec.trace] = rec, rec
		m.byDigest[rec.digest] = append(m.byDigest[rec.digest], rec)
	}
	delete(m.byTrace, "")
	return m
}

// renamedTo returns the missing file that a new one is, by its trace or else by its content.
func (m *missing) renamedTo(f feed.File, digest string) *record {
	for _, rec := range append([]*record{m.byTrace[f.Trace]}, m.byDigest[digest]...) {
		if rec != nil && m.byID[rec.id] != nil {
			return rec
		}
	}
	return nil
}

func (m *missing) found(rec *record) { delete(m.byID, rec.id) }

// present returns those whose documents are still in search.
func (m *missing) present() (records []*record) {
	for _, rec := range m.byID {
		if rec.document != 0 && !rec.gone {
			records = append(records, rec)
		}
	}
	return records
}
