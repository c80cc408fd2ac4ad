package api

import (
	"cmp"
	"context"
	"mime"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/redline"
	"github.com/cabinet/cabinet/internal/work/publish"
)

// A DeliverableSummary is a deliverable in a list.
type DeliverableSummary struct {
	ID            string `json:"id" doc:"That of its run, if a workflow wrote it."`
	Title         string `json:"title"`
	Workflow      string `json:"workflow,omitempty"`
	Follows       string `json:"follows,omitempty" doc:"The deliverable of the period before."`
	LatestVersion int64  `json:"latest_version"`
	SourceDeleted bool   `json:"source_deleted,omitempty" doc:"Something that it drew on has been deleted."`
	CreatedAt     string `json:"created_at"`
	UpdatedAt     string `json:"updated_at"`
}

// A RunVersion is one version of a deliverable.
type RunVersion struct {
	Version   int64  `json:"version"`
	Note      string `json:"note"`
	CreatedAt string `json:"created_at"`
}

// A VersionList has a deliverable's versions, the latest first.
type VersionList struct {
	Versions []RunVersion `json:"versions"`
}

// A RunDocument is a version with its text, sources and checked figures.
type RunDocument struct {
	RunVersion
	Evidence
	ID          string `json:"id"`
	Title       string `json:"title"`
	Content     string `json:"content" doc:"Markdown, unmarked."`
	AuthorNotes string `json:"author_notes" doc:"For the sender alone. No export holds them."`
	Marked      string `json:"marked" doc:"The content for a colleague: failed figures marked, and sources listed."`
	Warning     string `json:"warning" doc:"What to show before a download. Empty if every figure is traced."`
}

// A DeliverableDetail is a version, with where its deliverable stands.
type DeliverableDetail struct {
	RunDocument
	LatestVersion int64                `json:"latest_version"`
	Ready         bool                 `json:"ready" doc:"Nothing stands in the way of sending it."`
	Obstacles     []publish.Obstacle   `json:"obstacles"`
	Revision      *DeliverableRevision `json:"revision,omitempty" doc:"The latest one."`
	CostUSD       float64              `json:"cost_usd" doc:"Of its run, its revisions and its second readings."`
}

// A DeliverableRevision is the Executive's attempt to rewrite a deliverable.
type DeliverableRevision struct {
	Instruction string `json:"instruction"`
	Running     bool   `json:"running"`
	Version     int64  `json:"version,omitempty" doc:"The version that it made."`
	Reply       string `json:"reply,omitempty" doc:"What the model asked, in place of making one."`
	Error       string `json:"error,omitempty"`
}

// A DeliverableEdit is a person's new text.
type DeliverableEdit struct {
	Content     string  `json:"content"`
	AuthorNotes *string `json:"author_notes,omitempty" doc:"Left out, they stay as they are."`
	BaseVersion int64   `json:"base_version,omitempty" doc:"The version that was edited. If it is no longer the latest, a PUT answers 409."`
}

func (e DeliverableEdit) amendment() publish.Amendment {
	return publish.Amendment{Base: e.BaseVersion, Text: e.Content, AuthorNotes: e.AuthorNotes, Typed: true}
}

// An Instruction says what a revision is to change.
type Instruction struct {
	Instruction string `json:"instruction"`
}

// A DeliverableQuery names a version of a deliverable.
type DeliverableQuery struct {
	KeyPath
	Version int64 `query:"version" minimum:"0" doc:"By default the latest."`
}

func runVersionOf(v deliverable.Version) RunVersion {
	return RunVersion{v.Number, v.Note, Timestamp(v.CreatedAt)}
}

func runDocumentOf(d publish.Document) RunDocument {
	return RunDocument{
		RunVersion: runVersionOf(d.Version), Evidence: EvidenceOf(d.Answer()), ID: d.Deliverable.ID, Title: d.Deliverable.Title,
		Content: d.Text, AuthorNotes: d.AuthorNotes, Marked: d.Markdown(), Warning: d.Warning(),
	}
}

type deliverableRoutes struct {
	*Server
	publisher *publish.Service
}

// Deliverables adds the routes of deliverables: writing them, and handing them out.
func Deliverables(s *Server, publisher *publish.Service) {
	d := deliverableRoutes{s, publisher}
	Route(s, "GET /deliverables", "List deliverables, the last changed first", d.list)
	Route(s, "POST /deliverables", "Make a deliverable from an answer, from a text, or blank", d.create)
	Route(s, "GET /deliverables/{id}", "Get a deliverable, with what stands in the way of sending it", d.get)
	Route(s, "PUT /deliverables/{id}", "Save an edited text as a new version", d.edit)
	Route(s, "GET /deliverables/{id}/deletion", "List what deleting a deliverable would erase and keep", d.deletion)
	Action(s, "DELETE /deliverables/{id}", "Delete a deliverable, with its versions and links", d.delete)
	Raw(s, "GET /deliverables/{id}/download", "Download a deliverable as its recipient gets it", d.download)
	Route(s, "GET /deliverables/{id}/versions", "List a deliverable's versions, the latest first", d.versions)
	Route(s, "POST /deliverables/{id}/versions", "Save an edited text, merged with any version since its base", d.merge)
	Route(s, "GET /deliverables/{id}/compare", "Compare two versions", d.compare)
	Route(s, "POST /deliverables/{id}/versions/{version}/restore", "Make an earlier version the latest again", d.restore)
	Route(s, "POST /deliverables/{id}/check", "Check the figures against the sources as they are now", d.recheck)
	Route(s, "POST /deliverables/{id}/revise", "Have the Executive revise a deliverable", d.revise)
	Action(s, "POST /deliverables/{id}/revise/stop", "Stop the running revision", d.stopRevision)
	Route(s, "POST /deliverables/{id}/obstacles/{key}/{action}", "Fix or confirm what stands in the way of sending", d.clear)
	Route(s, "POST /deliverables/{id}/next", "Have the next period's deliverable written from this one", d.next)
	d.addHandouts()
}

