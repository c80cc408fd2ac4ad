// Package address reads the one file at a web address, such as a link-shared Google Sheet.
package address

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/fetch"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/work/sync/feed"
)

const webPage = ".html"

type source struct {
	feed.Setup
	address *url.URL
	// isShare says that the address is a share link of a known service, so that a web page is never the file.
	isShare bool
	data    []byte // what List fetched
}

// Open is the feed.Opener of addresses.
func Open(setup feed.Setup) (feed.Source, error) {
	address, err := fetch.Parse(setup.URL)
	if err != nil {
		return nil, err
	}
	if address.Hostname() == "drive.google.com" && strings.Contains(address.Path, "/folders/") {
		return nil, fault.Invalid("That is a link to a folder. Add it as a Google Drive source.")
	}
	download, isShare := downloadOf(*address)
	return &source{Setup: setup, address: &download, isShare: isShare}, nil
}

func (s *source) List(ctx context.Context) (feed.Listing, error) {
	page, err := feed.Get(ctx, s.Fetch, s.address.String())
	if err != nil {
		return feed.Listing{}, err
	}
	if len(page.Body) == 0 {
		return feed.Listing{}, fault.Unavailable("%s gave an empty file. Check that it still has content.", s.address.Host)
	}
	name := s.nameOf(page)
	if err := s.refuseSignIn(ctx, page, name); err != nil {
		return feed.Listing{}, err
	}
	s.data = page.Body
	file := feed.File{ID: "file", Path: name, Stamp: stampOf(ctx, name, page.Body), Outside: true}
	return feed.Listing{Files: []feed.File{file}}, nil
}

func (s *source) Read(context.Context, feed.File) ([]byte, error) { return s.data, nil }

// refuseSignIn keeps a sign-in page, which comes with status 200, from taking the file's place.
func (s *source) refuseSignIn(ctx context.Context, page fetch.Page, name string) error {
	known, err := s.Memo.All(ctx)
	if err != nil {
		return err
	}
	ending := path.Ext(name)
	wanted := cmp.Or(known["ending"], endingOf(s.address.Path), webPage)
	asksPassword := bytes.Contains(page.Body, []byte(`type="password"`))
	if ending == webPage && (s.isShare || wanted != webPage || asksPassword) {
		const signIn = "%s gave a web page in place of the file, as it does when a sign-in is needed. " +
			"Share the file with anyone who has the link."
		return fault.Forbidden(signIn, s.address.Host)
	}
	if known["ending"] == ending {
		return nil
	}
	return s.Memo.Save(ctx, map[string]string{"ending": ending})
}

// endingOf returns the ending of a name, if it is that of a file that Cabinet reads.
func endingOf(name string) string {
	if !extract.Reads(name) {
		return ""
	}
	ending := strings.ToLower(path.Ext(name))
	if ending == ".htm" {
		return webPage
	}
	return ending
}

// secretLike finds what may be the private part of an address, which must not become a document's name.
var secretLike = regexp.MustCompile(`[A-Za-z0-9]{16}|(\d\D*){9}|([A-Za-z]+\d+){3}`)

// nameOf returns the server's name for the file, or else the address's, or else the source's.
func (s *source) nameOf(page fetch.Page) string {
	given := path.Base(strings.ReplaceAll(page.Filename, `\`, "/"))
	if endingOf(given) != "" {
		return given
	}
	base := path.Base(s.address.Path)
	stem := strings.TrimSuffix(base, path.Ext(base))
	if endingOf(base) == "" || secretLike.MatchString(stem) {
		stem = s.Name
	}
	mediaType, _, _ := mime.ParseMediaType(page.ContentType)
	// Servers often call any text HTML, so the content has to agree.
	isHTML := strings.HasPrefix(http.DetectContentType(page.Body), "text/html")
	if isHTML || mediaType == "text/html" && endingOf(base) == "" {
		return stem + webPage
	}
	return stem + cmp.Or(endingOf(base), endings[mediaType], ".txt")
}

var endings = map[string]string{
	"text/csv":                  ".csv",
	"text/tab-separated-values": ".tsv",
	"text/markdown":             ".md",
	"application/json":          ".json",
	"application/pdf":           ".pdf",
	"application/vnd.ms-excel":  ".xls",
	"application/vnd.oasis.opendocument.spreadsheet":                            ".ods",
	"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet":         ".xlsx",
	"application/vnd.openxmlformats-officedocument.wordprocessingml.document":   ".docx",
	"application/vnd.openxmlformats-officedocument.presentationml.presentation": ".pptx",
}

// stampOf leaves out what differs in every download: the times in an exported Office file, and a page's markup.
func stampOf(ctx context.Context, name string, data []byte) string {
	if path.Ext(name) == webPage {
		page, err := extract.New(extract.Options{}).Read(ctx, name, data)
		if err == nil {
			return feed.Digest([]byte(extract.Join(page.Parts)))
		}
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return feed.Digest(data)
	}
	var parts []string
	for _, part := range archive.File {
		if !strings.HasPrefix(part.Name, "docProps/") {
			parts = append(parts, fmt.Sprintln(part.Name, part.CRC32, part.UncompressedSize64))
		}
	}
	slices.Sort(parts)
	return feed.Digest([]byte(strings.Join(parts, "")))
}
