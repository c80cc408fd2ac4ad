// Package drive reads a Google Drive folder that is shared with a service account.
// Docs, Sheets and Slides are exported as Word, Excel and PowerPoint files.
package drive

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/work/sync/feed"
)

const (
	googleType   = "application/vnd.google-apps."
	folderType   = googleType + "folder"
	shortcutType = googleType + "shortcut"
	officeType   = "application/vnd.openxmlformats-officedocument."
)

// An export is the form in which one of Google's own kinds of file is read.
type export struct{ mimeType, ending string }

var exports = map[string]export{
	googleType + "document":     {officeType + "wordprocessingml.document", ".docx"},
	googleType + "spreadsheet":  {officeType + "spreadsheetml.sheet", ".xlsx"},
	googleType + "presentation": {officeType + "presentationml.presentation", ".pptx"},
}

// An item is a file or a folder, as Drive describes it.
type item struct {
	ID       string    `json:"id"`
	Name     string    `json:"name"`
	MimeType string    `json:"mimeType"`
	Modified time.Time `json:"modifiedTime"`
	Checksum string    `json:"md5Checksum"`
	Size     int64     `json:"size,string"`
	Trashed  bool      `json:"trashed"`
	DriveID  string    `json:"driveId"`
}

type source struct {
	api    *api
	folder string
	types  map[string]string // of the listed files, by id
}

var folderID = regexp.MustCompile(`(?:^|/folders/|[?&]id=)([\w-]+)(?:$|[/?&#])`)

// Open is the feed.Opener of Drive folders.
func Open(setup feed.Setup) (feed.Source, error) {
	found := folderID.FindStringSubmatch(strings.TrimSpace(setup.Drive))
	if found == nil {
		return nil, fault.Invalid("That is not a link to a Drive folder. Open the folder, and copy the browser's address.")
	}
	api, err := newAPI(setup)
	return &source{api: api, folder: found[1], types: map[string]string{}}, err
}

// Check implements feed.Checker.
func (s *source) Check(ctx context.Context) error {
	_, err := s.root(ctx)
	return err
}

// root asks for the folder itself, since one that is not shared would merely list as empty.
func (s *source) root(ctx context.Context) (root item, err error) {
	err = s.api.getJSON(ctx, "files/"+s.folder, url.Values{"fields": {"id,mimeType,trashed,driveId"}}, &root)
	refused, _ := errors.AsType[refusal](err)
	switch {
	case refused.status == http.StatusNotFound || refused.status == http.StatusForbidden:
		return root, fault.Forbidden("The folder is not shared with %s. Share it with that address, as a viewer.", s.api.account.Email)
	case err != nil:
		return root, err
	case root.MimeType != folderType:
		return root, fault.Invalid("That link is to a file. Give its folder's, or add the file as an address.")
	case root.Trashed:
		return root, fault.Invalid("The folder is in Drive's trash. Restore it, or remove this source.")
	}
	return root, nil
}

func (s *source) List(ctx context.Context) (listing feed.Listing, err error) {
	root, err := s.root(ctx)
	if err != nil {
		return listing, err
	}
	// An old item can have several parents.
	seen := map[string]bool{root.ID: true}
	for folders := []feed.File{{ID: root.ID}}; len(folders) > 0; folders = folders[1:] {
		items, isWhole, err := s.children(ctx, folders[0].ID, root.DriveID)
		if err != nil {
			return feed.Listing{}, err
		}
		if !isWhole {
			const reason = "Drive listed only part of this folder, so nothing in it was marked as gone."
			listing.Unlisted = append(listing.Unlisted, feed.File{Path: folders[0].Path, Skipped: reason})
		}
		for _, it := range items {
			if seen[it.ID] {
				continue
			}
			seen[it.ID] = true
			f := s.describe(folders[0].Path, it)
			if it.MimeType == folderType {
				folders = append(folders, f)
			} else {
				listing.Files = append(listing.Files, f)
			}
		}
	}
	return listing, nil
}

