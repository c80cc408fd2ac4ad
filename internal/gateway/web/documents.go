package web

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/number"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/search"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

const (
	listedRows = 50
	// pagesShown and readBytes bound how much of a document one page of the reader holds.
	pagesShown = 4
	readBytes  = 24_000
)

type readerPage struct {
	*Visit
	document.Document
	versions    []document.Document
	parts       []extract.Part
	review      []extract.Part
	first, last int
	standing    number.Standing
	found       extract.Part // the one that a citation or a search led to, if any
}

// Documents adds the list of the company's files, search in them, and their reader.
func Documents(s *Site, store *document.Store, index *search.Index, books *number.Store) {
	s.Page("/app/documents", access.LevelTeam, func(v *Visit) (view View, err error) {
		paging := ui.PagingOf(v.Request.URL, listedRows)
		var page []document.Document
		var hits []search.Hit
		if words := v.Query("q"); words != "" {
			hits, err = index.Search(v.Ctx, v.Clearance, search.Query{Text: untrusted.Excerpt(words, 500), Kinds: []search.Kind{search.Documents}, K: 20})
		} else {
			page, paging.Total, err = store.Latest(v.Ctx, v.Clearance, paging.Size, paging.Offset)
		}
		return View{Title: "Documents", Body: documentsPage(v, page, paging, hits)}, err
	})
	s.Page("/app/documents/{id}", access.LevelTeam, func(v *Visit) (View, error) {
		p := readerPage{Visit: v}
		err := p.load(store)
		if err == nil && v.Leads() {
			p.standing, err = books.Glance(v.Ctx, v.Clearance, p.Document)
		}
		return View{Title: p.Name, Body: p.render()}, err
	})
}

func (p *readerPage) load(store *document.Store) (err error) {
	if version, _ := strconv.ParseInt(p.Query("version"), 10, 64); version > 0 {
		p.Document, err = store.Version(p.Ctx, p.Clearance, p.Visit.ID(), version)
	} else {
		p.Document, err = store.ByID(p.Ctx, p.Clearance, p.Visit.ID())
	}
	if err != nil {
		return err
	}
	at, err := p.firstPage(store)
	if err != nil {
		return err
	}
	p.first = max(1, min(at, p.Pages))
	p.last = min(p.first+pagesShown-1, p.Pages)
	if p.parts, err = store.Parts(p.Ctx, p.Clearance, p.Document, false, p.first, p.last); err != nil {
		return err
	}
	size := 0
	for i, part := range p.parts {
		if size += len(part.Text); size > readBytes && part.Page > p.first && part.Page > p.parts[max(i-1, 0)].Page {
			p.parts, p.last = p.parts[:i], part.Page-1
			break
		}
	}
	var reviewErr error
	p.review, reviewErr = store.Parts(p.Ctx, p.Clearance, p.Document, true, p.first, p.last)
	p.versions, err = store.Versions(p.Ctx, p.Clearance, p.Document.ID)
	return errors.Join(err, reviewErr)
}

func (p readerPage) mayEdit() bool { return p.Current && (p.Leads() || p.Label.OwnerID == p.By.ID) }

func (p readerPage) route(more string) string {
	return "/documents/" + url.PathEscape(p.Name) + more + "?id=" + id(p.Document.ID)
}

func (p readerPage) at(version int64, page int) string {
	return "/app/documents/" + id(p.Document.ID) + "?version=" + id(version) + "&at=" + strconv.Itoa(max(page, 1))
}

func extent(d document.Document) string {
	kind := cmp.Or(map[string]string{
		"md": "Text", "txt": "Text", "docx": "Word", "xlsx": "Excel", "xls": "Excel", "xlsb": "Excel", "ods": "Spreadsheet",
		"pptx": "PowerPoint", "eml": "Email", "msg": "Email", "html": "Web page", "image": "Picture",
	}[d.Format], strings.ToUpper(d.Format))
	if d.Attached {
		kind = ui.Join(kind, "From a conversation")
	}
	if d.Gone {
		kind = ui.Join(kind, "Gone from its source, so not searched")
	}
	if d.Paged {
		return ui.Join(kind, phrase.Count(d.Pages, "page"), ui.Bytes(d.Size))
	}
	return ui.Join(kind, ui.Bytes(d.Size))
}

// Audience names who may see something.
func Audience(v access.Visibility) string {
	return cmp.Or(map[access.Visibility]string{access.Team: "Everyone", access.Leadership: "Leadership"}[v], "Only you")
}

func audienceInput(value access.Visibility) ui.Input {
	return ui.Input{
		Name: "visibility", Label: "Who may see it", Value: string(value),
		Options: ui.Options("leadership", "Leadership and you", "team", "Everyone in the company", "private", "Only you"),
	}
}

func localOnlyInput(on bool) ui.Input {
	return ui.Input{
		Name: "local_only", Label: "Local only", Type: "checkbox", Checked: on,
		Hint: "It reaches only models on the company’s own machines, and so does all that is made from it.",
	}
}

// uploadAudience leaves the choice to the store by default, so that a new version keeps its document's readers.
func uploadAudience() ui.Input {
	in := audienceInput("")
	in.Options = append(ui.Options("", "Leadership, unless set before"), in.Options...)
	return in
}
