package onboard

import (
	"context"
	"encoding/json"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/number"
	"github.com/cabinet/cabinet/library"
)

// DemoCompany is the name of the invented company in library/demo.
const DemoCompany = "Fernway"

// LoadDemo fills an empty workspace with the demo company and its documents.
// Run again, it changes nothing, and it refuses a workspace that holds another company.
func (s *Service) LoadDemo(ctx context.Context, documents *document.Store, books *number.Store) error {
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
	if err := loadDemoBooks(ctx, owner.Clearance(), documents, books); err != nil {
		return err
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
	_, err = s.Save(ctx, result)
	return err
}

// loadDemoBooks marks each file as what it looks like. November's report restates October's hosting.
func loadDemoBooks(ctx context.Context, c access.Clearance, documents *document.Store, books *number.Store) error {
	for _, name := range []string{
		"budget-2026", "profit-and-loss-october", "profit-and-loss-november", "balance-sheet", "bank-account", "mrr-by-customer",
	} {
		data, err := library.FS.ReadFile("demo/books-" + name + ".csv")
		if err != nil {
			return err
		}
		stored, err := documents.Put(ctx, c, document.Upload{Name: name + ".csv", Data: data})
		if err != nil {
			return err
		}
		standing, err := books.Look(ctx, c, stored.Document)
		if err != nil {
			return err
		}
		if _, err := books.Mark(ctx, c, stored.ID, number.Marking{Role: standing.Suggested()}); err != nil {
			return err
		}
	}
	return nil
}
