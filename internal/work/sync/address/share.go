package address

import (
	"net/url"
	"regexp"
	"strings"
)

var (
	googleEditor = regexp.MustCompile(`^/(spreadsheets|document|presentation)(?:/u/\d+)?/d/(e/)?([\w-]+)(/.*)?$`)
	driveFile    = regexp.MustCompile(`^/file(?:/u/\d+)?/d/([\w-]+)`)
)

// downloadOf turns the link that a Share button gives into the address of the file itself.
func downloadOf(link url.URL) (download url.URL, isShare bool) {
	link.Fragment = ""
	query := link.Query()
	switch strings.TrimPrefix(link.Hostname(), "www.") {
	case "docs.google.com":
		return exportOf(link)
	case "drive.google.com":
		if found := driveFile.FindStringSubmatch(link.Path); found != nil {
			query.Set("export", "download")
			query.Set("id", found[1])
			link.Path, link.RawQuery = "/uc", query.Encode()
		}
		return link, true
	case "dropbox.com":
		query.Set("dl", "1")
		link.RawQuery = query.Encode()
		return link, true
	}
	return link, false
}

// exportOf returns the export of a Sheet, a Doc or Slides. A Sheet comes as XLSX, since CSV holds only one tab.
func exportOf(link url.URL) (export url.URL, isShare bool) {
	found := googleEditor.FindStringSubmatch(link.Path)
	if found == nil {
		return link, false
	}
	editor, isPublished, id, rest := found[1], found[2] != "", found[3], found[4]
	switch {
	case strings.HasPrefix(rest, "/export") || link.Query().Has("output"):
		return link, true
	case isPublished && editor == "spreadsheets":
		link.Path, link.RawQuery = "/spreadsheets/d/e/"+id+"/pub", "output=xlsx"
		return link, true
	case isPublished:
		return link, false // it is published as a web page
	}
	format := map[string]string{"spreadsheets": "xlsx", "document": "docx", "presentation": "pptx"}[editor]
	query := url.Values{"format": {format}}
	if key := link.Query().Get("resourcekey"); key != "" {
		query.Set("resourcekey", key)
	}
	link.Path, link.RawQuery = "/"+editor+"/d/"+id+"/export", query.Encode()
	return link, true
}
