package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/number"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/extract"
)

// A Document is one version of a stored file.
type Document struct {
	ID           int64             `json:"id"`
	Filename     string            `json:"filename"`
	SizeBytes    int64             `json:"size_bytes"`
	ModifiedAt   float64           `json:"modified_at" doc:"When this version was uploaded, in Unix seconds."`
	Version      int64             `json:"version"`
	Current      bool              `json:"current"`
	Domain       string            `json:"domain"`
	Visibility   access.Visibility `json:"visibility" enum:"team,leadership,private"`
	Format       string            `json:"format"`
	Pages        int               `json:"pages"`
	Chunks       int               `json:"chunks_indexed"`
	Notices      []string          `json:"notices" doc:"What was not read, or may have been misread, and what to do."`
	LocalOnly    bool              `json:"local_only" doc:"It reaches only local models."`
	Attached     bool              `json:"attached,omitempty" doc:"It came with a message, and is deleted with its conversation."`
	Gone         bool              `json:"gone,omitempty" doc:"Its file is no longer in the source that it was synced from. It is kept, but not searched."`
	HiddenSheets []string          `json:"hidden_sheets,omitempty"`
	ShareHidden  bool              `json:"share_hidden_sheets,omitempty"`
	// EarlierVisibility asks the uploader a question, which PATCH answers.
	EarlierVisibility access.Visibility `json:"earlier_visibility,omitempty" doc:"That of the version before, if this one got a narrower one unasked."`
}

// DocumentOf returns the public form of a document, for a reader.
func DocumentOf(by people.Person, d document.Document) Document {
	view := Document{
		ID: d.ID, Filename: d.Name, SizeBytes: d.Size, ModifiedAt: float64(d.Date.UnixMilli()) / 1000, Version: d.Version, Current: d.Current,
		Domain: d.Domain, Visibility: d.Label.Visibility, Format: d.Format, Pages: d.Pages, Chunks: d.Passages,
		Notices: d.NoticesFor(by.Clearance()), LocalOnly: d.Label.LocalOnly, Attached: d.Attached, Gone: d.Gone,
		EarlierVisibility: d.EarlierVisibility,
	}
	if by.Clearance().Sees(d.HiddenLabel()) {
		view.HiddenSheets, view.ShareHidden = d.HiddenSheets, d.HiddenShared
	}
	return view
}

func documentsOf(by people.Person, all []document.Document) []Document {
	return List(all, func(d document.Document) Document { return DocumentOf(by, d) })
}

// formFlag reads a form's yes or no, and returns nil if it is empty. Anything else is refused, so that no mark is silently lost.
func formFlag(name, typed string) (*bool, error) {
	switch strings.ToLower(strings.TrimSpace(typed)) {
	case "":
		return nil, nil
	case "true", "1", "yes", "on":
		return new(true), nil
	case "false", "0", "no", "off":
		return new(false), nil
	}
	return nil, fault.Invalid("%s must be true or false.", name)
}

type documentForm struct {
	Files       []huma.FormFile `form:"file" required:"true"`
	Domain      string          `form:"domain" required:"false" doc:"general, unless an earlier version has another."`
	Visibility  string          `form:"visibility" required:"false" doc:"team, leadership or private. leadership, unless your earlier version has another."`
	Replaces    string          `form:"replaces" required:"false" doc:"The name of a document of which this is the next version."`
	Books       string          `form:"books" required:"false" doc:"actual or budget: this file is the company's own accounts."`
	LocalOnly   string          `form:"local_only" required:"false" doc:"true keeps it to local models. By default as the version before."`
	ShareHidden string          `form:"share_hidden_sheets" required:"false" doc:"true gives hidden sheets the document's audience."`
}

type documentReceipt struct {
	Document
	BookStanding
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
		Visibility  access.Visibility `json:"visibility,omitempty"`
		Domain      string            `json:"domain,omitempty"`
		LocalOnly   *bool             `json:"local_only,omitempty"`
		ShareHidden *bool             `json:"share_hidden_sheets,omitempty"`
	}
}

type documentSuccession struct {
	DocumentPath
	Body struct {
		Replaces   string            `json:"replaces" minLength:"1" doc:"The name of the earlier document."`
		Visibility access.Visibility `json:"visibility,omitempty" doc:"Who sees the new version. By default as for an upload."`
	}
}

type documentDeleted struct {
	Deleted string `json:"deleted"`
}

type documents struct {
	s     *Server
	store *document.Store
	books *number.Store
}