func (s *source) children(ctx context.Context, folder, sharedDrive string) (items []item, isWhole bool, err error) {
	query := url.Values{
		"q":                         {"'" + folder + "' in parents and trashed=false"},
		"fields":                    {"nextPageToken,incompleteSearch,files(id,name,mimeType,modifiedTime,md5Checksum,size)"},
		"pageSize":                  {"1000"},
		"includeItemsFromAllDrives": {"true"},
	}
	if sharedDrive != "" {
		query.Set("corpora", "drive")
		query.Set("driveId", sharedDrive)
	}
	isWhole = true
	for {
		var page struct {
			Next       string `json:"nextPageToken"`
			Incomplete bool   `json:"incompleteSearch"`
			Files      []item `json:"files"`
		}
		if err := s.api.getJSON(ctx, "files", query, &page); err != nil {
			return nil, false, err
		}
		items = append(items, page.Files...)
		isWhole = isWhole && !page.Incomplete
		// A short or an empty page need not be the last.
		if page.Next == "" {
			return items, isWhole, nil
		}
		query.Set("pageToken", page.Next)
	}
}

func (s *source) describe(folder string, it item) feed.File {
	s.types[it.ID] = it.MimeType
	as, isExported := exports[it.MimeType]
	name := strings.ReplaceAll(it.Name, "/", "-")
	if !strings.HasSuffix(strings.ToLower(name), as.ending) {
		name += as.ending
	}
	f := feed.File{
		ID:       it.ID,
		Path:     strings.TrimPrefix(folder+"/"+name, "/"),
		Stamp:    cmp.Or(it.Checksum, it.Modified.Format(time.RFC3339Nano)),
		Modified: it.Modified,
	}
	switch {
	case it.MimeType == shortcutType:
		// It could lead to a folder that the same account reads for a narrower audience.
		f.Skipped = "It is a shortcut, and shortcuts are not followed. Move the file here, or add its folder as a source."
	case isExported:
	case strings.HasPrefix(it.MimeType, googleType):
		f.Skipped = "Of Google's own files, Cabinet reads Docs, Sheets and Slides."
	case it.MimeType == "application/pdf" && path.Ext(name) == "":
		f.Path += ".pdf"
		f.Skipped = feed.WhyNot(name+".pdf", it.Size)
	default:
		f.Skipped = feed.WhyNot(name, it.Size)
	}
	return f
}

func (s *source) Read(ctx context.Context, f feed.File) ([]byte, error) {
	data, err := s.download(ctx, f.ID)
	refused, isRefusal := errors.AsType[refusal](err)
	switch {
	case !isRefusal:
		return data, err
	case refused.reason == "exportSizeLimitExceeded":
		return nil, feed.Skip{Reason: "It is too large for Drive to export. Split it, or save it there as an Office file."}
	case refused.status == http.StatusForbidden:
		const forbidden = "Drive does not let viewers download it. Its owner can allow that in its sharing settings."
		return nil, feed.Skip{Reason: forbidden, Again: true}
	}
	// Drive fails for good on some files, which must not hold up the rest.
	return nil, feed.Skip{Reason: err.Error(), Again: true}
}

func (s *source) download(ctx context.Context, id string) ([]byte, error) {
	file := "files/" + url.PathEscape(id)
	as, isExported := exports[s.types[id]]
	if !isExported {
		return s.api.get(ctx, s.api.address(file, url.Values{"alt": {"media"}, "supportsAllDrives": {"true"}}))
	}
	data, exportErr := s.api.get(ctx, s.api.address(file+"/export", url.Values{"mimeType": {as.mimeType}}))
	refused, _ := errors.AsType[refusal](exportErr)
	if refused.reason != "exportSizeLimitExceeded" {
		return data, exportErr
	}
	// The API exports up to 10 MB. The links that the editors use go further.
	var details struct {
		Links map[string]string `json:"exportLinks"`
	}
	if err := s.api.getJSON(ctx, file, url.Values{"fields": {"exportLinks"}}, &details); err != nil {
		return nil, err
	}
	link := details.Links[as.mimeType]
	if !strings.HasPrefix(link, "https://docs.google.com/") && !strings.HasPrefix(link, s.api.base+"/") {
		return nil, exportErr // the token goes nowhere else
	}
	return s.api.get(ctx, link)
}
