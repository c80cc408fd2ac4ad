package search

import (
	"testing"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
)

func TestChatsNeitherDisturbDocumentsNorLoadOtherChats(t *testing.T) {
	d, ctx := dbtest.SQLite(t), t.Context()
	x := New(d, clockwork.NewFakeClock())
	read := func(of scope) *mirror {
		m, err := x.mirror(ctx, of)
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
	documents := read(scope{kind: Documents}).shelf
	for i := range 150 {
		message := Item{Origin: []string{"a", "b", "c"}[i%3], Text: "hello", Label: access.Label{Visibility: access.Team}}
		if err := d.Write(ctx, func(tx *db.Tx) error { return x.AddMessage(ctx, tx, message) }); err != nil {
			t.Fatal(err)
		}
	}
	if m := read(scope{kind: Documents}); m.shelf != documents || m.revision != 0 {
		t.Errorf("the documents were read again, at revision %d", m.revision)
	}
	if n := len(read(scope{kind: Conversations, origin: "a"}).shelf.entries); n != 50 {
		t.Errorf("%d messages were read for a chat of 50", n)
	}
	x.release(scope{kind: Documents})
	if read(scope{kind: Documents}).shelf == documents || len(x.mirrors) != 2 {
		t.Error("the documents were not released on their own")
	}
}