type deliverableList struct {
	Deliverables []DeliverableSummary `json:"deliverables"`
}

func (d deliverableRoutes) list(ctx context.Context, by people.Person, in *struct {
	Limit  int `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	Offset int `query:"offset" minimum:"0"`
},
) (deliverableList, error) {
	all, err := d.publisher.Store.List(ctx, by.Clearance(), in.Limit, in.Offset)
	return deliverableList{List(all, func(one deliverable.Deliverable) DeliverableSummary {
		return DeliverableSummary{
			ID: one.ID, Title: one.Title, Workflow: one.Workflow, Follows: one.Follows, LatestVersion: one.Latest,
			SourceDeleted: one.Marked, CreatedAt: Timestamp(one.CreatedAt), UpdatedAt: Timestamp(one.UpdatedAt),
		}
	})}, err
}

// detail returns a function that turns the result of a change into its answer.
func (d deliverableRoutes) detail(ctx context.Context, by people.Person) func(publish.Document, error) (DeliverableDetail, error) {
	return func(doc publish.Document, err error) (DeliverableDetail, error) {
		if err != nil {
			return DeliverableDetail{}, as422(err)
		}
		view := DeliverableDetail{RunDocument: runDocumentOf(doc), LatestVersion: doc.Deliverable.Latest}
		obstacles, err := d.publisher.Obstacles(ctx, by.Clearance(), doc)
		if err != nil {
			return view, err
		}
		view.Ready, view.Obstacles = len(obstacles) == 0, append([]publish.Obstacle{}, obstacles...)
		r, err := d.publisher.LastRevision(ctx, by.Clearance(), doc.Deliverable)
		if err != nil {
			return view, err
		}
		if r.TurnID != 0 {
			view.Revision = &DeliverableRevision{r.Instruction, r.Running, r.Version, r.Reply, r.Error.Error()}
		}
		cost, err := d.publisher.Meter.ScopeCost(ctx, doc.Deliverable.Scope)
		view.CostUSD = cost.USD
		return view, err
	}
}

// A NewDeliverable says what a deliverable is made from: an answer, a text, or with neither a blank page.
type NewDeliverable struct {
	SessionID string `json:"session_id,omitempty"`
	MessageID any    `json:"message_id,omitempty" doc:"The answer's, as a number or a string."`
	Title     string `json:"title,omitempty" doc:"For a text that does not begin with one."`
	Content   string `json:"content,omitempty" doc:"Markdown. Its figures count as stated by you, unless a file disagrees."`
}

func (d deliverableRoutes) create(ctx context.Context, by people.Person, in *struct{ Body *NewDeliverable }) (DeliverableDetail, error) {
	body := cmp.Or(in.Body, &NewDeliverable{})
	if body.SessionID == "" && body.MessageID == nil {
		return d.detail(ctx, by)(d.publisher.Create(ctx, by, publish.Draft{Title: body.Title, Text: body.Content, Typed: true}))
	}
	var messageID int64
	switch id := body.MessageID.(type) {
	case float64:
		messageID = int64(id)
	case string:
		messageID, _ = strconv.ParseInt(strings.TrimSpace(id), 10, 64) // anything else is refused below
	}
	if body.SessionID == "" || messageID <= 0 {
		return DeliverableDetail{}, as422(fault.Invalid("Give both the session_id and the message_id of the answer."))
	}
	return d.detail(ctx, by)(d.publisher.FromAnswer(ctx, by, body.SessionID, messageID, body.Title))
}

func (d deliverableRoutes) get(ctx context.Context, by people.Person, in *DeliverableQuery) (DeliverableDetail, error) {
	return d.detail(ctx, by)(d.publisher.Read(ctx, by.Clearance(), in.ID, in.Version))
}

type deliverableChange struct {
	KeyPath
	Body DeliverableEdit
}

func (d deliverableRoutes) edit(ctx context.Context, by people.Person, in *deliverableChange) (DeliverableDetail, error) {
	return d.detail(ctx, by)(d.publisher.Amend(ctx, by, in.ID, in.Body.amendment()))
}

func (d deliverableRoutes) merge(ctx context.Context, by people.Person, in *deliverableChange) (DeliverableDetail, error) {
	return d.detail(ctx, by)(d.publisher.Merge(ctx, by, in.ID, in.Body.amendment()))
}

type deliverableDeletion struct {
	KeyPath
	Ticks
}

func (d deliverableRoutes) deletion(ctx context.Context, by people.Person, in *deliverableDeletion) (Deletion, error) {
	return deletionOf(d.publisher.Deletion(ctx, by, in.ID, in.Also...))
}

func (d deliverableRoutes) delete(ctx context.Context, by people.Person, in *deliverableDeletion) error {
	return d.publisher.Delete(ctx, by, in.ID, in.Also...)
}

type deliverableFile struct {
	Type        string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Untraced    int    `header:"X-Untraced-Figures" doc:"How many figures the file marks."`
	Body        []byte
}

func asAttachment(name string) string {
	return mime.FormatMediaType("attachment", map[string]string{"filename": name})
}

func (d deliverableRoutes) download(ctx context.Context, by people.Person, in *struct {
	DeliverableQuery
	Format string `query:"format" enum:"html,pdf,docx,pptx,xlsx,md" default:"pdf"`
},
) (*deliverableFile, error) {
	return d.export(ctx, by, in.ID, in.Version, in.Format)
}

func (d deliverableRoutes) export(ctx context.Context, by people.Person, id string, version int64, format string) (*deliverableFile, error) {
	doc, err := d.publisher.Read(ctx, by.Clearance(), id, version)
	if err != nil {
		return nil, err
	}
	file, err := d.publisher.Export(ctx, by.Clearance(), doc, format)
	return &deliverableFile{file.Type, asAttachment(file.Name), len(doc.Untraced()), file.Data}, as422(err)
}

func (d deliverableRoutes) versions(ctx context.Context, by people.Person, in *KeyPath) (VersionList, error) {
	one, err := d.publisher.Store.Get(ctx, by.Clearance(), in.ID)
	if err != nil {
		return VersionList{}, err
	}
	list, err := d.publisher.Store.Versions(ctx, one)
	return VersionList{List(list, runVersionOf)}, err
}

type versionComparison struct {
	Pieces []redline.Piece `json:"pieces" doc:"Both texts in one, each followed by its notes for the author."`
}

func (d deliverableRoutes) compare(ctx context.Context, by people.Person, in *struct {
	KeyPath
	From int64 `query:"from" required:"true" minimum:"1"`
	To   int64 `query:"to" minimum:"0" doc:"By default the latest."`
},
) (versionComparison, error) {
	pieces, err := d.publisher.Compare(ctx, by.Clearance(), in.ID, in.From, in.To)
	return versionComparison{pieces}, err
}

func (d deliverableRoutes) restore(ctx context.Context, by people.Person, in *struct {
	KeyPath
	Version int64 `path:"version" minimum:"1"`
},
) (DeliverableDetail, error) {
	return d.detail(ctx, by)(d.publisher.Restore(ctx, by, in.ID, in.Version))
}

func (d deliverableRoutes) recheck(ctx context.Context, by people.Person, in *KeyPath) (DeliverableDetail, error) {
	return d.detail(ctx, by)(d.publisher.Recheck(ctx, by, in.ID))
}

func (d deliverableRoutes) revise(ctx context.Context, by people.Person, in *struct {
	KeyPath
	Background bool `query:"background" doc:"With true, the answer comes at once and shows the revision running."`
	Body       Instruction
},
) (DeliverableDetail, error) {
	if !in.Background {
		return d.detail(ctx, by)(d.publisher.Revise(ctx, by, in.ID, in.Body.Instruction))
	}
	if _, err := d.publisher.StartRevision(ctx, by, in.ID, in.Body.Instruction); err != nil {
		return DeliverableDetail{}, as422(err)
	}
	return d.detail(ctx, by)(d.publisher.Read(ctx, by.Clearance(), in.ID, 0))
}

func (d deliverableRoutes) stopRevision(ctx context.Context, by people.Person, in *KeyPath) error {
	return d.publisher.StopRevision(ctx, by, in.ID)
}

func (d deliverableRoutes) clear(ctx context.Context, by people.Person, in *struct {
	KeyPath
	Key    string `path:"key"`
	Action string `path:"action" enum:"fix,confirm"`
},
) (DeliverableDetail, error) {
	act := d.publisher.Confirm
	if in.Action == "fix" {
		act = d.publisher.Fix
	}
	if err := act(ctx, by, in.ID, in.Key); err != nil {
		return DeliverableDetail{}, err
	}
	return d.detail(ctx, by)(d.publisher.Read(ctx, by.Clearance(), in.ID, 0))
}

func (d deliverableRoutes) next(ctx context.Context, by people.Person, in *struct {
	KeyPath
	Body struct {
		Period string `json:"period" doc:"Such as November 2026."`
	}
},
) (DeliverableDetail, error) {
	return d.detail(ctx, by)(d.publisher.Next(ctx, by, in.ID, in.Body.Period))
}
