package api

import (
	"context"
	"mime"

	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/workflow"
)

// A RunVersion is one version of a run's document.
type RunVersion struct {
	Version   int64  `json:"version"`
	Note      string `json:"note"`
	CreatedAt string `json:"created_at"`
}

// A RunDocument is a version with its text, sources and checked figures.
type RunDocument struct {
	RunVersion
	Evidence
	Title   string `json:"title"`
	Content string `json:"content" doc:"Markdown, unmarked."`
	Marked  string `json:"marked" doc:"The same for a reader: untraced figures marked, and sources listed."`
	Warning string `json:"warning" doc:"What to show before a download. Empty if every figure is traced."`
}

func runVersionOf(v workflow.Version) RunVersion {
	return RunVersion{v.Number, v.Note, Timestamp(v.CreatedAt)}
}

func runDocumentOf(d workflow.Document) RunDocument {
	return RunDocument{runVersionOf(d.Version), EvidenceOf(d.Answer), d.Title, d.Text(), d.Markdown(), d.Warning()}
}

// A VersionQuery names a version of a run's document.
type VersionQuery struct {
	RunPath
	Version int64 `query:"version" minimum:"0" doc:"By default the latest."`
}

func (w workflowRoutes) addDocuments() {
	s := w.Server
	Route(s, "GET /workflows/runs/{run_id}/document", "Get a run's document", func(ctx context.Context, by people.Person, in *VersionQuery) (RunDocument, error) {
		doc, err := w.runs.Document(ctx, by.Clearance(), in.RunID, in.Version)
		return runDocumentOf(doc), err
	})
	Route(s, "PUT /workflows/runs/{run_id}/document", "Save an edited document as a new version", func(ctx context.Context, by people.Person, in *struct {
		RunPath
		Body struct {
			Content     string `json:"content"`
			BaseVersion int64  `json:"base_version,omitempty" doc:"The version that was edited. If it is no longer the latest, the answer is 409."`
		}
	},
	) (RunDocument, error) {
		doc, err := w.runs.Edit(ctx, by, in.RunID, in.Body.Content, in.Body.BaseVersion)
		return runDocumentOf(doc), as422(err)
	})
	Route(s, "POST /workflows/runs/{run_id}/revise", "Revise the document by an instruction", func(ctx context.Context, by people.Person, in *struct {
		RunPath
		Body struct {
			Instruction string `json:"instruction"`
		}
	},
	) (RunDocument, error) {
		doc, err := w.runs.Revise(ctx, by, in.RunID, in.Body.Instruction)
		return runDocumentOf(doc), as422(err)
	})
	Raw(s, "GET /workflows/runs/{run_id}/download", "Download the document as a file", w.download)
	type versions struct {
		Versions []RunVersion `json:"versions"`
	}
	Route(s, "GET /workflows/runs/{run_id}/versions", "List the document's versions, the latest first", func(ctx context.Context, by people.Person, in *RunPath) (versions, error) {
		list, err := w.runs.Versions(ctx, by.Clearance(), in.RunID)
		return versions{List(list, runVersionOf)}, err
	})
}

type runFile struct {
	Type        string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Untraced    int    `header:"X-Untraced-Figures" doc:"How many figures the file marks as untraced or assumed."`
	Body        []byte
}

func (w workflowRoutes) download(ctx context.Context, by people.Person, in *struct {
	VersionQuery
	Format string `query:"format" enum:"md,docx,pdf" default:"md"`
},
) (*runFile, error) {
	doc, err := w.runs.Document(ctx, by.Clearance(), in.RunID, in.Version)
	if err != nil {
		return nil, err
	}
	file, err := doc.File(in.Format)
	return &runFile{file.Type, mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}), len(doc.Untraced()), file.Data}, as422(err)
}
