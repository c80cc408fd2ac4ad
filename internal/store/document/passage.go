package document

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/search"
)

// The search index is held in memory, where a few exports of a ledger would outweigh all of a company's prose.
const (
	// maxSearched is for one file, and more than a text file can have. A passage counts for its text and for passageBytes.
	maxSearched  = 96 << 20
	passageBytes = 250
	// sheetPassages is for all spreadsheets together, though each may have leastPassages.
	sheetPassages = 80_000
	leastPassages = 2000
)

// roomFor returns how many passages an upload may have.
func (s *Store) roomFor(ctx context.Context, u Upload, content *extract.Document) (int, error) {
	if !extract.IsSpreadsheet(content.Format) {
		return math.MaxInt, nil
	}
	var used int
	err := s.db.QueryRow(ctx, `
		SELECT COALESCE(SUM(v.passages), 0) FROM documents d JOIN document_versions v ON v.document_id = d.id AND v.version = d.version
		WHERE v.format IN ('csv', 'xlsx', 'xls', 'xlsb', 'ods', 'ofx') AND v.passages > $1 AND d.name_key <> $2`, leastPassages, keyOf(cmp.Or(u.Replaces, u.Name))).Scan(&used)
	if err != nil {
		return 0, fmt.Errorf("count the spreadsheets' passages: %w", err)
	}
	return max(leastPassages, sheetPassages-used), nil
}

// passagesOf cuts a document for search, as far as there is room. The notice says where it stopped, if it did.
func passagesOf(content *extract.Document, room int) (passages []search.Item, notices []string) {
	var splitter search.Splitter
	size := 0
	for _, part := range content.Parts {
		more := splitter.Split(search.Item{Kind: search.Documents, Location: part.Location, Text: part.Alone()})
		if size > maxSearched || len(passages)+len(more) > room {
			notices = []string{fmt.Sprintf("Search covers only what comes before %s (page %d): its limits are 96 MiB of passages for a file, and 80,000 passages for "+
				"all large spreadsheets. Queries and reading reach every row and page. To search the rest, upload it in files of under 1 MB.",
				cmp.Or(part.Location, "its last part"), part.Page)}
			break
		}
		for _, p := range more {
			passages, size = append(passages, p), size+len(p.Text)+passageBytes
		}
	}
	unread := ""
	if len(content.Unread) > 0 {
		// Whoever gets only a passage must still learn that the file says more.
		unread = fmt.Sprintf("\n[Pages of this file that were not read: %.80s]", extract.Runs(content.Unread))
	}
	for i := range passages {
		passages[i].Text += unread
		// Text above the first heading, or in a file with none, is placed by its order.
		passages[i].Location = cmp.Or(passages[i].Location, fmt.Sprint("passage ", i+1))
	}
	return passages, notices
}
