package company

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/tool"
)

type correction struct {
	Changes map[string]any `json:"changes" doc:"Only what changes, of: name industry stage headcount founding_year currency fiscal_year_start arr monthly_burn runway_months key_metrics{} mission vision business_model target_customer north_star competitors[] priorities[] values[]. A list replaces the old; null clears."`
}

// Tool returns update_company_profile, with which leadership corrects the profile in chat.
func (s *Store) Tool() tool.Tool {
	return tool.Planned("update_company_profile",
		"Correct the company profile when the user states a changed fact (\"we are 14 people now\"). Never for plans or what-ifs.",
		func(_ context.Context, _ tool.Caller, in correction) (tool.Plan, error) {
			if len(in.Changes) == 0 {
				return tool.Plan{}, fault.Invalid("Name at least one field in changes.")
			}
			// The profile is part of every later prompt, so a change to it instructs them.
			plan := tool.Plan{Effect: tool.Instruct, Summary: "Update the company profile: " + strings.Join(slices.Sorted(maps.Keys(in.Changes)), ", ")}
			var trial Profile
			err := in.apply(&trial)
			if trial.FinancialsVisibility == "team" {
				plan.Ask = "It shows the company's financials to every colleague."
			}
			return plan, err
		},
		s.correct).For(tool.Leadership)
}

func (s *Store) correct(ctx context.Context, c tool.Caller, in correction) (tool.Result, error) {
	var changed []string
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		var before []string
		var known []line
		p, err := s.UpdateProfileTx(ctx, tx, c.Clearance, func(p *Profile) error {
			before, known = strings.Split(p.Text(), "\n"), p.lines()
			return in.apply(p)
		})
		if err != nil {
			return err
		}
		changed = slices.DeleteFunc(strings.Split(p.Text(), "\n"), func(line string) bool { return slices.Contains(before, line) })
		return s.trace(ctx, tx, c, slices.DeleteFunc(p.lines(), func(l line) bool { return slices.Contains(known, l) }))
	})
	if err != nil {
		return tool.Result{}, err
	}
	return tool.Result{Text: strings.Join(append([]string{"The profile is saved."}, changed...), "\n")}, nil
}

func (in correction) apply(p *Profile) error {
	changes, err := json.Marshal(in.Changes)
	if err != nil {
		return err
	}
	unknown, err := p.Merge(changes)
	if err == nil && len(unknown) > 0 {
		return fault.Invalid("The profile has no field %q. A figure without a field of its own goes in key_metrics.", unknown[0])
	}
	return err
}
