// Package web lets agents search the web and read its pages. Everything that it
// returns is a tainted source, inside a wrapper that the content cannot close.
package web

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fetch"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/disclosure"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/tool"
)

const (
	searchTimeout = 15 * time.Second
	maxTitle      = 200
)

// A PDFReader returns the text of a PDF, or a fault that says why it has none.
type PDFReader func(ctx context.Context, data []byte) (string, error)

// A Web holds the two web tools.
type Web struct {
	settings func() *config.Settings
	pages    *fetch.Client
	services *http.Client // for the search service, whose address the owner chose
	readPDF  PDFReader
	clock    clockwork.Clock
	// Ordinary returns the words that a query may share with the company's material, since they are nobody's name.
	Ordinary func() disclosure.Vocabulary
}

// New returns the web tools.
func New(settings func() *config.Settings, readPDF PDFReader, clock clockwork.Clock) *Web {
	return &Web{
		settings: settings, readPDF: readPDF, clock: clock,
		Ordinary: func() disclosure.Vocabulary { return nil },
		pages:    fetch.New(func() []string { return settings().Security.AllowHosts }),
		services: &http.Client{
			Timeout: searchTimeout,
			// A redirect would carry the key's header to wherever it points.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

// Tools returns search_web and fetch_url.
func (w *Web) Tools() []tool.Tool {
	return []tool.Tool{
		tool.Planned("search_web", "Search the public web. Keep private facts out of the query.", w.planSearch, w.search).For(tool.Staff),
		tool.Planned("fetch_url", "Read a web page or an online PDF. Copy the address exactly as it was given to you.", planFetch, w.fetch).For(tool.Staff),
	}
}

func webSource(title, address, text string) source.Source {
	title = untrusted.Cut(strings.Join(strings.Fields(untrusted.Screen(title)), " "), maxTitle)
	return source.Source{Kind: source.Web, Title: title, URL: address, Text: untrusted.Wrap(untrusted.Web, text), Label: access.Outside()}
}
