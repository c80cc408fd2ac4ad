package document_test

import (
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/document"
)

func TestLargeSpreadsheetsShareTheRoomInTheIndex(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		ledger := []byte("note,n\n" + strings.Repeat(strings.Repeat("x", 500)+",1\n", 2100) + "zeppelin,1\n")
		must(f.Put(f.ctx, owner, document.Upload{Name: "old.csv", Data: []byte("a,b\n1,2\n")}))
		want(t, f.db.Write(f.ctx, func(tx *db.Tx) error {
			_, err := tx.Exec(f.ctx, `UPDATE document_versions SET passages = 80000`)
			return err
		}), nil)

		cut := must(f.Put(f.ctx, owner, document.Upload{Name: "new.csv", Data: ledger}))
		want(t, cut.Passages, 2000)
		want(t, strings.Contains(strings.Join(cut.Notices, ""), "Search covers only what comes before A2002"), true)
		want(t, strings.Contains(must(f.Text(f.ctx, owner, cut.Document)), "zeppelin"), true)

		want(t, f.Delete(f.ctx, owner, must(f.Get(f.ctx, owner, "old.csv")).ID), nil)
		whole := must(f.Put(f.ctx, owner, document.Upload{Name: "new.csv", Data: ledger}))
		want(t, whole.Passages, 2100)
		want(t, len(whole.Notices), 0)
	})
}
