package api

import (
	"context"
	"errors"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A VersionQuery names a version of a run's document.
type VersionQuery struct {
	RunPath
	Version int64 `query:"version" minimum:"0" doc:"By default the latest."`
}

// addDocuments adds the routes by which a run leads to its deliverable, which has the run's id.
func (w workflowRoutes) addDocuments() {
	s, d := w.Server, deliverableRoutes{w.Server, w.runs.Publisher}
	Route(s, "GET /workflows/runs/{run_id}/document", "Get a run's document",
		func(ctx context.Context, by people.Person, in *VersionQuery) (RunDocument, error) {
			doc, err := d.publisher.Read(ctx, by.Clearance(), in.RunID, in.Version)
			return runDocumentOf(doc), err
		})
	type edit struct {
		RunPath
		Body DeliverableEdit
	}
	Route(s, "PUT /workflows/runs/{run_id}/document", "Save an edited document as a new version",
		func(ctx context.Context, by people.Person, in *edit) (RunDocument, error) {
			doc, err := d.publisher.Amend(ctx, by, in.RunID, in.Body.amendment())
			return runDocumentOf(doc), as422(err)
		})
	type revision struct {
		RunPath
		Body Instruction
	}
	Route(s, "POST /workflows/runs/{run_id}/revise", "Revise the document by an instruction",
		func(ctx context.Context, by people.Person, in *revision) (RunDocument, error) {
			doc, err := d.publisher.Revise(ctx, by, in.RunID, in.Body.Instruction)
			return runDocumentOf(doc), as422(err)
		})
	type download struct {
		VersionQuery
		Format string `query:"format" enum:"html,pdf,docx,pptx,xlsx,md" default:"md"`
	}
	Raw(s, "GET /workflows/runs/{run_id}/download", "Download the document as a file",
		func(ctx context.Context, by people.Person, in *download) (*deliverableFile, error) {
			return d.export(ctx, by, in.RunID, in.Version, in.Format)
		})
	Route(s, "GET /workflows/runs/{run_id}/versions", "List the document's versions, the latest first",
		func(ctx context.Context, by people.Person, in *RunPath) (VersionList, error) {
			if _, err := w.runs.Get(ctx, by.Clearance(), in.RunID); err != nil {
				return VersionList{}, err
			}
			list, err := d.versions(ctx, by, &KeyPath{in.RunID})
			if errors.Is(err, fault.ErrNotFound) { // it has not been written yet
				return VersionList{Versions: []RunVersion{}}, nil
			}
			return list, err
		})
}
