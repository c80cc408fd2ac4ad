package search_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/search"
)

// A thesaurus embeds a text by the topics that it mentions.
type thesaurus struct {
	name              string
	topics            []string
	embedded, queries int
	failAfter         int
}

func (e *thesaurus) Allows(context.Context, access.Label) (bool, error) { return true, nil }

func (e *thesaurus) Model() string                 { return e.name }
func (e *thesaurus) Prepare(context.Context) error { return nil }

func (e *thesaurus) Embed(_ context.Context, texts []string) (vectors [][]float32, err error) {
	if e.failAfter > 0 && e.embedded >= e.failAfter {
		return nil, fault.Unavailable("The line is down")
	}
	for _, text := range texts {
		vectors = append(vectors, e.vector(text))
		e.embedded++
	}
	return vectors, nil
}

func (e *thesaurus) Query(_ context.Context, text string, _ bool) []float32 {
	e.queries++
	return e.vector(text)
}

func (e *thesaurus) vector(text string) []float32 {
	vector := make([]float32, len(e.topics))
	for i, topic := range e.topics {
		for word := range strings.FieldsSeq(topic) {
			vector[i] += float32(strings.Count(text, word))
		}
	}
	return vector
}

func indexWith(d *db.DB, e *thesaurus) *search.Index {
	x := search.New(d, clockwork.NewFakeClock())
	x.Use(func() search.Embedder { return e })
	return x
}

func wantStatus(t *testing.T, x *search.Index, state search.State, pending int) {
	t.Helper()
	if s, err := x.Status(t.Context()); err != nil || s.State != state || s.Pending != pending {
		t.Fatalf("status %+v (%v), want %s with %d pending", s, err, state, pending)
	}
}

func embedAll(t *testing.T, x *search.Index) {
	t.Helper()
	if err := x.EmbedPending(t.Context()); err != nil {
		t.Fatal(err)
	}
	wantStatus(t, x, search.Ready, 0)
}

func TestEmbeddingResumesAndFollowsTheModel(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		e := &thesaurus{name: "one", topics: []string{"money cash", "staff people"}, failAfter: 16}
		x, money := indexWith(d, e), search.Query{Text: "money"}
		add(t, d, x, doc("cash", "cash is short"))
		for i := range 19 {
			add(t, d, x, doc(fmt.Sprint(i), "our staff"))
		}
		wantStatus(t, x, search.Working, 20)
		if x.EmbedPending(t.Context()) == nil {
			t.Fatal("the failure was not reported")
		}
		wantStatus(t, x, search.Unavailable, 4)
		wantOrigins(t, find(t, x, owner, search.Query{Text: "cash"}), "cash")
		wantOrigins(t, find(t, x, owner, money))

		e.failAfter = 0
		embedAll(t, indexWith(d, e))
		if e.embedded != 20 {
			t.Errorf("embedded %d passages of 20", e.embedded)
		}
		wantOrigins(t, find(t, x, owner, money), "cash")
		wantOrigins(t, find(t, x, owner, search.Query{Text: "money", Mode: search.Words}))

		*e = thesaurus{name: "two", topics: []string{"staff", "money short"}}
		wantStatus(t, x, search.Working, 20)
		wantOrigins(t, find(t, x, owner, money))
		embedAll(t, x)
		wantOrigins(t, find(t, x, owner, search.Query{Text: "money", Mode: search.Meaning}), "cash")
	})
}

func TestNothingIsEmbeddedBeforeItIsNeeded(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		e := &thesaurus{name: "one", topics: []string{"money cash"}}
		x, guide := indexWith(d, e), doc("guide", "cash")
		guide.Kind = search.Library
		add(t, d, x, guide)
		find(t, x, owner, search.Query{Text: "money", Mode: search.Quick})
		if err := x.EmbedPending(t.Context()); err != nil || e.embedded+e.queries != 0 {
			t.Fatalf("%+v, %v", e, err)
		}
		wantStatus(t, x, search.Standby, 0)
		for range 100 {
			add(t, d, x, doc("many", "cash"))
		}
		embedAll(t, x)
		wantOrigins(t, find(t, x, owner, search.Query{Text: "money", Mode: search.Quick, K: 2}), "guide", "many")
	})
}
