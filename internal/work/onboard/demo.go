package onboard

import (
	"context"
	"encoding/json"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/library"
)

// DemoCompany is the name of the invented company in library/demo.
const DemoCompany = "Fernway"

// LoadDemo fills an empty workspace with the demo company and its documents.
// Run again, it changes nothing, and it refuses a workspace that holds another company.
func (s *Service) LoadDemo(ctx context.Context, documents *document.Store) error {
	owner, err := s.People.Owner(ctx)
	if err != nil {
		return err
	}
	switch present, err := s.Company.Profile(owner.Clearance()); {
	case err != nil || present.Name == DemoCompany:
		return err
	case present.Name != "":
		return fault.Conflict("This workspace already has a company. The demo needs a workspace of its own.")
	}
	for _, upload := range []document.Upload{
		{Name: "financial-model.xlsx", Visibility: access.Leadership},
		{Name: "board-memo.md", Visibility: access.Leadership},
		{Name: "halden-services-agreement.md", Visibility: access.Team},
	} {
		if upload.Data, err = library.FS.ReadFile("demo/" + upload.Name); err != nil {
			return err
		}
		if _, err := documents.Put(ctx, owner.Clearance(), upload); err != nil {
			return err
		}
	}
	// The profile goes last, so that a load that was interrupted is finished by the next.
	var result Result
	text, err := library.FS.ReadFile("demo/company.json")
	if err == nil {
		err = json.Unmarshal(text, &result)
	}
	if err != nil {
		return err
	}
	return s.Save(ctx, result)
}
