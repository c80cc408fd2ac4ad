package address

import (
	"net/url"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/fetch"
	"github.com/cabinet/cabinet/internal/work/sync/feed"
)

func TestAShareLinkBecomesItsDownload(t *testing.T) {
	const docs = "https://docs.google.com"
	for link, want := range map[string]string{
		docs + "/spreadsheets/d/ID/edit?usp=sharing#gid=0":    docs + "/spreadsheets/d/ID/export?format=xlsx",
		docs + "/spreadsheets/u/1/d/ID":                       docs + "/spreadsheets/d/ID/export?format=xlsx",
		docs + "/spreadsheets/d/ID/export?format=csv&gid=7":   docs + "/spreadsheets/d/ID/export?format=csv&gid=7",
		docs + "/spreadsheets/d/e/2PACX/pubhtml":              docs + "/spreadsheets/d/e/2PACX/pub?output=xlsx",
		docs + "/document/d/ID/edit":                          docs + "/document/d/ID/export?format=docx",
		"https://drive.google.com/file/d/ID/view":             "https://drive.google.com/uc?export=download&id=ID",
		"https://www.dropbox.com/scl/fi/a/b.csv?rlkey=k&dl=0": "https://www.dropbox.com/scl/fi/a/b.csv?dl=1&rlkey=k",
		"https://example.com/spreadsheets/d/ID/edit":          "https://example.com/spreadsheets/d/ID/edit",
	} {
		parsed, _ := url.Parse(link)
		if got, _ := downloadOf(*parsed); got.String() != want {
			t.Errorf("%s gives %s, want %s", link, &got, want)
		}
	}
}

func TestThePrivatePartOfAnAddressIsNeverAName(t *testing.T) {
	for path, want := range map[string]string{
		"/files/pnl-2026-10.csv":                    "pnl-2026-10.csv",
		"/x/kQzRtYpLmNbVcXaSdF.csv":                 "sheet.csv",
		"/3f2b8c1e-9d4a-4c7b-8e21-5a6f0d9c3b17.csv": "sheet.csv",
		"/export": "sheet.csv",
	} {
		s := source{Setup: feed.Setup{Name: "sheet"}, address: &url.URL{Path: path}}
		if got := s.nameOf(fetch.Page{ContentType: "text/csv; charset=utf-8", Body: []byte("a,b")}); got != want {
			t.Errorf("%s is named %s, want %s", path, got, want)
		}
	}
}

func TestAPageChangesOnlyWithItsText(t *testing.T) {
	stamp := func(nonce, text string) string {
		return stampOf(t.Context(), "page.html", []byte(`<html><script nonce="`+nonce+`"></script><p>`+text+`</p></html>`))
	}
	if stamp("1", "Prices") != stamp("2", "Prices") || stamp("1", "Prices") == stamp("1", "New prices") {
		t.Error("the stamp does not follow the text")
	}
}
