package api

import (
	"context"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/guide"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A GuidePath names a guide in a route.
type GuidePath struct {
	Domain   string `path:"domain"`
	Filename string `path:"filename"`
}

type guideFile struct {
	Domain    string `json:"domain"`
	Filename  string `json:"filename"`
	Title     string `json:"title"`
	SizeBytes int    `json:"size_bytes"`
}

type guideFiles struct {
	Files []guideFile `json:"files"`
}

// A GuideText is a guide as it is read and written.
type GuideText struct {
	Domain   string `json:"domain"`
	Filename string `json:"filename" doc:"Letters, digits, hyphens and underscores, then .md."`
	Content  string `json:"content" doc:"Markdown."`
}

type guideDraft struct {
	GuideText
	guide.Credit
}

type guideEdit struct {
	GuidePath
	Body struct {
		Content string `json:"content"`
	}
}

type guideReceipt struct {
	Domain        string `json:"domain"`
	Filename      string `json:"filename"`
	ChunksIndexed int    `json:"chunks_indexed"`
}

type guideDeleted struct {
	Deleted string `json:"deleted"`
}

// Knowledge adds the routes of the library.
func Knowledge(s *Server, guides *guide.Store) {
	builtin, failures, external := shelfRoutes{guides, guide.Builtin}, shelfRoutes{guides, guide.Failure}, shelfRoutes{guides, guide.External}
	for path, h := range map[string]shelfRoutes{"/knowledge/builtin": builtin, "/builtin": builtin, "/knowledge/failures": failures} {
		Route(s, "GET "+path, "List guides", h.list)
		Route(s, "GET "+path+"/{domain}/{filename}", "Read a guide", h.get)
		h.addWrites(s, path)
	}
	for _, path := range []string{"/knowledge/external", "/external"} {
		Route(s, "GET "+path, "List outside texts", external.sources)
		Route(s, "GET "+path+"/{id}/peek", "Show the first passages of an outside text", external.peek)
		external.addWrites(s, path)
	}
}

type shelfRoutes struct {
	guides *guide.Store
	shelf  guide.Type
}

func (h shelfRoutes) addWrites(s *Server, path string) {
	Route(s, "POST "+path, "Add a text to the library", h.create, ForLeadership)
	Route(s, "PUT "+path+"/{domain}/{filename}", "Replace a text of the library", h.edit, ForLeadership)
	Route(s, "DELETE "+path+"/{domain}/{filename}", "Delete a text of the library", h.delete, ForLeadership)
}

func (h shelfRoutes) key(p GuidePath) guide.Key {
	return guide.Key{Type: h.shelf, Domain: strings.ToLower(strings.TrimSpace(p.Domain)), Filename: p.Filename}
}

func (h shelfRoutes) list(ctx context.Context, by people.Person, _ *None) (guideFiles, error) {
	all, err := h.guides.List(ctx, by.Clearance(), guide.Filter{Type: h.shelf})
	return guideFiles{List(all, func(g guide.Guide) guideFile { return guideFile{g.Domain, g.Filename, g.Title(), len(g.Content)} })}, err
}

func (h shelfRoutes) get(ctx context.Context, by people.Person, in *GuidePath) (GuideText, error) {
	if err := h.key(*in).Check(); err != nil {
		return GuideText{}, err
	}
	g, err := h.guides.Get(ctx, by.Clearance(), h.key(*in).ID())
	return GuideText{g.Domain, g.Filename, g.Content}, err
}

func (h shelfRoutes) create(ctx context.Context, _ people.Person, in *struct{ Body guideDraft }) (guideReceipt, error) {
	g, err := h.guides.Create(ctx, h.key(GuidePath{in.Body.Domain, in.Body.Filename}), in.Body.Content, in.Body.Credit)
	return guideReceipt{g.Domain, g.Filename, g.Passages}, err
}

func (h shelfRoutes) edit(ctx context.Context, _ people.Person, in *guideEdit) (guideReceipt, error) {
	g, err := h.guides.Edit(ctx, h.key(in.GuidePath), in.Body.Content)
	return guideReceipt{g.Domain, g.Filename, g.Passages}, err
}

func (h shelfRoutes) delete(ctx context.Context, _ people.Person, in *GuidePath) (guideDeleted, error) {
	return guideDeleted{in.Filename}, h.guides.Delete(ctx, h.key(*in))
}

type outsideSource struct {
	ID            string   `json:"id"`
	Title         string   `json:"title"`
	Publisher     string   `json:"publisher"`
	License       string   `json:"license"`
	Phase         int      `json:"phase"`
	Domains       []string `json:"domains"`
	Type          string   `json:"type"`
	URL           string   `json:"url"`
	Slug          string   `json:"slug"`
	Chunks        int      `json:"chunks"`
	Files         int      `json:"files"`
	IsIngested    bool     `json:"is_ingested"`
	LastFetchedAt float64  `json:"last_fetched_at"`
}

type outsideSources struct {
	Sources     []outsideSource `json:"sources"`
	TotalChunks int             `json:"total_chunks"`
}

func (h shelfRoutes) sources(ctx context.Context, by people.Person, _ *None) (out outsideSources, err error) {
	all, err := h.guides.List(ctx, by.Clearance(), guide.Filter{Type: h.shelf})
	out.Sources = List(all, func(g guide.Guide) outsideSource {
		out.TotalChunks += g.Passages
		return outsideSource{
			ID: g.ID(), Title: g.Title(), Publisher: g.Credit.Publisher, License: g.Credit.License, Phase: 1, Domains: []string{g.Domain},
			Type: "markdown", URL: g.Credit.URL, Slug: strings.TrimSuffix(g.Filename, ".md"), Chunks: g.Passages, Files: 1,
			IsIngested: g.Passages > 0, LastFetchedAt: float64(g.Modified.UnixMilli()) / 1000,
		}
	})
	return out, err
}

type peekQuery struct {
	ID    string `path:"id"`
	Limit int    `query:"limit" default:"5" minimum:"1" maximum:"100"`
}

type outsideChunk struct {
	Domain     string `json:"domain"`
	Filename   string `json:"filename"`
	ChunkIndex int    `json:"chunk_index"`
	Text       string `json:"text"`
}

type outsidePeek struct {
	SourceID string         `json:"source_id"`
	Chunks   []outsideChunk `json:"chunks"`
}

func (h shelfRoutes) peek(ctx context.Context, by people.Person, in *peekQuery) (outsidePeek, error) {
	g, err := h.guides.Get(ctx, by.Clearance(), in.ID)
	if err == nil && g.Type != h.shelf {
		err = fault.NotFound("There is no such outside text.")
	}
	out, passages := outsidePeek{SourceID: in.ID}, g.Split()
	for i, p := range passages[:min(len(passages), in.Limit)] {
		out.Chunks = append(out.Chunks, outsideChunk{g.Domain, g.Filename, i, p.Text})
	}
	return out, err
}
