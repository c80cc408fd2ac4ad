package synctest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/text/workbook/workbooktest"
)

const sheetID = "1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms"

// An Address is a link-shared Sheet with a row for each item. As at Google, it redirects, no two
// exports have the same bytes, and one that is no longer shared gives a sign-in page with status 200.
type Address struct {
	*Server
	words map[int]string
}

// NewAddress starts the fake.
func NewAddress(t testing.TB) *Address {
	a := &Address{words: map[int]string{}}
	a.Server = Serve(t, a.handle, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) })
	return a
}

func (a *Address) handle(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method != http.MethodGet:
		a.refuse(w, r, "a source only reads")
	case a.revoked:
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = fmt.Fprint(w, "<!doctype html><title>Sign in</title><p>Use your account to continue.")
	case r.URL.Path == "/d/"+sheetID+"/export":
		http.Redirect(w, r, "/content", http.StatusTemporaryRedirect)
	case r.URL.Path == "/content":
		w.Header().Set("Content-Disposition", `attachment; filename="Pipeline.xlsx"; filename*=UTF-8''Pipeline.xlsx`)
		_, _ = w.Write(a.export())
	default:
		http.NotFound(w, r)
	}
}

func (a *Address) export() []byte {
	var text strings.Builder
	text.WriteString("# Deals\nDeal | Amount\n")
	for _, item := range slices.Sorted(maps.Keys(a.words)) {
		fmt.Fprintf(&text, "%s | %d\n", a.words[item], item)
	}
	return redated(a.t, workbooktest.File(text.String()), a.requests)
}

// redated returns an Office file with the same parts, and times in it that depend on a number.
func redated(t testing.TB, file []byte, number int) []byte {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Error(err)
		return nil
	}
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for _, part := range archive.File {
		if err := writer.Copy(part); err != nil {
			t.Error(err)
		}
	}
	if err := writer.SetComment(time.Unix(int64(number), 0).String()); err != nil || writer.Close() != nil {
		t.Error("the export could not be written")
	}
	return out.Bytes()
}

// Settings implements Remote.
func (a *Address) Settings(name string) map[string]any {
	return map[string]any{
		"sync." + name + ".url": a.URL + "/d/" + sheetID + "/export?format=xlsx",
		"security.allowHosts":   []string{strings.TrimPrefix(a.URL, "http://")},
	}
}

// Secrets implements Remote.
func (*Address) Secrets() []string { return []string{sheetID} }

// Put implements Remote.
func (a *Address) Put(item int, word string) {
	a.Lock()
	defer a.Unlock()
	a.words[item] = word
}

// Remove implements Remote.
func (a *Address) Remove(item int) {
	a.Lock()
	defer a.Unlock()
	delete(a.words, item)
}
