package web

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"mime"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/fetch"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/tool"
)

const (
	accept       = "text/markdown, text/html;q=0.9, application/pdf;q=0.8, */*;q=0.5"
	maxShown     = 40_000
	maxTextBytes = 3 << 20
	maxPDFBytes  = 20 << 20
	pdfType      = "application/pdf"
)

type fetchArgs struct {
	URL    string `json:"url"`
	Offset int    `json:"offset,omitempty" doc:"Where to go on, as an earlier result gave it."`
}

// An address that a model composes can carry data to whoever wrote a page that it has read.
func planFetch(_ context.Context, c tool.Caller, args fetchArgs) (tool.Plan, error) {
	u, err := fetch.Parse(args.URL)
	if err != nil {
		return tool.Plan{}, err
	}
	plan := tool.Plan{Effect: tool.Read, Summary: "Fetch a page from " + u.Host, Grant: u.String(), Outbound: true}
	if c.Label.Tainted && (c.Supplied == nil || !c.Supplied(strings.TrimSpace(args.URL))) {
		plan.Effect = tool.Send
		plan.Ask = "This conversation holds outside content, and neither you nor a result gave this address, so it could carry data out."
	}
	return plan, nil
}

func (w *Web) fetch(ctx context.Context, _ tool.Caller, args fetchArgs) (tool.Result, error) {
	page, err := w.pages.Get(ctx, args.URL, accept, func(contentType string) int64 {
		if strings.Contains(contentType, "pdf") || strings.Contains(contentType, "octet-stream") {
			return maxPDFBytes
		}
		return maxTextBytes
	})
	if err != nil {
		return tool.Result{}, err
	}
	title, text, err := w.read(ctx, page)
	if err != nil {
		return tool.Result{}, err
	}
	text = strings.TrimSpace(text)
	length := utf8.RuneCountInString(text)
	if length == 0 {
		return tool.Result{}, fault.Unavailable("The page has no text; it may need a browser. Try another source.")
	}
	if args.Offset < 0 || args.Offset >= length {
		return tool.Result{}, fault.Invalid("The offset must be from 0 to %d.", length-1)
	}
	shown := untrusted.Cut(text[len(untrusted.Cut(text, args.Offset)):], maxShown)
	result := tool.Result{Tainted: true, Sources: []source.Source{webSource(cmp.Or(title, page.URL.Host+page.URL.Path), page.URL.String(), shown)}}
	if end := args.Offset + maxShown; end < length {
		result.Text = fmt.Sprintf("The text is truncated at %d of %d characters. For the next part, fetch it with offset %d.", end, length, end)
	} else if page.Truncated {
		result.Text = "The page is truncated here: the rest was too large to read."
	}
	return result, nil
}

func (w *Web) read(ctx context.Context, page fetch.Page) (title, text string, err error) {
	kind, _, _ := mime.ParseMediaType(page.ContentType) // a type that cannot be read is no type
	if kind == "" || strings.HasSuffix(kind, "octet-stream") {
		kind, _, _ = strings.Cut(http.DetectContentType(page.Body), ";")
	}
	switch {
	case kind == pdfType && page.Truncated:
		return "", "", fault.TooLarge("The PDF is larger than %d MiB. Ask the user to upload it as a document.", maxPDFBytes>>20)
	case kind == pdfType:
		text, err = w.readPDF(ctx, page.Body)
		return "", text, err
	case strings.Contains(kind, "html"):
		return readArticle(ctx, page)
	case strings.HasPrefix(kind, "text/") || strings.HasSuffix(kind, "json") || strings.HasSuffix(kind, "xml"):
		return "", string(decode(page)), nil
	default:
		return "", "", fault.Invalid("The address holds neither a page, text nor a PDF. Ask the user to upload the file as a document.")
	}
}

// decode trusts valid UTF-8, since without a declaration the standard guess sees only the first 1,024 bytes.
func decode(page fetch.Page) []byte {
	if utf8.Valid(bytes.TrimRight(page.Body, string(utf8.RuneError))) {
		return page.Body
	}
	encoding, _, _ := charset.DetermineEncoding(page.Body, page.ContentType)
	text, _ := encoding.NewDecoder().Bytes(page.Body) // bad bytes are replaced, not refused
	return text
}
