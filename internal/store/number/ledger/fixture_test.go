package ledger_test

import (
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
	"github.com/cabinet/cabinet/internal/store/number/recognise"
	"github.com/cabinet/cabinet/internal/text/extract"
)

var reader = extract.New(extract.Options{})

// file reads a CSV as the company's actuals, or as its budget if it looks like one.
func file(t testing.TB, name, text string) ledger.File {
	t.Helper()
	var content book.Content
	err := reader.UseSheets(t.Context(), name, []byte(text), func(sheets []extract.Sheet) error {
		content = recognise.Read(recognise.File{Name: name, Sheets: sheets, MonthFirst: true})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return ledger.File{
		Name: name, Role: content.Summary().Suggested, Content: &content, Version: 1,
		Label: access.Label{Visibility: access.Leadership}, Arrived: time.Date(2027, 6, 1, 0, 0, 0, 0, time.UTC),
	}
}

func build(entries ledger.Entries, files ...ledger.File) *ledger.Ledger {
	for i := range files {
		files[i].ID = int64(i + 1)
	}
	return ledger.Build(ledger.Books{Entries: entries, Files: files, Company: "Acme Inc.", Currency: "USD"})
}

func of(files ...ledger.File) *ledger.Ledger { return build(ledger.Entries{}, files...) }

func month(text string) book.Month {
	m, _ := book.ParseMonth(text)
	return m
}

// values are expected ones, by "id month" or "id month budget". A value is written as Format does, with * if partial.
type values map[string]string

func (want values) check(t *testing.T, l *ledger.Ledger) {
	t.Helper()
	for key, expected := range want {
		if got := shown(l, key); got != expected {
			t.Errorf("%s = %q, want %q", key, got, expected)
		}
	}
}

func shown(l *ledger.Ledger, key string) string {
	n, v, found := valueAt(l, key)
	switch {
	case !found:
		return ""
	case v.Partial:
		return n.Format(v) + "*"
	}
	return n.Format(v)
}

func valueAt(l *ledger.Ledger, key string) (*ledger.Number, ledger.Value, bool) {
	words := append(strings.Fields(key), "actual")
	n := l.Get(words[0])
	v, found := n.At(month(words[1]), book.Scenario(words[2]))
	return n, v, found
}

func wantNote(t *testing.T, l *ledger.Ledger, key, part string) {
	t.Helper()
	if _, v, _ := valueAt(l, key); !strings.Contains(v.Note(), part) {
		t.Errorf("the note of %s is %q, want it to hold %q", key, v.Note(), part)
	}
}