// Documents adds the routes of the company's files. A contact may list and delete those that they attached.
func Documents(s *Server, store *document.Store, books *number.Store) {
	h := documents{s, store, books}
	Route(s, "POST /documents", "Upload a document, or a new version of one", h.upload, Upload(extract.MaxBytes>>20))
	Route(s, "GET /documents", "List the documents", func(ctx context.Context, by people.Person, _ *None) (documentList, error) {
		all, err := store.List(ctx, by.Clearance())
		return documentList{documentsOf(by, all)}, err
	}, ForAnyone)
	Route(s, "GET /documents/{filename}", "Show a document's text", h.text)
	Raw(s, "GET /documents/{filename}/original", "Download a document as it was uploaded", h.original)
	Route(s, "GET /documents/{filename}/versions", "List a document's versions, newest first", h.versions)
	Route(s, "PATCH /documents/{filename}", "Change a document's domain, or who may have it", h.edit)
	Route(s, "POST /documents/{filename}/supersede", "Make a document the next version of another", h.supersede)
	Route(s, "GET /documents/{filename}/books", "Say whether a document is the company's books, or looks like them", h.standing)
	Route(s, "PUT /documents/{filename}/books", "Mark a document as the company's actuals or budget", h.mark, ForLeadership)
	Route(s, "GET /documents/{filename}/deletion", "List what deleting a document would erase and keep", h.deletion, ForAnyone)
	Route(s, "DELETE /documents/{filename}", "Delete a document with all its versions", h.delete, ForAnyone)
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
	localOnly, localErr := formFlag("local_only", form.LocalOnly)
	shareHidden, hiddenErr := formFlag("share_hidden_sheets", form.ShareHidden)
	role, roleErr := roleFor(by, form.Books)
	if err := cmp.Or(localErr, hiddenErr, roleErr); err != nil {
		return documentReceipt{}, err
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
		LocalOnly: localOnly, ShareHidden: shareHidden,
	})
	if err != nil {
		return documentReceipt{}, err
	}
	h.record(ctx, by, "Uploaded", r.Document)
	standing, err := h.enter(ctx, by, r.Document, role)
	if err != nil {
		return documentReceipt{}, err
	}
	similar := List(r.Similar, func(d document.Document) string { return d.Name })
	receipt := documentReceipt{DocumentOf(by, r.Document), standingOf(standing), "indexed", r.Unchanged, similar}
	receipt.Notices = append(receipt.Notices, standing.Notices()...)
	return receipt, nil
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
	if in.ID != 0 && in.Version != 0 {
		return h.store.Version(ctx, by.Clearance(), in.ID, in.Version)
	}
	d, err := h.find(ctx, by, in.DocumentPath)
	if errors.Is(err, fault.ErrNotFound) && in.Version != 0 {
		return h.store.VersionNamed(ctx, by.Clearance(), in.Filename, in.Version)
	}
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
	return documentText{DocumentOf(by, d), text, extract.Join(review)}, errors.Join(err, reviewErr)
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
	return &documentFile{kind, asAttachment(d.Name), content}, err
}

func (h documents) versions(ctx context.Context, by people.Person, in *DocumentPath) (documentVersions, error) {
	d, err := h.find(ctx, by, *in)
	if err != nil {
		return documentVersions{}, err
	}
	all, err := h.store.Versions(ctx, by.Clearance(), d.ID)
	return documentVersions{documentsOf(by, all)}, err
}

func (h documents) edit(ctx context.Context, by people.Person, in *documentEdit) (Document, error) {
	d, err := h.find(ctx, by, in.DocumentPath)
	if err == nil {
		d, err = h.store.Update(ctx, by.Clearance(), d.ID, document.Edit(in.Body))
	}
	if err == nil {
		h.record(ctx, by, "Changed", d)
	}
	return DocumentOf(by, d), err
}

func (h documents) supersede(ctx context.Context, by people.Person, in *documentSuccession) (Document, error) {
	newer, err := h.find(ctx, by, in.DocumentPath)
	if err != nil {
		return Document{}, err
	}
	namesakes, err := h.store.Named(ctx, by.Clearance(), in.Body.Replaces)
	if err != nil {
		return Document{}, err
	}
	older, last := namesakes[0], namesakes[len(namesakes)-1]
	switch { // an attachment may have the very name of what it replaces
	case older.ID != newer.ID:
	case in.ID == 0 && last.Attached:
		newer = last
	default:
		older = last
	}
	d, err := h.store.Supersede(ctx, by.Clearance(), newer.ID, older.ID, in.Body.Visibility)
	if err == nil {
		h.record(ctx, by, "Gave a new version to", d)
	}
	return DocumentOf(by, d), err
}

type documentDeletion struct {
	DocumentPath
	Ticks
}

func (h documents) deletion(ctx context.Context, by people.Person, in *documentDeletion) (Deletion, error) {
	d, err := h.find(ctx, by, in.DocumentPath)
	if err != nil {
		return Deletion{}, err
	}
	return deletionOf(h.store.Deletion(ctx, by.Clearance(), d.ID, in.Also...))
}

func (h documents) delete(ctx context.Context, by people.Person, in *documentDeletion) (documentDeleted, error) {
	d, err := h.find(ctx, by, in.DocumentPath)
	if err == nil {
		err = h.store.Delete(ctx, by.Clearance(), d.ID, in.Also...)
	}
	if err == nil {
		h.record(ctx, by, "Deleted", d)
	}
	return documentDeleted{d.Name}, err
}
