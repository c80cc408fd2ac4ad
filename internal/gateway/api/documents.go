package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"mime"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/extract"
)

// A Document is one version of a stored file.
type Document struct {
	ID         int64             `json:"id"`
	Filename   string            `json:"filename"`
	SizeBytes  int64             `json:"size_bytes"`
	ModifiedAt float64           `json:"modified_at" doc:"When this version was uploaded, in Unix seconds."`
	Version    int64             `json:"version"`
	Current    bool              `json:"current"`
	Domain     string            `json:"domain"`
	Visibility access.Visibility `json:"visibility" enum:"team,leadership,private"`
	Format     string            `json:"format"`
	Pages      int               `json:"pages"`
	Chunks     int               `json:"chunks_indexed"`
	Notices    []string          `json:"notices" doc:"What was not read, or may have been misread, and what to do."`
}

// DocumentOf returns the public form of a document.
func DocumentOf(d document.Document) Document {
	return Document{
		ID: d.ID, Filename: d.Name, SizeBytes: d.Size, ModifiedAt: float64(d.Date.UnixMilli()) / 1000, Version: d.Version, Current: d.Current,
		Domain: d.Domain, Visibility: d.Label.Visibility, Format: d.Format, Pages: d.Pages, Chunks: d.Passages, Notices: append([]string{}, d.Notices...),
	}
}

type documentForm struct {
	Files      []huma.FormFile `form:"file" required:"true"`
	Domain     string          `form:"domain" required:"false" doc:"general, unless an earlier version has another."`
	Visibility string          `form:"visibility" required:"false" doc:"team, leadership or private. leadership, unless your earlier version has another."`
	Replaces   string          `form:"replaces" required:"false" doc:"The name of a document of which this is the next version."`
}

type documentReceipt struct {
	Document
	Status    string   `json:"status" enum:"indexed"`
	Unchanged bool     `json:"unchanged" doc:"The current version is this very file."`
	Similar   []string `json:"similar" doc:"Documents of which this may be a newer version; see /documents/{filename}/supersede."`
}

// A DocumentPath names a document in a route.
type DocumentPath struct {
	Filename string `path:"filename"`
	ID       int64  `query:"id" doc:"Chooses among documents of one name, and finds one that has been renamed."`
}

// A DocumentVersionPath names one version of a document.
type DocumentVersionPath struct {
	DocumentPath
	Version int64 `query:"version" minimum:"0" doc:"By default the current one."`
}

type documentList struct {
	Documents []Document `json:"documents"`
}

type documentVersions struct {
	Versions []Document `json:"versions"`
}

type documentText struct {
	Document
	Content string `json:"content"`
	Changes string `json:"changes,omitempty" doc:"A Word file's tracked changes and comments."`
}

