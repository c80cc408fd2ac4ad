package scenario

import (
	"context"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/workbook"
)

// This file keeps up the changes that code supplies to a plan: balances
// of the books, and the values that people have corrected in the workbook.

// followsCorrection is the Follows of a change that a person's correction makes. That of a balance is "cash 2026-10".
const followsCorrection = "correction"

// BalanceOf returns the value of the books that a change is taken from, if it is. Only its number and month name it.
func BalanceOf(change workbook.Change) (source.Fact, bool) {
	number, month, isBalance := strings.Cut(change.Follows, " ")
	return source.Fact{Value: change.Value, Number: number, Period: month, Scenario: "actual"}, isBalance
}

// supply returns a plan with its supplied changes as they are now, and gives the scenario their labels and edges.
// It returns a fault if the books no longer have a balance that the plan starts from.
func (s *Store) supply(ctx context.Context, c access.Clearance, sc *Scenario, plan workbook.Plan) (workbook.Plan, error) {
	corrections, err := s.Corrections(ctx, c)
	if err != nil {
		return plan, err
	}
	var changes []workbook.Change
	for _, cell := range corrections.In(sc.Document.Ref()) {
		if cell.Entry != "" {
			from := "a correction by " + cell.By
			changes = append(changes, workbook.Change{Cell: cell.Was.Place, Value: cell.Entry, From: from, Follows: followsCorrection})
			sc.ownLabel = sc.ownLabel.Join(cell.Label)
			sc.inputs = append(sc.inputs, lineage.Given(cell.Ref)...)
		}
	}
	for _, change := range plan.Changes {
		if was, isBalance := BalanceOf(change); isBalance {
			a, err := s.Actual(ctx, c, was.Number, was.Period)
			if err != nil {
				return plan, err
			}
			change.Value, change.From = workbook.NumberValue(a.Value).String(), a.From
			sc.ownLabel = sc.ownLabel.Join(a.Label)
			sc.inputs = append(sc.inputs, lineage.Used(a.Refs...)...)
		}
		if change.Follows != followsCorrection {
			changes = append(changes, change)
		}
	}
	plan.Changes = changes
	return plan, nil
}

// work gives a scenario the result of a plan, with what code supplies to that.
func (s *Store) work(ctx context.Context, c access.Clearance, sc *Scenario, plan workbook.Plan) error {
	plan, err := s.supply(ctx, c, sc, plan)
	if err != nil {
		return err
	}
	sc.Result, err = s.Try(ctx, c, sc.Document, plan)
	return err
}

// Outdated reports whether a balance that a scenario starts from, or a correction of its workbook, has changed since it ran.
func (s *Store) Outdated(ctx context.Context, c access.Clearance, sc Scenario) (bool, error) {
	now, err := s.supply(ctx, c, &sc, sc.Plan)
	if err != nil {
		return true, fault.UnlessGone(err)
	}
	isSame := func(a, b workbook.Change) bool { return a.Cell == b.Cell && a.Value == b.Value }
	return !slices.EqualFunc(sc.Plan.Changes, now.Changes, isSame), nil
}

// Supplied returns the versions that have a scenario with supplied changes, whoever may see it.
func (s *Store) Supplied(ctx context.Context) (versions []lineage.Ref, err error) {
	ids, err := db.All(ctx, s.DB, db.Column[int64], `SELECT DISTINCT version_id FROM scenarios WHERE result LIKE '%"follows":%'`)
	if err != nil {
		return nil, err
	}
	heads, err := document.Heads(ctx, s.DB, ids...)
	for _, h := range heads {
		versions = append(versions, lineage.Document.Ref(h.ID).At(h.Version))
	}
	return versions, err
}