type documentFile struct {
	Type        string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

type documentEdit struct {
	DocumentPath
	Body struct {
		Visibility access.Visibility `json:"visibility,omitempty"`
		Domain     string            `json:"domain,omitempty"`
	}
}

type documentSuccession struct {
	DocumentPath
	Body struct {
		Replaces string `json:"replaces" minLength:"1" doc:"The name of the earlier document."`
	}
}

type documentDeleted struct {
	Deleted string `json:"deleted"`
}

type documents struct {
	s     *Server
	store *document.Store
}

// Documents adds the routes of the company's files.
func Documents(s *Server, store *document.Store) {
	h := documents{s, store}
	Route(s, "POST /documents", "Upload a document, or a new version of one", h.upload, Upload(extract.MaxBytes>>20))
	Route(s, "GET /documents", "List the documents", func(ctx context.Context, by people.Person, _ *None) (documentList, error) {
		all, err := store.List(ctx, by.Clearance())
		return documentList{List(all, DocumentOf)}, err
	})
	Route(s, "GET /documents/{filename}", "Show a document's text", h.text)
	Raw(s, "GET /documents/{filename}/original", "Download a document as it was uploaded", h.original)
	Route(s, "GET /documents/{filename}/versions", "List a document's versions, newest first", h.versions)
	Route(s, "PATCH /documents/{filename}", "Change a document's visibility or domain", h.edit)
	Route(s, "POST /documents/{filename}/supersede", "Make a document the next version of another", h.supersede)
	Route(s, "DELETE /documents/{filename}", "Delete a document with all its versions", h.delete)
}

func (h documents) upload(ctx context.Context, by people.Person, in *struct {
	RawBody huma.MultipartFormFiles[documentForm]
},
) (documentReceipt, error) {
	form := in.RawBody.Data()
	for _, file := range form.Files {
		defer file.Close()
	}
	if len(form.Files) != 1 {
		return documentReceipt{}, fault.Invalid("Send one file in each request.")
	}
	file := form.Files[0]
	if err := extract.CheckSize(file.Filename, file.Size); err != nil {
		return documentReceipt{}, err
	}
	data := make([]byte, file.Size)
	if _, err := io.ReadFull(file, data); err != nil {
		return documentReceipt{}, err
	}
	r, err := h.store.Put(ctx, by.Clearance(), document.Upload{
		Name: file.Filename, Data: data, Domain: form.Domain, Visibility: access.Visibility(form.Visibility), Replaces: form.Replaces,
	})
	if err != nil {
		return documentReceipt{}, err
	}
	h.record(ctx, by, "Uploaded", r.Document)
	return documentReceipt{DocumentOf(r.Document), "indexed", r.Unchanged, List(r.Similar, func(d document.Document) string { return d.Name })}, nil
}

// record names a document by its id, because the log outlives its deletion.
func (h documents) record(ctx context.Context, by people.Person, act string, d document.Document) {
	h.s.Audit.Record(ctx, audit.Event{
		Type: "document", Actor: by.Name, Summary: fmt.Sprintf("%s document %d", act, d.ID), Label: d.Label,
		Details: map[string]any{"document_id": d.ID, "version": d.Version, "visibility": d.Label.Visibility},
	})
}

func (h documents) find(ctx context.Context, by people.Person, in DocumentPath) (document.Document, error) {
	if in.ID != 0 {
		return h.store.ByID(ctx, by.Clearance(), in.ID)
	}
	if name, err := document.CleanName(in.Filename); err != nil {
		return document.Document{}, err
	} else if strings.ContainsAny(in.Filename, `/\`) {
		return document.Document{}, fault.Invalid("A document's name has no folders. Ask for %q.", name)
	}
	return h.store.Get(ctx, by.Clearance(), in.Filename)
}

func (h documents) findVersion(ctx context.Context, by people.Person, in *DocumentVersionPath) (document.Document, error) {
	d, err := h.find(ctx, by, in.DocumentPath)
	if err != nil || in.Version == 0 {
		return d, err
	}
	return h.store.Version(ctx, by.Clearance(), d.ID, in.Version)
}

func (h documents) text(ctx context.Context, by people.Person, in *DocumentVersionPath) (documentText, error) {
	d, err := h.findVersion(ctx, by, in)
	if err != nil {
		return documentText{}, err
	}
	text, err := h.store.Text(ctx, by.Clearance(), d)
	review, reviewErr := h.store.Parts(ctx, by.Clearance(), d, true, 1, math.MaxInt32)
	return documentText{DocumentOf(d), text, extract.Join(review)}, errors.Join(err, reviewErr)
}

// original is always a download, so that an uploaded page never runs as one of ours.
func (h documents) original(ctx context.Context, by people.Person, in *DocumentVersionPath) (*documentFile, error) {
	d, err := h.findVersion(ctx, by, in)
	if err != nil {
		return nil, err
	}
	content, err := h.store.Original(ctx, by.Clearance(), d)
	kind := "application/octet-stream"
	if d.Format == "pdf" {
		kind = "application/pdf"
	}
	return &documentFile{kind, mime.FormatMediaType("attachment", map[string]string{"filename": d.Name}), content}, err
}

func (h documents) versions(ctx context.Context, by people.Person, in *DocumentPath) (documentVersions, error) {
	d, err := h.find(ctx, by, *in)
	if err != nil {
		return documentVersions{}, err
	}
	all, err := h.store.Versions(ctx, by.Clearance(), d.ID)
	return documentVersions{List(all, DocumentOf)}, err
}

func (h documents) edit(ctx context.Context, by people.Person, in *documentEdit) (Document, error) {
	d, err := h.find(ctx, by, in.DocumentPath)
	if err == nil {
		d, err = h.store.Update(ctx, by.Clearance(), d.ID, in.Body.Visibility, in.Body.Domain)
	}
	if err == nil {
		h.record(ctx, by, "Changed", d)
	}
	return DocumentOf(d), err
}

func (h documents) supersede(ctx context.Context, by people.Person, in *documentSuccession) (Document, error) {
	newer, err := h.find(ctx, by, in.DocumentPath)
	if err != nil {
		return Document{}, err
	}
	d, err := h.store.Get(ctx, by.Clearance(), in.Body.Replaces)
	if err == nil {
		d, err = h.store.Supersede(ctx, by.Clearance(), newer.ID, d.ID)
	}
	if err == nil {
		h.record(ctx, by, "Gave a new version to", d)
	}
	return DocumentOf(d), err
}

func (h documents) delete(ctx context.Context, by people.Person, in *DocumentPath) (documentDeleted, error) {
	d, err := h.find(ctx, by, *in)
	if err == nil {
		err = h.store.Delete(ctx, by.Clearance(), d.ID)
	}
	if err == nil {
		h.record(ctx, by, "Deleted", d)
	}
	return documentDeleted{d.Name}, err
}
